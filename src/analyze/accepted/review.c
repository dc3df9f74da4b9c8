/* A gap is accepted if each of its lines was reviewed, behind a guard that is still there: so what
 * is left of an accepted gap stays accepted, and new code in it does not. Each reviewed line stands
 * for one line of today. An entry without reviewed code, from version 1 or from a person, goes by
 * its id. */
#include "analyze/accepted/review.h"

#include "analyze/causes/reach.h"
#include "analyze/causes/words.h"
#include "base/chains.h"
#include "base/path.h"

static const NoticeKind stale_entry = {
    .id = "stale-accepted-gap",
    .cause = "accepted gaps no longer apply: the code is covered now, has changed, or is gone",
    .remedy = "delete their entries, or write the file again with --write-accepted",
};

static const NoticeKind changed_entry = {
    .id = "changed-accepted-gap",
    .cause = "accepted gaps now hold code that was not reviewed, so they are listed again",
    .remedy = "review them, and write the file again with --write-accepted",
    .flags = NOTICE_EXPECTED,
};

static const NoticeKind dropped_reason = {
    .id = "dropped-reason",
    .cause =
        "reasons or comments are no longer in the file, as their gaps are gone; each was printed",
    .remedy = "copy any that still hold to another entry",
    .flags = NOTICE_EXPECTED,
};

static const NoticeKind ambiguous_id = {
    .id = "ambiguous-accepted-gap",
    .cause = "an id without fingerprints stands for one of several gaps that look alike, so an "
             "edit may have moved it to another",
    .remedy = "check that it is the gap that was reviewed, and write the file again with "
              "--write-accepted",
};

static const NoticeKind ambiguous_old_id = {
    .id = "old-accepted-gaps",
    .cause =
        "a file of accepted gaps of version 1 cannot tell gaps that look alike apart after an edit",
    .remedy = "write the file again with --write-accepted",
    .flags = NOTICE_EXPECTED,
};

typedef struct {
    const AcceptedGap *entry; /* that had any of its code; NULL if none did */
    bool whole;               /* all of it was reviewed, behind a guard that is still there */
    bool behind;              /* ...as code behind an entry, and not as one */
    bool borrowed;            /* an arm on a line of some other gap's entry */
    bool by_id;               /* its entry has no fingerprints */
    bool accepted;
} Verdict;

typedef struct {
    bool has_code, applies;
    bool has_heir; /* an entry of the next file has its words */
    bool kept;     /* it goes into the next file as it is */
} EntryState;

/* One file of accepted gaps, held against the list. */
typedef struct {
    const Accepted *accepted;
    const Gap *gaps;
    size_t count;
    const GapCode *today; /* for each gap */
    Verdict *verdicts;    /* likewise */
    EntryState *states;
    Map guards; /* whether each reviewed guard's line is still there, by fingerprint_key */
} Match;

static EntryState *state_of(const Match *match, const AcceptedGap *entry) {
    return &match->states[entry - match->accepted->entries.items];
}

enum { BY_BOTH, BY_NEIGHBOURS, BY_PLACE, PASSES };

static uint64_t fingerprint_key(LineFingerprint fingerprint, int pass) {
    return map_pair(pass == BY_PLACE ? 0 : fingerprint.by_neighbours,
                    pass == BY_NEIGHBOURS ? 0 : fingerprint.by_place);
}

/* By either half of the fingerprint; 0 if neither is there. */
static size_t value_by_either(const Map *map, LineFingerprint fingerprint) {
    size_t value = map_value(map, fingerprint_key(fingerprint, BY_NEIGHBOURS));
    return value ? value : map_value(map, fingerprint_key(fingerprint, BY_PLACE));
}

static void find_guards(Match *match, const Fingerprints *today) {
    for (int pass = BY_NEIGHBOURS; pass < PASSES; pass++) {
        VECTOR_EACH (const ReviewedCode, code, &match->accepted->reviewed)
            map_set(&match->guards, fingerprint_key(code->fingerprints[0], pass),
                    fingerprint_key(code->fingerprints[0], BY_BOTH) == 0);
        VECTOR_EACH (const LineFingerprint, line, &today->lines)
            if (map_has(&match->guards, fingerprint_key(*line, pass)))
                map_set(&match->guards, fingerprint_key(*line, pass), true);
    }
}

/* Edits around a guard can change both its fingerprints. The id holds its text too, and so does the
 * line that is indented under it. */
static bool keeps_guard(const Match *match, size_t gap, const ReviewedCode *code) {
    const GapCode *today = &match->today[gap];
    return value_by_either(&match->guards, code->fingerprints[0]) ||
           strcmp(code->id, match->gaps[gap].id) == 0 ||
           strcmp(code->id, match->gaps[gap].record_id) == 0 ||
           (today->under_guard &&
            today->code.fingerprints[1].by_place == code->fingerprints[1].by_place);
}

static void credit(Match *match, size_t gap, const ReviewedCode *code) {
    const AcceptedGap *entry = accepted_owner(match->accepted, code);
    Verdict *verdict = &match->verdicts[gap];
    verdict->whole = (verdict->whole || !verdict->entry) && keeps_guard(match, gap, code);
    verdict->entry = verdict->entry ? verdict->entry : entry;
    verdict->behind |= strcmp(entry->id, code->id) != 0;
    state_of(match, entry)->applies = true;
}

typedef struct {
    LineFingerprint fingerprint;
    uint32_t owner; /* the index of its gap, or of its reviewed code */
    bool paired;
} Line;

typedef VECTOR(Line) Lines;

static void add_lines(Lines *lines, const ReviewedCode *code, size_t owner) {
    for (size_t i = 1; i < code->count; i++)
        VECTOR_PUSH(lines, (Line){code->fingerprints[i], (uint32_t)owner, false});
}

static void match_lines(Match *match) {
    const ReviewedCode *codes = match->accepted->reviewed.items;
    Lines reviewed = {0}, today = {0};
    for (size_t i = 0; i < match->accepted->reviewed.count; i++)
        if (accepted_owner(match->accepted, &codes[i]))
            add_lines(&reviewed, &codes[i], i);
    for (size_t i = 0; i < match->count; i++)
        add_lines(&today, &match->today[i].code, i);
    for (int pass = 0; pass < PASSES; pass++) {
        Chains unpaired = {0};
        for (uint32_t i = (uint32_t)reviewed.count; i-- > 0;)
            if (!reviewed.items[i].paired)
                chains_add(&unpaired, fingerprint_key(reviewed.items[i].fingerprint, pass),
                           &codes[reviewed.items[i].owner], i);
        VECTOR_EACH (Line, line, &today) {
            const Chained *twin =
                line->paired ? NULL
                             : chains_take(&unpaired, fingerprint_key(line->fingerprint, pass));
            if (twin) {
                line->paired = reviewed.items[twin->unit].paired = true;
                credit(match, line->owner, twin->item);
            }
        }
        chains_free(&unpaired);
    }
    VECTOR_EACH (const Line, line, &today)
        match->verdicts[line->owner].whole &= line->paired;
    VECTOR_FREE(&today);
    VECTOR_FREE(&reviewed);
}

/* An arm is reviewed if its line was, as a guard or within a gap. And an earlier release may have
 * given a gap its record id. */
static void match_ids_and_arms(Match *match) {
    const Accepted *accepted = match->accepted;
    Map owners = {0}; /* of each reviewed line: 1 + the index of its entry */
    VECTOR_EACH (const ReviewedCode, code, &accepted->reviewed) {
        const AcceptedGap *owner = accepted_owner(accepted, code);
        if (owner && strcmp(owner->id, code->id) == 0)
            state_of(match, owner)->has_code = true;
        for (size_t i = 0; owner && i < code->count; i++)
            for (int pass = BY_NEIGHBOURS; pass < PASSES; pass++)
                map_index(&owners, fingerprint_key(code->fingerprints[i], pass),
                          (size_t)(owner - accepted->entries.items) + 1);
    }
    for (size_t i = 0; i < match->count; i++) {
        const Gap *gap = &match->gaps[i];
        const AcceptedGap *own = accepted_find(accepted, gap->id);
        own = own || !gap->record_id[0] ? own : accepted_find(accepted, gap->record_id);
        bool by_id = own && !state_of(match, own)->has_code;
        size_t owner = gap->line_count == 0
                           ? value_by_either(&owners, match->today[i].code.fingerprints[0])
                           : 0;
        if (!by_id && !owner)
            continue;
        match->verdicts[i] = (Verdict){own ? own : &accepted->entries.items[owner - 1],
                                       .whole = true, .borrowed = !own, .by_id = by_id};
        if (own)
            state_of(match, own)->applies = true;
    }
    map_free(&owners);
}

/* Each gap that is accepted for what leads to it goes under its head's entry, or else that one's.
 */
static void pass_on_entries(Match *match, Reach *reach, bool *settled) {
    Verdict *verdicts = match->verdicts;
    for (uint32_t i = 0; i < match->count; i++) {
        const Verdict *head = &verdicts[match->gaps[i].node->head - match->gaps];
        if (verdicts[i].accepted && !verdicts[i].entry && head->accepted && head->entry)
            verdicts[i] = (Verdict){head->entry, .behind = true, .accepted = true};
        settled[i] = !verdicts[i].accepted || verdicts[i].entry;
    }
    for (uint32_t i = (uint32_t)match->count; i-- > 0;) {
        if (!verdicts[i].accepted || !verdicts[i].entry)
            continue;
        reach_flood(reach, i, settled);
        VECTOR_EACH (const Edge, edge, &reach->flood)
            verdicts[edge->to] = (Verdict){verdicts[i].entry, .behind = true, .accepted = true};
    }
}

/* What was reviewed as code behind an entry stays accepted while only accepted gaps lead to it.
 * Code that has no fingerprints is accepted only behind an entry that has none either. */
static void spread(Match *match, const GapList *list) {
    const Gap *gaps = match->gaps;
    Verdict *verdicts = match->verdicts;
    size_t count = match->count;
    Reach reach = reach_build(list);
    bool *called = allocate_zeroed(count, 4 * sizeof(bool)), *behind_any = called + count,
         *behind_id = behind_any + count, *open = behind_id + count;
    VECTOR_EACH (const Edge, edge, &reach.edges)
        called[edge->to] = true;
    for (uint32_t i = 0; i < count; i++) {
        const GapNode *node = gaps[i].node;
        bool with_file = node->head->node->whole_file && node->depth == 1 && !called[i] &&
                         verdicts[node->head - gaps].by_id;
        verdicts[i].accepted = open[i] = verdicts[i].whole && !(verdicts[i].behind && called[i]);
        if (verdicts[i].accepted || with_file)
            reach_flood(&reach, i, behind_any);
        if (verdicts[i].by_id || with_file)
            reach_flood(&reach, i, behind_id);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!open[i] &&
            !(verdicts[i].whole ? behind_any[i]
                                : !verdicts[i].entry &&
                                      (behind_id[i] || (behind_any[i] && gaps[i].line_count == 0))))
            reach_flood(&reach, i, open);
    for (uint32_t i = 0; i < count; i++)
        verdicts[i].accepted |= !open[i];
    pass_on_entries(match, &reach, open);
    free(called);
    reach_free(&reach);
}

static Match match_file(Review *review, const Accepted *accepted) {
    const Gaps *found = &review->list->found;
    if (review->today.gaps.count == 0) {
        review_take_fingerprints(review);
        VECTOR_EACH (const OmittedFile, file, &review->dataset->omitted) {
            Str name = name_str(file->path);
            path_is_within(name, review->root, &name);
            map_set(&review->omitted, str_hash(name), 0);
        }
    }
    Match match = {accepted,
                   found->items,
                   found->count,
                   review->today.gaps.items,
                   .verdicts = ARENA_NEW(&review->arena, Verdict, found->count),
                   .states = ARENA_NEW(&review->arena, EntryState, accepted->entries.count)};
    if (accepted->entries.count > 0) {
        find_guards(&match, &review->today);
        match_lines(&match);
        map_free(&match.guards);
        match_ids_and_arms(&match);
        spread(&match, review->list);
    }
    return match;
}

/* One run that covers such a gap does not show that it is gone. */
static bool may_return(const Review *review, const AcceptedGap *entry) {
    return !review->of_all_runs && str_ends_with(entry->description, STR(UNSTEADY_MARK));
}

static bool can_judge(const Review *review, const AcceptedGap *entry) {
    return !map_has(&review->omitted, str_hash(accepted_file(entry))) && !may_return(review, entry);
}

static bool has_changed(const Verdict *verdict) {
    return verdict->entry && !verdict->whole && !verdict->accepted;
}

static void note_stale(const Review *review, const Match *match, const char *path) {
    VECTOR_EACH (const AcceptedGap, entry, &match->accepted->entries)
        if (!state_of(match, entry)->applies && can_judge(review, entry))
            notices_add(review->notices, &stale_entry, 1, "%s: %s %.*s", path, entry->id,
                        STR_SHOWN(entry->description));
}

void review_accept(Review *review, const Accepted *accepted, const char *path) {
    Match match = match_file(review, accepted);
    note_stale(review, &match, path);
    for (size_t i = 0; i < match.count; i++) {
        const Gap *gap = &match.gaps[i];
        const Verdict *verdict = &match.verdicts[i];
        gap->node->accepted_by = verdict->accepted ? verdict->entry : NULL;
        if (verdict->by_id && match.today[i].has_twin && strcmp(verdict->entry->id, gap->id) != 0)
            notices_add(review->notices, accepted->version == 1 ? &ambiguous_old_id : &ambiguous_id,
                        1, "%s: %s is now %.*s:%u", path, verdict->entry->id,
                        STR_SHOWN(gap->file->name), gap->line);
        if (has_changed(verdict) && !gap_is_minor(gap))
            notices_add(review->notices, &changed_entry, 1, "%.*s:%u", STR_SHOWN(gap->file->name),
                        gap->line);
    }
}

/* For a gap that is listed, or that has an entry of its own in either earlier file. */
static void add_entry(const Review *review, const Match matches[2], size_t index, Accepted *next) {
    const Gap *gap = &matches->gaps[index];
    bool wanted = gap->node->listed;
    for (const Match *match = matches; match < matches + 2; match++) {
        const Verdict *verdict = &match->verdicts[index];
        wanted |=
            verdict->accepted && !verdict->borrowed && (!verdict->behind || gap->node->head == gap);
    }
    if (!wanted)
        return;
    AcceptedGap *entry = accepted_entry(next, gap->id);
    entry->description = gap_description(gap, &next->arena);
    for (const Match *match = matches; match < matches + 2; match++) {
        const AcceptedGap *old = match->verdicts[index].entry;
        if (old && may_return(review, old) && !may_return(review, entry))
            entry->description =
                arena_format(&next->arena, "%.*s" UNSTEADY_MARK, (int)entry->description.size,
                             entry->description.data);
        if (!old || entry->reason.size > 0 ||
            (match->verdicts[index].borrowed && !gap->node->listed))
            continue;
        entry->reason = old->reason;
        if (!state_of(match, old)->has_heir && entry->comments.size == 0) {
            entry->comments = old->comments;
            state_of(match, old)->has_heir = true;
        }
    }
}

/* Entries that are out of view stay as they are. */
static void keep_unseen(const Review *review, const Match *match, Accepted *next) {
    const Accepted *old = match->accepted;
    for (size_t i = 0; i < match->count; i++)
        if (has_changed(&match->verdicts[i]) && !match->gaps[i].node->listed)
            state_of(match, match->verdicts[i].entry)->kept = true;
    VECTOR_EACH (const AcceptedGap, entry, &old->entries) {
        state_of(match, entry)->kept |= !can_judge(review, entry);
        if (state_of(match, entry)->kept && !accepted_find(next, entry->id))
            *accepted_entry(next, entry->id) = *entry;
    }
    VECTOR_EACH (const ReviewedCode, code, &old->reviewed)
        if (accepted_owner(old, code) && state_of(match, accepted_owner(old, code))->kept)
            VECTOR_PUSH(&next->reviewed, *code);
}

void review_record(Review *review, const Accepted *const earlier[2], const char *path,
                   Accepted *next, Buffer *dropped) {
    const Match matches[] = {match_file(review, earlier[0]), match_file(review, earlier[1])};
    if (earlier[1]->entries.count == 0)
        note_stale(review, matches, path);
    for (size_t i = 0; i < matches->count; i++)
        add_entry(review, matches, i, next);
    /* With no reviewed code yet, the entries go by id, and this finds what lies behind them. */
    Match now = match_file(review, next);
    for (size_t i = 0; i < now.count; i++) {
        const Verdict *verdict = &now.verdicts[i];
        if (!verdict->accepted || !verdict->entry)
            continue;
        ReviewedCode code = now.today[i].code;
        memcpy(code.id, now.gaps[i].id, GAP_ID_DIGITS);
        memcpy(code.head_id, verdict->behind ? verdict->entry->id : now.gaps[i].node->head->id,
               GAP_ID_DIGITS);
        VECTOR_PUSH(&next->reviewed, code);
    }
    keep_unseen(review, &matches[0], next);
    keep_unseen(review, &matches[1], next);
    next->last_comments = earlier[0]->last_comments;
    VECTOR_EACH (const AcceptedGap, entry, &earlier[0]->entries)
        if (!state_of(matches, entry)->kept && !state_of(matches, entry)->has_heir &&
            entry->reason.size + entry->comments.size > 0) {
            notices_add(review->notices, &dropped_reason, 1, "%s: %s", path, entry->id);
            accepted_add_entry_text(dropped, entry);
        }
}

void review_free(Review *review) {
    VECTOR_FREE(&review->today.gaps);
    VECTOR_FREE(&review->today.lines);
    map_free(&review->omitted);
    arena_free(&review->arena);
}
