#include "read/history.h"

#include <inttypes.h>

/* The end of the year 9999. */
static const uint64_t latest_time = 253402300799;

static Str next_word(Str *rest) {
    *rest = str_trim(*rest);
    size_t size = 0;
    while (size < rest->size && !is_space(rest->data[size]))
        size++;
    Str word = str_take(*rest, size);
    *rest = str_drop(*rest, size);
    return word;
}

static bool next_filled_line(Input *input, Str *line) {
    while (input_next_line(input, line))
        if (str_trim(*line).size > 0)
            return true;
    return false;
}

static bool read_title(Input *input, Str line, Error *error) {
    uint64_t version = 0;
    if (!str_equal(next_word(&line), STR(HISTORY_TITLE)) || !str_to_u64(str_trim(line), &version) ||
        version == 0)
        return FAIL_AT_LINE(input, error,
                            "not a history file: it does not start with '%s %d' and LF or CRLF",
                            HISTORY_TITLE, HISTORY_VERSION);
    if (version > HISTORY_VERSION)
        return FAIL_AT_LINE(input, error,
                            "history version %" PRIu64
                            " is from a newer covlap; this one reads version %d",
                            version, HISTORY_VERSION);
    return true;
}

static bool is_heading(Str line) {
    for (Str heading = STR(HISTORY_HEADING); heading.size > 0;)
        if (!str_equal(next_word(&heading), next_word(&line)))
            return false;
    return str_trim(line).size == 0;
}

static bool parse_entry(Str line, HistoryEntry *entry) {
    bool ok = str_to_u64(next_word(&line), &entry->time) && entry->time <= latest_time;
    for (int i = 0; ok && i < HISTORY_METRICS; i++)
        ok = str_to_u64(next_word(&line), &entry->hit[i]) &&
             str_to_u64(next_word(&line), &entry->found[i]) && entry->hit[i] <= entry->found[i];
    return ok && str_trim(line).size == 0;
}

bool history_read(Input *input, History *history, Error *error) {
    Str line;
    if (!next_filled_line(input, &line))
        return true;
    if (!read_title(input, line, error))
        return false;
    if (next_filled_line(input, &line) && !is_heading(line))
        return FAIL_AT_LINE(input, error, "expected the heading '%s'", HISTORY_HEADING);
    while (next_filled_line(input, &line)) {
        HistoryEntry entry = {0};
        if (!parse_entry(line, &entry))
            return FAIL_AT_LINE(input, error,
                                "expected a time and four pairs of hit and found, not '%.*s'",
                                STR_SHOWN(line));
        VECTOR_PUSH(history, entry);
    }
    return true;
}
