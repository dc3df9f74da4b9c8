#include "read/perf/line.h"

#include "base/limits.h"
#include "model/symbol_parts.h"

/* Both move `at` back, never before `begin`, and say whether it moved. */
static bool back_over_digits(const char *begin, const char **at) {
    const char *from = *at;
    while (*at > begin && is_digit((*at)[-1]))
        (*at)--;
    return *at < from;
}

static bool back_over(const char *begin, const char **at, char byte) {
    if (*at == begin || (*at)[-1] != byte)
        return false;
    (*at)--;
    return true;
}

static bool back_over_spaces(const char *begin, const char **at) {
    const char *from = *at;
    while (back_over(begin, at, ' ') || back_over(begin, at, '\t'))
        ;
    return *at < from;
}

static bool back_over_id(const char *begin, const char **at) {
    if (!back_over_digits(begin, at))
        return false;
    back_over(begin, at, '-');
    return true;
}

/* Reads "COMM [PID/]TID [[CPU]]" backwards, since COMM may hold anything. */
static bool parse_thread(const char *begin, const char *at, SampleStart *start) {
    if (back_over(begin, &at, ']') &&
        !(back_over_id(begin, &at) && back_over(begin, &at, '[') && back_over_spaces(begin, &at)))
        return false;
    const char *ids_end = at;
    if (!back_over_id(begin, &at) || (back_over(begin, &at, '/') && !back_over_id(begin, &at)))
        return false;
    start->ids = str_between(at, ids_end);
    if (at > begin && !back_over_spaces(begin, &at))
        return false;
    start->comm = str_between(begin, at);
    return true;
}

static bool parse_timed(const char *begin, const char *colon, const char *end, SampleStart *start) {
    start->fields = str_between(colon + 1, end);
    const char *at = colon;
    return back_over_digits(begin, &at) && back_over(begin, &at, '.') &&
           back_over_digits(begin, &at) && back_over_spaces(begin, &at) &&
           parse_thread(begin, at, start);
}

/* Without a time, only its padding tells a period from a thread id after a name like "worker 2". */
static bool parse_untimed(const char *begin, const char *colon, const char *end,
                          SampleStart *start) {
    enum { PERIOD_WIDTH = 10 };
    if (colon + 1 < end && colon[1] != ' ')
        return false;
    const char *at = colon;
    while (at > begin && at[-1] != ' ')
        at--;
    if (!back_over_spaces(begin, &at))
        return false;
    const char *period_end = at;
    if (!back_over_digits(begin, &at))
        return false;
    bool is_period = back_over_spaces(begin, &at) && period_end - at > PERIOD_WIDTH;
    at = is_period ? at : period_end;
    start->fields = str_between(at, end);
    SampleStart
        earlier; /* with an id before it, the number may be a period that lost its padding */
    return parse_thread(begin, at, start) &&
           (is_period ||
            (start->comm.size > 0 && !parse_thread(begin, begin + start->comm.size, &earlier)));
}

bool perf_parse_start(Str line, SampleStart *start) {
    if (line.size == 0)
        return false;
    const char *begin = line.data, *end = line.data + line.size;
    while (begin < end && *begin == ' ')
        begin++;
    for (const char *at = begin; (at = memchr(at, ':', (size_t)(end - at))); at++)
        if (parse_timed(begin, at, end, start) || parse_untimed(begin, at, end, start))
            return true;
    return false;
}

static bool parse_id(Str text, int32_t *id) {
    int64_t value = 0;
    if (!str_to_i64(text, &value) || value < INT32_MIN || value > UINT32_MAX)
        return false;
    *id = (int32_t)(uint32_t)value;
    return true;
}

bool perf_parse_ids(Str ids, int32_t *pid, int32_t *tid) {
    Str process = STR("0"), thread = ids;
    str_cut(ids, '/', &process, &thread);
    return parse_id(process, pid) && parse_id(thread, tid);
}

static Str take_word(Str *text) {
    size_t begin = 0;
    while (begin < text->size && is_space(text->data[begin]))
        begin++;
    size_t end = begin;
    while (end < text->size && text->data[end] != ' ')
        end++;
    Str word = str_drop(str_take(*text, end), begin);
    *text = str_drop(*text, end);
    return word;
}

bool perf_parse_event(Str fields, SampleEvent *event) {
    Str word = take_word(&fields);
    event->has_period = str_to_u64(word, &event->period);
    if (event->has_period)
        word = take_word(&fields);
    else
        event->period = 1;
    if (!str_strip_suffix(&word, STR(":")) || word.size == 0 || word.size > LIMIT_NAME_BYTES)
        return false;
    event->event = word;
    event->rest = str_trim(fields);
    return true;
}

/* With fields such as `addr`, a line has another address, and perhaps its symbol, before the frame.
 */
static bool holds_other_fields(Str symbol) {
    Str rest = symbol;
    uint64_t address = 0;
    Str word = take_word(&rest);
    return (rest.size > 0 && str_to_hex(word, &address) && (word.size >= 6 || address == 0)) ||
           str_contains(symbol, STR("+0x")) || str_contains(symbol, STR("[unknown] ("));
}

bool perf_parse_frame(Str line, FrameLine *frame) {
    *frame = (FrameLine){0};
    if (!str_to_hex(take_word(&line), &frame->address))
        return false;
    line = str_trim(line);
    size_t open = symbol_last_group(line);
    if (open != STR_NOT_FOUND && (open == 0 || line.data[open - 1] == ' ')) {
        Str module = str_drop(str_take(line, line.size - 1), open + 1);
        frame->inlined = str_equal(module, STR("inlined"));
        frame->module = frame->inlined ? (Str){0} : module;
        line = str_trim(str_take(line, open));
    }
    Str symbol, offset;
    frame->has_offset = str_cut_last(line, '+', &symbol, &offset) &&
                        str_starts_with(offset, STR("0x")) && str_to_hex(offset, &frame->offset);
    frame->symbol = frame->has_offset ? symbol : line;
    return (frame->symbol.size > 0 || frame->module.size > 0) && !holds_other_fields(frame->symbol);
}

bool perf_parse_source(Str line, SourceLine *source) {
    *source = (SourceLine){0};
    line = str_trim(line);
    source->inlined = str_strip_suffix(&line, STR("(inlined)"));
    line = str_trim(line);
    size_t open = symbol_last_group(line);
    if (open != STR_NOT_FOUND && str_starts_with(str_drop(line, open), STR("(discriminator ")))
        line = str_trim(str_take(line, open));

    /* In place of a line that it does not know, perf gives MODULE[ADDRESS] or SYMBOL+OFFSET. */
    Str file, number;
    uint64_t value = 0;
    if (line.size == 0 || str_ends_with(line, STR("]")) || str_equal(line, STR("??:?")) ||
        (str_cut_last(line, '+', &file, &number) && str_to_u64(number, &value)))
        return true;
    if (!str_cut_last(line, ':', &file, &number) || file.size > LIMIT_PATH_BYTES)
        return false;
    if (str_equal(number, STR("?")))
        return true;
    if (!str_to_u64(number, &value))
        return false;
    if (value > 0 && value <= LIMIT_LINE_NUMBER && !str_equal(file, STR("??"))) {
        source->file = file;
        source->line = (uint32_t)value;
    }
    return true;
}
