/* A parsed command line. Every value has been checked against its option's type. */
#ifndef COVLAP_CLI_OPTIONS_ARGUMENTS_H
#define COVLAP_CLI_OPTIONS_ARGUMENTS_H

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "cli/options/option.h"

typedef struct Command Command;

/* Start one as (Arguments){.command = ...}. */
typedef struct {
    const Command *command;
    TextList values[OPTION_COUNT]; /* in the order given; a flag has "" */
    TextList inputs;
    TextList command_words; /* for `explain`, what follows -- */
    bool tests_implied;     /* --tests was not asked for, so exports do not name tests */
    bool inputs_implied;    /* covlap found the folder of stored tests by itself */
    Arena arena;            /* for values that nothing else keeps alive */
} Arguments;

/* argv[0] is the command's name. The strings are borrowed. */
bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error);
/* Checks a value (NULL for a flag) and adds it, borrowed. */
bool arguments_add(Arguments *arguments, OptionId id, const char *value, Error *error);
void arguments_free(Arguments *arguments);

bool option_given(const Arguments *arguments, OptionId id);
/* The last value given, or else the fallback. */
const char *option_text(const Arguments *arguments, OptionId id, const char *fallback);
uint64_t option_count(const Arguments *arguments, OptionId id, uint64_t fallback);
double option_real(const Arguments *arguments, OptionId id, double fallback);
/* A time in nanoseconds, or a size in bytes; 0 if the option is not given. */
uint64_t option_quantity(const Arguments *arguments, OptionId id);
/* For a VALUE_CHOICE option, whose first choice is the default. */
Str option_choice(const Arguments *arguments, OptionId id);
bool option_is(const Arguments *arguments, OptionId id, const char *word);

#endif
