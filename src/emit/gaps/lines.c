/* The line-oriented formats of gaps. */
#include "analyze/function_names.h"
#include "emit/gaps/formats.h"
#include "emit/gaps/phrases.h"
#include "emit/gaps/printer.h"

static void print_heading(Printer *printer, const Cause *cause) {
    Buffer *text = &printer->text;
    cause_location(text, cause);
    printer_flush(printer, BOLD);
    if (cause->head->function && !cause->head->node->whole_file) {
        buffer_add_text(text, " in ");
        function_add_name(text, cause->head->function_file, cause->head->function);
    }
    buffer_add_text(text, "   ");
    cause_entry_extent(text, cause);
    buffer_add_text(text, cause->sampled_percent > 0 || cause->function_percent > 0 ? ", " : "");
    printer_flush(printer, NULL);
    cause_share(text, cause);
    printer_flush(printer, cause->sampled_percent > 0 ? RED : NULL);
    buffer_format(text, "  [%s %s]", cause_kind_name(cause), cause->head->id);
    printer_flush(printer, DIM);
}

static void print_detail(Printer *printer, const char *color) {
    if (printer->text.size == 0)
        return;
    buffer_add_text(printer->out, "\n    ");
    printer_flush(printer, color);
}

static void add_functions_behind(Buffer *text, const Cause *cause) {
    enum { MAX_NAMED = 4 };
    size_t count = 0;
    for (size_t i = 0; i < cause->gap_count; i++) {
        const Gap *gap = cause->gaps[i];
        if ((gap == cause->head && !gap->node->whole_file) || !gap->node->is_function ||
            count++ >= MAX_NAMED)
            continue;
        buffer_add_text(text, count == 1 ? "behind it: " : ", ");
        function_add_name(text, gap->function_file, gap->function);
    }
    if (count > MAX_NAMED)
        buffer_format(text, " and %zu more", count - MAX_NAMED);
}

static void add_rest_of_group(Buffer *text, const Cause *cause) {
    enum { MAX_PLACES = 4 };
    size_t count = cause_entry_size(cause) - 1;
    for (size_t i = 1; i <= LESSER(count, MAX_PLACES); i++) {
        buffer_add_text(text, i == 1 ? "the same at: " : ", ");
        cause_location(text, &cause[i]);
    }
    if (count > MAX_PLACES)
        buffer_format(text, " and %zu more", count - MAX_PLACES);
}

static void print_cause(Printer *printer, const Cause *cause) {
    const Gap *head = cause->head;
    Buffer *text = &printer->text;
    print_heading(printer, cause);
    cause_reason(text, cause);
    print_detail(printer, NULL);
    if (head->guard.statement.size > 0 && head->guard.condition.text.size == 0) {
        buffer_format(text, "%u | ", head->guard.line);
        buffer_add(text, head->guard.statement);
    }
    print_detail(printer, CYAN);
    add_rest_of_group(text, cause);
    print_detail(printer, NULL);
    add_functions_behind(text, cause);
    print_detail(printer, NULL);
    if (cause->nearest_test) {
        buffer_add_text(text, "nearest test: ");
        buffer_add(text, name_str(cause->nearest_test));
    }
    print_detail(printer, NULL);
    if (cause->author)
        buffer_format(text, "last changed: %.*s%s%.*s", STR_SHOWN(name_str(cause->author)),
                      cause->age.size > 0 ? ", " : "", STR_SHOWN(cause->age));
    print_detail(printer, cause->is_new ? RED : NULL);
    buffer_add_text(printer->out, "\n\n");
}

GapPointers gaps_heads_first(const GapList *list) {
    GapPointers order = {0};
    VECTOR_EACH (const Cause, cause, &list->causes)
        VECTOR_PUSH(&order, cause->gaps[0]);
    VECTOR_EACH (const Cause, cause, &list->causes)
        VECTOR_APPEND(&order, cause->gaps + 1, cause->gap_count - 1);
    return order;
}

GapPlace gap_annotated_place(const Gap *gap) {
    bool speaks_for_arm = gap->node->head->kind == GAP_ARM && gap->node->cause->gaps[0] == gap;
    return gap_place(speaks_for_arm ? gap->node->head : gap);
}

void gaps_write_text(Buffer *out, const GapList *list, bool names_inputs, TableStyle style) {
    Printer printer = {.out = out, .color = style.color};
    size_t shown = 0;
    for (size_t entries = top_of(list->causes.count, style.top);
         entries > 0 && shown < list->causes.count; entries--) {
        print_cause(&printer, &list->causes.items[shown]);
        shown += cause_entry_size(&list->causes.items[shown]);
    }
    gaps_overview(out, list);
    if (shown < list->causes.count)
        buffer_format(out, " Showing the first %zu; covlap gaps --top 0 shows all.", shown);
    gaps_left_out(&printer.text, list);
    buffer_add_text(out, printer.text.size > 0 ? "\n" : "");
    printer_flush(&printer, NULL);
    buffer_add_byte(out, '\n');
    if (shown > 0)
        buffer_format(out, "To see how a test could meet the first, run covlap explain %s%s.\n",
                      list->causes.items[0].head->id, names_inputs ? " with the same inputs" : "");
    const char *note = gaps_inference_note(list);
    if (note)
        buffer_format(out, "%s\n", note);
    buffer_free(&printer.text);
}
