#include "cli/operands.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/job.h"
#include "cli/options/root.h"
#include "read/test_data/format.h"

static bool lacks_only_coverage(const Arguments *arguments) {
    const Command *command = arguments->command;
    return arguments->inputs.count + 1 == command->least_operands &&
           str_ends_with(str_from(command->operands), STR("INPUT...")) &&
           !(command->bit & (IN_PROFILE | IN_COUNTERS));
}

static const char *find_data_folder(Arguments *arguments) {
    Buffer top = {0};
    Str root = root_find(arguments, &top);
    char *current = realpath(".", NULL);
    Str folder = path_is_within(str_from(current), root, NULL) ? str_from(current) : root;
    const char *path = DEFAULT_TEST_DATA;
    for (bool more = true; more && !is_folder(path); folder = path_folder(folder)) {
        path = arena_format(&arguments->arena, "%.*s/" DEFAULT_TEST_DATA, (int)folder.size,
                            folder.data)
                   .data;
        more = folder.size > root.size;
    }
    free(current);
    buffer_free(&top);
    return is_folder(path) ? path : NULL;
}

bool operands_complete(Arguments *arguments, Error *error) {
    const Command *command = arguments->command;
    bool searches = lacks_only_coverage(arguments);
    const char *found = searches ? find_data_folder(arguments) : NULL;
    arguments->inputs_implied = found && arguments->inputs.count == 0;
    if (found)
        VECTOR_PUSH(&arguments->inputs, found);
    return arguments->inputs.count >= command->least_operands ||
           FAIL(error, "%s needs %s, as in: %s%s", command->name, command->operands,
                command->example, searches ? "; or run 'covlap test' first" : "");
}

bool holds_stored_tests(const char *path) {
    DIR *folder = opendir(path);
    bool holds = false;
    for (const struct dirent *entry; folder && !holds && (entry = readdir(folder)) != NULL;)
        holds = str_ends_with(str_from(entry->d_name), STR(TEST_DATA_SUFFIX));
    if (folder)
        closedir(folder);
    return holds;
}

void operands_imply_tests(Arguments *arguments) {
    if (!(arguments->command->bit & (IN_REPORT | IN_GAPS | IN_EXPLAIN)))
        return;
    VECTOR_EACH (const char *const, input, &arguments->inputs) {
        /* --repeat stores each run in a numbered folder. */
        const char *first_run = arena_format(&arguments->arena, "%s/1", *input).data;
        if (!option_given(arguments, OPT_TESTS) &&
            (holds_stored_tests(*input) || holds_stored_tests(first_run))) {
            VECTOR_PUSH(&arguments->values[OPT_TESTS], "");
            arguments->tests_implied = true;
        }
    }
}
