#include "cli/command.h"

static const Command *const commands[] = {
    &test_command,     &run_command,       &report_command,  &summary_command,     &gaps_command,
    &explain_command,  &merge_command,     &profile_command, &overlap_command,     &diff_command,
    &counters_command, &templates_command, &manual_command,  &completions_command, &lcov_command,
    &geninfo_command,  &genhtml_command,   &bazel_command,
};

const Command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const Command *command_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    return NULL;
}
