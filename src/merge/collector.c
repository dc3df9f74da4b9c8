#include "merge/collector.h"

void collector_open(Collector *collector, Dataset *dataset, TestDetail detail) {
    *collector = (Collector){.coverage = coverage_sum_new(detail), .dataset = dataset};
    pthread_mutex_init(&collector->lock, NULL);
}

void collector_finish(Collector *collector) {
    Dataset *dataset = collector->dataset;
    if (dataset->profile != NULL)
        profile_finish(dataset->profile);
    if (dataset->sites != NULL)
        site_profile_finish(dataset->sites);
    if (dataset->instrumented != NULL)
        instr_profile_finish(dataset->instrumented);
    if (dataset->counters != NULL)
        counters_finish(dataset->counters);
}

void collector_close(Collector *collector) {
    coverage_sum_free(collector->coverage);
    pthread_mutex_destroy(&collector->lock);
}

/* Takes what `from` holds besides coverage. */
static bool merge_other_kinds(Dataset *into, Dataset from, Error *error) {
    bool ok = true;
#define TAKE(kind, merge)                                                                          \
    if (into->kind == NULL)                                                                        \
        into->kind = from.kind;                                                                    \
    else if (from.kind != NULL)                                                                    \
    ok = merge(into->kind, from.kind, error) && ok
    TAKE(profile, profile_merge);
    TAKE(sites, site_profile_merge);
    TAKE(instrumented, instr_profile_merge);
    TAKE(counters, counters_merge);
#undef TAKE
    return ok;
}

static Intake *intake_of(Sink *sink) {
    return (Intake *)sink;
}

static CoverageSum *destination(const Intake *intake) {
    return intake->staged ? intake->staged : intake->collector->coverage;
}

static void drop_nameless(Fragment *fragment) {
    FunctionCounts *functions = &fragment->records.functions;
    size_t kept = 0;
    VECTOR_EACH (const FunctionCount, function, functions)
        if (function->symbol->size > 0)
            functions->items[kept++] = *function;
        else
            flow_graph_free(function->graph);
    functions->count = kept;
    if (name_str(fragment->path).size == 0)
        records_clear(&fragment->records);
}

static void add_coverage(Sink *sink, Fragment *fragment) {
    Intake *intake = intake_of(sink);
    const Name *test = fragment->test, *path = fragment->path;
    drop_nameless(fragment);
    fragment->built = fragment->built ? fragment->built : intake->written;
    if (name_str(test).size == 0)
        fragment->test = intake->default_test;
    if (intake->collector->finder && intake->folder && !records_empty(&fragment->records))
        fragment->path = source_anchor(intake->collector->finder, intake->folder, path);
    coverage_sum_add(destination(intake), fragment, intake->input);
    fragment->test = test;
    fragment->path = path;
}

static void omit_source(Sink *sink, const Name *path, const char *reason) {
    coverage_sum_omit(destination(intake_of(sink)), path, reason);
}

static bool add_profile(Sink *sink, Profile *profile, Error *error) {
    return merge_other_kinds(&intake_of(sink)->held, (Dataset){.profile = profile}, error);
}

static bool add_sites(Sink *sink, SiteProfile *sites, Error *error) {
    return merge_other_kinds(&intake_of(sink)->held, (Dataset){.sites = sites}, error);
}

static bool add_instrumented(Sink *sink, InstrProfile *instrumented, Error *error) {
    return merge_other_kinds(&intake_of(sink)->held, (Dataset){.instrumented = instrumented},
                             error);
}

static bool add_counters(Sink *sink, Counters *counters, Error *error) {
    return merge_other_kinds(&intake_of(sink)->held, (Dataset){.counters = counters}, error);
}

static void add_test(Sink *sink, const StoredTest *test) {
    VECTOR_PUSH(&intake_of(sink)->collector->dataset->coverage.stored, *test);
    /* Even one that hit nothing is a test. */
    add_coverage(sink, &(Fragment){.test = test->name, .share = SHARE_TEST});
}

Intake intake_open(Collector *collector, size_t input, const Name *default_test, bool revocable) {
    return (Intake){
        .sink = {add_coverage, omit_source, add_profile, add_sites, add_instrumented, add_counters,
                 add_test, collector->coverage->detail},
        .collector = collector,
        .input = input,
        .default_test = default_test,
        .staged = revocable ? coverage_sum_new(collector->coverage->detail) : NULL,
    };
}

bool intake_commit(Intake *intake, Error *error) {
    Collector *collector = intake->collector;
    pthread_mutex_lock(&collector->lock);
    bool ok = merge_other_kinds(collector->dataset, intake->held, error);
    pthread_mutex_unlock(&collector->lock);
    intake->held = (Dataset){0};
    if (ok && intake->staged != NULL)
        coverage_sum_absorb(collector->coverage, intake->staged);
    return ok;
}

void intake_close(Intake *intake) {
    coverage_sum_free(intake->staged);
    dataset_free(&intake->held);
}
