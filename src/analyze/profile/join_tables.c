/* What a profile holds, and how it meets the coverage. */
#include "analyze/profile/tables.h"

#include "analyze/cells.h"
#include "analyze/function_names.h"
#include "base/path.h"
#include "model/symbol.h"

/* Below this share of the samples a function is not called hot. */
static const double least_hot_percent = 0.1;

double share_lines_percent(const FunctionShare *share) {
    const Records *records = &share->file->records;
    const FunctionCount *function = share->function;
    if (function->hits == 0)
        return 0;
    Tally lines = {0};
    if (function->line > 0) {
        uint32_t last = function_last_line(records, (size_t)(function - records->functions.items));
        lines = totals_of_range(records, function->line, last).of[METRIC_LINES];
    }
    return lines.hit == lines.found ? 100 : percent_of(lines.hit, lines.found);
}

void profile_describe_weight(Buffer *out, const ProfileEvent *event, Weight weight) {
    Str name = name_str(event->name);
    if (!event->uncounted) {
        buffer_add_grouped(out, weight.samples);
        buffer_add_text(out, weight.samples == 1 ? " sample" : " samples");
        if (str_equal(name, STR("samples")))
            return;
        buffer_add_text(out, ", ");
    }
    if (event->unit == UNIT_NANOSECONDS)
        buffer_format(out, "%.1f ms of", (double)weight.value / 1e6);
    else
        buffer_add_grouped(out, weight.value);
    buffer_format(out, "%s %.*s", event->unit == UNIT_BYTES ? " bytes of" : "", STR_SHOWN(name));
}

static void add_share(Buffer *out, uint64_t part, uint64_t whole, const char *words) {
    buffer_add_byte(out, ' ');
    buffer_add_percent(out, percent_of(part, whole), 1);
    buffer_add_text(out, words);
}

void profile_summarise(Buffer *out, const CallView *view) {
    const ProfileJoin *join = view->join;
    profile_describe_weight(out, join->event, join->event->total);
    buffer_add_byte(out, '.');
    if (view->shown.value != join->total)
        add_share(out, view->shown.value, join->total, "% pass the filters.");
    if (join->has_coverage)
        add_share(out, join->matched, join->total, "% matched functions of the coverage.");
    uint64_t outside = 0;
    VECTOR_EACH (const UnmatchedFunction, unmatched, &join->unmatched) {
        MatchKind kind = join->matches.items[unmatched->function].kind;
        if (kind == UNMATCHED_KERNEL || kind == UNMATCHED_OTHER_MODULE)
            outside = saturating_add(outside, unmatched->self);
    }
    if (outside > 0)
        add_share(out, outside, join->total, "% are in the kernel or in modules without coverage.");
    if (view->options.duration_ns > 0)
        buffer_add_text(out, " Times are estimates: shares of the given duration.");
}

Table profile_events_table(const CallView *view) {
    static const Column columns[] = {
        {.name = "name", .title = "Event"},
        {.name = "unit", .title = "Unit"},
        {.name = "weight", .title = "Weight", .style = COLUMN_COUNT},
        {.name = "samples", .title = "Samples", .style = COLUMN_COUNT, .optional = true},
        {.name = "shown_percent",
         .title = "Shown %",
         .style = COLUMN_PERCENT,
         .decimals = 1,
         .optional = true},
        {.name = "matched_percent",
         .title = "Matched %",
         .style = COLUMN_PERCENT,
         .decimals = 1,
         .optional = true},
    };
    static const char *const units[] = {
        [UNIT_COUNT] = "count", [UNIT_NANOSECONDS] = "nanoseconds", [UNIT_BYTES] = "bytes"};
    const ProfileJoin *join = view->join;
    Table table = {.name = "events", .title = "Events"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < join->profile->events.count; i++) {
        const ProfileEvent *event = join->profile->events.items[i];
        uint64_t total = event == join->event ? join->total : 0;
        table_add_text(&table, name_str(event->name));
        table_add_text(&table, str_from(units[event->unit]));
        table_add_count(&table, event->total.value);
        table_add_count_if(&table, !event->uncounted, event->total.samples);
        table_add_percent(&table, view->shown.value, total);
        table_add_percent(&table, join->matched, join->has_coverage ? total : 0);
        table_end_row(&table);
    }
    return table;
}

Table profile_unmatched_table(CallView *view) {
    static const Column columns[] = {
        {.name = "name", .title = "Function"},
        {.name = "self_percent", .title = "Self %", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "module", .title = "Module", .optional = true},
        {.name = "reason", .title = "Likely reason"},
        {.name = "self", .style = COLUMN_COUNT},
        {.name = "candidates", .style = COLUMN_COUNT},
        {.name = "symbol"},
    };
    const ProfileJoin *join = view->join;
    Table table = {.name = "unmatched", .title = "Not matched to coverage"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    VECTOR_EACH (const UnmatchedFunction, unmatched, &join->unmatched) {
        const ProfileFunction *function = &join->profile->functions.items[unmatched->function];
        const FunctionMatch *match = &join->matches.items[unmatched->function];
        table_add_text(&table, call_view_name(view, unmatched->function));
        table_add_percent(&table, unmatched->self, join->total);
        table_add_optional_text(&table, path_base_name(name_str(function->module)));
        table_add_text(&table, str_from(match_kind_text(match->kind)));
        table_add_count(&table, unmatched->self);
        table_add_count(&table, match->candidates);
        table_add_text(&table, name_str(function->symbol));
        table_end_row(&table);
    }
    return table;
}

typedef struct {
    const FunctionShare *share;
    double lines_percent, risk;
} Risk;

static int compare_risks(const void *left, const void *right) {
    const Risk *a = left, *b = right;
    return a->risk != b->risk ? ORDER_OF(b->risk, a->risk) : ORDER_OF(a->share, b->share);
}

Table profile_poorly_tested_table(const CallView *view, double enough) {
    static const Column columns[] = {
        {.name = "name", .title = "Function"},
        {.name = "own_percent", .title = "Samples %", .style = COLUMN_PERCENT, .decimals = 2},
        {.name = "lines_percent", .title = "Lines run %", .style = COLUMN_RATE, .decimals = 1},
        {.name = "hits", .title = "Calls in tests", .style = COLUMN_COUNT},
        {.name = "file", .title = "File"},
        {.name = "line", .style = COLUMN_NUMBER},
        {.name = "self_percent", .style = COLUMN_PERCENT},
        {.name = "symbol"},
    };
    const ProfileJoin *join = view->join;
    VECTOR(Risk) risks = {0};
    VECTOR_EACH (const FunctionShare, share, &join->shares) {
        double own = percent_of(share->own, join->total);
        double lines = own >= least_hot_percent ? share_lines_percent(share) : 100;
        if (lines < LESSER(enough, 100))
            VECTOR_PUSH(&risks, (Risk){share, lines, own * (100 - lines)});
    }
    VECTOR_SORT(&risks, compare_risks);

    Table table = {.name = "poorly_tested", .title = "Hot and poorly tested"};
    table_add_columns(&table, columns, COUNT_OF(columns));
    Buffer name = {0};
    VECTOR_EACH (const Risk, risk, &risks) {
        const FunctionCount *function = risk->share->function;
        name.size = 0;
        if (view->for_people)
            function_add_name(&name, risk->share->file, function);
        else
            symbol_demangle(&name, name_str(function->symbol), SYMBOL_BRIEF, view->options.notices);
        table_add_copy(&table, buffer_str(&name));
        table_add_percent(&table, risk->share->own, join->total);
        table_add_real(&table, risk->lines_percent);
        table_add_count(&table, function->hits);
        table_add_text(&table, risk->share->file->name);
        table_add_line(&table, function->line);
        table_add_percent(&table, risk->share->self, join->total);
        table_add_text(&table, name_str(function->symbol));
        table_end_row(&table);
    }
    buffer_free(&name);
    VECTOR_FREE(&risks);
    return table;
}
