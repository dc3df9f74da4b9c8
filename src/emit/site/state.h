/* The inside of a Site, for the files of this folder and the standard pages. */
#ifndef COVLAP_EMIT_SITE_STATE_H
#define COVLAP_EMIT_SITE_STATE_H

#include "analyze/totals.h"
#include "emit/site/site.h"
#include "emit/site/syntax.h"
#include "emit/template/theme.h"

#define FRONT_PAGE "index.html"
#define FILES_PAGE "files.html"
#define INPUTS_PAGE "inputs.html"

typedef enum { MARK_HEAT, MARK_CHANGE, MARK_NOTE, MARK_UNMET } MarkType;

typedef struct {
    uint32_t line;
    uint32_t sequence; /* keeps a line's marks in the order they came */
    MarkType type;
    bool bad;
    double percent;
    LineNote note;
} LineMark;

typedef struct {
    const Name *symbol;
    double percent;
} FunctionMark;

/* A folder with more than one thing in it; a chain of lone folders is one. */
typedef struct Folder {
    const struct Folder *parent;
    Str name;  /* with its last slash; for the top one, what every file's name starts with */
    Str label; /* the part of the name that follows the parent's */
    Str url;
    Totals totals;
    size_t first_file, file_count; /* in Site.by_name: every file at or below it */
    struct Folder *first_child, *next_sibling;
} Folder;

typedef struct {
    const Name *path;
    Str name;
    const FileCoverage *coverage; /* NULL for a file of site_add_source */
    const Folder *folder;         /* likewise */
    Str url;                      /* empty if it has no page */
    Totals totals;
    VECTOR(LineMark) marks;
    VECTOR(FunctionMark) shares;
    VECTOR(FileCause) causes;
} SiteFile;

typedef struct {
    SitePage page;
    const Value *values;
    PageFill *fill; /* if not NULL, in place of `values` */
    void *context;
} AddedPage;

typedef struct {
    const char *template;
    int order;
    const Value *values;
} Card;

typedef struct {
    void (*fill)(void *context);
    void *context;
} LateFill;

typedef struct {
    const char *name;
    Buffer *text;
} ScriptData;

struct Site {
    SiteOptions options;
    Arena arena;
    Theme theme;
    SyntaxMarkup syntax;

    VECTOR(SiteFile *) files;   /* in the order of the coverage, then as added */
    VECTOR(SiteFile *) by_name; /* those of the coverage */
    Map file_by_path, file_by_name_hash, page_hashes;
    VECTOR(Folder *) folders; /* the top one first; none without coverage */
    Totals totals;

    VECTOR(AddedPage) pages;
    VECTOR(Card) cards;
    VECTOR(LateFill) late_fills;
    VECTOR(ScriptData) data;
    Map name_by_symbol; /* from its hash to an index in `names`, which is empty for several */
    VECTOR(Str) names;
    Buffer findable;            /* the end of the search index */
    const Name *excerpted_path; /* of the last excerpt */
    SourceText excerpted;
    LineSpans excerpted_spans;
};

/* site.c: NULL if no such page was added, or if `file` is NULL. */
const AddedPage *site_find_page(const Site *site, const char *file);

/* files.c */
void site_index_files(Site *site);
void site_free_files(Site *site);
/* NULL if the site does not know the file. */
SiteFile *site_find_file(const Site *site, const Name *path);
/* A page's URL in the pages folder that no other has, even where letter case does not count. */
Str site_claim_url(Site *site, Str name);
/* The URL of one of a file's further pages, such as "functions". */
Str site_companion_url(Arena *arena, const SiteFile *file, const char *role);
/* Both are empty if there is none. The first falls back on the second. */
Str site_file_url(const Site *site, Arena *arena, const SiteFile *file, uint32_t line);
Str site_forge_url(const Site *site, Arena *arena, Str name, uint32_t line);

/* tree.c */
void site_build_tree(Site *site);
/* With few pages, a folder that holds no file with one gets none either. */
bool site_folder_has_page(const Site *site, const Folder *folder);

#endif
