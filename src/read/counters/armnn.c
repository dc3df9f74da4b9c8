/* Arm NN's outgoing profiling stream: packets back to back, each a header word, a length word and a
 * body. Metadata comes first, and its magic number gives the byte order. A directory describes the
 * counters, a selection says which are captured, and a capture holds a time and raw values. */
#include <inttypes.h>

#include "base/limits.h"
#include "base/map.h"
#include "read/counters/armnn_packet.h"
#include "read/formats.h"
#include "read/reader.h"

enum {
    PACKET_METADATA = 0,
    PACKET_DIRECTORY = 0x00020000,
    PACKET_SELECTION = 0x00040000,
    PACKET_CAPTURE = 0x0c000000,
};
enum { HEADER_BYTES = 8, FAMILY_SHIFT = 26, FAMILY_TIMELINE = 1 };
enum { TIMELINE_LENGTH = 0xffffff, TIMELINE_SEQUENCED = 1 << 24 };
enum { MAGIC = 0x45495434, VERSION_AT = 4, MAJOR_SHIFT = 22, PROCESS_ID_AT = 12, PROCESS_AT = 28 };
enum { TIME_BYTES = 8, PAIR_BYTES = 6 };
/* One small record can define 65,536 counters, and a directory can recur. */
enum { MAX_DEFINITIONS = 1 << 18 };

static const NoticeKind unlisted = {
    .id = "counter-unlisted",
    .cause = "captured counters are not in the stream's directory; their raw values are kept as "
             "deltas, under made-up names",
    .remedy = "register counters before the profiling connection is made"};
static const NoticeKind unselected = {
    .id = "counters-unselected",
    .cause = "no counters were selected, so the stream holds no values",
    .remedy = "send a periodic counter selection from a connected tool or a packet handler; "
              "Arm NN's file-only mode sends none",
    .flags = NOTICE_FAILS_GROWTH_GATE};
static const NoticeKind uncaptured = {
    .id = "counters-uncaptured",
    .cause = "counters were selected, but the stream ends before their first capture",
    .remedy = "run for longer, or select a shorter period",
    .flags = NOTICE_FAILS_GROWTH_GATE};
static const NoticeKind sequenced = {
    .id = "counters-sequenced",
    .cause = "a timeline packet has a sequence number, so its length is in doubt; the stream is "
             "read up to it",
    .remedy = "record without timeline packets",
    .flags = NOTICE_FAILS_GROWTH_GATE};

/* What an id stands for at this point of the stream. */
typedef struct {
    size_t counter;   /* an index in the recording, or MAP_ABSENT */
    size_t directory; /* the number of the one that last listed it */
    size_t selection; /* the number of the one that last named it */
    double multiplier;
    bool resumes;
} Slot;

typedef struct {
    Reading *reading;
    Counters *counters;
    CounterRecording *recording;
    bool big_endian;
    uint32_t process_id;
    Map by_id;
    VECTOR(Slot) slots;
    size_t directories, definitions;
    bool captured, awaits_capture;
    uint64_t last_time;
    Buffer text;
} Stream;

static Slot *slot_of(Stream *stream, uint32_t id) {
    size_t index = map_index(&stream->by_id, id, stream->slots.count);
    if (index == stream->slots.count)
        VECTOR_PUSH(&stream->slots, (Slot){.counter = MAP_ABSENT});
    return &stream->slots.items[index];
}

static const Name *numbered_name(Stream *stream, const char *word, uint32_t number) {
    stream->text.size = 0;
    buffer_add_text(&stream->text, word);
    buffer_add_u64(&stream->text, number);
    return name_intern(stream->reading->names, buffer_str(&stream->text));
}

static bool same_counter(const Counter *a, const Counter *b) {
    return a->name == b->name && a->scope == b->scope && a->unit == b->unit && a->kind == b->kind;
}

/* A counter that a later directory lists again goes on with its series. */
static void define(Stream *stream, const Counter *counter, double multiplier) {
    Slot *slot = slot_of(stream, counter->id);
    CounterRecording *recording = stream->recording;
    if (slot->counter == MAP_ABSENT ||
        !same_counter(&recording->counters.items[slot->counter], counter)) {
        slot->counter = recording->counters.count;
        VECTOR_PUSH(&recording->counters, *counter);
    }
    slot->directory = stream->directories;
    slot->multiplier = multiplier;
}

static void define_cores(Stream *stream, ArmnnPacket *packet, const ArmnnDefinition *definition) {
    uint32_t first = definition->counter.id;
    stream->definitions += definition->last_id - first + 1;
    if (stream->definitions > MAX_DEFINITIONS)
        armnn_reject(packet, "the directories are over the limit of 262,144 counters in all");
    for (Counter core = definition->counter; core.id <= definition->last_id && !packet->fault;
         core.id++) {
        if (definition->last_id > first)
            core.scope = numbered_name(stream, "core ", core.id - first);
        define(stream, &core, definition->multiplier);
    }
}

static void read_directory(Stream *stream, ArmnnPacket *packet) {
    ArmnnDefinitions definitions = {0};
    armnn_read_directory(packet, stream->reading->names, &definitions);
    stream->directories++;
    for (size_t i = 0; i < definitions.count && !packet->fault; i++)
        define_cores(stream, packet, &definitions.items[i]);
    VECTOR_FREE(&definitions);
}

static void read_selection(Stream *stream, ArmnnPacket *packet) {
    CounterSelection selection = {.time_ns = stream->last_time, .has_time = stream->captured};
    size_t size = packet->bytes.size, number = stream->recording->selections.count + 1;
    if (size > 4 && size % 2 != 0)
        armnn_reject(packet, "its length is not 4 bytes and 2 for each counter");
    if (size > 4)
        selection.period_ns = armnn_number(packet, 0, 4) * 1000;
    for (size_t at = 4; selection.period_ns > 0 && at < size; at += 2) {
        uint32_t id = (uint32_t)armnn_number(packet, at, 2);
        Slot *slot = slot_of(stream, id);
        if (slot->selection == number)
            continue;
        slot->resumes |= slot->selection + 1 != number;
        slot->selection = number;
        VECTOR_PUSH(&selection.ids, id);
    }
    stream->awaits_capture = selection.period_ns > 0;
    VECTOR_PUSH(&stream->recording->selections, selection);
}

static void add_value(Stream *stream, uint32_t id, uint32_t raw) {
    Slot *slot = slot_of(stream, id);
    if (slot->counter == MAP_ABSENT || slot->directory != stream->directories) {
        define(stream, &(Counter){.id = id, .name = numbered_name(stream, "counter ", id)}, 1);
        notices_add(stream->reading->notices, &unlisted, 1, "%s: id %" PRIu32,
                    input_name(stream->reading->input), id);
    }
    Counter *counter = &stream->recording->counters.items[slot->counter];
    VECTOR_PUSH(&counter->points, (CounterPoint){.time_ns = stream->last_time,
                                                 .value = raw ? raw * slot->multiplier : 0,
                                                 .resumes = slot->resumes});
    slot->resumes = false;
}

static void read_capture(Stream *stream, ArmnnPacket *packet) {
    size_t size = packet->bytes.size;
    if (size < TIME_BYTES || (size - TIME_BYTES) % PAIR_BYTES != 0) {
        armnn_reject(packet, "its length is not 8 bytes and 6 for each value");
        return;
    }
    stream->last_time = armnn_number(packet, 0, TIME_BYTES);
    stream->captured = true;
    if (stream->awaits_capture) {
        VECTOR_LAST(&stream->recording->selections).time_ns = stream->last_time;
        VECTOR_LAST(&stream->recording->selections).has_time = true;
        stream->awaits_capture = false;
    }
    for (size_t at = TIME_BYTES; at < size; at += PAIR_BYTES)
        add_value(stream, (uint32_t)armnn_number(packet, at, 2), armnn_word(packet, at + 2));
}

/* One that a later directory replaced matters only if it has values. */
static bool still_matters(const Counter *counter, void *context) {
    Stream *stream = context;
    const Slot *slot = slot_of(stream, counter->id);
    return counter->points.count > 0 ||
           (slot->directory == stream->directories &&
            counter == &stream->recording->counters.items[slot->counter]);
}

static void end_recording(Stream *stream) {
    recording_retain(stream->recording, still_matters, stream);
    bool selected = false;
    VECTOR_EACH (const CounterSelection, selection, &stream->recording->selections)
        selected |= selection->period_ns > 0;
    if (!stream->captured)
        notices_add(stream->reading->notices, selected ? &uncaptured : &unselected, 1, "%s",
                    input_name(stream->reading->input));
    map_free(&stream->by_id);
    stream->slots.count = 0;
    stream->captured = stream->awaits_capture = false;
}

/* Arm NN repeats its metadata until that is acknowledged. Another process means another stream. */
static void read_metadata(Stream *stream, ArmnnPacket *packet) {
    if (armnn_word(packet, 0) != MAGIC)
        armnn_reject(packet, "the magic number is wrong");
    if (armnn_word(packet, VERSION_AT) >> MAJOR_SHIFT > 1)
        armnn_reject(packet, "the stream's version is newer than 1.x");
    uint32_t process_id = armnn_word(packet, PROCESS_ID_AT);
    Str process = str_drop(packet->bytes, armnn_word(packet, PROCESS_AT)), rest;
    if (!str_cut(process, '\0', &process, &rest))
        armnn_reject(packet, "the process name runs past the end of the packet");
    if (packet->fault || (stream->recording && process_id == stream->process_id))
        return;
    if (stream->recording)
        end_recording(stream);
    NamePool *names = stream->reading->names;
    Str input = str_from(input_name(stream->reading->input));
    stream->recording = counters_add_recording(stream->counters, name_intern(names, input));
    stream->recording->process = process.size > 0 ? name_intern(names, process) : NULL;
    stream->process_id = process_id;
}

static const struct {
    uint32_t header;
    const char *name;
    void (*read)(Stream *stream, ArmnnPacket *packet);
} packet_kinds[] = {
    {PACKET_CAPTURE, "capture", read_capture},
    {PACKET_SELECTION, "selection", read_selection},
    {PACKET_DIRECTORY, "counter directory", read_directory},
    {PACKET_METADATA, "metadata", read_metadata},
};

static bool read_body(Stream *stream, uint32_t header, Str body, Error *error) {
    const Input *input = stream->reading->input;
    ArmnnPacket packet = {.bytes = body, .big_endian = stream->big_endian};
    for (size_t i = 0; i < COUNT_OF(packet_kinds); i++) {
        if (packet_kinds[i].header != header)
            continue;
        packet_kinds[i].read(stream, &packet);
        if (packet.fault)
            return FAIL_AT_BYTE(input, input_offset(input), error, "bad %s packet: %s",
                                packet_kinds[i].name, packet.fault);
    }
    return true;
}

/* The complete packets stay, provided that there is one. */
static bool stop_early(Stream *stream, const NoticeKind *why, Error *error) {
    const Input *input = stream->reading->input;
    if (!stream->recording)
        return FAIL_AT_BYTE(input, input_offset(input), error, "the first packet is cut off");
    notices_add(stream->reading->notices, why, 1, "%s: byte %" PRIu64, input_name(input),
                input_offset(input));
    return true;
}

static bool read_packets(Stream *stream, Error *error) {
    Input *input = stream->reading->input;
    for (Str head; (head = input_peek(input, HEADER_BYTES)).size > 0;) {
        ArmnnPacket frame = {.bytes = head, .big_endian = stream->big_endian};
        uint32_t header = armnn_word(&frame, 0), length = armnn_word(&frame, 4);
        if (header >> FAMILY_SHIFT == FAMILY_TIMELINE) {
            if (length & TIMELINE_SEQUENCED)
                return stop_early(stream, &sequenced, error);
            length &= TIMELINE_LENGTH;
        }
        if (length > LIMIT_LINE_BYTES)
            return FAIL_AT_BYTE(input, input_offset(input), error,
                                "a packet length of %" PRIu32 " is over the limit of %d bytes",
                                length, LIMIT_LINE_BYTES);
        size_t size = HEADER_BYTES + (size_t)length;
        Str whole = str_take(input_peek(input, size), size);
        if (whole.size < size)
            return stop_early(stream, &counters_cut_off, error);
        if (!read_body(stream, header, str_drop(whole, HEADER_BYTES), error))
            return false;
        input_skip(input, size);
    }
    return true;
}

static bool starts_stream(Str head, bool big_endian) {
    ArmnnPacket start = {.bytes = head, .big_endian = big_endian};
    return armnn_word(&start, 0) == PACKET_METADATA && armnn_word(&start, HEADER_BYTES) == MAGIC;
}

static bool recognise(Str head) {
    return starts_stream(head, false) || starts_stream(head, true);
}

static bool read_stream(Reading *reading, Error *error) {
    Str head = input_peek(reading->input, HEADER_BYTES + 4);
    if (!recognise(head))
        return FAIL_AT_BYTE(reading->input, 0, error,
                            "no Arm NN stream metadata; give the outgoing capture file");
    Stream stream = {.reading = reading,
                     .counters = allocate_zeroed(1, sizeof(Counters)),
                     .big_endian = starts_stream(head, true)};
    bool ok = read_packets(&stream, error);
    if (ok && stream.recording)
        end_recording(&stream);
    map_free(&stream.by_id);
    VECTOR_FREE(&stream.slots);
    buffer_free(&stream.text);
    if (ok)
        return reading->sink->add_counters(reading->sink, stream.counters, error);
    counters_free(stream.counters);
    return false;
}

const InputFormat armnn_format = {
    .name = "armnn", .recognise = recognise, .read = read_stream, NULL};
