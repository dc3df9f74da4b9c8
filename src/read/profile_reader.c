#include "read/profile_reader.h"

static const NoticeKind no_samples = {"no-samples", "a profile holds no samples",
                                      "record for longer, or sample more often", false};

bool profile_hand_over(Reading *reading, Profile *profile, bool ok, Error *error) {
    if (ok && profile->frames.count > 0 && profile->events.count > 0)
        return reading->sink->add_profile(reading->sink, profile, error);
    if (ok)
        notices_add(reading->notices, &no_samples, 1, "%s", input_name(reading->input));
    profile_free(profile);
    return ok;
}
