/* The body of one packet of an Arm NN stream. Nothing in it is aligned, and the stream decides the
 * byte order. The first fault sticks: from then on numbers are 0 and strings empty. */
#ifndef COVLAP_READ_COUNTERS_ARMNN_PACKET_H
#define COVLAP_READ_COUNTERS_ARMNN_PACKET_H

#include "model/counters.h"

typedef struct {
    Str bytes;
    bool big_endian;
    const char *fault; /* NULL while all is well */
} ArmnnPacket;

static inline void armnn_reject(ArmnnPacket *packet, const char *fault) {
    packet->fault = packet->fault ? packet->fault : fault;
}

/* An unsigned number of `size` bytes, at most 8. */
static inline uint64_t armnn_number(ArmnnPacket *packet, uint64_t at, size_t size) {
    if (at > packet->bytes.size || size > packet->bytes.size - at)
        armnn_reject(packet, "an offset or a count leads past the end of the packet");
    if (packet->fault)
        return 0;
    const unsigned char *bytes = (const unsigned char *)packet->bytes.data + at;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[packet->big_endian ? i : size - 1 - i];
    return value;
}

static inline uint32_t armnn_word(ArmnnPacket *packet, uint64_t at) {
    return (uint32_t)armnn_number(packet, at, 4);
}

/* One counter record. It stands for a counter per core if it has several ids. */
typedef struct {
    Counter counter; /* its id is the first one; it has no points */
    uint32_t last_id;
    double multiplier;
} ArmnnDefinition;

typedef VECTOR(ArmnnDefinition) ArmnnDefinitions;

/* Appends the counters of a directory packet. No id is in two of them. */
void armnn_read_directory(ArmnnPacket *packet, NamePool *names, ArmnnDefinitions *definitions);

#endif
