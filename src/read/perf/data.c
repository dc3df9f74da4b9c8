/* Reads perf.data in two passes: first all that says what was where, then the samples. */
#include <inttypes.h>

#include "read/formats.h"
#include "read/perf/samples.h"
#include "read/perf/tool.h"
#include "read/profile_reader.h"

static const NoticeKind lost_samples = {
    "lost-samples", "perf could not keep up and lost samples, so shares may be off",
    "record with a larger buffer (-m 1024), or less often (-F)", NOTICE_FAILS_GROWTH_GATE};
static const NoticeKind few_lost_samples = {
    "few-lost-samples", "perf lost under 1% of the samples, which hardly changes the shares", NULL,
    NOTICE_EXPECTED};

typedef struct {
    Recording recording;
    Processes *processes;
    uint64_t records, samples;
    /* The kernel reports a loss at once, and perf may add the totals when it stops. */
    uint64_t lost_records, lost_samples;
} FirstPass;

static const char *visit_record(void *context, const Record *record) {
    enum { DROPPED_BY_FILTER = 1 << 15 };
    FirstPass *pass = context;
    pass->records++;
    if (record->type == RECORD_SAMPLE) {
        pass->samples++;
        return NULL;
    }
    Bytes body = {.rest = record->body};
    if (record->type == RECORD_LOST) {
        bytes_take(&body, 1, 8); /* the event */
        pass->lost_records = saturating_add(pass->lost_records, bytes_number(&body, 8));
    } else if (record->type == RECORD_LOST_SAMPLES && !(record->flags & DROPPED_BY_FILTER)) {
        pass->lost_samples = saturating_add(pass->lost_samples, bytes_number(&body, 8));
    }
    const char *fault = recording_add_record(&pass->recording, record);
    return fault ? fault : processes_add_record(pass->processes, record, pass->records);
}

static bool read_samples(FirstPass *pass, Profile *profile, Error *error) {
    Recording *recording = &pass->recording;
    const Reading *reading = recording->reading;
    uint64_t lost = GREATER(pass->lost_records, pass->lost_samples);
    if (lost > 0)
        notices_add(reading->notices,
                    lost < pass->samples / 100 ? &few_lost_samples : &lost_samples, 1,
                    "%s: %" PRIu64 " lost, %" PRIu64 " kept", input_name(reading->input), lost,
                    pass->samples);
    bool timed = processes_finish(pass->processes);
    const char *reason = recording_needs_perf(recording);
    return reason ? perf_tool_read(reading, &recording->hints, reason, profile, error)
                  : samples_read(recording, pass->processes, timed, profile, error);
}

static bool read_perf_data(Reading *reading, Error *error) {
    FirstPass pass = {0};
    pass.processes = processes_new(&pass.recording);
    Profile *profile = profile_new();
    bool ok = recording_open(&pass.recording, reading, error) &&
              recording_each_record(&pass.recording, visit_record, &pass, error) &&
              read_samples(&pass, profile, error);
    processes_free(pass.processes);
    recording_close(&pass.recording);
    return profile_hand_over(reading, profile, ok, error);
}

static bool recognise_perf_data(Str head) {
    return str_starts_with(head, STR("PERFILE2")) || str_starts_with(head, STR("2ELIFREP"));
}

const InputFormat perf_data_format = {"perf-data", NULL, recognise_perf_data, read_perf_data, NULL};
