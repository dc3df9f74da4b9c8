#include "cli/steps/profile.h"

#include "cli/options/quantity.h"

static const NoticeKind nothing_in_view = {
    "no-samples-shown", "--focus and --ignore leave no samples",
    "they match mangled and demangled function names; see `covlap profile` without them", false};

Status profile_view_build(Run *run, const ProfileJoin *join, CallView *view) {
    const Arguments *arguments = run->arguments;
    CallViewOptions options = {.threads = option_given(arguments, OPT_THREADS),
                               .notices = run->notices};
    const char *duration = option_text(arguments, OPT_DURATION, NULL);
    uint64_t duration_ns = 0;
    if (duration && !parse_duration(str_from(duration), 1e9, &duration_ns))
        return run_usage(run, "--duration takes a time above 0, such as 100ms or 2.5s, not \"%s\"",
                         duration);
    options.duration_ns = (double)duration_ns;
    Regex *focus = NULL, *ignore = NULL;
    bool ok = regex_compile_any(&arguments->values[OPT_FOCUS], &focus, &run->error) &&
              regex_compile_any(&arguments->values[OPT_IGNORE], &ignore, &run->error);
    if (ok) {
        options.focus = focus;
        options.ignore = ignore;
        *view = call_view_build(join, options);
        if (view->nodes.count == 0 && (focus || ignore))
            notices_add(run->notices, &nothing_in_view, 1, "%s",
                        option_text(arguments, focus ? OPT_FOCUS : OPT_IGNORE, ""));
    }
    regex_free(focus);
    regex_free(ignore);
    return ok ? STATUS_DONE : STATUS_USAGE;
}
