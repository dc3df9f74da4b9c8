/* The Change page, its front-page card, and the marks on changed source lines. */
#ifndef COVLAP_EMIT_PAGES_CHANGE_H
#define COVLAP_EMIT_PAGES_CHANGE_H

#include "analyze/change/change.h"
#include "emit/site/site.h"
#include "model/cause.h"

void change_add_page(Site *site, const Change *change, const GapList *gaps);

typedef void TextSetter(Value *object, const char *key, Str text);

/* The figures that the page, the card and the Markdown summary share. Paths go through `set_path`.
 */
void change_set_figures(Value *values, const Change *change, TextSetter *set_path);

#endif
