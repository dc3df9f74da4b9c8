#include "base/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <pthread.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/limits.h"

#if LIBXML_VERSION >= 21200
typedef const xmlError LibraryError;
#else
typedef xmlError LibraryError;
#endif

/* The library compares each attribute with all before it, so their number needs a bound. */
enum { MAX_ATTRIBUTES = 4096 };

/* The library passes five pointers for each attribute. */
enum { ATTRIBUTE_NAME = 0, ATTRIBUTE_VALUE = 3, ATTRIBUTE_END = 4, ATTRIBUTE_POINTERS = 5 };

struct XmlReader {
    Input *input;
    const XmlHandlers *handlers;
    void *context;
    xmlParserCtxt *parser;
    const xmlChar **attributes;
    size_t attribute_count;
    Arena values;
    unsigned depth;
    uint64_t skipped_lines;
    bool progressed;       /* there was content since the last refill */
    size_t pending_quotes; /* in the refills since then */
    bool failed;
    Error *error;
};

void xml_initialise(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
}

void xml_reject(XmlReader *reader, const char *format, ...) {
    if (reader->failed)
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    uint64_t line = reader->skipped_lines + (uint64_t)xmlSAX2GetLineNumber(reader->parser);
    error_set(reader->error, "%s:%llu: %s", input_name(reader->input), (unsigned long long)line,
              cause);
    reader->failed = true;
}

unsigned xml_depth(const XmlReader *reader) {
    return reader->depth;
}

/* With entities left unexpanded, the library hands over an ampersand as a character reference. */
static Str restore_ampersands(XmlReader *reader, Str value) {
    char *restored = ARENA_NEW(&reader->values, char, value.size);
    size_t size = 0;
    while (value.size > 0) {
        restored[size++] = value.data[0];
        if (!str_strip_prefix(&value, STR("&#38;")))
            value = str_drop(value, 1);
    }
    return (Str){restored, size};
}

Str xml_attribute(XmlReader *reader, Str name) {
    for (size_t i = 0; i < reader->attribute_count; i++) {
        const char **attribute = (const char **)reader->attributes + i * ATTRIBUTE_POINTERS;
        const char *key = attribute[ATTRIBUTE_NAME];
        if (key[0] != name.data[0] || !str_equal(str_from(key), name))
            continue;
        Str value = str_between(attribute[ATTRIBUTE_VALUE], attribute[ATTRIBUTE_END]);
        return memchr(value.data, '&', value.size) ? restore_ampersands(reader, value) : value;
    }
    return (Str){0};
}

/* The parser may be stopped only from its own content callbacks. */
static bool stopped(XmlReader *reader) {
    reader->progressed = true;
    if (reader->failed)
        xmlStopParser(reader->parser);
    return reader->failed;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes) {
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    XmlReader *reader = context;
    if (++reader->depth > LIMIT_NESTING)
        xml_reject(reader, "elements nest deeper than the limit of %d", LIMIT_NESTING);
    if (stopped(reader) || reader->handlers->start == NULL)
        return;
    reader->attributes = attributes;
    reader->attribute_count = (size_t)(attribute_count - defaulted_count);
    reader->handlers->start(reader, reader->context, str_from((const char *)name));
    reader->attribute_count = 0;
    arena_reset(&reader->values);
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri) {
    (void)prefix, (void)uri;
    XmlReader *reader = context;
    if (!reader->failed && reader->handlers->end != NULL)
        reader->handlers->end(reader, reader->context, str_from((const char *)name));
    reader->depth--;
}

static void on_text(void *context, const xmlChar *text, int size) {
    XmlReader *reader = context;
    reader->progressed = true;
    if (!reader->failed && reader->handlers->text != NULL)
        reader->handlers->text(reader, reader->context, (Str){(const char *)text, (size_t)size});
}

static void reject_entity(XmlReader *reader, const char *name) {
    xml_reject(reader, "the entity '%s' is used, and the limit on expanded entities is 0", name);
}

/* Knows no entity, so none is ever expanded or fetched. Declaring one is harmless. */
static xmlEntity *on_entity(void *context, const xmlChar *name) {
    XmlReader *reader = context;
    if (!reader->parser->inSubset) {
        reject_entity(reader, (const char *)name);
        stopped(reader);
    }
    return NULL;
}

static void on_error(void *context, LibraryError *error) {
    bool entity =
        error->code == XML_ERR_UNDECLARED_ENTITY || error->code == XML_WAR_UNDECLARED_ENTITY;
    if (entity && error->str1 != NULL) {
        reject_entity(context, error->str1);
    } else if (error->level >= XML_ERR_ERROR && error->domain != XML_FROM_NAMESPACE) {
        Str cause = str_trim(str_from(error->message));
        cause = str_take(cause, str_find_byte(cause, '\n'));
        /* These share their error codes with other causes. */
        if (str_contains(cause, STR("length too long")) || str_contains(cause, STR("Huge input")))
            xml_reject(context, "an XML value is longer than the limit of %d bytes",
                       XML_MAX_TEXT_LENGTH);
        else
            xml_reject(context, "malformed XML: %.*s", STR_SHOWN(cause));
    }
}

static void bound_attributes(XmlReader *reader, Str bytes) {
    if (reader->progressed)
        reader->pending_quotes = 0;
    else
        for (size_t i = 0; i < bytes.size; i++)
            reader->pending_quotes += bytes.data[i] == '"' || bytes.data[i] == '\'';
    reader->progressed = false;
    if (reader->pending_quotes > 2 * MAX_ATTRIBUTES)
        xml_reject(reader, "one tag or DOCTYPE has more than the limit of %d quoted values",
                   MAX_ATTRIBUTES);
}

static int refill(void *context, char *into, int room) {
    XmlReader *reader = context;
    Str bytes = input_peek(reader->input, (size_t)room);
    bound_attributes(reader, bytes);
    if (reader->failed || bytes.size == 0)
        return 0;
    memcpy(into, bytes.data, bytes.size);
    input_skip(reader->input, bytes.size);
    return (int)bytes.size;
}

/* XML allows nothing before its declaration, but scripts and editors leave blank lines there. */
static void skip_blank_lines(XmlReader *reader) {
    for (Str next; (next = input_peek(reader->input, 1)).size > 0 && is_space(next.data[0]);) {
        reader->skipped_lines += next.data[0] == '\n';
        input_skip(reader->input, 1);
    }
}

bool xml_read(Input *input, const XmlHandlers *handlers, void *context, Error *error) {
    XmlReader reader = {.input = input, .handlers = handlers, .context = context, .error = error};
    xmlSAXHandler callbacks = {.initialized = XML_SAX2_MAGIC,
                               .startElementNs = on_start,
                               .endElementNs = on_end,
                               .characters = on_text,
                               .ignorableWhitespace = on_text,
                               .cdataBlock = on_text,
                               .getEntity = on_entity,
                               .serror = on_error};
    xml_initialise();
    skip_blank_lines(&reader);
    reader.parser =
        xmlCreateIOParserCtxt(&callbacks, &reader, refill, NULL, &reader, XML_CHAR_ENCODING_NONE);
    if (reader.parser == NULL)
        out_of_memory();
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NONET);
    /* Encoding errors bypass the parser's handler. This one belongs to the calling thread. */
    xmlSetStructuredErrorFunc(&reader, on_error);
    if (xmlParseDocument(reader.parser) != 0)
        xml_reject(&reader, "malformed XML");
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlFreeDoc(reader.parser->myDoc);
    xmlFreeParserCtxt(reader.parser);
    arena_free(&reader.values);
    return !reader.failed;
}

typedef struct {
    const char *root;
    const char *const *children;
    bool matches;
} Opening;

static void check_opening(XmlReader *reader, void *context, Str name) {
    Opening *opening = context;
    if (reader->depth == 1) {
        opening->matches = str_equal(name, str_from(opening->root));
    } else {
        const char *const *child = opening->children;
        while (*child != NULL && !str_equal(name, str_from(*child)))
            child++;
        opening->matches = *child != NULL;
    }
    reader->failed = reader->depth > 1 || !opening->matches;
}

bool xml_begins_with(Str head, const char *root, const char *const *children) {
    /* The bracket follows at most a byte-order mark and a zero byte of UTF-16. */
    if (str_find_byte(str_take(str_trim(head), 4), '<') == STR_NOT_FOUND)
        return false;
    char tag[64];
    snprintf(tag, sizeof tag, "<%s ", root);
    Opening opening = {root, children, str_contains(head, str_from(tag))};
    Input *input = input_from_memory(head, "");
    Error ignored;
    xml_read(input, &(XmlHandlers){.start = check_opening}, &opening, &ignored);
    input_close(input);
    return opening.matches;
}
