#include "cli/help/completion.h"

Offer offer_for_value(const Command *command, OptionId id) {
    const Option *option = option_get(id);
    switch (option->type) {
    case VALUE_FILE:
        return (Offer){OFFER_FILES, NULL};
    case VALUE_FOLDER:
        return (Offer){OFFER_FOLDERS, NULL};
    case VALUE_CHOICE:
        return (Offer){OFFER_CHOICES, id == OPT_FORMAT ? command->formats : option->placeholder};
    default:
        return (Offer){OFFER_NOTHING, NULL};
    }
}

Offer offer_for_operands(const Command *command) {
    Str operands = str_from(command->operands);
    if (command->run_foreign)
        return (Offer){OFFER_FILES, NULL};
    if (str_contains(operands, STR("|")))
        return (Offer){OFFER_CHOICES, command->operands};
    if (str_equal(operands, STR("DIR")))
        return (Offer){OFFER_FOLDERS, NULL};
    return (Offer){operands.size > 0 ? OFFER_FILES : OFFER_NOTHING, NULL};
}

void offer_add_choices(Buffer *out, Offer offer) {
    for (const char *c = offer.choices; *c; c++)
        buffer_add(out, *c == '|' ? STR(" ") : (Str){c, 1});
}
