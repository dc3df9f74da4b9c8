#include "cli/messages.h"

#include <unistd.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/output.h"

static void add_line(Buffer *out, const char *lead, Str text) {
    buffer_add_text(out, lead);
    escape_terminal(out, text);
    buffer_add_byte(out, '\n');
}

/* If standard error fails, there is nowhere to say so. */
static void print_to_stderr(Buffer *out) {
    write_fully(STDERR_FILENO, buffer_str(out));
    buffer_free(out);
}

void print_line(int descriptor, const char *lead, Str text) {
    Buffer out = {0};
    add_line(&out, lead, text);
    write_fully(descriptor, buffer_str(&out));
    buffer_free(&out);
}

void print_message(const char *program, const char *label, Str text) {
    Buffer lead = {0};
    buffer_format(&lead, "%s: %s", program, label);
    print_line(STDERR_FILENO, buffer_text(&lead), text);
    buffer_free(&lead);
}

void print_error(const Error *error) {
    print_message("covlap", "error: ", str_from(error->message));
}

void print_usage_error(const Command *command, const Error *error) {
    print_error(error);
    Buffer out = {0};
    buffer_format(&out, "See 'covlap %s%s--help'.\n", command ? command->name : "",
                  command ? " " : "");
    print_to_stderr(&out);
}

void print_notices(const Notices *notices) {
    enum { EXAMPLES_OF_ODDITIES = 5 };
    Buffer out = {0};
    VECTOR_EACH (const Notice, notice, notices_list(notices)) {
        const NoticeKind *kind = notice->kind;
        if (kind->flags & NOTICE_UNPRINTED)
            continue;
        if (notice_is_expected(kind) && kind->remedy == NULL) {
            buffer_format(&out, "covlap: %s (%zu) [%s]\n", kind->cause, notice->count, kind->id);
            continue;
        }
        buffer_format(&out, "covlap: notice: %s (%zu) [%s]\n", kind->cause, notice->count,
                      kind->id);
        for (size_t i = 0;
             i < LESSER(notice->example_count,
                        (size_t)(notice_is_expected(kind) ? 1 : EXAMPLES_OF_ODDITIES));
             i++)
            add_line(&out, i == 0 ? "  example: " : "           ", str_from(notice->examples[i]));
        if (kind->remedy != NULL)
            add_line(&out, "  remedy:  ", str_from(kind->remedy));
    }
    print_to_stderr(&out);
}
