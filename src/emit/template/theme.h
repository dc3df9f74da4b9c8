/* The built-in templates, styles and scripts, with a user's replacements and additions. */
#ifndef COVLAP_EMIT_TEMPLATE_THEME_H
#define COVLAP_EMIT_TEMPLATE_THEME_H

#include "emit/template/template.h"

typedef struct {
    TemplateSet *templates;
    /* Every .css and every .js file, joined: built-in names in order, then the user's own. */
    Buffer style, script;
    bool changes_search; /* the user's search.js is not the built-in one */
} Theme;

/* `folder` holds the user's files, and may be NULL. Free the theme even after a failure. */
bool theme_load(Theme *theme, const char *folder, Error *error);
void theme_free(Theme *theme);

#endif
