#include "analyze/profile/tables.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/steps/join.h"
#include "cli/steps/views.h"

enum { FLAT_ROWS = 40, OTHER_ROWS = 200, SIDE_ROWS = 10, STREAMED_ROWS = 1024 };

static Table main_table(const Run *run, CallView *view, bool for_people) {
    ProfileTableStyle style = {.by_self = option_given(run->arguments, OPT_BY_SELF),
                               .for_people = for_people,
                               .root = name_str(run->root)};
    if (option_is(run->arguments, OPT_VIEW, "tree"))
        return profile_tree_table(view, style, 0);
    if (option_is(run->arguments, OPT_VIEW, "lines"))
        return profile_lines_table(view, style);
    if (option_is(run->arguments, OPT_VIEW, "callers"))
        return profile_callers_table(view, style);
    return profile_flat_table(view, style);
}

static void add_summary(Table *table, const CallView *view) {
    Buffer text = {0};
    profile_summarise(&text, view);
    table_add_note(table, "%s", buffer_text(&text));
    buffer_free(&text);
}

/* People get only the head of a table that is not the main one. */
static void shorten(Table *table) {
    size_t rows = table_row_count(table);
    if (rows > SIDE_ROWS) {
        table->cells.count = (table->row_count = SIDE_ROWS) * table->columns.count;
        table_add_note(table, "%zu more; --top 0 shows all.", rows - SIDE_ROWS);
    }
}

/* A tree can have millions of rows, so they are not all held at once. */
static bool stream_tree(Run *run, CallView *view) {
    ProfileTableStyle style = {.max_rows = STREAMED_ROWS, .root = name_str(run->root)};
    Output *output = run_check_strict(run)
                         ? output_open(option_text(run->arguments, OPT_OUTPUT, NULL), &run->error)
                         : NULL;
    Buffer text = {0};
    bool ok = output != NULL;
    for (size_t first = 0; ok && (first == 0 || first < view->nodes.count);
         first += STREAMED_ROWS) {
        Table table = profile_tree_table(view, style, first);
        text.size = 0;
        tables_write(&text, &table, 1, (TableStyle){.format = TABLE_CSV, .continued = first > 0});
        ok = output_write(output, buffer_str(&text), &run->error);
        table_free(&table);
    }
    buffer_free(&text);
    return output && output_close(output, ok, &run->error);
}

static bool print_view(Run *run, CallView *view) {
    bool flat =
        option_is(run->arguments, OPT_VIEW, "flat") || option_is(run->arguments, OPT_VIEW, "lines");
    TableStyle style = run_table_style(run, flat ? FLAT_ROWS : OTHER_ROWS);
    if (style.format == TABLE_CSV && option_is(run->arguments, OPT_VIEW, "tree"))
        return stream_tree(run, view);
    bool for_people = style_is_for_people(style);
    if (for_people)
        call_view_use_display_names(view);
    Table all[] = {main_table(run, view, for_people),
                   profile_poorly_tested_table(view, WELL_TESTED_PERCENT),
                   profile_unmatched_table(view), profile_events_table(view)};
    add_summary(&all[0], view);

    Table shown[COUNT_OF(all)] = {all[0]};
    size_t count = 1;
    for (size_t i = 1; i < COUNT_OF(all); i++) {
        if (for_people && style.top > SIDE_ROWS)
            shorten(&all[i]);
        size_t least_rows = i == COUNT_OF(all) - 1 ? 2 : 1; /* the summary names a lone event */
        if (!for_people || table_row_count(&all[i]) >= least_rows)
            shown[count++] = all[i];
    }
    bool ok = run_print_tables(run, shown, count, style);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        table_free(&all[i]);
    return ok;
}

static bool show_profile(Run *run, const Dataset *dataset) {
    if (!dataset->profile)
        return FAIL(&run->error,
                    "the inputs hold no sampled profile; give perf.data, `perf script` "
                    "text, folded stacks, a pprof profile or an LLVM sample profile");
    ProfileJoin join;
    CallView view = {0};
    bool ok = join_quietly(run, dataset, &join) && profile_view_build(run, &join, &view) &&
              print_view(run, &view);
    call_view_free(&view);
    profile_join_free(&join);
    return ok;
}

static Status run_profile(Run *run) {
    LoadPlan plan = load_plan(run);
    Dataset dataset = {0};
    bool ok = load_operands(run, &plan, &dataset) && show_profile(run, &dataset);
    dataset_free(&dataset);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command profile_command = {
    .name = "profile",
    .bit = IN_PROFILE,
    .operands = "INPUT...",
    .least_operands = 1,
    .summary = "show where a sampled profile spends its time",
    .example = "covlap profile perf.data build/ --view tree",
    .formats = TABLE_FORMATS,
    .run = run_profile,
};
