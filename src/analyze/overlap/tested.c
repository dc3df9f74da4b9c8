/* Coverage against a profile. Samples are not hits, so the only question is whether the tests ran
 * what was sampled. */
#include "analyze/overlap/overlap.h"

static void add_weight(TestedWeight *tested, uint64_t hits, Untested place) {
    if (hits > 0) {
        tested->run = saturating_add(tested->run, place.weight);
    } else if (place.weight > 0) {
        tested->unrun = saturating_add(tested->unrun, place.weight);
        VECTOR_PUSH(&tested->heaviest, place);
    }
}

static int compare_untested(const void *left, const void *right) {
    const Untested *a = left, *b = right;
    int order = ORDER_OF(b->weight, a->weight);
    order = order ? order : name_compare(a->file->path, b->file->path);
    order = order ? order : ORDER_OF(a->line, b->line);
    return order ? order : name_compare(a->symbol, b->symbol);
}

static void add_lines(TestedWeight *tested, const FileHeat *heat) {
    VECTOR_EACH (const LineHeat, hot, &heat->lines) {
        const LineCount *line = line_find(&heat->file->records.lines, hot->line);
        if (line)
            add_weight(tested, line->count, (Untested){heat->file, NULL, hot->line, hot->weight});
    }
}

void overlap_measure_tested(Overlap *overlap, const char *coverage_name, const char *profile_name,
                            const ProfileJoin *join) {
    *overlap = (Overlap){
        .method = OVERLAP_TESTED,
        .names = {coverage_name, profile_name},
        .total = {0, join->total},
        .has_lines = join->heat.count > 0,
    };
    VECTOR_EACH (const FunctionShare, share, &join->shares) {
        const FunctionCount *function = share->function;
        add_weight(&overlap->in_functions, function->hits,
                   (Untested){share->file, function->symbol, function->line, share->self});
    }
    VECTOR_EACH (const FileHeat, heat, &join->heat)
        add_lines(&overlap->in_lines, heat);
    VECTOR_SORT(&overlap->in_functions.heaviest, compare_untested);
    VECTOR_SORT(&overlap->in_lines.heaviest, compare_untested);
}
