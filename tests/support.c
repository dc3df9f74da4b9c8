#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/output.h"
#include "base/scratch.h"

uint32_t random_below(uint64_t *seed, uint32_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

void expect_text_at(const char *file, int line, Str actual, const char *expected) {
    cr_expect(str_equal(actual, str_from(expected)), "%s:%d: '%.*s' is not '%s'", file, line,
              STR_SHOWN(actual), expected);
}

void expect_message_at(const char *file, int line, const Error *error, const char *part) {
    cr_expect(strstr(error->message, part) != NULL, "%s:%d: '%s' lacks '%s'", file, line,
              error->message, part);
}

static Scratch folder;

void enter_empty_folder(void) {
    Error error;
    cr_assert(scratch_open(&folder, &error) && chdir(folder.folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type;
    return place->level == 0 ? 0 : remove(path);
}

void leave_empty_folder(void) {
    nftw(folder.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    scratch_close(&folder);
}

void write_file(const char *path, const char *text) {
    Error error;
    cr_assert(output_replace(path, str_from(text), &error), "%s", error.message);
}
