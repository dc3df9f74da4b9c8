#include "read/perf/processes.h"

#include "base/bytes.h"
#include "base/number.h"
#include "base/search.h"

/* A record that changes a thread or a process. */
typedef struct {
    uint64_t time, position;
    uint32_t type;
    int32_t pid, tid, parent_pid, parent_tid;
    bool copies_mappings;
    const Name *comm;
    MappingRecord mapping;
} Change;

typedef struct {
    uint64_t time;
    const Name *comm;
    Space space;
} Version;

/* What each id of a thread, or of a process, stood for over time. The kernel reuses ids. */
typedef VECTOR(Version) Versions;
typedef struct {
    Map by_id;
    VECTOR(Versions) lists;
} Timelines;

typedef struct {
    Mapping mapping;
    uint64_t time;
    size_t order;   /* a later one hides an earlier one */
    uint64_t reach; /* the highest end among this and those that start before it */
} TimedMapping;

typedef struct {
    VECTOR(TimedMapping) mappings; /* once finished, ordered by start */
    Space parent;                  /* whose mappings it got at `forked` */
    uint64_t forked;
} AddressSpace;

struct Processes {
    Recording *recording;
    VECTOR(Change) changes;
    Timelines threads, processes;
    VECTOR(AddressSpace) spaces;
    ModuleList modules;
};

Processes *processes_new(Recording *recording) {
    Processes *processes = allocate_zeroed(1, sizeof *processes);
    processes->recording = recording;
    VECTOR_PUSH(&processes->spaces, (AddressSpace){.parent = NO_SPACE});
    return processes;
}

static void timelines_free(Timelines *timelines) {
    VECTOR_EACH (Versions, list, &timelines->lists)
        VECTOR_FREE(list);
    VECTOR_FREE(&timelines->lists);
    map_free(&timelines->by_id);
}

void processes_free(Processes *processes) {
    VECTOR_FREE(&processes->changes);
    timelines_free(&processes->threads);
    timelines_free(&processes->processes);
    VECTOR_EACH (AddressSpace, space, &processes->spaces)
        VECTOR_FREE(&space->mappings);
    VECTOR_FREE(&processes->spaces);
    module_list_free(&processes->modules);
    free(processes);
}

static void timelines_add(Timelines *timelines, int32_t id, Version version) {
    size_t index = map_index(&timelines->by_id, (uint32_t)id, timelines->lists.count);
    if (index == timelines->lists.count)
        VECTOR_PUSH(&timelines->lists, (Versions){0});
    VECTOR_PUSH(&timelines->lists.items[index], version);
}

static Version timelines_find(const Timelines *timelines, int32_t id, uint64_t time,
                              TimeSpan *valid) {
    size_t index = map_get(&timelines->by_id, (uint32_t)id);
    Versions list = index == MAP_ABSENT ? (Versions){0} : timelines->lists.items[index];
    LOWER_BOUND(low, list.count, list.items[low].time <= time);
    if (low < list.count)
        valid->until = LESSER(valid->until, list.items[low].time);
    if (low == 0)
        return (Version){.space = NO_SPACE};
    valid->from = GREATER(valid->from, list.items[low - 1].time);
    return list.items[low - 1];
}

/* Takes off the fields that end the record, and gives the time among them. */
static uint64_t take_time(const Recording *recording, Bytes *body) {
    const RecordedEvent *event = recording->events.items;
    if (!event || !event->ids_on_all)
        return 0;
    if (event->fields & SAMPLE_IDENTIFIER && body->rest.size >= 8) {
        Bytes last = {.rest = str_drop(body->rest, body->rest.size - 8)};
        const RecordedEvent *own = recording_event(recording, bytes_number(&last, 8));
        event = own ? own : event;
    }
    uint64_t fields = event->fields & (SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID |
                                       SAMPLE_CPU | SAMPLE_IDENTIFIER);
    size_t size = 8 * (size_t)__builtin_popcountll(fields);
    if (size > body->rest.size) {
        body->overrun = true;
        return 0;
    }
    Bytes ending = {.rest = str_drop(body->rest, body->rest.size - size)};
    body->rest.size -= size;
    bytes_take(&ending, (fields & SAMPLE_TID) != 0, 8);
    uint64_t time = fields & SAMPLE_TIME ? bytes_number(&ending, 8) : 0;
    return time == UINT64_MAX ? 0 : time;
}

static int32_t take_id(Bytes *body) {
    return (int32_t)(uint32_t)bytes_number(body, 4);
}

const char *processes_add_record(Processes *processes, const Record *record, uint64_t position) {
    enum { FORK_BEFORE_RECORDING = 1 << 13 };
    uint32_t type = record->type;
    if (type != RECORD_COMM && type != RECORD_FORK && type != RECORD_MMAP && type != RECORD_MMAP2 &&
        type != RECORD_KSYMBOL)
        return NULL;
    NamePool *names = processes->recording->reading->names;
    Bytes body = {.rest = record->body};
    Change change = {
        .time = take_time(processes->recording, &body), .position = position, .type = type};
    if (type == RECORD_FORK) {
        change.pid = take_id(&body);
        change.parent_pid = take_id(&body);
        change.tid = take_id(&body);
        change.parent_tid = take_id(&body);
        change.copies_mappings = !(record->flags & FORK_BEFORE_RECORDING);
    } else if (type == RECORD_COMM) {
        change.pid = take_id(&body);
        change.tid = take_id(&body);
        change.comm = name_intern(names, record_text(body.rest));
    } else {
        change.mapping = mapping_record_read(record, &body, names);
    }
    VECTOR_PUSH(&processes->changes, change);
    return body.overrun ? "the file is damaged: a record is shorter than its fields" : NULL;
}

static Space add_space(Processes *processes, int32_t pid, Space parent, uint64_t time) {
    Space space = (Space)processes->spaces.count;
    VECTOR_PUSH(&processes->spaces, (AddressSpace){.parent = parent, .forked = time});
    timelines_add(&processes->processes, pid, (Version){.time = time, .space = space});
    return space;
}

static void apply_fork(Processes *processes, const Change *fork) {
    TimeSpan unused = ALL_TIME;
    Version parent = timelines_find(&processes->threads, fork->parent_tid, fork->time, &unused);
    timelines_add(&processes->threads, fork->tid,
                  (Version){.time = fork->time, .comm = parent.comm});
    if (fork->pid != fork->tid)
        return;
    Space inherited = fork->copies_mappings
                          ? processes_space(processes, fork->parent_pid, fork->time, &unused)
                          : NO_SPACE;
    add_space(processes, fork->pid, inherited, fork->time);
}

/* An exec only adds mappings: until it returns, its call chains lead into the old program. */
static void apply_mapping(Processes *processes, const Change *change) {
    const MappingRecord *record = &change->mapping;
    TimedMapping timed = {.time = change->time};
    if (!module_list_place(&processes->modules, processes->recording, record, &timed.mapping))
        return;
    Space space = record->mode == MODE_KERNEL
                      ? KERNEL_SPACE
                      : processes_space(processes, record->pid, change->time, &ALL_TIME);
    if (space == NO_SPACE)
        space = add_space(processes, record->pid, NO_SPACE, change->time);
    timed.order = processes->spaces.items[space].mappings.count;
    VECTOR_PUSH(&processes->spaces.items[space].mappings, timed);
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left, *b = right;
    return a->time != b->time ? ORDER_OF(a->time, b->time) : ORDER_OF(a->position, b->position);
}

static int compare_mappings(const void *left, const void *right) {
    const TimedMapping *a = left, *b = right;
    return ORDER_OF(a->mapping.start, b->mapping.start);
}

static void index_mappings(AddressSpace *space) {
    VECTOR_SORT(&space->mappings, compare_mappings);
    uint64_t reach = 0;
    VECTOR_EACH (TimedMapping, timed, &space->mappings)
        timed->reach = reach = GREATER(reach, timed->mapping.end);
}

bool processes_finish(Processes *processes) {
    bool timed = true;
    VECTOR_EACH (const RecordedEvent, event, &processes->recording->events)
        timed &= event->ids_on_all && event->fields & SAMPLE_TIME;
    VECTOR_EACH (Change, change, &processes->changes)
        change->time = timed ? change->time : change->position;
    VECTOR_SORT(&processes->changes, compare_changes);
    VECTOR_EACH (const Change, change, &processes->changes) {
        if (change->type == RECORD_FORK)
            apply_fork(processes, change);
        else if (change->type == RECORD_COMM)
            timelines_add(&processes->threads, change->tid,
                          (Version){.time = change->time, .comm = change->comm});
        else
            apply_mapping(processes, change);
    }
    VECTOR_FREE(&processes->changes);
    VECTOR_EACH (AddressSpace, space, &processes->spaces)
        index_mappings(space);
    return timed;
}

const RecordedModule *processes_modules(const Processes *processes, size_t *count) {
    *count = processes->modules.modules.count;
    return processes->modules.modules.items;
}

const Name *processes_thread_name(const Processes *processes, int32_t tid, uint64_t time,
                                  TimeSpan *valid) {
    return timelines_find(&processes->threads, tid, time, valid).comm;
}

Space processes_space(const Processes *processes, int32_t pid, uint64_t time, TimeSpan *valid) {
    return timelines_find(&processes->processes, pid, time, valid).space;
}

static const TimedMapping *own_mapping(const AddressSpace *space, uint64_t address, uint64_t time,
                                       TimeSpan *valid) {
    const TimedMapping *all = space->mappings.items, *latest = NULL;
    LOWER_BOUND(low, space->mappings.count, all[low].mapping.start <= address);
    while (low-- > 0 && all[low].reach > address) {
        const TimedMapping *timed = &all[low];
        if (timed->mapping.end <= address)
            continue;
        if (timed->time > time)
            valid->until = LESSER(valid->until, timed->time);
        else if (!latest || timed->order > latest->order)
            latest = timed;
    }
    if (latest)
        valid->from = GREATER(valid->from, latest->time);
    return latest;
}

const Mapping *processes_mapping(const Processes *processes, Space space, uint64_t address,
                                 uint64_t time, TimeSpan *valid) {
    for (TimeSpan unused = ALL_TIME; space != NO_SPACE; valid = &unused) {
        const AddressSpace *own = &processes->spaces.items[space];
        const TimedMapping *found = own_mapping(own, address, time, valid);
        if (found)
            return &found->mapping;
        space = own->parent;
        time = own->forked;
    }
    return NULL;
}
