#include "analyze/owners.h"

#include <inttypes.h>
#include <time.h>

enum { DAY = 24 * 60 * 60, NEW_DAYS = 30 };

static const struct {
    const char *name;
    int64_t max_days;
} ages[] = {{"up to a week", 7},
            {"up to a month", NEW_DAYS},
            {"up to six months", 182},
            {"up to a year", 365},
            {"older", 0},
            {"unknown", 0}};

static int64_t seconds_since(int64_t time, int64_t now) {
    return now - GREATER(LESSER(time, now), 0);
}

static size_t age_of(int64_t time, int64_t now) {
    size_t age = time == BLAME_UNKNOWN ? AGE_UNKNOWN : 0;
    while (age < AGE_OLDER && seconds_since(time, now) > ages[age].max_days * DAY)
        age++;
    return age;
}

static void count_lines(const Blame *blame, Owners *owners) {
    Map by_author = {0};
    VECTOR_EACH (const FileCoverage, file, &blame->coverage->files) {
        size_t running = SIZE_MAX; /* the owner of the line before, if that never ran */
        VECTOR_EACH (const LineCount, line, &file->records.lines) {
            const Authored *authored = blame_of_line(blame, file, line->line);
            size_t row = owners->by_age
                             ? age_of(authored->time, blame->now)
                             : map_index(&by_author, name_key(authored->author), owners->count);
            if (row >= owners->count)
                VECTOR_PUSH(owners, (Owner){.name = name_str(authored->author)});
            Owner *owner = &owners->items[row];
            tally_add(&owner->lines, (Tally){line->count > 0, 1});
            if (line->count == 0 && running != row)
                VECTOR_PUSH(&owner->uncovered, (UncoveredRun){file, {line->line, 0}, 0});
            running = line->count == 0 ? row : SIZE_MAX;
            if (line->count == 0) {
                VECTOR_LAST(&owner->uncovered).lines.last = line->line;
                VECTOR_LAST(&owner->uncovered).count++;
            }
        }
    }
    map_free(&by_author);
}

static int most_missed_first(const void *left, const void *right) {
    const Owner *a = left, *b = right;
    int order = ORDER_OF(b->lines.found - b->lines.hit, a->lines.found - a->lines.hit);
    return order ? order : str_compare(a->name, b->name);
}

Owners owners_by_author(const Blame *blame) {
    Owners owners = {0};
    count_lines(blame, &owners);
    VECTOR_SORT(&owners, most_missed_first);
    return owners;
}

Owners owners_by_age(const Blame *blame) {
    Owners owners = {.by_age = true};
    for (size_t age = 0; age < COUNT_OF(ages); age++)
        VECTOR_PUSH(&owners, (Owner){.name = str_from(ages[age].name)});
    count_lines(blame, &owners);
    owners.count -= VECTOR_LAST(&owners).lines.found == 0;
    return owners;
}

void owners_free(Owners *owners) {
    VECTOR_EACH (Owner, owner, owners)
        VECTOR_FREE(&owner->uncovered);
    VECTOR_FREE(owners);
}

Table owners_table(const Owners *owners) {
    Table table = {.name = owners->by_age ? "ages" : "authors"};
    table_add_columns(
        &table, &(Column){.name = "name", .title = owners->by_age ? "Last changed" : "Author"}, 1);
    totals_add_columns(&table, METRIC_LINES, METRIC_LINES);
    table_add_columns(
        &table, &(Column){.name = "lines_missed", .title = "Uncovered", .style = COLUMN_COUNT}, 1);
    VECTOR_EACH (const Owner, owner, owners) {
        table_add_text(&table, owner->name);
        totals_add_cells(&table, &(Totals){.of[METRIC_LINES] = owner->lines}, METRIC_LINES,
                         METRIC_LINES);
        table_add_count(&table, owner->lines.found - owner->lines.hit);
        table_end_row(&table);
    }
    return table;
}

static Table table_only(Owners owners) {
    Table table = owners_table(&owners);
    owners_free(&owners);
    return table;
}

Table authors_table(const Blame *blame) {
    return table_only(owners_by_author(blame));
}

Table ages_table(const Blame *blame) {
    return table_only(owners_by_age(blame));
}

void add_age(Buffer *out, int64_t time, int64_t now) {
    if (time == BLAME_UNKNOWN || time == BLAME_UNCOMMITTED)
        return;
    int64_t days = seconds_since(time, now) / DAY;
    int64_t count = days < 60 ? days : days < 730 ? days / 30 : days / 365;
    if (days == 0)
        buffer_add_text(out, "today");
    else
        buffer_format(out, "%" PRId64 " %s%s ago", count,
                      days < 60    ? "day"
                      : days < 730 ? "month"
                                   : "year",
                      count == 1 ? "" : "s");
}

static const Authored *latest_change(const Cause *cause, const Blame *blame) {
    const Authored *latest = blame_of_line(blame, cause->gaps[0]->file, cause->gaps[0]->line);
    for (Gap *const *gap = cause->gaps; gap < cause->gaps + cause->gap_count; gap++)
        for (uint32_t i = 0; i < (*gap)->line_count; i++) {
            const Authored *authored = blame_of_line(blame, (*gap)->file, (*gap)->lines[i]);
            latest = authored->time > latest->time ? authored : latest;
        }
    return latest;
}

void causes_add_owners(GapList *list, const Blame *blame) {
    Buffer age = {0};
    VECTOR_EACH (Cause, cause, &list->causes) {
        const Authored *latest = latest_change(cause, blame);
        if (latest->time == BLAME_UNKNOWN)
            continue;
        char date[sizeof "9999-12-31"];
        time_t moment = (time_t)(latest->time == BLAME_UNCOMMITTED ? blame->now : latest->time);
        struct tm parts;
        size_t size =
            gmtime_r(&moment, &parts) ? strftime(date, sizeof date, "%Y-%m-%d", &parts) : 0;
        age.size = 0;
        add_age(&age, latest->time, blame->now);
        cause->author = latest->author;
        cause->changed = arena_copy(list->arenas.items, (Str){date, size});
        cause->age = arena_copy(list->arenas.items, buffer_str(&age));
        cause->is_new = seconds_since(latest->time, blame->now) <= (int64_t)NEW_DAYS * DAY;
    }
    buffer_free(&age);
}
