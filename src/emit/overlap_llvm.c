#include "emit/overlap_llvm.h"

#include <inttypes.h>

#include "base/escape.h"

static const char *const side_names[RUN_SIDES] = {"base", "test"};

static void write_zero_totals(Buffer *out, const Overlap *overlap) {
    for (int side = 0; side < RUN_SIDES; side++) {
        if (overlap->total[side] > 0)
            continue;
        buffer_format(out, "Sum of %s counts for profile ",
                      overlap->method == OVERLAP_INSTRUMENTED ? "edge" : "sample");
        escape_terminal(out, str_from(overlap->names[side]));
        buffer_add_text(out, " is 0.\n");
    }
}

/* The misspelling is LLVM's. */
static void write_heading(Buffer *out, const Overlap *overlap) {
    buffer_add_text(out, "Profile overlap infomation for base_profile: ");
    escape_terminal(out, str_from(overlap->names[BASE_RUN]));
    buffer_add_text(out, " and test_profile: ");
    escape_terminal(out, str_from(overlap->names[TEST_RUN]));
    buffer_add_text(out, "\nProgram level:\n");
}

static void write_set(Buffer *out, const char *title, const char *things, SetOverlap set) {
    buffer_format(out, "  %s overlap: %.3f%%\n    overlap %s: %" PRIu64 "\n", title,
                  fraction_of(set.shared, set_overlap_size(set)) * 100, things, set.shared);
    for (int side = 0; side < RUN_SIDES; side++)
        buffer_format(out, "    %s unique in %s profile: %" PRIu64 "\n", things, side_names[side],
                      set.only[side]);
}

static void write_sample_program(Buffer *out, const Overlap *overlap) {
    write_heading(out, overlap);
    buffer_format(out, "  Whole program profile similarity: %.3f%%\n", overlap->similarity * 100);
    buffer_format(out, "  Whole program sample overlap: %.3f%%\n",
                  fraction_of(overlap->common, overlap->either) * 100);
    for (int side = 0; side < RUN_SIDES; side++)
        buffer_format(out, "    percentage of samples unique in %s profile: %.3f%%\n",
                      side_names[side],
                      fraction_of(overlap->unique[side], overlap->total[side]) * 100);
    for (int side = 0; side < RUN_SIDES; side++)
        buffer_format(out, "    total samples in %s profile: %" PRIu64 "\n", side_names[side],
                      overlap->total[side]);
    write_set(out, "Function", "functions", overlap->function_set);
    write_set(out, "Hot-function", "hot functions", overlap->hot_functions);
    write_set(out, "Hot-block", "hot blocks", overlap->hot_blocks);
}

static void pad_to(Buffer *out, size_t line_start, size_t column) {
    size_t used = out->size - line_start;
    buffer_add_repeated(out, ' ', used < column ? column - used : 1);
}

static void write_sample_row(Buffer *out, const Overlap *overlap, const OverlapFunction *function) {
    static const size_t after_fraction[] = {15, 30, 43, 53, 67, 81}, after_sum[] = {96, 111};
    const double fractions[] = {
        fraction_of(function->sum[BASE_RUN], overlap->total[BASE_RUN]),
        fraction_of(function->sum[TEST_RUN], overlap->total[TEST_RUN]),
        function->similarity,
        fraction_of(function->common, function->either),
        fraction_of(function->unique[BASE_RUN], function->sum[BASE_RUN]),
        fraction_of(function->unique[TEST_RUN], function->sum[TEST_RUN]),
    };
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        buffer_format(out, "%.2f%%", fractions[i] * 100);
        pad_to(out, start, after_fraction[i]);
    }
    for (int side = 0; side < RUN_SIDES; side++) {
        buffer_add_u64(out, function->sum[side]);
        pad_to(out, start, after_sum[side]);
    }
    escape_terminal(out, name_str(overlap_function_name(overlap, function)));
    buffer_add_byte(out, '\n');
}

/* LLVM leaves ties to its hash table. Here they stay in the order of their names. */
static int compare_rows(const void *left, const void *right) {
    const OverlapFunction *a = *(const OverlapFunction *const *)left;
    const OverlapFunction *b = *(const OverlapFunction *const *)right;
    int order = ORDER_OF(b->sum[BASE_RUN], a->sum[BASE_RUN]);
    return order ? order : ORDER_OF(a, b);
}

static void write_sample_functions(Buffer *out, const Overlap *overlap,
                                   const OverlapSelection *selection) {
    VECTOR(const OverlapFunction *) rows = {0};
    for (size_t i = 0; i < overlap->functions.count; i++)
        if (overlap_selects(overlap, selection, i))
            VECTOR_PUSH(&rows, &overlap->functions.items[i]);
    VECTOR_SORT(&rows, compare_rows);
    if (rows.count > 0)
        buffer_add_text(out, "Function-level details:\n"
                             "Base weight    Test weight    Similarity   Overlap   Base unique   "
                             "Test unique   Base samples   Test samples   Function name\n");
    for (size_t i = 0; i < rows.count; i++)
        write_sample_row(out, overlap, rows.items[i]);
    VECTOR_FREE(&rows);
}

static void write_channels(Buffer *out, const Channel channels[CHANNELS], bool mismatches,
                           bool test_only) {
    static const char *const names[CHANNELS] = {"Edge", "IndirectCall", "MemOP", "VTable"};
    for (size_t i = 0; i < CHANNELS; i++) {
        const Channel *channel = &channels[i];
        if (!channel_has_counts(channel))
            continue;
        buffer_format(out, "  %s profile overlap: %.3f%%\n", names[i], channel->overlap * 100);
        if (mismatches)
            buffer_format(out, "  Mismatched count percentage (%s): %.3f%%\n", names[i],
                          channel->mismatched * 100);
        if (test_only)
            buffer_format(out, "  Percentage of %s profile only in test_profile: %.3f%%\n",
                          names[i], channel->test_only * 100);
        for (int side = 0; side < RUN_SIDES; side++)
            buffer_format(out, "  %s profile %s count sum: %.0f\n", names[i], side_names[side],
                          channel->sum[side]);
    }
}

static void write_instrumented_function(Buffer *out, const InstrDetail *detail) {
    buffer_add_text(out, "Function level:\n  Function: ");
    escape_terminal(out, name_str(detail->function->name));
    buffer_format(out, " (Hash=%" PRIu64 ")\n  # of edge counters overlap: %zu\n",
                  detail->function->hash, detail->function->counter_count);
    write_channels(out, detail->channels, false, false);
}

static void write_instrumented(Buffer *out, const Overlap *overlap, OverlapSelection selection) {
    selection.similarity_cutoff = 0; /* LLVM applies it to sample profiles only */
    for (size_t i = 0; i < overlap->details.count; i++)
        if (overlap_selects(overlap, &selection, i))
            write_instrumented_function(out, &overlap->details.items[i]);
    uint64_t test_only = overlap->function_set.only[TEST_RUN];
    write_heading(out, overlap);
    buffer_format(out, "  # of functions overlap: %" PRIu64 "\n", overlap->function_set.shared);
    if (overlap->mismatches > 0)
        buffer_format(out, "  # of functions mismatch: %" PRIu64 "\n", overlap->mismatches);
    if (test_only > 0)
        buffer_format(out, "  # of functions only in test_profile: %" PRIu64 "\n", test_only);
    write_channels(out, overlap->channels, overlap->mismatches > 0, test_only > 0);
}

void overlap_write_llvm(Buffer *out, const Overlap *overlap, const OverlapSelection *selection) {
    if (!overlap_has_similarity(overlap)) {
        write_zero_totals(out, overlap);
    } else if (overlap->method == OVERLAP_INSTRUMENTED) {
        write_instrumented(out, overlap, *selection);
    } else {
        write_sample_program(out, overlap);
        write_sample_functions(out, overlap, selection);
    }
}
