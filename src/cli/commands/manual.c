#include "cli/command.h"
#include "cli/help/help.h"

static Status run_manual(Run *run) {
    if (run->arguments->inputs.count > 0)
        return run_usage(run, "manual takes no operands");
    Buffer out = {0};
    help_manual(&out);
    bool printed = run_print(run, buffer_str(&out));
    buffer_free(&out);
    return printed ? STATUS_DONE : STATUS_FAILED;
}

const Command manual_command = {
    .name = "manual",
    .bit = IN_TEMPLATES,
    .operands = "",
    .summary = "print the man page, in roff",
    .example = "covlap manual | man -l -",
    .run = run_manual,
};
