/* Renders classes in parallel and deals them out to one document, or with a size limit to several:
 * coverage.xml, coverage-2.xml, and so on. */
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "emit/cobertura/document.h"
#include "emit/export_formats.h"

typedef VECTOR(CoberturaClass) Classes;

typedef struct {
    const Export *export;
    Classes classes;
    VECTOR(size_t) ends; /* for each document, one past its last class */
    size_t overhead;     /* of a document */
    size_t used;         /* by the last one */
} Layout;

static int compare_by_folder(const void *left, const void *right) {
    Str a = ((const CoberturaClass *)left)->file->name;
    Str b = ((const CoberturaClass *)right)->file->name;
    int order = str_compare(path_folder(a), path_folder(b));
    return order != 0 ? order : str_compare(a, b);
}

static bool render_task(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker, (void)error;
    cobertura_render_class(&((Classes *)context)->items[index]);
    return true;
}

static void append_class(Layout *layout, CoberturaClass item, size_t package) {
    const FileCoverage *before = layout->classes.count ? VECTOR_LAST(&layout->classes).file : NULL;
    bool same_folder = before && str_equal(path_folder(before->name), path_folder(item.file->name));
    size_t added = item.markup.size + (same_folder ? 0 : package);
    uint64_t limit = layout->export->split_size;
    /* Some consumers refuse a document that names a class twice. */
    if (before == item.file || (limit != 0 && layout->used + added > limit)) {
        VECTOR_PUSH(&layout->ends, layout->classes.count);
        layout->used = layout->overhead;
        added = item.markup.size + package;
    }
    layout->used += added;
    VECTOR_PUSH(&layout->classes, item);
}

/* The last line that the class's range really uses. */
static uint32_t last_line_of(const CoberturaClass *item) {
    const Records *records = &item->file->records;
    size_t lines = lines_from(&records->lines, item->range.last + 1);
    size_t functions = functions_from(&records->functions, item->range.last + 1);
    uint32_t last = lines > 0 ? records->lines.items[lines - 1].line : 0;
    return GREATER(last, functions > 0 ? records->functions.items[functions - 1].line : 0);
}

/* Takes over the class's markup. One that no document could hold is cut into pieces that should
 * fit, and those again if they do not. */
static bool place_class(Layout *layout, CoberturaClass item, Error *error) {
    uint64_t limit = layout->export->split_size;
    size_t package = cobertura_package_overhead(item.file);
    size_t alone = layout->overhead + package + item.markup.size;
    if (limit == 0 || alone <= limit) {
        append_class(layout, item, package);
        return true;
    }
    buffer_free(&item.markup);
    uint32_t first = item.range.first, last = last_line_of(&item);
    if (last <= first)
        return FAIL(error, "--split-size is too small: line %u of %.*s alone needs %zu bytes",
                    first, STR_SHOWN(item.file->name), alone);
    uint64_t span = (uint64_t)last - first + 1, pieces = LESSER(span, alone / limit * 5 / 4 + 2);
    for (uint64_t i = 0; i < pieces; i++) {
        LineRange range = {first + (uint32_t)(span * i / pieces),
                           first + (uint32_t)(span * (i + 1) / pieces) - 1};
        CoberturaClass piece = {.file = item.file, .range = range};
        if (piece.range.first > 0 && last_line_of(&piece) < piece.range.first)
            continue;
        cobertura_render_class(&piece);
        if (!place_class(layout, piece, error))
            return false;
    }
    return true;
}

static bool lay_out(Layout *layout, Error *error) {
    Classes whole = {0};
    VECTOR_EACH (const FileCoverage, file, &layout->export->dataset->coverage.files)
        VECTOR_PUSH(&whole, (CoberturaClass){.file = file, .range = {0, LIMIT_LINE_NUMBER}});
    VECTOR_SORT(&whole, compare_by_folder);
    bool ok = parallel_for(layout->export->workers, NULL, whole.count, render_task, &whole, error);
    layout->used = layout->overhead = cobertura_document_overhead(layout->export);
    VECTOR_EACH (CoberturaClass, item, &whole) {
        if (ok)
            ok = place_class(layout, *item, error);
        else
            buffer_free(&item->markup);
    }
    VECTOR_PUSH(&layout->ends, layout->classes.count);
    VECTOR_FREE(&whole);
    return ok;
}

static const char *part_path(Buffer *out, const char *path, size_t index) {
    if (index == 0)
        return path;
    Str whole = str_from(path), base = path_base_name(whole);
    size_t dot = str_find_last_byte(base, '.');
    Str suffix = dot == 0 ? STR("") : str_drop(base, dot);
    out->size = 0;
    buffer_add(out, str_take(whole, whole.size - suffix.size));
    buffer_format(out, "-%zu", index + 1);
    buffer_add(out, suffix);
    return buffer_text(out);
}

bool export_has_part(Buffer *name, const char *first, size_t index) {
    const char *path = part_path(name, first, index);
    Error ignored;
    Input *input = is_regular_file(path) ? input_open(path, &ignored) : NULL;
    if (input == NULL)
        return false;
    bool marked = str_contains(input_peek(input, 1024), STR(COBERTURA_PART_MARK));
    input_close(input);
    return marked;
}

/* A pattern such as coverage*.xml would pick up what an earlier, longer report left. */
static void delete_old_parts(const char *path, size_t index) {
    Buffer name = {0};
    while (export_has_part(&name, path, index) && unlink(buffer_text(&name)) == 0)
        index++;
    buffer_free(&name);
}

static bool write_documents(const Layout *layout, Error *error) {
    const Export *export = layout->export;
    if (export->path == NULL && layout->ends.count > 1)
        return FAIL(error, "--split-size needs %zu files here, so name the first with -o",
                    layout->ends.count);
    Buffer text = {0}, name = {0};
    VECTOR(Output *) outputs = {0};
    bool ok = true;
    for (size_t i = 0, first = 0; ok && i < layout->ends.count; first = layout->ends.items[i++]) {
        size_t count = layout->ends.items[i] - first;
        text.size = 0;
        cobertura_render_document(&text, export, count ? &layout->classes.items[first] : NULL,
                                  count, i > 0);
        Output *output = output_open(part_path(&name, export->path, i), error);
        VECTOR_PUSH(&outputs, output);
        ok = output && output_write(output, buffer_str(&text), error) &&
             output_finish(output, error);
    }
    for (size_t i = 0; i < outputs.count; i++)
        ok = output_close(outputs.items[i], ok, error);
    VECTOR_FREE(&outputs);
    if (ok && export->path != NULL)
        delete_old_parts(export->path, layout->ends.count);
    buffer_free(&text);
    buffer_free(&name);
    return ok;
}

static void note_capped_hits(const Export *export) {
    static const NoticeKind capped = {
        "capped-hits", "counts over 2,147,483,647 are written as that, as Jenkins reads no more",
        "--format lcov and --format json keep them", NOTICE_EXPECTED};
    VECTOR_EACH (const FileCoverage, file, &export->dataset->coverage.files)
        VECTOR_EACH (const LineCount, line, &file->records.lines)
            if (line->count > COBERTURA_MAX_HITS)
                notices_add(export->notices, &capped, 1, "%.*s:%u", STR_SHOWN(file->name),
                            line->line);
}

static bool write_cobertura(const Export *export, Error *error) {
    note_capped_hits(export);
    Layout layout = {.export = export};
    export_notice_stray_branches(export);
    bool ok = lay_out(&layout, error) && write_documents(&layout, error);
    VECTOR_EACH (CoberturaClass, item, &layout.classes)
        buffer_free(&item->markup);
    VECTOR_FREE(&layout.classes);
    VECTOR_FREE(&layout.ends);
    return ok;
}

const ExportFormat cobertura_export = {"cobertura", false, write_cobertura};
