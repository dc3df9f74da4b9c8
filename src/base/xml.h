/* Streaming XML in and out. xml_reader.c and xml_writer.c alone know the XML library.
 *
 * The reader takes any encoding that the document declares. It accepts a DOCTYPE but loads nothing,
 * and refuses a reference to any entity other than XML's own five. Text that a handler gets is
 * UTF-8, and borrowed until it returns. */
#ifndef COVLAP_BASE_XML_H
#define COVLAP_BASE_XML_H

#include "base/buffer.h"
#include "base/input.h"

typedef struct XmlReader XmlReader;

/* Names come without their namespace prefix. Each handler is optional. */
typedef struct {
    void (*start)(XmlReader *reader, void *context, Str name);
    void (*end)(XmlReader *reader, void *context, Str name);
    void (*text)(XmlReader *reader, void *context, Str piece);
} XmlHandlers;

bool xml_read(Input *input, const XmlHandlers *handlers, void *context, Error *error);
/* In `start`: the attribute's value. `data` is NULL if there is no such attribute. */
Str xml_attribute(XmlReader *reader, Str name);
/* 1 for the root element, in both `start` and `end`. */
unsigned xml_depth(const XmlReader *reader);
/* Ends the reading with "NAME:LINE: ...", unless it has failed already. */
PRINTF_LIKE(2) void xml_reject(XmlReader *reader, const char *format, ...);

/* Whether the start of a document has this root, with a first child among `children`, which ends
 * in NULL. One that breaks off earlier counts too, so that reading it can say what is wrong. */
bool xml_begins_with(Str head, const char *root, const char *const *children);

typedef struct XmlWriter XmlWriter;

/* Appends UTF-8 to `out`, which the caller may drain between calls. Closing completes it. */
XmlWriter *xml_writer_open(Buffer *out);
void xml_writer_close(XmlWriter *writer);

/* Either argument may be NULL, for a document without a DOCTYPE. */
void xml_write_prolog(XmlWriter *writer, const char *root, const char *dtd);
void xml_write_comment(XmlWriter *writer, const char *text);
void xml_begin(XmlWriter *writer, const char *name);
/* Also ends the line. */
void xml_end(XmlWriter *writer);
void xml_write_attribute(XmlWriter *writer, const char *name, Str value);
void xml_write_u64(XmlWriter *writer, const char *name, uint64_t value);
void xml_write_text(XmlWriter *writer, Str text);
/* Whole elements that another writer made. */
void xml_write_elements(XmlWriter *writer, Str markup);

/* For those two files: sets the library up once, whichever thread comes first. */
void xml_initialise(void);

#endif
