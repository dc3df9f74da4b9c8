/* Periodic counters: series of values over time. Each recording has a clock of its own, so
 * recordings lie side by side and their values are never mixed. */
#ifndef COVLAP_MODEL_COUNTERS_H
#define COVLAP_MODEL_COUNTERS_H

#include "base/error.h"
#include "base/name.h"
#include "base/vector.h"
#include "model/dataset.h"

/* Readers refuse larger values and multipliers, so that every sum and rate stays finite. */
#define COUNTER_VALUE_LIMIT 1e100

typedef enum {
    COUNTER_DELTA,    /* a value is the amount since the counter's previous capture */
    COUNTER_ABSOLUTE, /* a value is a level */
} CounterKind;

typedef struct {
    uint64_t time_ns;
    double value; /* 0 if missing */
    bool missing;
    bool resumes; /* the counter was not selected for some time before this capture */
} CounterPoint;

typedef VECTOR(CounterPoint) CounterPoints;

/* Every name but `name` may be NULL. */
typedef struct {
    uint32_t id;
    const Name *name;
    const Name *scope; /* tells apart counters of one name: a core, a thread, a cgroup */
    const Name *unit, *description, *category, *device;
    CounterKind kind;
    bool stepped;         /* it holds its value between captures, and does not slide to the next */
    bool unsupported;     /* the machine has no such counter */
    CounterPoints points; /* ordered by time once finished */
} Counter;

/* Which counters are captured from now on, and how often. */
typedef struct {
    uint64_t period_ns;   /* 0: capture stopped */
    VECTOR(uint32_t) ids; /* empty if capture stopped */
    /* A selection carries no time. This is that of the first capture under it; if there is none,
     * that of the last one before it. */
    uint64_t time_ns;
    bool has_time;
} CounterSelection;

typedef struct {
    const Name *input;
    uint32_t part;            /* numbers the recordings of one input, from 0 */
    const Name *process;      /* may be NULL */
    bool counts_from_zero;    /* the first values cover the time since 0, and not an unknown span */
    VECTOR(Counter) counters; /* ordered by id once finished */
    VECTOR(CounterSelection) selections; /* in the order made */
} CounterRecording;

struct Counters {
    VECTOR(CounterRecording) recordings; /* ordered by input and part once finished */
};

/* The pointer is valid until the next recording is added. */
CounterRecording *counters_add_recording(Counters *counters, const Name *input);

/* Keeps the counters for which `keep` is true, and frees the others. */
void recording_retain(CounterRecording *recording,
                      bool (*keep)(const Counter *counter, void *context), void *context);

/* The time at which the recording starts, and that of its last capture. False without captures. */
bool recording_span(const CounterRecording *recording, uint64_t *start_ns, uint64_t *end_ns);

#endif
