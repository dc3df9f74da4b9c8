#include "read/profile_reader.h"

static const NoticeKind no_samples = {"no-samples", "a profile holds no samples",
                                      "record for longer, or sample more often",
                                      NOTICE_FAILS_GROWTH_GATE};

bool profile_hand_over(Reading *reading, Profile *profile, bool ok, Error *error) {
    if (ok && profile->frames.count > 0 && profile->events.count > 0)
        return reading->sink->add_profile(reading->sink, profile, error);
    if (ok)
        notices_add(reading->notices, &no_samples, 1, "%s", input_name(reading->input));
    profile_free(profile);
    return ok;
}

bool profile_check_line_ends(Input *input, Error *error) {
    Str head = input_peek(input, FORMAT_HEAD_BYTES);
    Str first_line = str_trim(str_take(head, str_find_byte(head, '\n')));
    return str_find_byte(first_line, '\r') == STR_NOT_FOUND ||
           FAIL(error, "%s:1: a carriage return inside a line; lines must end in LF or CRLF",
                input_name(input));
}
