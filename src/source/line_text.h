/* What the look of single lines says, in any language. These are rules of thumb, not a parser. */
#ifndef COVLAP_SOURCE_LINE_TEXT_H
#define COVLAP_SOURCE_LINE_TEXT_H

#include "model/coverage.h"
#include "model/source.h"

/* Holds a closing brace, and otherwise only closing punctuation and a comment. */
bool text_is_closing_brace(Str line);

/* Starts with `catch`, `except` or `rescue`, perhaps after a closing brace. */
bool text_starts_handler(Str line);

/* The line does, or the one above, which clang gives no record. */
bool text_is_in_handler(const SourceText *source, uint32_t line);

/* The width of the leading white space. */
size_t text_indent(Str line);
/* How deeply the guard of code that starts on `line` may be nested: as deeply as that code, or as
 * the `else` or brace above it that opens its block. */
size_t text_guard_indent(const SourceText *source, uint32_t line);

/* The lines of the condition or call that `line` is part of: a few at most. */
LineRange text_statement(const SourceText *source, uint32_t line);

/* Appends those lines as one, with single spaces, and cut short if it is long. */
void text_join(Buffer *out, const SourceText *source, LineRange range);

/* A hash that ignores white space and a trailing comment. It is part of stored gap ids. */
uint64_t text_hash(Str line, Buffer *scratch);

#endif
