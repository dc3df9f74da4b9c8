#include "cli/command.h"
#include "cli/load.h"
#include "cli/steps/publish.h"

static Status run_merge(Run *run) {
    const Arguments *arguments = run->arguments;
    LoadPlan plan = load_plan(run);
    plan.read.graphs = option_is(arguments, OPT_FORMAT, "json");
    plan.tests = option_given(arguments, OPT_TESTS) ? TESTS_WHOLE : TESTS_IGNORED;
    Dataset dataset;
    if (!load_operands(run, &plan, &dataset))
        return STATUS_FAILED;
    Export export = export_from_options(run, &dataset, option_text(arguments, OPT_OUTPUT, NULL));
    bool ok = export_write(export_format_named(option_choice(arguments, OPT_FORMAT)), &export,
                           &run->error);
    dataset_free(&dataset);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command merge_command = {
    .name = "merge",
    .bit = IN_MERGE,
    .operands = "INPUT...",
    .least_operands = 1,
    .summary = "merge inputs into one tracefile, or another format",
    .example = "covlap merge build/ shards/ -o coverage.info",
    .formats = "lcov|lcov2|cobertura|sonarqube|json|folded",
    .run = run_merge,
};
