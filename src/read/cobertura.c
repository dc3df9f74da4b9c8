/* Cobertura XML:
 *
 *     <coverage><sources><source>FOLDER</source></sources>
 *       <packages><package><classes><class name filename>
 *         <methods><method name signature><lines>...</lines></method></methods>
 *         <lines><line number hits condition-coverage="50% (1/2)"/></lines>
 *
 * A method's lines repeat its class's, so they only say where it is and whether it ran. */
#include <ctype.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/path.h"
#include "read/fields.h"
#include "read/formats.h"

/* Each class is looked for on disk under at most this many source folders. */
enum { MAX_SOURCES_TRIED = 100 };

static const NoticeKind impossible_ratio = {
    "impossible-ratio", "lines claim more taken branches than they have; all count as taken",
    "check the tool that wrote the report", NOTICE_FAILS_GATES};

typedef struct {
    Fields fields;
    VECTOR(const Name *) sources;
    Buffer text;
    Buffer qualifier;  /* "Class." before method names, or nothing */
    Fragment fragment; /* its path is NULL outside a class */
    Records in_methods;
    FunctionCount method; /* its symbol is NULL outside a method */
    uint64_t first_hits, most_hits;
    bool hits_stated, in_source;
    size_t impossible_ratios;
} Cobertura;

/* The report does not say which of several folders holds a file, so the disk has to. */
static Str source_folder(Cobertura *report, Str file) {
    if (report->sources.count == 1)
        return name_str(report->sources.items[0]);
    for (size_t i = 0; i < LESSER(report->sources.count, MAX_SOURCES_TRIED); i++) {
        Str folder = name_str(report->sources.items[i]);
        if (is_regular_file(path_normalise(&report->text, folder, file).data))
            return folder;
    }
    return STR("");
}

/* Producers for languages without classes make one from the file's name: "a.c", "a_c", "src.a.c"
 * or "a". Go's calls it "-". */
static bool stands_for_file(Str class_name, Str file) {
    Str stem = str_take(file, str_find_last_byte(file, '.'));
    if (class_name.size == 0 || str_equal(class_name, STR("-")) || str_equal(class_name, stem))
        return true;
    if (class_name.size < file.size)
        return false;
    Str tail = str_drop(class_name, class_name.size - file.size);
    for (size_t i = 0; i < file.size; i++)
        if (tail.data[i] != file.data[i] && isalnum((unsigned char)file.data[i]))
            return false;
    return true;
}

static void begin_class(Cobertura *report, XmlReader *xml) {
    if (report->fragment.path != NULL)
        xml_reject(xml, "one <class> lies inside another");
    Str file = xml_attribute(xml, STR("filename"));
    report->fragment.path = field_path(&report->fields, source_folder(report, file), file);
    Str name = xml_attribute(xml, STR("name"));
    report->qualifier.size = 0;
    if (name.size > LIMIT_PATH_BYTES)
        xml_reject(xml, "a class name is longer than the limit of %d bytes", LIMIT_PATH_BYTES);
    if (!stands_for_file(name, path_base_name(name_str(report->fragment.path)))) {
        buffer_add(&report->qualifier, name);
        buffer_add_byte(&report->qualifier, '.');
    }
}

static void end_class(Cobertura *report) {
    Records *records = &report->fragment.records;
    const Records *in_methods = &report->in_methods;
    if (records->lines.count == 0) {
        VECTOR_APPEND(&records->lines, in_methods->lines.items, in_methods->lines.count);
        VECTOR_APPEND(&records->branches, in_methods->branches.items, in_methods->branches.count);
    }
    records_clear(&report->in_methods);
    Sink *sink = report->fields.reading->sink;
    sink->add_coverage(sink, &report->fragment);
    report->fragment.path = NULL;
}

static void begin_method(Cobertura *report, XmlReader *xml) {
    Str signature = xml_attribute(xml, STR("signature"));
    report->text.size = 0;
    buffer_add(&report->text, buffer_str(&report->qualifier));
    buffer_add(&report->text, xml_attribute(xml, STR("name")));
    /* Istanbul gives every function this one. */
    if (report->qualifier.size > 0 || !str_equal(signature, STR("()V")))
        buffer_add(&report->text, signature);
    if (report->text.size == 0)
        buffer_add_text(&report->text, "(anonymous)");
    report->method =
        (FunctionCount){.symbol = field_symbol(&report->fields, buffer_str(&report->text))};
    report->first_hits = report->most_hits = 0;
    report->hits_stated = xml_attribute(xml, STR("hits")).data != NULL;
    double rate = 0;
    if (report->hits_stated)
        report->method.hits = field_xml_count(&report->fields, "hits");
    else if (str_to_double(xml_attribute(xml, STR("line-rate")), &rate))
        report->method.hits = rate > 0; /* stands only if the method lists no line */
}

static void extend_method(Cobertura *report, uint32_t line, uint64_t hits) {
    FunctionCount *method = &report->method;
    if (method->line == 0 || line < method->line) {
        method->line = line;
        report->first_hits = hits;
    }
    method->end_line = GREATER(method->end_line, line);
    report->most_hits = GREATER(report->most_hits, hits);
}

static void end_method(Cobertura *report) {
    FunctionCount method = report->method;
    if (!report->hits_stated && method.line != 0)
        method.hits = report->first_hits > 0 ? report->first_hits : report->most_hits;
    /* Some producers list only the first line, whatever the method's length. */
    if (method.end_line == method.line)
        method.end_line = 0;
    VECTOR_PUSH(&report->fragment.records.functions, method);
    report->method.symbol = NULL;
}

static void read_ratio(Cobertura *report, Records *records, uint32_t line, bool ran, Str ratio) {
    Str percent, counts, taken_text, total_text;
    if (!str_cut(str_trim(ratio), '(', &percent, &counts))
        return; /* a bare percentage, as lines without branches may have */
    if (!str_strip_suffix(&counts, STR(")")) || !str_cut(counts, '/', &taken_text, &total_text)) {
        fields_reject(&report->fields, "condition-coverage is \"%.*s\", not like \"50%% (1/2)\"",
                      STR_SHOWN(ratio));
        return;
    }
    uint64_t taken = field_count(&report->fields, taken_text, "condition-coverage");
    uint64_t total = field_count(&report->fields, total_text, "condition-coverage");
    report->impossible_ratios += taken > total;
    fields_add_ratio(&report->fields, records, line, ran, taken, total);
}

static void read_line(Cobertura *report, XmlReader *xml) {
    uint32_t line = field_xml_number(&report->fields, "number");
    uint64_t hits = field_xml_count(&report->fields, "hits");
    Records *records = &report->fragment.records;
    if (report->method.symbol != NULL) {
        if (line == 0)
            return;
        records = &report->in_methods;
        extend_method(report, line, hits);
    }
    fields_add_line(&report->fields, records, line, hits);
    Str ratio = xml_attribute(xml, STR("condition-coverage"));
    if (ratio.size > 0 && !str_equal_ignoring_case(xml_attribute(xml, STR("branch")), STR("false")))
        read_ratio(report, records, line, hits > 0, ratio);
}

static void on_start(XmlReader *xml, void *context, Str name) {
    Cobertura *report = context;
    bool in_class = report->fragment.path != NULL;
    report->fields.xml = xml;
    if (xml_depth(xml) == 1 && !str_equal(name, STR("coverage"))) {
        xml_reject(xml, "the root element is <%.*s>, not Cobertura's <coverage>", STR_SHOWN(name));
    } else if (in_class && str_equal(name, STR("line"))) {
        read_line(report, xml);
    } else if (in_class && str_equal(name, STR("method"))) {
        begin_method(report, xml);
    } else if (str_equal(name, STR("class"))) {
        begin_class(report, xml);
    } else if (str_equal(name, STR("source"))) {
        report->in_source = true;
        report->text.size = 0;
    }
}

static void on_text(XmlReader *xml, void *context, Str piece) {
    Cobertura *report = context;
    if (!report->in_source)
        return;
    buffer_add(&report->text, piece);
    if (report->text.size > LIMIT_PATH_BYTES)
        xml_reject(xml, "a <source> is longer than the limit of %d bytes", LIMIT_PATH_BYTES);
}

static void on_end(XmlReader *xml, void *context, Str name) {
    (void)xml;
    Cobertura *report = context;
    if (report->method.symbol != NULL && str_equal(name, STR("method"))) {
        end_method(report);
    } else if (str_equal(name, STR("class"))) {
        end_class(report);
    } else if (report->in_source) {
        report->in_source = false;
        VECTOR_PUSH(&report->sources, name_intern(report->fields.reading->names,
                                                  str_trim(buffer_str(&report->text))));
    }
}

static bool read_cobertura(Reading *reading, Error *error) {
    Cobertura report = {.fields.reading = reading};
    bool ok = xml_read(reading->input, &(XmlHandlers){on_start, on_end, on_text}, &report, error) &&
              fields_finish(&report.fields, error);
    notices_add(reading->notices, &impossible_ratio, report.impossible_ratios, "%s",
                input_name(reading->input));
    VECTOR_FREE(&report.sources);
    buffer_free(&report.text);
    buffer_free(&report.qualifier);
    records_free(&report.fragment.records);
    records_free(&report.in_methods);
    return ok;
}

static bool recognise_cobertura(Str head) {
    return xml_begins_with(head, "coverage", (const char *[]){"sources", "packages", NULL});
}

const InputFormat cobertura_format = {"cobertura", ".xml", recognise_cobertura, read_cobertura,
                                      NULL};
