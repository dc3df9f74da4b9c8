/* The one table of covlap's own options. Parsing, configuration files, help, the man page and the
 * shell completions all come from it. Its rows are in the .def files, one for each topic. */
#ifndef COVLAP_CLI_OPTIONS_OPTION_H
#define COVLAP_CLI_OPTIONS_OPTION_H

#include <stdbool.h>

/* The commands that take an option. */
enum {
    IN_REPORT = 1 << 0,
    IN_SUMMARY = 1 << 1,
    IN_MERGE = 1 << 2,
    IN_GAPS = 1 << 3,
    IN_PROFILE = 1 << 4,
    IN_OVERLAP = 1 << 5,
    IN_DIFF = 1 << 6,
    IN_COUNTERS = 1 << 7,
    IN_TEMPLATES = 1 << 8,
    IN_RUN = 1 << 9,
    IN_EXPLAIN = 1 << 10,
    IN_TEST = 1 << 12, /* `test` also takes all of IN_REPORT */
    IN_TABLES = IN_SUMMARY | IN_GAPS | IN_EXPLAIN | IN_PROFILE | IN_OVERLAP | IN_DIFF | IN_COUNTERS,
    IN_LOADING = IN_TABLES | IN_REPORT | IN_MERGE | IN_TEST,
    IN_COVERAGE = IN_LOADING & ~IN_COUNTERS,
    IN_ALL = IN_LOADING | IN_TEMPLATES | IN_RUN,
};

/* Values are checked against their type while parsing. */
typedef enum {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_REGEX,
    VALUE_COUNT,    /* an unsigned integer */
    VALUE_REAL,     /* not negative */
    VALUE_PERCENT,  /* 0 to 100, with or without the sign */
    VALUE_DURATION, /* a time above 0; without a unit, in seconds */
    VALUE_PERIOD,   /* the same, in milliseconds, as for perf stat -I */
    VALUE_SIZE,     /* bytes, above 0 */
    VALUE_CHOICE,   /* one of the words in the placeholder, "a|b|c" */
} ValueType;

typedef enum {
#define TOPIC(title)
#define OPTION(id, ...) OPT_##id,
#include "cli/options/all.def"
#undef OPTION
#undef TOPIC
    OPTION_COUNT
} OptionId;

typedef struct {
    const char *name;
    char letter; /* 0: none */
    ValueType type;
    const char *placeholder; /* NULL for VALUE_NONE */
    unsigned commands;
    const char *help;
} Option;

const Option *option_get(OptionId id);
/* The heading under which help lists the option. */
const char *option_topic(OptionId id);

#endif
