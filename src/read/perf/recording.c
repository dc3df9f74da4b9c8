#include "read/perf/recording.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"

enum { PIPE_HEADER_BYTES = 16, HEADER_BYTES = 104, SECTION_BYTES = 16, FIRST_ATTR_BYTES = 64 };
enum { FEATURE_WORDS = 4 };

enum {
    FEATURE_BUILD_ID = 2,
    FEATURE_OS_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_STAT = 19,
    FEATURE_FOLDER = 24,
};

#define PERF_STAT_DATA                                                                             \
    "it holds the counts of `perf stat record`, and no samples; give the output of `perf stat -I " \
    "100 -x,`"

static uint64_t word_at(Str bytes, size_t offset, size_t size) {
    return bytes_number(&(Bytes){.rest = str_drop(bytes, offset)}, size);
}

/* A recording normally names its events. */
static Str default_name(Arena *arena, uint64_t type, uint64_t config) {
    static const char *const names[][6] = {
        {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses"},
        {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
         "minor-faults"}};
    if (type < COUNT_OF(names) && config < COUNT_OF(names[0]))
        return str_from(names[type][config]);
    return arena_format(arena, "%" PRIu64 "/config=0x%" PRIx64 "/", type, config);
}

static const char *undecodable_part(const RecordedEvent *event, Str attributes) {
    enum { FLAGS_AT = 40, DEFERRED_CHAINS = 38, BRANCH_TYPE_AT = 72, BRANCH_CALL_STACK = 1 << 11 };
    if (event->fields & SAMPLE_STACK_USER)
        return "stacks to unwind (--call-graph dwarf)";
    if (event->fields & SAMPLE_BRANCH_STACK &&
        word_at(attributes, BRANCH_TYPE_AT, 8) & BRANCH_CALL_STACK)
        return "call chains from the processor (--call-graph lbr)";
    if (word_at(attributes, FLAGS_AT, 8) >> DEFERRED_CHAINS & 1)
        return "deferred call chains";
    if (event->fields >= SAMPLE_FIRST_UNKNOWN || event->read_format >= READ_FIRST_UNKNOWN)
        return "samples with fields that covlap does not know";
    return NULL;
}

/* `attributes` is the kernel's perf_event_attr. */
static void add_event(Recording *recording, Str attributes, Str ids) {
    enum { INHERIT = 1 << 1, SAMPLE_ID_ALL = 1 << 18, NO_USER_CHAINS = 1 << 22 };
    uint64_t flags = word_at(attributes, 40, 8);
    Str name =
        default_name(&recording->arena, word_at(attributes, 0, 4), word_at(attributes, 8, 8));
    RecordedEvent event = {.name = name_intern(recording->reading->names, name),
                           .period = word_at(attributes, 16, 8),
                           .fields = word_at(attributes, 24, 8),
                           .read_format = word_at(attributes, 32, 8),
                           .inherited = flags & INHERIT,
                           .ids_on_all = flags & SAMPLE_ID_ALL};
    event.has_user_chains = event.fields & SAMPLE_CALLCHAIN && !(flags & NO_USER_CHAINS);
    event.needs_perf = undecodable_part(&event, attributes);
    for (size_t at = 0; at + 8 <= ids.size; at += 8)
        map_set(&recording->event_by_id, word_at(ids, at, 8), recording->events.count);
    VECTOR_PUSH(&recording->events, event);
}

const RecordedEvent *recording_event(const Recording *recording, uint64_t id) {
    size_t index = recording->events.count == 1 ? 0 : map_get(&recording->event_by_id, id);
    return index == MAP_ABSENT ? NULL : &recording->events.items[index];
}

static void name_event(Recording *recording, size_t index, Str name) {
    if (index < recording->events.count && name.size > 0)
        recording->events.items[index].name = name_intern(recording->reading->names, name);
}

static Str take_string(Bytes *bytes) {
    return record_text(bytes_take(bytes, bytes_number(bytes, 4), 1));
}

static void read_event_names(Recording *recording, Bytes *bytes) {
    uint64_t count = bytes_number(bytes, 4), attribute_bytes = bytes_number(bytes, 4);
    for (size_t i = 0; i < count && !bytes->overrun; i++) {
        bytes_take(bytes, attribute_bytes, 1);
        uint64_t id_count = bytes_number(bytes, 4);
        Str name = take_string(bytes), ids = bytes_take(bytes, id_count, 8);
        name_event(recording, ids.size ? map_get(&recording->event_by_id, word_at(ids, 0, 8)) : i,
                   name);
    }
}

static bool add_build_id(Recording *recording, uint64_t flags, Str body) {
    enum { HAS_SIZE = 1 << 15, ID_AT = 4, SIZE_AT = 24, PATH_AT = 28 };
    NamePool *names = recording->reading->names;
    size_t size = flags & HAS_SIZE ? (size_t)word_at(body, SIZE_AT, 1) : MAX_BUILD_ID_BYTES;
    const Name *id = build_id_name(names, str_take(str_drop(body, ID_AT), size));
    if (id && (flags & MODE_MASK) < MODE_OTHER)
        VECTOR_PUSH(&recording->hints.ids,
                    (BuildId){name_intern(names, record_text(str_drop(body, PATH_AT))), id});
    return body.size >= PATH_AT;
}

static void read_build_ids(Recording *recording, Bytes *bytes) {
    while (bytes->rest.size > 0) {
        bytes_number(bytes, 4);
        uint64_t flags = bytes_number(bytes, 2), size = bytes_number(bytes, 2);
        if (!add_build_id(recording, flags, bytes_take(bytes, size - 8, 1)))
            bytes->overrun = true;
    }
}

static bool is_needed_feature(uint64_t feature) {
    return feature == FEATURE_BUILD_ID || feature == FEATURE_OS_RELEASE ||
           feature == FEATURE_ARCHITECTURE || feature == FEATURE_EVENT_NAMES;
}

static const char *read_feature(Recording *recording, uint64_t feature, Str section) {
    Bytes bytes = {.rest = section};
    if (feature == FEATURE_BUILD_ID)
        read_build_ids(recording, &bytes);
    else if (feature == FEATURE_EVENT_NAMES)
        read_event_names(recording, &bytes);
    else if (feature == FEATURE_OS_RELEASE)
        recording->hints.kernel_release = arena_copy(&recording->arena, take_string(&bytes));
    else if (feature == FEATURE_ARCHITECTURE)
        recording->architecture = arena_copy(&recording->arena, take_string(&bytes));
    return bytes.overrun ? "a feature section is shorter than its contents" : NULL;
}

const char *recording_add_record(Recording *recording, const Record *record) {
    enum { UPDATE_NAME = 2 };
    Str body = record->body;
    switch (record->type) {
    case RECORD_HEADER_ATTR: {
        size_t size = (size_t)word_at(body, 4, 4);
        if (size < FIRST_ATTR_BYTES || size > body.size)
            return "an event's description has an impossible size";
        add_event(recording, str_take(body, size), str_drop(body, size));
        return NULL;
    }
    case RECORD_FEATURE:
        return read_feature(recording, word_at(body, 0, 8), str_drop(body, 8));
    case RECORD_BUILD_ID:
        return add_build_id(recording, record->flags, body) ? NULL : "a build id is cut short";
    case RECORD_EVENT_UPDATE:
        if (word_at(body, 0, 8) == UPDATE_NAME)
            name_event(recording, map_get(&recording->event_by_id, word_at(body, 8, 8)),
                       record_text(str_drop(body, 16)));
        return NULL;
    case RECORD_AUXTRACE_INFO:
    case RECORD_AUXTRACE:
        recording->needs_perf = "a processor trace";
        return NULL;
    default:
        if (record->type > RECORD_LAST_OF_PERF ||
            (record->type > RECORD_LAST_OF_KERNEL && record->type < RECORD_HEADER_ATTR))
            recording->needs_perf = "records of a type that covlap does not know";
        return NULL;
    }
}

const char *recording_needs_perf(const Recording *recording) {
    if (recording->needs_perf)
        return recording->needs_perf;
    /* On these, perf finds the caller of the innermost function from the debug information. */
    bool is_arm = str_equal(recording->architecture, STR("aarch64"));
    bool is_power = str_starts_with(recording->architecture, STR("ppc"));
    VECTOR_EACH (const RecordedEvent, event, &recording->events) {
        if (event->needs_perf)
            return event->needs_perf;
        if (event->fields & SAMPLE_CALLCHAIN &&
            (is_power || (is_arm && event->fields & SAMPLE_REGS_USER)))
            return "call chains that depend on a link register";
        if (event->fields & SAMPLE_RAW && str_equal(name_str(event->name), STR("offcpu-time")))
            return "samples of waiting threads (--off-cpu)";
        if (event->fields & SAMPLE_BRANCH_STACK && recording->reading->options->branch_stacks)
            return "branch stacks";
    }
    return NULL;
}

Input *recording_open_range(const Recording *recording, RecordRange range, Error *error) {
    if (range.path)
        return input_open_range(range.path, range.begin, range.end, error);
    Str bytes = str_drop(str_take(recording->bytes, (size_t)range.end), (size_t)range.begin);
    return input_from_memory_range(bytes, range.begin, input_name(recording->reading->input));
}

typedef struct {
    Recording *recording;
    const Input *input;
    const char *path; /* as in a RecordRange */
    uint64_t size;
    Error *error;
} Header;

static bool check_range(const Header *header, uint64_t offset, uint64_t size, const char *what) {
    return (offset <= header->size && size <= header->size - offset) ||
           FAIL_AT_BYTE(header->input, header->size, header->error,
                        "the file is cut short: it ends before its %s do", what);
}

static bool read_range(Header *header, uint64_t offset, uint64_t size, const char *what,
                       Str *bytes) {
    Recording *recording = header->recording;
    RecordRange range = {header->path, offset, offset + size};
    Input *input = check_range(header, offset, size, what)
                       ? recording_open_range(recording, range, header->error)
                       : NULL;
    bool ok = input && input_read_all(input, bytes, header->error);
    *bytes = arena_copy(&recording->arena, ok ? *bytes : STR(""));
    input_close(input);
    return ok;
}

static bool read_events(Header *header, uint64_t offset, uint64_t size, uint64_t entry_bytes) {
    Str entries, ids;
    if (entry_bytes < FIRST_ATTR_BYTES + SECTION_BYTES || size == 0 || size % entry_bytes != 0)
        return FAIL_AT_BYTE(header->input, PIPE_HEADER_BYTES, header->error,
                            "the list of events has an impossible size");
    if (!read_range(header, offset, size, "events", &entries))
        return false;
    size_t ids_at = (size_t)entry_bytes - SECTION_BYTES;
    uint64_t id_bytes = 0; /* the lists do not overlap, so together they fit in the file */
    for (; entries.size > 0; entries = str_drop(entries, (size_t)entry_bytes)) {
        if (!read_range(header, word_at(entries, ids_at, 8), word_at(entries, ids_at + 8, 8),
                        "events' ids", &ids) ||
            !check_range(header, 0, id_bytes += ids.size, "events' ids"))
            return false;
        add_event(header->recording, str_take(entries, ids_at), ids);
    }
    return true;
}

static bool add_files_beside(Header *header) {
    Recording *recording = header->recording;
    for (size_t i = 0; header->path; i++) {
        const char *path = arena_format(&recording->arena, "%s.%zu", header->path, i).data;
        if (!is_regular_file(path))
            break;
        VECTOR_PUSH(&recording->ranges, (RecordRange){path, 0, file_size(path)});
    }
    return recording->ranges.count > 1 ||
           FAIL(header->error,
                "%s: this is only the header of a recording made with --threads; give its whole "
                "folder, with the files data.0, data.1 and so on",
                input_name(header->input));
}

/* After the records comes a table of the sections whose bits are set. */
static bool read_features(Header *header, Str bits, uint64_t table_at) {
    size_t count = 0;
    for (size_t i = 0; i < FEATURE_WORDS; i++)
        count += (size_t)__builtin_popcountll(word_at(bits, 8 * i, 8));
    Str table, section;
    if (!read_range(header, table_at, count * SECTION_BYTES, "feature sections", &table))
        return false;
    for (size_t feature = 0; table.size > 0; feature++) {
        if (!(word_at(bits, feature / 8, 1) >> feature % 8 & 1))
            continue;
        uint64_t offset = word_at(table, 0, 8), size = word_at(table, 8, 8);
        table = str_drop(table, SECTION_BYTES);
        if (feature == FEATURE_STAT)
            return FAIL(header->error, "%s: " PERF_STAT_DATA, input_name(header->input));
        if (!check_range(header, offset, size, "feature sections") ||
            (feature == FEATURE_FOLDER && !add_files_beside(header)))
            return false;
        if (!is_needed_feature(feature))
            continue;
        if (!read_range(header, offset, size, "feature sections", &section))
            return false;
        const char *fault = read_feature(header->recording, feature, section);
        if (fault)
            return FAIL_AT_BYTE(header->input, offset, header->error, "%s", fault);
    }
    return true;
}

static bool read_header(Header *header, Str head) {
    Recording *recording = header->recording;
    if (!str_starts_with(head, STR("PERFILE2")))
        return FAIL_AT_BYTE(header->input, 0, header->error, "perf.data starts with PERFILE2");
    if (!check_range(header, 0, PIPE_HEADER_BYTES, "header's fields"))
        return false;
    if (word_at(head, 8, 8) == PIPE_HEADER_BYTES) {
        VECTOR_PUSH(&recording->ranges,
                    (RecordRange){header->path, PIPE_HEADER_BYTES, header->size});
        return true;
    }
    if (word_at(head, 8, 8) < HEADER_BYTES)
        return FAIL_AT_BYTE(header->input, 8, header->error, "the header has an impossible size");
    if (!check_range(header, 0, HEADER_BYTES, "header's fields"))
        return false;
    uint64_t offset = word_at(head, 40, 8), size = word_at(head, 48, 8);
    if (size == 0)
        return FAIL_AT_BYTE(header->input, 48, header->error,
                            "the recording was never finished: perf record is still running, or "
                            "was killed; stop it with Ctrl-C or SIGTERM");
    VECTOR_PUSH(&recording->ranges, (RecordRange){header->path, offset, offset + size});
    return check_range(header, offset, size, "records") &&
           read_events(header, word_at(head, 24, 8), word_at(head, 32, 8), word_at(head, 16, 8)) &&
           read_features(header, str_drop(head, 72), offset + size);
}

bool recording_open(Recording *recording, const Reading *reading, Error *error) {
    *recording = (Recording){.reading = reading};
    Input *input = reading->input;
    Header header = {recording, input, input_plain_path(input), input_plain_size(input), error};
    Str head = arena_copy(&recording->arena, input_peek(input, HEADER_BYTES));
    recording->hints.cache = build_id_cache(&recording->arena);
    if (header.path) {
        recording->hints.finished = file_modified(header.path);
        recording->hints.folder = path_folder(str_from(header.path));
    } else if (input_read_all(input, &recording->bytes, error)) {
        header.size = recording->bytes.size;
    } else {
        return false;
    }
    if (!str_starts_with(head, STR("2ELIFREP")))
        return read_header(&header, head);
    recording->needs_perf = "the numbers of a big-endian machine";
    return true;
}

void recording_close(Recording *recording) {
    VECTOR_FREE(&recording->events);
    map_free(&recording->event_by_id);
    VECTOR_FREE(&recording->ranges);
    VECTOR_FREE(&recording->hints.ids);
    arena_free(&recording->arena);
}
