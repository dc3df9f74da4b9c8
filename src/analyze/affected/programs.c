/* The changes that reach every test of one program or shared library. */
#include "analyze/affected/difference.h"
#include "base/number.h"

typedef struct {
    Difference *difference;
    const Entry *before, *now;
    VECTOR(const Entry *) units;
    Map files; /* that its functions lie in */
    bool has_rules;
    bool may_differ;
} Program;

static void survey(Program *program) {
    const Difference *difference = program->difference;
    if (program->before->facts.flags & BINARY_HAS_MAPPING)
        VECTOR_PUSH(&program->units, program->before);
    VECTOR_EACH (const FileId, link, &program->before->links)
        if (snapshot_find(difference->in.before, *link))
            VECTOR_PUSH(&program->units, snapshot_find(difference->in.before, *link));
    VECTOR_EACH (const Entry *const, unit, &program->units)
        VECTOR_EACH (const UnitFunction, function, &(*unit)->functions)
            if (function == (*unit)->functions.items || function[-1].file != function->file)
                map_set(&program->files, function->file, 0);
    VECTOR_EACH (const FileId *const, rule, &difference->rules)
        program->has_rules |= map_has(&program->files, (*rule)[RULE_MAIN]);
}

/* `suspected`: the answer where only dependency files could tell, and there are none. A rule is
 * tied to a program by the functions of its main source. */
static bool may_contain(const Program *program, const Entry *source, bool suspected) {
    const Difference *difference = program->difference;
    if (map_has(&program->files, source->facts.id))
        return true;
    bool ruled_out = false;
    VECTOR_EACH (const FileId *const, rule, &difference->rules) {
        if (!rule_has(*rule, source->facts.id))
            continue;
        FileId main = (*rule)[RULE_MAIN];
        if (map_has(&program->files, main) || !map_has(&difference->has_functions, main))
            return true;
        ruled_out = program->has_rules;
    }
    return !ruled_out && (suspected || language_of(source->path)->id == LANGUAGE_RUST ||
                          is_included(difference, source));
}

static bool unit_counts_calls(const Entry *unit, FileId file, const Item *item, bool *missed) {
    uint32_t last = item->is_unsure ? item->body_line : item->last_line;
    bool found = false;
    VECTOR_EACH (const UnitFunction, function, &unit->functions)
        if (function->file == file && function->line >= item->line && function->line <= last &&
            !function->initialises) {
            found = true;
            *missed |= function->may_miss_calls;
        }
    return found;
}

bool is_counted_anywhere(const Difference *difference, FileId file, const Item *item) {
    bool missed = false;
    VECTOR_EACH (const Entry, entry, &difference->in.before->entries)
        if (unit_counts_calls(entry, file, item, &missed))
            return true;
    return false;
}

/* A function that is counted elsewhere, and whose name the program lacks, is not in it. */
static bool may_run_uncounted(const Program *program, FileId file, const BodyChange *body) {
    const WordHashes *words = &program->before->words;
    bool found = false, missed = false;
    VECTOR_EACH (const Entry *const, unit, &program->units)
        found |= unit_counts_calls(*unit, file, body->item, &missed);
    return missed || (!found && (!body->is_counted || body->item->is_unsure ||
                                 program->before->facts.sizes == 0 /* stripped */ ||
                                 has_word(words->items, words->count, body->item->name)));
}

static const char *judge_body(const Program *program, FileId file, const BodyChange *body) {
    const Entry *before = program->before;
    if (!program->may_differ)
        return NULL;
    if (before->links.count > 0 && (before->facts.flags & BINARY_OPTIMISED || body->always_inline))
        return REASON(program->difference,
                      "%s changed, and may be inlined into %.*s without counts", body->subject,
                      STR_SHOWN(before->path));
    if (may_run_uncounted(program, file, body))
        return REASON(program->difference, "%s changed, and %.*s may hold it without counters",
                      body->subject, STR_SHOWN(before->path));
    return NULL;
}

/* A source that the program was built without, in one snapshot; else NULL. One that it only may
 * contain must be newer than all programs. */
static const Entry *unbuilt_source(const Program *program, const Snapshot *snapshot) {
    uint64_t linked = snapshot_find(snapshot, program->before->facts.id)->facts.modified;
    uint64_t last_linked = linked;
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        last_linked =
            GREATER(last_linked, entry->facts.flags & BINARY_LINKED ? entry->facts.modified : 0);
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        if (entry->items.count > 0 && entry->facts.modified > linked &&
            (map_has(&program->files, entry->facts.id) ||
             (entry->facts.modified > last_linked && may_contain(program, entry, false))))
            return entry;
    return NULL;
}

/* No counts name the file, as when the compiler was told to spell its path differently. */
static bool is_unplaced(const Difference *difference, const SourceChange *change) {
    return !map_has(&difference->has_functions, change->before->facts.id);
}

static const char *judge_changes(const Program *program, ProgramVerdict *verdict) {
    Difference *difference = program->difference;
    bool bytes = false, tokens = false;
    VECTOR_EACH (const SourceChange, change, &difference->changes) {
        if (!may_contain(program, change->before,
                         change->wide != NULL || is_unplaced(difference, change)))
            continue;
        bytes = true;
        tokens |= change->has_tokens;
        verdict->has_new_case |= change->has_new_case;
        const char *reason = change->wide;
        VECTOR_EACH (const BodyChange, body, &change->bodies)
            reason = reason ? reason : judge_body(program, change->before->facts.id, body);
        if (reason)
            return reason;
    }
    const EntryFacts *before = &program->before->facts, *now = &program->now->facts;
    if (!tokens && binary_differs(difference, before, now) &&
        (!bytes || before->sizes != now->sizes))
        return REASON(difference, "%.*s changed, with no source to explain it",
                      STR_SHOWN(program->now->path));
    return NULL;
}

static uint64_t sum_of_links(const Entry *entry) {
    uint64_t sum = entry->facts.flags;
    VECTOR_EACH (const FileId, link, &entry->links)
        sum = hash_mix(sum, *link);
    return sum;
}

static const char *judge(Program *program, ProgramVerdict *verdict) {
    Difference *difference = program->difference;
    Str path = program->before->path;
    if (!program->now)
        return REASON(difference, "%.*s is gone", STR_SHOWN(path));
    survey(program);
    bool rebuilt =
        has_moved(difference) || program->before->facts.content != program->now->facts.content;
    /* The test's own command may be what builds it. */
    program->may_differ = rebuilt || unbuilt_source(program, difference->in.now);
    const char *reason = judge_changes(program, verdict);
    if (reason)
        return reason;
    if (sum_of_links(program->before) != sum_of_links(program->now))
        return REASON(difference, "%.*s is linked from other objects", STR_SHOWN(path));
    if (program->before->facts.start_up != program->now->facts.start_up && !verdict->has_new_case)
        return REASON(difference, "%.*s runs other code when it starts", STR_SHOWN(path));
    const Entry *unbuilt = rebuilt ? unbuilt_source(program, difference->in.before) : NULL;
    return unbuilt ? REASON(difference, "when it last ran, %.*s was newer than %.*s",
                            STR_SHOWN(unbuilt->path), STR_SHOWN(path))
                   : NULL;
}

const ProgramVerdict *judge_program(Difference *difference, size_t index) {
    ProgramVerdict *verdict = &difference->verdicts[index];
    if (verdict->known)
        return verdict;
    const Entry *before = difference->programs.items[index];
    Program program = {difference, before,
                       .now = snapshot_find(difference->in.now, before->facts.id)};
    verdict->reason = judge(&program, verdict);
    verdict->known = true;
    VECTOR_FREE(&program.units);
    map_free(&program.files);
    return verdict;
}
