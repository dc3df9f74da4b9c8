/* Appends text so that it stays text in each kind of output. In all of them, bytes that are not
 * UTF-8 become U+FFFD. */
#ifndef COVLAP_BASE_ESCAPE_H
#define COVLAP_BASE_ESCAPE_H

#include "base/buffer.h"

/* Nothing more than that. */
void escape_utf8(Buffer *out, Str text);
/* HTML, SVG and XML: content and double-quoted attributes. Control characters other than tab and
 * line feed become their visible pictures (U+2400 on). */
void escape_markup(Buffer *out, Str text);
/* For the inside of a JavaScript string in double quotes, in a file of its own. */
void escape_script(Buffer *out, Str text);
/* One line on a terminal: every control character becomes its picture. */
void escape_terminal(Buffer *out, Str text);
/* Inline Markdown, also inside a table cell. */
void escape_markdown(Buffer *out, Str text);
/* One CSV field, quoted if need be. A leading apostrophe keeps a spreadsheet from running it. */
void escape_csv(Buffer *out, Str text);
/* One word for a shell, quoted if need be. Its bytes stay as they are, UTF-8 or not. */
void escape_shell(Buffer *out, Str word);
/* A URL path: percent-encodes all but unreserved characters and slashes. */
void escape_url(Buffer *out, Str text);

/* The number of characters in valid UTF-8. */
size_t utf8_length(Str text);

#endif
