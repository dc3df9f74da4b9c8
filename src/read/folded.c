/* Folded stacks: a stack on each line, outermost first, then white space and a weight.
 *
 *     app;main;geo::fib;geo::fib;mix 12
 *
 * A frame may be module`function, and may end in _[k] (kernel), _[i], _[j] or _[w]. The file does
 * not say what a weight counts, nor whether the first frame is a thread. */
#include <math.h>

#include "base/limits.h"
#include "read/formats.h"
#include "read/profile_reader.h"

enum { FRACTION_SCALE = 1000000 };

static const NoticeKind fractional_weights = {
    "fractional-weights", "folded stacks have fractional weights, which are counted in millionths",
    "shares are unaffected; write whole weights to merge the file with others", NOTICE_EXPECTED};
static const NoticeKind two_weights = {
    "two-weights", "all folded stacks end in two numbers; the first is read as part of a name",
    "if they are the weights of two runs, give each run's own file to `covlap diff`",
    NOTICE_FAILS_GROWTH_GATE};

typedef struct {
    Reading *reading;
    Profile *profile;
    ProfileEvent *event;
    uint32_t root;
    Map frame_by_text;
    bool scaled;
    bool has_single_weight; /* some line cannot be read as having two */
} Folded;

static bool split_weight(Str line, Str *stack, Str *weight) {
    size_t at = line.size;
    while (at > 0 && !is_space(line.data[at - 1]))
        at--;
    *stack = str_trim(str_take(line, at));
    *weight = str_drop(line, at);
    return stack->size > 0;
}

static bool parse_fraction(Str text, double *value) {
    return text.size > 0 && (is_digit(text.data[0]) || text.data[0] == '.') &&
           !str_contains(text, STR("x")) && str_to_double(text, value);
}

static bool is_stack_line(Str line) {
    Str stack, weight;
    double value = 0;
    return split_weight(line, &stack, &weight) && parse_fraction(weight, &value);
}

static uint64_t scale_up(uint64_t value) {
    return value > UINT64_MAX / FRACTION_SCALE ? UINT64_MAX : value * FRACTION_SCALE;
}

/* Weights are whole numbers, so the first fraction changes the unit of the whole input. */
static void switch_to_millionths(Folded *folded) {
    ProfileEvent *event = folded->event;
    VECTOR_EACH (CallNode, node, &event->nodes)
        node->self.samples = node->self.value = scale_up(node->self.value);
    event->total.samples = event->total.value = scale_up(event->total.value);
    profile_rename_event(folded->profile, event,
                         name_intern(folded->reading->names, STR("millionths")));
    folded->scaled = true;
    notices_add(folded->reading->notices, &fractional_weights, 1, "%s",
                input_name(folded->reading->input));
}

static bool parse_weight(Folded *folded, Str text, uint64_t *weight) {
    if (str_to_u64(text, weight)) {
        *weight = folded->scaled ? scale_up(*weight) : *weight;
        return true;
    }
    double value = 0;
    if (!parse_fraction(text, &value))
        return false;
    if (!folded->scaled && value != floor(value))
        switch_to_millionths(folded);
    value = folded->scaled ? round(value * FRACTION_SCALE) : value;
    *weight = value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
    return true;
}

static ProfileFunction parse_frame(NamePool *names, Str text) {
    ProfileFunction function = {0};
    text = str_trim(text);
    function.kernel = str_strip_suffix(&text, STR("_[k]"));
    (void)(function.kernel || str_strip_suffix(&text, STR("_[i]")) ||
           str_strip_suffix(&text, STR("_[j]")) || str_strip_suffix(&text, STR("_[w]")));
    /* MSVC writes `anonymous namespace', which names no module. */
    Str module, symbol;
    if (str_cut(text, '`', &module, &symbol) && module.size > 0 &&
        !str_contains(symbol, STR("'"))) {
        function.module = name_intern(names, module);
        text = symbol;
    }
    function.symbol = name_intern(names, text.size > 0 ? text : STR(UNKNOWN_SYMBOL));
    return function;
}

/* The text is known by its hash alone: see the note on collisions in base/str.h. */
static uint32_t find_frame(Folded *folded, Str text) {
    uint64_t key = str_hash(text);
    size_t frame = map_get(&folded->frame_by_text, key);
    if (frame == MAP_ABSENT) {
        frame = profile_frame(folded->profile, parse_frame(folded->reading->names, text),
                              (SourcePosition){0});
        map_set(&folded->frame_by_text, key, frame);
    }
    return (uint32_t)frame;
}

static bool read_stack(Folded *folded, Str line, Error *error) {
    Input *input = folded->reading->input;
    Str stack, number, frame;
    uint64_t weight = 0;
    if (!split_weight(line, &stack, &number) || !parse_weight(folded, number, &weight))
        return FAIL_AT_LINE(input, error,
                            "expected a stack, a space and a weight of 0 or more, but the line "
                            "ends in \"%.*s\"",
                            STR_SHOWN(number));
    folded->has_single_weight = folded->has_single_weight || !is_stack_line(stack);
    uint32_t node = folded->root;
    for (size_t depth = 0; str_next_field(&stack, ';', &frame); depth++) {
        if (depth == LIMIT_STACK_DEPTH)
            return FAIL_AT_LINE(input, error, "the stack is over the limit of 1,048,576 frames");
        if (frame.size > LIMIT_NAME_BYTES)
            return FAIL_AT_LINE(input, error, "a name is over the limit of 1 MiB");
        node = profile_child(folded->event, node, find_frame(folded, frame));
    }
    profile_add(folded->event, node, (Weight){weight, weight});
    return true;
}

static bool is_data(Str trimmed_line) {
    return trimmed_line.size > 0 && trimmed_line.data[0] != '#';
}

static bool read_folded(Reading *reading, Error *error) {
    Folded folded = {.reading = reading, .profile = profile_new()};
    folded.event =
        profile_event(folded.profile, name_intern(reading->names, STR("samples")), UNIT_COUNT);
    folded.event->uncounted = true;
    folded.root = profile_root(folded.profile, folded.event, (ProfileThread){0});
    bool ok = profile_check_line_ends(reading->input, error);
    Str line;
    while (ok && input_next_line(reading->input, &line)) {
        line = str_trim(line);
        ok = !is_data(line) || read_stack(&folded, line, error);
    }
    if (folded.frame_by_text.count > 0 && !folded.has_single_weight)
        notices_add(reading->notices, &two_weights, 1, "%s", input_name(reading->input));
    map_free(&folded.frame_by_text);
    return profile_hand_over(reading, folded.profile, ok, error);
}

/* Much text has a line that ends in a number. So one of the first lines must be a stack of several
 * frames, or else every line must be a stack. */
static bool recognise_folded(Str head) {
    enum { FIRST_LINES = 3, FRAMES_OF_A_LONG_LINE = 50 };
    if (str_find_byte(head, '\0') != STR_NOT_FOUND)
        return false;
    bool cut = head.size >= FORMAT_HEAD_BYTES, all_stacks = true;
    size_t count = 0;
    Str line, frame;
    while (str_next_line(&head, &line)) {
        line = str_trim(line);
        if (!is_data(line))
            continue;
        if (cut && head.size == 0) {
            size_t frames = 0;
            while (str_next_field(&line, ';', &frame))
                frames++;
            return all_stacks && (count > 0 || frames >= FRAMES_OF_A_LONG_LINE);
        }
        bool stack = is_stack_line(line);
        if (stack && str_contains(line, STR(";")) && (all_stacks || count < FIRST_LINES))
            return true;
        all_stacks = all_stacks && stack;
        count++;
    }
    return all_stacks && count > 0;
}

const InputFormat folded_format = {"folded", ".folded .collapsed", recognise_folded, read_folded,
                                   NULL};
