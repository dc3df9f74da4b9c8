#include "emit/pages/unsteady.h"

#include "analyze/causes/words.h"
#include "analyze/function_names.h"

enum { MAX_GROUPS = 500, MAX_LINES = 60, MAX_EXCERPT_LINES = 14 };

static void set_figures(Value *values, const Unsteady *unsteady) {
    value_set_count(values, "line_count", unsteady->lines.count);
    value_set_flag(values, "steady", unsteady->lines.count == 0);
    value_set_count(values, "group_count", unsteady->groups.count);
    value_set_count(values, "runs", unsteady->runs);
}

static void set_lines(Site *site, Value *item, const UnsteadyGroup *group) {
    Value *lines = value_set_list(item, "lines");
    for (const UnsteadyLine *line = group->lines;
         line < group->lines + LESSER(group->count, MAX_LINES); line++) {
        Value *place = value_add_object(lines);
        bool new_file = line == group->lines || line->file != line[-1].file;
        value_set_text(place, "file", new_file ? line->file->name : STR(""));
        value_set_number(place, "line", line->line);
        value_set_number(place, "runs_hit", line->runs_hit);
        value_set_text(place, "url", site_source_url(site, line->file->path, line->line));
    }
    if (group->count > MAX_LINES)
        value_set_count(item, "more_lines", group->count - MAX_LINES);
}

static void set_group(Site *site, Value *item, const UnsteadyGroup *group, size_t runs) {
    const Gap *head = group->head;
    GapPlace place = gap_place(head);
    Buffer text = {0};
    unsteady_verdict(&text, group, runs);
    value_set_text(item, "verdict", buffer_str(&text));
    text.size = 0;
    function_add_name(&text, head->function_file, head->function);
    value_set_text(item, "function", buffer_str(&text));
    buffer_free(&text);
    value_set_text(item, "condition", head->guard.condition.text);
    value_set_text(item, "guard_file", place.file->name);
    value_set_number(item, "guard_line", place.line);
    value_set_text(item, "guard_url", site_source_url(site, place.file->path, place.line));
    set_lines(site, item, group);
    LineRange range = {LESSER(place.line, head->line), GREATER(place.line, head->last_line)};
    value_set(item, "excerpt",
              place.file == head->file
                  ? site_excerpt(site, place.file->path, range, place.line, MAX_EXCERPT_LINES)
                  : NULL);
}

void unsteady_add_page(Site *site, const Unsteady *unsteady) {
    set_figures(site_add_card(site, "unsteady-card.html", ORDER_TESTS + 1), unsteady);
    Value *page = site_add_page(site, (SitePage){.file = "unsteady.html",
                                                 .template = "unsteady.html",
                                                 .heading = "Unsteady lines",
                                                 .tab = "Unsteady",
                                                 .order = ORDER_TESTS + 1});
    set_figures(page, unsteady);
    Value *groups = value_set_list(page, "groups");
    for (size_t i = 0; i < LESSER(unsteady->groups.count, MAX_GROUPS); i++)
        set_group(site, value_add_object(groups), &unsteady->groups.items[i], unsteady->runs);
    if (unsteady->groups.count > MAX_GROUPS)
        value_set_count(page, "more_groups", unsteady->groups.count - MAX_GROUPS);
}
