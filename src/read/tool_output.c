#include "read/tool_output.h"

const NoticeKind mismatched_counters_notice = {
    "mismatched-counters", "counters are from another build; those that do not match are not used",
    "delete the .gcda or .profraw files and run the tests again", NOTICE_FAILS_GATES};

bool read_nested(const Reading *reading, const InputFormat *format, Input *input, Error *error) {
    Reading nested = *reading;
    nested.input = input;
    bool ok = format->read(&nested, error);
    return input_check(input, error) && ok;
}

/* The tools warn about stale counters, leave them out, and succeed. */
static void notice_mismatch(const Reading *reading, Child *child) {
    Buffer complaints = {0};
    child_complaints(child, &complaints);
    for (Str row, rest = buffer_str(&complaints); str_next_line(&rest, &row);)
        if (str_contains(row, STR("mismatch")))
            notices_add(reading->notices, &mismatched_counters_notice, 1, "%s: %.*s",
                        input_name(child_output(child)), STR_SHOWN(row));
    buffer_free(&complaints);
}

bool tool_output_read(const Reading *reading, const InputFormat *format, Child *child,
                      Error *error) {
    if (child == NULL)
        return false;
    /* A program that prints nothing has failed, and its own message is the one to show. */
    Input *output = child_output(child);
    bool silent = input_peek(output, 1).size == 0;
    bool ok = silent || read_nested(reading, format, output, error);
    if (ok)
        notice_mismatch(reading, child);
    return child_finish(child, ok, error);
}

bool tool_output_collect(Child *child, Buffer *text, Error *error) {
    if (child == NULL)
        return false;
    Str output = {0};
    bool ok = input_read_all(child_output(child), &output, error);
    if (ok && text != NULL)
        buffer_add(text, output);
    return child_finish(child, ok, error);
}
