/* The output of `perf stat -I MS`, as CSV or as JSON lines. A row is one event in one interval: the
 * time is that of the interval's end, and the value is a delta. */
#include <inttypes.h>

#include "base/map.h"
#include "model/counters.h"
#include "read/counters/stat_row.h"
#include "read/formats.h"
#include "read/reader.h"

enum { RECOGNISED_WITHIN_LINES = 20 };

#define HOW_TO_RECORD "record with `perf stat -I 100 -x, -o FILE`, or with -j in place of -x,"

static const NoticeKind foreign_lines = {
    .id = "stat-foreign-lines",
    .cause = "lines that are not rows of perf stat were skipped",
    .remedy = "use perf stat's -o FILE to keep its rows apart from other output"};
static const NoticeKind time_restarts = {
    .id = "stat-time-restarts",
    .cause = "the time goes back in perf stat rows; what follows is read as another recording",
    .remedy = "keep one run in a file, with its rows in perf's order"};

/* The counters of one event and scope. There are several if the event was asked for repeatedly. */
typedef struct {
    uint64_t time_ns;
    uint32_t seen; /* how often at that time */
} Series;

typedef struct {
    Reading *reading;
    Counters *counters;
    CounterRecording *recording; /* NULL before the first row of a run */
    uint64_t time_ns;
    StatRow row;
    Buffer key;
    Map series_by_key, counters_by_repeat;
    VECTOR(Series) series;
    size_t foreign_count;
    uint64_t first_foreign;
} StatReader;

static bool starts_run(Str line) {
    return str_starts_with(line, STR("# started on "));
}

/* The heading of the form that perf prints for people. */
static bool is_plain_heading(Str line) {
    return str_starts_with(line, STR("#  ")) && str_contains(line, STR(" time ")) &&
           str_contains(line, STR(" counts ")) && str_contains(line, STR(" events"));
}

static StatLine parse_line(Str line, StatRow *row, Error *error) {
    if (str_starts_with(line, STR("#")) || str_starts_with(line, STR("\"#")))
        return STAT_NOTHING;
    return str_starts_with(line, STR("{")) ? stat_parse_json(line, row, error)
                                           : stat_parse_csv(line, row, error);
}

static const Name *optional_name(StatReader *reader, const Buffer *text) {
    return text->size > 0 ? name_intern(reader->reading->names, buffer_str(text)) : NULL;
}

static void begin_recording(StatReader *reader) {
    Str input = str_from(input_name(reader->reading->input));
    reader->recording =
        counters_add_recording(reader->counters, name_intern(reader->reading->names, input));
    reader->recording->counts_from_zero = true;
    map_free(&reader->series_by_key);
    map_free(&reader->counters_by_repeat);
    reader->series.count = 0;
}

static void add_counter(StatReader *reader, uint32_t repeat) {
    StatRow *row = &reader->row;
    if (repeat > 1)
        buffer_format(&row->scope, "%s#%" PRIu32, row->scope.size > 0 ? " " : "", repeat);
    Counter counter = {.id = (uint32_t)reader->recording->counters.count,
                       .name = optional_name(reader, &row->event),
                       .scope = optional_name(reader, &row->scope),
                       .unit = optional_name(reader, &row->unit),
                       .unsupported = true};
    VECTOR_PUSH(&reader->recording->counters, counter);
}

static Counter *counter_of_row(StatReader *reader) {
    const StatRow *row = &reader->row;
    reader->key.size = 0;
    buffer_add(&reader->key, buffer_str(&row->event));
    buffer_add_byte(&reader->key, '\0');
    buffer_add(&reader->key, buffer_str(&row->scope));
    size_t number = map_index(&reader->series_by_key, name_key(optional_name(reader, &reader->key)),
                              reader->series.count);
    if (number == reader->series.count)
        VECTOR_PUSH(&reader->series, (Series){0});
    Series *series = &reader->series.items[number];
    *series = (Series){row->time_ns, series->time_ns == row->time_ns ? series->seen + 1 : 1};

    size_t next = reader->recording->counters.count;
    size_t index =
        map_index(&reader->counters_by_repeat, map_pair((uint32_t)number, series->seen), next);
    if (index == next)
        add_counter(reader, series->seen);
    return &reader->recording->counters.items[index];
}

static void add_row(StatReader *reader) {
    const StatRow *row = &reader->row;
    const Input *input = reader->reading->input;
    if (reader->recording && row->time_ns < reader->time_ns) {
        notices_add(reader->reading->notices, &time_restarts, 1, "%s:%" PRIu64, input_name(input),
                    input_line_number(input));
        reader->recording = NULL;
    }
    if (!reader->recording)
        begin_recording(reader);
    reader->time_ns = row->time_ns;
    Counter *counter = counter_of_row(reader);
    counter->unsupported &= row->unsupported;
    VECTOR_PUSH(
        &counter->points,
        (CounterPoint){.time_ns = row->time_ns, .value = row->value, .missing = row->missing});
}

static bool read_line(StatReader *reader, Str line, Error *error) {
    const Input *input = reader->reading->input;
    if (is_plain_heading(line))
        return FAIL_AT_LINE(input, error, "this is perf stat's form for people; " HOW_TO_RECORD);
    if (str_find_byte(line, '\r') != STR_NOT_FOUND && (starts_run(line) || is_digit(line.data[0])))
        return FAIL_AT_LINE(input, error, "lines end in CR alone; save the file with LF or CRLF");
    if (starts_run(line))
        reader->recording = NULL;
    switch (parse_line(line, &reader->row, error)) {
    case STAT_VALUE:
        add_row(reader);
        return true;
    case STAT_FOREIGN:
        if (reader->foreign_count++ == 0)
            reader->first_foreign = input_line_number(input);
        return true;
    case STAT_BAD:
        if (!input_ended_mid_line(input) || !reader->recording)
            return FAIL_AT_LINE(input, error, "%s%s", error->message,
                                reader->recording ? "" : "; " HOW_TO_RECORD);
        notices_add(reader->reading->notices, &counters_cut_off, 1, "%s:%" PRIu64,
                    input_name(input), input_line_number(input));
        return true;
    default:
        return true;
    }
}

static bool read_lines(StatReader *reader, Error *error) {
    Input *input = reader->reading->input;
    for (Str line; input_next_line(input, &line);)
        if (!read_line(reader, str_trim(line), error))
            return false;
    if (reader->counters->recordings.count == 0)
        return FAIL(error, "%s: no intervals in this perf stat output; " HOW_TO_RECORD,
                    input_name(input));
    notices_add(reader->reading->notices, &foreign_lines, reader->foreign_count, "%s:%" PRIu64,
                input_name(input), reader->first_foreign);
    return true;
}

static bool read_stat(Reading *reading, Error *error) {
    StatReader reader = {.reading = reading, .counters = allocate_zeroed(1, sizeof(Counters))};
    bool ok = read_lines(&reader, error);
    stat_row_free(&reader.row);
    buffer_free(&reader.key);
    map_free(&reader.series_by_key);
    map_free(&reader.counters_by_repeat);
    VECTOR_FREE(&reader.series);
    if (ok)
        return reading->sink->add_counters(reading->sink, reader.counters, error);
    counters_free(reader.counters);
    return false;
}

/* Forms that cannot be read are claimed too, so that the message can say how to record. A row's
 * percentage of run time keeps other lists of numbers and words from passing for one. */
static bool recognise(Str head) {
    StatRow row = {0};
    Error ignored;
    bool found = false;
    Str line;
    for (int i = 0; !found && i < RECOGNISED_WITHIN_LINES && str_next_line(&head, &line); i++) {
        line = str_trim(line);
        StatLine kind = parse_line(line, &row, &ignored);
        found = starts_run(line) || is_plain_heading(line) ||
                ((kind == STAT_VALUE || kind == STAT_SUMMARY) && row.event.size > 0 &&
                 !is_digit(row.event.data[0]));
    }
    stat_row_free(&row);
    return found;
}

const InputFormat perf_stat_format = {
    .name = "perf-stat", .recognise = recognise, .read = read_stat, NULL};
