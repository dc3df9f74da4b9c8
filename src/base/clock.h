/* For time limits and progress. */
#ifndef COVLAP_BASE_CLOCK_H
#define COVLAP_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* From no particular start; it never goes back. */
static inline int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#endif
