#include "emit/pages/owners.h"

#include <inttypes.h>

#include "analyze/owners.h"

enum { ORDER_OWNERS = ORDER_GAPS + 2, MAX_RUNS_PER_FILE = 60 };

#define OWNERS_PAGE "owners.html"

/* Runs of one file. */
typedef struct {
    const UncoveredRun *first;
    size_t count;
    uint64_t lines;
} FileRuns;

static int most_lines_first(const void *left, const void *right) {
    const FileRuns *a = left, *b = right;
    return a->lines != b->lines ? ORDER_OF(b->lines, a->lines) : ORDER_OF(a->first, b->first);
}

static void add_file(Site *site, Value *row, const FileRuns *runs) {
    const FileCoverage *file = runs->first->file;
    value_set_text(row, "name", file->name);
    value_set_text(row, "url", site_source_url(site, file->path, runs->first->lines.first));
    value_set_count(row, "lines", runs->lines);
    Value *ranges = value_set_list(row, "ranges");
    for (size_t i = 0; i < LESSER(runs->count, MAX_RUNS_PER_FILE); i++)
        site_set_line_range(site, value_add_object(ranges), file->path, runs->first[i].lines);
    if (runs->count > MAX_RUNS_PER_FILE) {
        value_set_count(row, "more_ranges", runs->count - MAX_RUNS_PER_FILE);
        value_set_text(
            row, "more_url",
            site_source_url(site, file->path, runs->first[MAX_RUNS_PER_FILE].lines.first));
    }
}

/* Returns its URL, which goes by the name, so that a link to it lasts. */
static Str add_owner_page(Site *site, Arena *arena, const Owner *owner, const char *kind) {
    VECTOR(FileRuns) files = {0};
    VECTOR_EACH (const UncoveredRun, run, &owner->uncovered) {
        if (files.count == 0 || VECTOR_LAST(&files).first->file != run->file)
            VECTOR_PUSH(&files, (FileRuns){.first = run});
        VECTOR_LAST(&files).count++;
        VECTOR_LAST(&files).lines += run->count;
    }
    VECTOR_SORT(&files, most_lines_first);
    Str url = arena_format(arena, "%s-%016" PRIx64 ".html", kind, str_hash(owner->name));
    Str heading = arena_format(arena, "Uncovered lines: %.*s", STR_SHOWN(owner->name));
    Value *page = site_add_page(
        site, (SitePage){url.data, "owner.html", heading.data, .parent = OWNERS_PAGE});
    value_set_count(page, "uncovered", owner->lines.found - owner->lines.hit);
    value_set_count(page, "found", owner->lines.found);
    Value *rows = value_set_list(page, "files");
    VECTOR_EACH (const FileRuns, runs, &files)
        add_file(site, value_add_object(rows), runs);
    site_add_findable(site, (Findable){url, owner->name, .page = "Owners"});
    VECTOR_FREE(&files);
    return url;
}

static const Value *show_owners(Site *site, Arena *arena, const Owners *owners) {
    Str *urls = ARENA_NEW(arena, Str, owners->count);
    VECTOR_EACH (const Owner, owner, owners)
        if (owner->uncovered.count > 0)
            urls[owner - owners->items] =
                add_owner_page(site, arena, owner, owners->by_age ? "age" : "author");
    Table table = owners_table(owners);
    const Value *shown = site_table(
        site, &table, (SiteTableStyle){.link_column = "name|lines_missed", .urls = urls});
    table_free(&table);
    return shown;
}

static uint64_t uncovered_of(const Owner *owner) {
    return owner->lines.found - owner->lines.hit;
}

/* Lines from before a shallow clone may be of any age, so they are no sign that none is new. */
static void add_card(Site *site, const Owners *ages) {
    Value *card = site_add_card(site, "owners-card.html", ORDER_OWNERS);
    uint64_t recent = uncovered_of(&ages->items[AGE_WEEK]) + uncovered_of(&ages->items[AGE_MONTH]);
    value_set_count(card, "new_uncovered", recent);
    value_set_flag(card, "any_new", recent > 0);
    if (ages->count > AGE_UNKNOWN && uncovered_of(&ages->items[AGE_UNKNOWN]) > 0)
        value_set_count(card, "unknown_age", uncovered_of(&ages->items[AGE_UNKNOWN]));
}

void owners_add_page(Site *site, const Blame *blame) {
    Value *page = site_add_page(site, (SitePage){OWNERS_PAGE, "owners.html", "Owners and age",
                                                 "Owners", NULL, ORDER_OWNERS});
    Owners ages = owners_by_age(blame), authors = owners_by_author(blame);
    value_set(page, "ages", show_owners(site, value_arena(page), &ages));
    value_set(page, "authors", show_owners(site, value_arena(page), &authors));
    value_set_flag(page, "has_unknown_ages", ages.count > AGE_UNKNOWN);
    add_card(site, &ages);
    owners_free(&ages);
    owners_free(&authors);
}
