#include "read/tool_output.h"

bool read_nested(const Reading *reading, const InputFormat *format, Input *input, Error *error) {
    Reading nested = *reading;
    nested.input = input;
    bool ok = format->read(&nested, error);
    return input_check(input, error) && ok;
}

bool tool_output_read(const Reading *reading, const InputFormat *format, Child *child,
                      Error *error) {
    if (child == NULL)
        return false;
    /* A program that prints nothing has failed, and its own message is the one to show. */
    Input *output = child_output(child);
    bool silent = input_peek(output, 1).size == 0;
    return child_finish(child, silent || read_nested(reading, format, output, error), error);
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
