"""Recordings that perf makes now.

Chance decides which addresses they sample, and the machine how much code runs between two samples.
So a test of one may say only what holds for any addresses, and its program spins for a time on the
processor, not for a number of rounds. Tests of exact figures write theirs, with perf_data.py.
"""

from support import missing, need, run

# SPIN(name) defines a function that takes so many milliseconds, nearly all in its own code.
SPIN = r"""
#include <time.h>
static volatile long spun;
static long used_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
#define SPIN(name) void name(long ms) { \
    for (long last = used_ms(), now; ms > 0; ms -= (now = used_ms()) > last, last = now) \
        for (long i = 0; i < 200000; i++) spun += i; }
"""


def record_with_perf(folder, *arguments, cwd=None):
    """Writes perf.data into the folder, which is also the home of perf's cache and settings."""
    command = (need("perf"), "record", "-o", folder / "perf.data", *arguments)
    result = run(*command, cwd=cwd or folder, env={"HOME": str(folder)}, status=None)
    if result.returncode != 0:
        missing(f"perf cannot record here: {result.stderr}")
    return result
