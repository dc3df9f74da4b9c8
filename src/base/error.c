#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"

static void store(Error *error, Buffer *text) {
    snprintf(error->message, sizeof error->message, "%s", buffer_text(text));
    buffer_free(text);
}

void error_set(Error *error, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    store(error, &text);
}

void error_set_errno(Error *error, const char *format, ...) {
    int code = errno;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    buffer_format(&text, ": %s", strerror(code));
    store(error, &text);
    errno = code;
}

void bug_at(const char *file, int line, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "covlap: internal error at %s:%d: %s\n", file, line, buffer_text(&text));
    abort();
}
