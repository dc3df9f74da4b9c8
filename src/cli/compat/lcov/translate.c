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

/* Perl writes a group as $1 or \1, and may escape any other sign. */
static const char *keep_replacement(Job *job, Str written) {
    Buffer text = {0};
    for (size_t i = 0; i < written.size; i++) {
        bool escaped = written.data[i] == '\\' && i + 1 < written.size;
        i += escaped;
        if (escaped && (is_digit(written.data[i]) || written.data[i] == '$'))
            buffer_add_byte(&text, '$');
        buffer_add_byte(&text, written.data[i]);
    }
    const char *kept = arena_copy(&job->settings.arena, buffer_str(&text)).data;
    buffer_free(&text);
    return kept;
}

static bool add_substitution(Job *job, Str pattern, Str replacement, Str flags) {
    const char *text =
        arena_format(&job->settings.arena, "%s%.*s", str_contains(flags, STR("i")) ? "(?i)" : "",
                     (int)pattern.size, pattern.data)
            .data;
    Substitution rule = {regex_compile(text, job->run.notices, &job->run.error),
                         keep_replacement(job, replacement), str_contains(flags, STR("g"))};
    VECTOR_PUSH(&job->substitutions, rule);
    return rule.pattern != NULL;
}

/* "s#OLD#NEW#FLAGS", with any delimiter. */
static bool parse_substitution(Job *job, const char *text) {
    Str parts[2] = {{0}};
    const char *start = text[0] == 's' && text[1] ? text + 2 : "";
    size_t count = 0;
    for (const char *at = start; *at && count < COUNT_OF(parts); at += *at == '\\' && at[1] ? 2 : 1)
        if (*at == text[1]) {
            parts[count++] = str_between(start, at);
            start = at + 1;
        }
    if (count < COUNT_OF(parts) || start[strspn(start, "gi")] != '\0')
        return FAIL(
            &job->run.error,
            "covlap supports --substitute only as s#OLD#NEW#, with the flags g and i; not '%s'",
            text);
    return add_substitution(job, parts[0], parts[1], str_from(start));
}

bool job_compile_substitutions(Job *job) {
    const Settings *settings = &job->settings;
    Str adjust = str_from(setting_text(settings, SET_ADJUST_PATH, NULL));
    size_t arrow = str_find(adjust, STR("=>"));
    bool capturing = settings->tool == TOOL_GENINFO || setting_on(settings, SET_CAPTURE, false);
    bool ok = !capturing || adjust.size == 0 ||
              add_substitution(job, str_trim(str_take(adjust, arrow)),
                               str_trim(str_drop(str_drop(adjust, arrow), 2)), STR("g"));
    VECTOR_EACH (const char *const, text, &settings->values[SET_SUBSTITUTE])
        ok = ok && parse_substitution(job, *text);
    return ok;
}

static bool check_filters(const Settings *settings, Error *error) {
    static const char *const supported[] = {"",       "function",      "region",
                                            "branch", "branch_region", "exception"};
    VECTOR_EACH (const char *const, value, &settings->values[SET_FILTER])
        for (Str rest = str_from(*value), name; str_next_field(&rest, ',', &name);) {
            bool known = false;
            for (size_t i = 0; i < COUNT_OF(supported); i++)
                known |= str_equal_ignoring_case(str_trim(name), str_from(supported[i]));
            if (!known)
                return FAIL(error,
                            "covlap does not support --filter %.*s; it supports function, region, "
                            "branch, branch_region and exception",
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
    return check_filters(settings, error) &&
           job_forward(job, SET_OMIT_LINES, OPT_EXCLUDE_LINES, error) &&
           job_forward(job, SET_ERASE_FUNCTIONS, OPT_EXCLUDE_FUNCTIONS, error) &&
           job_forward(job, SET_SOURCE_DIRECTORY, OPT_SOURCE_DIR, error) &&
           job_forward(job, SET_BUILD_DIRECTORY, OPT_OBJECT_DIR, error) &&
           arguments_add(arguments, OPT_ROOT, job->folder, error) &&
           (!fold || arguments_add(arguments, OPT_FOLD_INSTANCES, NULL, error)) &&
           (jobs == 0 || jobs > PARALLEL_MAX_JOBS ||
            arguments_add(arguments, OPT_JOBS, setting_text(settings, SET_JOBS, NULL), error));
}
