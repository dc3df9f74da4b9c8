/* What the unit tests share. Each test runs in a process of its own. */
#ifndef COVLAP_TESTS_SUPPORT_H
#define COVLAP_TESTS_SUPPORT_H

#include <criterion/criterion.h>

#include "base/buffer.h"
#include "base/error.h"

/* The next number below `bound`, the same on every machine. */
uint32_t random_below(uint64_t *seed, uint32_t bound);

void expect_text_at(const char *file, int line, Str actual, const char *expected);
#define EXPECT_TEXT(actual, expected) expect_text_at(__FILE__, __LINE__, actual, expected)

/* Also empties the buffer. */
#define EXPECT_WRITTEN(buffer, expected)                                                           \
    (EXPECT_TEXT(buffer_str(buffer), expected), buffer_free(buffer))

void expect_message_at(const char *file, int line, const Error *error, const char *part);
#define EXPECT_MESSAGE(error, part) expect_message_at(__FILE__, __LINE__, error, part)

/* A suite's `.init` and `.fini`: the test runs in an empty folder, which is then deleted. */
void enter_empty_folder(void);
void leave_empty_folder(void);
/* Makes missing parent folders. */
void write_file(const char *path, const char *text);

#endif
