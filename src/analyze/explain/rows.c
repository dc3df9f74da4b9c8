/* Turns places into rows, with their text, counts and functions. */
#include "analyze/explain/parts.h"
#include "analyze/function_names.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/search.h"
#include "model/short_name.h"

enum { MAX_ROW_LINES = 4, MAX_ROW_BYTES = 160, MAX_BRIDGED_LINES = 3 };

const SourceText *quoted_source(Explainer *explainer, const Name *path) {
    if (path == explainer->guard_file.path)
        return &explainer->guard_file.source;
    QuotedFile *all = explainer->quoted;
    size_t at = 0;
    while (at + 1 < MAX_QUOTED_FILES && all[at].path != path)
        at++;
    QuotedFile file = all[at];
    if (file.path != path)
        explainer->sources.load(explainer->sources.context, path, &file.source);
    memmove(all + 1, all, at * sizeof *all);
    all[0] = (QuotedFile){path, file.source};
    return &all[0].source;
}

void open_file(const Explainer *explainer, OpenFile *file, const Name *path) {
    if (file->path == path)
        return;
    file->path = path;
    explainer->sources.load(explainer->sources.context, path, &file->source);
    file_tokens_read(&file->tokens, &file->source, name_str(path));
}

void open_file_free(OpenFile *file) {
    source_free(&file->source);
    file_tokens_free(&file->tokens);
}

const FileCoverage *coverage_of_unit(const Explainer *explainer, uint32_t unit) {
    return explainer->project->units.items[unit].file;
}

uint32_t unit_of_file(const Explainer *explainer, const FileCoverage *file) {
    return (uint32_t)(file - explainer->coverage->files.items);
}

const Records *records_of_test(const FileCoverage *file, const Name *test) {
    LOWER_BOUND(at, file->tests.count, name_compare(file->tests.items[at].test, test) < 0);
    return at < file->tests.count && file->tests.items[at].test == test
               ? &file->tests.items[at].records
               : NULL;
}

const Gap *gaps_in_file(const GapList *list, const FileCoverage *file, size_t *count) {
    LOWER_BOUND(first, list->found.count, list->found.items[first].file < file);
    LOWER_BOUND(end, list->found.count, list->found.items[end].file <= file);
    *count = end - first;
    return *count > 0 ? &list->found.items[first] : NULL;
}

static const Gap *gap_at(const GapList *list, const FileCoverage *file, uint32_t line) {
    size_t count;
    const Gap *gaps = gaps_in_file(list, file, &count);
    for (size_t i = 0; i < count; i++) {
        if (line < gaps[i].line || line > gaps[i].last_line)
            continue;
        LOWER_BOUND(at, gaps[i].line_count, gaps[i].lines[at] < line);
        if (at < gaps[i].line_count && gaps[i].lines[at] == line)
            return &gaps[i];
    }
    return NULL;
}

Str name_of_function(Explainer *explainer, const FunctionCount *function) {
    explainer->scratch.size = 0;
    function_short_name(&explainer->scratch, function);
    return arena_copy(&explainer->arena, buffer_str(&explainer->scratch));
}

void row_set_function(Explainer *explainer, SourceRow *row, const FileCoverage *file,
                      const FunctionCount *function) {
    row->function = name_of_function(explainer, function);
    explainer->scratch.size = 0;
    function_add_name(&explainer->scratch, file, function);
    row->display_name = arena_copy(&explainer->arena, buffer_str(&explainer->scratch));
}

static Str keep_short(Explainer *explainer, Str text) {
    size_t size = LESSER(text.size, MAX_ROW_BYTES);
    while (size < text.size && ((unsigned char)text.data[size] & 0xc0) == 0x80)
        size++;
    return size == text.size ? arena_copy(&explainer->arena, text)
                             : arena_format(&explainer->arena, "%.*s ...", (int)size, text.data);
}

/* A statement goes on while a parenthesis is open or the line ends in an operator. */
static Str statement_at(Explainer *explainer, const SourceText *source, uint32_t line) {
    Buffer *text = &explainer->scratch;
    text->size = 0;
    for (uint32_t at = line; at < line + MAX_ROW_LINES; at++) {
        Str part = str_trim(source_line(source, at));
        if (at > line && str_starts_with(part, STR("#")) && text->data[0] != '#') {
            buffer_add_text(text, " ...");
            break;
        }
        bool continued = str_strip_suffix(&part, STR("\\")) &&
                         str_starts_with(str_trim(source_line(source, line)), STR("#"));
        part = str_trim(part);
        buffer_add_text(text, at > line && part.size > 0 ? " " : "");
        for (Str piece, rest = part; str_next_field(&rest, '\t', &piece);) { /* tabs only align */
            buffer_add(text, piece);
            buffer_add_text(text, piece.size > 0 && rest.size > 0 ? " " : "");
        }
        Str all = buffer_str(text);
        if (part.size == 0 || (!continued && str_count_byte(all, '(') <= str_count_byte(all, ')') &&
                               !strchr("=|&+?", part.data[part.size - 1])))
            break;
    }
    return keep_short(explainer, buffer_str(text));
}

static SourceRow bare_row(Explainer *explainer, const Name *path, uint32_t line) {
    SourceRow row = {.path = path, .file = name_str(path), .line = line};
    const FileCoverage *file = coverage_find(explainer->coverage, path);
    path_is_within(row.file, explainer->root, &row.file);
    if (file) {
        row.file = file->name;
        row.count = line_find(&file->records.lines, line);
        row.gap = row.count && row.count->count == 0 ? gap_at(explainer->list, file, line) : NULL;
    }
    return row;
}

/* A line on which a lambda starts belongs to the function that holds the lambda. */
static const FunctionCount *function_of_line(const Records *records, uint32_t line) {
    const FunctionCount *inner = function_around(records, line);
    for (const FunctionCount *outer = inner; inner && inner->line == line &&
                                             outer-- > records->functions.items &&
                                             inner - outer < MAX_NAMESAKES;)
        if (outer->line < line && outer->end_line > line)
            return outer;
    return inner;
}

SourceRow explainer_row(Explainer *explainer, const Name *path, uint32_t line) {
    if (!path)
        return (SourceRow){0};
    SourceRow row = bare_row(explainer, path, line);
    const FileCoverage *file = coverage_find(explainer->coverage, path);
    row_set_function(explainer, &row, file, file ? function_of_line(&file->records, line) : NULL);
    row.text = statement_at(explainer, quoted_source(explainer, path), line);
    return row;
}

void add_excerpt(Explainer *explainer, SourceRows *rows, const Name *path, LineRange lines) {
    const SourceText *source = quoted_source(explainer, path);
    uint32_t first =
        GREATER(lines.first,
                rows->count > 0 && VECTOR_LAST(rows).path == path ? VECTOR_LAST(rows).line + 1 : 1);
    if (rows->count > 0 && VECTOR_LAST(rows).path == path &&
        first - VECTOR_LAST(rows).line <= MAX_BRIDGED_LINES + 1)
        first = VECTOR_LAST(rows).line + 1;
    for (uint32_t line = first; line <= lines.last && line <= source_line_count(source); line++) {
        SourceRow row = bare_row(explainer, path, line);
        row.text = keep_short(explainer, source_line(source, line));
        VECTOR_PUSH(rows, row);
    }
}

static void add_words(Buffer *out, Str words, bool are_variables) {
    for (Str word, name; str_next_field(&words, '\0', &word);) {
        if (are_variables && str_cut(word, '=', &name, &word)) {
            buffer_add(out, name);
            buffer_add_byte(out, '=');
        }
        escape_shell(out, word);
        buffer_add_byte(out, ' ');
    }
}

Str explainer_command(Explainer *explainer, Str folder, Str environment, Str words) {
    Buffer *out = &explainer->scratch;
    out->size = 0;
    Str below = folder, program = words;
    path_is_within(folder, explainer->root, &below);
    if (below.size > 0) {
        buffer_add_text(out, "(cd ");
        escape_shell(out, below);
        buffer_add_text(out, " && ");
    }
    add_words(out, environment, true);
    if (folder.size > 1 &&
        path_is_within(str_take(words, str_find_byte(words, '\0')), folder, NULL)) {
        program = str_drop(words, folder.size + 1);
        buffer_add_text(out,
                        str_find_byte(program, '/') < str_find_byte(program, '\0') ? "" : "./");
    }
    add_words(out, program, false);
    out->size -= out->size > 0;
    buffer_add_text(out, below.size > 0 ? ")" : "");
    return arena_copy(&explainer->arena, buffer_str(out));
}

void explainer_free(Explainer *explainer) {
    chains_free(&explainer->assignments);
    map_free(&explainer->setters);
    outline_free(&explainer->guard_function);
    open_file_free(&explainer->guard_file);
    for (size_t i = 0; i < MAX_QUOTED_FILES; i++)
        source_free(&explainer->quoted[i].source);
    arena_free(&explainer->arena);
    buffer_free(&explainer->scratch);
}
