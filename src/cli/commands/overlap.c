#include "cli/steps/overlap.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/steps/diff.h"
#include "cli/steps/pages.h"
#include "emit/overlap_llvm.h"
#include "emit/pages/overlap.h"
#include "model/site_stacks.h"

enum { DEFAULT_TOP = 20, MAX_INPUTS = 1000 };

typedef struct {
    Run *run;
    size_t count;
    Dataset *datasets;
    OverlapInput *inputs;
    Overlap *pairs;       /* the base with each test */
    OverlapMatrix matrix; /* empty for two inputs */
    OverlapSelection selection;
    bool selects; /* an option narrows the list of functions */
} Job;

static bool check_kind(Run *run, const OverlapInput *input) {
    const Dataset *dataset = input->dataset;
    if (option_given(run->arguments, OPT_SAMPLE) && !dataset->sites && !dataset->profile)
        return FAIL(&run->error, "%s is not a sampled profile; leave out --sample", input->name);
    if (option_given(run->arguments, OPT_INSTR) && !dataset->instrumented)
        return FAIL(&run->error, "%s is not an LLVM instrumented profile; leave out --instr",
                    input->name);
    return true;
}

/* LLVM sample profiles need stacks only for a flame graph, or to meet another kind of input. */
static bool load_inputs(Job *job) {
    Run *run = job->run;
    LoadPlan plan = load_plan(run);
    plan.read.sites_only = true;
    if (!load_each_operand(run, plan, job->datasets))
        return false;
    bool needs_stacks = option_given(run->arguments, OPT_HTML);
    for (size_t i = 0; i < job->count; i++) {
        job->inputs[i] = (OverlapInput){run->arguments->inputs.items[i], &job->datasets[i], NULL};
        if (!check_kind(run, &job->inputs[i]))
            return false;
        needs_stacks |= !job->datasets[i].sites;
    }
    for (size_t i = 0; i < job->count && needs_stacks; i++) {
        Dataset *dataset = &job->datasets[i];
        if (dataset->sites && !dataset->profile) {
            dataset->profile = site_profile_stacks(dataset->sites, run->names);
            profile_finish(dataset->profile);
        }
    }
    return overlap_choose_events(run, job->inputs, job->count);
}

static bool compare_inputs(Job *job) {
    Run *run = job->run;
    for (size_t i = 1; i < job->count; i++) {
        if (!overlap_compare(run, job->inputs[0], job->inputs[i],
                             pages_latest_coverage(job->datasets, job->count), &job->pairs[i - 1]))
            return false;
        if (job->pairs[i - 1].method == OVERLAP_TESTED &&
            option_is(run->arguments, OPT_FORMAT, "llvm"))
            return FAIL(&run->error, "--format llvm has no report for coverage against a profile");
    }
    if (job->count > 2)
        job->matrix = overlap_matrix(job->inputs, job->count, option_given(run->arguments, OPT_CS),
                                     run->names);
    return true;
}

static OverlapListing listing_of(const Job *job) {
    return (OverlapListing){.selection = job->selects ? &job->selection : NULL,
                            .notices = job->run->notices};
}

static bool print_llvm(const Job *job) {
    Buffer out = {0};
    for (size_t i = 0; i + 1 < job->count; i++)
        overlap_write_llvm(&out, &job->pairs[i], &job->selection);
    bool ok = run_print(job->run, buffer_str(&out));
    buffer_free(&out);
    return ok;
}

static void add_pair_tables(Tables *tables, const Overlap *overlap, OverlapListing listing) {
    VECTOR_PUSH(tables, overlap_program_table(overlap));
    PlacedTable lists[OVERLAP_MAX_LISTS];
    size_t count = overlap_lists(overlap, listing, lists);
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(tables, lists[i].table);
        VECTOR_FREE(&lists[i].origins);
    }
}

/* JSON has one table of each name, in which the column `test` tells the pairs apart. The rows stay
 * valid until all the tables are freed. Returns how many tables, now at the front, are left. */
static size_t join_namesakes(Tables *tables) {
    size_t kept = 0;
    VECTOR_EACH (Table, table, tables) {
        Table *first = tables->items;
        while (first < tables->items + kept && strcmp(first->name, table->name) != 0)
            first++;
        if (first < tables->items + kept) {
            VECTOR_APPEND(&first->cells, table->cells.items, table->cells.count);
            first->row_count += table->row_count;
        } else {
            Table moved = *table;
            *table = *first;
            *first = moved;
            kept++;
        }
    }
    return kept;
}

static bool print_tables(const Job *job) {
    TableStyle style = run_table_style(job->run, job->selects ? 0 : DEFAULT_TOP);
    bool for_people = style_is_for_people(style);
    OverlapListing listing = listing_of(job);
    listing.for_people = for_people;
    listing.max_rows = for_people ? style.top : 0;
    style.top = 0; /* the lists are cut before names are demangled, and the figures never */
    Tables tables = {0};
    if (job->matrix.size > 0)
        VECTOR_PUSH(&tables, overlap_matrix_table(&job->matrix));
    for (size_t i = 0; i + 1 < job->count; i++)
        add_pair_tables(&tables, &job->pairs[i], listing);
    bool ok = run_print_tables(job->run, tables.items,
                               for_people ? tables.count : join_namesakes(&tables), style);
    tables_free(&tables);
    return ok;
}

static const Value *flame_of(const Job *job, Site *site, size_t index) {
    const OverlapInput *base = &job->inputs[0], *test = &job->inputs[index];
    if (!base->event || !test->event)
        return NULL;
    return diff_flame_of_inputs(job->run, site, pages_latest_coverage(job->datasets, job->count),
                                (DiffInput){base->name, base->dataset, base->event->name->text},
                                (DiffInput){test->name, test->dataset, test->event->name->text});
}

static void add_pages(const Job *job, Site *site) {
    OverlapPages pages = {site, listing_of(job)};
    if (job->matrix.size > 0)
        overlap_add_matrix_page(&pages, &job->matrix);
    for (size_t i = 1; i < job->count; i++) {
        const Overlap *overlap = &job->pairs[i - 1];
        Value *page = job->matrix.size > 0 ? overlap_add_pair_page(&pages, overlap, i)
                                           : overlap_add_page(&pages, overlap, true);
        value_set(page, "flame", flame_of(job, site, i));
    }
}

static bool write_pages(const Job *job) {
    Run *run = job->run;
    const char *folder = option_text(run->arguments, OPT_HTML, NULL);
    if (!folder)
        return true;
    SiteOptions options =
        pages_options(run, folder, pages_latest_coverage(job->datasets, job->count));
    Site *site = site_open(&options, &run->error);
    if (!site)
        return false;
    add_pages(job, site);
    bool ok = site_write(site, &run->error);
    site_free(site);
    return ok;
}

static Job job_new(Run *run) {
    const Arguments *arguments = run->arguments;
    size_t count = arguments->inputs.count;
    return (Job){
        .run = run,
        .count = count,
        .datasets = allocate_zeroed(count, sizeof(Dataset)),
        .inputs = allocate_zeroed(count, sizeof(OverlapInput)),
        .pairs = allocate_zeroed(count, sizeof(Overlap)),
        .selection = {option_text(arguments, OPT_FUNCTION, NULL),
                      option_count(arguments, OPT_VALUE_CUTOFF, UINT64_MAX),
                      option_count(arguments, OPT_SIMILARITY_CUTOFF, 0)},
        .selects = option_given(arguments, OPT_FUNCTION) ||
                   option_given(arguments, OPT_VALUE_CUTOFF) ||
                   option_given(arguments, OPT_SIMILARITY_CUTOFF),
    };
}

static void job_free(Job *job) {
    for (size_t i = 0; i < job->count; i++) {
        overlap_free(&job->pairs[i]);
        dataset_free(&job->datasets[i]);
    }
    free(job->matrix.cells);
    free(job->pairs);
    free(job->inputs);
    free(job->datasets);
}

static Status run_overlap(Run *run) {
    const Arguments *arguments = run->arguments;
    if (option_given(arguments, OPT_SAMPLE) && option_given(arguments, OPT_INSTR))
        return run_usage(run, "--sample and --instr exclude each other");
    if (arguments->inputs.count > MAX_INPUTS)
        return run_usage(run, "overlap compares at most %d inputs; a folder or an @LIST is one",
                         MAX_INPUTS);
    Job job = job_new(run);
    bool ok = load_inputs(&job) && compare_inputs(&job) && write_pages(&job) &&
              (option_is(arguments, OPT_FORMAT, "llvm") ? print_llvm(&job) : print_tables(&job));
    job_free(&job);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command overlap_command = {
    .name = "overlap",
    .bit = IN_OVERLAP,
    .operands = "BASE TEST...",
    .least_operands = 2,
    .summary = "measure how alike runs are, or how much of a profile the tests ran",
    .example = "covlap overlap build/ perf.data",
    .formats = TABLE_FORMATS "|llvm",
    .run = run_overlap,
};
