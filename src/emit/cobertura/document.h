/* Cobertura XML after coverage-04.dtd: a package for each folder and a class for each file. */
#ifndef COVLAP_EMIT_COBERTURA_DOCUMENT_H
#define COVLAP_EMIT_COBERTURA_DOCUMENT_H

#include "analyze/totals.h"
#include "emit/export.h"

/* Marks each document but the first, so that a later run knows which files it may delete. */
#define COBERTURA_PART_MARK "a further part of a report that covlap split"

/* A source file, or some of its lines if the whole is too large for one document. */
typedef struct {
    const FileCoverage *file;
    LineRange range;
    Buffer markup; /* this and the tallies are made by cobertura_render_class */
    Tally lines, branches;
} CoberturaClass;

void cobertura_render_class(CoberturaClass *item);
/* Appends a whole document. Classes of one folder must be adjacent. */
void cobertura_render_document(Buffer *out, const Export *export, const CoberturaClass *classes,
                               size_t count, bool further_part);

/* No less than a document adds around its packages, and a package around its classes. */
size_t cobertura_document_overhead(const Export *export);
size_t cobertura_package_overhead(const FileCoverage *file);

/* Jenkins reads `hits` as 32 bits, and takes an overflow for 0. */
enum { COBERTURA_MAX_HITS = INT32_MAX };

#endif
