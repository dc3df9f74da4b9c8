#include "base/xml.h"

#include <libxml/xmlwriter.h>

#include "base/escape.h"
#include "base/number.h"

struct XmlWriter {
    xmlTextWriter *library;
    Buffer value;
};

/* Writing to memory fails in no other way. */
static void check(int result) {
    if (result < 0)
        out_of_memory();
}

static int append(void *out, const char *bytes, int size) {
    buffer_add(out, (Str){bytes, (size_t)size});
    return size;
}

XmlWriter *xml_writer_open(Buffer *out) {
    xml_initialise();
    XmlWriter *writer = allocate_zeroed(1, sizeof *writer);
    writer->library = xmlNewTextWriter(xmlOutputBufferCreateIO(append, NULL, out, NULL));
    if (writer->library == NULL)
        out_of_memory();
    return writer;
}

void xml_writer_close(XmlWriter *writer) {
    xmlFreeTextWriter(writer->library);
    buffer_free(&writer->value);
    free(writer);
}

void xml_write_elements(XmlWriter *writer, Str markup) {
    enum { PIECE = 1 << 20 };
    for (; markup.size > 0; markup = str_drop(markup, PIECE))
        check(xmlTextWriterWriteRawLen(writer->library, (const xmlChar *)markup.data,
                                       (int)LESSER(markup.size, PIECE)));
}

void xml_write_prolog(XmlWriter *writer, const char *root, const char *dtd) {
    check(xmlTextWriterStartDocument(writer->library, NULL, "UTF-8", NULL));
    if (root != NULL && dtd != NULL) {
        check(xmlTextWriterWriteDTD(writer->library, (const xmlChar *)root, NULL,
                                    (const xmlChar *)dtd, NULL));
        xml_write_elements(writer, STR("\n"));
    }
}

void xml_write_comment(XmlWriter *writer, const char *text) {
    check(xmlTextWriterWriteComment(writer->library, (const xmlChar *)text));
    xml_write_elements(writer, STR("\n"));
}

void xml_begin(XmlWriter *writer, const char *name) {
    check(xmlTextWriterStartElement(writer->library, (const xmlChar *)name));
}

void xml_end(XmlWriter *writer) {
    check(xmlTextWriterEndElement(writer->library));
    xml_write_elements(writer, STR("\n"));
}

/* The library would pass on bytes that XML forbids, so the text is escaped beforehand. */
void xml_write_text(XmlWriter *writer, Str text) {
    writer->value.size = 0;
    escape_markup(&writer->value, text);
    xml_write_elements(writer, buffer_str(&writer->value));
}

void xml_write_attribute(XmlWriter *writer, const char *name, Str value) {
    check(xmlTextWriterStartAttribute(writer->library, (const xmlChar *)name));
    xml_write_text(writer, value);
    check(xmlTextWriterEndAttribute(writer->library));
}

void xml_write_u64(XmlWriter *writer, const char *name, uint64_t value) {
    check(xmlTextWriterStartAttribute(writer->library, (const xmlChar *)name));
    writer->value.size = 0;
    buffer_add_u64(&writer->value, value);
    xml_write_elements(writer, buffer_str(&writer->value));
    check(xmlTextWriterEndAttribute(writer->library));
}
