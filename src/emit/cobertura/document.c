#include "emit/cobertura/document.h"

#include "base/number.h"
#include "base/path.h"
#include "base/xml.h"

#define DTD "http://cobertura.sourceforge.net/xml/coverage-04.dtd"

typedef struct {
    XmlWriter *xml;
    Buffer text;
} Writer;

static void close_writer(Writer *writer) {
    xml_writer_close(writer->xml);
    buffer_free(&writer->text);
}

/* The whole part of 0 to `scale`, which is at either end only when the tally is. */
static uint64_t scaled(Tally tally, uint64_t scale) {
    if (tally.hit == tally.found)
        return scale;
    return tally.hit == 0 ? 0 : GREATER(tally.hit * scale / tally.found, 1);
}

static void write_rate(Writer *writer, const char *name, Tally tally) {
    enum { SCALE = 10000 };
    char digits[] = "0.0000";
    uint64_t rate = scaled(tally, SCALE);
    for (size_t i = sizeof digits - 2; i > 1; i--, rate /= 10)
        digits[i] = (char)('0' + rate % 10);
    digits[0] = (char)('0' + rate);
    xml_write_attribute(writer->xml, name, str_from(digits));
}

static void write_rates(Writer *writer, Tally lines, Tally branches) {
    write_rate(writer, "line-rate", lines);
    write_rate(writer, "branch-rate", branches);
    xml_write_u64(writer->xml, "complexity", 0);
}

static void write_line(Writer *writer, uint32_t number, uint64_t hits, Tally arms) {
    xml_begin(writer->xml, "line");
    xml_write_u64(writer->xml, "number", number);
    xml_write_u64(writer->xml, "hits", LESSER(hits, COBERTURA_MAX_HITS));
    xml_write_attribute(writer->xml, "branch", arms.found > 0 ? STR("true") : STR("false"));
    if (arms.found > 0) {
        Buffer *ratio = &writer->text;
        ratio->size = 0;
        buffer_add_u64(ratio, scaled(arms, 100));
        buffer_add(ratio, STR("% ("));
        buffer_add_u64(ratio, arms.hit);
        buffer_add_byte(ratio, '/');
        buffer_add_u64(ratio, arms.found);
        buffer_add_byte(ratio, ')');
        xml_write_attribute(writer->xml, "condition-coverage", buffer_str(ratio));
    }
    xml_end(writer->xml);
}

/* A method has no count of its own, so it lists one line: its first, with its count. */
static void write_method(Writer *writer, const FunctionCount *function) {
    xml_begin(writer->xml, "method");
    xml_write_attribute(writer->xml, "name", name_str(function->symbol));
    xml_write_attribute(writer->xml, "signature", STR(""));
    write_rates(writer, (Tally){function->hits > 0, 1}, (Tally){0});
    xml_begin(writer->xml, "lines");
    if (function->line != 0)
        write_line(writer, function->line, function->hits, (Tally){0});
    xml_end(writer->xml);
    xml_end(writer->xml);
}

/* Tallies the class's lines, and writes them too if there is a writer. */
static void visit_lines(CoberturaClass *item, Writer *writer) {
    const Records *records = &item->file->records;
    size_t next_branch = branches_from(&records->branches, item->range.first);
    size_t end = lines_from(&records->lines, item->range.last + 1);
    item->lines = item->branches = (Tally){0};
    for (size_t i = lines_from(&records->lines, item->range.first); i < end; i++) {
        const LineCount *line = &records->lines.items[i];
        Tally arms = tally_line_branches(&records->branches, line->line, &next_branch);
        tally_add(&item->lines, (Tally){line->count > 0, 1});
        tally_add(&item->branches, arms);
        if (writer != NULL)
            write_line(writer, line->line, line->count, arms);
    }
}

static void begin_list(Writer *writer, const char *name) {
    xml_begin(writer->xml, name);
    xml_write_text(writer->xml, STR("\n"));
}

void cobertura_render_class(CoberturaClass *item) {
    const FunctionCounts *functions = &item->file->records.functions;
    Writer writer = {.xml = xml_writer_open(&item->markup)};
    visit_lines(item, NULL);
    xml_begin(writer.xml, "class");
    xml_write_attribute(writer.xml, "name", path_base_name(item->file->name));
    xml_write_attribute(writer.xml, "filename", item->file->name);
    write_rates(&writer, item->lines, item->branches);
    begin_list(&writer, "methods");
    size_t end = functions_from(functions, item->range.last + 1);
    for (size_t i = functions_from(functions, item->range.first); i < end; i++)
        write_method(&writer, &functions->items[i]);
    xml_end(writer.xml);
    begin_list(&writer, "lines");
    visit_lines(item, &writer);
    xml_end(writer.xml);
    xml_end(writer.xml);
    close_writer(&writer);
}

static CoberturaClass sum_of(const CoberturaClass *classes, size_t count) {
    CoberturaClass sum = {0};
    for (size_t i = 0; i < count; i++) {
        tally_add(&sum.lines, classes[i].lines);
        tally_add(&sum.branches, classes[i].branches);
    }
    return sum;
}

/* Writes the classes that share the first one's folder, and returns how many they are. */
static size_t write_package(Writer *writer, const CoberturaClass *classes, size_t count) {
    Str folder = path_folder(classes[0].file->name);
    size_t size = 1;
    while (size < count && str_equal(path_folder(classes[size].file->name), folder))
        size++;
    CoberturaClass sum = sum_of(classes, size);
    xml_begin(writer->xml, "package");
    xml_write_attribute(writer->xml, "name", folder.size > 0 ? folder : STR("."));
    write_rates(writer, sum.lines, sum.branches);
    begin_list(writer, "classes");
    for (size_t i = 0; i < size; i++)
        xml_write_elements(writer->xml, buffer_str(&classes[i].markup));
    xml_end(writer->xml);
    xml_end(writer->xml);
    return size;
}

void cobertura_render_document(Buffer *out, const Export *export, const CoberturaClass *classes,
                               size_t count, bool further_part) {
    Writer writer = {.xml = xml_writer_open(out)};
    XmlWriter *xml = writer.xml;
    CoberturaClass sum = sum_of(classes, count);
    xml_write_prolog(xml, "coverage", DTD);
    if (further_part)
        xml_write_comment(xml, COBERTURA_PART_MARK);
    xml_begin(xml, "coverage");
    write_rates(&writer, sum.lines, sum.branches);
    xml_write_u64(xml, "lines-covered", sum.lines.hit);
    xml_write_u64(xml, "lines-valid", sum.lines.found);
    xml_write_u64(xml, "branches-covered", sum.branches.hit);
    xml_write_u64(xml, "branches-valid", sum.branches.found);
    xml_write_u64(xml, "timestamp", (uint64_t)GREATER(export->date, 0));
    xml_write_attribute(xml, "version", STR("covlap " PACKAGE_VERSION));
    xml_write_text(xml, STR("\n"));
    begin_list(&writer, "sources");
    xml_begin(xml, "source");
    xml_write_text(xml, export->root);
    xml_end(xml);
    xml_end(xml);
    begin_list(&writer, "packages");
    for (size_t done = 0; done < count;)
        done += write_package(&writer, classes + done, count - done);
    xml_end(xml);
    xml_end(xml);
    close_writer(&writer);
}

size_t cobertura_document_overhead(const Export *export) {
    enum { DIGITS_OF_FOUR_TALLIES = 4 * 20 };
    Buffer empty = {0};
    cobertura_render_document(&empty, export, NULL, 0, true);
    size_t size = empty.size + DIGITS_OF_FOUR_TALLIES;
    buffer_free(&empty);
    return size;
}

size_t cobertura_package_overhead(const FileCoverage *file) {
    CoberturaClass hollow = {.file = file};
    Buffer empty = {0};
    Writer writer = {.xml = xml_writer_open(&empty)};
    write_package(&writer, &hollow, 1);
    close_writer(&writer);
    size_t size = empty.size;
    buffer_free(&empty);
    return size;
}
