/* The counter directory of an Arm NN stream. Its body starts with a count and the offset of a
 * pointer table for each of devices, counter sets and categories; a category has a table of its
 * counters. Pointers count from their table, and a record's offsets from that record. */
#include <math.h>

#include "base/map.h"
#include "read/counters/armnn_packet.h"

enum { DEVICES_AT = 0, SETS_AT = 8, CATEGORIES_AT = 16 };
enum { NAMED_RECORD_NAME = 4, CATEGORY_NAME = 8 };
enum {
    RECORD_IDS = 0,
    RECORD_OWNERS = 4,
    RECORD_CLASS = 8,
    RECORD_MULTIPLIER = 12,
    RECORD_NAME = 20,
    RECORD_DESCRIPTION = 24,
    RECORD_UNITS = 28,
};
enum { MAX_STRING_BYTES = 4096 };

typedef struct {
    ArmnnPacket *packet;
    NamePool *names;
    ArmnnDefinitions *definitions;
    Map devices; /* id to record */
    Map ids;     /* those defined so far */
} Directory;

typedef struct {
    uint64_t at;
    uint32_t count;
} PointerTable;

static uint32_t high_half(uint32_t word) {
    return word >> 16;
}

static uint32_t low_half(uint32_t word) {
    return word & 0xffff;
}

/* `field` holds the count, and the next word the table's offset from `base`. */
static PointerTable table_at(ArmnnPacket *packet, uint64_t base, uint64_t field) {
    uint32_t count = high_half(armnn_word(packet, field));
    return (PointerTable){base + armnn_word(packet, field + 4), count};
}

static uint64_t record_at(ArmnnPacket *packet, PointerTable table, uint32_t index) {
    return table.at + armnn_word(packet, table.at + 4 * (uint64_t)index);
}

/* A size that includes the NUL, then the bytes. NULL if the string is empty. */
static const Name *string_of(Directory *directory, uint64_t record, uint64_t field) {
    ArmnnPacket *packet = directory->packet;
    uint64_t at = record + armnn_word(packet, record + field);
    uint32_t size = armnn_word(packet, at);
    if (size == 0 || armnn_number(packet, at + 4 + size - 1, 1) != 0)
        armnn_reject(packet, "a string does not end in NUL");
    if (size > MAX_STRING_BYTES)
        armnn_reject(packet, "a string is over the limit of 4096 bytes");
    if (packet->fault)
        return NULL;
    Str text = str_from(packet->bytes.data + at + 4);
    return text.size > 0 ? name_intern(directory->names, text) : NULL;
}

/* Devices and counter sets. Only devices are looked up later, but both must be sound. */
static void read_named_records(Directory *directory, uint64_t field, Map *by_id) {
    ArmnnPacket *packet = directory->packet;
    PointerTable table = table_at(packet, 0, field);
    for (uint32_t i = 0; i < table.count && !packet->fault; i++) {
        uint64_t record = record_at(packet, table, i);
        string_of(directory, record, NAMED_RECORD_NAME);
        if (by_id)
            map_set(by_id, high_half(armnn_word(packet, record)), (size_t)record);
    }
}

static double multiplier_of(ArmnnPacket *packet, uint64_t record) {
    uint64_t bits = armnn_number(packet, record + RECORD_MULTIPLIER, sizeof bits);
    double multiplier = 0;
    memcpy(&multiplier, &bits, sizeof multiplier);
    if (!(fabs(multiplier) >= 1 / COUNTER_VALUE_LIMIT && fabs(multiplier) <= COUNTER_VALUE_LIMIT))
        armnn_reject(packet, "a counter's multiplier is zero or out of range");
    return multiplier;
}

static void claim_ids(Directory *directory, uint32_t first, uint32_t last) {
    if (last < first)
        armnn_reject(directory->packet, "a counter's last id is below its first");
    for (uint32_t id = first; id <= last && !directory->packet->fault; id++) {
        size_t next = directory->ids.count;
        if (map_index(&directory->ids, id, next) != next)
            armnn_reject(directory->packet, "two counters have the same id");
    }
}

static void read_counter(Directory *directory, uint64_t record, const Name *category) {
    ArmnnPacket *packet = directory->packet;
    uint32_t ids = armnn_word(packet, record + RECORD_IDS);
    uint32_t device_id = high_half(armnn_word(packet, record + RECORD_OWNERS));
    uint32_t style = armnn_word(packet, record + RECORD_CLASS);
    Counter counter = {.id = low_half(ids),
                       .category = category,
                       .kind = high_half(style) ? COUNTER_ABSOLUTE : COUNTER_DELTA,
                       .stepped = low_half(style) != 0};
    counter.name = string_of(directory, record, RECORD_NAME);
    counter.description = string_of(directory, record, RECORD_DESCRIPTION);
    if (armnn_word(packet, record + RECORD_UNITS) != 0)
        counter.unit = string_of(directory, record, RECORD_UNITS);
    size_t device = device_id ? map_get(&directory->devices, device_id) : MAP_ABSENT;
    if (device != MAP_ABSENT)
        counter.device = string_of(directory, device, NAMED_RECORD_NAME);
    if (!counter.name)
        armnn_reject(packet, "a counter has no name");
    if (high_half(style) > 1 || low_half(style) > 1)
        armnn_reject(packet, "a counter has an unknown class or interpolation");
    claim_ids(directory, counter.id, high_half(ids));
    VECTOR_PUSH(directory->definitions,
                (ArmnnDefinition){counter, high_half(ids), multiplier_of(packet, record)});
}

static void read_category(Directory *directory, uint64_t record) {
    ArmnnPacket *packet = directory->packet;
    const Name *category = string_of(directory, record, CATEGORY_NAME);
    PointerTable table = table_at(packet, record, record);
    for (uint32_t i = 0; i < table.count && !packet->fault; i++)
        read_counter(directory, record_at(packet, table, i), category);
}

void armnn_read_directory(ArmnnPacket *packet, NamePool *names, ArmnnDefinitions *definitions) {
    Directory directory = {.packet = packet, .names = names, .definitions = definitions};
    read_named_records(&directory, DEVICES_AT, &directory.devices);
    read_named_records(&directory, SETS_AT, NULL);
    PointerTable categories = table_at(packet, 0, CATEGORIES_AT);
    for (uint32_t i = 0; i < categories.count && !packet->fault; i++)
        read_category(&directory, record_at(packet, categories, i));
    map_free(&directory.devices);
    map_free(&directory.ids);
}
