/* What the look of source text says about a gap. These are rules of thumb, not a parser. */
#ifndef COVLAP_ANALYZE_GAPS_TEXT_H
#define COVLAP_ANALYZE_GAPS_TEXT_H

#include "model/coverage.h"
#include "model/source.h"

/* Holds a closing brace, and otherwise only closing punctuation and a comment. */
bool text_is_closing_brace(Str line);

/* Starts with `catch`, `except` or `rescue`, perhaps after a closing brace. */
bool text_starts_handler(Str line);

/* The width of the leading white space. */
size_t text_indent(Str line);

/* The lines of the condition or call that `line` is part of: a few at most. */
LineRange text_statement(const SourceText *source, uint32_t line);

/* Appends those lines as one, with single spaces, and cut short if it is long. */
void text_join(Buffer *out, const SourceText *source, LineRange range);

/* A hash that ignores white space and a trailing comment. It is part of stored gap ids. */
uint64_t text_hash(Str line, Buffer *scratch);

#endif
