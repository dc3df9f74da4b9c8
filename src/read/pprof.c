/* pprof profiles: one protocol buffer message, usually gzipped. Its fields may come in any order
 * and refer to each other, so they are read in passes. Each is unpacked by itself, which keeps
 * memory low and lets an error name its offset.
 *
 * As in pprof's own reports, an inlined call is a frame like any other, and has self weight. */
#include "base/arena.h"
#include "base/limits.h"
#include "read/formats.h"
#include "read/pprof.pb-c.h"
#include "read/profile_reader.h"

enum {
    FIELD_SAMPLE_TYPE = 1,
    FIELD_SAMPLE = 2,
    FIELD_MAPPING = 3,
    FIELD_LOCATION = 4,
    FIELD_FUNCTION = 5,
    FIELD_STRING = 6,
    FIELD_DEFAULT_TYPE = 14,
    FIELD_LAST_KNOWN = 15,
};

enum {
    MAX_SAMPLE_TYPES = 64,
    LARGEST_FIELD_BYTES = 8 << 20,
    /* A byte can name a location of many frames, once for each sample type. */
    FREE_FRAMES = 4 << 20,
    FRAMES_PER_BYTE = 32,
};

static const NoticeKind negative_values = {
    "negative-samples", "a pprof profile has negative values, which count as 0",
    "give `covlap diff` the two profiles in place of their difference", NOTICE_FAILS_GROWTH_GATE};

typedef struct {
    uint64_t number, value; /* value: of a varint */
    unsigned wire_type;
    Str bytes; /* of a length-prefixed field */
} WireField;

typedef struct {
    size_t first, count; /* in Pprof.frames, outermost first */
} Location;

typedef struct {
    const Name *symbol, *file;
    uint32_t line; /* where it starts; 0: unknown */
} Function;

typedef struct {
    const Name *name;
    WeightUnit unit;
    ProfileEvent *event;
} SampleType;

typedef struct {
    Reading *reading;
    Error *error;
    Profile *profile;
    Str bytes;
    size_t offset; /* of the field being read */
    VECTOR(Str) strings;
    VECTOR(SampleType) types;
    VECTOR(const Name *) modules;
    VECTOR(Function) functions;
    VECTOR(Location) locations;
    VECTOR(uint32_t) frames;
    VECTOR(uint32_t) stack;
    Map module_by_id, function_by_id, location_by_id;
    uint64_t default_type;
    size_t counting_type; /* the one that counts the samples of a CPU profile, or SIZE_MAX */
    size_t negative_count;
    uint64_t frames_left;
    Arena scratch; /* for the unpacked field */
} Pprof;

#define REJECT(pprof, ...)                                                                         \
    FAIL_AT_BYTE((pprof)->reading->input, (pprof)->offset, (pprof)->error, __VA_ARGS__)

/* A profile has only varints and length-prefixed fields. */
static bool take_field_start(Str *bytes, WireField *field) {
    uint64_t tag = 0;
    if (!str_take_varint(bytes, &tag))
        return false;
    *field = (WireField){.number = tag >> 3, .wire_type = tag & 7};
    bool holds_message = field->number <= FIELD_STRING;
    if (field->number == 0 || (field->wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED &&
                               (field->wire_type != PROTOBUF_C_WIRE_TYPE_VARINT || holds_message)))
        return false;
    return str_take_varint(bytes, &field->value);
}

static bool take_field_bytes(Str *bytes, WireField *field) {
    if (field->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        return true;
    if (field->value > bytes->size)
        return false;
    field->bytes = str_take(*bytes, (size_t)field->value);
    *bytes = str_drop(*bytes, (size_t)field->value);
    return true;
}

typedef bool FieldReader(Pprof *pprof, const WireField *field);

static bool read_fields(Pprof *pprof, uint64_t number, FieldReader *read) {
    for (Str rest = pprof->bytes; rest.size > 0;) {
        pprof->offset = pprof->bytes.size - rest.size;
        WireField field;
        if (!take_field_start(&rest, &field) || !take_field_bytes(&rest, &field))
            return REJECT(pprof, "a field of the pprof profile is cut short or malformed");
        if (field.number == number && !read(pprof, &field))
            return false;
    }
    return true;
}

static void *allocate_scratch(void *arena, size_t size) {
    return arena_allocate(arena, size, 1);
}

static void keep_scratch(void *arena, void *block) {
    (void)arena;
    (void)block;
}

/* The message lasts until the next one is unpacked. */
static void *unpack(Pprof *pprof, const ProtobufCMessageDescriptor *type, const WireField *field) {
    if (field->bytes.size > LARGEST_FIELD_BYTES) {
        (void)REJECT(pprof, "a %s is over the limit of 8 MiB", type->short_name);
        return NULL;
    }
    arena_reset(&pprof->scratch);
    ProtobufCAllocator allocator = {allocate_scratch, keep_scratch, &pprof->scratch};
    void *message = protobuf_c_message_unpack(type, &allocator, field->bytes.size,
                                              (const uint8_t *)field->bytes.data);
    if (!message)
        (void)REJECT(pprof, "a malformed %s", type->short_name);
    return message;
}

/* The empty string gives NULL. */
static bool find_name(Pprof *pprof, int64_t index, size_t longest, const Name **name) {
    *name = NULL;
    if (index == 0)
        return true;
    if (index < 0 || (uint64_t)index >= pprof->strings.count)
        return REJECT(pprof, "there is no string %lld", (long long)index);
    Str text = pprof->strings.items[index];
    if (text.size > longest)
        return REJECT(pprof, "a name is over the limit of %zu bytes", longest);
    *name = text.size > 0 ? name_intern(pprof->reading->names, text) : NULL;
    return true;
}

static bool define(Pprof *pprof, Map *ids, const char *kind, uint64_t id, size_t index) {
    return map_index(ids, id, index) == index ||
           REJECT(pprof, "a second %s with id %llu", kind, (unsigned long long)id);
}

static bool look_up(Pprof *pprof, const Map *ids, const char *kind, uint64_t id, size_t *index) {
    *index = map_get(ids, id);
    return *index != MAP_ABSENT ||
           REJECT(pprof, "there is no %s with id %llu", kind, (unsigned long long)id);
}

static bool read_string(Pprof *pprof, const WireField *field) {
    VECTOR_PUSH(&pprof->strings, field->bytes);
    return true;
}

static bool read_default_type(Pprof *pprof, const WireField *field) {
    pprof->default_type = field->value;
    return true;
}

static bool read_sample_type(Pprof *pprof, const WireField *field) {
    const Pprof__ValueType *type = unpack(pprof, &pprof__value_type__descriptor, field);
    const Name *name, *unit;
    if (!type || !find_name(pprof, type->type_name, LIMIT_NAME_BYTES, &name) ||
        !find_name(pprof, type->unit_name, LIMIT_NAME_BYTES, &unit))
        return false;
    if (pprof->types.count == MAX_SAMPLE_TYPES)
        return REJECT(pprof, "over the limit of %d sample types", MAX_SAMPLE_TYPES);
    SampleType added = {.name = name ? name : name_intern(pprof->reading->names, STR("samples")),
                        .unit = str_equal(name_str(unit), STR("nanoseconds")) ? UNIT_NANOSECONDS
                                : str_equal(name_str(unit), STR("bytes"))     ? UNIT_BYTES
                                                                              : UNIT_COUNT};
    VECTOR_EACH (const SampleType, other, &pprof->types)
        if (other->name == added.name && other->unit == added.unit)
            return REJECT(pprof, "a second sample type called %.*s",
                          STR_SHOWN(name_str(added.name)));
    if (str_equal(name_str(name), STR("samples")) && added.unit == UNIT_COUNT)
        pprof->counting_type = pprof->types.count;
    VECTOR_PUSH(&pprof->types, added);
    return true;
}

/* The default type, which is the last unless the profile names one, becomes the first event. */
static bool add_events(Pprof *pprof) {
    if (pprof->types.count == 0)
        return REJECT(pprof, "the pprof profile has no sample types");
    const Name *wanted;
    if (!find_name(pprof, (int64_t)pprof->default_type, LIMIT_NAME_BYTES, &wanted))
        return false;
    const SampleType *first = &VECTOR_LAST(&pprof->types);
    VECTOR_EACH (const SampleType, type, &pprof->types)
        first = type->name == wanted ? type : first;
    profile_event(pprof->profile, first->name, first->unit);
    VECTOR_EACH (SampleType, type, &pprof->types) {
        type->event = profile_event(pprof->profile, type->name, type->unit);
        type->event->uncounted = pprof->counting_type == SIZE_MAX;
    }
    return true;
}

static bool read_mapping(Pprof *pprof, const WireField *field) {
    const Pprof__Mapping *mapping = unpack(pprof, &pprof__mapping__descriptor, field);
    const Name *module;
    if (!mapping || !find_name(pprof, mapping->file_name, LIMIT_PATH_BYTES, &module) ||
        !define(pprof, &pprof->module_by_id, "mapping", mapping->id, pprof->modules.count))
        return false;
    VECTOR_PUSH(&pprof->modules, module);
    return true;
}

static bool read_function(Pprof *pprof, const WireField *field) {
    const Pprof__Function *function = unpack(pprof, &pprof__function__descriptor, field);
    const Name *name, *system_name, *file;
    if (!function || !find_name(pprof, function->name, LIMIT_NAME_BYTES, &name) ||
        !find_name(pprof, function->system_name, LIMIT_NAME_BYTES, &system_name) ||
        !find_name(pprof, function->file_name, LIMIT_PATH_BYTES, &file) ||
        !define(pprof, &pprof->function_by_id, "function", function->id, pprof->functions.count))
        return false;
    bool mangled = str_starts_with(name_str(system_name), STR("_Z")) ||
                   str_starts_with(name_str(system_name), STR("_R"));
    bool placed = function->start_line > 0 && function->start_line <= LIMIT_LINE_NUMBER;
    VECTOR_PUSH(&pprof->functions, (Function){mangled || !name ? system_name : name, file,
                                              placed ? (uint32_t)function->start_line : 0});
    return true;
}

static uint32_t add_frame(Pprof *pprof, const Name *module, Function function, int64_t line) {
    ProfileFunction key = {.symbol = function.symbol
                                         ? function.symbol
                                         : name_intern(pprof->reading->names, STR(UNKNOWN_SYMBOL)),
                           .module = module,
                           .kernel = str_starts_with(name_str(module), STR("[kernel.")),
                           .definition = {function.file, function.line, false}};
    bool placed = function.file && line > 0 && line <= LIMIT_LINE_NUMBER;
    return profile_frame(pprof->profile, key,
                         (SourcePosition){function.file, placed ? (uint32_t)line : 0, false});
}

static bool read_location(Pprof *pprof, const WireField *field) {
    const Pprof__Location *location = unpack(pprof, &pprof__location__descriptor, field);
    if (!location ||
        !define(pprof, &pprof->location_by_id, "location", location->id, pprof->locations.count))
        return false;
    size_t index = map_get(&pprof->module_by_id, location->mapping_id);
    const Name *module = index == MAP_ABSENT ? NULL : pprof->modules.items[index];
    VECTOR_PUSH(&pprof->locations, (Location){pprof->frames.count, GREATER(location->n_line, 1)});
    if (location->n_line == 0)
        VECTOR_PUSH(&pprof->frames, add_frame(pprof, module, (Function){0}, 0));
    for (size_t i = location->n_line; i-- > 0;) {
        const Pprof__Line *line = location->line[i];
        Function function = {0};
        if (line->function_id != 0) {
            if (!look_up(pprof, &pprof->function_by_id, "function", line->function_id, &index))
                return false;
            function = pprof->functions.items[index];
        }
        VECTOR_PUSH(&pprof->frames, add_frame(pprof, module, function, line->line));
    }
    return true;
}

static bool expand_stack(Pprof *pprof, const Pprof__Sample *sample) {
    pprof->stack.count = 0;
    for (size_t i = sample->n_location_id, index; i-- > 0;) {
        if (!look_up(pprof, &pprof->location_by_id, "location", sample->location_id[i], &index))
            return false;
        Location location = pprof->locations.items[index];
        if (pprof->stack.count + location.count > LIMIT_STACK_DEPTH)
            return REJECT(pprof, "the stack is over the limit of 1,048,576 frames");
        VECTOR_APPEND(&pprof->stack, pprof->frames.items + location.first, location.count);
    }
    if (pprof->stack.count == 0)
        VECTOR_PUSH(&pprof->stack, add_frame(pprof, NULL, (Function){0}, 0));
    uint64_t cost = pprof->stack.count * pprof->types.count;
    if (cost > pprof->frames_left)
        return REJECT(pprof, "the stacks expand to over the limit of %d frames for each byte",
                      FRAMES_PER_BYTE);
    pprof->frames_left -= cost;
    return true;
}

static bool read_sample(Pprof *pprof, const WireField *field) {
    const Pprof__Sample *sample = unpack(pprof, &pprof__sample__descriptor, field);
    if (!sample || !expand_stack(pprof, sample))
        return false;
    if (sample->n_value != pprof->types.count)
        return REJECT(pprof, "a sample has %zu values for %zu sample types", sample->n_value,
                      pprof->types.count);
    for (size_t i = 0; i < sample->n_value; i++) {
        pprof->negative_count += sample->value[i] < 0;
        if (sample->value[i] <= 0)
            continue;
        ProfileEvent *event = pprof->types.items[i].event;
        uint32_t node = profile_root(pprof->profile, event, (ProfileThread){0});
        VECTOR_EACH (const uint32_t, frame, &pprof->stack)
            node = profile_child(event, node, *frame);
        int64_t count = sample->value[event->uncounted ? i : pprof->counting_type];
        profile_add(event, node, (Weight){(uint64_t)GREATER(count, 0), (uint64_t)sample->value[i]});
    }
    return true;
}

static bool read_profile(Pprof *pprof) {
    pprof->frames_left = FREE_FRAMES + (uint64_t)pprof->bytes.size * FRAMES_PER_BYTE;
    return read_fields(pprof, FIELD_STRING, read_string) &&
           read_fields(pprof, FIELD_DEFAULT_TYPE, read_default_type) &&
           read_fields(pprof, FIELD_SAMPLE_TYPE, read_sample_type) && add_events(pprof) &&
           read_fields(pprof, FIELD_MAPPING, read_mapping) &&
           read_fields(pprof, FIELD_FUNCTION, read_function) &&
           read_fields(pprof, FIELD_LOCATION, read_location) &&
           read_fields(pprof, FIELD_SAMPLE, read_sample);
}

static bool read_pprof(Reading *reading, Error *error) {
    Pprof pprof = {
        .reading = reading, .error = error, .profile = profile_new(), .counting_type = SIZE_MAX};
    bool ok = input_read_all(reading->input, &pprof.bytes, error) && read_profile(&pprof);
    notices_add(reading->notices, &negative_values, pprof.negative_count, "%s",
                input_name(reading->input));
    VECTOR_FREE(&pprof.strings);
    VECTOR_FREE(&pprof.types);
    VECTOR_FREE(&pprof.modules);
    VECTOR_FREE(&pprof.functions);
    VECTOR_FREE(&pprof.locations);
    VECTOR_FREE(&pprof.frames);
    VECTOR_FREE(&pprof.stack);
    map_free(&pprof.module_by_id);
    map_free(&pprof.function_by_id);
    map_free(&pprof.location_by_id);
    arena_free(&pprof.scratch);
    return profile_hand_over(reading, pprof.profile, ok, error);
}

/* The format has no signature. Its first fields must be known ones, and one of them must start as
 * only a message does: with the tag of field 1, a varint, which is not a byte of text. */
static bool recognise_pprof(Str head) {
    size_t count = 0;
    bool has_message = false;
    WireField field;
    while (head.size > 0 && count < 64) {
        bool cut = head.size < 20;
        if (!take_field_start(&head, &field) || field.number > FIELD_LAST_KNOWN)
            return cut && has_message;
        if (!take_field_bytes(&head, &field))
            break;
        count++;
        has_message |= field.number < FIELD_STRING && str_starts_with(field.bytes, STR("\x08"));
    }
    return has_message || count == 64;
}

const InputFormat pprof_format = {"pprof", ".pprof", recognise_pprof, read_pprof, NULL};
