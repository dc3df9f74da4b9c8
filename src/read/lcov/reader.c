/* Sections do not depend on each other, so a large tracefile is read in parts, on several threads.
 */
#include <inttypes.h>

#include "base/parallel.h"
#include "read/formats.h"
#include "read/lcov/tracefile.h"

static const NoticeKind unknown_record = {"unknown-record",
                                          "unknown tracefile records were skipped",
                                          "check the tool that wrote them", NOTICE_ODD};
static const NoticeKind open_section = {
    "open-section", "tracefile sections lack end_of_record; what they hold is counted",
    "check that the file was written and copied to its end", NOTICE_FAILS_GATES};

static bool read_lines(Tracefile *file, Str lines) {
    Input *input = file->reading->input;
    for (Str line;;) {
        /* A last line without its end may have been cut. */
        if (file->fragment.path != NULL && !input_ended_mid_line(input))
            input_add_lines(input, tracefile_read_plain(file, &lines));
        if (!str_next_field(&lines, '\n', &line))
            return true;
        input_add_lines(input, 1);
        if (!tracefile_read_record(file, line))
            return false;
    }
}

typedef struct {
    uint64_t begin, end;
    uint64_t lines_before, lines;
    bool failed;
    Oddity oddities[ODDITY_COUNT];
} Part;

typedef struct {
    const Reading *reading;
    VECTOR(Part) parts;
} Division;

static bool read_part(Reading reading, Part *part, Error *error) {
    Tracefile file = {.reading = &reading, .error = error, .oddities = part->oddities};
    bool ok = true;
    for (Str lines; ok && input_next_lines(reading.input, &lines);)
        ok = read_lines(&file, lines);
    if (ok)
        tracefile_close_open_section(&file);
    part->lines = input_line_number(reading.input);
    records_free(&file.fragment.records);
    VECTOR_FREE(&file.positions);
    map_free(&file.position_by_index);
    return ok;
}

static bool read_range(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Division *division = context;
    Part *part = &division->parts.items[index];
    Reading reading = *division->reading;
    reading.input =
        input_open_range(input_plain_path(reading.input), part->begin, part->end, error);
    if (reading.input != NULL)
        input_add_lines(reading.input, part->lines_before);
    part->failed = reading.input == NULL ||
                   !input_finish(reading.input, read_part(reading, part, error), error);
    return !part->failed;
}

/* The offset after an end_of_record line in the range; 0 if none is seen. */
static uint64_t find_section_end(const char *path, uint64_t begin, uint64_t end) {
    Str mark = STR("\nend_of_record\n"), bytes;
    Error ignored; /* the file is then read whole, which says what is wrong */
    Input *input = input_open_range(path, begin, end, &ignored);
    uint64_t found = 0;
    while (input != NULL && found == 0 && input_next_bytes(input, &bytes)) {
        size_t at = str_find(bytes, mark);
        found = at == STR_NOT_FOUND ? 0 : input_offset(input) - bytes.size + at + mark.size;
    }
    input_close(input);
    return found;
}

static void divide(Division *division) {
    enum { LEAST_PART_BYTES = 256 << 10, PARTS_PER_JOB = 8, MAX_SEARCHED_BYTES = 16 << 20 };
    const Reading *reading = division->reading;
    uint64_t size = reading->jobs > 1 ? input_plain_size(reading->input) : 0, begin = 0;
    uint64_t step = GREATER(size / PARTS_PER_JOB / GREATER(reading->jobs, 1), LEAST_PART_BYTES);
    for (uint64_t end; begin + 2 * step < size; begin = end) {
        end = find_section_end(input_plain_path(reading->input), begin + step,
                               begin + step + MAX_SEARCHED_BYTES);
        if (end == 0)
            break;
        VECTOR_PUSH(&division->parts, (Part){.begin = begin, .end = end});
    }
    /* Shards hold the same names. Threads that all began at the top would fight over each one. */
    uint64_t middle = (uint64_t)(reading->stagger * (double)input_plain_size(reading->input));
    if (reading->jobs <= 1 && middle >= LEAST_PART_BYTES &&
        (begin = find_section_end(input_plain_path(reading->input), middle,
                                  middle + MAX_SEARCHED_BYTES)) != 0)
        VECTOR_PUSH(&division->parts, (Part){.end = begin});
    VECTOR_PUSH(&division->parts, (Part){.begin = begin, .end = UINT64_MAX});
}

static bool read_parts(Division *division, Error *error) {
    Workers workers = {.jobs = division->reading->jobs};
    bool ok = true;
    if (workers.jobs > 1)
        ok = parallel_for(workers, NULL, division->parts.count, read_range, division, error);
    else
        for (size_t i = division->parts.count; i-- > 0;)
            ok = read_range(division, i, 0, error) && ok;
    if (ok)
        return true;
    /* Only now is it known on which line the bad part starts. */
    size_t bad = 0;
    uint64_t lines = 0;
    while (!division->parts.items[bad].failed)
        lines += division->parts.items[bad++].lines;
    division->parts.items[bad].lines_before = lines;
    read_range(division, bad, 0, error);
    return false;
}

static void report_oddity(const Division *division, size_t oddity, const NoticeKind *kind) {
    size_t count = 0;
    uint64_t lines = 0, first_line = 0;
    VECTOR_EACH (const Part, part, &division->parts) {
        first_line = count > 0 ? first_line : lines + part->oddities[oddity].first_line;
        count += part->oddities[oddity].count;
        lines += part->lines;
    }
    notices_add(division->reading->notices, kind, count, "%s:%" PRIu64,
                input_name(division->reading->input), first_line);
}

static bool read_lcov(Reading *reading, Error *error) {
    Division division = {.reading = reading};
    divide(&division);
    bool ok = division.parts.count == 1 ? read_part(*reading, division.parts.items, error)
                                        : read_parts(&division, error);
    if (ok) {
        report_oddity(&division, ODD_UNKNOWN, &unknown_record);
        report_oddity(&division, ODD_NAME, &unusable_name_notice);
        report_oddity(&division, ODD_OPEN, &open_section);
        report_oddity(&division, ODD_NEGATIVE, &negative_counts_notice);
    }
    VECTOR_FREE(&division.parts);
    return ok;
}

const InputFormat lcov_format = {"lcov", ".info .lcov coverage.dat", tracefile_recognise, read_lcov,
                                 NULL};
