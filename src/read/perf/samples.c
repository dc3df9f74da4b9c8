/* Most samples have the callers of an earlier one. So these are looked up all at once, by their
 * hash; base/str.h says why that is enough. */
#include "read/perf/samples.h"

#include "read/perf/sites.h"

/* In a call chain, these say whose addresses follow. */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define FIRST_CONTEXT ((uint64_t)-4095)

#define SAMPLE_IS_CUT "the file is damaged: a sample is shorter than its fields"
#define EVENT_IS_UNKNOWN "the file is damaged: a sample belongs to no recorded event"

enum { MAX_REMEMBERED_CHAINS = 1 << 18 };

typedef struct {
    uint64_t address, time, period;
    int32_t pid, tid;
    unsigned mode;
    Bytes counters; /* the values of SAMPLE_READ */
    Str chain;      /* 8 bytes an entry, innermost first */
} Sample;

/* What the samples of one event in one thread share, for a time. */
typedef struct {
    ProfileEvent *event;
    uint32_t root;
    Space space;
    TimeSpan valid;
} Stream;

typedef struct {
    uint32_t node;
    TimeSpan valid;
} KnownChain;

typedef struct {
    const Recording *recording;
    const Processes *processes;
    Profile *profile;
    Sites *sites;
    const Name *unknown;
    bool timed;
    uint64_t position;
    VECTOR(Stream) streams;
    VECTOR(KnownChain) chains;
    VECTOR(uint64_t) last_counts;
    Map stream_by_thread, chain_by_hash, count_by_id;
    VECTOR(uint32_t) callers; /* of the sample at hand */
} SampleReader;

static uint64_t combine(uint64_t key, uint64_t part) {
    return (key ^ key >> 29) * 0x9e3779b97f4a7c15U + part;
}

static Stream open_stream(SampleReader *reader, const RecordedEvent *recorded,
                          const Sample *sample) {
    NamePool *names = reader->recording->reading->names;
    Stream stream = {.valid = ALL_TIME};
    const Name *comm =
        processes_thread_name(reader->processes, sample->tid, sample->time, &stream.valid);
    if (!comm) {
        Buffer text = {0};
        buffer_format(&text, ":%d", sample->tid);
        comm = name_intern(names, sample->tid == 0 ? STR("swapper") : buffer_str(&text));
        buffer_free(&text);
    }
    size_t known = reader->profile->events.count;
    uint32_t rank = (uint32_t)(recorded - reader->recording->events.items);
    stream.event = perf_event(reader->profile, names, name_str(recorded->name), true);
    stream.event->rank =
        reader->profile->events.count > known ? rank : LESSER(rank, stream.event->rank);
    stream.root = profile_root(reader->profile, stream.event,
                               (ProfileThread){comm, sample->pid, sample->tid});
    stream.space = processes_space(reader->processes, sample->pid, sample->time, &stream.valid);
    return stream;
}

static const Stream *find_stream(SampleReader *reader, const RecordedEvent *recorded,
                                 const Sample *sample) {
    uint64_t key = combine(combine(0, (uintptr_t)recorded),
                           map_pair((uint32_t)sample->pid, (uint32_t)sample->tid));
    size_t index = map_index(&reader->stream_by_thread, key, reader->streams.count);
    if (index == reader->streams.count)
        VECTOR_PUSH(&reader->streams, (Stream){0});
    Stream *stream = &reader->streams.items[index];
    if (!stream->event || !time_span_holds(stream->valid, sample->time))
        *stream = open_stream(reader, recorded, sample);
    return stream;
}

typedef struct {
    uint64_t address;
    unsigned mode;
    bool is_return;
} Frame;

static Site site_at(const SampleReader *reader, Space space, Frame frame, uint64_t time,
                    TimeSpan *valid) {
    Site site = site_of((ProfileFunction){.symbol = reader->unknown});
    site.function.kernel = frame.mode == MODE_KERNEL;
    space = frame.mode == MODE_USER ? space : frame.mode == MODE_KERNEL ? KERNEL_SPACE : NO_SPACE;
    const Mapping *mapping =
        processes_mapping(reader->processes, space, frame.address, time, valid);
    if (!mapping)
        return site;
    size_t count = 0;
    const RecordedModule *module = &processes_modules(reader->processes, &count)[mapping->module];
    site.function.module = mapping->part ? mapping->part : module->name;
    if (mapping->symbol) {
        site.function.symbol = mapping->symbol;
    } else if (module->kind != MODULE_MEMORY) {
        site.module = mapping->module;
        site.address = (SampledAddress){.address = frame.address - mapping->start + mapping->offset,
                                        .is_return = frame.is_return && frame.mode == MODE_USER};
    }
    return site;
}

/* Takes the next address off the chain. `frame` holds the one before. The first address after a
 * context is where that was interrupted, and no place to return to. */
static bool next_frame(Bytes *chain, Frame *frame) {
    frame->is_return = true;
    while (chain->rest.size > 0) {
        frame->address = bytes_number(chain, 8);
        if (frame->address < FIRST_CONTEXT)
            return true;
        frame->is_return = false;
        if (frame->address == CONTEXT_KERNEL || frame->address == CONTEXT_USER)
            frame->mode = frame->address == CONTEXT_USER ? MODE_USER : MODE_KERNEL;
        else if (frame->address == CONTEXT_HYPERVISOR)
            frame->mode = MODE_OTHER;
        else
            chain->overrun = true;
    }
    return false;
}

/* Like perf, it drops a chain with an impossible context: that was read from a broken stack. */
static KnownChain add_callers(SampleReader *reader, const Stream *stream, Bytes chain, Frame frame,
                              uint64_t time) {
    KnownChain known = {stream->root, ALL_TIME};
    reader->callers.count = 0;
    while (next_frame(&chain, &frame)) {
        Site site = site_at(reader, stream->space, frame, time, &known.valid);
        VECTOR_PUSH(&reader->callers, sites_find(reader->sites, &site));
    }
    for (size_t i = chain.overrun ? 0 : reader->callers.count; i-- > 0;)
        known.node = profile_child(stream->event, known.node, reader->callers.items[i]);
    return known;
}

static uint32_t find_callers(SampleReader *reader, const Stream *stream, Bytes chain, Frame frame,
                             uint64_t time) {
    if (reader->chains.count == MAX_REMEMBERED_CHAINS) {
        reader->chains.count = 0;
        map_clear(&reader->chain_by_hash);
    }
    uint64_t key = combine(str_hash(chain.rest), (uintptr_t)stream->event + frame.mode);
    key = combine(key, map_pair(stream->root, stream->space));
    size_t index = map_index(&reader->chain_by_hash, key, reader->chains.count);
    if (index == reader->chains.count)
        VECTOR_PUSH(&reader->chains, (KnownChain){0});
    KnownChain *known = &reader->chains.items[index];
    if (!time_span_holds(known->valid, time))
        *known = add_callers(reader, stream, chain, frame, time);
    return known->node;
}

static void add_sample(SampleReader *reader, const RecordedEvent *recorded, const Sample *sample,
                       uint64_t period) {
    const Stream *stream = find_stream(reader, recorded, sample);
    Frame own = {sample->address, sample->mode, false}, first = {.mode = MODE_USER};
    Site site = site_at(reader, stream->space, own, sample->time, &ALL_TIME);
    /* A chain starts where the interrupt came. A precise event's own address is a little before. */
    Bytes chain = {.rest = sample->chain};
    if (!next_frame(&chain, &first) || first.mode != own.mode) {
        chain = (Bytes){.rest = sample->chain};
        first.mode = MODE_USER;
    } else if (first.address != own.address) {
        Site interrupted = site_at(reader, stream->space, first, sample->time, &ALL_TIME);
        site.interrupted = sites_find(reader->sites, &interrupted);
    }
    uint32_t callers = find_callers(reader, stream, chain, first, sample->time);
    profile_add(stream->event,
                profile_child(stream->event, callers, sites_find(reader->sites, &site)),
                (Weight){1, period});
}

static uint64_t take_field(Bytes *body, uint64_t fields, uint64_t field) {
    return fields & field ? bytes_number(body, 8) : 0;
}

static size_t words_in(uint64_t fields) {
    return (size_t)__builtin_popcountll(fields);
}

/* With :S, each sample has the totals so far of all the events in its group. */
static const char *add_counted_samples(SampleReader *reader, const RecordedEvent *leader,
                                       Sample *sample) {
    uint64_t format = leader->read_format;
    while (sample->counters.rest.size > 0) {
        uint64_t total = bytes_number(&sample->counters, 8);
        if (!(format & READ_GROUP))
            bytes_take(&sample->counters, words_in(format & READ_TIMES), 8);
        uint64_t id = take_field(&sample->counters, format, READ_ID);
        take_field(&sample->counters, format, READ_LOST);
        const RecordedEvent *event = recording_event(reader->recording, id);
        if (!event)
            return EVENT_IS_UNKNOWN;
        uint64_t key = combine(id, leader->inherited ? (uint32_t)sample->tid : 0);
        size_t index = map_index(&reader->count_by_id, key, reader->last_counts.count);
        if (index == reader->last_counts.count)
            VECTOR_PUSH(&reader->last_counts, 0);
        uint64_t *last = &reader->last_counts.items[index];
        if (total != *last) /* it falls when a new thread has an old one's id */
            add_sample(reader, event, sample, total > *last ? total - *last : total);
        *last = total;
    }
    return NULL;
}

static Str take_counters(Bytes *body, uint64_t format) {
    size_t times = words_in(format & READ_TIMES),
           each = 1 + words_in(format & (READ_ID | READ_LOST));
    if (!(format & READ_GROUP))
        return bytes_take(body, times + each, 8);
    uint64_t count = bytes_number(body, 8);
    bytes_take(body, times, 8);
    return bytes_take(body, count, 8 * each);
}

/* perf sees to it that all events have their id in the same place. */
static const RecordedEvent *event_of(const Recording *recording, Bytes body) {
    if (recording->events.count < 2)
        return recording->events.items;
    uint64_t fields = recording->events.items[0].fields;
    if (!(fields & SAMPLE_IDENTIFIER))
        bytes_take(&body, words_in(fields & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR)),
                   8);
    uint64_t id = take_field(&body, fields, SAMPLE_ID | SAMPLE_IDENTIFIER);
    return id == 0 ? recording->events.items : recording_event(recording, id);
}

static const char *visit_record(void *context, const Record *record) {
    SampleReader *reader = context;
    reader->position++;
    if (record->type != RECORD_SAMPLE)
        return NULL;
    Bytes body = {.rest = record->body};
    const RecordedEvent *event = event_of(reader->recording, body);
    if (!event)
        return EVENT_IS_UNKNOWN;
    uint64_t fields = event->fields;
    Sample sample = {.mode = record->flags & MODE_MASK};
    take_field(&body, fields, SAMPLE_IDENTIFIER);
    sample.address = take_field(&body, fields, SAMPLE_IP);
    uint64_t thread = fields & SAMPLE_TID ? bytes_number(&body, 8) : UINT64_MAX;
    sample.pid = (int32_t)(uint32_t)thread;
    sample.tid = (int32_t)(uint32_t)(thread >> 32);
    sample.time = take_field(&body, fields, SAMPLE_TIME);
    sample.time = reader->timed ? sample.time : reader->position;
    take_field(&body, fields, SAMPLE_ADDR);
    take_field(&body, fields, SAMPLE_ID);
    take_field(&body, fields, SAMPLE_STREAM_ID);
    take_field(&body, fields, SAMPLE_CPU);
    sample.period = fields & SAMPLE_PERIOD ? bytes_number(&body, 8) : event->period;
    if (fields & SAMPLE_READ)
        sample.counters.rest = take_counters(&body, event->read_format);
    sample.chain = bytes_take(&body, take_field(&body, fields, SAMPLE_CALLCHAIN), 8);
    if (body.overrun)
        return SAMPLE_IS_CUT;
    if (fields & SAMPLE_READ)
        return add_counted_samples(reader, event, &sample);
    add_sample(reader, event, &sample, sample.period);
    return NULL;
}

bool samples_read(const Recording *recording, const Processes *processes, bool timed,
                  Profile *profile, Error *error) {
    SampleReader reader = {.recording = recording,
                           .processes = processes,
                           .profile = profile,
                           .sites = sites_new(recording->reading, &recording->hints),
                           .unknown = name_intern(recording->reading->names, STR(UNKNOWN_SYMBOL)),
                           .timed = timed};
    size_t count = 0;
    const RecordedModule *modules = processes_modules(processes, &count);
    for (size_t i = 0; i < count; i++)
        sites_add_module(reader.sites, modules[i]);
    bool has_chains = false;
    VECTOR_EACH (const RecordedEvent, event, &recording->events)
        has_chains |= event->has_user_chains;
    bool ok = recording_each_record(recording, visit_record, &reader, error);
    VECTOR_FREE(&reader.streams);
    VECTOR_FREE(&reader.chains);
    VECTOR_FREE(&reader.last_counts);
    VECTOR_FREE(&reader.callers);
    map_free(&reader.stream_by_thread);
    map_free(&reader.chain_by_hash);
    map_free(&reader.count_by_id);
    if (ok)
        sites_complete(reader.sites, profile, has_chains);
    sites_free(reader.sites);
    return ok;
}
