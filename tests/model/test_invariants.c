#include <signal.h>

#include "model/invariants.h"
#include "model/table.h"
#include "support.h"

Test(invariants, a_repeated_line_is_found) {
    NamePool *names = name_pool_new();
    Dataset dataset = {0};
    VECTOR_PUSH(&dataset.coverage.files, (FileCoverage){.path = name_intern(names, STR("a.c"))});
    FileCoverage *file = dataset.coverage.files.items;
    EXPECT_TEXT(str_from(dataset_broken_invariant(&dataset)), "a file is not found by its path");
    map_set(&dataset.coverage.by_path, name_key(file->path), 0);
    VECTOR_PUSH(&file->records.lines, (LineCount){.line = 4});
    cr_expect_null(dataset_broken_invariant(&dataset));
    VECTOR_PUSH(&file->records.lines, (LineCount){.line = 4});
    EXPECT_TEXT(str_from(dataset_broken_invariant(&dataset)), "lines are out of order");
    dataset_free(&dataset);
    name_pool_free(names);
}

Test(invariants, a_forgotten_cell_stops_the_program, .signal = SIGABRT) {
    Table table = {.name = "pairs"};
    table_add_columns(&table, (Column[]){{.name = "left"}, {.name = "right"}}, 2);
    table_add_count(&table, 1);
    table_end_row(&table);
}
