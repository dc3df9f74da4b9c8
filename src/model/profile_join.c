#include "model/profile_join.h"

const FunctionShare *profile_join_share(const ProfileJoin *join, const FunctionCount *function) {
    size_t index = map_get(&join->share_by_function, (uintptr_t)function);
    return index == MAP_ABSENT ? NULL : &join->shares.items[index];
}

const char *match_kind_text(MatchKind kind) {
    static const char *const texts[] = {
        [MATCH_EXACT] = "exact name",
        [MATCH_CLONE] = "a clone, or a name with a prefix",
        [MATCH_VARIANT] = "a constructor or destructor variant",
        [MATCH_DEMANGLED] = "demangled name",
        [MATCH_RUST_PATH] = "the same Rust path",
        [MATCH_DEFINITION] = "defined on the same line",
        [MATCH_NEIGHBOURS] = "in the file of its callers and callees",
        [UNMATCHED_AMBIGUOUS] = "several functions have this name",
        [UNMATCHED_KERNEL] = "in the kernel",
        [UNMATCHED_NO_SYMBOL] = "no symbol: stripped or generated code",
        [UNMATCHED_OTHER_MODULE] = "in a module without coverage",
        [UNMATCHED_NOT_COVERED] = "not instrumented, or filtered out",
    };
    return texts[kind];
}

void profile_join_free(ProfileJoin *join) {
    VECTOR_EACH (FileHeat, heat, &join->heat)
        VECTOR_FREE(&heat->lines);
    VECTOR_FREE(&join->heat);
    VECTOR_FREE(&join->matches);
    VECTOR_FREE(&join->places);
    VECTOR_FREE(&join->shares);
    VECTOR_FREE(&join->unmatched);
    map_free(&join->share_by_function);
    *join = (ProfileJoin){0};
}
