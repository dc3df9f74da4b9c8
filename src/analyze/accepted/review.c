/* A gap is accepted if each of its lines was reviewed, behind a guard that is still there: so what
 * is left of an accepted gap stays accepted, and new code in it does not. Each reviewed line stands
 * for one line of today. An entry without reviewed code, from version 1 or from a person, goes by
 * its id. */
#include "analyze/accepted/review.h"

#include "analyze/causes/reach.h"
#include "analyze/causes/words.h"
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
    bool whole;               /* all of it was reviewed */
    bool behind;              /* ...as code behind an entry, and not as one */
    bool borrowed;            /* an arm on a line of some other gap's entry */
    bool by_id;               /* its entry has no fingerprints */
    bool guard_gone;          /* a line of it was reviewed behind a guard that has changed since */
    bool accepted;
} Verdict;

/* One file of accepted gaps, held against the list. */
typedef struct {
    const Accepted *accepted;
    Verdict *verdicts; /* for each gap */
    bool *applies;     /* for each entry */
    bool *has_guard;   /* for each piece of reviewed code, whether that line is still there */
} Match;

typedef struct {
    const ReviewedCode *code;
    LineFingerprint fingerprint;
    size_t next; /* 1 + the index of another under the same key */
    bool used;
} Reviewed;

typedef VECTOR(Reviewed) ReviewedLines;

enum { BY_BOTH, BY_NEIGHBOURS, BY_PLACE, PASSES };

static uint64_t fingerprint_key(LineFingerprint fingerprint, int pass) {
    return map_pair(pass == BY_PLACE ? 0 : fingerprint.by_neighbours,
                    pass == BY_NEIGHBOURS ? 0 : fingerprint.by_place);
}

static void find_guards(const Review *review, Match *match) {
    Map present = {0};
    const Accepted *accepted = match->accepted;
    VECTOR_EACH (const ReviewedCode, code, &accepted->reviewed)
        for (int pass = BY_NEIGHBOURS; pass < PASSES; pass++)
            map_set(&present, fingerprint_key(code->fingerprints[0], pass),
                    fingerprint_key(code->fingerprints[0], BY_BOTH) == 0);
    VECTOR_EACH (const LineFingerprint, line, &review->today.lines)
        for (int pass = BY_NEIGHBOURS; pass < PASSES; pass++)
            if (map_get(&present, fingerprint_key(*line, pass)) == false)
                map_set(&present, fingerprint_key(*line, pass), true);
    for (size_t i = 0; i < accepted->reviewed.count; i++)
        for (int pass = BY_NEIGHBOURS; pass < PASSES; pass++)
            match->has_guard[i] |=
                map_get(&present,
                        fingerprint_key(accepted->reviewed.items[i].fingerprints[0], pass)) == true;
    map_free(&present);
}

/* Edits around a guard can change both its fingerprints. The id holds its text too, and so does the
 * line that is indented under it. */
static bool keeps_guard(const Review *review, const Match *match, size_t gap,
                        const ReviewedCode *code) {
    const Gap *found = &review->list->found.items[gap];
    const GapCode *today = &review->today.gaps.items[gap];
    return match->has_guard[code - match->accepted->reviewed.items] ||
           strcmp(code->id, found->id) == 0 || strcmp(code->id, found->record_id) == 0 ||
           (today->under_guard &&
            today->code.fingerprints[1].by_place == code->fingerprints[1].by_place);
}

static void credit(const Review *review, Match *match, size_t gap, const ReviewedCode *code) {
    const AcceptedGap *entry = accepted_owner(match->accepted, code);
    Verdict *verdict = &match->verdicts[gap];
    verdict->entry = verdict->entry ? verdict->entry : entry;
    verdict->guard_gone |= !keeps_guard(review, match, gap, code);
    verdict->behind |= strcmp(entry->id, code->id) != 0;
    match->applies[entry - match->accepted->entries.items] = true;
}

/* NULL if none is left. */
static const ReviewedCode *take_reviewed(ReviewedLines *lines, Map *heads, uint64_t key) {
    size_t number = map_get(heads, key);
    if (number == 0 || number > lines->count)
        return NULL;
    Reviewed *line = &lines->items[number - 1];
    map_set(heads, key, line->next);
    line->used = true;
    return line->code;
}

static void match_pass(const Review *review, Match *match, ReviewedLines *lines, bool *matched,
                       int pass) {
    Map heads = {0};
    for (size_t i = lines->count; i-- > 0;)
        if (!lines->items[i].used) {
            uint64_t key = fingerprint_key(lines->items[i].fingerprint, pass);
            lines->items[i].next = map_index(&heads, key, 0);
            map_set(&heads, key, i + 1);
        }
    for (size_t gap = 0; gap < review->list->found.count; gap++)
        for (size_t i = 1; i < review->today.gaps.items[gap].code.count; i++, matched++) {
            uint64_t key =
                fingerprint_key(review->today.gaps.items[gap].code.fingerprints[i], pass);
            const ReviewedCode *code = *matched ? NULL : take_reviewed(lines, &heads, key);
            if (code)
                credit(review, match, gap, code);
            *matched |= code != NULL;
        }
    map_free(&heads);
}

static void match_lines(const Review *review, Match *match) {
    ReviewedLines lines = {0};
    VECTOR_EACH (const ReviewedCode, code, &match->accepted->reviewed)
        for (size_t i = 1; i < code->count && accepted_owner(match->accepted, code); i++)
            VECTOR_PUSH(&lines, (Reviewed){.code = code, .fingerprint = code->fingerprints[i]});
    size_t total = 0, gap_count = review->list->found.count;
    for (size_t gap = 0; gap < gap_count; gap++)
        total += review->today.gaps.items[gap].code.count - 1;
    bool *matched = allocate_zeroed(total, sizeof *matched), *next = matched;
    for (int pass = 0; pass < PASSES; pass++)
        match_pass(review, match, &lines, matched, pass);
    for (size_t gap = 0; gap < gap_count; gap++) {
        size_t count = review->today.gaps.items[gap].code.count - 1;
        match->verdicts[gap].whole =
            count > 0 && memchr(next, false, count) == NULL && !match->verdicts[gap].guard_gone;
        next += count;
    }
    free(matched);
    VECTOR_FREE(&lines);
}

/* An earlier release may have given the gap its record id. */
static const AcceptedGap *entry_by_id(const Accepted *accepted, const Gap *gap) {
    const AcceptedGap *own = accepted_find(accepted, gap->id);
    return own || !gap->record_id[0] ? own : accepted_find(accepted, gap->record_id);
}

/* An arm is reviewed if its line was, as a guard or within a gap. */
static void match_lineless(const Review *review, Match *match) {
    Map known = {0};
    const ReviewedCode *codes = match->accepted->reviewed.items;
    for (size_t k = 0; k < match->accepted->reviewed.count; k++)
        for (size_t i = 0; i < codes[k].count && accepted_owner(match->accepted, &codes[k]); i++)
            for (int pass = BY_NEIGHBOURS; pass < PASSES; pass++)
                map_index(&known, fingerprint_key(codes[k].fingerprints[i], pass), k);
    for (size_t gap = 0; gap < review->list->found.count; gap++) {
        const ReviewedCode *today = &review->today.gaps.items[gap].code;
        size_t k = MAP_ABSENT;
        for (int pass = BY_NEIGHBOURS; pass < PASSES && k == MAP_ABSENT && today->count == 1;
             pass++)
            k = map_get(&known, fingerprint_key(today->fingerprints[0], pass));
        if (k == MAP_ABSENT)
            continue;
        const AcceptedGap *own = entry_by_id(match->accepted, &review->list->found.items[gap]);
        match->verdicts[gap] = (Verdict){own ? own : accepted_owner(match->accepted, &codes[k]),
                                         .whole = true, .borrowed = !own};
        if (own)
            match->applies[own - match->accepted->entries.items] = true;
    }
    map_free(&known);
}

static void match_ids(const Review *review, Match *match) {
    Map with_code = {0};
    VECTOR_EACH (const ReviewedCode, code, &match->accepted->reviewed)
        map_set(&with_code, gap_id_key(code->id), 0);
    for (size_t gap = 0; gap < review->list->found.count; gap++) {
        const AcceptedGap *entry = entry_by_id(match->accepted, &review->list->found.items[gap]);
        if (entry && map_get(&with_code, gap_id_key(entry->id)) == MAP_ABSENT) {
            match->verdicts[gap] = (Verdict){.entry = entry, .whole = true, .by_id = true};
            match->applies[entry - match->accepted->entries.items] = true;
        }
    }
    map_free(&with_code);
}

/* Each gap that is accepted for what leads to it goes under that one's entry. */
static void pass_on_entries(const GapList *list, Match *match, const Reach *reach) {
    Verdict *verdicts = match->verdicts;
    Indices pending = {0};
    for (uint32_t i = 0; i < list->found.count; i++) {
        const Verdict *head = &verdicts[list->found.items[i].node->head - list->found.items];
        if (verdicts[i].accepted && !verdicts[i].entry && head->accepted && head->entry)
            verdicts[i] = (Verdict){head->entry, .behind = true, .accepted = true};
        if (verdicts[i].accepted && verdicts[i].entry)
            VECTOR_PUSH(&pending, i);
    }
    while (pending.count > 0) {
        uint32_t at = pending.items[--pending.count];
        for (size_t i = reach->starts.items[at]; i < reach->starts.items[at + 1]; i++) {
            uint32_t to = reach->edges.items[i].to;
            if (verdicts[to].accepted && !verdicts[to].entry) {
                verdicts[to] = (Verdict){verdicts[at].entry, .behind = true, .accepted = true};
                VECTOR_PUSH(&pending, to);
            }
        }
    }
    VECTOR_FREE(&pending);
}

/* What was reviewed as code behind an entry stays accepted while only accepted gaps lead to it.
 * Code that has no fingerprints is accepted only behind an entry that has none either. */
static void spread(const Review *review, Match *match) {
    const Gap *gaps = review->list->found.items;
    Verdict *verdicts = match->verdicts;
    size_t count = review->list->found.count;
    Reach reach = {0};
    reach_build(&reach, review->list);
    bool *flags = allocate_zeroed(count, 4 * sizeof(bool));
    bool *called = flags, *behind_any = called + count, *behind_id = behind_any + count,
         *open = behind_id + count;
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
    pass_on_entries(review->list, match, &reach);
    free(flags);
    reach_free(&reach);
}

static Match match_file(Review *review, const Accepted *accepted) {
    if (review->today.gaps.count == 0)
        fingerprints_take(&review->today, review->list, review->dataset->sources, &review->arena);
    Match match = {accepted, ARENA_NEW(&review->arena, Verdict, review->list->found.count),
                   ARENA_NEW(&review->arena, bool, accepted->entries.count),
                   ARENA_NEW(&review->arena, bool, accepted->reviewed.count)};
    if (accepted->entries.count > 0) {
        find_guards(review, &match);
        match_lines(review, &match);
        match_lineless(review, &match);
        match_ids(review, &match);
        spread(review, &match);
    }
    return match;
}

/* An entry for a file that the filters left out cannot be judged. */
static Map omitted_files(const Review *review) {
    Map names = {0};
    VECTOR_EACH (const OmittedFile, file, &review->dataset->omitted) {
        Str name = name_str(file->path);
        path_is_within(name, review->root, &name);
        map_set(&names, str_hash(name), 0);
    }
    return names;
}

static bool is_omitted(const Map *omitted, const AcceptedGap *entry) {
    return map_get(omitted, str_hash(accepted_file(entry))) != MAP_ABSENT;
}

/* One run that covers such a gap does not show that it is gone. */
static bool may_return(const Review *review, const AcceptedGap *entry) {
    return !review->of_all_runs && str_ends_with(entry->description, STR(UNSTEADY_MARK));
}

static void note_stale(const Review *review, const Match *match, const char *path) {
    Map omitted = omitted_files(review);
    VECTOR_EACH (const AcceptedGap, entry, &match->accepted->entries)
        if (!match->applies[entry - match->accepted->entries.items] &&
            !is_omitted(&omitted, entry) && !may_return(review, entry))
            notices_add(review->notices, &stale_entry, 1, "%s: %s %.*s", path, entry->id,
                        STR_SHOWN(entry->description));
    map_free(&omitted);
}

void review_accept(Review *review, const Accepted *accepted, const char *path) {
    Match match = match_file(review, accepted);
    note_stale(review, &match, path);
    for (size_t i = 0; i < review->list->found.count; i++) {
        Gap *gap = &review->list->found.items[i];
        const Verdict *verdict = &match.verdicts[i];
        gap->node->accepted_by = verdict->accepted ? verdict->entry : NULL;
        if (verdict->by_id && review->today.gaps.items[i].has_twin &&
            strcmp(verdict->entry->id, gap->id) != 0)
            notices_add(review->notices, accepted->version == 1 ? &ambiguous_old_id : &ambiguous_id,
                        1, "%s: %s is now %.*s:%u", path, verdict->entry->id,
                        STR_SHOWN(gap->file->name), gap->line);
        if (verdict->entry && !verdict->whole && !verdict->accepted && !gap_is_minor(gap))
            notices_add(review->notices, &changed_entry, 1, "%.*s:%u", STR_SHOWN(gap->file->name),
                        gap->line);
    }
}

/* The file that is being made. */
typedef struct {
    Review *review;
    Match matches[2];
    Accepted *next;
    Buffer *dropped;
    Map heirs; /* for each earlier entry, by address, the index of one that has its words now */
} Record;

static uint64_t entry_key(const AcceptedGap *entry) {
    return (uint64_t)(uintptr_t)entry;
}

static void add_entry(Record *record, size_t index) {
    const Gap *gap = &record->review->list->found.items[index];
    AcceptedGap *entry = accepted_entry(record->next, gap->id);
    entry->description = gap_description(gap, &record->next->arena);
    for (Match *match = record->matches; match < record->matches + 2; match++) {
        const Verdict *verdict = &match->verdicts[index];
        const AcceptedGap *old = verdict->entry;
        if (old && may_return(record->review, old) && !may_return(record->review, entry))
            entry->description =
                arena_format(&record->next->arena, "%.*s" UNSTEADY_MARK,
                             (int)entry->description.size, entry->description.data);
        if (!old || entry->reason.size > 0 || (verdict->borrowed && !gap->node->listed))
            continue;
        entry->reason = old->reason;
        if (map_get(&record->heirs, entry_key(old)) == MAP_ABSENT && entry->comments.size == 0) {
            entry->comments = old->comments;
            map_set(&record->heirs, entry_key(old), (size_t)(entry - record->next->entries.items));
        }
    }
}

static void add_reviewed(Record *record, size_t index, const char *head_id) {
    ReviewedCode code = record->review->today.gaps.items[index].code;
    memcpy(code.id, record->review->list->found.items[index].id, GAP_ID_DIGITS);
    memcpy(code.head_id, head_id, GAP_ID_DIGITS);
    VECTOR_PUSH(&record->next->reviewed, code);
}

static bool had_entry(const Record *record, size_t index) {
    const Gap *gap = &record->review->list->found.items[index];
    for (const Match *match = record->matches; match < record->matches + 2; match++) {
        const Verdict *verdict = &match->verdicts[index];
        if (verdict->accepted && !verdict->borrowed && (!verdict->behind || gap->node->head == gap))
            return true;
    }
    return false;
}

/* Entries that are out of view stay as they are. */
static void keep_unseen(Record *record, const Match *match, const char *path) {
    const Accepted *old = match->accepted;
    const GapList *list = record->review->list;
    Map omitted = omitted_files(record->review), kept = {0};
    for (size_t i = 0; i < list->found.count; i++)
        if (match->verdicts[i].entry && !match->verdicts[i].whole && !match->verdicts[i].accepted &&
            !list->found.items[i].node->listed)
            map_set(&kept, entry_key(match->verdicts[i].entry), 0);
    VECTOR_EACH (const AcceptedGap, entry, &old->entries) {
        if (is_omitted(&omitted, entry) || may_return(record->review, entry))
            map_set(&kept, entry_key(entry), 0);
        if (map_get(&kept, entry_key(entry)) != MAP_ABSENT) {
            if (!accepted_find(record->next, entry->id))
                *accepted_entry(record->next, entry->id) = *entry;
        } else if (path && map_get(&record->heirs, entry_key(entry)) == MAP_ABSENT &&
                   entry->reason.size + entry->comments.size > 0) {
            notices_add(record->review->notices, &dropped_reason, 1, "%s: %s", path, entry->id);
            accepted_add_entry_text(record->dropped, entry);
        }
    }
    VECTOR_EACH (const ReviewedCode, code, &old->reviewed)
        if (map_get(&kept, entry_key(accepted_owner(old, code))) != MAP_ABSENT)
            VECTOR_PUSH(&record->next->reviewed, *code);
    map_free(&kept);
    map_free(&omitted);
}

void review_record(Review *review, const Accepted *const earlier[2], const char *path,
                   Accepted *next, Buffer *dropped) {
    Record record = {review,
                     {match_file(review, earlier[0]), match_file(review, earlier[1])},
                     .next = next,
                     .dropped = dropped};
    const Gap *gaps = review->list->found.items;
    size_t count = review->list->found.count;
    if (earlier[1]->entries.count == 0)
        note_stale(review, &record.matches[0], path);
    for (size_t i = 0; i < count; i++)
        if (gaps[i].node->listed || had_entry(&record, i))
            add_entry(&record, i);
    /* With no reviewed code yet, the entries go by id, and this finds what lies behind them. */
    Match now = match_file(review, next);
    for (size_t i = 0; i < count; i++)
        if (now.verdicts[i].accepted && now.verdicts[i].entry)
            add_reviewed(&record, i,
                         now.verdicts[i].behind ? now.verdicts[i].entry->id
                                                : gaps[i].node->head->id);
    keep_unseen(&record, &record.matches[0], path);
    keep_unseen(&record, &record.matches[1], NULL);
    next->last_comments = earlier[0]->last_comments;
    map_free(&record.heirs);
}

void review_free(Review *review) {
    fingerprints_free(&review->today);
    arena_free(&review->arena);
}
