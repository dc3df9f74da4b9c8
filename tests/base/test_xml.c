#include "base/xml.h"
#include "support.h"

static void note_start(XmlReader *reader, void *seen, Str name) {
    buffer_format(seen, "(%u%.*s", xml_depth(reader), STR_SHOWN(name));
    Str value = xml_attribute(reader, STR("v"));
    if (value.data != NULL)
        buffer_format(seen, "=%.*s", STR_SHOWN(value));
    buffer_add_byte(seen, ' ');
    if (str_equal(name, STR("unwanted")))
        xml_reject(reader, "not wanted");
}

static void note_end(XmlReader *reader, void *seen, Str name) {
    (void)reader, (void)name;
    buffer_add_byte(seen, ')');
}

static void note_text(XmlReader *reader, void *seen, Str piece) {
    (void)reader;
    buffer_add(seen, piece);
}

static bool read_document(Str document, Buffer *seen, Error *error) {
    Input *input = input_from_memory(document, "in");
    bool ok = xml_read(input, &(XmlHandlers){note_start, note_end, note_text}, seen, error);
    input_close(input);
    return ok;
}

Test(xml, handlers_get_plain_utf8_without_prefixes) {
    Buffer seen = {0};
    Error error;
    cr_assert(read_document(STR("\n<?xml version='1.0' encoding='ISO-8859-1'?><p:a xmlns:p='p'>"
                                "<b v='&amp;#38;&lt;\xe9'/><c v=''><![CDATA[<x>]]></c></p:a>"),
                            &seen, &error));
    EXPECT_WRITTEN(&seen, "(1a (2b=&#38;<é )(2c= <x>))");
}

Test(xml, what_is_written_reads_back) {
    Buffer out = {0}, seen = {0};
    XmlWriter *writer = xml_writer_open(&out);
    xml_write_prolog(writer, NULL, NULL);
    xml_begin(writer, "a");
    xml_write_attribute(writer, "v", STR("\"'<&amp;\x01"));
    xml_write_text(writer, STR("]]></a>\xff"));
    xml_end(writer);
    xml_writer_close(writer);
    Error error;
    cr_assert(read_document(buffer_str(&out), &seen, &error), "%s", error.message);
    EXPECT_WRITTEN(&seen, "(1a=\"'<&amp;␁ ]]></a>\xef\xbf\xbd)");
    buffer_free(&out);
}

Test(xml, refusals_name_their_line) {
    static const char *const cases[][2] = {
        {"\n\n<a>\n</b>", "in:4: malformed XML"},
        {"<a>\n<unwanted/><b></a>", "in:2: not wanted"},
        {"<!DOCTYPE a [<!ENTITY e 'x'>]>\n<a>&e;</a>", "in:2: the entity 'e'"},
        {"<!DOCTYPE a [<!ENTITY e 'x'>]>\n<a v='&e;'/>", "in:2: the entity 'e'"},
        {"<a>", "in:1: malformed XML"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer seen = {0};
        Error error;
        cr_assert_not(read_document(str_from(cases[i][0]), &seen, &error), "%s", cases[i][0]);
        EXPECT_MESSAGE(&error, cases[i][1]);
        buffer_free(&seen);
    }
}
