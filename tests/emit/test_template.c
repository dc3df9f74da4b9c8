#include "base/json.h"
#include "emit/template/template.h"
#include "support.h"

static Arena arena;
static TemplateSet *set;
static Value *values;
static Buffer out;
static Error error;

static void set_up(void) {
    set = template_set_new();
    values = value_new_object(&arena);
}

static void tear_down(void) {
    template_set_free(set);
    buffer_free(&out);
    arena_free(&arena);
}

TestSuite(template, .init = set_up, .fini = tear_down);

static void define(const char *name, const char *text) {
    cr_assert(template_compile(set, name, name, str_from(text), &error), "%s", error.message);
}

/* The output, or else the message. */
static const char *render(const char *text) {
    if (!template_compile(set, "main", "main.html", str_from(text), &error))
        return error.message;
    Renderer *renderer = renderer_new(set);
    out.size = 0;
    bool ok = template_render(renderer, (Rendering){"main", .values = values}, &out, &error);
    renderer_free(renderer);
    return ok ? buffer_text(&out) : error.message;
}

Test(template, escapes_unless_told_not_to) {
    value_set_text(values, "t", STR("<a & \"b\">"));
    cr_assert_str_eq(render("{{t}} {{{t}}} {{& t }}"),
                     "&lt;a &amp; &quot;b&quot;&gt; <a & \"b\"> <a & \"b\">");
}

Test(template, formats_numbers) {
    value_set_number(values, "n", 41000);
    value_set_count(values, "c", 41000);
    value_set_percent(values, "p", 99.999, 1);
    value_set_real(values, "r", 2.5, 2);
    cr_assert_str_eq(render("{{n}} {{c}} {{p}} {{r}}"), "41000 41,000 99.9 2.50");
}

Test(template, skips_what_is_empty_but_not_zero) {
    value_set_text(values, "text", STR(""));
    value_set_list(values, "list");
    value_set(values, "null", NULL);
    value_set_number(values, "zero", 0);
    cr_assert_str_eq(render("{{#text}}a{{/text}}{{#list}}b{{/list}}{{#null}}c{{/null}}"
                            "{{#zero}}d{{/zero}}{{^absent}}e{{/absent}}"),
                     "de");
}

Test(template, looks_outwards_for_the_first_part_of_a_name_only) {
    value_set_text(value_set_object(values, "a"), "b", STR("outer"));
    value_set_text(values, "c", STR("top"));
    value_set_object(value_set_object(values, "inner"), "a");
    cr_assert_str_eq(render("{{a.b}}|{{#inner}}{{a.b}}|{{c}}{{/inner}}"), "outer||top");
}

typedef struct {
    Str name;
    uint32_t line;
    uint64_t hits;
    Structs children;
} Node;

Test(template, walks_structs_through_a_recursive_partial) {
    static const Field fields[] = {FIELD(Node, name, FIELD_TEXT), FIELD(Node, line, FIELD_LINE),
                                   FIELD(Node, hits, FIELD_COUNT),
                                   FIELD(Node, children, FIELD_STRUCTS)};
    static const Shape shape = SHAPE(Node, fields);
    Node leaves[] = {{STR("b"), 0, 1000, {0}}, {STR("<c>"), 7, 0, {0}}};
    Node top = {STR("a"), 3, 5, {&shape, leaves, 2}};
    value_set_structs(values, "children", (Structs){&shape, &top, 1});
    value_set_text(values, "sign", STR("="));
    define("tree", "{{#children}}({{name}}{{#line}}:{{.}}{{/line}}{{sign}}{{hits}}{{>tree}})"
                   "{{/children}}");
    cr_assert_str_eq(render("{{>tree}}"), "(a:3=5(b=1,000)(&lt;c&gt;:7=0))");
}

typedef struct {
    Str text;
    bool flag;
    uint32_t line;
    uint64_t count;
    const Value *value;
    Structs rows;
} Row;

/* The same random rows twice: as structs, and as a list of objects under "rows" of `twin`. */
static Structs random_rows(uint64_t *seed, Value *twin, unsigned depth) {
    static const Field fields[] = {FIELD(Row, text, FIELD_TEXT),   FIELD(Row, flag, FIELD_FLAG),
                                   FIELD(Row, line, FIELD_LINE),   FIELD(Row, count, FIELD_COUNT),
                                   FIELD(Row, value, FIELD_VALUE), FIELD(Row, rows, FIELD_STRUCTS)};
    static const Shape shape = SHAPE(Row, fields);
    size_t count = depth == 0 ? 0 : random_below(seed, 3);
    Row *rows = ARENA_NEW(&arena, Row, count);
    Value *list = value_set_list(twin, "rows");
    for (Row *row = rows; row < rows + count; row++) {
        Value *object = value_add_object(list);
        value_set_text(object, "text", row->text = str_take(STR("<\n"), random_below(seed, 3)));
        value_set_flag(object, "flag", row->flag = random_below(seed, 2));
        value_set_count(object, "count", row->count = random_below(seed, 2) * 1234);
        value_set(object, "line", NULL);
        if ((row->line = random_below(seed, 3)) > 0)
            value_set_number(object, "line", row->line);
        if (random_below(seed, 3) > 0)
            row->value = value_new_text(&arena, str_take(STR("v"), random_below(seed, 2)));
        value_set(object, "value", row->value);
        row->rows = random_rows(seed, object, depth - 1);
    }
    return (Structs){&shape, rows, count};
}

static void add_random_tags(uint64_t *seed, Buffer *text, unsigned depth, bool with_partial) {
    static const char *const keys[] = {"text", "flag", "line", "count", "value", "rows", "top"};
    static const char *const others[] = {"a", "\n", " ", "{{.}}", "{{>p}}", "\n {{>p}}\n"};
    for (uint32_t left = 1 + random_below(seed, 5); left > 0; left--) {
        const char *key = keys[random_below(seed, COUNT_OF(keys))];
        uint32_t choice = random_below(seed, depth > 0 ? 6 : 3);
        if (choice == 0) {
            buffer_format(text, "{{%s%s}}", random_below(seed, 2) ? "&" : "", key);
        } else if (choice < 3) {
            buffer_add_text(text, others[random_below(seed, with_partial ? 6 : 4)]);
        } else {
            buffer_format(text, "{{%c%s}}", choice == 3 ? '^' : '#', key);
            add_random_tags(seed, text, depth - 1, with_partial);
            buffer_format(text, "{{/%s}}", key);
        }
    }
}

Test(template, structs_render_as_objects_do) {
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        Buffer text = {0};
        add_random_tags(&seed, &text, 2, false);
        define("p", buffer_text(&text));
        text.size = 0;
        buffer_add_text(&text, "{{#rows}}");
        add_random_tags(&seed, &text, 3, true);
        buffer_add_text(&text, "{{/rows}}");
        value_set_text(values, "top", STR("t"));
        Structs rows = random_rows(&seed, values, 3);
        Str expected = arena_copy(&arena, str_from(render(buffer_text(&text))));
        value_set_structs(values, "rows", rows);
        cr_assert_str_eq(render(text.data), expected.data, "round %d: %s", round, text.data);
        buffer_free(&text);
    }
}

Test(template, standalone_tags_take_their_line_and_partials_their_indent) {
    value_set_flag(values, "on", true);
    value_set_text(values, "two", STR("1\n2"));
    define("inner", "x\n{{#on}}\n{{two}}\n{{/on}}\n");
    define("outer", "[\n {{>inner}}\n]\n");
    cr_assert_str_eq(render("  {{! note }}\r\n  {{>outer}}\n{{=< >=}}\n<on>"),
                     "  [\n   x\n   1\n2\n  ]\ntrue");
}

Test(template, errors_name_the_file_and_line) {
    cr_assert_str_eq(render("a\n{{#x}}\nb"), "main.html:2: section \"x\" is never closed");
    cr_assert_str_eq(render("{{#x}}\n\n{{/y}}"),
                     "main.html:3: section \"y\" is closed while \"x\" of line 1 is still open");
    cr_assert_str_eq(render("{{!\n}}{{/y}}"),
                     "main.html:2: section \"y\" is closed but was never opened");
    cr_assert_str_eq(render("\n{{{x}}"), "main.html:2: a tag is not closed with }}}");
    cr_assert_str_eq(render("{{a b}}"), "main.html:1: a tag needs one name, but has \"a b\"");
    cr_assert_str_eq(render("{{=a=}}"), "main.html:1: \"a\" is not a pair of delimiters");
    cr_assert_str_eq(render("\n{{>gone}}"), "\n");
    cr_assert_not(template_check_partials(set, &error));
    cr_assert_str_eq(error.message, "main.html:2: there is no template called \"gone\"");
}

Test(template, refuses_endless_nesting) {
    cr_assert(strstr(render("{{>main}}"), "main.html:1: partials and sections nest deeper"));
    Buffer text = {0};
    for (int i = 0; i < 100000; i++)
        buffer_add_text(&text, "{{#a}}");
    cr_assert(strstr(render(buffer_text(&text)), "nest deeper than the limit of 256"));
    buffer_free(&text);
}

static const Value *read_value(JsonReader *reader) {
    Value *container = NULL;
    switch (json_peek(reader)) {
    case JSON_OBJECT:
        container = value_new_object(&arena);
        json_enter_object(reader);
        for (Str key; json_next_key(reader, &key);) {
            const char *kept = arena_copy(&arena, key).data;
            value_set(container, kept, read_value(reader));
        }
        return container;
    case JSON_ARRAY:
        container = value_new_list(&arena);
        json_enter_array(reader);
        while (json_next_item(reader))
            value_add(container, read_value(reader));
        return container;
    case JSON_BOOL:
        return value_new_flag(&arena, json_read_bool(reader));
    case JSON_NUMBER:
    case JSON_STRING:
        return value_new_text(&arena, json_read_scalar(reader));
    default:
        json_skip(reader);
        return NULL;
    }
}

static void read_template(JsonReader *reader, TemplateSet *templates, Str name) {
    const char *kept = arena_copy(&arena, name).data;
    cr_expect(template_compile(templates, kept, kept, json_read_string(reader), &error), "%s",
              error.message);
}

static void run_case(JsonReader *reader) {
    TemplateSet *templates = template_set_new();
    Rendering rendering = {.template = "template"};
    Str name = STR(""), expected = STR("");
    json_enter_object(reader);
    for (Str key; json_next_key(reader, &key);) {
        if (str_equal(key, STR("name"))) {
            name = arena_copy(&arena, json_read_string(reader));
        } else if (str_equal(key, STR("expected"))) {
            expected = arena_copy(&arena, json_read_string(reader));
        } else if (str_equal(key, STR("data"))) {
            rendering.values = read_value(reader);
        } else if (str_equal(key, STR("template"))) {
            read_template(reader, templates, key);
        } else if (str_equal(key, STR("partials"))) {
            json_enter_object(reader);
            while (json_next_key(reader, &key))
                read_template(reader, templates, key);
        } else {
            json_skip(reader);
        }
    }
    Renderer *renderer = renderer_new(templates);
    out.size = 0;
    cr_expect(template_render(renderer, rendering, &out, &error), "%s", error.message);
    cr_expect_str_eq(buffer_text(&out), expected.data, "%s: got <%s>, not <%s>", name.data,
                     out.data, expected.data);
    renderer_free(renderer);
    template_set_free(templates);
}

static size_t run_module(const char *path) {
    Input *input = input_open(path, &error);
    cr_assert(input, "%s", error.message);
    JsonReader *reader = json_reader_open(input);
    size_t cases = 0;
    json_enter_object(reader);
    for (Str key; json_next_key(reader, &key);) {
        if (!str_equal(key, STR("tests"))) {
            json_skip(reader);
            continue;
        }
        for (json_enter_array(reader); json_next_item(reader); cases++)
            run_case(reader);
    }
    cr_assert(json_reader_close(reader, &error), "%s", error.message);
    input_close(input);
    return cases;
}

Test(template, passes_the_mustache_specification) {
    static const char *const modules[] = {"comments", "delimiters", "interpolation",
                                          "inverted", "partials",   "sections"};
    const char *folder = getenv("MUSTACHE_SPEC");
    if (!folder)
        cr_skip_test("set MUSTACHE_SPEC to the specs folder of github.com/mustache/spec");
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        size_t cases = run_module(arena_format(&arena, "%s/%s.json", folder, modules[i]).data);
        cr_expect_gt(cases, 0);
        cr_log_info("%s: %zu cases", modules[i], cases);
    }
}

static bool collect(void *drained, Str text, Error *failure) {
    (void)failure;
    buffer_add(drained, text);
    return true;
}

Test(template, a_long_page_is_drained_in_pieces_and_loses_nothing) {
    enum { ROWS = 100000 };
    typedef struct {
        uint32_t line;
    } Numbered;
    static const Field fields[] = {FIELD(Numbered, line, FIELD_LINE)};
    static const Shape shape = SHAPE(Numbered, fields);
    Numbered *rows = ARENA_NEW(value_arena(values), Numbered, ROWS);
    for (uint32_t i = 0; i < ROWS; i++)
        rows[i].line = i + 1;
    value_set_structs(values, "rows", (Structs){&shape, rows, ROWS});
    render("<{{#rows}}{{line}},{{/rows}}>");

    Buffer drained = {0}, rest = {0};
    Renderer *renderer = renderer_new(set);
    Rendering rendering = {"main", values, .drain = collect, .context = &drained};
    cr_assert(template_render(renderer, rendering, &rest, &error));
    cr_assert(rest.size < out.size / 2);
    buffer_add(&drained, buffer_str(&rest));
    cr_assert(str_equal(buffer_str(&drained), buffer_str(&out)));
    renderer_free(renderer);
    buffer_free(&drained);
    buffer_free(&rest);
}
