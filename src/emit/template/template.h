/* Mustache's six required modules: interpolation, sections, inverted sections, partials, comments
 * and delimiters. A template is compiled once, to a list of operations. */
#ifndef COVLAP_EMIT_TEMPLATE_TEMPLATE_H
#define COVLAP_EMIT_TEMPLATE_TEMPLATE_H

#include "base/buffer.h"
#include "base/error.h"
#include "emit/template/value.h"

/* Templates that can include each other. Threads may share a set once it is complete. */
typedef struct TemplateSet TemplateSet;

TemplateSet *template_set_new(void);
void template_set_free(TemplateSet *set);

/* `name` is what partial tags call it, and `origin` what messages do. Nothing is borrowed. */
bool template_compile(TemplateSet *set, const char *name, const char *origin, Str text,
                      Error *error);
/* Fails if a partial tag names no template. Unchecked, such a tag gives nothing. */
bool template_check_partials(const TemplateSet *set, Error *error);

/* One thread's state. The set must be complete, and outlive it. */
typedef struct Renderer Renderer;

Renderer *renderer_new(const TemplateSet *set);
void renderer_free(Renderer *renderer);

typedef struct {
    const char *template;
    const Value *values;
    const Value *outer;  /* where a key that `values` lacks is looked up; may be NULL */
    const char *content; /* the template that {{>content}} stands for; may be NULL */
    /* If not NULL, it takes the text so far whenever that grows long, and `out` starts again. */
    bool (*drain)(void *context, Str text, Error *error);
    void *context;
} Rendering;

/* Appends to `out`. */
bool template_render(Renderer *renderer, Rendering rendering, Buffer *out, Error *error);

#endif
