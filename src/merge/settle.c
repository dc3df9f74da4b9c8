#include "merge/settle.h"

#include "merge/record_sum.h"
#include "model/symbol.h"

void number_positioned_arms(FileCoverage *file) {
    BranchCounts *arms = &file->records.branches;
    Map numbers = {0}; /* by line and position */
    uint32_t line = 0, next = 0;
    VECTOR_EACH (const BranchCount, arm, arms) {
        if (arm->column == 0)
            continue;
        next = arm->line == line ? next : 0;
        line = arm->line;
        next += map_index(&numbers, map_pair(line, arm->block), next) == next;
    }
    for (size_t i = 0; numbers.count > 0 && i <= file->tests.count; i++) {
        Records *records = i < file->tests.count ? &file->tests.items[i].records : &file->records;
        VECTOR_EACH (BranchCount, arm, &records->branches) {
            size_t number =
                arm->column ? map_get(&numbers, map_pair(arm->line, arm->block)) : MAP_ABSENT;
            if (number != MAP_ABSENT) {
                arm->block = (uint32_t)number;
                arm->id += 2 * arm->block;
            }
        }
        records_order(records);
    }
    map_free(&numbers);
}

/* Every function with an entry in `twins` takes that one's symbol, and its count goes there. */
static void fold_twins(FunctionCounts *functions, const Map *twins, const Name *const *symbols) {
    RecordSum sum = {0};
    Records part = {.functions = *functions};
    VECTOR_EACH (FunctionCount, function, &part.functions) {
        size_t twin = map_get(twins, name_key(function->symbol));
        function->symbol = twin == MAP_ABSENT ? function->symbol : symbols[twin];
    }
    record_sum_add(&sum, &part);
    records_free(&part);
    *functions = record_sum_finish(&sum).functions;
}

void join_rust_twins(FileCoverage *file) {
    if (!str_ends_with(file->name, STR(".rs")))
        return;
    const FunctionCounts *functions = &file->records.functions;
    Map by_name = {0}, twins = {0};
    const Name **symbols = allocate(functions->count, sizeof *symbols);
    Buffer name = {0};
    for (size_t i = 0; i < functions->count; i++) {
        symbols[i] = functions->items[i].symbol;
        name.size = 0;
        /* In the older mangling, one hash stands for the crate and for the type arguments. */
        if (!str_starts_with(name_str(symbols[i]), STR("_R")) ||
            !symbol_demangle(&name, name_str(symbols[i]), SYMBOL_FULL, NULL))
            continue;
        size_t first =
            map_index(&by_name, str_hash(buffer_str(&name)) + functions->items[i].line, i);
        if (first != i)
            map_set(&twins, name_key(symbols[i]), first);
    }
    for (size_t i = 0; twins.count > 0 && i <= file->tests.count; i++)
        fold_twins(i < file->tests.count ? &file->tests.items[i].records.functions
                                         : &file->records.functions,
                   &twins, symbols);
    buffer_free(&name);
    free(symbols);
    map_free(&by_name);
    map_free(&twins);
}
