#include "model/gap.h"

const char *gap_kind_name(GapKind kind) {
    static const char *const names[GAP_KIND_COUNT] = {"function", "branch", "call", "catch",
                                                      "arm",      "unwind", "brace"};
    return names[kind];
}

GapPlace gap_place(const Gap *gap) {
    if (gap->guard.file && gap->kind != GAP_CATCH && gap->kind != GAP_UNWIND)
        return (GapPlace){gap->guard.file, gap->guard.line};
    if (gap->kind == GAP_FUNCTION && gap->function_file == gap->file && gap->function->line != 0)
        return (GapPlace){gap->file, gap->function->line};
    return (GapPlace){gap->file, gap->line};
}

bool gap_is_minor(const Gap *gap) {
    return gap->line_count == 0 || gap->kind == GAP_UNWIND || gap->kind == GAP_BRACE;
}
