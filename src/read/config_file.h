/* The syntax of a configuration file. What its keys mean is the command line's business.
 *
 *     # a comment
 *     key = value
 *     [section]
 *     flag */
#ifndef COVLAP_READ_CONFIG_FILE_H
#define COVLAP_READ_CONFIG_FILE_H

#include "base/arena.h"
#include "base/input.h"
#include "base/vector.h"

typedef struct {
    const char *key;   /* or a section's name; in lower case, with hyphens for underscores */
    const char *value; /* NULL without "=" */
    uint64_t line;
    bool opens_section;
} ConfigEntry;

typedef VECTOR(ConfigEntry) ConfigEntries;

/* Appends the entries in file order. Their text lives in `arena`. */
bool config_file_read(Input *input, Arena *arena, ConfigEntries *entries, Error *error);

#endif
