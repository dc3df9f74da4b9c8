#include "emit/gaps/annotations.h"

#include <inttypes.h>

#include "analyze/causes/causes.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/path.h"
#include "emit/gaps/formats.h"
#include "emit/gaps/phrases.h"

/* A gap, or else something that has no counts. */
typedef struct {
    Str name;
    uint32_t line;
    const Gap *gap;
    uint64_t lost_lines;
    const char *unmeasured;
} Annotation;

typedef VECTOR(Annotation) AnnotationList;

static void add_uncounted(AnnotationList *list, const Change *change) {
    ChangeRuns runs = {0};
    VECTOR_EACH (const FileChange, file, &change->files) {
        change_runs(file, METRIC_LINES, RUNS_BY_CATEGORY, &runs);
        VECTOR_EACH (const ChangeRun, run, &runs)
            if (change_run_is_unused(file, run))
                VECTOR_PUSH(list,
                            (Annotation){file->name, run->lines.first, .lost_lines = run->count});
    }
    VECTOR_FREE(&runs);
    VECTOR_EACH (const Unmeasured, item, &change->unmeasured)
        if (item->line != 0)
            VECTOR_PUSH(list, (Annotation){item->name, item->line, .unmeasured = item->why});
}

static const char *kind_of(const Annotation *annotation) {
    return annotation->gap          ? gap_kind_name(annotation->gap->kind)
           : annotation->unmeasured ? "unmeasured"
                                    : "lost";
}

static void add_tag(Buffer *out, const Annotation *annotation) {
    buffer_format(out, "%s%s%s", kind_of(annotation), annotation->gap ? " " : "",
                  annotation->gap ? annotation->gap->id : "");
}

static void add_message(Buffer *out, const Annotation *annotation) {
    if (annotation->gap)
        gap_message(out, annotation->gap);
    else if (annotation->unmeasured)
        buffer_format(out, "not measured: %s", annotation->unmeasured);
    else
        buffer_format(
            out,
            "%" PRIu64
            " %s lost coverage: the baseline ran this code, and the build no longer has it",
            annotation->lost_lines, annotation->lost_lines == 1 ? "line" : "lines");
}

static bool is_minor(const Annotation *annotation, const Change *change) {
    return annotation->gap && gap_is_minor(annotation->gap) &&
           !gap_is_changed_arm(annotation->gap, change);
}

/* `name` is from the root, or absolute. */
static void add_path_from(Buffer *out, Str folder, Str root, Str name) {
    if (path_is_absolute(name) || str_equal(folder, root)) {
        buffer_add(out, name);
        return;
    }
    Buffer scratch = {0};
    Str path = path_normalise(&scratch, root, name);
    if (path_is_within(folder, root, NULL) || path_is_within(root, folder, NULL))
        for (; !path_is_within(path, folder, &path); folder = path_folder(folder))
            buffer_add_text(out, "../");
    buffer_add(out, path);
    buffer_free(&scratch);
}

void annotations_write_gnu(Buffer *out, Annotations annotations, Str root, Str folder) {
    AnnotationList list = {0};
    if (annotations.change)
        add_uncounted(&list, annotations.change);
    for (size_t i = 0; annotations.gaps && i < annotations.gaps->gaps.count; i++) {
        const Gap *gap = annotations.gaps->gaps.items[i];
        VECTOR_PUSH(&list, (Annotation){gap->file->name, gap->line, .gap = gap});
    }
    Buffer text = {0};
    for (size_t i = 0; i < top_of(list.count, annotations.top); i++) {
        const Annotation *annotation = &list.items[i];
        text.size = 0;
        add_path_from(&text, folder, root, annotation->name);
        buffer_format(&text, ":%u: %s: ", GREATER(annotation->line, 1U),
                      is_minor(annotation, annotations.change) ? "note" : "warning");
        add_message(&text, annotation);
        buffer_add_text(&text, " [");
        add_tag(&text, annotation);
        escape_terminal(out, buffer_str(&text));
        buffer_add_text(out, "]\n");
    }
    buffer_free(&text);
    VECTOR_FREE(&list);
}

/* Percent-encodes the `special` characters, which a workflow command would take for its syntax. */
static void add_command_text(Buffer *out, Str text, const char *special) {
    Buffer encoded = {0};
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\0' && strchr(special, text.data[i]))
            buffer_format(&encoded, "%%%02X", (unsigned)text.data[i]);
        else
            buffer_add_byte(&encoded, text.data[i]);
    escape_terminal(out, buffer_str(&encoded));
    buffer_free(&encoded);
}

void annotations_write_github(Buffer *out, Annotations annotations) {
    AnnotationList list = {0};
    if (annotations.change)
        add_uncounted(&list, annotations.change);
    GapPointers order = gaps_heads_first(annotations.gaps);
    VECTOR_EACH (Gap *const, gap, &order) {
        GapPlace place = gap_annotated_place(*gap);
        VECTOR_PUSH(&list, (Annotation){place.file->name, place.line, .gap = *gap});
    }
    Buffer message = {0};
    size_t shown = top_of(list.count, annotations.top);
    for (size_t i = 0; i < shown; i++) {
        const Annotation *annotation = &list.items[i];
        buffer_add_text(out, is_minor(annotation, annotations.change) ? "::notice file="
                                                                      : "::warning file=");
        add_command_text(out, annotation->name, "%\r\n:,");
        if (annotation->line != 0)
            buffer_format(out, ",line=%u,endLine=%u", annotation->line, annotation->line);
        buffer_add_text(out, ",title=Coverage gap (");
        add_tag(out, annotation);
        buffer_add_text(out, ")::");
        message.size = 0;
        add_message(&message, annotation);
        add_command_text(out, buffer_str(&message), "%\r\n");
        buffer_add_byte(out, '\n');
    }
    if (shown < list.count)
        buffer_format(out,
                      "::notice title=Coverage gaps::%zu more gaps have no annotation, as a step "
                      "shows only %d. The report lists them all.\n",
                      list.count - shown, MAX_ANNOTATIONS);
    buffer_free(&message);
    VECTOR_FREE(&order);
    VECTOR_FREE(&list);
}
