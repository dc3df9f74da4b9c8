/* The files of templates/, which build-aux/embed-templates puts into the program. */
#ifndef COVLAP_EMIT_TEMPLATE_BUILTIN_H
#define COVLAP_EMIT_TEMPLATE_BUILTIN_H

#include "base/memory.h"
#include "base/str.h"

typedef struct {
    const char *name;
    Str text;
} TemplateFile;

/* Ordered by name. */
extern const TemplateFile builtin_templates[];
extern const size_t builtin_template_count;

#endif
