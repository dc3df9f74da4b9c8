/* perf.data belongs to the version of perf that wrote it, so perf itself turns it into text. */
#include "base/child.h"
#include "read/branch_stack.h"
#include "read/formats.h"
#include "read/perf/script.h"
#include "read/profile_reader.h"

#define SAMPLE_FIELDS "comm,pid,tid,period,event,ip,sym,symoff,dso"

static bool recognise_perf_data(Str head) {
    return str_starts_with(head, STR("PERFILE2")) || str_starts_with(head, STR("2ELIFREP"));
}

/* Naming the fields keeps out those that options such as `perf record -d` would add, and
 * the time, which `perf record --per-thread` lacks. */
static TextList script_command(const ReadOptions *options, const char *path) {
    TextList command = {0};
    const char *const always[] = {options->perf_tool ? options->perf_tool : "perf", "script",
                                  "--no-demangle", "-i", path};
    VECTOR_APPEND(&command, always, COUNT_OF(always));
    if (options->branch_stacks) {
        const char *const branches[] = {"-G", "-F", BRANCH_STACK_FIELDS};
        VECTOR_APPEND(&command, branches, COUNT_OF(branches));
    } else if (options->sample_lines) {
        const char *const lines[] = {"--full-source-path", "-F", SAMPLE_FIELDS ",srcline"};
        VECTOR_APPEND(&command, lines, COUNT_OF(lines));
    } else {
        const char *const plain[] = {"-F", SAMPLE_FIELDS};
        VECTOR_APPEND(&command, plain, COUNT_OF(plain));
    }
    VECTOR_PUSH(&command, NULL);
    return command;
}

static bool read_perf_data(Reading *reading, Error *error) {
    const char *path = input_plain_path(reading->input);
    if (!path)
        return FAIL(error,
                    "%s: perf cannot read perf.data that is gzipped or in a pipe; give the plain "
                    "file, or the output of `perf script --no-demangle`",
                    input_name(reading->input));
    Buffer name = {0};
    buffer_format(&name, "perf script's output for %s", path);
    TextList command = script_command(reading->options, path);
    Child *perf = child_start(command.items, buffer_text(&name),
                              "install perf (Debian: linux-perf), name it with --perf, or give the "
                              "output of `perf script --no-demangle` from where it was recorded",
                              error);
    Profile *profile = profile_new();
    bool ok =
        perf &&
        child_finish(perf, perf_script_parse(reading, child_output(perf), profile, error), error);
    VECTOR_FREE(&command);
    buffer_free(&name);
    return profile_hand_over(reading, profile, ok, error);
}

const InputFormat perf_data_format = {"perf-data", NULL, recognise_perf_data, read_perf_data, NULL};
