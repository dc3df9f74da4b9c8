/* A static site. Features add pages, front-page cards and marks on source lines, in any order and
 * from one thread; site_write then renders everything in parallel and publishes it at once.
 *
 * Added pages all lie in the top folder, so they link to each other by file name, and every URL
 * here is relative to that folder. Each .css and .js file among the templates is on every page. */
#ifndef COVLAP_EMIT_SITE_SITE_H
#define COVLAP_EMIT_SITE_SITE_H

#include <time.h>

#include "analyze/totals.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "emit/template/value.h"
#include "model/blame.h"
#include "model/dataset.h"
#include "model/table.h"

typedef struct Site Site;
typedef struct StandardPages StandardPages;

enum { DEFAULT_MEDIUM_RATE = 75, DEFAULT_HIGH_RATE = 90 };

/* Everything is borrowed until site_free. */
typedef struct {
    const StandardPages *pages;
    const char *output;    /* a folder; with `single_file`, the file */
    const char *title;     /* may be NULL */
    const char *templates; /* a folder of replacements; may be NULL */
    /* A link to the forge, with {path} and {line} in it; may be NULL. */
    const char *source_url;
    /* Its coverage gives the folder, source and function pages, and its inputs the inputs page. */
    const Dataset *dataset; /* may be NULL */
    /* For each file of the coverage, whether it gets a page. NULL: all do. */
    const bool *paged;
    const Blame *blame; /* may be NULL */
    SourceProvider sources;
    Str root;
    time_t date;
    Workers workers;
    Notices *notices;
    /* Rates below `medium` percent are low, and from `high` on high. */
    double medium, high;
    bool fold_instances;
    bool no_source; /* counts without source text */
    bool single_file;
    bool overwrite; /* files that covlap did not write may be replaced */
    bool
        strict; /* a notice, even one raised while rendering, stops the site from being published */
} SiteOptions;

/* Compiles the templates. Nothing is written yet. */
Site *site_open(const SiteOptions *options, Error *error);
/* On failure an earlier site in the same place stays whole. */
bool site_write(Site *site, Error *error);
void site_free(Site *site);

/* A new, empty object that lives as long as the site. value_arena gives the arena. */
Value *site_object(Site *site);

/* The order of navigation entries and of cards. Add to one to come just after it. */
enum {
    ORDER_FILES = 100,
    ORDER_CHANGE = 200,
    ORDER_GAPS = 300,
    ORDER_PROFILE = 400,
    ORDER_COMPARISON = 500,
    ORDER_TESTS = 600,
    ORDER_COUNTERS = 700,
    ORDER_INPUTS = 900,
};

/* The strings are copied. */
typedef struct {
    const char *file;     /* "gaps.html"; "index.html" takes the place of the front page */
    const char *template; /* "gaps.html": what goes inside the common layout */
    const char *heading;  /* "Gaps" */
    const char *tab;      /* its navigation entry; NULL: none */
    const char *parent;   /* without a tab: the file of the page above it; may be NULL */
    int order;
} SitePage;

/* Both return an empty object, to be filled before site_write. */
Value *site_add_page(Site *site, SitePage page);
/* A card is a template that gives one <section class="card"> of the front page. */
Value *site_add_card(Site *site, const char *template, int order);

/* Leaves the filling of values to site_write, which does it beside the source pages. `fill` may use
 * the site's arena and ask for URLs and excerpts, but adds no page, card, source or mark. */
void site_fill_later(Site *site, void (*fill)(void *context), void *context);

/* A page whose values are too large to keep: site_write fills them just before it renders them, on
 * any thread. `fill` may use only the arena of `values`, and of the site only site_source_url_in.
 */
typedef void PageFill(void *context, Value *values);
void site_add_streamed_page(Site *site, SitePage page, PageFill *fill, void *context);

/* Text for a script, which asks for it by this static name. Any fill may still add to it. Calls in
 * a row with one name give parts that are joined, each of whole lines. */
Buffer *site_add_data(Site *site, const char *name);

/* Something that the search box finds, besides the coverage's files and functions. */
typedef struct {
    Str url, name;
    const char *page; /* what to call the page that shows it */
    Str symbol;       /* may be empty */
} Findable;

/* The text is copied. */
void site_add_findable(Site *site, Findable thing);

/* Tells the site what a sampled symbol is called, so that every table of functions shows that. One
 * that is given two names keeps neither. The name must live as long as the site. */
void site_name_symbol(Site *site, Str symbol, Str name);

/* Whether the user's own templates may show what the built-in ones do not. */
bool site_is_themed(const Site *site);

/* Gives a page to a source file that the coverage does not hold, if its text can be read. `path`
 * is a resolved one, from SourceProvider.locate; NULL does nothing. */
void site_add_source(Site *site, const Name *path);

/* In what follows, `path` is a file's resolved path or any spelling that coverage_find knows. */

/* The URL of a file's page, at `line` unless that is 0; without a page, its URL on the forge; or
 * else empty, as for a NULL path. It lives as long as the site. */
Str site_source_url(Site *site, const Name *path, uint32_t line);
Str site_source_url_in(const Site *site, Arena *arena, const Name *path, uint32_t line);
/* The same for a file's name as tables show it. */
Str site_named_url(Site *site, Str name, uint32_t line);

/* "low", "medium" or "high": the class that colours a rate. */
Str site_level(const Site *site, double percent);
/* Of the dataset's coverage. */
Totals site_totals(const Site *site);

/* A zeroed one is right for most tables. */
typedef struct {
    /* The page says how many more there are; 0: 2,000. Unless it is plain, a table that is cut
     * keeps the extremes of each column of numbers. */
    size_t max_rows;
    /* The column whose cells link to source, by the columns `file` and `line`. NULL: each of
     * `name`, `symbol`, `function`, `file` and `line`. */
    const char *link_column;
    const Str *urls;        /* for each row, a URL to use in place of that; may be NULL */
    const Str *second_urls; /* for each row, the URL of the cell in `second_column`; may be NULL */
    const char *second_column;
    const char *bar_columns; /* "self_percent|inclusive_percent": these get bars, as rates do */
    /* The page that the table is on, if the search box is to find its rows by the column `name`.
     * With a column `symbol` too, the names of site_name_symbol take the place of its own. */
    const SitePage *searched_page;
    bool plain; /* no filter box, as on a card */
} SiteTableStyle;

/* The values of {{#key}}{{>table.html}}{{/key}}. Nothing of the table is borrowed. */
const Value *site_table(Site *site, const Table *table, SiteTableStyle style);

/* The values of {{#key}}{{>excerpt.html}}{{/key}}: source lines with their colour and counts, and
 * line `marked` (0: none) picked out. The middle of an excerpt of over `max_lines` is left out
 * (0: never). NULL if there is no source text. Ask for one file's excerpts together. With no line
 * marked, it shows the marks of site_mark_change, and so is not for late fills. */
const Value *site_excerpt(Site *site, const Name *path, LineRange range, uint32_t marked,
                          uint32_t max_lines);

typedef struct {
    LineRanges ranges; /* ordered, with lines left out between them */
    LineRange marked;
    uint32_t side; /* where an untaken side starts; 0: nowhere */
    uint32_t more; /* lines left out at the end */
    bool with_changes;
} ExcerptPlan;

const Value *site_excerpt_by_plan(Site *site, const Name *path, const ExcerptPlan *plan);

/* Marks on source and function pages. One for a file without a page is dropped. */

typedef struct {
    const char *kind;    /* its static CSS class */
    Str condition, text; /* source text, which may be empty, and the words that follow it */
    Str url;             /* may be empty */
} LineNote;

/* A remark under a line, and a condition's unmet value at its end. The words are copied, and the
 * condition and the URL borrowed. */
void site_note_line(Site *site, const Name *path, uint32_t line, LineNote note);
void site_mark_unmet(Site *site, const Name *path, uint32_t line, Str condition, Str verdict);

/* A cause that has a gap in the file. Add them in order of rank. This text is borrowed. */
typedef struct {
    uint64_t rank, lines;
    Str url, location;
    uint32_t function_line; /* of the uncalled function that the gap is; else 0 */
} FileCause;

void site_add_file_cause(Site *site, const Name *path, FileCause cause);
/* How a line changed, in static words ("new and uncovered"); `bad` ones stand out. */
void site_mark_change(Site *site, const Name *path, uint32_t line, const char *words, bool bad);
/* A line's, and a function's own, share of all samples. Repeated calls add up. */
void site_mark_heat(Site *site, const Name *path, uint32_t line, double percent);
void site_mark_share(Site *site, const Name *path, const Name *symbol, double percent);

/* The values of line-range.html. */
void site_set_line_range(Site *site, Value *values, const Name *path, LineRange lines);

#endif
