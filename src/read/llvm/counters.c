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

/* A raw profile has a call target's address where an indexed one has the hash of its name. */
typedef struct {
    const LlvmProfile *profile;
    Map by_address; /* its functions */
} Targets;

static uint64_t target_of(const Targets *targets, uint64_t value) {
    if (targets->profile->indexed)
        return value;
    size_t function = value ? map_get(&targets->by_address, value) : MAP_ABSENT;
    return function == MAP_ABSENT ? 0 : targets->profile->functions.items[function].name;
}

/* For each kind: the kind, the number of sites, a byte for each site's number of values, padding,
 * and then each value and its count. */
static bool add_values(InstrProfile *sum, const Targets *targets, Str stored) {
    Bytes bytes = {.rest = stored};
    for (uint64_t kinds = bytes_number(&bytes, 4); kinds > 0 && !bytes.overrun; kinds--) {
        const char *start = bytes.rest.data;
        uint32_t kind = (uint32_t)bytes_number(&bytes, 4);
        Str sites = bytes_take(&bytes, bytes_number(&bytes, 4), 1);
        bytes_align(&bytes, start);
        if (kind >= INSTR_VALUE_KINDS)
            return false;
        VECTOR_LAST(&sum->functions).sites[kind] = (uint32_t)sites.size;
        for (uint32_t site = 0; site < sites.size && !bytes.overrun; site++)
            for (uint32_t i = 0; i < (unsigned char)sites.data[site]; i++) {
                uint64_t value = bytes_number(&bytes, 8), count = bytes_number(&bytes, 8);
                value = kind == INSTR_MEMORY_SIZE ? value : target_of(targets, value);
                VECTOR_PUSH(&sum->values, (InstrValue){count, value, kind, site, .repeat = i});
            }
    }
    instr_profile_close_function(sum);
    return !bytes.overrun || stored.size == 0;
}

static void add_function(InstrProfile *sum, const ProfiledFunction *function, const Name *name) {
    VECTOR_PUSH(&sum->functions, (InstrFunction){.name = name,
                                                 .hash = function->hash,
                                                 .first_counter = sum->counters.count,
                                                 .counter_count = function->counters.size / 8,
                                                 .first_value = sum->values.count});
    for (Bytes counters = {.rest = function->counters}; counters.rest.size > 0;)
        VECTOR_PUSH(&sum->counters, bytes_number(&counters, 8));
}

/* Returns what is damaged, or NULL. */
static const char *add_profile(InstrProfile *sum, const LlvmProfile *profile, NamePool *names) {
    Symbols symbols = {0};
    Targets targets = {.profile = profile};
    const ProfiledFunction *all = profile->functions.items;
    bool has_addresses = !profile->indexed && profile->values.count > 0;
    for (size_t i = 0; has_addresses && i < profile->functions.count; i++)
        map_index(&targets.by_address, all[i].address, i);
    bool has_names = read_symbols(profile->names, names, &symbols), has_values = true;
    sum->ir_level |= profile->ir_level;
    VECTOR_RESERVE(&sum->functions, sum->functions.count + profile->functions.count);
    for (size_t i = 0, next = 0; has_names && has_values && i < profile->functions.count; i++) {
        size_t symbol = map_get(&symbols.by_reference, all[i].name);
        if (!(has_names = profile->indexed || symbol < symbols.all.count))
            break;
        add_function(sum, &all[i],
                     profile->indexed ? name_intern(names, all[i].text)
                                      : symbols.all.items[symbol]);
        if (next < profile->values.count && profile->values.items[next].function == i)
            has_values = add_values(sum, &targets, profile->values.items[next++].bytes);
    }
    VECTOR_FREE(&symbols.all);
    map_free(&symbols.by_reference);
    map_free(&targets.by_address);
    return !has_names    ? "the list of function names"
           : !has_values ? "a function's value data"
                         : NULL;
}

bool llvm_counters_deliver(const Reading *reading, const LlvmProfiles *profiles, Error *error) {
    InstrProfile *listed = instr_profile_new();
    const char *damaged = NULL;
    VECTOR_EACH (const LlvmProfile, profile, profiles)
        damaged = damaged ? damaged : add_profile(listed, profile, reading->names);
    if (damaged) {
        instr_profile_free(listed);
        return FAIL(error, "%s: %s is damaged", input_name(reading->input), damaged);
    }
    return reading->sink->add_instrumented(reading->sink, listed, error);
}
