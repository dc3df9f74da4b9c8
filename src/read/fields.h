/* Checked counts, line numbers and names, for the readers of other tools' coverage reports. */
#ifndef COVLAP_READ_FIELDS_H
#define COVLAP_READ_FIELDS_H

#include "base/json.h"
#include "base/xml.h"
#include "read/reader.h"

/* A few bytes can claim a billion lines or arms, so such records are rationed by the input's size.
 */
enum { IMPLIED_RECORDS_FREE = 4 << 20, IMPLIED_RECORDS_PER_BYTE = 4 };

/* Start one as (Fields){.reading = ...}. */
typedef struct {
    Reading *reading;
    JsonReader *json; /* at most one of these two; with neither, the input is read by lines */
    XmlReader *xml;
    uint64_t implied_records;
    size_t negative_counts, zero_lines, unusable_names;
    bool failed;
    Error cause;
} Fields;

/* Fails the reading at its current place. The first failure sticks, and from then on the values
 * below may be zero, but names are never NULL. */
PRINTF_LIKE(2) void fields_reject(Fields *fields, const char *format, ...);
/* Raises the notices, and closes `json`. False after a failure, unless that went to `xml`. */
bool fields_finish(Fields *fields, Error *error);

/* `what` names the field in messages. A count may be in floating notation; one that is negative
 * becomes 0, and one past 64 bits saturates. */
uint64_t field_count(Fields *fields, Str text, const char *what);
/* From 0 to LIMIT_LINE_NUMBER. */
uint32_t field_number(Fields *fields, Str text, const char *what);
const Name *field_path(Fields *fields, Str folder, Str path);
const Name *field_symbol(Fields *fields, Str symbol);

/* The same for the next JSON value, and for an attribute that must be there. */
uint64_t field_json_count(Fields *fields);
uint32_t field_json_number(Fields *fields);
uint64_t field_xml_count(Fields *fields, const char *attribute);
uint32_t field_xml_number(Fields *fields, const char *attribute);

/* Rejects a trimmed row with a carriage return inside: it is really many rows. */
void fields_check_line_ends(Fields *fields, Str row);
/* Asks for leave to add records that the input does not spell out one by one. */
bool fields_allow_implied(Fields *fields, uint64_t records);
/* Leaves out line 0, with a notice. */
void fields_add_line(Fields *fields, Records *records, uint32_t line, uint64_t count);
/* Adds anonymous arms for "`taken` of `total`" on a line that ran or did not. */
void fields_add_ratio(Fields *fields, Records *records, uint32_t line, bool ran, uint64_t taken,
                      uint64_t total);

/* Whether the text opens a JSON object in which `key`, given with its quotes, occurs. */
bool json_head_has(Str head, Str key);

#endif
