/* Compares two snapshots file by file, and finds the changes that reach every test. */
#include "analyze/affected/difference.h"

#include "base/number.h"
#include "base/path.h"

static void index_before(Difference *difference) {
    VECTOR_EACH (const Entry, entry, &difference->in.before->entries) {
        for (size_t at = 0; entry->facts.kind == ENTRY_RULES && at < entry->links.count;
             at += entry->links.items[at + RULE_LENGTH])
            VECTOR_PUSH(&difference->rules, &entry->links.items[at]);
        VECTOR_EACH (const UnitFunction, function, &entry->functions)
            if (function == entry->functions.items || function[-1].file != function->file)
                map_set(&difference->has_functions, function->file, 0);
        if (entry->facts.flags & BINARY_LINKED &&
            (entry->facts.flags & BINARY_HAS_MAPPING || entry->links.count > 0))
            VECTOR_PUSH(&difference->programs, entry);
    }
    VECTOR_PUSH(&difference->programs, NULL);
    difference->programs.count--;
    difference->verdicts =
        ARENA_NEW(&difference->arena, ProgramVerdict, difference->programs.count);
    difference->pairings =
        ARENA_NEW(&difference->arena, UnitPairing *, difference->in.before->entries.count);
}

static bool rules_name(const Snapshot *snapshot, FileId file) {
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        for (size_t at = 0; entry->facts.kind == ENTRY_RULES && at < entry->links.count;
             at += entry->links.items[at + RULE_LENGTH])
            if (rule_has(&entry->links.items[at], file))
                return true;
    return false;
}

bool is_included(const Difference *difference, const Entry *source) {
    uint32_t word = included_word(path_base_name(source->path));
    VECTOR_EACH (const Entry, entry, &difference->in.before->entries)
        if (entry->items.count > 0 && has_word(entry->words.items, entry->words.count, word))
            return true;
    return false;
}

/* A file with a source's suffix that nothing compiled may be some test's input. */
static bool is_compiled(const Difference *difference, const Entry *source) {
    if (!can_fingerprint(source->path))
        return false;
    if (map_has(&difference->has_functions, source->facts.id) ||
        rules_name(difference->in.before, source->facts.id) || is_included(difference, source))
        return true;
    VECTOR_EACH (const Entry *const, program, &difference->programs)
        if (has_word((*program)->words.items, (*program)->words.count,
                     word_hash(path_base_name(source->path))))
            return true;
    return false;
}

static const char *verb_for(const Entry *before, const Entry *now) {
    return !before ? "is new" : !now ? "is gone" : "changed";
}

static void compare_text(Difference *difference, const Entry *before, const Entry *now) {
    const Entry *either = before ? before : now;
    const char *verb = verb_for(before, now);
    Str path = either->path;
    if (either->facts.kind == ENTRY_GENERATED) {
        /* One that only lies around, as a test's output does, may come and go. */
        if ((!before || !now) &&
            !rules_name(before ? difference->in.before : difference->in.now, either->facts.id))
            return;
        if (!is_compiled(difference, either) &&
            difference->in.is_ignored(difference->in.context, path))
            return;
        compare_source(difference, before, now);
        if (change_of(difference, either->facts.id)->has_tokens)
            difference->all =
                REASON(difference, "the generated source %.*s %s", STR_SHOWN(path), verb);
    } else if (is_compiled(difference, either)) {
        compare_source(difference, before, now);
    } else if (!difference->in.is_ignored(difference->in.context, path)) {
        difference->all = REASON(difference, "%.*s %s", STR_SHOWN(path), verb);
    }
}

static void compare_texts(Difference *difference) {
    const Snapshot *before = difference->in.before, *now = difference->in.now;
    VECTOR_EACH (const Entry, entry, &now->entries) {
        const Entry *old = snapshot_find(before, entry->facts.id);
        if (entry->facts.kind <= ENTRY_GENERATED && !difference->all &&
            (!old || old->facts.content != entry->facts.content))
            compare_text(difference, old, entry);
    }
    VECTOR_EACH (const Entry, entry, &before->entries)
        if (entry->facts.kind <= ENTRY_GENERATED && !difference->all &&
            !snapshot_find(now, entry->facts.id))
            compare_text(difference, entry, NULL);
}

bool binary_differs(const Difference *difference, const EntryFacts *before, const EntryFacts *now) {
    if (!has_moved(difference))
        return before->content != now->content;
    /* Paths of another length move all the addresses in a program. */
    return before->flags & BINARY_LINKED && before->flags & BINARY_MEASURED
               ? before->sizes != now->sizes
               : before->code != now->code;
}

static void explain_binary(Difference *difference, const Entry *before, const Entry *now) {
    const FileId *rule = NULL;
    VECTOR_EACH (const FileId *const, next, &difference->rules)
        if ((*next)[RULE_TARGET] == before->facts.id && !(before->facts.flags & BINARY_LINKED))
            rule = *next;
    bool bytes = false, tokens = false;
    VECTOR_EACH (const SourceChange, change, &difference->changes)
        if (!rule || rule_has(rule, change->before->facts.id)) {
            bytes = true;
            tokens |= change->has_tokens;
        }
    if (!tokens && (!bytes || before->facts.sizes != now->facts.sizes))
        difference->all =
            REASON(difference, "%.*s changed, with no source to explain it", STR_SHOWN(now->path));
    else if (tokens && !(before->facts.flags & BINARY_MEASURED))
        difference->all =
            REASON(difference, "%.*s changed, and runs without counts or at build time",
                   STR_SHOWN(now->path));
}

static void compare_builds(Difference *difference) {
    uint64_t relinked = UINT64_MAX;
    VECTOR_EACH (const Entry, now, &difference->in.now->entries) {
        const Entry *before = snapshot_find(difference->in.before, now->facts.id);
        if (!before || difference->all)
            continue;
        if (now->facts.kind == ENTRY_SETTINGS && now->facts.content != before->facts.content)
            difference->all = REASON(difference, "the compiler or its flags changed, by %.*s",
                                     STR_SHOWN(now->path));
        else if (now->facts.compiler != before->facts.compiler)
            difference->all = REASON(difference, "the compiler or its flags changed for %.*s",
                                     STR_SHOWN(now->path));
        else if (now->facts.kind == ENTRY_BINARY &&
                 binary_differs(difference, &before->facts, &now->facts))
            explain_binary(difference, before, now);
        if (now->facts.flags & BINARY_LINKED && now->facts.content != before->facts.content)
            relinked = LESSER(relinked, now->facts.modified);
    }
    VECTOR_EACH (const Entry, now, &difference->in.now->entries) {
        const Entry *before = snapshot_find(difference->in.before, now->facts.id);
        if (now->facts.kind == ENTRY_OUTPUT && before && !difference->all &&
            before->facts.content != now->facts.content && now->facts.modified >= relinked &&
            !difference->in.is_ignored(difference->in.context, now->path))
            difference->all =
                REASON(difference, "the generated file %.*s changed", STR_SHOWN(now->path));
    }
}

Difference *difference_new(const DifferenceInputs *inputs) {
    Difference *difference = allocate_zeroed(1, sizeof *difference);
    difference->in = *inputs;
    index_before(difference);
    traits_spread(difference);
    compare_texts(difference);
    add_readers_of_sources(difference);
    compare_builds(difference);
    VECTOR_EACH (const SourceChange, change, &difference->changes) {
        difference->touched = REASON(difference, "%.*s", STR_SHOWN(change->before->path));
        if (change->wide || change->bodies.count > 0)
            difference->code = difference->touched;
    }
    return difference;
}

const Entry *const *difference_programs(const Difference *difference) {
    return difference->programs.items;
}

void difference_free(Difference *difference) {
    for (size_t i = 0; i < difference->in.before->entries.count; i++)
        unit_pairing_free(difference->pairings[i]);
    VECTOR_EACH (SourceChange, change, &difference->changes)
        VECTOR_FREE(&change->bodies);
    VECTOR_FREE(&difference->changes);
    VECTOR_FREE(&difference->rules);
    VECTOR_FREE(&difference->programs);
    map_free(&difference->change_by_id);
    map_free(&difference->macro_traits);
    map_free(&difference->uncounted_names);
    map_free(&difference->has_functions);
    arena_free(&difference->arena);
    free(difference);
}
