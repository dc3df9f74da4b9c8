/* The script works both as _covlap on $fpath and when it is sourced. */
#include "cli/help/completion.h"

static const char opening[] = "#compdef covlap\n"
                              "# Written by `covlap completions zsh`.\n"
                              "_covlap() {\n"
                              "    local -a subcommands=(\n";

static const char dispatch[] = "    )\n"
                               "    if ((CURRENT == 2)); then\n"
                               "        _describe command subcommands\n"
                               "        return\n"
                               "    fi\n"
                               "    shift words\n"
                               "    ((CURRENT--))\n"
                               "    case $words[1] in\n";

static const char closing[] = "    esac\n"
                              "}\n"
                              "if [[ $funcstack[1] == _covlap ]]; then\n"
                              "    _covlap \"$@\"\n"
                              "else\n"
                              "    compdef _covlap covlap\n"
                              "fi\n";

/* For a place inside single quotes, in a specification where `special` have a meaning. */
static void add_escaped(Buffer *out, const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_byte(out, '\\');
        buffer_add(out, *text == '\'' ? STR("'\\''") : (Str){text, 1});
    }
}

static void add_offer(Buffer *out, const char *label, Offer offer) {
    buffer_add_byte(out, ':');
    add_escaped(out, label, ":\\");
    if (offer.kind == OFFER_CHOICES) {
        buffer_add_text(out, ":(");
        offer_add_choices(out, offer);
        buffer_add_byte(out, ')');
    } else if (offer.kind == OFFER_NOTHING) {
        buffer_add_text(out, ": ");
    } else {
        buffer_add_text(out, offer.kind == OFFER_FILES ? ":_files" : ":_files -/");
    }
}

static void add_option(Buffer *out, const Command *command, OptionId id) {
    const Option *option = option_get(id);
    bool takes_value = option->type != VALUE_NONE;
    buffer_add_text(out, takes_value ? " \\\n            \\*" : " \\\n            ");
    if (option->letter)
        buffer_format(out, "{-%c%s,", option->letter, takes_value ? "+" : "");
    buffer_format(out, "--%s%s%s'[", option->name, takes_value ? "=" : "",
                  option->letter ? "}" : "");
    add_escaped(out, option->help, "[]:\\");
    buffer_add_byte(out, ']');
    if (takes_value)
        add_offer(out, option->placeholder, offer_for_value(command, id));
    buffer_add_byte(out, '\'');
}

static void add_command(Buffer *out, const Command *command) {
    buffer_format(out, "    %s)\n        _arguments -s -S :", command->name);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (option_get(id)->commands & command->bit)
            add_option(out, command, id);
    }
    buffer_add_text(out, " \\\n            '*");
    add_offer(out, "operand", offer_for_operands(command));
    buffer_add_text(out, "'\n        ;;\n");
}

void completion_write_zsh(Buffer *out) {
    buffer_add_text(out, opening);
    for (size_t i = 0; command_at(i); i++) {
        buffer_format(out, "        '%s:", command_at(i)->name);
        add_escaped(out, command_at(i)->summary, "\\");
        buffer_add_text(out, "'\n");
    }
    buffer_add_text(out, dispatch);
    for (size_t i = 0; command_at(i); i++)
        add_command(out, command_at(i));
    buffer_add_text(out, closing);
}
