/* covlap explain: all that is known of why one place never ran. */
#include "analyze/explain/explain.h"
#include "analyze/causes/causes.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/messages.h"
#include "cli/steps/gaps.h"
#include "cli/steps/join.h"
#include "emit/gaps/formats.h"
#include "run/debugger.h"
#include "run/identity.h"

static void add_note(Explainer *explainer, Explanation *explanation, const char *lead,
                     const char *text) {
    VECTOR_PUSH(&explanation->notes, arena_format(&explainer->arena, "%s%s", lead, text).data);
}

/* Gives the reason if there is nothing to run. */
static const char *choose_command(const Run *run, Explainer *explainer,
                                  const Explanation *explanation, Watch *watch, Str *shown) {
    Arena *arena = &explainer->arena;
    const TextList *given = &run->arguments->command_words;
    if (given->count > 0) {
        const char **words = ARENA_NEW(arena, const char *, given->count + 1);
        memcpy(words, given->items, given->count * sizeof *words);
        watch->argv = words;
        *shown = explainer_command(explainer, STR(""), STR(""), list_from_words(words, arena));
        return NULL;
    }
    const TestRow *test = explanation->tests.count > 0 ? explanation->tests.items : NULL;
    if (!test || !test->stored || !test->stored->command)
        return "no stored test reaches the guard; name a command that does after --, or store "
               "tests with covlap run or covlap test";
    if (test->stored->masked)
        return "the test's command held a secret, which was not stored; give the command after --";
    watch->argv = words_from_list(name_str(test->stored->command), arena);
    watch->folder = test->stored->folder ? test->stored->folder->text : NULL;
    for (const char **variable = words_from_list(name_str(test->stored->environment), arena);
         *variable; variable++)
        VECTOR_PUSH(&watch->environment, *variable);
    *shown = test->command;
    return NULL;
}

static void keep_observation(Explainer *explainer, const Observation *seen,
                             Explanation *explanation) {
    Arena *arena = &explainer->arena;
    VECTOR_EACH (const ObservedFrame, frame, &seen->stack) {
        SourceRow row = {.function = arena_copy(arena, str_from(frame->function)),
                         .line = frame->line};
        row.file =
            arena_copy(arena, path_normalise(&explainer->scratch, STR(""), str_from(frame->file)));
        path_is_within(row.file, explainer->root, &row.file);
        row.file.size = frame->file ? row.file.size : 0;
        VECTOR_PUSH(&explanation->stack, row);
    }
    VECTOR_EACH (const ObservedValue, value, &seen->values)
        VECTOR_PUSH(&explanation->values,
                    (ValueRow){arena_copy(arena, str_from(value->expression)),
                               arena_copy(arena, str_from(value->value)), value->times});
    if (seen->reached_hit_limit || seen->reached_time_limit)
        VECTOR_PUSH(
            &explanation->notes,
            arena_format(
                arena,
                "the test was stopped after %zu evaluations%s, so it may have other values later",
                seen->hits, seen->reached_time_limit ? ", at the time limit" : "")
                .data);
    if (!seen->at_operand && seen->values.count > 0)
        add_note(explainer, explanation, "",
                 "the values are from the start of the condition, where this operand may not have "
                 "been reached");
}

static void observe(const Run *run, Explainer *explainer, Explanation *explanation) {
    const Guard *guard = explanation->cause ? &explanation->cause->head->guard : NULL;
    if (!guard || !guard->file) {
        add_note(explainer, explanation,
                 "not observed: ", guard ? "no code that ran guards it" : "it ran");
        return;
    }
    LineRange lines = guard->condition.text.size > 0 ? guard->condition.lines
                                                     : (LineRange){guard->line, guard->line};
    Watch watch = {.file = guard->file->path->text,
                   .first_line = lines.first,
                   .last_line = lines.last,
                   .operand = explanation->operand,
                   .operand_count = explanation->operand_count,
                   .expressions = explanation->expressions,
                   .max_hits = OBSERVE_MAX_HITS,
                   .max_seconds = OBSERVE_MAX_SECONDS};
    Str command;
    const char *obstacle = choose_command(run, explainer, explanation, &watch, &command);
    Observation seen = {0};
    Error error;
    if (!obstacle) {
        print_message("covlap", "running under gdb: ", command);
        obstacle = debugger_observe(&watch, &seen, &error) ? NULL : error.message;
    }
    if (obstacle)
        add_note(explainer, explanation, "not observed: ", obstacle);
    else
        keep_observation(explainer, &seen, explanation);
    observation_free(&seen);
    VECTOR_FREE(&watch.environment);
}

static bool explain(Run *run, const Dataset *dataset, const ProfileJoin *join, ReviewedGaps *gaps) {
    const Arguments *arguments = run->arguments;
    Explainer explainer = gaps_explainer(run, dataset, gaps);
    explainer.max_rows = (size_t)option_count(arguments, OPT_TOP, explainer.max_rows);
    Explanation explanation = {0};
    Buffer out = {0};
    bool ok =
        explain_locate(&explainer, str_from(arguments->inputs.items[0]), &explanation, &run->error);
    const Gap *gap = explanation.place.gap;
    if (ok && gap && gap->node->accepted_by)
        add_note(&explainer, &explanation, "it is accepted: ",
                 arena_copy(&explainer.arena, gap->node->accepted_by->reason).data);
    if (ok && gap && !gap->node->cause) { /* minor or accepted */
        gaps_list_all(&gaps->list);
        gaps_rank(&gaps->list, &dataset->coverage, join, run->workers);
    }
    if (ok) {
        explain_fully(&explainer, &explanation);
        if (option_given(arguments, OPT_OBSERVE) || arguments->command_words.count > 0)
            observe(run, &explainer, &explanation);
        TableStyle style = run_table_style(run, 0);
        if (style.format == TABLE_TEXT)
            explanation_write_text(&out, &explanation, style.color);
        else
            explanation_write_tables(&out, &explanation, style.format);
        ok = run_print(run, buffer_str(&out));
    }
    buffer_free(&out);
    explanation_free(&explanation);
    explainer_free(&explainer);
    return ok;
}

static Status run_explain(Run *run) {
    const TextList *operands = &run->arguments->inputs;
    LoadPlan plan = load_plan(run);
    plan.read.graphs = true;
    plan.needs_sources = true;
    if (option_given(run->arguments, OPT_TESTS))
        plan.tests = TESTS_HITS;
    Dataset dataset = {0};
    ProfileJoin join = {0};
    ReviewedGaps gaps = {.project.for_explaining = true};
    bool ok = load_dataset(run, &plan, operands->items + 1, operands->count - 1, &dataset) &&
              load_require_coverage(run, &dataset) && join_dataset(run, &dataset, &join) &&
              gaps_compute(run, &dataset, &join, NULL, &gaps) &&
              explain(run, &dataset, &join, &gaps);
    reviewed_gaps_free(&gaps);
    profile_join_free(&join);
    dataset_free(&dataset);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

const Command explain_command = {
    .name = "explain",
    .bit = IN_EXPLAIN,
    .operands = "WHERE INPUT...",
    .least_operands = 2,
    .summary = "say why one line, function or cause never ran, and how a test could reach it",
    .example = "covlap explain src/spill.c:40 coverage-data --observe",
    .formats = TABLE_FORMATS,
    .run = run_explain,
};
