/* .lcovrc and --rc: "key = value" lines with # comments. Real files hold keys of every version and
 * invented ones, so that an unknown key is passed over. */
#include <unistd.h>

#include "base/input.h"
#include "cli/compat/lcov/settings.h"

enum { MAX_NESTED_FILES = 8 };

typedef struct {
    const char *names; /* the old spelling first */
    Setting setting;
} Key;

static const Key keys[] = {
    {"lcov_branch_coverage|branch_coverage", SET_BRANCHES},
    {"lcov_function_coverage|function_coverage", SET_FUNCTIONS},
    {"genhtml_branch_coverage", SET_HTML_BRANCHES},
    {"genhtml_function_coverage", SET_HTML_FUNCTIONS},
    {"mcdc_coverage", SET_CONDITIONS},
    {"geninfo_no_exception_branch|no_exception_branch", SET_NO_EXCEPTION_BRANCHES},
    {"geninfo_external", SET_EXTERNAL},
    {"geninfo_gcov_tool", SET_GCOV_TOOL},
    {"geninfo_adjust_src_path", SET_ADJUST_PATH},
    {"geninfo_capture_all", SET_UNRUN_TOO},
    {"geninfo_follow_symlinks", SET_FOLLOW},
    {"lcov_excl_line", SET_MARKER + MARKER_LINE},
    {"lcov_excl_start", SET_MARKER + MARKER_START},
    {"lcov_excl_stop", SET_MARKER + MARKER_STOP},
    {"lcov_excl_br_line", SET_MARKER + MARKER_BRANCH_LINE},
    {"lcov_excl_br_start", SET_MARKER + MARKER_BRANCH_START},
    {"lcov_excl_br_stop", SET_MARKER + MARKER_BRANCH_STOP},
    {"lcov_excl_exception_br_line", SET_MARKER + MARKER_EXCEPTION_LINE},
    {"lcov_excl_exception_br_start", SET_MARKER + MARKER_EXCEPTION_START},
    {"lcov_excl_exception_br_stop", SET_MARKER + MARKER_EXCEPTION_STOP},
    {"include", SET_INCLUDE},
    {"exclude", SET_EXCLUDE},
    {"omit_lines", SET_OMIT_LINES},
    {"erase_functions", SET_ERASE_FUNCTIONS},
    {"substitute", SET_SUBSTITUTE},
    {"filter", SET_FILTER},
    {"merge_function_aliases|suppress_function_aliases", SET_FOLD_INSTANCES},
    {"source_directory", SET_SOURCE_DIRECTORY},
    {"build_directory", SET_BUILD_DIRECTORY},
    {"forget_testcase_names", SET_FORGET_TEST_NAMES},
    {"ignore_errors", SET_IGNORE_ERRORS},
    {"parallel", SET_JOBS},
    {"lcov_fail_under_lines|fail_under_lines", SET_FAIL_UNDER_LINES},
    {"fail_under_branches", SET_FAIL_UNDER_BRANCHES},
    {"lcov_list_full_path", SET_LIST_FULL_PATH},
    {"lcov_list_width", SET_LIST_WIDTH},
    {"lcov_list_truncate_max", SET_LIST_TRUNCATE},
    {"genhtml_no_source", SET_NO_SOURCE},
    {"genhtml_precision", SET_PRECISION},
    {"genhtml_med_limit", SET_MEDIUM_LIMIT},
    {"genhtml_hi_limit", SET_HIGH_LIMIT},
    {"config_file", SET_CONFIG_FILE},
    {"resolve_script|criteria_script|select_script|unreachable_script", SET_REFUSED},
    {"case_insensitive|filter_bitwise_conditional", SET_REFUSED},
};

static Setting setting_of_key(Str typed) {
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (Str rest = str_from(keys[i].names), name; str_next_field(&rest, '|', &name);)
            if (str_equal_ignoring_case(name, typed))
                return keys[i].setting;
    return SET_IGNORED;
}

static bool read_file(Settings *settings, const char *path, int depth, Error *error);

static const char *expand_variables(Settings *settings, Str value) {
    Buffer text = {0};
    for (size_t at; (at = str_find(value, STR("$ENV{"))) != STR_NOT_FOUND;) {
        Str name, rest;
        if (!str_cut(str_drop(value, at + strlen("$ENV{")), '}', &name, &rest))
            break;
        const char *found = getenv(arena_copy(&settings->arena, name).data);
        if (!found) {
            tool_warn(settings->tool, "a setting is ignored, as $ENV{%.*s} is not set",
                      STR_SHOWN(name));
            buffer_free(&text);
            return NULL;
        }
        buffer_add(&text, str_take(value, at));
        buffer_add_text(&text, found);
        value = rest;
    }
    buffer_add(&text, value);
    const char *kept = arena_copy(&settings->arena, buffer_str(&text)).data;
    buffer_free(&text);
    return kept;
}

static bool apply(Settings *settings, Str key, Str value, int depth, Error *error) {
    Setting setting = setting_of_key(str_trim(key));
    const char *text = expand_variables(settings, str_trim(value));
    if (!text)
        return true;
    if (settings->tool != TOOL_LCOV && str_equal(str_trim(key), STR("lcov_fail_under_lines")))
        return true;
    if (setting == SET_CONFIG_FILE)
        return read_file(settings, text, depth + 1, error);
    if (setting == SET_REFUSED && (text[0] == '\0' || strcmp(text, "0") == 0))
        return true;
    VECTOR_PUSH(&settings->values[setting],
                setting == SET_REFUSED ? arena_copy(&settings->arena, str_trim(key)).data : text);
    return true;
}

static bool read_line(Settings *settings, Input *input, Str line, int depth, Error *error) {
    Str key, value;
    line = str_trim(str_take(line, str_find_byte(line, '#')));
    if (str_cut(line, '=', &key, &value))
        return apply(settings, key, value, depth, error);
    if (line.size > 0)
        tool_warn(settings->tool, "malformed statement in line %llu of configuration file %s",
                  (unsigned long long)input_line_number(input), input_name(input));
    return true;
}

static bool read_file(Settings *settings, const char *path, int depth, Error *error) {
    if (depth > MAX_NESTED_FILES)
        return FAIL(error, "%s: configuration files nest more than %d deep", path,
                    MAX_NESTED_FILES);
    Input *input = input_open(path, error);
    if (!input) {
        tool_warn(settings->tool, "cannot read configuration file %s", path);
        return true;
    }
    bool ok = true;
    for (Str line; ok && input_next_plain_line(input, &line);)
        ok = read_line(settings, input, line, depth, error);
    return input_finish(input, ok, error);
}

static bool read_default_file(Settings *settings, Error *error) {
    const char *home = getenv("HOME");
    const char *paths[] = {home ? arena_format(&settings->arena, "%s/.lcovrc", home).data : "",
                           "/etc/lcovrc", "/usr/local/etc/lcovrc"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (access(paths[i], R_OK) == 0)
            return read_file(settings, paths[i], 0, error);
    return true;
}

static bool read_configured(Settings *settings, const TextList *files, const TextList *overrides,
                            Error *error) {
    if (files->count == 0 && !read_default_file(settings, error))
        return false;
    VECTOR_EACH (const char *const, path, files)
        if (!read_file(settings, *path, 0, error))
            return false;
    VECTOR_EACH (const char *const, override, overrides) {
        Str key, value;
        if (!str_cut(str_from(*override), '=', &key, &value))
            return FAIL(error, "--rc %s: expected KEY=VALUE", *override);
        if (!apply(settings, key, value, 0, error))
            return false;
    }
    return true;
}

bool settings_read_configuration(Settings *settings, Error *error) {
    TextList flags[SETTING_COUNT];
    memcpy(flags, settings->values, sizeof flags);
    memset(settings->values, 0, sizeof flags);
    bool ok = read_configured(settings, &flags[SET_CONFIG_FILE], &flags[SET_RC], error);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        VECTOR_APPEND(&settings->values[i], flags[i].items, flags[i].count);
        VECTOR_FREE(&flags[i]);
    }
    const char *refused = setting_text(settings, SET_REFUSED, NULL);
    return ok && (!refused || FAIL(error, "covlap does not support %s", refused));
}
