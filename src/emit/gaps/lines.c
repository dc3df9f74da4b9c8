/* The line-oriented formats of gaps. */
#include "analyze/gaps/words.h"
#include "base/escape.h"
#include "emit/gaps/formats.h"

typedef struct {
    Buffer *out;
    Buffer text;
    bool color;
} Printer;

static const char BOLD[] = "\033[1m", DIM[] = "\033[2m", RED[] = "\033[31m", CYAN[] = "\033[36m";

/* Moves the pending text to the output, in a colour unless that is NULL. */
static void flush(Printer *printer, const char *color) {
    bool colored = color && printer->color;
    buffer_add_text(printer->out, colored ? color : "");
    escape_terminal(printer->out, buffer_str(&printer->text));
    buffer_add_text(printer->out, colored ? "\033[0m" : "");
    printer->text.size = 0;
}

static void print_heading(Printer *printer, const Gap *gap) {
    Buffer *text = &printer->text;
    gap_location(text, gap);
    flush(printer, BOLD);
    if (gap->function) {
        buffer_add_text(text, " in ");
        gap_short_name(text, gap);
        flush(printer, NULL);
    }
    if (gap->self_percent > 0) {
        buffer_add_text(text, "  ");
        buffer_add_percent(text, gap->self_percent, 1);
        buffer_add_text(text, "% of samples");
        flush(printer, RED);
    }
    buffer_format(text, "  [%s %s]", gap_kind_name(gap->kind), gap->id);
    flush(printer, DIM);
}

static void print_gap(Printer *printer, const Gap *gap) {
    print_heading(printer, gap);
    buffer_add_text(printer->out, "\n    ");
    gap_extent(&printer->text, gap);
    buffer_add_text(&printer->text, ": ");
    gap_reason(&printer->text, gap);
    flush(printer, NULL);
    if (gap->guard_text.size > 0) {
        buffer_format(printer->out, "\n    %u | ", gap->guard.line);
        buffer_add(&printer->text, gap->guard_text);
        flush(printer, CYAN);
    }
    buffer_add_text(printer->out, "\n\n");
}

void gaps_write_text(Buffer *out, const GapList *list, TableStyle style) {
    Printer printer = {.out = out, .color = style.color};
    size_t shown = gaps_shown(list, style.top);
    for (size_t i = 0; i < shown; i++)
        print_gap(&printer, &list->gaps.items[i]);
    gaps_overview(out, list);
    if (shown < list->gaps.count)
        buffer_format(out, " Showing the first %zu; --top 0 shows all.", shown);
    buffer_add_byte(out, '\n');
    const char *note = gaps_inference_note(list);
    if (note)
        buffer_format(out, "%s\n", note);
    buffer_free(&printer.text);
}

void gaps_write_gnu(Buffer *out, const GapList *list, size_t top) {
    Printer printer = {.out = out};
    for (size_t i = 0; i < gaps_shown(list, top); i++) {
        const Gap *gap = &list->gaps.items[i];
        buffer_add(&printer.text, gap->file->name);
        buffer_format(&printer.text, ":%u: %s: ", gap->line ? gap->line : 1,
                      gap_is_minor(gap) ? "note" : "warning");
        gap_message(&printer.text, gap);
        buffer_format(&printer.text, " [%s %s]", gap_kind_name(gap->kind), gap->id);
        flush(&printer, NULL);
        buffer_add_byte(out, '\n');
    }
    buffer_free(&printer.text);
}

/* Percent-encodes the `special` characters, which a workflow command would take for its syntax. */
static void print_command_text(Printer *printer, Str text, const char *special) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\0' && strchr(special, text.data[i]))
            buffer_format(&printer->text, "%%%02X", (unsigned)text.data[i]);
        else
            buffer_add_byte(&printer->text, text.data[i]);
    flush(printer, NULL);
}

void gaps_write_github(Buffer *out, const GapList *list, size_t top) {
    Printer printer = {.out = out};
    Buffer message = {0};
    for (size_t i = 0; i < gaps_shown(list, top); i++) {
        const Gap *gap = &list->gaps.items[i];
        buffer_add_text(out, gap_is_minor(gap) ? "::notice file=" : "::warning file=");
        print_command_text(&printer, gap->file->name, "%\r\n:,");
        if (gap->line != 0)
            buffer_format(out, ",line=%u,endLine=%u", gap->line, gap->last_line);
        buffer_format(out, ",title=Coverage gap (%s %s)::", gap_kind_name(gap->kind), gap->id);
        message.size = 0;
        gap_message(&message, gap);
        print_command_text(&printer, buffer_str(&message), "%\r\n");
        buffer_add_byte(out, '\n');
    }
    buffer_free(&message);
    buffer_free(&printer.text);
}
