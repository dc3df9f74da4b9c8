/* What one thread needs to write pages, and the kinds of page that it writes. */
#ifndef COVLAP_EMIT_SITE_SCRIBE_H
#define COVLAP_EMIT_SITE_SCRIBE_H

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
} Edition;

typedef struct {
    const Edition *edition;
    const Site *site;
    Renderer *renderer;
    Arena arena; /* reset after each task */
    Buffer page, text, code;
    SourceText source;
    VECTOR(ListedLine) lines;
} Scribe;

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
bool scribe_write_page(Scribe *scribe, const PageHead *head, const Value *values, Error *error);
/* A URL from the top folder, as the page at `from` has to spell it. */
Str scribe_link(Scribe *scribe, Str from, Str url);
Str scribe_percent(Scribe *scribe, double percent, int decimals);
/* The values of rate.html for each metric whose bit (1 << Metric) is in `metrics`. */
Structs scribe_rates(Scribe *scribe, const Totals *totals, unsigned metrics);
/* The bits of the metrics that have anything found. */
unsigned metrics_found(const Totals *totals);

/* Each is in the file of its name. */
bool write_source_page(Scribe *scribe, SiteFile *file, Error *error);
/* Also appends the file's functions to `index`, a line for each: tab, line number, tab, name. */
bool write_function_pages(Scribe *scribe, SiteFile *file, Buffer *index, Error *error);
/* The page of the top folder is the front page. `folder` is NULL for one without coverage. */
bool write_folder_page(Scribe *scribe, const Folder *folder, Error *error);
bool write_files_page(Scribe *scribe, Error *error);
/* Adds the page to the site, with the notices so far. */
void add_inputs_page(Site *site);

/* Whether the front page leaves some files to other pages. */
bool site_has_files_page(const Site *site);
/* The values of file-tabs.html. */
Value *file_page_values(Scribe *scribe, const SiteFile *file, bool on_source);

#endif
