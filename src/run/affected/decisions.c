/* A note is a line of its kind and the test's key, then the name and the reason, each with a NUL.
 */
#include "run/affected/decisions.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/output.h"

void decision_note(const char *path, DecisionKind kind, const TestFile *test, const char *reason) {
    Buffer note = {0};
    buffer_format(&note, "%c%" PRIx64 "\n%.*s%c%s%c", kind, test->key, (int)test->name.size,
                  test->name.data, '\0', reason ? reason : "", '\0');
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0) {
        write_fully(file, buffer_str(&note));
        close(file);
    }
    buffer_free(&note);
}

typedef struct {
    Str name, reason;
    bool carried, started;
} Row;

typedef VECTOR(Row) Rows;

static void read_rows(Str notes, Rows *rows) {
    Map by_key = {0};
    for (Str head, name, reason; str_next_field(&notes, '\n', &head) && head.size > 0 &&
                                 str_next_field(&notes, '\0', &name) &&
                                 str_next_field(&notes, '\0', &reason);) {
        size_t index = map_index(&by_key, str_hash(str_drop(head, 1)), rows->count);
        if (index >= rows->count)
            VECTOR_PUSH(rows, (Row){.name = name});
        Row *row = &rows->items[index];
        row->reason = reason.size > 0 ? reason : row->reason;
        row->carried |= head.data[0] == DECISION_CARRIED;
        row->started |= head.data[0] == DECISION_STARTED;
    }
    map_free(&by_key);
}

static int order_rows(const void *left, const void *right) {
    const Row *a = left, *b = right;
    return str_equal(a->name, b->name) ? str_compare(a->reason, b->reason)
                                       : str_compare(a->name, b->name);
}

Table decisions_table(const char *path) {
    static const Column columns[] = {
        [AFFECTED_NAME] = {.name = "name", .title = "Test"},
        [AFFECTED_RUNS] = {.name = "runs", .title = "Runs"},
        [AFFECTED_REASON] = {.name = "reason", .title = "Why"},
    };
    Table table = {.name = "affected", .title = "Affected tests"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Buffer notes = {0};
    Rows rows = {0};
    Error ignored;
    if (file_read(path, LIMIT_WHOLE_INPUT_BYTES, &notes, &ignored))
        read_rows(arena_copy(&table.arena, buffer_str(&notes)), &rows);
    VECTOR_SORT(&rows, order_rows);
    VECTOR_EACH (const Row, row, &rows) {
        if (!row->carried && !row->started)
            continue;
        table_add_text(&table, row->name);
        table_add_bool(&table, row->started);
        if (!row->started)
            table_add_null(&table);
        else if (row->reason.size > 0)
            table_add_text(&table, row->reason);
        else
            table_add_text(
                &table, STR("a test that runs shares a fixture, a dependency or its name with it"));
        table_end_row(&table);
    }
    VECTOR_FREE(&rows);
    buffer_free(&notes);
    return table;
}
