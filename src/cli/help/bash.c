/* The script needs bash 4 and nothing from the bash-completion package. */
#include "cli/help/completion.h"

/* bash makes three words of --name=value. */
static const char opening[] = "# shellcheck shell=bash\n"
                              "# Written by `covlap completions bash`.\n"
                              "_covlap() {\n"
                              "    local current=$2 previous=$3 options='' offer='' words=''\n"
                              "    if [[ $previous == = ]]; then\n"
                              "        previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    fi\n"
                              "    case $COMP_CWORD,${COMP_WORDS[1]} in\n";

static const char closing[] =
    "    esac\n"
    "    if [[ $current == -* ]]; then\n"
    "        offer='' words=$options\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
    "    if [[ $offer ]]; then\n"
    "        compopt -o \"$offer\"\n"
    "    fi\n"
    "}\n"
    "complete -F _covlap covlap\n";

static void add_offer(Buffer *out, Offer offer) {
    if (offer.kind == OFFER_CHOICES) {
        buffer_add_text(out, " words='");
        offer_add_choices(out, offer);
        buffer_add_byte(out, '\'');
    } else if (offer.kind != OFFER_NOTHING) {
        buffer_add_text(out, offer.kind == OFFER_FILES ? " offer=default" : " offer=dirnames");
    }
    buffer_add_text(out, " ;;\n");
}

static void add_command(Buffer *out, const Command *command) {
    buffer_format(out, "    *,%s)\n        options='--help", command->name);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (id != OPT_HELP && option_get(id)->commands & command->bit)
            buffer_format(out, " --%s", option_get(id)->name);
    }
    buffer_add_text(out, "'\n        case $previous in\n");
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = option_get(id);
        if (!(option->commands & command->bit) || option->type == VALUE_NONE)
            continue;
        buffer_format(out, "        --%s", option->name);
        if (option->letter)
            buffer_format(out, " | -%c", option->letter);
        buffer_add_byte(out, ')');
        add_offer(out, offer_for_value(command, id));
    }
    buffer_add_text(out, "        *)");
    add_offer(out, offer_for_operands(command));
    buffer_add_text(out, "        esac\n        ;;\n");
}

void completion_write_bash(Buffer *out) {
    buffer_add_text(out, opening);
    buffer_add_text(out, "    1,*)\n        options='--help --version'\n        words='");
    for (size_t i = 0; command_at(i); i++)
        buffer_format(out, "%s%s", i > 0 ? " " : "", command_at(i)->name);
    buffer_add_text(out, "'\n        ;;\n");
    for (size_t i = 0; command_at(i); i++)
        add_command(out, command_at(i));
    buffer_add_text(out, closing);
}
