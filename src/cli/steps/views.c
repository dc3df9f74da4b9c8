#include "cli/steps/views.h"

static const NoticeKind nothing_in_view = {
    "no-samples-shown", "--focus and --ignore leave no samples",
    "they match mangled and demangled function names; see `covlap profile` without them",
    NOTICE_ODD};

bool profile_view_build(Run *run, const ProfileJoin *join, CallView *view) {
    const Arguments *arguments = run->arguments;
    CallViewOptions options = {.threads = option_given(arguments, OPT_THREADS),
                               .duration_ns = (double)option_quantity(arguments, OPT_DURATION),
                               .notices = run->notices};
    Regex *focus = NULL, *ignore = NULL;
    bool ok = regex_compile_any(&arguments->values[OPT_FOCUS], run->notices, &focus, &run->error) &&
              regex_compile_any(&arguments->values[OPT_IGNORE], run->notices, &ignore, &run->error);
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
    return ok;
}

bool counters_view(Run *run, const Counters *counters, CounterView *view) {
    if (!counter_view_select(view, counters, &run->arguments->values[OPT_COUNTER], &run->error))
        return false;
    uint64_t period_ns = option_quantity(run->arguments, OPT_RESAMPLE);
    if (period_ns > 0)
        counter_view_resample(view, period_ns, run->notices);
    return true;
}
