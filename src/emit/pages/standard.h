/* The pages that every site has: source, functions, folders, the list of files and the inputs. */
#ifndef COVLAP_EMIT_PAGES_STANDARD_H
#define COVLAP_EMIT_PAGES_STANDARD_H

#include "emit/site/page_writer.h"

extern const StandardPages standard_pages;

/* Its members. */
bool write_source_page(PageWriter *writer, SiteFile *file, Error *error);
bool write_function_pages(PageWriter *writer, SiteFile *file, Buffer *index, Error *error);
bool write_folder_page(PageWriter *writer, const Folder *folder, Error *error);
bool write_files_page(PageWriter *writer, Error *error);
void add_inputs_page(Site *site);

/* The values of file-tabs.html, which a file's pages share. */
Value *file_page_values(PageWriter *writer, const SiteFile *file, bool on_source);

#endif
