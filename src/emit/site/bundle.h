/* The pages of a site as parts of one document. Page "files/a.html" becomes the element with id
 * "files/a", its id "L3" becomes "files/a:L3", and links follow. */
#ifndef COVLAP_EMIT_SITE_BUNDLE_H
#define COVLAP_EMIT_SITE_BUNDLE_H

#include "base/buffer.h"
#include "emit/template/value.h"

typedef struct Bundle Bundle;

Bundle *bundle_new(void);
void bundle_free(Bundle *bundle);

/* Any thread may call it. */
void bundle_add(Bundle *bundle, Str url, Str markup);
/* Each page's `id` and `markup`: the one at `front` first, then in order of id. */
Structs bundle_pages(Bundle *bundle, Str front);

#endif
