#include "analyze/arm_source.h"

#include "model/symbol_parts.h"

enum { MAX_CONDITION_BYTES = 100 };

/* A condition has a region of its own, unless it starts with a macro. */
static const RegionCount *innermost_region(const RegionCounts *regions, const BranchCount *arm) {
    RegionCount past = {.line = arm->line, .column = arm->column + 1, UINT32_MAX, UINT32_MAX};
    LOWER_BOUND(end, regions->count, region_order(&regions->items[end], &past) < 0);
    const RegionCount *region = end > 0 ? &regions->items[end - 1] : NULL;
    return region && region->line == arm->line && region->column == arm->column ? region : NULL;
}

static Str label_of(Str rest) {
    SymbolPiece piece;
    for (Str after = rest; symbol_next_piece(&after, &piece);)
        if (str_equal(piece.text, STR(":")) && !str_starts_with(after, STR("'")))
            return str_between(rest.data, piece.text.data);
    return rest;
}

ArmSource arm_source(const Records *records, const BranchCount *arm, Str line) {
    if (!(arm->flags & (BRANCH_IF_TRUE | BRANCH_IF_FALSE)))
        return (ArmSource){0};
    bool truth = arm->flags & BRANCH_IF_TRUE;
    ArmSource source = {.side = truth ? STR("true") : STR("false"),
                        .in_macro = arm->flags & BRANCH_IN_MACRO};
    Str rest = str_drop(line, arm->column - 1), after = rest;
    SymbolPiece first;
    if (!symbol_next_piece(&after, &first))
        return source;
    const RegionCount *region = innermost_region(&records->regions, arm);
    /* Clang does not expand a system header's macros, such as assert, and leaves an empty region.
     */
    source.in_macro |=
        region && region->end_line == region->line && region->end_column == region->column;
    if (source.in_macro) {
        source.text = first.kind == PIECE_WORD ? first.text : STR("");
    } else if (str_equal(first.text, STR("case")) || str_equal(first.text, STR("default"))) {
        source.text = label_of(rest);
        source.side = truth ? STR("chosen") : STR("not chosen");
    } else if (str_equal(first.text, STR(":"))) {
        source.text = STR("for");
        source.side = truth ? STR("has another element") : STR("has no more elements");
    } else if (region) {
        source.is_cut = region->end_line > arm->line;
        source.text = source.is_cut ? rest : str_take(rest, region->end_column - arm->column);
    }
    if (source.text.size > MAX_CONDITION_BYTES) {
        size_t size = MAX_CONDITION_BYTES;
        while (size > 0 && (source.text.data[size] & 0xC0) == 0x80)
            size--;
        source.text.size = size;
        source.is_cut = true;
    }
    return source;
}
