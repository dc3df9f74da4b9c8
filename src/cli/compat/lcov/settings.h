/* What the flags of lcov, geninfo and genhtml, and their configuration files, ask for. Most things
 * can be said in several ways, so that all of them are turned into one list of settings. */
#ifndef COVLAP_CLI_COMPAT_LCOV_SETTINGS_H
#define COVLAP_CLI_COMPAT_LCOV_SETTINGS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"
#include "merge/filter.h"

typedef enum { TOOL_LCOV = 1, TOOL_GENINFO = 2, TOOL_GENHTML = 4 } Tool;
enum { TOOLS_CAPTURE = TOOL_LCOV | TOOL_GENINFO, TOOLS_ALL = TOOLS_CAPTURE | TOOL_GENHTML };

typedef enum {
    SET_IGNORED, /* changes only looks, speed or messages */
    SET_REFUSED, /* would change the numbers, and is not supported */
    SET_HELP,
    SET_VERSION,
    SET_QUIET,
    SET_CONFIG_FILE,
    SET_RC,
    /* lcov's operations */
    SET_ZERO,
    SET_CAPTURE,
    SET_ADD,
    SET_EXTRACT,
    SET_REMOVE,
    SET_LIST,
    SET_SUMMARY,
    /* Capture */
    SET_DIRECTORY,
    SET_BASE_DIRECTORY,
    SET_BUILD_DIRECTORY,
    SET_INITIAL,
    SET_UNRUN_TOO,
    SET_FOLLOW,
    SET_NO_RECURSION,
    SET_EXTERNAL,
    SET_GCOV_TOOL,
    SET_TEST_NAME,
    SET_ADJUST_PATH,
    SET_NO_MARKERS,
    /* Selecting */
    SET_BRANCHES,
    SET_HTML_BRANCHES,
    SET_FUNCTIONS,
    SET_HTML_FUNCTIONS,
    SET_CONDITIONS,
    SET_NO_EXCEPTION_BRANCHES,
    SET_INCLUDE,
    SET_EXCLUDE,
    SET_OMIT_LINES,
    SET_ERASE_FUNCTIONS,
    SET_FILTER,
    SET_FOLD_INSTANCES,
    SET_SUBSTITUTE,
    SET_SOURCE_DIRECTORY,
    SET_FORGET_TEST_NAMES,
    SET_IGNORE_ERRORS,
    SET_KEEP_GOING,
    SET_JOBS,
    /* Output */
    SET_OUTPUT,
    SET_FAIL_UNDER_LINES,
    SET_FAIL_UNDER_BRANCHES,
    SET_LIST_FULL_PATH,
    SET_LIST_WIDTH,
    SET_LIST_TRUNCATE,
    SET_TITLE,
    SET_PREFIX,
    SET_NO_SOURCE,
    SET_PRECISION,
    SET_MEDIUM_LIMIT,
    SET_HIGH_LIMIT,
    SET_BASELINE,
    SET_DIFF_FILE,
    SET_MARKER, /* and one more for each further Marker */
    SETTING_COUNT = SET_MARKER + MARKER_COUNT,
} Setting;

/* Start one as (Settings){.tool = ...}. */
typedef struct {
    Tool tool;
    TextList values[SETTING_COUNT]; /* from the file, then from --rc, then from flags */
    TextList operands;
    Arena arena;
} Settings;

/* Reads flags as Perl's Getopt::Long does: in any letter case, with one dash or two, abbreviated,
 * and among the operands. argv[0] is the tool's name. The strings are borrowed. */
bool settings_parse_flags(Settings *settings, int argc, char **argv, Error *error);
/* Then adds what --rc and the configuration file say, and refuses what is not supported. */
bool settings_read_configuration(Settings *settings, Error *error);
/* Appends a list of the tool's flags, for its help. */
void settings_list_flags(Buffer *out, Tool tool);
void settings_free(Settings *settings);

const char *tool_name(Tool tool);
/* Prints "TOOL: WARNING: ..." on standard error. */
PRINTF_LIKE(2) void tool_warn(Tool tool, const char *format, ...);

/* The last value, or else the fallback. */
const char *setting_text(const Settings *settings, Setting setting, const char *fallback);
/* The last value is neither empty nor 0. */
bool setting_on(const Settings *settings, Setting setting, bool fallback);
/* False, with an error, if the last value is not a number. Without one, `value` stays. */
bool setting_number(const Settings *settings, Setting setting, double *value, Error *error);
/* Whether a word is in any of the comma-separated values. */
bool setting_lists(const Settings *settings, Setting setting, const char *word);

#endif
