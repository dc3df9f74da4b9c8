/* The answer of `covlap explain`, for a terminal and as Markdown. */
#include <stdio.h>

#include "analyze/explain/table.h"
#include "emit/gaps/formats.h"
#include "emit/gaps/phrases.h"
#include "emit/gaps/printer.h"

enum { MAX_PADDED = 56, MAX_VALUES = 5, MAX_FRAMES = 12, MAX_TESTS = 20 };

static void end_line(Printer *printer, const char *color) {
    printer_flush(printer, color);
    buffer_add_byte(printer->out, '\n');
}

static void pad(Buffer *text, size_t start, size_t width) {
    size_t used = text->size - start;
    buffer_add_repeated(text, ' ', (used < width ? width - used : 0) + 3);
}

typedef struct {
    size_t place, text;
} Widths;

static void widen(Widths *widths, const SourceRow *row) {
    widths->place =
        GREATER(widths->place, row->file.size + (size_t)snprintf(NULL, 0, ":%u", row->line));
    widths->text =
        row->text.size <= MAX_PADDED ? GREATER(widths->text, row->text.size) : widths->text;
}

static void print_row(Printer *printer, const SourceRow *row, Widths widths, const char *how,
                      const Cause *cause) {
    Buffer *text = &printer->text;
    buffer_add_text(printer->out, "    ");
    words_add_place(text, row->file, row->line);
    pad(text, 0, widths.place);
    printer_flush(printer, NULL);
    buffer_add(text, row->text);
    printer_flush(printer, CYAN);
    if (row->count || row->function.size > 0 || how[0])
        pad(text, 0, widths.text - LESSER(widths.text, row->text.size));
    size_t start = text->size;
    buffer_add_text(text, how);
    if (row->function.size > 0)
        buffer_format(text, "%sin %.*s", how[0] ? ", " : "", STR_SHOWN(row_function(row)));
    buffer_add_text(text, row->count && text->size > start ? ", " : "");
    row_add_state(text, row, cause);
    end_line(printer, row->gap ? RED : DIM);
}

static void print_calls(Printer *printer, const char *title, const CallRows *calls,
                        const Cause *cause) {
    Widths widths = {0};
    VECTOR_EACH (const CallRow, call, calls)
        widen(&widths, &call->site);
    buffer_add_text(printer->out, calls->count > 0 ? title : "");
    VECTOR_EACH (const CallRow, call, calls)
        print_row(printer, &call->site, widths, naming_label(call->naming), cause);
}

static void print_origin(Printer *printer, const ValueOrigin *origin, const Cause *cause) {
    buffer_add(&printer->text, origin_name(origin));
    printer_flush(printer, BOLD);
    buffer_format(printer->out, "%s\n", origin_verb(origin->kind));
    Widths widths = {0};
    VECTOR_EACH (const SourceRow, row, &origin->rows)
        widen(&widths, row);
    VECTOR_EACH (const SourceRow, row, &origin->rows)
        print_row(printer, row, widths, "", cause);
    if (origin->left_out > 0)
        buffer_format(printer->out, "    and %zu more; --top 0 shows all\n", origin->left_out);
}

static void print_test(Printer *printer, const char *lead, const TestRow *test, bool with_command) {
    Buffer *text = &printer->text;
    buffer_add_text(text, lead);
    buffer_add(text, name_str(test->name));
    if (test->source.path) {
        buffer_add_text(text, ", ");
        buffer_add(text, test->source.file);
    }
    if (test->source.line)
        buffer_format(text, ":%u", test->source.line);
    buffer_add_text(text,
                    test->stored && test->stored->verdict > VERDICT_PASSED ? " (it failed)" : "");
    end_line(printer, NULL);
    if (with_command && test->command.size > 0) {
        buffer_add_text(printer->out, "    ");
        buffer_add(text, test->command);
        end_line(printer, CYAN);
    }
}

static void print_stack(Printer *printer, const SourceRows *stack) {
    size_t count = LESSER(stack->count, MAX_FRAMES);
    if (count == 0)
        return;
    buffer_add_text(&printer->text,
                    count < stack->count ? "it gets there by   ... > " : "it gets there by   ");
    while (count-- > 0) {
        buffer_add(&printer->text, row_function(&stack->items[count]));
        buffer_add_text(&printer->text, count > 0 ? " > " : "");
    }
    end_line(printer, NULL);
}

/* "0 to 3", "RED or GREEN" */
static void add_values(Buffer *out, const ValueRow *values, size_t count) {
    int64_t least = INT64_MAX, most = INT64_MIN, number;
    size_t numbers = 0;
    for (; numbers < count && str_to_i64(values[numbers].value, &number); numbers++) {
        least = LESSER(least, number);
        most = GREATER(most, number);
    }
    bool is_dense = numbers == count && count > 2 && (uint64_t)most - (uint64_t)least == count - 1;
    if (is_dense || (numbers == count && count > MAX_VALUES)) {
        buffer_format(out, is_dense ? "%jd to %jd" : "between %jd and %jd", (intmax_t)least,
                      (intmax_t)most);
        return;
    }
    for (size_t i = 0; i < LESSER(count, MAX_VALUES); i++)
        buffer_format(out, "%s%.*s", i == 0 ? "" : " or ", STR_SHOWN(values[i].value));
    if (count > MAX_VALUES)
        buffer_format(out, " or %zu more", count - MAX_VALUES);
}

static void print_values(Printer *printer, const Explanation *explanation) {
    const ValueRow *values = explanation->values.items;
    for (size_t first = 0, end = 0; first < explanation->values.count; first = end) {
        while (end < explanation->values.count &&
               str_equal(values[end].expression, values[first].expression))
            end++;
        buffer_format(&printer->text, "%s%.*s was ", first == 0 ? "and there          " : ", ",
                      STR_SHOWN(values[first].expression));
        add_values(&printer->text, values + first, end - first);
    }
    if (explanation->values.count > 0)
        end_line(printer, NULL);
}

static void add_expanding_tabs(Buffer *out, Str text) {
    for (size_t i = 0, start = out->size; i < text.size; i++)
        if (text.data[i] == '\t')
            buffer_add_repeated(out, ' ', 8 - (out->size - start) % 8);
        else
            buffer_add_byte(out, text.data[i]);
}

/* Every line is indented, so that in Markdown it is code whatever it holds. */
static void print_excerpt(Printer *printer, const SourceRows *rows) {
    Buffer *text = &printer->text;
    VECTOR_EACH (const SourceRow, row, rows) {
        if (row == rows->items || row[-1].path != row->path) {
            buffer_add_text(printer->out, "\n    ");
            buffer_add(text, row->file);
            end_line(printer, BOLD);
        } else if (row[-1].line + 1 != row->line) {
            buffer_add_text(printer->out, "      ...\n");
        }
        buffer_format(text, "    %5u ", row->line);
        if (row->count && row->count->count > 0)
            buffer_format(text, "%7ju |", (uintmax_t)row->count->count);
        else
            buffer_add_text(text, row->count ? "  never |" : "        |");
        printer_flush(printer, row->gap ? RED : DIM);
        buffer_add_text(printer->out, row->text.size > 0 ? " " : "");
        add_expanding_tabs(text, row->text);
        end_line(printer, NULL);
    }
}

static void print_cause(Printer *printer, const Cause *cause) {
    Buffer *text = &printer->text;
    buffer_add_text(text, "    ");
    cause_reason(text, cause);
    end_line(printer, NULL);
    buffer_add_text(text, "    that ");
    cause_extent(text, cause);
    if (cause->group)
        buffer_format(text, ", and the same holds at %zu more %s", cause->group->group_size - 1,
                      cause->group->group_size > 2 ? "places" : "place");
    printer_flush(printer, NULL);
    buffer_format(text, "  [%s %s]", cause_kind_name(cause), cause->head->id);
    end_line(printer, DIM);
}

static void print_run(Printer *printer, const Explanation *explanation) {
    size_t count = explanation->tests.count;
    for (size_t i = 0; i < LESSER(count, MAX_TESTS); i++)
        print_test(printer, i == 0 ? "    by " : "       ", &explanation->tests.items[i], false);
    if (count > MAX_TESTS)
        buffer_format(printer->out, "       and %zu more; --format json lists all\n",
                      count - MAX_TESTS);
    for (size_t i = 0; i < explanation->guarded.count; i++) {
        const Gap *head = explanation->guarded.items[i];
        buffer_add_text(&printer->text, "but ");
        gap_location(&printer->text, head);
        buffer_add_text(&printer->text, head->kind == GAP_ARM ? " hides a call: " : " did not: ");
        gap_reason(&printer->text, head);
        end_line(printer, NULL);
        buffer_format(printer->out, "    covlap explain %s\n", head->id);
    }
}

void explanation_write_text(Buffer *out, const Explanation *explanation, bool color) {
    Printer printer = {.out = out, .color = color};
    const Cause *cause = explanation->cause;
    explanation_headline(&printer.text, explanation);
    end_line(&printer, BOLD);
    if (cause)
        print_cause(&printer, cause);
    else
        print_run(&printer, explanation);
    print_calls(&printer, "from there it is reached by\n", &explanation->chain, cause);
    print_calls(&printer, "the function is named at\n", &explanation->callers, cause);
    VECTOR_EACH (const ValueOrigin, origin, &explanation->origins)
        print_origin(&printer, origin, cause);
    if (explanation->stack.count == 0)
        print_calls(&printer, "calls that ran and can lead there; --observe gives the real stack\n",
                    &explanation->route, cause);
    if (cause && explanation->tests.count > 0)
        print_test(&printer, "nearest test: ", explanation->tests.items, true);
    print_stack(&printer, &explanation->stack);
    print_values(&printer, explanation);
    VECTOR_EACH (const char *const, note, &explanation->notes) {
        buffer_add_text(&printer.text, *note);
        end_line(&printer, NULL);
    }
    print_excerpt(&printer, &explanation->excerpt);
    print_excerpt(&printer, &explanation->test_excerpt);
    buffer_free(&printer.text);
}

void explanation_write_tables(Buffer *out, const Explanation *explanation, TableFormat format) {
    Table all[EXPLANATION_TABLES], shown[EXPLANATION_TABLES];
    explanation_tables(explanation, all);
    size_t count = 0;
    for (size_t i = 0; i < EXPLANATION_TABLES; i++)
        if (format != TABLE_MARKDOWN || (all[i].title && table_row_count(&all[i]) > 0))
            shown[count++] = all[i];
    Printer printer = {.out = out};
    if (format == TABLE_MARKDOWN) {
        explanation_headline(&printer.text, explanation);
        buffer_add_text(out, "## ");
        escape_markdown(out, buffer_str(&printer.text));
        buffer_add_text(out, "\n\n");
        printer.text.size = 0;
    }
    tables_write(out, shown, count, (TableStyle){.format = format});
    if (format == TABLE_MARKDOWN) {
        print_excerpt(&printer, &explanation->excerpt);
        print_excerpt(&printer, &explanation->test_excerpt);
    }
    buffer_free(&printer.text);
    for (size_t i = 0; i < EXPLANATION_TABLES; i++)
        table_free(&all[i]);
}
