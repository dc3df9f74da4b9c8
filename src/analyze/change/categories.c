/* The baseline's points get their current line numbers, and the two runs are then compared a line
 * at a time. */
#include "analyze/change/categories.h"

#include "base/number.h"

typedef struct {
    Point *items;
    size_t count;
} Group;

/* The categories of one line, until they are added to the file. */
typedef struct {
    uint32_t counts[CHANGE_NONE];
    const Name *symbols[CHANGE_NONE];
} LineResult;

static void add_point(Points *points, uint32_t line, uint64_t hits, uint64_t steady_hits) {
    VECTOR_PUSH(
        points,
        (Point){.line = line, .hit = steady_hits > 0, .by_luck = hits > 0 && steady_hits == 0});
}

static void collect_functions(const Records *records, const Records *steady, bool fold,
                              Points *points) {
    for (size_t i = 0; i < records->functions.count; i++) {
        const FunctionCount *function = &records->functions.items[i];
        add_point(points, function->line, function->hits, steady->functions.items[i].hits);
        Point *last = &VECTOR_LAST(points);
        last->symbol = function->symbol;
        if (fold && i > 0 && function->line != 0 && function[-1].line == function->line) {
            last[-1].hit |= last->hit;
            last[-1].by_luck = !last[-1].hit && (last[-1].by_luck || last->by_luck);
            points->count--;
        }
    }
}

static void collect_arms(const Records *records, const Records *steady, Points *points) {
    for (size_t first = 0; first < records->branches.count;) {
        ArmGroup group = arm_group_at(&records->branches, first);
        for (size_t i = 0; i < group.count; i++) {
            if (group.arms[i].flags & BRANCH_UNREACHABLE)
                continue;
            add_point(points, group.arms[i].line, group.arms[i].taken,
                      steady->branches.items[first + i].taken);
            VECTOR_LAST(points).by_exception = arm_goes_with_exceptions(group, i);
        }
        first += group.count;
    }
}

static void collect(const Categoriser *categoriser, const FileCoverage *file,
                    const FileCoverage *steady_file, Metric metric, Points *points) {
    points->count = 0;
    if (!file)
        return;
    const Records *records = &file->records,
                  *steady = steady_file ? &steady_file->records : records;
    if (metric == METRIC_FUNCTIONS)
        collect_functions(records, steady, categoriser->fold_instances, points);
    else if (metric == METRIC_BRANCHES)
        collect_arms(records, steady, points);
    else
        for (size_t i = 0; i < records->lines.count; i++)
            add_point(points, records->lines.items[i].line, records->lines.items[i].count,
                      steady->lines.items[i].count);
}

/* Compilers put the arms of a condition on any of its lines, so all of an edited one are new. */
static bool is_added(const Categoriser *categoriser, Metric metric, uint32_t line) {
    const ChangedSource *source = categoriser->source;
    if (line != 0 && patch_adds(categoriser->pair->patch, line, line))
        return true;
    return source && metric != METRIC_FUNCTIONS &&
           line_ranges_contain(
               metric == METRIC_LINES ? &source->counted_lines : &source->edited_statements, line);
}

static bool is_excluded(const FileCoverage *file, uint32_t line) {
    return file &&
           (line_ranges_contain(&file->excluded_ranges, line) || line_find(&file->excluded, line));
}

/* Keeps the baseline's surviving points, under their current numbers, and counts the deleted. */
static void renumber(Categoriser *categoriser, Metric metric, ChangeCounts *counts) {
    const FilePair *pair = categoriser->pair;
    size_t kept = 0;
    VECTOR_EACH (Point, point, &categoriser->before) {
        bool placed = point->line != 0;
        point->line = placed ? patch_new_line(pair->patch, point->line) : 0;
        if ((placed && point->line == 0) || is_added(categoriser, metric, point->line))
            counts->of[point->hit || point->by_luck ? CHANGE_DCB : CHANGE_DUB] +=
                !point->by_exception;
        else if (!is_excluded(pair->now, point->line))
            categoriser->before.items[kept++] = *point;
    }
    categoriser->before.count = kept;
}

static Group take_line(Points *points, size_t *next, uint32_t line) {
    size_t first = *next;
    while (*next < points->count && points->items[*next].line == line)
        ++*next;
    return (Group){*next > first ? &points->items[first] : NULL, *next - first};
}

static void note(LineResult *result, ChangeCategory category, const Point *point) {
    if (result->counts[category]++ == 0)
        result->symbols[category] = point->symbol;
}

/* What the baseline hit only by luck is neither lost nor gained. */
static void note_pair(LineResult *result, const Point *before, const Point *now) {
    bool was_hit = before->hit || (before->by_luck && now->hit);
    note(result,
         now->hit ? (was_hit ? CHANGE_CBC : CHANGE_GBC) : (was_hit ? CHANGE_LBC : CHANGE_UBC), now);
}

static void drop_exception_arms(Group *group) {
    size_t kept = 0;
    for (size_t i = 0; i < group->count; i++)
        if (!group->items[i].by_exception)
            group->items[kept++] = group->items[i];
    group->count = kept;
}

static bool marks_exceptions(Group group) {
    for (size_t i = 0; i < group.count; i++)
        if (group.items[i].by_exception)
            return true;
    return false;
}

/* A plain tracefile does not say which arms are for exceptions, but the other run may. */
static void share_exception_marks(Group before, Group now) {
    if (before.count == now.count && marks_exceptions(before) != marks_exceptions(now))
        for (size_t i = 0; i < now.count; i++)
            before.items[i].by_exception = now.items[i].by_exception =
                before.items[i].by_exception || now.items[i].by_exception;
}

typedef int PointOrder(const Point *before, const Point *now);

/* Pairs the points for which `order` is 0, and leaves the others in their groups. It is negative to
 * pass over `before`, and positive to pass over `now`. */
static void pair_off(LineResult *result, Group *before, Group *now, PointOrder *order) {
    size_t i = 0, k = 0, before_left = 0, now_left = 0;
    while (i < before->count || k < now->count) {
        int side = i == before->count ? 1
                   : k == now->count  ? -1
                                      : order(&before->items[i], &now->items[k]);
        if (side == 0)
            note_pair(result, &before->items[i++], &now->items[k++]);
        else if (side < 0)
            before->items[before_left++] = before->items[i++];
        else
            now->items[now_left++] = now->items[k++];
    }
    before->count = before_left;
    now->count = now_left;
}

static int by_symbol(const Point *before, const Point *now) {
    return name_compare(before->symbol, now->symbol);
}

static int by_position(const Point *before, const Point *now) {
    (void)before, (void)now;
    return 0;
}

static int both_hit(const Point *before, const Point *now) {
    return !before->hit ? -1 : !now->hit;
}

static int both_missed(const Point *before, const Point *now) {
    return before->hit ? -1 : now->hit;
}

static void compare_line(LineResult *result, Metric metric, Group before, Group now, bool unused) {
    if (metric == METRIC_FUNCTIONS)
        pair_off(result, &before, &now, by_symbol);
    /* When a macro or a template gives the line other arms, positions mean nothing. Then only so
     * many are lost as there are both fewer taken and more missed. */
    if (before.count != now.count) {
        pair_off(result, &before, &now, both_hit);
        pair_off(result, &before, &now, both_missed);
    }
    pair_off(result, &before, &now, by_position);
    for (size_t i = 0; i < before.count; i++) {
        const Point *gone = &before.items[i];
        note(result,
             gone->hit && unused          ? CHANGE_LBC
             : gone->hit || gone->by_luck ? CHANGE_ECB
                                          : CHANGE_EUB,
             gone);
    }
    for (size_t i = 0; i < now.count; i++)
        note(result, now.items[i].hit ? CHANGE_GIC : CHANGE_UIC, &now.items[i]);
}

static void add_result(FileChange *file, Metric metric, uint32_t line, const LineResult *result) {
    for (ChangeCategory category = 0; category < CHANGE_NONE; category++) {
        uint32_t count = result->counts[category];
        file->counts[metric].of[category] += count;
        if (count > 0 && category != CHANGE_CBC && category != CHANGE_UBC)
            VECTOR_PUSH(&file->points[metric],
                        (ChangedPoint){line, count, category, result->symbols[category]});
    }
}

/* Most files are as they were, and then there is nothing to pair. */
static bool count_if_same(const Points *before, const Points *now, ChangeCounts *counts) {
    if (before->count != now->count)
        return false;
    uint64_t hit = 0, missed = 0;
    for (size_t i = 0; i < now->count; i++) {
        const Point *a = &before->items[i], *b = &now->items[i];
        if (a->line != b->line || a->hit != b->hit || a->symbol != b->symbol ||
            a->by_exception != b->by_exception)
            return false;
        hit += b->hit && !b->by_exception;
        missed += !b->hit && !b->by_exception;
    }
    counts->of[CHANGE_CBC] = hit;
    counts->of[CHANGE_UBC] = missed;
    return true;
}

void categorise(Categoriser *categoriser, Metric metric, bool compare, FileChange *file) {
    const FilePair *pair = categoriser->pair;
    Points *all_before = &categoriser->before, *all_now = &categoriser->now;
    collect(categoriser, compare ? pair->before : NULL, categoriser->steady, metric, all_before);
    collect(categoriser, pair->now, NULL, metric, all_now);
    if (!pair->patch && count_if_same(all_before, all_now, &file->counts[metric]))
        return;
    renumber(categoriser, metric, &file->counts[metric]);
    for (size_t i = 0, k = 0; i < all_before->count || k < all_now->count;) {
        uint32_t line = LESSER(i < all_before->count ? all_before->items[i].line : UINT32_MAX,
                               k < all_now->count ? all_now->items[k].line : UINT32_MAX);
        Group before = take_line(all_before, &i, line), now = take_line(all_now, &k, line);
        if (metric == METRIC_BRANCHES) {
            share_exception_marks(before, now);
            drop_exception_arms(&before);
            drop_exception_arms(&now);
        }
        LineResult result = {0};
        const ChangedSource *source = categoriser->source;
        if (before.count == 0 && is_added(categoriser, metric, line))
            for (size_t at = 0; at < now.count; at++)
                note(&result, now.items[at].hit ? CHANGE_GNC : CHANGE_UNC, &now.items[at]);
        else if (compare)
            compare_line(&result, metric, before, now,
                         source && line_ranges_contain(&source->unused_functions, line));
        add_result(file, metric, line, &result);
    }
}
