/* Judges one test, by the programs and then by the functions that it ran. */
#include "analyze/affected/difference.h"
#include "base/path.h"
#include "base/search.h"

typedef struct {
    bool known;
    const char *reason; /* for the tests that ran it */
    const char *doubt;  /* for those whose processes were not all seen to exit */
    const UnitFunction *now;
} FunctionVerdict;

/* One version of a unit. */
typedef struct {
    const Snapshot *snapshot;
    const Entry *entry;
    Map case_by_serial;
} UnitVersion;

struct UnitPairing {
    UnitVersion before, now;
    Map by_number;   /* the earlier functions */
    Map by_identity; /* the present ones */
    FunctionVerdict *verdicts;
};

/* Text, which has no lines, goes with the next item that has some. */
static bool ends_before(const Items *items, size_t index, uint32_t line) {
    while (index < items->count && items->items[index].line == 0)
        index++;
    return index < items->count && items->items[index].last_line < line;
}

/* The items that may hold the line; text may stand among them. */
static Items items_at(const Entry *source, uint32_t line) {
    if (!source || source->items.count == 0)
        return (Items){0};
    Item *items = source->items.items;
    LOWER_BOUND(low, source->items.count, ends_before(&source->items, low, line));
    size_t high = low;
    while (high < source->items.count && items[high].line <= line)
        high++;
    return (Items){items + low, high - low, 0};
}

static UnitVersion open_version(const Snapshot *snapshot, const Entry *entry) {
    UnitVersion version = {snapshot, entry, {0}};
    VECTOR_EACH (const UnitFunction, function, &entry->functions) {
        const Entry *source = function->serial ? snapshot_find(snapshot, function->file) : NULL;
        Items items = items_at(source, function->line);
        VECTOR_EACH (const Item, item, &items)
            if (item->kind == ITEM_CASE)
                map_set(&version.case_by_serial, function->serial, (size_t)(item->head >> 1));
    }
    return version;
}

static uint64_t identity_of(const UnitVersion *version, const UnitFunction *function) {
    size_t head = map_get(&version->case_by_serial, function->serial);
    return hash_mix(hash_mix(hash_mix(function->symbol, function->shape), function->file),
                    head == MAP_ABSENT ? function->serial : head);
}

static UnitPairing *pairing_of(Difference *difference, const Entry *before, const Entry *now) {
    UnitPairing **slot = &difference->pairings[before - difference->in.before->entries.items];
    if (*slot)
        return *slot;
    UnitPairing *pairing = *slot = ARENA_NEW(&difference->arena, UnitPairing, 1);
    pairing->before = open_version(difference->in.before, before);
    pairing->now = open_version(difference->in.now, now);
    pairing->verdicts = ARENA_NEW(&difference->arena, FunctionVerdict, before->functions.count);
    for (size_t i = 0; i < before->functions.count; i++) {
        const UnitFunction *function = &before->functions.items[i];
        map_index(&pairing->by_number, hash_mix(function->number, function->checksum), i);
    }
    for (size_t i = 0; i < now->functions.count; i++)
        map_index(&pairing->by_identity, identity_of(&pairing->now, &now->functions.items[i]), i);
    return pairing;
}

void unit_pairing_free(UnitPairing *pairing) {
    if (!pairing)
        return;
    map_free(&pairing->before.case_by_serial);
    map_free(&pairing->now.case_by_serial);
    map_free(&pairing->by_number);
    map_free(&pairing->by_identity);
}

static const char *judge_body(Difference *difference, const UnitFunction *function) {
    const SourceChange *change = change_of(difference, function->file);
    for (size_t i = 0; change && i < change->bodies.count; i++) {
        const BodyChange *body = &change->bodies.items[i];
        if (function->line >= body->item->line && function->line <= body->item->last_line)
            return REASON(difference, "it ran %s%s changed", body->subject,
                          str_ends_with(str_from(body->subject), STR(")")) ? ", which" : "");
    }
    return NULL;
}

/* With that trait, the function may hide that changed code ran. */
static const char *judge_trait(Difference *difference, const UnitFunction *function,
                               unsigned trait) {
    const Entry *source =
        difference->code ? snapshot_find(difference->in.before, function->file) : NULL;
    Items items = items_at(source, function->line);
    VECTOR_EACH (const Item, item, &items)
        if (item->kind >= ITEM_FUNCTION &&
            (head_traits(difference, source, item) | body_traits(difference, source, item)) & trait)
            return REASON(difference, "%s changed, and %s (%.*s:%u) may run code without counts",
                          difference->code, source->titles.data + item->title,
                          STR_SHOWN(source->path), item->line);
    return NULL;
}

static const FunctionVerdict *judge_function(Difference *difference, UnitPairing *pairing,
                                             size_t index) {
    FunctionVerdict *verdict = &pairing->verdicts[index];
    if (verdict->known)
        return verdict;
    const UnitFunction *function = &pairing->before.entry->functions.items[index];
    size_t twin = map_get(&pairing->by_identity, identity_of(&pairing->before, function));
    verdict->known = true;
    verdict->now = twin == MAP_ABSENT ? NULL : &pairing->now.entry->functions.items[twin];
    /* An initialiser takes its place from whatever stands last in the file. */
    if (!function->initialises) {
        verdict->reason = judge_body(difference, function);
        if (!verdict->reason && pairing->before.entry->facts.flags & NOTES_NEED_RETURNS)
            verdict->reason = judge_trait(difference, function, TRAIT_UNWINDS);
        verdict->doubt = judge_trait(difference, function, TRAIT_STARTS_PROCESS);
    }
    const Entry *source = snapshot_find(difference->in.before, function->file);
    if (!verdict->reason && !verdict->now)
        verdict->reason =
            source ? REASON(difference, "it ran the function at %.*s:%u, whose flow graph changed",
                            STR_SHOWN(source->path), function->line)
                   : REASON(difference, "it ran a function in %.*s whose flow graph changed",
                            STR_SHOWN(pairing->before.entry->path));
    return verdict;
}

static const char *judge_functions(Difference *difference, TestTrace *test, bool has_new_case) {
    UnitPairing *pairing = NULL;
    VECTOR_EACH (RanFunction, ran, &test->functions) {
        FileId unit = test->units.items[ran->unit].id;
        if (!pairing || pairing->before.entry->facts.id != unit)
            pairing = pairing_of(difference, snapshot_find(difference->in.before, unit),
                                 snapshot_find(difference->in.now, unit));
        size_t index = map_get(&pairing->by_number, hash_mix(ran->number, ran->checksum));
        /* clang also counts some functions that it does not map, which no report shows. */
        if (index == MAP_ABSENT && pairing->before.entry->facts.kind == ENTRY_BINARY)
            continue;
        if (index == MAP_ABSENT)
            return "its counts do not fit the build that was recorded with them";
        const FunctionVerdict *verdict = judge_function(difference, pairing, index);
        ran->now = verdict->now;
        if (verdict->doubt && !test->all_exited && !verdict->reason)
            return verdict->doubt;
        if (verdict->reason &&
            !(has_new_case && pairing->before.entry->functions.items[index].initialises))
            return verdict->reason;
    }
    return NULL;
}

/* Counts name their objects, and the test ran each program that has no others. `placed` gets 1 for
 * the units of those. */
static bool ran_program(const Entry *program, Map *placed) {
    if (map_has(placed, program->facts.id)) {
        map_set(placed, program->facts.id, 1);
        return true;
    }
    VECTOR_EACH (const FileId, link, &program->links)
        if (!map_has(placed, *link))
            return false;
    VECTOR_EACH (const FileId, link, &program->links)
        map_set(placed, *link, 1);
    return program->links.count > 0;
}

static const char *judge_programs(Difference *difference, TestTrace *test, bool *has_new_case) {
    Map placed = {0};
    const char *reason = NULL;
    VECTOR_EACH (const UsedUnit, unit, &test->units)
        map_set(&placed, unit->id, 0);
    for (size_t i = 0; i < difference->programs.count && !reason; i++) {
        if (!ran_program(difference->programs.items[i], &placed))
            continue;
        const ProgramVerdict *verdict = judge_program(difference, i);
        const Entry *program = difference->programs.items[i];
        *has_new_case |= verdict->has_new_case;
        test->all_exited &= !(program->facts.flags & BINARY_UNWATCHED);
        test->is_direct |= test->words.count > 0 && str_equal(path_base_name(test->words.items[0]),
                                                              path_base_name(program->path));
        reason = verdict->reason || !verdict->has_new_case || test->is_one_case
                     ? verdict->reason
                     : REASON(difference, "%.*s has a new test case", STR_SHOWN(program->path));
    }
    for (size_t i = 0; i < test->units.count && !reason; i++) {
        const UsedUnit *unit = &test->units.items[i];
        const Entry *before = snapshot_find(difference->in.before, unit->id);
        if (!before || before->facts.stamp != unit->stamp || map_get(&placed, unit->id) == 0)
            reason = "it ran a program that was not in the work tree or the build when it started";
        else if (!snapshot_find(difference->in.now, unit->id))
            reason = REASON(difference, "%.*s is gone", STR_SHOWN(before->path));
    }
    map_free(&placed);
    return reason;
}

static const char *judge_command(Difference *difference, const TestTrace *test) {
    VECTOR_EACH (const SourceChange, change, &difference->changes)
        VECTOR_EACH (const Str, word, &test->words)
            if (str_contains(*word, path_base_name(change->before->path)))
                return REASON(difference, "its command names %.*s, which changed",
                              STR_SHOWN(change->before->path));
    if (test->units.count > 0 && !test->all_exited && !test->is_direct && difference->code)
        return REASON(difference, "%s changed, and a process of its may have ended without counts",
                      difference->code);
    if (test->units.count == 0 && difference->touched)
        return REASON(difference, "%s changed, and it has no counts to show what it ran",
                      difference->touched);
    return NULL;
}

const char *difference_judge(Difference *difference, TestTrace *test) {
    bool has_new_case = false;
    test->is_direct = false;
    const char *reason = difference->all;
    reason = reason ? reason : judge_programs(difference, test, &has_new_case);
    reason = reason ? reason : judge_functions(difference, test, has_new_case);
    return reason ? reason : judge_command(difference, test);
}
