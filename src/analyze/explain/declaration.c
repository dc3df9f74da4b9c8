/* Where a function that was never called is declared, and who may call it. */
#include "analyze/explain/parts.h"

/* How far two signatures agree from their parentheses on, white space aside. */
static size_t likeness(Str a, Str b) {
    size_t count = 0;
    a = str_trim(str_drop(a, str_find_byte(a, '(')));
    b = str_trim(str_drop(b, str_find_byte(b, '(')));
    for (; a.size > 0 && b.size > 0 && a.data[0] == b.data[0]; count++) {
        a = str_trim(str_drop(a, 1));
        b = str_trim(str_drop(b, 1));
    }
    return count;
}

/* NULL if the source does not show it. */
static const Callable *callable_of(const Outline *outline, const FunctionCount *function) {
    size_t at = callables_from(outline, function->line);
    return at < outline->callables.count && outline->callables.items[at].line == function->line
               ? &outline->callables.items[at]
               : NULL;
}

void add_declaration(Explainer *explainer, const Gap *gap, Explanation *explanation) {
    const Project *project = explainer->project;
    if (gap->kind != GAP_FUNCTION)
        return;
    const Callable *function = callable_of(
        &project->units.items[unit_of_file(explainer, gap->function_file)].outline, gap->function);
    if (!function || function->is_static || function->word == WORD_OPERATOR)
        return;
    SourceRow definition = explainer_row(explainer, gap->function_file->path, function->line),
              best = {0};
    Visibility visibility = VISIBLE_TO_ALL;
    size_t most = 0, equals = 0;
    EACH_DECLARED(entry, project, class_of_scope(project, function->scope), function->word) {
        const Declaration *declared = entry->item;
        const Name *path = project->units.items[entry->unit].path;
        if (declared->declares != DECLARES_FUNCTION ||
            declared->parameters != function->parameters ||
            (!declared->visibility && !path_is_header(name_str(path))))
            continue;
        SourceRow row = explainer_row(explainer, path, declared->line);
        size_t alike = likeness(row.text, definition.text);
        if (equals > 0 && alike <= most) {
            equals += alike == most;
            continue;
        }
        best = row;
        visibility = declared->visibility;
        most = alike;
        equals = 1;
    }
    if (equals != 1 ||
        (!visibility && best.path == definition.path && best.line == definition.line))
        return;
    row_set_function(explainer, &best, gap->function_file, gap->function);
    ValueOrigin origin = {best.function, .display_name = best.display_name,
                          .kind = (OriginKind)(ORIGIN_PUBLIC + visibility)};
    best.function = best.display_name = STR("");
    VECTOR_PUSH(&origin.rows, best);
    VECTOR_PUSH(&explanation->origins, origin);
}
