/* The text that the search box reads: a line for each thing that it finds, with tabs between the
 * fields.
 *
 *     URL  name                        a file
 *          line  name  symbols         a function of the file above
 *     URL  name  page  symbols         anything else, with the name of the page that shows it
 *
 * Mangled names would be most of the site's size, so `symbols` has a checksum of five letters for
 * each, and for the name of each instance. After `line` may stand a space and the number of scopes
 * that the name shares with the previous function's, and leaves out. */
#ifndef COVLAP_EMIT_SITE_SEARCH_INDEX_H
#define COVLAP_EMIT_SITE_SEARCH_INDEX_H

#include "base/buffer.h"

/* Each starts a line. */
void search_index_add_file(Buffer *index, Str url, Str name);
void search_index_add_function(Buffer *index, uint32_t line, Str name, Str previous);
void search_index_add_other(Buffer *index, Str url, Str name, Str page);
/* Adds to the last line, unless the symbol is not mangled. */
void search_index_add_symbol(Buffer *index, Str symbol);
void search_index_add_instance(Buffer *index, Str name);

#endif
