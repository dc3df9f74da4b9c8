#include "merge/join/candidates.h"

#include "base/path.h"
#include "model/rust_path.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

/* Enough to call a name ambiguous, and few enough to look at each for every sampled function. */
enum { MAX_CANDIDATES = 256 };

typedef enum {
    SPELLING_LINKER,
    SPELLING_FULL,
    SPELLING_BRIEF,
    SPELLING_RUST_PATH,
    SPELLING_RUST_TRAIT,
    SPELLING_COUNT
} Spelling;

/* Chains of the functions that share a spelling. */
typedef struct {
    Map first;      /* by the hash of the spelling, so a chain may hold others too */
    uint32_t *next; /* NULL until the spelling is first needed */
} Chains;

struct CandidateIndex {
    Candidates all;
    Chains by[SPELLING_COUNT];
    bool has_rust;
    Buffer spelled, wanted, demangled;
};

CandidateIndex *candidate_index_new(const Coverage *coverage) {
    CandidateIndex *index = allocate_zeroed(1, sizeof *index);
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            VECTOR_PUSH(&index->all, (Candidate){file, function});
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        index->has_rust |= str_ends_with(name_str(file->path), STR(".rs"));
    return index;
}

void candidate_index_free(CandidateIndex *index) {
    for (size_t i = 0; i < SPELLING_COUNT; i++) {
        map_free(&index->by[i].first);
        free(index->by[i].next);
    }
    VECTOR_FREE(&index->all);
    buffer_free(&index->spelled);
    buffer_free(&index->wanted);
    buffer_free(&index->demangled);
    free(index);
}

/* The symbol may be demangled already. */
static Str rust_path(CandidateIndex *index, Buffer *out, Str symbol) {
    index->demangled.size = out->size = 0;
    symbol_demangle(&index->demangled, symbol, SYMBOL_FULL, NULL);
    rust_path_add(out, buffer_str(&index->demangled));
    return buffer_str(out);
}

static Str spell(CandidateIndex *index, const Candidate *candidate, Spelling spelling) {
    Str symbol = symbol_strip_clone(name_str(candidate->function->symbol));
    if (spelling == SPELLING_LINKER)
        return symbol;
    if (spelling >= SPELLING_RUST_PATH) {
        if (!str_ends_with(name_str(candidate->file->path), STR(".rs")))
            return STR("");
        Str path = rust_path(index, &index->spelled, symbol);
        return spelling == SPELLING_RUST_PATH ? path : rust_path_in_trait(path);
    }
    index->spelled.size = 0;
    SymbolStyle style = spelling == SPELLING_FULL ? SYMBOL_FULL : SYMBOL_BRIEF;
    if (symbol_demangle(&index->spelled, symbol, style, NULL))
        return buffer_str(&index->spelled);
    return spelling == SPELLING_BRIEF ? symbol_strip_parameters(symbol) : symbol;
}

static const Chains *chains_by(CandidateIndex *index, Spelling spelling) {
    Chains *chains = &index->by[spelling];
    if (chains->next)
        return chains;
    chains->next = allocate(index->all.count, sizeof *chains->next);
    for (size_t i = index->all.count; i-- > 0;) {
        uint64_t key = str_hash(spell(index, &index->all.items[i], spelling));
        size_t next = map_get(&chains->first, key);
        chains->next[i] = next == MAP_ABSENT ? PROFILE_NONE : (uint32_t)next;
        map_set(&chains->first, key, i);
    }
    return chains;
}

static bool collect(CandidateIndex *index, Spelling spelling, Str text, Candidates *found) {
    const Chains *chains = chains_by(index, spelling);
    size_t first = map_get(&chains->first, str_hash(text));
    for (uint32_t i = first == MAP_ABSENT ? PROFILE_NONE : (uint32_t)first;
         i != PROFILE_NONE && found->count < MAX_CANDIDATES; i = chains->next[i])
        if (str_equal(spell(index, &index->all.items[i], spelling), text))
            VECTOR_PUSH(found, index->all.items[i]);
    return found->count > 0;
}

typedef bool Preference(const Candidate *candidate, Str wanted);

static bool has_symbol(const Candidate *candidate, Str symbol) {
    return str_equal(name_str(candidate->function->symbol), symbol);
}

static bool is_from_file(const Candidate *candidate, Str base_name) {
    Str unit;
    symbol_strip_unit(name_str(candidate->function->symbol), &unit);
    return str_equal(path_base_name(unit.size ? unit : name_str(candidate->file->path)), base_name);
}

/* Keeps only the preferred candidates, if there are any. A list that was cut short stays as it
 * is, since the rest may hold others. */
static bool prefer(Candidates *found, Preference *preferred, Str wanted) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count && found->count < MAX_CANDIDATES; i++)
        if (preferred(&found->items[i], wanted))
            found->items[kept++] = found->items[i];
    found->count = kept > 0 ? kept : found->count;
    return kept > 0;
}

/* Where coverage has both variants of a constructor, the later, base-object one has the body. */
static void fold_variants(CandidateIndex *index, Candidates *found) {
    index->wanted.size = 0;
    if (found->count == 2 && found->items[0].file == found->items[1].file &&
        symbol_other_variant(&index->wanted, name_str(found->items[0].function->symbol)) &&
        has_symbol(&found->items[1], buffer_str(&index->wanted))) {
        found->items[0] = found->items[1];
        found->count = 1;
    }
}

static bool collect_demangled(CandidateIndex *index, Str symbol, Candidates *found) {
    /* Some tracefiles hold demangled names. A mangled symbol never fits another overload. */
    index->wanted.size = 0;
    if (symbol_demangle(&index->wanted, symbol, SYMBOL_FULL, NULL))
        return collect(index, SPELLING_LINKER, buffer_str(&index->wanted), found);

    Str name = symbol_strip_clone_marks(symbol), brief = symbol_strip_parameters(name);
    if (brief.size == name.size)
        return collect(index, SPELLING_BRIEF, name, found);
    return collect(index, SPELLING_FULL, name, found) ||
           collect(index, SPELLING_LINKER, brief, found);
}

/* A name without type arguments stands for all instances of a function. The one that ran most takes
 * their samples, since it is not known that production runs any which the tests did not. */
static void fold_instances(Candidates *found) {
    size_t kept = 0;
    VECTOR_EACH (const Candidate, candidate, found) {
        Candidate *last = kept > 0 ? &found->items[kept - 1] : NULL;
        if (!last || last->file != candidate->file ||
            last->function->line != candidate->function->line)
            found->items[kept++] = *candidate;
        else if (candidate->function->hits > last->function->hits)
            *last = *candidate;
    }
    found->count = kept;
}

/* The older mangling names a trait's default method after the trait alone, and an implementation
 * for any type after its type parameter. The newer one names both after the actual type. */
static bool collect_rust(CandidateIndex *index, Str symbol, Candidates *found) {
    index->wanted.size = 0;
    bool mangled = symbol_demangle(&index->wanted, symbol, SYMBOL_FULL, NULL);
    if (!index->has_rust || (mangled && !symbol_is_rust(symbol)))
        return false;
    if (!collect(index, SPELLING_FULL, buffer_str(&index->wanted), found)) {
        Str path = rust_path(index, &index->wanted, symbol);
        if (path.size > 0 && !collect(index, SPELLING_RUST_PATH, path, found)) {
            path = rust_path_is_for_any_type(path) ? rust_path_in_trait(path) : path;
            if (path.size > 0)
                collect(index, SPELLING_RUST_TRAIT, path, found);
        }
    }
    fold_instances(found);
    return found->count > 0;
}

MatchKind candidates_find(CandidateIndex *index, const Name *symbol, Candidates *found) {
    found->count = 0;
    Str file, plain = symbol_strip_clone(symbol_strip_unit(name_str(symbol), &file));
    MatchKind kind = MATCH_CLONE;
    index->wanted.size = 0;
    if (collect(index, SPELLING_LINKER, plain, found)) {
        if (prefer(found, has_symbol, name_str(symbol)))
            return MATCH_EXACT;
    } else if (symbol_other_variant(&index->wanted, plain) &&
               collect(index, SPELLING_LINKER, buffer_str(&index->wanted), found)) {
        kind = MATCH_VARIANT;
    } else if (collect_demangled(index, plain, found)) {
        fold_variants(index, found);
        kind = MATCH_DEMANGLED;
    } else if (collect_rust(index, plain, found)) {
        kind = MATCH_RUST_PATH;
    } else {
        return UNMATCHED_NOT_COVERED;
    }
    if (file.size > 0)
        prefer(found, is_from_file, path_base_name(file));
    return kind;
}
