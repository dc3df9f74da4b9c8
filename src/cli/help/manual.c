/* The man page, in roff. */
#include "cli/help/help.h"

static const char opening[] =
    ".TH COVLAP 1 \"\" \"covlap " PACKAGE_VERSION "\" \"User Commands\"\n"
    ".nh\n"
    ".ad l\n"
    ".SH NAME\n"
    "covlap \\- coverage and profile reports as static HTML and tables\n"
    ".SH SYNOPSIS\n"
    ".B covlap\n"
    ".I COMMAND\n"
    "[\\fIOPTION\\fR]... [\\fIINPUT\\fR]...\n"
    ".SH DESCRIPTION\n"
    "covlap reads the hit counts of instrumented programs and sampled profiles, merges them,\n"
    "and writes a static site, tables, or one merged file.\n"
    ".PP\n"
    "An\n"
    ".I INPUT\n"
    "is a file, a folder to search,\n"
    ".B \\-\n"
    "for standard input, or\n"
    ".BI @ LIST\n"
    "for a file with a path on each line.\n"
    "A file's format is recognised by its content, gzipped or not,\n"
    "and inputs of different kinds mix freely.\n"
    "Results go to standard output, and notices to standard error.\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone.\n"
    ".TP\n.B 1\nBad input or a failed write.\n"
    ".TP\n.B 2\nBad usage.\n"
    ".TP\n.B 3\nA gate failed. The output is still written.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B SOURCE_DATE_EPOCH\n"
    "The date that the output shows, in seconds since 1970, in place of the present.\n"
    ".SH SEE ALSO\n"
    ".BR gcov (1),\n"
    ".BR lcov (1),\n"
    ".BR llvm\\-cov (1),\n"
    ".BR perf (1)\n"
    ".PP\n"
    "The full manual is installed in\n"
    ".IR share/doc/covlap/docs .\n";

/* Unescaped, roff would set - ' ` ^ and ~ as typography that cannot be pasted into a shell. */
static const char *roff_escape(char c) {
    switch (c) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '^':
        return "\\(ha";
    case '~':
        return "\\(ti";
    case '|':
        return "|\\:"; /* lets a long list of choices wrap */
    default:
        return NULL;
    }
}

static void add_text(Buffer *out, const char *text) {
    if (text[0] == '.')
        buffer_add_text(out, "\\&");
    for (; *text; text++) {
        const char *escape = roff_escape(*text);
        buffer_add(out, escape ? str_from(escape) : (Str){text, 1});
    }
}

static void add_between(Buffer *out, const char *before, const char *text, const char *after) {
    buffer_add_text(out, before);
    add_text(out, text);
    buffer_add_text(out, after);
}

static void add_command(Buffer *out, const Command *command) {
    add_between(out, ".TP\n\\fBcovlap ", command->name, "\\fR");
    if (command->operands && command->operands[0])
        add_between(out, " \\fI", command->operands, "\\fR");
    add_between(out, "\n", command->summary, "\n");
    if (command->formats)
        add_between(out, ".br\nFormats, the default first: ", command->formats, "\n");
    if (command->example)
        add_between(out, ".br\nExample: \\fB", command->example, "\\fR\n");
}

static void add_commands_taking(Buffer *out, const Option *option) {
    const char *separator = ".br\nCommands: ";
    const Command *command;
    for (size_t i = 0; (command = command_at(i)); i++) {
        if (option->commands & command->bit) {
            add_between(out, separator, command->name, "");
            separator = ", ";
        }
    }
    buffer_add_byte(out, '\n');
}

static void add_option(Buffer *out, const Option *option) {
    buffer_add_text(out, ".TP\n");
    if (option->letter)
        buffer_format(out, "\\fB\\-%c\\fR, ", option->letter);
    add_between(out, "\\fB\\-\\-", option->name, "\\fR");
    if (option->placeholder)
        add_between(out, " \\fI", option->placeholder, "\\fR");
    add_between(out, "\n", option->help, "\n");
    if (option->commands != IN_ALL)
        add_commands_taking(out, option);
}

static void add_options(Buffer *out) {
    const char *topic = "";
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (strcmp(topic, option_topic(id)) != 0) {
            topic = option_topic(id);
            add_between(out, ".SS ", topic, "\n");
        }
        add_option(out, option_get(id));
    }
}

void help_manual(Buffer *out) {
    buffer_add_text(out, opening);
    buffer_add_text(out, ".SH COMMANDS\n");
    for (size_t i = 0; command_at(i); i++)
        add_command(out, command_at(i));
    buffer_add_text(out, ".SH OPTIONS\n"
                         "A command that stands in for another tool takes that tool's options,\n"
                         "which its \\fB\\-\\-help\\fR lists. The other commands take these.\n");
    add_options(out);
    buffer_add_text(out, closing);
}
