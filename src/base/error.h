/* Why something failed, in words for the user. A function that takes an Error fills it exactly
 * when it returns false or NULL. Only the command line prints it. */
#ifndef COVLAP_BASE_ERROR_H
#define COVLAP_BASE_ERROR_H

#include <stdbool.h>

#include "base/memory.h"

typedef struct {
    char message[1536];
} Error;

/* The arguments may include error->message itself. */
PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);
/* Adds ": " and the text for errno. */
PRINTF_LIKE(2) void error_set_errno(Error *error, const char *format, ...);

/* `return FAIL(error, "%s: no data", path);` */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)

/* For a fault in covlap itself, never for bad input: says where, and aborts. */
#define BUG(...) bug_at(__FILE__, __LINE__, __VA_ARGS__)
PRINTF_LIKE(3) _Noreturn void bug_at(const char *file, int line, const char *format, ...);

#endif
