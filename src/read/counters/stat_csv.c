/* A line of `perf stat -I MS -x SEPARATOR`:
 *
 *     time, [scope, [CPUs,]] value, unit, event, [cgroup,] [variance,] run time, percent, metric...
 *
 * perf quotes nothing, so an event or a thread name may hold the separator. */
#include <ctype.h>

#include "read/counters/stat_row.h"

enum { MAX_FIELDS = 64 };

typedef struct {
    Str items[MAX_FIELDS];
    size_t count;
    size_t next;
} Fields;

/* Empty past the last one. */
static Str peek(const Fields *fields, size_t ahead) {
    return fields->next + ahead < fields->count ? fields->items[fields->next + ahead] : STR("");
}

static Str take(Fields *fields) {
    Str field = peek(fields, 0);
    fields->next++;
    return field;
}

static size_t run_length(Str text, const char *bytes) {
    size_t length = 0;
    while (length < text.size && text.data[length] && strchr(bytes, text.data[length]))
        length++;
    return length;
}

/* Of the digits and the marks that the text starts with. */
static size_t number_length(Str text, const char *marks) {
    size_t length = 0;
    while (length < text.size &&
           (is_digit(text.data[length]) || run_length((Str){text.data + length, 1}, marks) > 0))
        length++;
    return length;
}

static bool is_integer(Str text) {
    return text.size > 0 && number_length(text, "") == text.size;
}

/* In any notation that a spreadsheet may have given it. */
static bool is_numeric(Str text) {
    return text.size > 0 && is_digit(text.data[0]) && number_length(text, ".,eE+") == text.size;
}

/* Whatever follows the first field. A comma there is a decimal one only if another separator comes
 * right after its digits. */
static Str find_separator(Str line) {
    size_t end = str_starts_with(line, STR("<")) ? str_find_byte(line, '>') + 1
                                                 : number_length(line, "\".summary");
    size_t with_commas = number_length(line, "\",");
    if (with_commas > end && run_length(str_drop(line, with_commas), ";|\t\"") > 0)
        end = with_commas;
    else if (str_starts_with(line, STR("\"")))
        end = str_find_byte(str_drop(line, 1), '"') + 2;
    Str rest = str_drop(line, end);
    if (rest.size == 0 || isalnum((unsigned char)rest.data[0]))
        return STR("");
    /* Blanks around a separator are padding. */
    size_t blanks = run_length(rest, " ");
    if (blanks > 0 && run_length(str_drop(rest, blanks), ",;|\t") > 0)
        rest = str_drop(rest, blanks);
    bool doubled = rest.size > 1 && rest.data[0] == rest.data[1] && run_length(rest, ":|") > 1;
    return str_take(rest, doubled ? 2 : 1);
}

/* A spreadsheet quotes the fields that hold the separator, and perf's marks hold a space. */
static void split(Str line, Str separator, Fields *fields) {
    do {
        size_t whole = 0;
        if (str_starts_with(line, STR("\"")))
            whole = str_find_byte(str_drop(line, 1), '"') + 1;
        else if (str_starts_with(line, STR("<not ")))
            whole = sizeof "<not";
        size_t end = str_find(str_drop(line, whole), separator);
        Str field = str_trim(end == STR_NOT_FOUND ? line : str_take(line, whole + end));
        if (str_ends_with(field, STR("\"")) && str_strip_prefix(&field, STR("\"")))
            str_strip_suffix(&field, STR("\""));
        fields->items[fields->count++] = str_trim(field);
        line = str_drop(line, end == STR_NOT_FOUND ? line.size : whole + end + separator.size);
    } while (line.size > 0 && fields->count < MAX_FIELDS);
}

/* S0, S0-D0-C1 or N0, which the number of their CPUs follows. */
static bool is_aggregate(Str text) {
    return text.size > 1 && (text.data[0] == 'S' || text.data[0] == 'N') &&
           is_digit(text.data[1]) && !str_contains(text, STR(" "));
}

static bool ends_in_thread_id(Str text) {
    Str name, id;
    return str_cut_last(text, '-', &name, &id) && is_integer(id);
}

static void take_scope(Fields *fields, StatRow *row) {
    Str first = peek(fields, 0), cpu = first;
    if (first.size == 0 || stat_row_set_value(row, first))
        return;
    if (str_strip_prefix(&cpu, STR("CPU")) && is_integer(cpu)) {
        stat_row_add_scope(row, "", take(fields));
    } else if (is_aggregate(first) && !ends_in_thread_id(first) && is_integer(peek(fields, 1))) {
        stat_row_add_scope(row, "", take(fields));
        take(fields);
    } else {
        for (size_t last = fields->next; last < fields->count; last++) {
            Str end = fields->items[last];
            if (ends_in_thread_id(end)) {
                stat_row_add_scope(row, "", str_between(first.data, end.data + end.size));
                fields->next = last + 1;
                return;
            }
        }
    }
}

/* software/config=3,period=1000/ goes on until its slashes pair up. */
static void take_event(Fields *fields, Str separator, Buffer *event) {
    bool open = false;
    do {
        Str piece = take(fields);
        buffer_add(event, open ? separator : STR(""));
        buffer_add(event, piece);
        for (size_t i = 0; i < piece.size; i++)
            open ^= piece.data[i] == '/';
    } while (open && fields->next < fields->count);
}

static bool take_tail(Fields *fields, StatRow *row) {
    if (number_length(str_take(peek(fields, 0), 1), "") == 0)
        stat_row_add_scope(row, "cgroup ", take(fields));
    if (str_ends_with(peek(fields, 0), STR("%")))
        take(fields);
    return is_numeric(peek(fields, 0)) && is_numeric(peek(fields, 1));
}

static StatLine bad(Error *error, const char *cause, Str text) {
    error_set(error, "%s: '%.*s'", cause, STR_SHOWN(text));
    return STAT_BAD;
}

/* All that follows the time. */
static StatLine take_reading(Fields *fields, Str separator, StatRow *row, Error *error) {
    stat_row_clear(row);
    take_scope(fields, row);
    Str value = take(fields), unit = take(fields);
    if (value.size == 0 && unit.size == 0 && peek(fields, 0).size == 0 &&
        fields->next + 1 < fields->count)
        return STAT_NOTHING;
    if (!stat_row_set_value(row, value))
        return bad(error, "not a count", value);
    if (is_integer(unit))
        return bad(error,
                   "a number in place of the unit, as a decimal comma leaves it (record "
                   "with LC_ALL=C)",
                   unit);
    buffer_add(&row->unit, unit);
    take_event(fields, separator, &row->event);
    if (row->event.size == 0)
        return bad(error, "no event follows the count", value);
    if (!take_tail(fields, row))
        return bad(error, "no run time and percentage follow the event", buffer_str(&row->event));
    return STAT_VALUE;
}

/* perf gives a count no decimals or two, and a time nine. */
static bool could_be_count(Str text) {
    size_t point = str_find_byte(text, '.');
    return point == STR_NOT_FOUND || text.size - point == 3;
}

StatLine stat_parse_csv(Str line, StatRow *row, Error *error) {
    if (run_length(line, ",;|\t \"") == line.size)
        return STAT_NOTHING;
    Str separator = find_separator(line);
    Fields fields;
    fields.count = fields.next = 0;
    split(line, separator.size > 0 ? separator : STR(","), &fields);
    Str time = take(&fields);
    if (str_equal(time, STR("summary")))
        return STAT_SUMMARY;
    if (time.size == 0 || !(is_digit(time.data[0]) || time.data[0] == '<'))
        return STAT_FOREIGN;
    StatLine kind = stat_row_set_time(row, time) ? take_reading(&fields, separator, row, error)
                                                 : bad(error, "not a time in seconds", time);
    if (kind != STAT_BAD || !could_be_count(time))
        return kind;
    /* Without -I, and with --no-csv-summary, rows for the whole run have no time. */
    Error ignored;
    fields.next = 0;
    return take_reading(&fields, separator, row, &ignored) == STAT_VALUE ? STAT_SUMMARY : STAT_BAD;
}
