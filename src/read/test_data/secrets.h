/* Keeps passwords and tokens out of stored tests, which get published. */
#ifndef COVLAP_READ_TEST_DATA_SECRETS_H
#define COVLAP_READ_TEST_DATA_SECRETS_H

#include "read/test_data/format.h"

#define SECRET_MASK "***"

/* The values that are known to be secret. A zeroed one is empty. */
typedef struct {
    VECTOR(Str) values; /* borrowed */
} Secrets;

/* Adds those in this process's environment. */
void secrets_learn_environment(Secrets *secrets);
/* Adds those that text gives away: after a secret name, or as the password of a URL. A NUL ends a
 * word of a command. */
void secrets_learn(Secrets *secrets, Str text);
void secrets_free(Secrets *secrets);

/* Both give the text itself if it has no secret. The first is for names from the sources, in which
 * `token=word` is just a name: it masks only known values, and none that may be a common word. */
Str secrets_mask_known(const Secrets *secrets, Str text, Arena *arena);
Str secrets_mask(const Secrets *secrets, Str text, Arena *arena);

/* Masks all that may be shown of a test, with what its own command and variables give away too. */
void test_file_mask(TestFile *file, const Secrets *known, Arena *arena);

#endif
