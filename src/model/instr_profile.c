#include "model/instr_profile.h"

#include "base/map.h"
#include "base/number.h"

InstrProfile *instr_profile_new(void) {
    return allocate_zeroed(1, sizeof(InstrProfile));
}

int instr_function_compare(const InstrFunction *a, const InstrFunction *b) {
    int order = name_compare(a->name, b->name);
    order = order ? order : ORDER_OF(a->hash, b->hash);
    order = order ? order : ORDER_OF(a->counter_count, b->counter_count);
    for (size_t kind = 0; kind < INSTR_VALUE_KINDS && order == 0; kind++)
        order = ORDER_OF(a->sites[kind], b->sites[kind]);
    return order;
}

uint64_t instr_function_key(const InstrFunction *function) {
    uint64_t words[3 + INSTR_VALUE_KINDS] = {name_key(function->name), function->hash,
                                             function->counter_count};
    for (size_t kind = 0; kind < INSTR_VALUE_KINDS; kind++)
        words[3 + kind] = function->sites[kind];
    return str_hash((Str){(const char *)words, sizeof words});
}

static int compare_but_for_repeat(const InstrValue *a, const InstrValue *b) {
    int order = ORDER_OF(map_pair(a->kind, a->site), map_pair(b->kind, b->site));
    return order ? order : ORDER_OF(a->value, b->value);
}

int instr_value_compare(const InstrValue *a, const InstrValue *b) {
    int order = compare_but_for_repeat(a, b);
    return order ? order : ORDER_OF(a->repeat, b->repeat);
}

static int compare_values(const void *a, const void *b) {
    return instr_value_compare(a, b);
}

static int compare_functions(const void *a, const void *b) {
    return instr_function_compare(a, b);
}

/* Returns the last function's values, or NULL if it has none. */
static InstrValue *sort_last_values(InstrProfile *profile) {
    InstrFunction *function = &VECTOR_LAST(&profile->functions);
    function->value_count = profile->values.count - function->first_value;
    if (function->value_count == 0)
        return NULL;
    InstrValue *values = profile->values.items + function->first_value;
    qsort(values, function->value_count, sizeof *values, compare_values);
    return values;
}

void instr_profile_close_function(InstrProfile *profile) {
    InstrValue *values = sort_last_values(profile);
    for (size_t i = 0; values && i < VECTOR_LAST(&profile->functions).value_count; i++) {
        bool again = i > 0 && compare_but_for_repeat(&values[i - 1], &values[i]) == 0;
        values[i].repeat = again ? values[i - 1].repeat + 1 : 0;
    }
}

static void join_last_values(InstrProfile *profile) {
    InstrValue *values = sort_last_values(profile);
    InstrFunction *function = &VECTOR_LAST(&profile->functions);
    size_t kept = 0;
    for (size_t i = 0; values && i < function->value_count; i++) {
        if (kept > 0 && instr_value_compare(&values[kept - 1], &values[i]) == 0)
            values[kept - 1].count = saturating_add(values[kept - 1].count, values[i].count);
        else
            values[kept++] = values[i];
    }
    function->value_count = kept;
    profile->values.count = function->first_value + kept;
}

static void append_function(InstrProfile *into, const InstrProfile *from, InstrFunction function) {
    VECTOR_APPEND(&into->counters, from->counters.items + function.first_counter,
                  function.counter_count);
    VECTOR_APPEND(&into->values, from->values.items + function.first_value, function.value_count);
    function.first_counter = into->counters.count - function.counter_count;
    function.first_value = into->values.count - function.value_count;
    VECTOR_PUSH(&into->functions, function);
}

static void add_to_last(InstrProfile *into, const InstrProfile *from, InstrFunction function) {
    uint64_t *sums = into->counters.items + VECTOR_LAST(&into->functions).first_counter;
    for (size_t i = 0; i < function.counter_count; i++)
        sums[i] = saturating_add(sums[i], from->counters.items[function.first_counter + i]);
    VECTOR_APPEND(&into->values, from->values.items + function.first_value, function.value_count);
}

InstrProfile *instr_profile_combined(const InstrProfile *profile) {
    const InstrFunction *all = profile->functions.items;
    size_t count = profile->functions.count;
    /* For each function, the index of its next repeat, or 0. */
    size_t *repeats = allocate(count, sizeof *repeats);
    bool *is_repeat = allocate_zeroed(count, sizeof *is_repeat);
    Map next = {0};
    map_reserve(&next, count);
    for (size_t i = count; i-- > 0;) {
        size_t *later = map_at(&next, instr_function_key(&all[i]));
        is_repeat[*later] = *later != 0;
        repeats[i] = *later;
        *later = i;
    }
    map_free(&next);
    InstrProfile *out = instr_profile_new();
    out->ir_level = profile->ir_level;
    VECTOR_RESERVE(&out->functions, count);
    for (size_t i = 0; i < count; i++) {
        if (is_repeat[i])
            continue;
        append_function(out, profile, all[i]);
        for (size_t at = repeats[i]; at != 0; at = repeats[at])
            add_to_last(out, profile, all[at]);
        join_last_values(out);
    }
    free(is_repeat);
    free(repeats);
    return out;
}

static void combine(InstrProfile *profile) {
    InstrProfile *combined = instr_profile_combined(profile), loose = *profile;
    *profile = *combined;
    profile->combined_count = profile->functions.count;
    *combined = loose;
    instr_profile_free(combined);
}

bool instr_profile_merge(InstrProfile *into, InstrProfile *from, Error *error) {
    if (into->ir_level != from->ir_level) {
        instr_profile_free(from);
        return FAIL(error, "cannot merge an IR-level instrumented profile with a front-end one");
    }
    VECTOR_EACH (const InstrFunction, function, &from->functions)
        append_function(into, from, *function);
    instr_profile_free(from);
    /* Often enough that memory follows the distinct functions, and no more often. */
    if (into->functions.count > 2 * into->combined_count)
        combine(into);
    into->merged = true;
    return true;
}

void instr_profile_finish(InstrProfile *profile) {
    if (!profile->merged)
        return;
    combine(profile);
    VECTOR_SORT(&profile->functions, compare_functions);
}

void instr_profile_free(InstrProfile *profile) {
    if (!profile)
        return;
    VECTOR_FREE(&profile->functions);
    VECTOR_FREE(&profile->counters);
    VECTOR_FREE(&profile->values);
    free(profile);
}
