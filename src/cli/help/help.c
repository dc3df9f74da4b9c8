#include "cli/help/help.h"

enum { WIDTH = 100, HELP_COLUMN = 32 };

static const char purpose[] =
    "covlap turns coverage counts and sampled profiles into static HTML and tables.\n";

void help_introduction(Buffer *out) {
    buffer_format(out,
                  "%s\n"
                  "  covlap test              build this project, run its tests and report\n"
                  "  covlap report build/     write the HTML report to coverage-report/\n"
                  "  covlap summary build/    print the coverage of each file\n"
                  "  covlap gaps build/       list the code that no test reached, worst first\n\n"
                  "'covlap --help' lists every command.\n",
                  purpose);
}

void help_commands(Buffer *out) {
    buffer_format(out, "%s\nUsage: covlap COMMAND [OPTION]... [INPUT]...\n\nCommands:\n", purpose);
    for (size_t i = 0; command_at(i) != NULL; i++)
        buffer_format(out, "  %-13s%s\n", command_at(i)->name, command_at(i)->summary);
    buffer_add_text(out,
                    "\nAn INPUT is a file, a folder, - for standard input, or @LIST with a path "
                    "on each line.\n"
                    "Exit status: 0 done, 1 bad input or a failed write, 2 bad usage, 3 a gate "
                    "failed,\n4 a test of 'covlap test' failed.\n\n"
                    "Example:\n  covlap report build/ perf.data -o site\n\n"
                    "'covlap COMMAND --help' lists a command's options.\n");
}

static void add_wrapped(Buffer *out, size_t column, const char *text) {
    Str word, rest = str_from(text);
    for (bool first = true; str_next_field(&rest, ' ', &word); first = false) {
        if (column + 1 + (first ? 1 : word.size) > (first ? HELP_COLUMN : WIDTH)) {
            buffer_add_byte(out, '\n');
            column = 0;
        }
        size_t spaces = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        buffer_add_repeated(out, ' ', spaces);
        buffer_add(out, word);
        column += spaces + word.size;
    }
    buffer_add_byte(out, '\n');
}

static void add_option(Buffer *out, const Command *command, OptionId id) {
    const Option *option = option_get(id);
    size_t start = out->size;
    if (option->letter != 0)
        buffer_format(out, "  -%c, --%s", option->letter, option->name);
    else
        buffer_format(out, "      --%s", option->name);
    if (option->type != VALUE_NONE)
        buffer_format(out, " %s", id == OPT_FORMAT ? command->formats : option->placeholder);
    add_wrapped(out, out->size - start, option->help);
}

void help_for_command(Buffer *out, const Command *command) {
    buffer_format(out, "Usage: covlap %s [OPTION]... %s\n%s\n\nExample:\n  %s\n", command->name,
                  command->operands, command->summary, command->example);
    const char *topic = "";
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (!(option_get(id)->commands & command->bit))
            continue;
        if (strcmp(topic, option_topic(id)) != 0)
            buffer_format(out, "\n%s:\n", option_topic(id));
        topic = option_topic(id);
        add_option(out, command, id);
    }
}
