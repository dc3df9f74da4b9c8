#include "emit/pages/calls.h"

/* Past the last page, the lightest functions share the link to it. */
enum { FUNCTIONS_PER_PAGE = 500, MAX_PAGES = 40, MAX_NEIGHBOURS = 15 };

typedef struct {
    Str name;
    Value *section, *lists[2]; /* of callers, and of callees */
    size_t counts[2];
} Entry;

static Str page_file(Arena *arena, size_t page) {
    return page == 0 ? STR("calls.html") : arena_format(arena, "calls-%zu.html", page + 1);
}

static Value *add_page(Site *site, Arena *arena, size_t page) {
    return site_add_page(site, (SitePage){page_file(arena, page).data, "profile-calls.html",
                                          "Callers and callees", .parent = "profile.html"});
}

static void fill_section(Site *site, CallView *view, size_t index, Entry *entry) {
    const ViewFunction *row = &view->functions.items[index];
    Place place = view->join->matches.items[row->function].place;
    Value *section = entry->section;
    value_set_number(section, "number", index + 1);
    value_set_text(section, "name", entry->name);
    value_set_text(section, "thread",
                   row->thread == PROFILE_NONE ? STR("")
                                               : call_view_thread_name(view, row->thread));
    value_set_text(section, "source_url", site_source_url(site, place.path, place.line));
    value_set_percent(section, "inclusive_percent",
                      percent_of(row->inclusive.weight.value, view->join->total), 2);
    value_set_percent(section, "self_percent",
                      percent_of(row->self.weight.value, view->join->total), 2);
    entry->lists[0] = value_set_list(section, "callers");
    entry->lists[1] = value_set_list(section, "callees");
}

static void add_neighbours(const CallView *view, Entry *entries, const CallLinks *links) {
    static const char *const more[] = {"more_callers", "more_callees"};
    ViewCalls calls = call_view_calls(view);
    VECTOR_EACH (const ViewCall, call, &calls) {
        const uint32_t ends[] = {call->callee, call->caller};
        for (size_t side = 0; side < 2; side++) {
            Entry *entry = &entries[ends[side]];
            if (!entry->section || entry->counts[side]++ >= MAX_NEIGHBOURS)
                continue;
            Value *item = value_add_object(entry->lists[side]);
            value_set_text(item, "name", entries[ends[!side]].name);
            value_set_text(item, "url", links->urls[ends[!side]]);
            value_set_percent(item, "percent",
                              percent_of(call->cost.weight.value, view->join->total), 2);
        }
    }
    for (size_t i = 0; i < 2 * view->functions.count; i++)
        if (entries[i / 2].counts[i % 2] > MAX_NEIGHBOURS)
            value_set_count(entries[i / 2].section, more[i % 2],
                            entries[i / 2].counts[i % 2] - MAX_NEIGHBOURS);
    VECTOR_FREE(&calls);
}

CallLinks calls_add_page(Site *site, CallView *view) {
    Arena *arena = value_arena(site_object(site));
    size_t count = view->functions.count,
           shown = LESSER(count, (size_t)FUNCTIONS_PER_PAGE * MAX_PAGES);
    CallLinks links = {.urls = ARENA_NEW(arena, Str, count)};
    Entry *entries = allocate_zeroed(count, sizeof *entries);
    VECTOR_EACH (const ProfileFunction, function, &view->join->profile->functions)
        if (!function->inlined)
            site_name_symbol(
                site, name_str(function->symbol),
                arena_copy(arena,
                           call_view_name(
                               view, (uint32_t)(function - view->join->profile->functions.items))));
    Value *page = NULL, *sections = NULL;
    for (size_t i = 0; i < count; i++) {
        const ViewFunction *row = &view->functions.items[i];
        map_set(&links.row_by_function, map_pair(row->thread, row->function), i);
        entries[i].name = call_view_name(view, row->function);
        Str file = page_file(arena, LESSER(i, shown - 1) / FUNCTIONS_PER_PAGE);
        links.urls[i] = i < shown ? arena_format(arena, "%s#f%zu", file.data, i + 1) : file;
        if (i >= shown)
            continue;
        if (i % FUNCTIONS_PER_PAGE == 0) {
            if (page)
                value_set_text(page, "next_url", file);
            sections =
                value_set_list(page = add_page(site, arena, i / FUNCTIONS_PER_PAGE), "functions");
        }
        entries[i].section = value_add_object(sections);
        fill_section(site, view, i, &entries[i]);
        site_add_findable(
            site, (Findable){links.urls[i], entries[i].name, "Callers and callees",
                             name_str(view->join->profile->functions.items[row->function].symbol)});
    }
    if (count > shown)
        value_set_count(page, "left_out", count - shown);
    add_neighbours(view, entries, &links);
    free(entries);
    return links;
}

Str call_links_url(const CallLinks *links, uint32_t thread, uint32_t function) {
    return links->urls[map_get(&links->row_by_function, map_pair(thread, function))];
}

void call_links_free(CallLinks *links) {
    map_free(&links->row_by_function);
}
