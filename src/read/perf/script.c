/* Most samples repeat an earlier one but for the time. So the start of a sample's line is looked up
 * by its hash, and so are all of its frames' lines together; only new text is parsed.
 * base/str.h says why the hashes are enough. */
#include "read/perf/script.h"

#include <time.h>

#include "base/child.h"
#include "base/limits.h"
#include "read/branch_stack.h"
#include "read/formats.h"
#include "read/perf/line.h"
#include "read/perf/sites.h"
#include "read/perf/stack.h"
#include "read/profile_reader.h"

#define SIDE_BAND "PERF_RECORD_"

static const NoticeKind trace_errors = {
    "trace-errors", "perf could not decode parts of a hardware trace, so samples are missing",
    "record with a larger buffer (-m)", NOTICE_FAILS_GROWTH_GATE};
static const NoticeKind empty_chains = {
    "empty-call-chains", "samples have an empty call chain, and count as " UNKNOWN_SYMBOL,
    "give perf.data itself, which knows their functions; -fno-omit-frame-pointer avoids them",
    NOTICE_EXPECTED};

/* What all samples of one event in one thread share. */
typedef struct {
    ProfileEvent *event;
    uint32_t root;
    int32_t tid;
    bool free_text; /* a tracepoint, which prints its fields after the event */
} Stream;

/* perf prints no frame at all where it takes the chain for corrupt. A second run of perf, started
 * for the first such sample, prints the samples' own frames. */
typedef struct {
    uint64_t number, period;
    Stream stream;
} ChainlessSample;

typedef struct {
    const char *const *command;
    Child *perf;
    uint64_t lines_read;
    VECTOR(ChainlessSample) samples;
    size_t next; /* the first of them that still waits */
} Chainless;

typedef enum {
    BETWEEN_SAMPLES,
    IN_SIDE_BAND,
    AFTER_OWN_FRAME, /* the sample's line held a frame, which a call chain would replace */
    IN_CHAIN,
} State;

typedef struct {
    const Reading *reading;
    Input *input;
    Profile *profile;
    Error *error;
    PerfStack *stack;
    VECTOR(Stream) streams;
    Map stream_by_text, node_by_chain;
    uint64_t uncounted_lines;
    uint64_t samples, empty_chains; /* how many so far */
    Chainless chainless;
    bool has_chains;
    State state;
    /* The open sample */
    Stream stream;
    uint64_t period;
    /* Its chain is remembered under `chain_key` if it ends at `chain_end`. */
    uint64_t chain_key;
    const char *chain_end;
} Script;

static bool fail(Script *script, const char *cause, Str line) {
    input_add_lines(script->input, script->uncounted_lines);
    line = str_trim(line);
    return FAIL_AT_LINE(script->input, script->error, "%s: %.*s", cause, STR_SHOWN(line));
}

static bool check_last_frame(Script *script) {
    if (!perf_stack_ends_cut(script->stack))
        return true;
    return fail(script, "the last frame up to this line is cut short", STR("it has no (module)"));
}

static bool defer_sample(Script *script) {
    Chainless *chainless = &script->chainless;
    VECTOR_PUSH(&chainless->samples,
                (ChainlessSample){script->samples, script->period, script->stream});
    if (!chainless->perf)
        chainless->perf =
            child_start(chainless->command, input_name(script->input), "", script->error);
    return chainless->perf != NULL;
}

static bool add_deferred(Script *script, const ChainlessSample *sample) {
    Chainless *chainless = &script->chainless;
    Str line = {0}, thread, frame;
    while (chainless->lines_read < sample->number &&
           input_next_line(child_output(chainless->perf), &line))
        chainless->lines_read++;
    int32_t pid = 0, tid = 0;
    if (chainless->lines_read < sample->number || !str_cut(str_trim(line), ' ', &thread, &frame) ||
        !perf_parse_ids(thread, &pid, &tid) || tid != sample->stream.tid ||
        !perf_stack_add_frame(script->stack, frame, false))
        return fail(script, "perf gave other samples when it read the file again", line);
    profile_add(sample->stream.event,
                perf_stack_finish(script->stack, sample->stream.event, sample->stream.root),
                (Weight){1, sample->period});
    return true;
}

/* Leaves the last `lag` samples waiting, so that neither run of perf holds up the other. */
static bool catch_up(Script *script, uint64_t lag) {
    Chainless *chainless = &script->chainless;
    while (chainless->next < chainless->samples.count &&
           chainless->samples.items[chainless->next].number + lag <= script->samples)
        if (!add_deferred(script, &chainless->samples.items[chainless->next++]))
            return false;
    return true;
}

/* `at` is where the line that ends the sample starts, or NULL. */
static bool end_sample(Script *script, const char *at) {
    enum { LAG_SAMPLES = 16384 };
    bool is_empty = script->state >= AFTER_OWN_FRAME && perf_stack_depth(script->stack) == 0;
    if (is_empty && script->chainless.command) {
        if (!defer_sample(script))
            return false;
    } else if (script->state >= AFTER_OWN_FRAME) {
        script->empty_chains += is_empty && !script->stream.free_text;
        if (!check_last_frame(script))
            return false;
        uint32_t node = perf_stack_finish(script->stack, script->stream.event, script->stream.root);
        profile_add(script->stream.event, node, (Weight){1, script->period});
        if (at && at == script->chain_end) {
            if (script->node_by_chain.count >= PERF_MAX_REMEMBERED)
                map_clear(&script->node_by_chain);
            map_set(&script->node_by_chain, script->chain_key, node);
        }
    }
    script->state = BETWEEN_SAMPLES;
    return catch_up(script, LAG_SAMPLES);
}

static bool add_stream(Script *script, const SampleStart *start, const SampleEvent *sample) {
    ProfileThread thread = {0};
    if (!perf_parse_ids(start->ids, &thread.pid, &thread.tid))
        return fail(script, "the thread id is out of range", start->ids);
    if (start->comm.size > LIMIT_NAME_BYTES)
        return fail(script, "the thread's name is over the limit of 1 MiB", start->comm);
    NamePool *names = script->reading->names;
    thread.comm = name_intern(names, start->comm);
    ProfileEvent *event = perf_event(script->profile, names, sample->event, sample->has_period);
    Str base = event_base_name(name_str(event->name));
    VECTOR_PUSH(&script->streams, (Stream){event, profile_root(script->profile, event, thread),
                                           thread.tid, str_contains(base, STR(":"))});
    return true;
}

static bool find_stream(Script *script, const SampleStart *start, const SampleEvent *sample) {
    Str thread = str_between(start->comm.data, start->ids.data + start->ids.size);
    uint64_t key = str_hash(thread) * 3 + str_hash(sample->event) + sample->has_period;
    size_t index = map_index(&script->stream_by_text, key, script->streams.count);
    if (index == script->streams.count && !add_stream(script, start, sample))
        return false;
    script->stream = script->streams.items[index];
    return true;
}

static bool read_branches(Script *script, Str branches) {
    const Reading *reading = script->reading;
    return !reading->options->branch_stacks ||
           branch_stack_read(branches, reading->names, &script->stream.event->blocks) ||
           fail(script, "not a list of branches", branches);
}

static bool read_own_frame(Script *script, Str text) {
    Str branches;
    if (branch_stack_ends_line(text) && branch_stack_cut(&text, &branches) &&
        !read_branches(script, branches))
        return false;
    if (perf_stack_add_frame(script->stack, text, script->stream.free_text)) {
        script->state = AFTER_OWN_FRAME;
        return true;
    }
    return script->stream.free_text ||
           fail(script, "expected ADDRESS SYMBOL (MODULE) after the event", text);
}

static bool begin_sample(Script *script, const SampleStart *start, Str line) {
    SampleEvent sample;
    bool parsed = perf_parse_event(start->fields, &sample);
    if (str_starts_with(parsed ? sample.event : str_trim(start->fields), STR(SIDE_BAND))) {
        script->state = IN_SIDE_BAND;
        return true;
    }
    if (!parsed)
        return fail(script, "expected [PERIOD] EVENT: after the time", line);
    if (!find_stream(script, start, &sample))
        return false;
    script->samples++;
    script->period = sample.period;
    script->state = IN_CHAIN;
    return sample.rest.size == 0 || read_own_frame(script, sample.rest);
}

/* An editor may have turned the tab before a frame into spaces; a source line has only two. */
static bool add_chain_frame(Script *script, Str line, bool needs_module, bool *added) {
    if (script->state == AFTER_OWN_FRAME) {
        perf_stack_clear(script->stack);
        script->state = IN_CHAIN;
    }
    if (!needs_module && !check_last_frame(script))
        return false;
    if (perf_stack_depth(script->stack) == LIMIT_STACK_DEPTH)
        return fail(script, "the stack is over the limit of 1,048,576 frames", line);
    script->has_chains = true;
    *added = perf_stack_add_frame(script->stack, line, needs_module);
    return true;
}

static bool read_tabbed_line(Script *script, Str line) {
    if (script->state == IN_SIDE_BAND)
        return true;
    if (script->state == BETWEEN_SAMPLES)
        return fail(script, "a frame outside a sample, as after a stray empty line", line);
    bool added = false;
    return add_chain_frame(script, line, false, &added) &&
           (added || fail(script, "expected a frame, ADDRESS SYMBOL (MODULE)", line));
}

/* A line that starts neither a sample nor with a tab. */
static bool read_other_line(Script *script, Str line) {
    if (line.data[0] == '#')
        return true;
    if (str_starts_with(str_trim(line), STR("instruction trace error"))) {
        notices_add(script->reading->notices, &trace_errors, 1, "%s", input_name(script->input));
        return end_sample(script, NULL);
    }
    if (str_starts_with(line, STR(SIDE_BAND)) || str_contains(line, STR(" " SIDE_BAND)))
        return end_sample(script, NULL);
    if (script->state >= AFTER_OWN_FRAME) {
        if (branch_stack_ends_line(line))
            return read_branches(script, line) && end_sample(script, NULL);
        if (line.data[0] == ' ' && perf_stack_add_source(script->stack, line))
            return true;
        bool added = false;
        bool indented = str_starts_with(line, STR("    "));
        if (script->state == IN_CHAIN && !add_chain_frame(script, line, !indented, &added))
            return false;
        if (added)
            return true;
    }
    return fail(
        script,
        "expected a sample, COMM TID TIME: [PERIOD] EVENT:, as perf script prints by default",
        line);
}

static bool is_blank(Str line) {
    return line.size == 0 || (is_space(line.data[line.size - 1]) && str_trim(line).size == 0);
}

/* Sets *began if the line starts a sample. */
static bool read_line(Script *script, Str line, bool *began) {
    if (is_blank(line))
        return end_sample(script, line.data);
    if (line.data[0] == '\t')
        return read_tabbed_line(script, line);
    SampleStart start;
    if (str_starts_with(line, STR("# ")) ||
        str_starts_with(line, STR(" instruction trace error")) || !perf_parse_start(line, &start))
        return read_other_line(script, line);
    *began = true;
    return end_sample(script, NULL) && begin_sample(script, &start, line);
}

/* `at` follows a sample's line, and a line feed comes just before `end`. If the same chain has been
 * seen in this stream, counts the sample and returns the end of the chain; else returns `at`. */
static const char *skip_known_chain(Script *script, const char *at, const char *end) {
    const char *chain_end = at;
    uint64_t lines = 0;
    for (; chain_end < end && (*chain_end == '\t' || *chain_end == ' '); lines++)
        chain_end = (const char *)memchr(chain_end, '\n', (size_t)(end - chain_end)) + 1;
    script->chain_end = chain_end;
    script->chain_key =
        str_hash(str_between(at, chain_end)) ^
        (map_pair(script->stream.root, script->stream.event->rank) * 0x9e3779b97f4a7c15U);
    bool complete = chain_end < end && (*chain_end == '\n' || *chain_end == '\r');
    size_t node = complete ? map_get(&script->node_by_chain, script->chain_key) : MAP_ABSENT;
    if (node == MAP_ABSENT)
        return at;
    profile_add(script->stream.event, (uint32_t)node, (Weight){1, script->period});
    script->uncounted_lines += lines;
    script->state = BETWEEN_SAMPLES;
    return chain_end;
}

static bool read_lines(Script *script, Str lines) {
    const char *at = lines.data, *end = lines.data + lines.size;
    const char *scanned = at; /* no text is searched for a chain's end twice */
    script->chain_end = NULL;
    while (at < end) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        Str line = str_between(at, line_end);
        str_strip_suffix(&line, STR("\r"));
        at = line_end + 1;
        script->uncounted_lines++;
        bool began = false;
        if (!read_line(script, line, &began))
            return false;
        if (!began)
            continue;
        script->chain_end = NULL;
        if (script->state == IN_CHAIN && at >= scanned && at < end && *at == '\t') {
            at = skip_known_chain(script, at, end);
            scanned = script->chain_end;
        }
    }
    return true;
}

/* perf writes a page at a time, and waking a reader for each slows it down. A short pause lets
 * the pipe fill, but not to the brim. */
static void let_pipe_fill(Str last_read) {
    enum { SMALL_READ_BYTES = 16 << 10, PAUSE_NS = 400000 };
    if (last_read.size < SMALL_READ_BYTES)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
}

bool perf_script_parse(const Reading *reading, Input *text, const PerfExtras *extras,
                       Profile *profile, Error *error) {
    Script script = {.reading = reading,
                     .input = text,
                     .profile = profile,
                     .error = error,
                     .stack = perf_stack_new(reading, &extras->programs),
                     .chainless = {.command = extras->own_frames}};
    bool ok = true;
    Str lines;
    while (ok && input_next_lines(text, &lines)) {
        ok = read_lines(&script, lines);
        input_add_lines(text, script.uncounted_lines);
        script.uncounted_lines = 0;
        if (text != reading->input)
            let_pipe_fill(lines);
    }
    ok = ok && end_sample(&script, NULL) && catch_up(&script, 0);
    if (script.chainless.perf)
        ok = child_finish(script.chainless.perf, ok, error);
    if (ok)
        perf_stack_complete(script.stack, profile, script.has_chains);
    notices_add(reading->notices, &empty_chains, script.empty_chains, "%s",
                input_name(reading->input));
    VECTOR_FREE(&script.chainless.samples);
    perf_stack_free(script.stack);
    VECTOR_FREE(&script.streams);
    map_free(&script.stream_by_text);
    map_free(&script.node_by_chain);
    return ok;
}

/* A few stray lines may come first, so that the reader gets to name them. */
static bool recognise_perf_script(Str head) {
    size_t strays = 0;
    Str line;
    while (strays < 5 && str_next_line(&head, &line)) {
        SampleStart start;
        SampleEvent event;
        if (str_starts_with(line, STR("# captured on")))
            return true;
        if (line.size == 0 || line.data[0] == '#')
            continue;
        if (perf_parse_start(line, &start) &&
            (perf_parse_event(start.fields, &event) || str_contains(start.fields, STR(SIDE_BAND))))
            return true;
        strays++;
    }
    return false;
}

static bool read_perf_script(Reading *reading, Error *error) {
    Profile *profile = profile_new();
    return profile_hand_over(
        reading, profile,
        profile_check_line_ends(reading->input, error) &&
            perf_script_parse(reading, reading->input, &(PerfExtras){0}, profile, error),
        error);
}

const InputFormat perf_script_format = {"perf-script", NULL, recognise_perf_script,
                                        read_perf_script, NULL};
