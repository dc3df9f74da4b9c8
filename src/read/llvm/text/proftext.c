/* LLVM's instrumented profiles as text, from `llvm-profdata merge --text`. There is one item on a
 * line, and lines that are empty or start with # are skipped:
 *
 *     :ir          flags
 *     main         a function's name, its hash, how many counters it has, and each count
 *     $1           optionally, how many MC/DC bitmap bytes follow
 *     2            optionally, how many kinds of value follow. For each: the kind and the number of
 *                  sites; for each site, the number of values and a VALUE:COUNT line for each
 */
#include "base/limits.h"
#include "model/instr_profile.h"
#include "read/formats.h"
#include "read/llvm/names.h"

typedef struct {
    Reading *reading;
    InstrProfile *profile;
    Error *error;
    Str item; /* the next one to use; empty at the end */
} Parser;

static bool is_item(Str line) {
    return line.size > 0 && line.data[0] != '#';
}

static void advance(Parser *parser) {
    Str line;
    while (input_next_line(parser->reading->input, &line)) {
        parser->item = str_trim(line);
        if (is_item(parser->item))
            return;
    }
    parser->item = STR("");
}

static bool expected(Parser *parser, const char *what) {
    const Input *input = parser->reading->input;
    if (parser->item.size == 0)
        return FAIL_AT_LINE(input, parser->error, "the file ends where %s should be", what);
    return FAIL_AT_LINE(input, parser->error, "expected %s, found \"%.*s\"", what,
                        STR_SHOWN(parser->item));
}

static bool take_number(Parser *parser, const char *what, uint64_t least, uint64_t most,
                        uint64_t *value) {
    *value = 0;
    if (!str_to_u64(parser->item, value) || *value < least || *value > most)
        return expected(parser, what);
    advance(parser);
    return true;
}

/* Decimal, hexadecimal after 0x, or octal after 0. */
static bool parse_any_base(Str text, uint64_t *value) {
    if (str_equal_ignoring_case(str_take(text, 2), STR("0x")))
        return str_to_hex(text, value);
    if (!str_starts_with(text, STR("0")))
        return str_to_u64(text, value);
    *value = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '7' || *value > UINT64_MAX / 8)
            return false;
        *value = *value * 8 + (uint64_t)(text.data[i] - '0');
    }
    return true;
}

static bool intern_symbol(Parser *parser, Str text, const Name **name) {
    if (text.size > LIMIT_NAME_BYTES)
        return FAIL_AT_LINE(parser->reading->input, parser->error,
                            "a name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    *name = name_intern(parser->reading->names, text);
    return true;
}

typedef enum { FLAG_UNKNOWN, FLAG_IR, FLAG_TRACES, FLAG_OTHER } Flag;

static Flag flag_of(Str item) {
    static const struct {
        const char *text;
        Flag flag;
    } flags[] = {
        {":ir", FLAG_IR},
        {":csir", FLAG_IR},
        {":fe", FLAG_OTHER},
        {":entry_first", FLAG_OTHER},
        {":not_entry_first", FLAG_OTHER},
        {":instrument_loop_entries", FLAG_OTHER},
        {":single_byte_coverage", FLAG_OTHER},
        {":temporal_prof_traces", FLAG_TRACES},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (str_equal_ignoring_case(item, str_from(flags[i].text)))
            return flags[i].flag;
    return FLAG_UNKNOWN;
}

static bool skip_traces(Parser *parser) {
    uint64_t traces, unused;
    if (!take_number(parser, "the number of traces", 0, UINT32_MAX, &traces) ||
        !take_number(parser, "the size of the trace stream", 0, UINT64_MAX, &unused))
        return false;
    for (; traces > 0; traces--) {
        if (!take_number(parser, "a trace's weight", 0, UINT64_MAX, &unused))
            return false;
        if (parser->item.size == 0)
            return expected(parser, "a trace");
        advance(parser);
    }
    return true;
}

static bool read_flags(Parser *parser) {
    while (str_starts_with(parser->item, STR(":"))) {
        Flag flag = flag_of(parser->item);
        if (flag == FLAG_UNKNOWN)
            return expected(parser, "a flag such as :ir or :fe");
        parser->profile->ir_level |= flag == FLAG_IR;
        advance(parser);
        if (flag == FLAG_TRACES && !skip_traces(parser))
            return false;
    }
    return true;
}

static bool skip_bitmap(Parser *parser) {
    Str text = parser->item;
    uint64_t bytes, unused;
    /* Swift's names start with $ too. */
    if (!str_strip_prefix(&text, STR("$")) || !parse_any_base(str_trim(text), &bytes))
        return true;
    for (advance(parser); bytes > 0; bytes--, advance(parser))
        if (!parse_any_base(parser->item, &unused))
            return expected(parser, "a bitmap byte");
    return true;
}

static bool read_site(Parser *parser, uint32_t kind, uint32_t site) {
    uint64_t count;
    if (!take_number(parser, "the number of values", 0, UINT32_MAX, &count))
        return false;
    for (uint32_t i = 0; i < count; i++, advance(parser)) {
        InstrValue value = {.kind = kind, .site = site, .repeat = i};
        Str text, number;
        if (!str_cut_last(parser->item, ':', &text, &number) || !str_to_u64(number, &value.count))
            return expected(parser, "VALUE:COUNT");
        if (kind == INSTR_MEMORY_SIZE && !str_to_u64(text, &value.value))
            return expected(parser, "SIZE:COUNT");
        if (kind != INSTR_MEMORY_SIZE && !str_equal(text, STR("** External Symbol **")))
            value.value = name_reference(text);
        VECTOR_PUSH(&parser->profile->values, value);
    }
    return true;
}

static bool read_values(Parser *parser, InstrFunction *function) {
    uint64_t kinds, kind, sites;
    if (!str_to_u64(parser->item, &kinds))
        return true;
    if (!take_number(parser, "1 to 3 kinds of value", 1, INSTR_VALUE_KINDS, &kinds))
        return false;
    for (; kinds > 0; kinds--) {
        if (!take_number(parser, "a kind of value, 0 to 2", 0, INSTR_VALUE_KINDS - 1, &kind) ||
            !take_number(parser, "the number of sites", 0, UINT32_MAX - function->sites[kind],
                         &sites))
            return false;
        for (; sites > 0; sites--)
            if (!read_site(parser, (uint32_t)kind, function->sites[kind]++))
                return false;
    }
    return true;
}

static bool read_function(Parser *parser) {
    InstrProfile *profile = parser->profile;
    InstrFunction function = {.first_counter = profile->counters.count,
                              .first_value = profile->values.count};
    if (!intern_symbol(parser, parser->item, &function.name))
        return false;
    advance(parser);
    if (!parse_any_base(parser->item, &function.hash))
        return expected(parser, "a function's hash");
    advance(parser);
    uint64_t counters, count;
    if (!take_number(parser, "the number of counters", 1, UINT32_MAX, &counters))
        return false;
    for (; function.counter_count < counters; function.counter_count++) {
        if (!take_number(parser, "a count", 0, UINT64_MAX, &count))
            return false;
        VECTOR_PUSH(&profile->counters, count);
    }
    if (!skip_bitmap(parser) || !read_values(parser, &function))
        return false;
    VECTOR_PUSH(&profile->functions, function);
    instr_profile_close_function(profile);
    return true;
}

static bool read_proftext(Reading *reading, Error *error) {
    Parser parser = {.reading = reading, .profile = instr_profile_new(), .error = error};
    advance(&parser);
    bool ok = read_flags(&parser);
    while (ok && parser.item.size > 0)
        ok = read_function(&parser);
    if (ok)
        return reading->sink->add_instrumented(reading->sink, parser.profile, error);
    instr_profile_free(parser.profile);
    return false;
}

static Str next_item(Str *rest) {
    Str line;
    while (str_next_line(rest, &line))
        if (is_item(str_trim(line)))
            return str_trim(line);
    return STR("");
}

static bool recognise(Str head) {
    Str first = next_item(&head);
    uint64_t number;
    if (flag_of(first) != FLAG_UNKNOWN)
        return true;
    return !str_to_u64(first, &number) && parse_any_base(next_item(&head), &number) &&
           str_to_u64(next_item(&head), &number) && str_to_u64(next_item(&head), &number);
}

const InputFormat llvm_proftext_format = {"llvm-proftext", ".proftext", recognise, read_proftext,
                                          NULL};
