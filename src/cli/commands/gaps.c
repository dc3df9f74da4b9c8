#include <unistd.h>

#include "analyze/causes/table.h"
#include "cli/command.h"
#include "cli/steps/comparison.h"
#include "cli/steps/gaps.h"
#include "cli/steps/gates.h"
#include "cli/steps/join.h"
#include "emit/gaps/annotations.h"
#include "emit/gaps/formats.h"
#include "emit/gaps/phrases.h"

enum { DEFAULT_TOP = 20 };

static const NoticeKind inferred_guards = {
    .id = "inferred-guards",
    .cause = "some gaps have no flow graph, so their guards are inferred",
    .remedy = "for C and C++, add the folder of .gcno files",
    .flags = NOTICE_EXPECTED,
};

static const NoticeKind cut_sarif = {
    .id = "cut-sarif",
    .cause = "the last gaps are left out, as GitHub refuses over 25,000 results",
    .remedy = "--top 0 writes them all",
    .flags = NOTICE_EXPECTED,
};

/* The text and Markdown say so themselves. */
static void note_inference(Run *run, const GapList *gaps) {
    const Gap *first = NULL;
    size_t count = 0;
    VECTOR_EACH (const Gap, gap, &gaps->found)
        if (gap->node->listed && gap->guard.inferred && gap->file->records.regions.count == 0 &&
            count++ == 0)
            first = gap;
    if (first)
        notices_add(run->notices, &inferred_guards, count, "%.*s:%u", STR_SHOWN(first->file->name),
                    first->line);
}

/* People read the causes first. CSV has room only for the gaps. */
static void write_tables(Run *run, const GapList *gaps, Buffer *out) {
    TableStyle style = run_table_style(run, DEFAULT_TOP);
    bool for_people = style_is_for_people(style);
    Tables tables = {0};
    if (style.format == TABLE_MARKDOWN && gaps->causes.count > 0)
        VECTOR_PUSH(&tables, causes_table(gaps->causes.items, gaps->causes.count, for_people));
    VECTOR_PUSH(&tables, gaps_table(gaps, for_people, run->notices));
    gaps_add_notes(&VECTOR_LAST(&tables), gaps);
    if (style.format == TABLE_JSON)
        VECTOR_PUSH(&tables, causes_table(gaps->causes.items, gaps->causes.count, for_people));
    tables_write(out, tables.items, tables.count, style);
    tables_free(&tables);
}

static void write_gnu(const Run *run, Annotations annotations, Buffer *out) {
    char *folder = getcwd(NULL, 0);
    annotations_write_gnu(out, annotations, name_str(run->root),
                          folder ? str_from(folder) : name_str(run->root));
    free(folder);
}

static void write_gaps(Run *run, const GapList *gaps, const Change *change, Buffer *out) {
    Str format = str_from(option_text(run->arguments, OPT_FORMAT, "text"));
    size_t top = (size_t)option_count(run->arguments, OPT_TOP, 0);
    if (!str_equal(format, STR("text")) && !str_equal(format, STR("markdown")))
        note_inference(run, gaps);
    if (str_equal(format, STR("text"))) {
        gaps_write_text(out, gaps, !run->arguments->inputs_implied,
                        run_table_style(run, DEFAULT_TOP));
        write_gnu(run, (Annotations){.change = change}, out);
    } else if (str_equal(format, STR("gnu"))) {
        write_gnu(run, (Annotations){gaps, change, top}, out);
    } else if (str_equal(format, STR("github"))) {
        top = (size_t)option_count(run->arguments, OPT_TOP, MAX_ANNOTATIONS);
        annotations_write_github(out, (Annotations){gaps, change, top});
    } else if (str_equal(format, STR("sarif"))) {
        if (!option_given(run->arguments, OPT_TOP) && gaps->gaps.count > MAX_SARIF_RESULTS) {
            top = MAX_SARIF_RESULTS;
            notices_add(run->notices, &cut_sarif, gaps->gaps.count - top, "of %zu gaps",
                        gaps->gaps.count);
        }
        gaps_write_sarif(out, gaps, top, name_str(run->root));
    } else {
        write_tables(run, gaps, out);
    }
}

static Status run_gaps(Run *run) {
    Status status = comparison_check_usage(run);
    if (status != STATUS_DONE)
        return status;
    LoadPlan plan = load_plan(run);
    plan.read.graphs = true;
    plan.needs_sources = true;
    if (option_given(run->arguments, OPT_TESTS))
        plan.tests = TESTS_HITS;
    Dataset dataset = {0};
    Comparison comparison = {0};
    ProfileJoin join = {0};
    ReviewedGaps gaps = {0};
    Buffer out = {0};
    bool ok = load_operands(run, &plan, &dataset) && load_require_coverage(run, &dataset) &&
              comparison_load(run, &plan, &dataset, &comparison) &&
              join_dataset(run, &dataset, &join) &&
              gaps_compute(run, &dataset, &join, comparison.change, &gaps);
    if (ok) {
        gates_check(run, &dataset.coverage, comparison.change);
        write_gaps(run, &gaps.list, comparison.change, &out);
        ok = run_print(run, buffer_str(&out));
    }
    buffer_free(&out);
    if (FREE_BEFORE_EXIT) {
        reviewed_gaps_free(&gaps);
        profile_join_free(&join);
        comparison_free(&comparison);
        dataset_free(&dataset);
    }
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command gaps_command = {
    .name = "gaps",
    .bit = IN_GAPS,
    .operands = "INPUT...",
    .least_operands = 1,
    .summary = "list why code never ran, and the condition that a test must meet, worst first",
    .example = "covlap gaps build/ perf.data --match Sched",
    .formats = TABLE_FORMATS "|gnu|github|sarif",
    .run = run_gaps,
};
