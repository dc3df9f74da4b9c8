/* What the readers of sampled stacks share. */
#ifndef COVLAP_READ_PROFILE_READER_H
#define COVLAP_READ_PROFILE_READER_H

#include "model/profile.h"
#include "read/reader.h"

/* Refuses text whose lines end in a lone CR, which would pass for one long stack. */
bool profile_check_line_ends(Input *input, Error *error);

/* Takes the profile. If the reading went `ok`, the sink gets it, or a notice says that it holds no
 * samples. Returns whether all is well. */
bool profile_hand_over(Reading *reading, Profile *profile, bool ok, Error *error);

#endif
