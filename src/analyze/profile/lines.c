/* The view by source line. Inlined code counts for its own line, and the call for its caller's. */
#include "analyze/cells.h"
#include "analyze/profile/tables.h"
#include "base/path.h"

typedef struct {
    Place place; /* a file that was not found has the profile's spelling */
    uint32_t function;
    uint64_t self, inclusive;
    uint32_t counted_until;
} LineRow;

typedef VECTOR(LineRow) LineRows;

/* For each frame, its row or PROFILE_NONE. */
static uint32_t *list_rows(const ProfileJoin *join, LineRows *rows) {
    uint32_t *of_frame = allocate(join->places.count, sizeof *of_frame);
    Map paths = {0}, by_place = {0};
    for (size_t i = 0; i < join->places.count; i++) {
        const ProfileFrame *frame = &join->profile->frames.items[i];
        Place place = join->places.items[i];
        if (!place.path && !frame->position.relative &&
            !join->matches.items[frame->function].edited)
            place = (Place){frame->position.file, frame->position.line};
        of_frame[i] = PROFILE_NONE;
        if (!place.path || place.line == 0)
            continue;
        uint32_t file = (uint32_t)map_index(&paths, name_key(place.path), paths.count);
        of_frame[i] = (uint32_t)map_index(&by_place, map_pair(file, place.line), rows->count);
        if (of_frame[i] == rows->count)
            VECTOR_PUSH(rows, (LineRow){.place = place, .function = frame->function});
    }
    map_free(&paths);
    map_free(&by_place);
    return of_frame;
}

static void weigh_rows(const CallView *view, LineRows *rows, const uint32_t *of_frame) {
    const CallNode *nodes = view->join->event->nodes.items;
    size_t count = view->join->event->nodes.count;
    uint64_t *shown = allocate_zeroed(count, sizeof *shown);
    for (size_t i = count; i-- > 0;) {
        if (nodes[i].parent == PROFILE_NONE)
            continue;
        uint64_t self = call_view_shows(view, i) ? nodes[i].self.value : 0;
        shown[i] = saturating_add(shown[i], self);
        shown[nodes[i].parent] = saturating_add(shown[nodes[i].parent], shown[i]);
        if (of_frame[nodes[i].frame] != PROFILE_NONE)
            rows->items[of_frame[nodes[i].frame]].self += self;
    }
    for (size_t i = 0; i < count; i++) {
        LineRow *row = nodes[i].parent == PROFILE_NONE || of_frame[nodes[i].frame] == PROFILE_NONE
                           ? NULL
                           : &rows->items[of_frame[nodes[i].frame]];
        if (row && i >= row->counted_until) {
            row->inclusive = saturating_add(row->inclusive, shown[i]);
            row->counted_until = nodes[i].end;
        }
    }
    free(shown);
}

static int compare_rows(const void *left, const void *right) {
    const LineRow *a = left, *b = right;
    int order = ORDER_OF(b->self, a->self);
    order = order ? order : ORDER_OF(b->inclusive, a->inclusive);
    order = order ? order : name_compare(a->place.path, b->place.path);
    return order ? order : ORDER_OF(a->place.line, b->place.line);
}

Table profile_lines_table(CallView *view, ProfileTableStyle style) {
    static const Column columns[] = {
        {.name = "file", .title = "File"},
        {.name = "line", .title = "Line", .style = COLUMN_NUMBER},
        {"self_percent", "Self %", COLUMN_PERCENT, .decimals = 2},
        {"inclusive_percent", "Inclusive %", COLUMN_PERCENT, .decimals = 2},
        {.name = "self"},
        {.name = "inclusive"},
        {.name = "name", .title = "Function"},
    };
    Table table = {.name = "lines"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    LineRows rows = {0};
    uint32_t *of_frame = list_rows(view->join, &rows);
    weigh_rows(view, &rows, of_frame);
    VECTOR_SORT(&rows, compare_rows);
    for (size_t i = 0; i < rows.count && rows.items[i].inclusive > 0; i++) {
        const LineRow *row = &rows.items[i];
        Str file = name_str(row->place.path);
        path_is_within(file, style.root, &file);
        table_add_text(&table, file);
        table_add_line(&table, row->place.line);
        table_add_percent(&table, row->self, view->join->total);
        table_add_percent(&table, row->inclusive, view->join->total);
        table_add_count(&table, row->self);
        table_add_count(&table, row->inclusive);
        table_add_text(&table, call_view_name(view, row->function));
        table_end_row(&table);
    }
    free(of_frame);
    VECTOR_FREE(&rows);
    return table;
}
