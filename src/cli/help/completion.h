/* Shell completion scripts, written from the tables of commands and options. */
#ifndef COVLAP_CLI_HELP_COMPLETION_H
#define COVLAP_CLI_HELP_COMPLETION_H

#include "cli/command.h"

typedef enum { OFFER_NOTHING, OFFER_FILES, OFFER_FOLDERS, OFFER_CHOICES } OfferKind;

/* What to offer in the place of a value or an operand. */
typedef struct {
    OfferKind kind;
    const char *choices; /* "a|b|c", words that need no quoting */
} Offer;

Offer offer_for_value(const Command *command, OptionId id);
Offer offer_for_operands(const Command *command);
/* The choices, with spaces between them. */
void offer_add_choices(Buffer *out, Offer offer);

void completion_write_bash(Buffer *out);
void completion_write_zsh(Buffer *out);
void completion_write_fish(Buffer *out);

#endif
