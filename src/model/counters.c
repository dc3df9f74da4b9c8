#include "model/counters.h"

#include "base/number.h"

CounterRecording *counters_add_recording(Counters *counters, const Name *input) {
    CounterRecording recording = {.input = input, .part = (uint32_t)counters->recordings.count};
    VECTOR_PUSH(&counters->recordings, recording);
    return &VECTOR_LAST(&counters->recordings);
}

void recording_retain(CounterRecording *recording,
                      bool (*keep)(const Counter *counter, void *context), void *context) {
    size_t kept = 0;
    VECTOR_EACH (Counter, counter, &recording->counters) {
        if (keep(counter, context))
            recording->counters.items[kept++] = *counter;
        else
            VECTOR_FREE(&counter->points);
    }
    recording->counters.count = kept;
}

bool recording_span(const CounterRecording *recording, uint64_t *start_ns, uint64_t *end_ns) {
    bool captured = false;
    *start_ns = recording->counts_from_zero ? 0 : UINT64_MAX;
    *end_ns = 0;
    VECTOR_EACH (const Counter, counter, &recording->counters) {
        if (counter->points.count == 0)
            continue;
        captured = true;
        *start_ns = LESSER(*start_ns, counter->points.items[0].time_ns);
        *end_ns = GREATER(*end_ns, VECTOR_LAST(&counter->points).time_ns);
    }
    return captured;
}

bool counters_merge(Counters *into, Counters *from, Error *error) {
    (void)error;
    VECTOR_APPEND(&into->recordings, from->recordings.items, from->recordings.count);
    from->recordings.count = 0;
    counters_free(from);
    return true;
}

static int compare_points(const void *left, const void *right) {
    const CounterPoint *a = left, *b = right;
    int order = ORDER_OF(a->time_ns, b->time_ns);
    order = order ? order : ORDER_OF(b->resumes, a->resumes);
    return order ? order : ORDER_OF(a->value, b->value);
}

static void order_points(CounterPoints *points) {
    for (size_t i = 1; i < points->count; i++) {
        if (points->items[i].time_ns < points->items[i - 1].time_ns) {
            VECTOR_SORT(points, compare_points);
            return;
        }
    }
}

static uint64_t first_time(const Counter *counter) {
    return counter->points.count > 0 ? counter->points.items[0].time_ns : UINT64_MAX;
}

/* An id recurs only where a later directory gave it to another counter. */
static int compare_counters(const void *left, const void *right) {
    const Counter *a = left, *b = right;
    int order = ORDER_OF(a->id, b->id);
    order = order ? order : ORDER_OF(first_time(a), first_time(b));
    return order ? order : name_compare(a->name, b->name);
}

static int compare_recordings(const void *left, const void *right) {
    const CounterRecording *a = left, *b = right;
    int order = name_compare(a->input, b->input);
    return order ? order : ORDER_OF(a->part, b->part);
}

void counters_finish(Counters *counters) {
    VECTOR_EACH (CounterRecording, recording, &counters->recordings) {
        VECTOR_EACH (Counter, counter, &recording->counters)
            order_points(&counter->points);
        VECTOR_SORT(&recording->counters, compare_counters);
    }
    VECTOR_SORT(&counters->recordings, compare_recordings);
}

void counters_free(Counters *counters) {
    if (!counters)
        return;
    VECTOR_EACH (CounterRecording, recording, &counters->recordings) {
        VECTOR_EACH (Counter, counter, &recording->counters)
            VECTOR_FREE(&counter->points);
        VECTOR_EACH (CounterSelection, selection, &recording->selections)
            VECTOR_FREE(&selection->ids);
        VECTOR_FREE(&recording->counters);
        VECTOR_FREE(&recording->selections);
    }
    VECTOR_FREE(&counters->recordings);
    free(counters);
}
