/* Reads a test's standard output on its way to whoever asked for it. A test that speaks TAP may
 * fail with status 0, and covlap cannot know which runner reads it. */
#ifndef COVLAP_RUN_LISTENER_H
#define COVLAP_RUN_LISTENER_H

#include "run/process.h"

typedef struct Listener Listener;

/* False for a terminal and /dev/null, where covlap cannot listen either. */
bool output_has_reader(void);

/* It may give the launch other descriptors. NULL if it cannot listen. */
Listener *listener_open(Launch *launch);
/* Once the command has ended. Gives the flags for its test: TEST_OUTPUT_SEEN, and with that perhaps
 * TEST_JUDGED_BY_OUTPUT and TEST_PRINTED_FAILURE. It takes NULL. */
uint64_t listener_close(Listener *listener);

#endif
