/* What one thread needs to write pages. */
#ifndef COVLAP_EMIT_SITE_PAGE_WRITER_H
#define COVLAP_EMIT_SITE_PAGE_WRITER_H

#include "emit/site/bundle.h"
#include "emit/site/listing.h"
#include "emit/site/staging.h"
#include "emit/site/state.h"

typedef struct {
    const char *label, *file;
    int order;
} Tab;

/* What the threads share. Pages go to the bundle if there is one, and else to the staging. */
typedef struct {
    const Site *site;
    const Value *site_values;
    VECTOR(Tab) tabs; /* in order */
    Staging *staging;
    Bundle *bundle;
} SiteOutput;

typedef struct {
    const SiteOutput *output;
    const Site *site;
    Renderer *renderer;
    Arena arena; /* reset after each task */
    Buffer page, text, code;
    SourceText source;
    Highlighter highlighter;
} PageWriter;

typedef struct {
    Str url;
    const char *template;
    Str heading;          /* may be empty on the front page */
    const char *tab;      /* the file of the tab that it lies under */
    const Totals *totals; /* NULL: the project's */
    /* For the breadcrumb: the folder that it lies in, and then one page above it. */
    const Folder *folder;
    Str parent_label, parent_url;
} PageHead;

/* Renders a page in the common layout and hands it on. */
bool page_write(PageWriter *writer, const PageHead *head, const Value *values, Error *error);
/* A URL from the top folder, as the page at `from` has to spell it. */
Str page_link(PageWriter *writer, Str from, Str url);
Str page_percent(PageWriter *writer, double percent, int decimals);
/* The values of rate.html for each metric whose bit (1 << Metric) is in `metrics`. */
Structs page_rates(PageWriter *writer, const Totals *totals, unsigned metrics);
/* The bits of the metrics that have anything found. */
unsigned metrics_found(const Totals *totals);

/* The pages that every site has, which site_write asks for on its threads. */
struct StandardPages {
    bool (*write_source)(PageWriter *writer, SiteFile *file, Error *error);
    /* Also appends the file's functions to the search index. */
    bool (*write_functions)(PageWriter *writer, SiteFile *file, Buffer *index, Error *error);
    /* The page of the top folder is the front page. `folder` is NULL for one without coverage. */
    bool (*write_folder)(PageWriter *writer, const Folder *folder, Error *error);
    bool (*write_file_list)(PageWriter *writer, Error *error);
    /* Called after the files' pages, so that it can show the notices that they raised. */
    void (*add_inputs)(Site *site);
};

#endif
