/* A few source lines, for pages that quote them. */
#include "base/number.h"
#include "emit/site/listing.h"
#include "emit/site/state.h"

static bool load_source(Site *site, const Name *path) {
    ExcerptSource *held = &site->excerpted;
    const SourceProvider *sources = &site->options.sources;
    if (held->path != path) {
        held->path = path;
        held->states.count = 0;
        if (sources->load && sources->load(sources->context, path, &held->source))
            VECTOR_PUSH(&held->states, syntax_start(name_str(path)));
    }
    return held->states.count > 0;
}

/* A line's colour depends on every line before it. */
static Str colour_line(Site *site, uint32_t number, Buffer *scratch) {
    ExcerptSource *held = &site->excerpted;
    for (uint32_t at = LESSER(number, (uint32_t)held->states.count); at <= number; at++) {
        SyntaxState state = held->states.items[at - 1];
        scratch->size = 0;
        syntax_add_line(&site->syntax, &state, source_line(&held->source, at), scratch);
        if (at == held->states.count)
            VECTOR_PUSH(&held->states, state);
    }
    return arena_copy(&site->arena, buffer_str(scratch));
}

static void add_part(Site *site, Value *parts, const SiteFile *file, LineRange range,
                     uint32_t marked, uint32_t skipped) {
    size_t count = range.last - range.first + 1;
    ListedLine *lines = ARENA_NEW(&site->arena, ListedLine, count);
    Buffer scratch = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = range.first + i;
        lines[i] = (ListedLine){.number = number,
                                .marked = number == marked,
                                .code = colour_line(site, number, &scratch)};
    }
    buffer_free(&scratch);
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
    if (!path || site->options.no_source || !load_source(site, file ? file->path : path))
        return NULL;
    range.first = GREATER(range.first, 1U);
    range.last = LESSER(range.last, (uint32_t)source_line_count(&site->excerpted.source));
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
