#include <inttypes.h>

#include "read/formats.h"
#include "read/lcov/tracefile.h"

static const NoticeKind unknown_record = {"unknown-record",
                                          "unknown tracefile records were skipped",
                                          "check the tool that wrote them", false};
static const NoticeKind open_section = {
    "open-section", "tracefile sections lack end_of_record; what they hold is counted",
    "check that the file was written and copied to its end", false};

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

static void report(const Tracefile *file, const NoticeKind *kind, const Oddity *oddity) {
    notices_add(file->reading->notices, kind, oddity->count, "%s:%" PRIu64,
                input_name(file->reading->input), oddity->first_line);
}

static bool read_lcov(Reading *reading, Error *error) {
    Tracefile file = {.reading = reading, .error = error};
    bool ok = true;
    for (Str lines; ok && input_next_lines(reading->input, &lines);)
        ok = read_lines(&file, lines);
    if (ok) {
        tracefile_close_open_section(&file);
        report(&file, &unknown_record, &file.unknown);
        report(&file, &open_section, &file.open);
        report(&file, &negative_counts_notice, &file.negative);
    }
    records_free(&file.fragment.records);
    VECTOR_FREE(&file.positions);
    map_free(&file.position_by_index);
    return ok;
}

const InputFormat lcov_format = {"lcov", ".info .lcov coverage.dat", tracefile_recognise,
                                 read_lcov};
