#include "cli/load.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/load_runs.h"
#include "merge/assemble.h"
#include "merge/collector.h"
#include "model/invariants.h"
#include "read/discover.h"

#include "read/registry.h"

static const NoticeKind skipped_input = {"skipped-input",
                                         "malformed inputs were skipped, all of each",
                                         "write them again", NOTICE_FAILS_GATES};
static const NoticeKind empty_input = {"empty-input", "inputs are empty",
                                       "check the step that should have written them",
                                       NOTICE_FAILS_GATES};
static const NoticeKind passed_over = {
    "passed-over", "other inputs in a build tree were passed over, so that nothing counts twice",
    "name one on the command line to read it too", NOTICE_EXPECTED};
static const NoticeKind never_ran = {
    "never-ran", "no object has counters (.gcda), so every count is 0",
    "run the tests first, or name the GCOV_PREFIX folder too", NOTICE_EXPECTED};

typedef struct {
    Run *run;
    const LoadPlan *plan;
    const InputFormat *forced_format;
    FoundInputs found;
    FoundPrograms programs;
    ReadOptions options;
    JointStates joint;
    Collector collector;
    InputNote *notes; /* for each of `found`; the path is NULL for a file that was no input */
} Loader;

static bool refuse_format(const Input *input, Str head, Error *error) {
    if (!input_check_encoding(input, str_take(head, str_find_byte(head, '\n')), error))
        return false;
    Buffer names = {0};
    input_formats_list_names(&names);
    error_set(error, "%s:1: not a format that covlap recognises; --input-format takes %s",
              input_name(input), buffer_text(&names));
    buffer_free(&names);
    return false;
}

static void leave_out(const Reading *reading, const NoticeKind *kind, const char *why) {
    reading->note->outcome = INPUT_LEFT_OUT;
    reading->note->detail = name_intern(reading->names, str_from(why));
    notices_add(reading->notices, kind, 1, "%s", input_name(reading->input));
}

static bool read_stream(const Loader *loader, const FoundInput *found, Reading *reading,
                        Error *error) {
    Str head = input_peek(reading->input, FORMAT_HEAD_BYTES);
    bool searched = found->how == FOUND_SEARCHED || found->how == FOUND_BESIDE_COMPILED;
    if (head.size < FORMAT_HEAD_BYTES && str_trim(head).size == 0 &&
        found->how != FOUND_BESIDE_COMPILED) {
        leave_out(reading, &empty_input, "empty");
        return true;
    }
    const InputFormat *format = found->format                        ? found->format
                                : loader->forced_format && !searched ? loader->forced_format
                                                                     : input_format_of(head);

    if (format == NULL && !searched)
        return refuse_format(reading->input, head, error);
    if (format == NULL || (loader->forced_format && searched && format != loader->forced_format)) {
        reading->note->path = NULL;
        return true;
    }
    reading->note->format = format->name;

    if (found->how != FOUND_BESIDE_COMPILED)
        return format->read(reading, error);
    leave_out(reading, &passed_over, "lies in a build tree");
    return true;
}

static const Name *default_test(const Loader *loader, const FoundInput *found) {
    if (found->run == NULL)
        return NULL;
    if (loader->plan->test_name != NULL || loader->plan->tests == TESTS_AS_WRITTEN)
        return name_intern(loader->run->names, str_from(loader->plan->test_name));
    return found->run;
}

/* A report is at least as old as its build. One that was copied or unpacked along with its sources
 * may be a moment older than some of them, which is no edit. */
static uint64_t time_written(const Input *input) {
    const uint64_t second = 1000000000;
    uint64_t modified = input_modified(input);
    return modified == 0 ? 0 : modified + second;
}

static bool read_input(Loader *loader, size_t index, unsigned worker, Notices *notices,
                       Error *error) {
    const FoundInput *found = &loader->found.items[index];
    Input *input = input_open(found->path->text, error);
    if (input == NULL)
        return false;
    Intake intake = intake_open(&loader->collector, index, default_test(loader, found),
                                loader->plan->keep_going);
    intake.folder = source_folder_of(loader->run->finder, found->path);
    intake.written = time_written(input);
    Reading reading = {.input = input,
                       .options = &loader->options,
                       .test = intake.default_test,
                       .joint = &loader->joint,
                       .names = loader->run->names,
                       .notices = notices,
                       .sink = &intake.sink,
                       .counters_path = found->counters ? found->counters->text : NULL,
                       .note = &loader->notes[index]};
    if (loader->plan->tests == TESTS_IGNORED) {
        reading.jobs = (unsigned)(loader->run->workers.jobs / loader->found.count);
        reading.stagger = (double)worker / loader->run->workers.jobs;
    }
    bool ok = read_stream(loader, found, &reading, error);
    ok = input_check(input, error) && ok;
    if (ok && !intake_commit(&intake, error))
        ok = FAIL(error, "%s: %s", input_name(input), error->message);
    intake_close(&intake);
    input_close(input);
    return ok;
}

static Reading joint_reading(Loader *loader, Sink *sink, InputNote *note) {
    const Run *run = loader->run;
    return (Reading){.options = &loader->options,
                     .names = run->names,
                     .notices = run->notices,
                     .sink = sink,
                     .joint = &loader->joint,
                     .note = note,
                     .jobs = run->workers.jobs};
}

static void open_joint_steps(Loader *loader) {
    Reading reading = joint_reading(loader, NULL, NULL);
    const InputFormat *format;
    for (size_t i = 0; (format = input_format_at(i)) != NULL; i++)
        if (format->joint)
            VECTOR_PUSH(&loader->joint,
                        (JointState){format, format->joint->open(&reading, &loader->programs)});
}

/* The last first, since a format may hold others that come before it in the registry. */
static bool close_joint_steps(Loader *loader, bool ok) {
    Intake intake = intake_open(&loader->collector, loader->found.count, NULL, false);
    InputNote note = {0};
    Reading reading = joint_reading(loader, &intake.sink, &note);
    for (size_t i = loader->joint.count; i-- > 0;) {
        const JointState *joint = &loader->joint.items[i];
        ok = joint->format->joint->close(joint->state, &reading, ok, &loader->run->error) && ok;
    }
    intake_close(&intake);
    VECTOR_FREE(&loader->joint);
    return ok;
}

static bool load_input(void *context, size_t index, unsigned worker, Error *error) {
    Loader *loader = context;
    Run *run = loader->run;
    InputNote *note = &loader->notes[index];
    const FoundInput *found = &loader->found.items[index];
    *note = (InputNote){.path = found->path};
    if (found->left_out != NULL) {
        note->outcome = INPUT_LEFT_OUT;
        note->detail = name_intern(run->names, str_from(found->left_out));
        return true;
    }

    Notices *notices = notices_new(); /* those of an input that fails would only mislead */
    bool ok = read_input(loader, index, worker, notices, error);
    if (ok)
        notices_absorb(run->notices, notices);
    notices_free(notices);
    if (ok)
        return true;
    if (found->how == FOUND_BESIDE_COMPILED) {
        note->path = NULL;
        return true;
    }
    if (!loader->plan->keep_going)
        return false;
    *note = (InputNote){found->path, note->format, INPUT_SKIPPED_BAD,
                        name_intern(run->names, str_from(error->message))};
    notices_add(run->notices, &skipped_input, 1, "%s", error->message);
    return true;
}

static int order_notes(const void *left, const void *right) {
    const InputNote *a = left, *b = right;
    int order = name_compare(a->path, b->path);
    order = order != 0 ? order : ORDER_OF(a->outcome, b->outcome);
    return order != 0 ? order : name_compare(a->detail, b->detail);
}

static void notice_if_nothing_ran(const Loader *loader, const Dataset *dataset) {
    size_t unrun = 0;
    const InputNote *example = NULL;
    VECTOR_EACH (const InputNote, note, &dataset->inputs) {
        if (note->outcome == INPUT_READ || note->outcome == INPUT_STALE)
            return;
        if (note->outcome == INPUT_UNRUN && unrun++ == 0)
            example = note;
    }
    if (example != NULL && !loader->plan->read.ignore_counters)
        notices_add(loader->run->notices, &never_ran, unrun, "%s", example->path->text);
}

static bool read_all(Loader *loader, Dataset *dataset) {
    Run *run = loader->run;
    open_joint_steps(loader);
    loader->notes = allocate_zeroed(loader->found.count, sizeof(InputNote));
    bool ok =
        parallel_for(run->workers, "reading", loader->found.count, load_input, loader, &run->error);
    ok = close_joint_steps(loader, ok);
    for (size_t i = 0; i < loader->found.count; i++)
        if (loader->notes[i].path != NULL)
            VECTOR_PUSH(&dataset->inputs, loader->notes[i]);
    VECTOR_SORT(&dataset->inputs, order_notes);
    if (ok)
        notice_if_nothing_ran(loader, dataset);
    free(loader->notes);

    return ok;
}

static bool holds_data(const Dataset *dataset) {
    return dataset->coverage.files.count > 0 || dataset->profile != NULL ||
           dataset->sites != NULL || dataset->instrumented != NULL || dataset->counters != NULL;
}

static void explain_no_data(Buffer *out, const Dataset *dataset) {
    if (dataset->omitted.count > 0) {
        const OmittedFile *example = dataset->omitted.items;
        while (example < &VECTOR_LAST(&dataset->omitted) &&
               is_system_header(name_str(example->path)))
            example++;
        buffer_format(out, "all %zu source files were left out, such as %s (%s)",
                      dataset->omitted.count, example->path->text, example->reason);
    } else if (dataset->inputs.count > 0) {
        const InputNote *first = dataset->inputs.items;
        buffer_format(out,
                      "none of the %zu input files gave coverage, samples or counters (%s: %s)",
                      dataset->inputs.count, first->path->text,
                      first->detail ? first->detail->text : "no records");
    } else {
        buffer_add_text(out, "looked for ");
        input_formats_list_suffixes(out);
        buffer_add_text(out, "; name the folder of a build with --coverage, after its tests");
    }
}

static bool refuse_no_data(const Dataset *dataset, const char *const *inputs, size_t count,
                           Error *error) {
    enum { MAX_NAMED = 5 };
    Buffer text = {0};
    for (size_t i = 0; i < LESSER(count, MAX_NAMED); i++)
        buffer_format(&text, "%s%s", i > 0 ? ", " : "", inputs[i]);
    buffer_add_text(&text, count > MAX_NAMED ? ", ...: " : ": ");
    explain_no_data(&text, dataset);
    error_set(error, "no data in %s", buffer_text(&text));
    buffer_free(&text);
    return false;
}

bool load_sum(Run *run, const LoadPlan *plan, const char *const *inputs, size_t input_count,
              Dataset *dataset) {
    *dataset = (Dataset){.sources = run->sources};
    Loader loader = {.run = run,
                     .plan = plan,
                     .forced_format = input_format_named(str_from(plan->input_format))};
    loader.options = plan->read;
    loader.options.sources = run->sources;
    loader.options.keep_going = plan->keep_going;
    collector_open(&loader.collector, dataset, plan->tests);
    loader.collector.finder = plan->filter.paths_as_given ? NULL : run->finder;
    Discovery discovery = load_discovery(run, plan);
    Assembly assembly = {&plan->filter, run->finder,  run->root,          run->names,
                         run->notices,  run->workers, plan->needs_sources};
    bool ok = discover_inputs(&discovery, inputs, input_count, &loader.found, &loader.programs,
                              &run->error) &&
              read_all(&loader, dataset) &&
              coverage_assemble(&assembly, loader.collector.coverage, dataset, &run->error) &&
              (plan->allow_empty || holds_data(dataset) ||
               refuse_no_data(dataset, inputs, input_count, &run->error));
    if (ok)
        collector_finish(&loader.collector);
    else
        dataset_free(dataset);
    collector_close(&loader.collector);
    VECTOR_FREE(&loader.found);
    VECTOR_FREE(&loader.programs);
    VECTOR_FREE(&discovery.outputs);
    return ok;
}

/* It takes a pass over everything, so users' builds do it only when asked. */
static void check_invariants(const Dataset *dataset) {
#ifdef __OPTIMIZE__
    if (getenv("COVLAP_CHECK_MODEL") == NULL)
        return;
#endif
    const char *broken = dataset_broken_invariant(dataset);
    if (broken)
        BUG("after loading, %s", broken);
}

bool load_dataset(Run *run, const LoadPlan *plan, const char *const *inputs, size_t input_count,
                  Dataset *dataset) {
    bool ok = load_sum(run, plan, inputs, input_count, dataset) &&
              (!plan->runs || load_runs(run, plan, inputs, input_count, dataset)) &&
              run_check_strict(run);
    if (ok)
        check_invariants(dataset);
    else
        dataset_free(dataset);
    return ok;
}

bool load_operands(Run *run, const LoadPlan *plan, Dataset *dataset) {
    return load_dataset(run, plan, run->arguments->inputs.items, run->arguments->inputs.count,
                        dataset);
}

bool load_require_coverage(Run *run, const Dataset *dataset) {
    if (dataset->coverage.files.count > 0)
        return true;
    if (dataset->instrumented != NULL)
        return FAIL(&run->error, "the inputs hold LLVM counters but no coverage; name the "
                                 "instrumented program, or its folder, with --binary");
    if (dataset->profile != NULL || dataset->sites != NULL)
        return FAIL(&run->error, "the inputs hold samples but no coverage; try 'covlap profile'");
    return FAIL(&run->error, "the inputs hold no coverage%s",
                dataset->counters ? "; try 'covlap counters'" : "");
}
