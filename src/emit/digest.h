/* Small files that sum up a report: Markdown for a pull request, and a badge. */
#ifndef COVLAP_EMIT_DIGEST_H
#define COVLAP_EMIT_DIGEST_H

#include "analyze/change/change.h"
#include "base/notice.h"
#include "emit/template/value.h"
#include "model/cause.h"

/* Everything is borrowed. */
typedef struct {
    const char *title;     /* may be NULL */
    const char *templates; /* a folder of replacements; may be NULL */
    Totals totals;
    const Notices *notices;
    Str level;            /* of the line rate: "low", "medium" or "high" */
    const Change *change; /* may be NULL */
    const GapList *gaps;  /* of the change, if there is one; may be NULL */
    Str failed_gates;     /* a line for each */
} Digest;

typedef struct {
    const char *name; /* for --also */
    const char *template;
    void (*fill)(Value *values, const Digest *digest);
} DigestFormat;

/* NULL past the last one. */
const DigestFormat *digest_format_at(size_t index);
bool digest_render(Buffer *out, const DigestFormat *format, const Digest *digest, Error *error);

#endif
