/* The flags of lcov 1.16 and 2.x. getopt_long_only comes close to Perl's Getopt::Long, but cannot
 * let an abbreviation that 1.16 accepts win over the names that 2.x added. */
#include <unistd.h>

#include "base/file.h"
#include "cli/compat/lcov/settings.h"

typedef enum { TAKES_VALUE, MEANS_ON, MEANS_OFF, MAY_TAKE_NUMBER, MAY_TAKE_ATTACHED } FlagKind;

typedef struct {
    const char *names; /* "directory|d" */
    unsigned tools;
    FlagKind kind;
    Setting setting;
} Flag;

static const Flag flags_of_1_16[] = {
    {"help|h|?", TOOLS_ALL, MEANS_ON, SET_HELP},
    {"version|v", TOOLS_ALL, MEANS_ON, SET_VERSION},
    {"quiet|q", TOOLS_ALL, MEANS_ON, SET_QUIET},
    {"config-file", TOOLS_ALL, TAKES_VALUE, SET_CONFIG_FILE},
    {"rc", TOOLS_ALL, TAKES_VALUE, SET_RC},
    {"ignore-errors", TOOLS_ALL, TAKES_VALUE, SET_IGNORE_ERRORS},

    {"zerocounters|z", TOOL_LCOV, MEANS_ON, SET_ZERO},
    {"capture|c", TOOL_LCOV, MEANS_ON, SET_CAPTURE},
    {"add-tracefile|a", TOOL_LCOV, TAKES_VALUE, SET_ADD},
    {"extract|e", TOOL_LCOV, TAKES_VALUE, SET_EXTRACT},
    {"remove|r", TOOL_LCOV, TAKES_VALUE, SET_REMOVE},
    {"list|l", TOOL_LCOV, TAKES_VALUE, SET_LIST},
    {"summary", TOOL_LCOV, TAKES_VALUE, SET_SUMMARY},
    {"directory|d|di", TOOL_LCOV, TAKES_VALUE, SET_DIRECTORY},
    {"output-file|o", TOOL_LCOV, TAKES_VALUE, SET_OUTPUT},
    {"fail-under-lines", TOOL_LCOV, TAKES_VALUE, SET_FAIL_UNDER_LINES},
    {"list-full-path", TOOL_LCOV, MEANS_ON, SET_LIST_FULL_PATH},
    {"no-list-full-path", TOOL_LCOV, MEANS_OFF, SET_LIST_FULL_PATH},
    {"external", TOOL_LCOV, MEANS_ON, SET_EXTERNAL},
    {"diff", TOOL_LCOV, TAKES_VALUE, SET_REFUSED},
    {"kernel-directory|k", TOOL_LCOV, TAKES_VALUE, SET_REFUSED},
    {"to-package", TOOL_LCOV, TAKES_VALUE, SET_REFUSED},
    {"from-package", TOOL_LCOV, TAKES_VALUE, SET_REFUSED},
    {"convert-filenames", TOOL_LCOV, MEANS_ON, SET_IGNORED},
    {"strip", TOOL_LCOV, TAKES_VALUE, SET_IGNORED},
    {"path", TOOL_LCOV, TAKES_VALUE, SET_IGNORED},

    {"output-filename|o", TOOL_GENINFO, TAKES_VALUE, SET_OUTPUT},
    {"external|e", TOOL_GENINFO, MEANS_ON, SET_EXTERNAL},
    {"no-external", TOOLS_CAPTURE, MEANS_OFF, SET_EXTERNAL},
    {"initial|i", TOOLS_CAPTURE, MEANS_ON, SET_INITIAL},
    {"test-name|t", TOOLS_CAPTURE, TAKES_VALUE, SET_TEST_NAME},
    {"base-directory|b", TOOLS_CAPTURE, TAKES_VALUE, SET_BASE_DIRECTORY},
    {"follow|f", TOOLS_CAPTURE, MEANS_ON, SET_FOLLOW},
    {"no-recursion", TOOLS_CAPTURE, MEANS_ON, SET_NO_RECURSION},
    {"no-markers", TOOLS_CAPTURE, MEANS_ON, SET_NO_MARKERS},
    {"gcov-tool", TOOLS_CAPTURE, TAKES_VALUE, SET_GCOV_TOOL},
    {"include", TOOLS_CAPTURE, TAKES_VALUE, SET_INCLUDE},
    {"exclude", TOOLS_CAPTURE, TAKES_VALUE, SET_EXCLUDE},
    {"checksum", TOOLS_CAPTURE, MEANS_ON, SET_IGNORED},
    {"no-checksum", TOOLS_CAPTURE, MEANS_ON, SET_IGNORED},
    {"compat", TOOLS_CAPTURE, TAKES_VALUE, SET_IGNORED},
    {"compat-libtool", TOOLS_CAPTURE, MEANS_ON, SET_IGNORED},
    {"no-compat-libtool", TOOLS_CAPTURE, MEANS_ON, SET_IGNORED},
    {"derive-func-data", TOOLS_CAPTURE, MEANS_ON, SET_IGNORED},
    {"debug", TOOLS_CAPTURE, MEANS_ON, SET_IGNORED},

    {"output-directory|o", TOOL_GENHTML, TAKES_VALUE, SET_OUTPUT},
    {"title|t", TOOL_GENHTML, TAKES_VALUE, SET_TITLE},
    {"prefix|p", TOOL_GENHTML, TAKES_VALUE, SET_PREFIX},
    {"baseline-file|b", TOOL_GENHTML, TAKES_VALUE, SET_BASELINE},
    {"no-sourceview", TOOL_GENHTML, MEANS_ON, SET_NO_SOURCE},
    {"function-coverage", TOOL_GENHTML, MEANS_ON, SET_HTML_FUNCTIONS},
    {"no-function-coverage", TOOL_GENHTML, MEANS_OFF, SET_HTML_FUNCTIONS},
    {"branch-coverage", TOOL_GENHTML, MEANS_ON, SET_HTML_BRANCHES},
    {"no-branch-coverage", TOOL_GENHTML, MEANS_OFF, SET_HTML_BRANCHES},
    {"demangle-cpp", TOOL_GENHTML, MAY_TAKE_ATTACHED, SET_IGNORED},
    {"precision", TOOL_GENHTML, TAKES_VALUE, SET_PRECISION},
    {"header-title", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"footer", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"description-file|d", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"keep-descriptions|k", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"css-file|c", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"num-spaces", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"no-prefix", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"show-details|s", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"frames|f", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"highlight", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"legend", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"html-prolog", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"html-epilog", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"html-extension", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"html-gzip", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"sort", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"no-sort", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"missed", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"dark-mode", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {0},
};

static const Flag flags_of_2[] = {
    {"function-coverage", TOOLS_CAPTURE, MEANS_ON, SET_FUNCTIONS},
    {"no-function-coverage", TOOLS_CAPTURE, MEANS_OFF, SET_FUNCTIONS},
    {"branch-coverage", TOOLS_CAPTURE, MEANS_ON, SET_BRANCHES},
    {"no-branch-coverage", TOOLS_CAPTURE, MEANS_OFF, SET_BRANCHES},
    {"mcdc-coverage", TOOLS_ALL, MEANS_ON, SET_CONDITIONS},
    {"all", TOOLS_CAPTURE, MEANS_ON, SET_UNRUN_TOO},
    {"build-directory", TOOLS_ALL, TAKES_VALUE, SET_BUILD_DIRECTORY},
    {"source-directory", TOOLS_ALL, TAKES_VALUE, SET_SOURCE_DIRECTORY},
    {"include", TOOL_GENHTML, TAKES_VALUE, SET_INCLUDE},
    {"exclude", TOOL_GENHTML, TAKES_VALUE, SET_EXCLUDE},
    {"omit-lines", TOOLS_ALL, TAKES_VALUE, SET_OMIT_LINES},
    {"erase-functions", TOOLS_ALL, TAKES_VALUE, SET_ERASE_FUNCTIONS},
    {"substitute", TOOLS_ALL, TAKES_VALUE, SET_SUBSTITUTE},
    {"filter", TOOLS_ALL, TAKES_VALUE, SET_FILTER},
    {"forget-test-names", TOOLS_ALL, MEANS_ON, SET_FORGET_TEST_NAMES},
    {"keep-going", TOOLS_ALL, MEANS_ON, SET_KEEP_GOING},
    {"parallel|j", TOOLS_ALL, MAY_TAKE_NUMBER, SET_JOBS},
    {"fail-under-lines", TOOL_GENINFO | TOOL_GENHTML, TAKES_VALUE, SET_FAIL_UNDER_LINES},
    {"fail-under-branches", TOOLS_ALL, TAKES_VALUE, SET_FAIL_UNDER_BRANCHES},
    {"diff-file", TOOL_GENHTML, TAKES_VALUE, SET_DIFF_FILE},
    {"merge-aliases|suppress-aliases", TOOL_GENHTML, MEANS_ON, SET_FOLD_INSTANCES},

    {"intersect", TOOL_LCOV, TAKES_VALUE, SET_REFUSED},
    {"subtract", TOOL_LCOV, TAKES_VALUE, SET_REFUSED},
    {"prune-tests", TOOL_LCOV, MEANS_ON, SET_REFUSED},
    {"map-functions", TOOL_LCOV, MEANS_ON, SET_REFUSED},
    {"resolve-script", TOOLS_ALL, TAKES_VALUE, SET_REFUSED},
    {"criteria-script", TOOLS_ALL, TAKES_VALUE, SET_REFUSED},
    {"unreachable-script", TOOLS_ALL, TAKES_VALUE, SET_REFUSED},
    {"select-script", TOOL_GENHTML, TAKES_VALUE, SET_REFUSED},
    {"new-file-as-baseline", TOOL_GENHTML, MEANS_ON, SET_REFUSED},

    {"verbose", TOOLS_ALL, MEANS_ON, SET_IGNORED},
    {"preserve|sort-input", TOOLS_ALL, MEANS_ON, SET_IGNORED},
    {"memory|tempdir|comment|expect-message-count", TOOLS_ALL, TAKES_VALUE, SET_IGNORED},
    {"version-script|context-script|history-script", TOOLS_ALL, TAKES_VALUE, SET_IGNORED},
    {"profile|msg-log", TOOLS_ALL, MAY_TAKE_ATTACHED, SET_IGNORED},
    {"demangle-cpp", TOOLS_CAPTURE, MAY_TAKE_ATTACHED, SET_IGNORED},
    {"large-file", TOOLS_CAPTURE, TAKES_VALUE, SET_IGNORED},
    {"debug|checksum|no-checksum|save|validate", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"flat|hierarchical|simplified-colors|sort-tables", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"show-navigation|show-proportion|show-noncode", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"synthesize-missing|elide-path-mismatch", TOOL_GENHTML, MEANS_ON, SET_IGNORED},
    {"show-owners|show-zero-columns", TOOL_GENHTML, MAY_TAKE_ATTACHED, SET_IGNORED},
    {"baseline-title|baseline-date|current-date", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"date-bins|date-labels", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {"annotate-script|simplify-script", TOOL_GENHTML, TAKES_VALUE, SET_IGNORED},
    {0},
};

static const Flag *const flag_tables[] = {flags_of_1_16, flags_of_2};

typedef struct {
    const Flag *flag;
    Str name;  /* in full */
    Str rival; /* another flag that fits as well */
} FlagMatch;

static FlagMatch find_in(const Flag *table, Tool tool, Str typed, bool whole) {
    FlagMatch match = {0};
    for (const Flag *flag = table; flag->names; flag++)
        for (Str rest = str_from(flag->names), name;
             (flag->tools & tool) && str_next_field(&rest, '|', &name);) {
            if (!str_equal_ignoring_case(whole ? name : str_take(name, typed.size), typed))
                continue;
            if (!match.flag)
                match = (FlagMatch){.flag = flag, .name = name};
            else if (match.flag != flag)
                match.rival = name;
        }
    return match;
}

static FlagMatch find_flag(Tool tool, Str typed) {
    FlagMatch match = {0};
    for (int whole = 1; whole >= 0 && typed.size > 0; whole--)
        for (size_t i = 0; i < COUNT_OF(flag_tables) && !match.flag; i++)
            match = find_in(flag_tables[i], tool, typed, whole);
    return match;
}

typedef struct {
    char **next, **end;
} Words;

static bool is_number(Str text) {
    uint64_t number;
    return str_to_u64(text, &number);
}

/* lcov 2 takes any next word. But 1.16 takes none, and its scripts put an input there. */
static bool is_optional_value(Tool tool, const char *word) {
    Str text = str_from(word);
    if (word[0] == '-' || tool == TOOL_LCOV)
        return word[0] != '-';
    bool is_input = is_folder(word) || strpbrk(word, "*?") || str_ends_with(text, STR(".info")) ||
                    (is_regular_file(word) && access(word, X_OK) != 0);
    return !is_input || str_ends_with(text, STR(".log")) || str_ends_with(text, STR(".json"));
}

/* NULL if the flag needs a value and has none, or the reverse. */
static const char *take_value(Tool tool, const Flag *flag, const char *attached, Words *words) {
    bool more = words->next < words->end;
    switch (flag->kind) {
    case TAKES_VALUE:
        return attached ? attached : more ? *words->next++ : NULL;
    case MAY_TAKE_NUMBER:
        return attached                                    ? attached
               : more && is_number(str_from(*words->next)) ? *words->next++
                                                           : "0";
    case MAY_TAKE_ATTACHED:
        words->next += !attached && more && is_optional_value(tool, *words->next);
        return "1";
    default:
        return attached ? NULL : flag->kind == MEANS_ON ? "1" : "0";
    }
}

static bool parse_flag(Settings *settings, const char *word, Words *words, Error *error) {
    Str typed = str_from(word + (word[1] == '-' ? 2 : 1)), attached = {0};
    if (!str_cut(typed, '=', &typed, &attached) && word[1] == 'j' &&
        is_number(str_drop(typed, 1))) {
        attached = str_drop(typed, 1);
        typed.size = 1;
    }
    FlagMatch match = find_flag(settings->tool, typed);
    if (!match.flag)
        return FAIL(error, "Unknown option: %.*s", STR_SHOWN(typed));
    if (match.rival.size > 0)
        return FAIL(error, "Option %.*s is ambiguous (%.*s, %.*s)", STR_SHOWN(typed),
                    STR_SHOWN(match.name), STR_SHOWN(match.rival));
    const char *value =
        take_value(settings->tool, match.flag,
                   strchr(word, '=') ? strchr(word, '=') + 1 : attached.data, words);
    if (!value)
        return FAIL(error, "Option %.*s %s an argument", STR_SHOWN(match.name),
                    match.flag->kind == TAKES_VALUE ? "requires" : "does not take");
    if (match.flag->setting == SET_REFUSED) {
        Str name = str_from(match.flag->names);
        name = str_take(name, str_find_byte(name, '|'));
        value = arena_format(&settings->arena, "--%.*s", STR_SHOWN(name)).data;
    }
    VECTOR_PUSH(&settings->values[match.flag->setting], value);
    return true;
}

bool settings_parse_flags(Settings *settings, int argc, char **argv, Error *error) {
    bool flags_ended = false;
    for (Words words = {argv + 1, argv + argc}; words.next < words.end;) {
        const char *word = *words.next++;
        if (flags_ended || word[0] != '-' || word[1] == '\0')
            VECTOR_PUSH(&settings->operands, word);
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else if (!parse_flag(settings, word, &words, error))
            return false;
    }
    return true;
}

static void list_name(Buffer *out, size_t *line_start, Str name) {
    enum { WIDTH = 76 };
    if (out->size - *line_start + name.size > WIDTH) {
        buffer_add_text(out, "\n ");
        *line_start = out->size;
    }
    buffer_add_text(out, name.size == 1 ? " -" : " --");
    buffer_add(out, name);
}

static void list_group(Buffer *out, Tool tool, const char *title, Setting first, Setting last) {
    buffer_format(out, "\n%s\n ", title);
    size_t line_start = out->size;
    for (size_t i = 0; i < COUNT_OF(flag_tables); i++)
        for (const Flag *flag = flag_tables[i]; flag->names; flag++)
            if ((flag->tools & tool) && flag->setting >= first && flag->setting <= last)
                for (Str rest = str_from(flag->names), name; str_next_field(&rest, '|', &name);)
                    list_name(out, &line_start, name);
    buffer_add_byte(out, '\n');
}

void settings_list_flags(Buffer *out, Tool tool) {
    list_group(out, tool, "Supported:", SET_HELP, SETTING_COUNT);
    list_group(out, tool, "Accepted, and ignored because no number depends on them:", SET_IGNORED,
               SET_IGNORED);
    list_group(out, tool, "Refused:", SET_REFUSED, SET_REFUSED);
}
