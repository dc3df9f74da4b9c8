/* A few source lines, for pages that quote them. */
#include "base/number.h"
#include "emit/site/listing.h"
#include "emit/site/state.h"

/* Colouring starts this far above an excerpt, to find a comment that is open at its top. Starting
 * at the top of each file would cost as much as its source page. */
enum { LEAD_IN_LINES = 40 };

/* A file that cannot be read has no lines. */
static void load_source(Site *site, const Name *path, const SiteFile *file) {
    const SourceProvider *sources = &site->options.sources;
    if (site->excerpted_path == path || !sources->load)
        return;
    site->excerpted_path = path;
    sources->load(sources->context, path, &site->excerpted);
    unrun_spans_find(&site->excerpted_spans,
                     file && file->coverage ? &file->coverage->records : &(Records){0},
                     &site->excerpted);
}

static void add_changes(Site *site, const SiteFile *file, ListedLine *lines, LineRange range) {
    VECTOR_EACH (const LineMark, mark, &file->marks)
        if (mark->type == MARK_CHANGE && mark->line >= range.first && mark->line <= range.last) {
            Value *change = value_set_object(
                lines[mark->line - range.first].remarks = site_object(site), "change");
            value_set_text(change, "words", mark->note.text);
            value_set_flag(change, "bad", mark->bad);
        }
}

static void add_part(Site *site, Value *parts, const SiteFile *file, LineRange range,
                     const ExcerptPlan *plan, uint32_t skipped) {
    uint32_t count = range.last - range.first + 1, lead_in = LESSER(range.first - 1, LEAD_IN_LINES);
    ListedLine *lines = ARENA_NEW(&site->arena, ListedLine, count);
    Highlighter highlighter = {0};
    highlighter_start(&highlighter, &site->syntax, name_str(site->excerpted_path), &site->excerpted,
                      range.first - lead_in, &site->excerpted_spans);
    highlighter_advance(&highlighter, lead_in);
    listing_add_code(&highlighter, lines, count);
    char *code = ARENA_NEW(&site->arena, char, highlighter.out.size + MARKUP_SLACK);
    memcpy(code, highlighter.out.data, highlighter.out.size);
    for (ListedLine *line = lines; line < lines + count; line++) {
        line->code.data = code + (line->code.data - highlighter.out.data);
        line->marked = line->number >= plan->marked.first && line->number <= plan->marked.last;
        line->side = line->number == plan->side;
    }
    highlighter_free(&highlighter);
    Listing listing =
        listing_start(file ? file->coverage : NULL, &site->excerpted_spans, NULL, range.first);
    listing_add_counts(&listing, &site->arena, lines, count);
    if (file && plan->with_changes)
        add_changes(site, file, lines, range);
    Value *part = value_add_object(parts);
    value_set_number(part, "start", range.first);
    value_set_structs(part, "lines", (Structs){&listed_line_shape, lines, count});
    if (skipped > 0)
        value_set_count(part, "skipped", skipped);
    else
        value_set(part, "skipped", NULL);
}

const Value *site_excerpt_by_plan(Site *site, const Name *path, const ExcerptPlan *plan) {
    const SiteFile *file = site_find_file(site, path);
    if (!path || site->options.no_source)
        return NULL;
    load_source(site, file ? file->path : path, file);
    uint32_t end = (uint32_t)source_line_count(&site->excerpted);
    Value *excerpt = NULL, *parts = NULL;
    VECTOR_EACH (const LineRange, range, &plan->ranges) {
        LineRange lines = {GREATER(range->first, 1U), LESSER(range->last, end)};
        if (lines.first > lines.last)
            break;
        if (!excerpt)
            parts = value_set_list(excerpt = site_object(site), "parts");
        add_part(site, parts, file, lines, plan,
                 range < &VECTOR_LAST(&plan->ranges) ? range[1].first - range->last - 1
                                                     : plan->more);
    }
    return excerpt;
}

const Value *site_excerpt(Site *site, const Name *path, LineRange range, uint32_t marked,
                          uint32_t max_lines) {
    LineRange ranges[2] = {range};
    ExcerptPlan plan = {
        .ranges = {ranges, 1, 0}, .marked = {marked, marked}, .with_changes = marked == 0};
    /* Saying that one line is left out would take as much room as the line. */
    if (max_lines > 0 && range.last - range.first > max_lines) {
        uint32_t tail = GREATER(max_lines / 4, 1U);
        ranges[0].last = range.first + max_lines - tail - 1;
        ranges[plan.ranges.count++] = (LineRange){range.last - tail + 1, range.last};
    }
    return site_excerpt_by_plan(site, path, &plan);
}
