/* The commands, and what one invocation shares. */
#ifndef COVLAP_CLI_COMMAND_H
#define COVLAP_CLI_COMMAND_H

#include "cli/run.h"

struct Command {
    const char *name;
    unsigned bit;         /* its IN_ bit in the option table */
    const char *operands; /* "INPUT..." */
    size_t least_operands;
    const char *summary; /* one line */
    const char *example; /* a whole command line */
    const char *formats; /* the choices of --format, the default first; NULL if it has none */
    Status (*run)(Run *run);
    /* In place of `run`, for a command that takes another tool's flags. argv[0] is its name. */
    Status (*run_foreign)(int argc, char **argv);
    /* In place of `run`, for one that stands in for another program: its operands are a command
     * line, it reads no configuration, and it gives any exit status. */
    int (*launch)(const Arguments *arguments);
};

#define TABLE_FORMATS "text|csv|json|markdown"

/* NULL past the last one. */
const Command *command_at(size_t index);
const Command *command_named(const char *name);

extern const Command test_command, run_command, report_command, summary_command, merge_command,
    gaps_command, explain_command, profile_command, overlap_command, diff_command, counters_command,
    templates_command, manual_command, completions_command, lcov_command, geninfo_command,
    genhtml_command, bazel_command;

#endif
