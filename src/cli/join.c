#include "cli/join.h"

#include "merge/join/join.h"
#include "model/symbol.h"

static const NoticeKind several_events = {
    "several-events", "the profile has several events, and only one is shown",
    "pick another with --event", true};

static const NoticeKind unmatched_samples = {
    "unmatched-samples", "some samples are in functions that the coverage does not have",
    "`covlap profile` on the same inputs lists them, with the likely reasons", true};

static const NoticeKind ambiguous_functions = {
    "ambiguous-functions", "sampled names fit several functions, so their samples count for none",
    "give perf.data or `perf script --no-demangle`, add --sample-lines, or narrow the coverage "
    "with --include",
    true};

static void notice_events(Run *run, const Profile *profile) {
    Buffer names = {0};
    profile_list_events(profile, &names);
    notices_add(run->notices, &several_events, 1, "the first of %s", buffer_text(&names));
    buffer_free(&names);
}

static void notice_unmatched(Run *run, const ProfileJoin *join) {
    Buffer text = {0};
    buffer_add_percent(&text, percent_of(join->matched, join->total), 1);
    buffer_add_text(&text, "% of the samples matched; the heaviest of the rest is ");
    for (size_t i = 0; i < join->unmatched.count; i++) {
        uint32_t function = join->unmatched.items[i].function;
        const FunctionMatch *match = &join->matches.items[function];
        Str symbol = name_str(join->profile->functions.items[function].symbol);
        if (i == 0) {
            symbol_demangle(&text, symbol, SYMBOL_BRIEF, NULL);
            notices_add(run->notices, &unmatched_samples, 1, "%.*s (%s)",
                        STR_SHOWN(buffer_str(&text)), match_kind_text(match->kind));
        }
        if (match->kind == UNMATCHED_AMBIGUOUS)
            notices_add(run->notices, &ambiguous_functions, 1, "%.*s", STR_SHOWN(symbol));
    }
    buffer_free(&text);
}

bool join_dataset(Run *run, const Dataset *dataset, ProfileJoin *join) {
    *join = (ProfileJoin){0};
    if (!dataset->profile)
        return true;
    const char *wanted = option_text(run->arguments, OPT_EVENT, NULL);
    const ProfileEvent *event = profile_find_event(dataset->profile, wanted, &run->error);
    if (!event)
        return false;
    if (!wanted && dataset->profile->events.count > 1)
        notice_events(run, dataset->profile);
    *join = join_profile(dataset, event);
    notice_unmatched(run, join);
    return true;
}
