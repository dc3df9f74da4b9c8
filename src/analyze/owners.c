#include "analyze/owners.h"

#include <inttypes.h>
#include <time.h>

#include "analyze/totals.h"

enum { DAY = 24 * 60 * 60, NEW_DAYS = 30 };

static const struct {
    const char *name;
    int64_t most_days;
} ages[] = {{"up to a week", 7},
            {"up to a month", NEW_DAYS},
            {"up to six months", 182},
            {"up to a year", 365},
            {"older", 0},
            {"unknown", 0}};

enum { AGE_OLDER = COUNT_OF(ages) - 2, AGE_UNKNOWN };

static int64_t seconds_since(int64_t time, int64_t now) {
    return now - GREATER(LESSER(time, now), 0);
}

static size_t age_of(int64_t time, int64_t now) {
    size_t age = time == BLAME_UNKNOWN ? AGE_UNKNOWN : 0;
    while (age < AGE_OLDER && seconds_since(time, now) > ages[age].most_days * DAY)
        age++;
    return age;
}

typedef struct {
    Str name;
    Tally lines;
} Row;

typedef VECTOR(Row) Rows;

static void count_lines(const Blame *blame, Rows *rows, bool by_age) {
    Map by_author = {0};
    VECTOR_EACH (const FileCoverage, file, &blame->coverage->files)
        VECTOR_EACH (const LineCount, line, &file->records.lines) {
            const Authored *authored = blame_of_line(blame, file, line->line);
            size_t row = by_age ? age_of(authored->time, blame->now)
                                : map_index(&by_author, name_key(authored->author), rows->count);
            if (row == rows->count)
                VECTOR_PUSH(rows, (Row){name_str(authored->author), {0}});
            tally_add(&rows->items[row].lines, (Tally){line->count > 0, 1});
        }
    map_free(&by_author);
}

/* Frees the rows. */
static Table table_of(const char *name, const char *heading, Rows *rows) {
    Table table = {.name = name};
    table_add_columns(&table, &(Column){.name = "name", .title = heading}, 1);
    totals_add_columns(&table, METRIC_LINES, METRIC_LINES);
    table_add_columns(
        &table, &(Column){.name = "lines_missed", .title = "Uncovered", .style = COLUMN_COUNT}, 1);
    VECTOR_EACH (const Row, row, rows) {
        table_add_text(&table, row->name);
        totals_add_cells(&table, &(Totals){.of[METRIC_LINES] = row->lines}, METRIC_LINES,
                         METRIC_LINES);
        table_add_count(&table, row->lines.found - row->lines.hit);
        table_end_row(&table);
    }
    VECTOR_FREE(rows);
    return table;
}

static int most_missed_first(const void *left, const void *right) {
    const Row *a = left, *b = right;
    int order = ORDER_OF(b->lines.found - b->lines.hit, a->lines.found - a->lines.hit);
    return order ? order : str_compare(a->name, b->name);
}

Table authors_table(const Blame *blame) {
    Rows rows = {0};
    count_lines(blame, &rows, false);
    VECTOR_SORT(&rows, most_missed_first);
    return table_of("authors", "Author", &rows);
}

Table ages_table(const Blame *blame) {
    Rows rows = {0};
    for (size_t age = 0; age < COUNT_OF(ages); age++)
        VECTOR_PUSH(&rows, (Row){str_from(ages[age].name), {0}});
    count_lines(blame, &rows, true);
    rows.count -= VECTOR_LAST(&rows).lines.found == 0;
    return table_of("ages", "Last changed", &rows);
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
