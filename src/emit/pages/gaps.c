#include "emit/pages/gaps.h"

#include "analyze/gaps/words.h"
#include "base/number.h"

/* The leading pages show source. Excerpts of every gap would hold most of a poorly tested project a
 * second time, so the rest are plain lists. */
enum {
    CARD_GAPS = 5,
    EXCERPT_PAGES = 3,
    EXCERPTS_PER_PAGE = 100,
    ROWS_PER_PAGE = 1000,
    EXCERPT_GAPS = EXCERPT_PAGES * EXCERPTS_PER_PAGE,
    EXCERPT_LINES = 12,
    NEAR_GUARD_LINES = 3,
};

typedef struct {
    Str id, kind, location, url, function, extent, reason, guard, share;
    uint64_t rank, lines;
    const Value *excerpt, *far_guard;
} GapRow;

static const Field row_fields[] = {
    FIELD(GapRow, id, FIELD_TEXT),       FIELD(GapRow, kind, FIELD_TEXT),
    FIELD(GapRow, location, FIELD_TEXT), FIELD(GapRow, url, FIELD_TEXT),
    FIELD(GapRow, function, FIELD_TEXT), FIELD(GapRow, reason, FIELD_TEXT),
    FIELD(GapRow, guard, FIELD_TEXT),    FIELD(GapRow, share, FIELD_TEXT),
    FIELD(GapRow, rank, FIELD_NUMBER),   FIELD(GapRow, lines, FIELD_COUNT),
    FIELD(GapRow, excerpt, FIELD_VALUE), FIELD(GapRow, far_guard, FIELD_VALUE),
    FIELD(GapRow, extent, FIELD_TEXT),
};
static const Shape row_shape = SHAPE(GapRow, row_fields);

typedef struct {
    Site *site;
    const GapList *list;
    Arena *arena;
    GapRow *rows;
    Buffer text;
    Str overview;
    bool source_text;
} Builder;

static Str keep_text(Builder *builder) {
    Str kept = arena_copy(builder->arena, buffer_str(&builder->text));
    builder->text.size = 0;
    return kept;
}

static void fill_row(Builder *builder, size_t index) {
    const Gap *gap = &builder->list->gaps.items[index];
    GapRow *row = &builder->rows[index];
    *row = (GapRow){.id = arena_copy(builder->arena, str_from(gap->id)),
                    .kind = str_from(gap_kind_name(gap->kind)),
                    .url = site_source_url(builder->site, gap->file->path, gap->line),
                    .rank = index + 1,
                    .lines = gap->line_count};
    if (builder->source_text)
        row->guard = arena_copy(builder->arena, gap->guard_text);
    gap_location(&builder->text, gap);
    row->location = keep_text(builder);
    gap_short_name(&builder->text, gap);
    row->function = keep_text(builder);
    gap_extent(&builder->text, gap);
    row->extent = keep_text(builder);
    gap_reason(&builder->text, gap);
    row->reason = keep_text(builder);
    if (gap->self_percent > 0)
        buffer_add_percent(&builder->text, gap->self_percent, 1);
    row->share = keep_text(builder);
}

static void link_from_guard(Builder *builder, size_t index, Str page) {
    const Gap *gap = &builder->list->gaps.items[index];
    if (!gap->guard.file)
        return;
    Buffer *text = &builder->text;
    buffer_add(text, page);
    buffer_add_text(text, "#g");
    buffer_add_text(text, gap->id);
    size_t url_size = text->size;
    buffer_add_text(text, "Gap ");
    buffer_add_u64(text, index + 1);
    buffer_add_text(text, ": ");
    gap_extent(text, gap);
    site_note_line(builder->site, gap->guard.file->path, gap->guard.line, "gap-link",
                   str_drop(buffer_str(text), url_size), str_take(buffer_str(text), url_size));
    text->size = 0;
}

static void add_excerpt(Builder *builder, const Gap *gap) {
    GapRow *row = &builder->rows[gap - builder->list->gaps.items];
    const Guard *guard = &gap->guard;
    LineRange range = {gap->line, gap->last_line};
    const Name *path = gap->file->path;
    if (guard->file == gap->file && guard->line + NEAR_GUARD_LINES >= range.first &&
        guard->line <= range.first)
        range.first = guard->line;
    else if (guard->file)
        row->far_guard = site_excerpt(builder->site, guard->file->path,
                                      (LineRange){guard->line, guard->line}, guard->line, 0);
    else if (gap->kind != GAP_FUNCTION && range.first > 1)
        range.first--;
    row->excerpt = site_excerpt(builder->site, path, range,
                                guard->file == gap->file ? guard->line : 0, EXCERPT_LINES);
}

static int compare_files(const void *left, const void *right) {
    const Gap *a = *(const Gap *const *)left, *b = *(const Gap *const *)right;
    return ORDER_OF(a->file, b->file);
}

/* File by file, so that each is read once. */
static void add_excerpts(Builder *builder) {
    const Gap *gaps[EXCERPT_GAPS];
    size_t count = LESSER(builder->list->gaps.count, EXCERPT_GAPS);
    for (size_t i = 0; i < count; i++)
        gaps[i] = &builder->list->gaps.items[i];
    qsort(gaps, count, sizeof gaps[0], compare_files);
    for (size_t i = 0; i < count; i++)
        add_excerpt(builder, gaps[i]);
}

static void fill_rows(void *context) {
    Builder *builder = context;
    for (size_t i = 0; i < builder->list->gaps.count; i++)
        fill_row(builder, i);
    add_excerpts(builder);
    buffer_free(&builder->text);
}

static size_t page_start(size_t page) {
    return page <= EXCERPT_PAGES ? page * EXCERPTS_PER_PAGE
                                 : EXCERPT_GAPS + (page - EXCERPT_PAGES) * ROWS_PER_PAGE;
}

static Str page_file(Builder *builder, size_t page) {
    return page == 0 ? STR("gaps.html") : arena_format(builder->arena, "gaps-%zu.html", page + 1);
}

static void set_overview(Builder *builder, Value *values, size_t first, size_t end) {
    value_set_text(values, "overview", builder->overview);
    value_set_structs(values, "gaps", (Structs){&row_shape, builder->rows + first, end - first});
    value_set_flag(values, "by_samples",
                   builder->list->gaps.count > 0 && builder->list->gaps.items[0].self_percent > 0);
}

static void add_page(Builder *builder, size_t page, const char *note) {
    size_t total = builder->list->gaps.count;
    size_t first = page_start(page), end = LESSER(page_start(page + 1), total);
    Str file = page_file(builder, page);
    for (size_t i = first; i < end; i++)
        link_from_guard(builder, i, file);
    SitePage description = {file.data, "gaps.html", "Gaps", "Gaps", NULL, ORDER_GAPS};
    if (page > 0) {
        description.heading = arena_format(builder->arena, "Gaps %zu to %zu", first + 1, end).data;
        description.tab = NULL;
        description.parent = "gaps.html";
    }
    Value *values = site_add_page(builder->site, description);
    set_overview(builder, values, first, end);
    value_set_text(values, "inference_note", str_from(note));
    value_set_flag(values, "detailed", page < EXCERPT_PAGES);
    value_set_text(values, "previous", page > 0 ? page_file(builder, page - 1) : STR(""));
    value_set_text(values, "next", end < total ? page_file(builder, page + 1) : STR(""));
}

void gaps_add_pages(Site *site, const GapList *list, bool source_text) {
    Value *card = site_add_card(site, "gaps-card.html", ORDER_GAPS);
    Builder *builder = ARENA_NEW(value_arena(card), Builder, 1);
    *builder = (Builder){site, list, value_arena(card), .source_text = source_text};
    builder->rows = ARENA_NEW(builder->arena, GapRow, list->gaps.count + 1);
    gaps_overview(&builder->text, list);
    builder->overview = keep_text(builder);
    const char *note = gaps_inference_note(list);
    for (size_t page = 0; page == 0 || page_start(page) < list->gaps.count; page++)
        add_page(builder, page, note);
    set_overview(builder, card, 0, LESSER(list->gaps.count, CARD_GAPS));
    buffer_free(&builder->text);
    site_fill_later(site, fill_rows, builder);
}
