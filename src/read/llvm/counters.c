#include "read/llvm/counters.h"

#include "model/instr_profile.h"
#include "read/llvm/names.h"

typedef struct {
    VECTOR(const Name *) all;
    Map by_reference;
} Symbols;

static bool read_symbols(Str chunks, NamePool *names, Symbols *symbols) {
    Bytes bytes = {.rest = chunks};
    Buffer buffer = {0};
    Str text;
    for (NameChunk chunk; !bytes.overrun && chunk_next(&bytes, &chunk);) {
        bytes.overrun = !chunk_inflate(chunk, &buffer, &text);
        for (Str name; !bytes.overrun && str_next_field(&text, NAME_SEPARATOR, &name);) {
            map_set(&symbols->by_reference, name_reference(name), symbols->all.count);
            VECTOR_PUSH(&symbols->all, name_intern(names, name));
        }
    }
    buffer_free(&buffer);
    return !bytes.overrun;
}

static bool add_profile(InstrProfile *sum, const LlvmProfile *profile, NamePool *names) {
    Symbols symbols = {0};
    bool ok = read_symbols(profile->names, names, &symbols);
    sum->ir_level |= profile->ir_level;
    VECTOR_RESERVE(&sum->functions, sum->functions.count + profile->functions.count);
    VECTOR_EACH (const ProfiledFunction, function, &profile->functions) {
        size_t symbol = map_get(&symbols.by_reference, function->name);
        if (!ok || !(ok = profile->indexed || symbol < symbols.all.count))
            break;
        VECTOR_PUSH(&sum->functions,
                    (InstrFunction){.name = profile->indexed ? name_intern(names, function->text)
                                                             : symbols.all.items[symbol],
                                    .hash = function->hash,
                                    .first_counter = sum->counters.count,
                                    .counter_count = function->counters.size / 8});
        for (Bytes counters = {.rest = function->counters}; counters.rest.size > 0;)
            VECTOR_PUSH(&sum->counters, bytes_number(&counters, 8));
    }
    VECTOR_FREE(&symbols.all);
    map_free(&symbols.by_reference);
    return ok;
}

bool llvm_counters_deliver(const Reading *reading, const LlvmProfiles *profiles, Error *error) {
    InstrProfile *listed = instr_profile_new();
    bool ok = true;
    VECTOR_EACH (const LlvmProfile, profile, profiles)
        ok = ok &&
             (add_profile(listed, profile, reading->names) ||
              FAIL(error, "%s: the list of function names is damaged", input_name(reading->input)));
    ok =
        ok && reading->sink->add_instrumented(reading->sink, instr_profile_combined(listed), error);
    instr_profile_free(listed);
    return ok;
}
