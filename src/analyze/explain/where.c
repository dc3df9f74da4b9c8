/* Reads what a user typed for a place: an id, a rank, FILE:LINE, or a function's name. */
#include "analyze/explain/parts.h"
#include "base/path.h"
#include "model/short_name.h"
#include "model/symbol.h"
#include "model/symbol_display.h"

enum { MAX_LISTED = 5 };

static bool at_gap(Explainer *explainer, const Gap *gap, Explanation *explanation) {
    explanation->place = explainer_row(explainer, gap->file->path, gap->line);
    explanation->place.gap = gap;
    return true;
}

/* A line without a count stands for the gap around it. */
static bool at_line(Explainer *explainer, const FileCoverage *file, uint32_t line,
                    Explanation *explanation, Error *error) {
    SourceRow *place = &explanation->place;
    *place = explainer_row(explainer, file->path, line);
    const LineCounts *lines = &file->records.lines;
    size_t next = lines_from(lines, line);
    if (!place->count && next > 0 && next < lines->count) {
        const Gap *above = explainer_row(explainer, file->path, lines->items[next - 1].line).gap;
        place->gap = above == explainer_row(explainer, file->path, lines->items[next].line).gap
                         ? above
                         : NULL;
    }
    if (place->gap || (place->count && place->count->count > 0))
        return true;
    if (line_ranges_contain(&file->excluded_ranges, line) || lines->count == 0)
        return FAIL(error, "%.*s:%u is excluded from coverage", STR_SHOWN(file->name), line);
    return FAIL(error,
                "%.*s:%u has no code of its own that is counted; line %u is the nearest that has",
                STR_SHOWN(file->name), line,
                next == lines->count || (next > 0 && line - lines->items[next - 1].line <
                                                         lines->items[next].line - line)
                    ? lines->items[next - 1].line
                    : lines->items[next].line);
}

static void add_choice(Buffer *choices, size_t count, Str file, uint32_t line) {
    if (count <= MAX_LISTED)
        buffer_format(choices, "%s%.*s:%u", count > 1 ? ", " : "", STR_SHOWN(file), line);
    else if (count == MAX_LISTED + 1)
        buffer_add_text(choices, ", ...");
}

static bool locate_line(Explainer *explainer, Str spelled, uint32_t line, Explanation *explanation,
                        Error *error) {
    const Name *path = explainer->sources.locate(explainer->sources.context, spelled);
    const FileCoverage *found = path ? coverage_find(explainer->coverage, path) : NULL;
    if (found)
        return at_line(explainer, found, line, explanation, error);
    Buffer normal = {0}, choices = {0};
    Str ending = path_normalise(&normal, STR(""), spelled);
    size_t count = 0;
    VECTOR_EACH (const FileCoverage, file, &explainer->coverage->files)
        if (path_ends_in(name_str(file->path), ending)) {
            add_choice(&choices, ++count, file->name, line);
            found = file;
        }
    bool ok = count == 1 ? at_line(explainer, found, line, explanation, error)
              : count == 0
                  ? FAIL(error, "the coverage has no file %.*s", STR_SHOWN(spelled))
                  : FAIL(error, "%.*s may be any of %s", STR_SHOWN(spelled), buffer_text(&choices));
    buffer_free(&normal);
    buffer_free(&choices);
    return ok;
}

static bool ends_in_name(Str full, Str name) {
    return str_strip_suffix(&full, name) &&
           (full.size == 0 || str_ends_with(full, STR("::")) || str_ends_with(full, STR(":")));
}

/* As any table or page spells it, perhaps without its scopes. */
static bool has_name(const FunctionCount *function, Str name, Buffer *scratch) {
    Str symbol = name_str(function->symbol),
        word = str_take(name, LESSER(str_find_byte(name, '('), str_find_byte(name, '<'))), scope;
    str_cut_last(word, ':', &scope, &word);
    str_strip_prefix(&word, STR("~"));
    if (ends_in_name(symbol, name))
        return true;
    if (!str_contains(symbol, word) && !str_starts_with(word, STR("operator")))
        return false;
    for (int style = 0; style < 3; style++) {
        scratch->size = 0;
        if (style == 0)
            function_short_name(scratch, function);
        else if (style == 1)
            symbol_demangle(scratch, symbol, SYMBOL_FULL, NULL);
        else
            symbol_add_display_name(scratch, symbol);
        if (ends_in_name(buffer_str(scratch), name))
            return true;
    }
    return false;
}

static bool at_function(Explainer *explainer, const FileCoverage *file,
                        const FunctionCount *function, Explanation *explanation, Error *error) {
    size_t count;
    const Gap *gaps = gaps_in_file(explainer->list, file, &count), *best = NULL;
    for (size_t i = 0; i < count; i++)
        if (gaps[i].kind == GAP_FUNCTION && gaps[i].function_file == file &&
            (gaps[i].function == function ||
             (function->line && gaps[i].function->line == function->line)) &&
            (!best || gaps[i].line_count > best->line_count))
            best = &gaps[i];
    if (best && function->hits == 0)
        return at_gap(explainer, best, explanation);
    size_t first = lines_from(&file->records.lines, function->line);
    return at_line(explainer, file,
                   first < file->records.lines.count ? file->records.lines.items[first].line
                                                     : function->line,
                   explanation, error);
}

static bool locate_function(Explainer *explainer, Str name, Explanation *explanation,
                            Error *error) {
    const FileCoverage *found_file = NULL;
    const FunctionCount *found = NULL;
    Buffer choices = {0};
    size_t count = 0;
    VECTOR_EACH (const FileCoverage, file, &explainer->coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions) {
            bool is_instance = found && found_file == file && found->line == function->line;
            if ((is_instance && found->hits > 0) || !has_name(function, name, &explainer->scratch))
                continue;
            if (!is_instance)
                add_choice(&choices, ++count, file->name, function->line);
            found_file = file;
            found = function;
        }
    bool ok = count == 1   ? at_function(explainer, found_file, found, explanation, error)
              : count == 0 ? FAIL(error,
                                  "nothing is called %.*s; name a cause by its id or rank, a "
                                  "FILE:LINE, or a function",
                                  STR_SHOWN(name))
                           : FAIL(error, "%zu functions are called %.*s; name one by its place: %s",
                                  count, STR_SHOWN(name), buffer_text(&choices));
    buffer_free(&choices);
    return ok;
}

bool explain_locate(Explainer *explainer, Str where, Explanation *explanation, Error *error) {
    const GapList *list = explainer->list;
    uint64_t number;
    Str file, line, rest;
    where = str_trim(where);
    VECTOR_EACH (const Gap, gap, &list->found)
        if (str_equal_ignoring_case(where, str_from(gap->id)))
            return at_gap(explainer, gap, explanation);
    if (where.size < GAP_ID_DIGITS && str_to_u64(where, &number))
        return number >= 1 && number <= list->causes.count
                   ? at_gap(explainer, list->causes.items[number - 1].head, explanation)
                   : FAIL(error, "there is no cause %.*s; there are %zu", STR_SHOWN(where),
                          list->causes.count);
    /* Compilers add a column, and gaps a last line. */
    str_strip_suffix(&where, STR(":"));
    for (int i = 0; i < 2 && str_cut_last(where, ':', &file, &line); i++) {
        str_cut(line, '-', &line, &rest);
        Str before, other;
        if (!str_to_u64(line, &number))
            break;
        if (i == 1 || !str_cut_last(file, ':', &before, &other) || other.size == 0 ||
            !is_digit(other.data[0]))
            return locate_line(explainer, file, (uint32_t)LESSER(number, UINT32_MAX), explanation,
                               error);
        where = file;
    }
    VECTOR_EACH (const Gap, gap, &list->found)
        if (gap->node->whole_file && str_equal(where, gap->file->name))
            return at_gap(explainer, gap, explanation);
    return locate_function(explainer, where, explanation, error);
}
