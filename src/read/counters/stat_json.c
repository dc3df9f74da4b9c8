/* A line of `perf stat -I MS -j`: one flat object. Numbers come with and without quotes. */
#include "base/json.h"
#include "read/counters/stat_row.h"

/* The prefixes make scopes read as they do in the CSV form. */
static const struct {
    const char *key, *prefix;
} scope_keys[] = {{"cpu", "CPU"},  {"thread", ""}, {"core", ""},
                  {"die", ""},     {"socket", ""}, {"node", ""},
                  {"cluster", ""}, {"cache", ""},  {"cgroup", "cgroup "}};

typedef struct {
    bool has_time, has_value;
    const char *fault;
} Found;

static void read_scope(JsonReader *reader, Str key, StatRow *row) {
    for (size_t i = 0; i < COUNT_OF(scope_keys); i++) {
        if (str_equal(key, str_from(scope_keys[i].key))) {
            stat_row_add_scope(row, scope_keys[i].prefix, json_read_scalar(reader));
            return;
        }
    }
    json_skip(reader);
}

static void read_member(JsonReader *reader, Str key, StatRow *row, Found *found) {
    if (str_equal(key, STR("interval"))) {
        found->has_time = true;
        if (!stat_row_set_time(row, json_read_scalar(reader)))
            found->fault = "\"interval\" is not a time in seconds";
    } else if (str_equal(key, STR("counter-value"))) {
        found->has_value = true;
        if (!stat_row_set_value(row, json_read_scalar(reader)))
            found->fault = "\"counter-value\" is not a count";
    } else if (str_equal(key, STR("event"))) {
        buffer_add(&row->event, json_read_string(reader));
    } else if (str_equal(key, STR("unit"))) {
        buffer_add(&row->unit, json_read_string(reader));
    } else {
        read_scope(reader, key, row);
    }
}

StatLine stat_parse_json(Str line, StatRow *row, Error *error) {
    stat_row_clear(row);
    Found found = {0};
    Input *input = input_from_memory(line, "not a whole JSON object on one line");
    JsonReader *reader = json_reader_open(input);
    json_enter_object(reader);
    for (Str key; json_next_key(reader, &key);)
        read_member(reader, key, row, &found);
    if (json_peek(reader) != JSON_END)
        json_reject(reader, "more follows the object");
    bool parsed = json_reader_close(reader, error);
    input_close(input);
    if (!parsed)
        return STAT_BAD;
    if (found.has_value != (row->event.size > 0))
        found.fault = "a row needs both \"event\" and \"counter-value\"";
    if (found.fault) {
        error_set(error, "%s", found.fault);
        return STAT_BAD;
    }
    if (!found.has_value)
        return found.has_time ? STAT_NOTHING : STAT_FOREIGN;
    return found.has_time ? STAT_VALUE : STAT_SUMMARY;
}
