#include "cli/help/completion.h"

static const char opening[] = "# Written by `covlap completions fish`.\n"
                              "function __covlap_command_is\n"
                              "    set -l words (commandline -opc)\n"
                              "    test \"$words[2]\" = \"$argv\"\n"
                              "end\n"
                              "complete -c covlap -n __covlap_command_is -f\n";

static void add_description(Buffer *out, const char *text) {
    buffer_add_text(out, " -d '");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *text);
    }
    buffer_add_text(out, "'\n");
}

static void add_offer(Buffer *out, Offer offer) {
    buffer_add_text(out, offer.kind == OFFER_FILES ? " -F" : " -f");
    if (offer.kind == OFFER_FOLDERS) {
        buffer_add_text(out, " -a '(__fish_complete_directories)'");
    } else if (offer.kind == OFFER_CHOICES) {
        buffer_add_text(out, " -a '");
        offer_add_choices(out, offer);
        buffer_add_byte(out, '\'');
    }
}

static void begin_rule(Buffer *out, const Command *command) {
    buffer_format(out, "complete -c covlap -n '__covlap_command_is %s'", command->name);
}

static void add_option(Buffer *out, const Command *command, OptionId id) {
    const Option *option = option_get(id);
    begin_rule(out, command);
    buffer_format(out, " -l %s", option->name);
    if (option->letter)
        buffer_format(out, " -s %c", option->letter);
    if (option->type != VALUE_NONE) {
        buffer_add_text(out, " -r");
        add_offer(out, offer_for_value(command, id));
    }
    add_description(out, option->help);
}

static void add_command(Buffer *out, const Command *command) {
    buffer_format(out, "\ncomplete -c covlap -n __covlap_command_is -a %s", command->name);
    add_description(out, command->summary);
    /* Files are the default. Forcing them here would add them to every option's values. */
    Offer operands = offer_for_operands(command);
    if (operands.kind != OFFER_FILES) {
        begin_rule(out, command);
        add_offer(out, operands);
        buffer_add_byte(out, '\n');
    }
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (option_get(id)->commands & command->bit)
            add_option(out, command, id);
    }
}

void completion_write_fish(Buffer *out) {
    buffer_add_text(out, opening);
    for (size_t i = 0; command_at(i); i++)
        add_command(out, command_at(i));
}
