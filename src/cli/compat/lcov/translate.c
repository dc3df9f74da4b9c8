/* The settings that all three tools share, as covlap's own options. */
#include "base/path.h"
#include "cli/compat/lcov/job.h"

bool job_forward(Job *job, Setting setting, OptionId option, Error *error) {
    VECTOR_EACH (const char *const, value, &job->settings.values[setting])
        if (!arguments_add(&job->arguments, option, *value, error))
            return false;
    return true;
}

const char *job_absolute(Job *job, const char *path) {
    Buffer scratch = {0};
    Str absolute = path_normalise(&scratch, str_from(job->folder), str_from(path));
    const char *kept = arena_copy(&job->settings.arena, absolute).data;
    buffer_free(&scratch);
    return kept;
}

/* Of lcov's regular expressions on paths, covlap takes those that are just leading folders. */
static bool map_path(Job *job, Str pattern, Str replacement, const char *written, Error *error) {
    Buffer map = {0};
    str_strip_prefix(&pattern, STR("^"));
    bool plain = str_starts_with(pattern, STR("/")) || str_starts_with(pattern, STR("\\/"));
    for (size_t i = 0; i < pattern.size; i++) {
        bool escaped = pattern.data[i] == '\\' && i + 1 < pattern.size;
        i += escaped;
        plain &= escaped ? strchr("/.+-", pattern.data[i]) != NULL
                         : strchr("\\^$*+?()[]{}|=", pattern.data[i]) == NULL;
        buffer_add_byte(&map, pattern.data[i]);
    }
    buffer_add_byte(&map, '=');
    for (size_t i = 0; i < replacement.size; i++) {
        plain &= replacement.data[i] != '$';
        if (replacement.data[i] != '\\')
            buffer_add_byte(&map, replacement.data[i]);
    }
    const char *value = arena_copy(&job->settings.arena, buffer_str(&map)).data;
    buffer_free(&map);
    return plain ? arguments_add(&job->arguments, OPT_PATH_MAP, value, error)
                 : FAIL(error, "covlap supports %s only to replace leading folders", written);
}

/* "s#OLD#NEW#", with any delimiter. */
static bool translate_substitution(Job *job, const char *text, Error *error) {
    Str parts[2] = {{0}};
    const char *start = text[0] == 's' && text[1] ? text + 2 : "";
    size_t count = 0;
    for (const char *at = start; *at && count < COUNT_OF(parts); at += *at == '\\' && at[1] ? 2 : 1)
        if (*at == text[1]) {
            parts[count++] = str_between(start, at);
            start = at + 1;
        }
    bool whole = count == COUNT_OF(parts) && (!*start || strcmp(start, "g") == 0);
    return map_path(job, whole ? parts[0] : STR(""), parts[1],
                    arena_format(&job->settings.arena, "--substitute '%s'", text).data, error);
}

static bool translate_paths(Job *job, Error *error) {
    const Settings *settings = &job->settings;
    VECTOR_EACH (const char *const, text, &settings->values[SET_SUBSTITUTE])
        if (!translate_substitution(job, *text, error))
            return false;
    Str adjust = str_from(setting_text(settings, SET_ADJUST_PATH, NULL));
    size_t arrow = str_find(adjust, STR("=>"));
    bool capturing = settings->tool == TOOL_GENINFO || setting_on(settings, SET_CAPTURE, false);
    return !capturing || adjust.size == 0 ||
           map_path(job, str_trim(str_take(adjust, arrow)),
                    str_trim(str_drop(str_drop(adjust, arrow), 2)), "geninfo_adjust_src_path",
                    error);
}

static bool check_filters(const Settings *settings, Error *error) {
    static const char *const supported[] = {"", "function", "region", "branch_region", "exception"};
    VECTOR_EACH (const char *const, value, &settings->values[SET_FILTER])
        for (Str rest = str_from(*value), name; str_next_field(&rest, ',', &name);) {
            bool known = false;
            for (size_t i = 0; i < COUNT_OF(supported); i++)
                known |= str_equal_ignoring_case(str_trim(name), str_from(supported[i]));
            if (!known)
                return FAIL(error,
                            "covlap does not support --filter %.*s; it supports function, region, "
                            "branch_region and exception",
                            STR_SHOWN(str_trim(name)));
        }
    return true;
}

bool job_translate(Job *job, Error *error) {
    const Settings *settings = &job->settings;
    Arguments *arguments = &job->arguments;
    uint64_t jobs = 0;
    str_to_u64(str_from(setting_text(settings, SET_JOBS, "0")), &jobs);
    bool fold = setting_on(settings, SET_FOLD_INSTANCES, false) ||
                setting_lists(settings, SET_FILTER, "function");
    return check_filters(settings, error) && translate_paths(job, error) &&
           job_forward(job, SET_OMIT_LINES, OPT_EXCLUDE_LINES, error) &&
           job_forward(job, SET_ERASE_FUNCTIONS, OPT_EXCLUDE_FUNCTIONS, error) &&
           job_forward(job, SET_SOURCE_DIRECTORY, OPT_SOURCE_DIR, error) &&
           job_forward(job, SET_BUILD_DIRECTORY, OPT_OBJECT_DIR, error) &&
           arguments_add(arguments, OPT_ROOT, job->folder, error) &&
           (!fold || arguments_add(arguments, OPT_FOLD_INSTANCES, NULL, error)) &&
           (jobs == 0 || jobs > PARALLEL_MAX_JOBS ||
            arguments_add(arguments, OPT_JOBS, setting_text(settings, SET_JOBS, NULL), error));
}
