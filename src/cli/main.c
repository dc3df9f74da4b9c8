#include <signal.h>

#include "base/output.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/config.h"
#include "cli/help.h"
#include "cli/messages.h"

static Status print_and_free(Buffer *text) {
    Error error;
    bool ok = output_replace(NULL, buffer_str(text), &error);
    buffer_free(text);
    if (!ok)
        print_error(&error);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static bool check_operands(const Arguments *arguments, Error *error) {
    const Command *command = arguments->command;
    return arguments->inputs.count >= command->least_operands ||
           FAIL(error, "%s needs %s, as in: %s", command->name, command->operands,
                command->example);
}

static Status run_command(const Command *command, int argc, char **argv) {
    if (command->run_foreign != NULL)
        return command->run_foreign(argc, argv);
    Arguments arguments = {.command = command};
    Error error;
    Status status = STATUS_USAGE;
    bool parsed = arguments_parse(&arguments, argc, argv, &error);
    if (parsed && option_given(&arguments, OPT_HELP)) {
        Buffer text = {0};
        help_for_command(&text, command);
        status = print_and_free(&text);
    } else if (parsed && check_operands(&arguments, &error) && config_apply(&arguments, &error)) {
        Run run;
        status = run_begin(&run, &arguments);
        status = run_end(&run, status == STATUS_DONE ? command->run(&run) : status);
    } else {
        print_usage_error(command, &error);
    }
    arguments_free(&arguments);
    return status;
}

static Status reject_command(const char *word) {
    TextList names = {0};
    for (size_t i = 0; command_at(i) != NULL; i++)
        VECTOR_PUSH(&names, command_at(i)->name);
    VECTOR_PUSH(&names, "--help");
    VECTOR_PUSH(&names, "--version");
    const char *nearest = suggest_nearest(str_from(word), names.items, names.count);
    Error error;
    if (nearest != NULL)
        error_set(&error, "unknown command '%s'; did you mean '%s'?", word, nearest);
    else
        error_set(&error,
                  "unknown command '%s'; the command comes first, as in: covlap report build/",
                  word);
    print_usage_error(NULL, &error);
    VECTOR_FREE(&names);
    return STATUS_USAGE;
}

static bool is_one_of(const char *word, const char *a, const char *b) {
    return strcmp(word, a) == 0 || strcmp(word, b) == 0;
}

static Status dispatch(int argc, char **argv) {
    const Command *linked = argc > 0 ? command_named(path_base_name(str_from(argv[0])).data) : NULL;
    if (linked != NULL && linked->run_foreign != NULL)
        return run_command(linked, argc, argv);
    if (argc > 1 && command_named(argv[1]) != NULL)
        return run_command(command_named(argv[1]), argc - 1, argv + 1);
    if (argc == 3 && strcmp(argv[1], "help") == 0 && command_named(argv[2]) != NULL)
        return run_command(command_named(argv[2]), 2, (char *[]){argv[2], "--help", NULL});
    Buffer text = {0};
    if (argc < 2)
        help_introduction(&text);
    else if (is_one_of(argv[1], "--help", "-h") || strcmp(argv[1], "help") == 0)
        help_commands(&text);
    else if (is_one_of(argv[1], "--version", "-V"))
        buffer_add_text(&text, "covlap " PACKAGE_VERSION "\n");
    else
        return reject_command(argv[1]);
    return print_and_free(&text);
}

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit is then a failed write, reported like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return (int)dispatch(argc, argv);
}
