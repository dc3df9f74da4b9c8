/* covlap completions: a completion script for a shell. */
#include "cli/help/completion.h"

static const struct {
    const char *name;
    void (*write)(Buffer *out);
} shells[] = {
    {"bash", completion_write_bash},
    {"zsh", completion_write_zsh},
    {"fish", completion_write_fish},
};

static Status run_completions(Run *run) {
    const TextList *operands = &run->arguments->inputs;
    for (size_t i = 0; operands->count == 1 && i < COUNT_OF(shells); i++) {
        if (strcmp(operands->items[0], shells[i].name) != 0)
            continue;
        Buffer out = {0};
        shells[i].write(&out);
        bool printed = run_print(run, buffer_str(&out));
        buffer_free(&out);
        return printed ? STATUS_DONE : STATUS_FAILED;
    }
    return run_usage(run, "completions takes one of %s", completions_command.operands);
}

const Command completions_command = {
    .name = "completions",
    .bit = IN_TEMPLATES,
    .operands = "bash|zsh|fish",
    .least_operands = 1,
    .summary = "print the completion script for a shell",
    .example = "covlap completions fish > ~/.config/fish/completions/covlap.fish",
    .run = run_completions,
};
