/* A perf.data file: what its header says, and its records.
 *
 *     "PERFILE2", the header's size, and where the events and the records lie
 *     the records: a type, flags and a size, then a body
 *     feature sections: the events' names, the build ids, the kernel's release, ...
 *
 * What `perf record -o -` writes has only the first two words, and says the rest in records.
 * `perf record --threads` keeps more records in the files data.0, data.1, ... beside the header,
 * and `perf record -z` packs records into others with zstd. */
#ifndef COVLAP_READ_PERF_RECORDING_H
#define COVLAP_READ_PERF_RECORDING_H

#include "base/arena.h"
#include "base/map.h"
#include "read/perf/copies.h"

/* The kernel's types of record, and from 64 on perf's own. */
enum {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_KSYMBOL = 17,
    RECORD_LAST_OF_KERNEL = 21,
    RECORD_HEADER_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_LAST_OF_PERF = 86,
};

/* The fields that an event's samples have. */
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDR = 1 << 3,
    SAMPLE_READ = 1 << 4,
    SAMPLE_CALLCHAIN = 1 << 5,
    SAMPLE_ID = 1 << 6,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_RAW = 1 << 10,
    SAMPLE_BRANCH_STACK = 1 << 11,
    SAMPLE_REGS_USER = 1 << 12,
    SAMPLE_STACK_USER = 1 << 13,
    SAMPLE_IDENTIFIER = 1 << 16,
    SAMPLE_FIRST_UNKNOWN = 1 << 25,
};

/* What SAMPLE_READ holds. */
enum {
    READ_TIMES = 1 << 0 | 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,
    READ_FIRST_UNKNOWN = 1 << 5,
};

/* The low bits of a record's flags: whose code it is about. */
enum { MODE_MASK = 7, MODE_KERNEL = 1, MODE_USER = 2, MODE_OTHER = 3 };

typedef struct {
    const Name *name;
    uint64_t fields, read_format;
    uint64_t period; /* of samples that state none */
    bool inherited;  /* by new threads, each of which counts by itself */
    bool ids_on_all; /* other records end in a sample's thread, time and id */
    bool has_user_chains;
    const char *needs_perf; /* what it uses that only perf can decode; or NULL */
} RecordedEvent;

typedef struct {
    uint32_t type;
    uint16_t flags;
    Str body;
} Record;

/* Some of the records. */
typedef struct {
    const char *path; /* NULL if they lie in Recording.bytes */
    uint64_t begin, end;
} RecordRange;

typedef struct {
    const Reading *reading;
    Str bytes; /* all of an input that cannot be read twice */
    VECTOR(RecordedEvent) events;
    Map event_by_id;
    VECTOR(RecordRange) ranges;
    Str architecture;
    ProgramHints hints;
    const char *needs_perf; /* as for an event */
    Arena arena;
} Recording;

/* Reads the header. The reading is borrowed. Close it even after a failure. */
bool recording_open(Recording *recording, const Reading *reading, Error *error);
void recording_close(Recording *recording);

/* NULL if the range's file cannot be opened. */
Input *recording_open_range(const Recording *recording, RecordRange range, Error *error);

/* Returns what is wrong with the record, or NULL. */
typedef const char *RecordVisitor(void *context, const Record *record);

/* Visits the records in the order of the files, which is not that of time. */
bool recording_each_record(const Recording *recording, RecordVisitor *visit, void *context,
                           Error *error);

/* Takes note of a record that continues the header. Its result is that of a RecordVisitor. */
const char *recording_add_record(Recording *recording, const Record *record);
/* Once all records were added: what it holds that only perf can decode, or NULL. */
const char *recording_needs_perf(const Recording *recording);

/* The event with this id, or NULL. */
const RecordedEvent *recording_event(const Recording *recording, uint64_t id);

/* The text before the first NUL. */
static inline Str record_text(Str bytes) {
    return str_take(bytes, str_find_byte(bytes, '\0'));
}

#endif
