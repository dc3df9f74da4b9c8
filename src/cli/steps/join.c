#include "cli/steps/join.h"

#include "base/path.h"
#include "merge/join/join.h"
#include "model/symbol_display.h"

static const NoticeKind unmatched_samples = {
    "unmatched-samples", "some samples are in functions that the coverage does not have",
    "`covlap profile` on the same inputs lists them, with the likely reasons", NOTICE_EXPECTED};

static const NoticeKind ambiguous_functions = {
    "ambiguous-functions", "sampled names fit several functions, so their samples count for none",
    "record a program built with -g, give perf.data or `perf script --no-demangle`, or narrow the "
    "coverage with --include",
    NOTICE_EXPECTED};

static const NoticeKind inferred_functions = {"inferred-functions",
                                              "sampled names fit several functions; the one in the "
                                              "file of their callers and callees was taken",
                                              "a program built with -g lets source lines decide",
                                              NOTICE_EXPECTED};

static const NoticeKind no_sample_lines = {
    "no-sample-lines", "samples in some programs have no source lines",
    "lines need the recorded build, with its debug information", NOTICE_EXPECTED};

static const NoticeKind edited_since_recording = {
    "edited-since-recording",
    "functions have changed since they were recorded, or may have, so their samples count for the "
    "function but for none of its lines",
    "record a build of today's source", NOTICE_EXPECTED};

static const NoticeKind moved_since_recording = {
    "moved-since-recording",
    "functions have moved in their files since they were recorded; their samples moved with them",
    NULL, NOTICE_EXPECTED};

static void notice_edits(Run *run, const ProfileJoin *join) {
    Buffer name = {0};
    for (size_t i = 0; i < join->matches.count; i++) {
        const FunctionMatch *match = &join->matches.items[i];
        if (!match->edited && !match->moved)
            continue;
        name.size = 0;
        symbol_add_display_name(&name, name_str(join->profile->functions.items[i].symbol));
        notices_add(run->notices, match->edited ? &edited_since_recording : &moved_since_recording,
                    1, "%.*s in %.*s", STR_SHOWN(buffer_str(&name)),
                    STR_SHOWN(path_base_name(name_str(match->place.path))));
    }
    buffer_free(&name);
}

static void notice_no_lines(Run *run, const Profile *profile) {
    Buffer why = {0};
    const char *remedy = profile_explain_no_lines(&why, profile);
    if (remedy)
        notices_add(run->notices, &no_sample_lines, 1, "%s; %s", buffer_text(&why), remedy);
    buffer_free(&why);
}

static void notice_inferred(Run *run, const ProfileJoin *join) {
    for (size_t i = 0; i < join->matches.count; i++) {
        const FunctionMatch *match = &join->matches.items[i];
        if (match->kind == MATCH_NEIGHBOURS && match->share != PROFILE_NONE)
            notices_add(run->notices, &inferred_functions, 1, "%.*s in %.*s",
                        STR_SHOWN(name_str(join->profile->functions.items[i].symbol)),
                        STR_SHOWN(join->shares.items[match->share].file->name));
    }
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
            symbol_add_display_name(&text, symbol);
            notices_add(run->notices, &unmatched_samples, 1, "%.*s (%s)",
                        STR_SHOWN(buffer_str(&text)), match_kind_text(match->kind));
        }
        if (match->kind == UNMATCHED_AMBIGUOUS)
            notices_add(run->notices, &ambiguous_functions, 1, "%.*s", STR_SHOWN(symbol));
    }
    buffer_free(&text);
}

static bool join_event(Run *run, const Profile *profile, const Coverage *coverage,
                       ProfileJoin *join) {
    *join = (ProfileJoin){0};
    if (!profile)
        return true;
    const ProfileEvent *event = profile_choose_event(
        profile, option_text(run->arguments, OPT_EVENT, NULL), run->notices, &run->error);
    if (event)
        *join = join_profile(profile, event, coverage, run->sources);
    notice_no_lines(run, profile);
    notice_inferred(run, join);
    notice_edits(run, join);
    return event != NULL;
}

bool join_quietly(Run *run, const Dataset *dataset, ProfileJoin *join) {
    return join_event(run, dataset->profile, &dataset->coverage, join);
}

bool join_inputs(Run *run, const Profile *profile, const Coverage *coverage, ProfileJoin *join) {
    if (!join_event(run, profile, coverage, join))
        return false;
    notice_unmatched(run, join);
    return true;
}

bool join_dataset(Run *run, const Dataset *dataset, ProfileJoin *join) {
    return join_inputs(run, dataset->profile, &dataset->coverage, join);
}

ProfileJoin join_for_places(Run *run, const Profile *profile, const ProfileEvent *event,
                            const Dataset *linked) {
    static const Coverage none = {0};
    return join_profile(profile, event, linked ? &linked->coverage : &none, run->sources);
}
