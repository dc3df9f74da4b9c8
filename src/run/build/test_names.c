/* The file has five sized fields for each test, the most specific test first. */
#include "run/build/test_names.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"
#include "read/gcov/packed.h"
#include "run/build/steps.h"
#include "run/identity.h"
#include "run/selection.h"

#define NAMES_FILE ".test-names"

enum { NAME, PROTOCOL, FOLDER, COMMAND, ENVIRONMENT, FIELD_COUNT };

/* A runner may add arguments, and one test's variables may be among another's. */
static int most_specific_first(const void *left, const void *right) {
    const NamedTest *a = left, *b = right;
    if (a->command.size != b->command.size)
        return ORDER_OF(b->command.size, a->command.size);
    if (a->environment.size != b->environment.size)
        return ORDER_OF(b->environment.size, a->environment.size);
    return str_compare(str_from(a->name), str_from(b->name));
}

bool test_names_write(Build *build) {
    Buffer bytes = {0};
    VECTOR_SORT(&build->named_tests, most_specific_first);
    VECTOR_EACH (const NamedTest, test, &build->named_tests) {
        const Str fields[FIELD_COUNT] = {str_from(test->name),
                                         str_from(test->speaks_tap ? "tap" : ""),
                                         str_from(test->folder), test->command, test->environment};
        for (size_t i = 0; i < FIELD_COUNT; i++) {
            varint_add(&bytes, fields[i].size);
            buffer_add(&bytes, fields[i]);
        }
    }
    bool ok = output_replace(own_path(build, NAMES_FILE), buffer_str(&bytes), build->error);
    buffer_free(&bytes);
    return ok;
}

/* A variable may be a list, to which the runner only adds. */
static bool has_variables(Str settings, Arena *arena) {
    bool has = true;
    for (Str setting, name, value; has && str_next_field(&settings, '\0', &setting);)
        if (str_cut(setting, '=', &name, &value)) {
            const char *own = getenv(arena_copy(arena, name).data);
            has = str_contains(arena_format(arena, ":%s:", own ? own : ""),
                               arena_format(arena, ":%s:", value.data));
        }
    return has;
}

static bool fits(const Str *fields, Str command, Arena *arena) {
    return str_starts_with(command, fields[COMMAND]) && has_variables(fields[ENVIRONMENT], arena) &&
           (fields[FOLDER].size == 0 ||
            file_identity(arena_copy(arena, fields[FOLDER]).data) == file_identity("."));
}

bool test_names_find(Job *job, Arena *arena) {
    Buffer contents = {0};
    Error ignored; /* CMake and Autotools name their tests */
    file_read(arena_format(arena, "%s/" OWN_FOLDER "/" NAMES_FILE, job->build).data,
              LIMIT_WHOLE_INPUT_BYTES, &contents, &ignored);
    Str command = list_from_words(job->words, arena), fields[FIELD_COUNT];
    bool found = false;
    for (Bytes bytes = {.rest = buffer_str(&contents)}; !found && bytes.rest.size > 0;) {
        for (size_t i = 0; i < FIELD_COUNT; i++)
            fields[i] = bytes_take(&bytes, bytes_leb(&bytes), 1);
        found = !bytes.overrun && fits(fields, command, arena);
    }
    if (found && fields[NAME].size > 0)
        job->name = arena_copy(arena, fields[NAME]).data;
    if (found && fields[PROTOCOL].size > 0)
        setenv(PROTOCOL_VARIABLE, arena_copy(arena, fields[PROTOCOL]).data, true);
    buffer_free(&contents);
    return !found || job->name;
}
