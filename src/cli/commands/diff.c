
#include "cli/steps/diff.h"
#include "analyze/diff/counters.h"
#include "analyze/diff/tables.h"
#include "analyze/function_names.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/steps/growth_gate.h"
#include "cli/steps/overlap.h"
#include "cli/steps/pages.h"
#include "cli/steps/views.h"

enum { DEFAULT_TOP = 50 };

typedef struct {
    Run *run;
    DiffOptions options;
    Dataset *datasets;
    DiffInput *inputs;
    size_t count;
} Job;

/* For lines, or for inlined functions, which --symbols may name too. */
static bool needs_debug_info(const Job *job) {
    return job->options.method == DIFF_CYCLES || job->options.inclusive ||
           diff_groups_by(&job->options.grouping, DIFF_BY_SRCLINE) ||
           option_given(job->run->arguments, OPT_HTML) ||
           option_given(job->run->arguments, OPT_SYMBOLS);
}

/* --event picks one event for all the inputs, or one for each if it is given as often. */
static bool load_inputs(Job *job) {
    Run *run = job->run;
    const TextList *events = &run->arguments->values[OPT_EVENT];
    LoadPlan plan = load_plan(run);
    plan.read.branch_stacks = job->options.method == DIFF_CYCLES;
    plan.read.symbols_only = !needs_debug_info(job);
    for (size_t i = 0; i < job->count; i++)
        job->inputs[i] = (DiffInput){.label = run->arguments->inputs.items[i],
                                     .dataset = &job->datasets[i],
                                     .event = events->count == job->count
                                                  ? events->items[i]
                                                  : option_text(run->arguments, OPT_EVENT, NULL)};
    return load_each_operand(run, plan, job->datasets);
}

static TableStyle style_of(const Run *run) {
    const char *separator = option_text(run->arguments, OPT_FIELD_SEPARATOR, NULL);
    TableStyle style = run_table_style(run, separator ? 0 : DEFAULT_TOP);
    style.separator = separator;
    return style;
}

/* With a separator the output is for a script, so it is the main table alone. */
static bool is_bare(TableStyle style) {
    return style.format == TABLE_TEXT && style.separator;
}

static bool print_tables(Run *run, Tables *tables) {
    TableStyle style = style_of(run);
    bool bare = is_bare(style);
    if (bare)
        tables->items[0].notes.count = 0;
    else if (style_is_for_people(style))
        VECTOR_EACH (Table, table, tables)
            table_use_display_names(table, style.top);
    return run_print_tables(run, tables->items, bare ? 1 : tables->count, style);
}

static DiffLayout layout_of(const Run *run) {
    bool for_people = style_is_for_people(style_of(run));
    return (DiffLayout){.periods = option_given(run->arguments, OPT_PERIOD),
                        .formulas = option_given(run->arguments, OPT_FORMULA),
                        .histograms = option_given(run->arguments, OPT_CYCLES_HIST),
                        .for_people = for_people,
                        .undecoded = for_people && !is_bare(style_of(run)),
                        .keys_last = for_people};
}

/* People get a table for each event, and programs one for all. Takes over `blocks`, if any. */
static bool print_diffs(Run *run, const Diffs *diffs, const Table *blocks) {
    DiffLayout layout = layout_of(run);
    bool apart = layout.keys_last && !style_of(run).separator && diffs->count > 1;
    Tables tables = {0};
    if (blocks)
        VECTOR_PUSH(&tables, *blocks);
    else if (!apart)
        VECTOR_PUSH(&tables, diff_table(diffs->items, diffs->count, layout, run->notices));
    for (size_t i = 0; apart && !blocks && i < diffs->count; i++) {
        VECTOR_PUSH(&tables, diff_table(&diffs->items[i], 1, layout, run->notices));
        VECTOR_LAST(&tables).title = diffs->items[i]->sides.items[0].event->name->text;
    }
    VECTOR_PUSH(&tables, diff_inputs_table(diffs->items, diffs->count));
    bool ok = print_tables(run, &tables);
    tables_free(&tables);
    return ok;
}

static const Value *matrix_of(const Job *job, Site *site) {
    if (job->count < 3)
        return NULL;
    OverlapInput *inputs = allocate(job->count, sizeof *inputs);
    for (size_t i = 0; i < job->count; i++)
        inputs[i] = (OverlapInput){job->inputs[i].label, &job->datasets[i], NULL};
    const Value *matrix = overlap_matrix_value(job->run, site, inputs, job->count);
    free(inputs);
    return matrix;
}

/* Without diffs, the table is that of counters; with them, that of blocks, or NULL. */
static bool write_pages(Job *job, const Diffs *diffs, const Table *table) {
    Run *run = job->run;
    const char *folder = option_text(run->arguments, OPT_HTML, NULL);
    if (!folder)
        return true;
    const Dataset *linked = diffs ? pages_latest_coverage(job->datasets, job->count) : NULL;
    SiteOptions options = pages_options(run, folder, linked);
    Site *site = site_open(&options, &run->error);
    if (!site)
        return false;
    if (diffs)
        diff_pages(run, site, linked,
                   (DiffPage){diffs, table, matrix_of(job, site), .front = true});
    else
        counter_diff_add_page(site, table, job->inputs, job->count);
    bool ok = site_write(site, &run->error);
    site_free(site);
    return ok;
}

static bool compare_functions(Job *job, DiffKind kind) {
    Run *run = job->run;
    Diffs diffs = {0};
    Table table = {0}, *blocks = job->options.method == DIFF_CYCLES ? &table : NULL;
    bool ok = diffs_build(&diffs, &job->options, kind, job->inputs, job->count, run->notices,
                          &run->error) &&
              (!blocks ||
               diff_blocks_table(blocks, diffs.items, diffs.count, layout_of(run), &run->error)) &&
              write_pages(job, &diffs, blocks);
    if (ok)
        ok = print_diffs(run, &diffs, blocks);
    else
        table_free(&table);
    if (ok)
        growth_gate_check_shares(run, &diffs);
    diffs_free(&diffs);
    return ok;
}

static bool check_counter_options(const Job *job) {
    static const OptionId foreign[] = {OPT_SORT, OPT_DSOS, OPT_COMMS, OPT_INCLUSIVE};
    Run *run = job->run;
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (option_given(run->arguments, foreign[i]))
            return FAIL(&run->error, "the inputs hold counters, to which --%s does not apply",
                        option_get(foreign[i])->name);
    return job->options.method != DIFF_CYCLES ||
           FAIL(&run->error, "the inputs hold counters, but -c cycles needs branch stacks");
}

static bool compare_counters(Job *job) {
    Run *run = job->run;
    CounterView *views = allocate_zeroed(job->count, sizeof *views);
    bool ok = check_counter_options(job);
    for (size_t i = 0; ok && i < job->count; i++)
        ok = counters_view(run, job->datasets[i].counters, &views[i]) ||
             FAIL(&run->error, "%s: %s", job->inputs[i].label, run->error.message);
    if (ok) {
        CounterDiff diff;
        counter_diff_build(&diff, &job->options, views, job->count, run->notices);
        Table table = counter_diff_table(&diff, option_given(run->arguments, OPT_FORMULA));
        ok = write_pages(job, NULL, &table) && run_print_tables(run, &table, 1, style_of(run));
        if (ok)
            growth_gate_check_counters(run, &diff, job->inputs);
        table_free(&table);
        counter_diff_free(&diff);
    }
    for (size_t i = 0; i < job->count; i++)
        counter_view_free(&views[i]);
    free(views);
    return ok;
}

static bool compare(Job *job) {
    DiffKind kind = DIFF_PROFILES;
    if (!load_inputs(job) || !diff_common_kind(job->inputs, job->count, &kind, &job->run->error))
        return false;
    return kind == DIFF_COUNTERS ? compare_counters(job) : compare_functions(job, kind);
}

static Status run_diff(Run *run) {
    size_t count = run->arguments->inputs.count;
    Job job = {.run = run,
               .datasets = allocate_zeroed(count, sizeof(Dataset)),
               .inputs = allocate_zeroed(count, sizeof(DiffInput)),
               .count = count};
    Status status = diff_read_options(run, &job.options);
    if (status == STATUS_DONE && !compare(&job))
        status = STATUS_FAILED;
    for (size_t i = 0; i < count; i++)
        dataset_free(&job.datasets[i]);
    free(job.datasets);
    free(job.inputs);
    diff_options_free(&job.options);
    return status;
}

const Command diff_command = {
    .name = "diff",
    .bit = IN_DIFF,
    .operands = "BASE OTHER...",
    .least_operands = 2,
    .summary = "show what got hotter or colder between runs",
    .example = "covlap diff before.data after.data --fail-above 5 --html comparison",
    .formats = TABLE_FORMATS,
    .run = run_diff,
};
