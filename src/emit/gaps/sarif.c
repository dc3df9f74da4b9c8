/* SARIF 2.1.0: one run, a rule for each kind of gap and a result for each gap. A result lies on its
 * guard, the uncovered lines are a related location, and the id is the fingerprint by which tools
 * follow a result across commits. */
#include "base/escape.h"
#include "base/json.h"
#include "base/path.h"
#include "emit/gaps/formats.h"
#include "emit/gaps/phrases.h"

#define ROOT_ID "SRCROOT"

static const char *const rule_texts[GAP_KIND_COUNT] = {
    [GAP_FUNCTION] = "A function that was never called",
    [GAP_BRANCH] = "Code behind a branch that was never taken",
    [GAP_CALL] = "Code after a call that never returned",
    [GAP_CATCH] = "An exception handler that never ran",
    [GAP_ARM] = "An untaken branch that hides no line",
    [GAP_UNWIND] = "Clean-up after an exception that never ran",
    [GAP_BRACE] = "A closing brace that nothing leads to",
};

typedef struct {
    JsonWriter *json;
    Buffer text;
} Sarif;

static void put_text(Sarif *sarif, const char *key, Str text) {
    json_write_key(sarif->json, key);
    json_write_string(sarif->json, text);
}

static void put_number(Sarif *sarif, const char *key, uint64_t number) {
    json_write_key(sarif->json, key);
    json_write_u64(sarif->json, number);
}

static void begin_object(Sarif *sarif, const char *key) {
    json_write_key(sarif->json, key);
    json_begin_object(sarif->json);
}

static void begin_array(Sarif *sarif, const char *key) {
    json_write_key(sarif->json, key);
    json_begin_array(sarif->json);
}

static void put_object_of_one(Sarif *sarif, const char *key, const char *inner_key, Str text) {
    begin_object(sarif, key);
    put_text(sarif, inner_key, text);
    json_end_object(sarif->json);
}

/* In a message, braces are placeholders and square brackets are links. */
static void put_message(Sarif *sarif, Str text) {
    Buffer escaped = {0};
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '{' || c == '}')
            buffer_add_byte(&escaped, c);
        else if (c == '[' || c == ']')
            buffer_add_byte(&escaped, '\\');
        buffer_add_byte(&escaped, c);
    }
    put_object_of_one(sarif, "message", "text", buffer_str(&escaped));
    buffer_free(&escaped);
}

static Str uri_of(Sarif *sarif, Str path) {
    sarif->text.size = 0;
    if (path_is_absolute(path))
        buffer_add_text(&sarif->text, path.data[0] == '/' ? "file://" : "file:///");
    escape_url(&sarif->text, path);
    return buffer_str(&sarif->text);
}

static void put_place(Sarif *sarif, const FileCoverage *file, LineRange lines) {
    begin_object(sarif, "physicalLocation");
    begin_object(sarif, "artifactLocation");
    put_text(sarif, "uri", uri_of(sarif, file->name));
    if (!path_is_absolute(file->name))
        put_text(sarif, "uriBaseId", STR(ROOT_ID));
    json_end_object(sarif->json);
    if (lines.first != 0) {
        begin_object(sarif, "region");
        put_number(sarif, "startLine", lines.first);
        put_number(sarif, "endLine", lines.last);
        json_end_object(sarif->json);
    }
    json_end_object(sarif->json);
}

static void put_locations(Sarif *sarif, const Gap *gap) {
    begin_array(sarif, "locations");
    json_begin_object(sarif->json);
    GapPlace place = gap_annotated_place(gap);
    put_place(sarif, place.file, (LineRange){place.line, place.line});
    json_end_object(sarif->json);
    json_end_array(sarif->json);
    if (gap->line_count == 0)
        return;
    begin_array(sarif, "relatedLocations");
    json_begin_object(sarif->json);
    put_place(sarif, gap->file, (LineRange){gap->line, gap->last_line});
    put_message(sarif, STR("The code that never ran"));
    json_end_object(sarif->json);
    json_end_array(sarif->json);
}

static void put_result(Sarif *sarif, const Gap *gap) {
    json_begin_object(sarif->json);
    put_text(sarif, "ruleId", str_from(gap_kind_name(gap->kind)));
    put_number(sarif, "ruleIndex", gap->kind);
    put_text(sarif, "level", gap_is_minor(gap) ? STR("note") : STR("warning"));
    sarif->text.size = 0;
    gap_message(&sarif->text, gap);
    put_message(sarif, buffer_str(&sarif->text));
    put_locations(sarif, gap);
    put_object_of_one(sarif, "partialFingerprints", "covlapGapId/v1", str_from(gap->id));
    json_end_object(sarif->json);
}

static void put_tool(Sarif *sarif) {
    begin_object(sarif, "tool");
    begin_object(sarif, "driver");
    put_text(sarif, "name", STR("covlap"));
    put_text(sarif, "version", STR(PACKAGE_VERSION));
    begin_array(sarif, "rules");
    for (int kind = 0; kind < GAP_KIND_COUNT; kind++) {
        json_begin_object(sarif->json);
        put_text(sarif, "id", str_from(gap_kind_name((GapKind)kind)));
        put_object_of_one(sarif, "shortDescription", "text", str_from(rule_texts[kind]));
        json_end_object(sarif->json);
    }
    json_end_array(sarif->json);
    json_end_object(sarif->json);
    json_end_object(sarif->json);
}

static void put_root(Sarif *sarif, Str root) {
    if (!str_ends_with(uri_of(sarif, root), STR("/")))
        buffer_add_byte(&sarif->text, '/');
    begin_object(sarif, "originalUriBaseIds");
    put_object_of_one(sarif, ROOT_ID, "uri", buffer_str(&sarif->text));
    json_end_object(sarif->json);
}

void gaps_write_sarif(Buffer *out, const GapList *list, size_t top, Str root) {
    Sarif sarif = {.json = json_writer_open(out, false)};
    json_begin_object(sarif.json);
    put_text(&sarif, "$schema", STR("https://json.schemastore.org/sarif-2.1.0.json"));
    put_text(&sarif, "version", STR("2.1.0"));
    begin_array(&sarif, "runs");
    json_begin_object(sarif.json);
    put_tool(&sarif);
    put_root(&sarif, root);
    begin_array(&sarif, "results");
    GapPointers order = gaps_heads_first(list);
    for (size_t i = 0; i < top_of(order.count, top); i++)
        put_result(&sarif, order.items[i]);
    VECTOR_FREE(&order);
    json_end_array(sarif.json);
    json_end_object(sarif.json);
    json_end_array(sarif.json);
    json_end_object(sarif.json);
    json_writer_close(sarif.json);
    buffer_free(&sarif.text);
}
