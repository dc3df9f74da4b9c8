/* A few source lines, for pages that quote them. */
#include "base/number.h"
#include "emit/site/listing.h"
#include "emit/site/state.h"

/* Colouring starts this far above an excerpt, to find a comment that is open at its top. Starting
 * at the top of each file would cost as much as its source page. */
enum { LEAD_IN_LINES = 40 };

/* A file that cannot be read has no lines. */
static void load_source(Site *site, const Name *path) {
    const SourceProvider *sources = &site->options.sources;
    if (site->excerpted_path != path && sources->load)
        sources->load(sources->context, path, &site->excerpted);
    site->excerpted_path = path;
}

static void add_part(Site *site, Value *parts, const SiteFile *file, LineRange range,
                     uint32_t marked, uint32_t skipped) {
    size_t count = range.last - range.first + 1;
    ListedLine *lines = ARENA_NEW(&site->arena, ListedLine, count);
    SyntaxState state = syntax_start(name_str(site->excerpted_path));
    Buffer code = {0};
    for (uint32_t number = range.first > LEAD_IN_LINES ? range.first - LEAD_IN_LINES : 1;
         number <= range.last; number++) {
        code.size = 0;
        syntax_add_line(&site->syntax, &state, source_line(&site->excerpted, number), &code);
        if (number >= range.first)
            lines[number - range.first] =
                (ListedLine){.number = number,
                             .marked = number == marked,
                             .code = arena_copy(&site->arena, buffer_str(&code))};
    }
    buffer_free(&code);
    listing_add_counts(&site->arena, file ? file->coverage : NULL, lines, count, false);
    Value *part = value_add_object(parts);
    value_set_number(part, "start", range.first);
    value_set_structs(part, "lines", (Structs){&listed_line_shape, lines, count});
    if (skipped > 0)
        value_set_count(part, "skipped", skipped);
    else
        value_set(part, "skipped", NULL);
}

const Value *site_excerpt(Site *site, const Name *path, LineRange range, uint32_t marked,
                          uint32_t most_lines) {
    const SiteFile *file = site_find_file(site, path);
    if (!path || site->options.no_source)
        return NULL;
    load_source(site, file ? file->path : path);
    range.first = GREATER(range.first, 1U);
    range.last = LESSER(range.last, (uint32_t)source_line_count(&site->excerpted));
    if (range.first > range.last)
        return NULL;

    Value *excerpt = site_object(site);
    Value *parts = value_set_list(excerpt, "parts");
    uint32_t count = range.last - range.first + 1;
    /* Saying that one line is left out would take as much room as the line. */
    if (most_lines == 0 || count - 1 <= most_lines) {
        add_part(site, parts, file, range, marked, 0);
        return excerpt;
    }
    uint32_t tail = most_lines / 4, head = most_lines - tail;
    add_part(site, parts, file, (LineRange){range.first, range.first + head - 1}, marked,
             count - most_lines);
    if (tail > 0)
        add_part(site, parts, file, (LineRange){range.last - tail + 1, range.last}, marked, 0);
    return excerpt;
}
