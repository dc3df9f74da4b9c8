#include <signal.h>

#include "base/path.h"
#include "base/suggest.h"
#include "cli/execute.h"
#include "cli/help/help.h"
#include "cli/messages.h"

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
        return command_execute(linked, argc, argv);
    if (argc > 1 && command_named(argv[1]) != NULL)
        return command_execute(command_named(argv[1]), argc - 1, argv + 1);
    if (argc == 3 && strcmp(argv[1], "help") == 0 && command_named(argv[2]) != NULL)
        return command_execute(command_named(argv[2]), 2, (char *[]){argv[2], "--help", NULL});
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
    const Command *command = argc > 1 ? command_named(argv[1]) : NULL;
    if (!command || !(command->bit & (IN_RUN | IN_TEST))) { /* tests get the signals as they were */
        /* A closed pipe or a file size limit is then a failed write, reported like any other. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
        /* If the parent ignores it, a tool that fails would look as if it had succeeded. */
        signal(SIGCHLD, SIG_DFL);
    }
    memory_prefer_speed();
    return (int)dispatch(argc, argv);
}
