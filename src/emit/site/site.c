#include "emit/site/search_index.h"
#include "emit/site/state.h"

Site *site_open(const SiteOptions *options, Error *error) {
    Site *site = allocate_zeroed(1, sizeof *site);
    site->options = *options;
    if (!theme_load(&site->theme, options->templates, error) ||
        !syntax_load_markup(&site->syntax, site->theme.templates, &site->arena, error)) {
        site_free(site);
        return NULL;
    }
    site_index_files(site);
    site_build_tree(site);
    return site;
}

void site_free(Site *site) {
    if (!site)
        return;
    site_free_files(site);
    VECTOR_FREE(&site->by_name);
    VECTOR_FREE(&site->folders);
    VECTOR_FREE(&site->pages);
    VECTOR_FREE(&site->cards);
    VECTOR_FREE(&site->late_fills);
    VECTOR_EACH (const ScriptData, data, &site->data)
        buffer_free(data->text);
    VECTOR_FREE(&site->data);
    map_free(&site->name_by_symbol);
    VECTOR_FREE(&site->names);
    buffer_free(&site->findable);
    source_free(&site->excerpted);
    VECTOR_FREE(&site->excerpted_spans);
    theme_free(&site->theme);
    arena_free(&site->arena);
    free(site);
}

Value *site_object(Site *site) {
    return value_new_object(&site->arena);
}

static const char *keep(Site *site, const char *text) {
    return text ? arena_copy(&site->arena, str_from(text)).data : NULL;
}

Value *site_add_page(Site *site, SitePage page) {
    Value *values = site_object(site);
    page.file = keep(site, page.file);
    page.template = keep(site, page.template);
    page.heading = keep(site, page.heading);
    page.tab = keep(site, page.tab);
    page.parent = keep(site, page.parent);
    VECTOR_PUSH(&site->pages, (AddedPage){page, .values = values});
    return values;
}

void site_add_streamed_page(Site *site, SitePage page, PageFill *fill, void *context) {
    site_add_page(site, page);
    VECTOR_LAST(&site->pages).fill = fill;
    VECTOR_LAST(&site->pages).context = context;
}

const AddedPage *site_find_page(const Site *site, const char *file) {
    for (size_t i = 0; file && i < site->pages.count; i++)
        if (strcmp(site->pages.items[i].page.file, file) == 0)
            return &site->pages.items[i];
    return NULL;
}

Value *site_add_card(Site *site, const char *template, int order) {
    Card card = {keep(site, template), order, NULL};
    Value *values = site_object(site);
    card.values = values;
    VECTOR_PUSH(&site->cards, card);
    Card *cards = site->cards.items;
    for (size_t at = site->cards.count - 1; at > 0 && cards[at - 1].order > order; at--) {
        cards[at] = cards[at - 1];
        cards[at - 1] = card;
    }
    return values;
}

void site_fill_later(Site *site, void (*fill)(void *context), void *context) {
    VECTOR_PUSH(&site->late_fills, (LateFill){fill, context});
}

Buffer *site_add_data(Site *site, const char *name) {
    Buffer *text = ARENA_NEW(&site->arena, Buffer, 1);
    VECTOR_PUSH(&site->data, (ScriptData){name, text});
    return text;
}

void site_add_findable(Site *site, Findable thing) {
    search_index_add_other(&site->findable, thing.url, thing.name, str_from(thing.page));
    search_index_add_symbol(&site->findable, thing.symbol);
}

void site_name_symbol(Site *site, Str symbol, Str name) {
    size_t index = map_index(&site->name_by_symbol, str_hash(symbol), site->names.count);
    if (index == site->names.count)
        VECTOR_PUSH(&site->names, name);
    else if (!str_equal(site->names.items[index], name))
        site->names.items[index] = STR("");
}

bool site_is_themed(const Site *site) {
    return site->options.templates != NULL;
}

Str site_level(const Site *site, double percent) {
    if (percent >= site->options.high)
        return STR("high");
    return percent >= site->options.medium ? STR("medium") : STR("low");
}

static SiteFile *paged_file(const Site *site, const Name *path) {
    SiteFile *file = site_find_file(site, path);
    return file && file->url.size > 0 ? file : NULL;
}

/* NULL if the mark is dropped. */
static LineMark *add_mark(Site *site, const Name *path, uint32_t line, MarkType type) {
    SiteFile *file = paged_file(site, path);
    if (!file || line == 0)
        return NULL;
    LineMark mark = {.line = line, .sequence = (uint32_t)file->marks.count, .type = type};
    VECTOR_PUSH(&file->marks, mark);
    return &VECTOR_LAST(&file->marks);
}

static void add_note(Site *site, const Name *path, uint32_t line, MarkType type, LineNote note) {
    LineMark *mark = add_mark(site, path, line, type);
    if (!mark)
        return;
    mark->note = note;
    mark->note.text = arena_copy(&site->arena, note.text);
}

void site_note_line(Site *site, const Name *path, uint32_t line, LineNote note) {
    add_note(site, path, line, MARK_NOTE, note);
}

void site_mark_unmet(Site *site, const Name *path, uint32_t line, Str condition, Str verdict) {
    add_note(site, path, line, MARK_UNMET, (LineNote){.condition = condition, .text = verdict});
}

void site_add_file_cause(Site *site, const Name *path, FileCause cause) {
    SiteFile *file = paged_file(site, path);
    if (file)
        VECTOR_PUSH(&file->causes, cause);
}

void site_mark_change(Site *site, const Name *path, uint32_t line, const char *words, bool bad) {
    LineMark *mark = add_mark(site, path, line, MARK_CHANGE);
    if (mark) {
        mark->note.text = str_from(words);
        mark->bad = bad;
    }
}

void site_mark_heat(Site *site, const Name *path, uint32_t line, double percent) {
    LineMark *mark = add_mark(site, path, line, MARK_HEAT);
    if (mark)
        mark->percent = percent;
}

void site_mark_share(Site *site, const Name *path, const Name *symbol, double percent) {
    SiteFile *file = paged_file(site, path);
    if (file)
        VECTOR_PUSH(&file->shares, (FunctionMark){symbol, percent});
}
