/* JaCoCo XML, where packages may lie in nested groups:
 *
 *     <report><package name="com/acme">
 *       <class name sourcefilename><method name desc line><counter type missed covered/>
 *       <sourcefile name><line nr mi ci mb cb/>
 *
 * It counts missed and covered instructions and branches, but not executions. */
#include "base/limits.h"
#include "base/number.h"
#include "base/path.h"
#include "read/fields.h"
#include "read/formats.h"

static const NoticeKind no_source_name = {
    "class-without-source", "classes name no source file, and were left out",
    "compile them with debug information (javac -g)", NOTICE_FAILS_GATES};

typedef struct {
    Fields fields;
    Buffer package, class_name, symbol;
    Fragment fragment; /* its path is NULL outside a class or a source file */
    bool in_method;    /* which is the fragment's last function */
    /* Version 1.0 names no class's source, so those wait for a file of their outer class's name. */
    VECTOR(Fragment) waiting;
    VECTOR(const Name *) files;
    Map file_by_stem;
    bool unplaced; /* the fragment is such a class's, and its path is that name */
    size_t nameless_classes;
} Jacoco;

static void keep_name(XmlReader *xml, Buffer *kept) {
    kept->size = 0;
    buffer_add(kept, xml_attribute(xml, STR("name")));
    if (kept->size > LIMIT_PATH_BYTES)
        xml_reject(xml, "a name is longer than the limit of %d bytes", LIMIT_PATH_BYTES);
}

static void begin_file(Jacoco *report, XmlReader *xml, Str name) {
    if (report->fragment.path != NULL)
        xml_reject(xml, "one <class> or <sourcefile> lies inside another");
    report->fragment.path = field_path(&report->fields, buffer_str(&report->package), name);
}

static void begin_class(Jacoco *report, XmlReader *xml) {
    keep_name(xml, &report->class_name);
    Str file = xml_attribute(xml, STR("sourcefilename"));
    Str name = path_base_name(buffer_str(&report->class_name));
    report->unplaced = file.size == 0;
    begin_file(report, xml, report->unplaced ? str_take(name, str_find_byte(name, '$')) : file);
}

static void end_file(Jacoco *report, bool is_source) {
    Sink *sink = report->fields.reading->sink;
    Str path = name_str(report->fragment.path);
    if (is_source) {
        map_set(&report->file_by_stem, str_hash(str_take(path, str_find_last_byte(path, '.'))),
                report->files.count);
        VECTOR_PUSH(&report->files, report->fragment.path);
    }
    if (report->unplaced) {
        VECTOR_PUSH(&report->waiting, report->fragment);
        report->fragment = (Fragment){0};
    } else {
        sink->add_coverage(sink, &report->fragment);
    }
    report->fragment.path = NULL;
    report->in_method = report->unplaced = false;
}

static void place_waiting(Jacoco *report) {
    Sink *sink = report->fields.reading->sink;
    VECTOR_EACH (Fragment, class, &report->waiting) {
        size_t file = map_get(&report->file_by_stem, str_hash(name_str(class->path)));
        report->nameless_classes += file == MAP_ABSENT;
        if (file != MAP_ABSENT) {
            class->path = report->files.items[file];
            sink->add_coverage(sink, class);
        }
        records_free(&class->records);
    }
    VECTOR_FREE(&report->waiting);
    VECTOR_FREE(&report->files);
    map_free(&report->file_by_stem);
}

static void begin_method(Jacoco *report, XmlReader *xml) {
    Buffer *symbol = &report->symbol;
    symbol->size = 0;
    buffer_add(symbol, buffer_str(&report->class_name));
    buffer_add_byte(symbol, '.');
    buffer_add(symbol, xml_attribute(xml, STR("name")));
    buffer_add(symbol, xml_attribute(xml, STR("desc")));
    FunctionCount method = {.symbol = field_symbol(&report->fields, buffer_str(symbol))};
    if (xml_attribute(xml, STR("line")).data != NULL)
        method.line = field_xml_number(&report->fields, "line");
    VECTOR_PUSH(&report->fragment.records.functions, method);
    report->in_method = true;
}

/* The DTD makes all four of a line's counts optional. */
static uint64_t optional_count(Jacoco *report, XmlReader *xml, Str attribute) {
    Str text = xml_attribute(xml, attribute);
    return text.data == NULL ? 0 : field_count(&report->fields, text, attribute.data);
}

static void read_line(Jacoco *report, XmlReader *xml) {
    Records *records = &report->fragment.records;
    uint32_t line = field_xml_number(&report->fields, "nr");
    if (xml_attribute(xml, STR("ci")).data == NULL && xml_attribute(xml, STR("mi")).data == NULL)
        xml_reject(xml, "a <line> has neither ci nor mi, so it does not say whether the line ran; "
                        "have the tool write lcov or Cobertura");
    bool ran = optional_count(report, xml, STR("ci")) > 0;
    uint64_t taken = optional_count(report, xml, STR("cb"));
    uint64_t missed = optional_count(report, xml, STR("mb"));
    fields_add_line(&report->fields, records, line, ran);
    fields_add_ratio(&report->fields, records, line, ran, taken, saturating_add(taken, missed));
}

static void on_start(XmlReader *xml, void *context, Str name) {
    Jacoco *report = context;
    bool in_file = report->fragment.path != NULL;
    report->fields.xml = xml;
    if (xml_depth(xml) == 1 && !str_equal(name, STR("report"))) {
        xml_reject(xml, "the root element is <%.*s>, not JaCoCo's <report>", STR_SHOWN(name));
    } else if (in_file && str_equal(name, STR("line"))) {
        read_line(report, xml);
    } else if (report->in_method && str_equal(name, STR("counter"))) {
        if (field_xml_count(&report->fields, "covered") > 0)
            VECTOR_LAST(&report->fragment.records.functions).hits = 1;
    } else if (in_file && str_equal(name, STR("method"))) {
        begin_method(report, xml);
    } else if (str_equal(name, STR("class"))) {
        begin_class(report, xml);
    } else if (str_equal(name, STR("sourcefile"))) {
        begin_file(report, xml, xml_attribute(xml, STR("name")));
    } else if (str_equal(name, STR("package"))) {
        keep_name(xml, &report->package);
    }
}

static void on_end(XmlReader *xml, void *context, Str name) {
    (void)xml;
    Jacoco *report = context;
    if (str_equal(name, STR("method"))) {
        report->in_method = false;
    } else if (report->fragment.path != NULL &&
               (str_equal(name, STR("class")) || str_equal(name, STR("sourcefile")))) {
        end_file(report, str_equal(name, STR("sourcefile")));
    }
}

static bool read_jacoco(Reading *reading, Error *error) {
    Jacoco report = {.fields.reading = reading};
    bool ok = xml_read(reading->input, &(XmlHandlers){on_start, on_end, NULL}, &report, error) &&
              fields_finish(&report.fields, error);
    place_waiting(&report);
    notices_add(reading->notices, &no_source_name, report.nameless_classes, "%s",
                input_name(reading->input));
    buffer_free(&report.package);
    buffer_free(&report.class_name);
    buffer_free(&report.symbol);
    records_free(&report.fragment.records);
    return ok;
}

static bool recognise_jacoco(Str head) {
    return xml_begins_with(head, "report",
                           (const char *[]){"sessioninfo", "group", "package", "counter", NULL});
}

const InputFormat jacoco_format = {"jacoco", ".xml", recognise_jacoco, read_jacoco, NULL};
