/* A file's Functions pages. In a file with very many functions, the instances of the larger rows go
 * to pages of their own. */
#include "base/path.h"
#include "emit/pages/function_rows.h"
#include "emit/pages/standard.h"
#include "emit/site/search_index.h"

enum {
    INSTANCES_PER_PAGE = 1000, /* a file with more functions has instance pages */
    SMALL_FOLD = 8,            /* stays in the table even then */
    ROWS_PER_PAGE = 2000,
};

static PageHead head_of(const FunctionTable *table, const char *role, const char *template) {
    const SiteFile *file = table->file;
    return (PageHead){.url = site_companion_url(&table->writer->arena, file, role),
                      .template = template,
                      .heading = path_base_name(file->name),
                      .tab = FILES_PAGE,
                      .totals = &file->totals,
                      .folder = file->folder};
}

static const char *instances_role(const FunctionTable *table, size_t page) {
    return arena_format(&table->writer->arena, "instances-%zu", page + 1).data;
}

static Str instances_url(const FunctionTable *table, size_t page) {
    return path_base_name(
        site_companion_url(&table->writer->arena, table->file, instances_role(table, page)));
}

static bool is_moved_out(const FunctionTable *table, const FunctionRow *row) {
    return table->records->functions.count > INSTANCES_PER_PAGE && row->count > SMALL_FOLD;
}

/* Where the next instance page starts. */
typedef struct {
    size_t row, done;
    uint32_t line; /* of the last fold on the page */
} PageStart;

static void add_folds(FunctionTable *table, Value *folds, PageStart *place, size_t page) {
    for (size_t room = INSTANCES_PER_PAGE; room > 0 && place->row < table->row_count;) {
        FunctionRow *row = &table->rows[place->row];
        if (is_moved_out(table, row) && place->done < row->count) {
            size_t count = LESSER(room, row->count - place->done);
            if (place->done == 0)
                row->instances_url = instances_url(table, page);
            Value *fold = value_add_object(folds);
            value_set_text(fold, "name", row->first.name);
            value_set_number(fold, "line", row->line);
            value_set_flag(fold, "shares_line", place->line == row->line);
            place->line = row->line;
            value_set_count(fold, "instance_count", row->count);
            value_set_flag(fold, "partial", count < row->count);
            value_set_count(fold, "from", place->done + 1);
            value_set_count(fold, "to", place->done + count);
            value_set_structs(
                fold, "instances",
                (Structs){&instance_shape, &table->instances[row->index + place->done], count});
            for (size_t i = row->index + place->done, end = i + count; i < end; i++)
                name_prefetch(table->instances[i].function->symbol);
            place->done += count;
            room -= count;
        } else {
            *place = (PageStart){place->row + 1, 0, place->line};
        }
    }
}

static bool write_instance_pages(FunctionTable *table, Error *error) {
    size_t moved = 0;
    for (size_t i = 0; i < table->row_count; i++)
        moved += is_moved_out(table, &table->rows[i]) ? table->rows[i].count : 0;
    size_t pages = (moved + INSTANCES_PER_PAGE - 1) / INSTANCES_PER_PAGE;

    PageStart place = {0};
    bool ok = true;
    for (size_t page = 0; ok && page < pages; page++) {
        Value *values = file_page_values(table->writer, table->file, false);
        place.line = 0;
        add_folds(table, value_set_list(values, "folds"), &place, page);
        value_set_number(values, "page_number", page + 1);
        value_set_number(values, "page_count", pages);
        if (page > 0)
            value_set_text(values, "previous_url", instances_url(table, page - 1));
        if (page + 1 < pages)
            value_set_text(values, "next_url", instances_url(table, page + 1));
        PageHead head = head_of(table, instances_role(table, page), "instances.html");
        ok = page_write(table->writer, &head, values, error);
    }
    return ok;
}

static void index_row(const FunctionTable *table, const FunctionRow *row, Buffer *index) {
    enum { AHEAD = 4 };
    /* The user's own search.js may expect whole names. */
    bool shares_scopes = row > table->rows && !table->writer->site->theme.changes_search;
    search_index_add_function(index, row->line, row->first.name,
                              shares_scopes ? row[-1].first.name : STR(""));
    for (size_t i = row->index; i < row->index + row->count + row->variant_count; i++) {
        if (i + AHEAD < table->records->functions.count)
            name_prefetch(table->instances[i + AHEAD].function->symbol);
        search_index_add_symbol(index, name_str(table->instances[i].function->symbol));
    }
    for (size_t i = row->index; row->folded && i < row->index + row->count; i++)
        search_index_add_instance(index, table->instances[i].name);
    if (row->instance_name.size > 0)
        search_index_add_instance(index, row->instance_name);
}

static const char *table_role(const FunctionTable *table, size_t page) {
    return page == 0 ? "functions"
                     : arena_format(&table->writer->arena, "functions-%zu", page + 1).data;
}

static bool write_table_page(const FunctionTable *table, size_t page, Error *error) {
    PageWriter *writer = table->writer;
    const SiteFile *file = table->file;
    size_t first = page * ROWS_PER_PAGE, count = LESSER(table->row_count - first, ROWS_PER_PAGE);
    Value *values = file_page_values(writer, file, false);
    value_set_structs(values, "functions",
                      (Structs){&function_row_shape, table->rows + first, count});
    value_set_structs(values, "columns", page_rates(writer, &file->totals, table->metrics));
    value_set_flag(values, "has_causes", file->causes.count > 0);
    value_set_flag(values, "has_risk", file->coverage->has_branch_data);
    value_set_flag(values, "sampled", file->shares.count > 0);
    if (count < table->row_count) {
        value_set_number(values, "page_number", page + 1);
        value_set_number(values, "page_count", (table->row_count - 1) / ROWS_PER_PAGE + 1);
    }
    if (page > 0)
        value_set_text(
            values, "previous_url",
            path_base_name(site_companion_url(&writer->arena, file, table_role(table, page - 1))));
    if (first + count < table->row_count)
        value_set_text(
            values, "next_url",
            path_base_name(site_companion_url(&writer->arena, file, table_role(table, page + 1))));
    PageHead head = head_of(table, table_role(table, page), "functions.html");
    return page_write(writer, &head, values, error);
}

static int compare_instances(const void *a, const void *b) {
    const Instance *left = a, *right = b;
    return left->hits != right->hits
               ? ORDER_OF(left->hits, right->hits)
               : name_compare(left->function->symbol, right->function->symbol);
}

bool write_function_pages(PageWriter *writer, SiteFile *file, Buffer *index, Error *error) {
    if (!file->coverage || file->coverage->records.functions.count == 0)
        return true;
    FunctionTable table = function_table_build(writer, file);
    bool ok = write_instance_pages(&table, error);
    for (size_t at = 0; at < table.row_count; at++) {
        FunctionRow *row = &table.rows[at];
        if (row->folded && !is_moved_out(&table, row))
            row->instances = function_row_instances(&table, row);
        index_row(&table, row, index);
    }
    /* A row starts with an Instance. */
    qsort(table.rows, table.row_count, sizeof *table.rows, compare_instances);
    for (size_t page = 0; ok && page * ROWS_PER_PAGE < table.row_count; page++)
        ok = write_table_page(&table, page, error);
    free(table.rows);
    return ok;
}
