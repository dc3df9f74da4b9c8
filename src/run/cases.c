#include "run/cases.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "read/test_data/secrets.h"
#include "run/identity.h"
#include "run/replacement.h"
#include "run/selection.h"
#include "run/suite.h"
#include "run/test.h"

/* Beside the copies: the names of the files of one program's cases, a line each. */
#define CASES_SUFFIX ".cases"

static const NoticeKind failed_cases = {"failed-case", "test cases failed", "their output is above",
                                        NOTICE_EXPECTED};

typedef struct {
    TestFile file;
    const char *const *words;
    const char *file_name;
    const char *report_part; /* usually NULL */
} Case;

typedef struct {
    Ending ending;
    bool stored, has_notice;
} Outcome;

/* The workers are processes, and share this. */
typedef struct {
    atomic_size_t next;
    atomic_bool failed;
    Error error;
    Outcome outcomes[];
} Progress;

typedef struct {
    const Job *job;
    CaseQuery *query;
    Arena *arena;
    const char *program;
    VECTOR(Case) all;
    VECTOR(Case *) due;
    bool captures; /* so that the output of cases that run at once does not mix */
    Progress *progress;
} Batch;

static Str command_without_selection(const CaseQuery *query, Arena *arena) {
    Str command = list_from_words(query->launch.argv, arena);
    VECTOR_EACH (const char *const, word, &query->kept)
        command = list_join(command, (Str){*word, strlen(*word) + 1}, arena);
    return command;
}

/* A case is the same test whichever filter picked it. */
static TestFile parent_of_cases(const Job *job, const TestFile *whole, Str command, Arena *arena) {
    TestFile parent = *whole;
    parent.name = job->name ? whole->name : STR("");
    parent.command = command;
    test_identify(job, &parent, STR(""), arena);
    if (job->name) /* its runner may know more of it */
        parent.definition = whole->definition;
    return parent;
}

static void describe_case(Case *described, const TestFile *parent, const TestCase *listed,
                          Str selector, const Secrets *secrets, Arena *arena) {
    TestFile *file = &described->file;
    *file = *parent;
    file->case_name = secrets_mask_known(secrets, listed->name, arena);
    file->command = list_join(parent->command, secrets_mask_known(secrets, selector, arena), arena);
    file->flags |= str_ends_with(file->command, selector) ? 0 : TEST_MASKED;
    if (listed->source.size > 0) {
        file->source = listed->source;
        file->line = listed->line;
    }
    /* Its runner has made a test of this very case. */
    if (selector.size == 0 && str_ends_with(parent->name, file->case_name))
        return;
    file->name =
        list_join(list_join(parent->name, STR(CASE_SEPARATOR), arena), file->case_name, arena);
    file->key = key_extend(key_extend(parent->key, listed->name), listed->scope);
    file->definition = key_extend(parent->definition, selector);
}

static void describe_cases(Batch *batch, const TestFile *whole, Launch launch, TestFile *parent) {
    const CaseQuery *query = batch->query;
    Arena *arena = batch->arena;
    Str command = command_without_selection(query, arena);
    *parent = parent_of_cases(batch->job, whole, command, arena);
    Secrets secrets = {0};
    secrets_learn_environment(&secrets);
    Map keys = {0};
    Buffer path = {0};
    bool as_given = query->cases.count == 1 && (batch->job->name || query->indivisible);
    VECTOR_EACH (const TestCase, listed, &query->cases) {
        Case described = {
            .words = as_given
                         ? launch.argv
                         : words_from_list(list_join(command, listed->selector, arena), arena)};
        describe_case(&described, as_given ? whole : parent, listed,
                      as_given ? STR("") : listed->selector, &secrets, arena);
        described.file.flags |= query->indivisible ? TEST_JUDGED_BY_OUTPUT : 0;
        while (map_index(&keys, described.file.key, batch->all.count) != batch->all.count)
            described.file.key = key_extend(described.file.key, STR("again"));
        test_file_path(&path, STR(""), &described.file);
        described.file_name = arena_copy(arena, path_base_name(buffer_str(&path))).data;
        if (query->report && !as_given)
            described.report_part =
                arena_format(arena, "%s/part-%zu", query->scratch.folder, batch->all.count).data;
        VECTOR_PUSH(&batch->all, described);
    }
    buffer_free(&path);
    map_free(&keys);
    secrets_free(&secrets);
}

/* A fixture, and a test that its runner has asked about already, run in full. */
static void choose_cases(Batch *batch, const TestFile *whole, bool decided) {
    const Job *job = batch->job;
    bool all = whole->fixtures_needed.size + whole->fixtures_set_up.size +
                   whole->fixtures_cleaned_up.size >
               0;
    VECTOR_EACH (Case, described, &batch->all)
        if ((decided && described->file.key == whole->key) || all ||
            test_must_run(job, &described->file))
            VECTOR_PUSH(&batch->due, described);
        else if (job->suite)
            suite_keep(job, described->file.key);
}

static void pass_on(int captured, int stream) {
    if (captured == 0)
        return;
    char bytes[BUFSIZ];
    ssize_t size;
    for (off_t at = 0; (size = pread(captured, bytes, sizeof bytes, at)) > 0; at += size)
        write_fully(stream, (Str){bytes, (size_t)size});
    close(captured);
}

static int open_capture(const Batch *batch, Arena *arena) {
    char *path = (char *)arena_format(arena, "%s/XXXXXX", batch->query->scratch.folder).data;
    int capture = mkostemp(path, O_CLOEXEC | O_APPEND);
    unlink(path);
    return GREATER(capture, 0);
}

static bool run_case(const Batch *batch, Store *store, Case *described, Outcome *outcome,
                     Error *error) {
    Arena arena = {0};
    TestFile file = described->file;
    Launch launch = {batch->program, described->words, .output = 0};
    Variable part;
    if (described->report_part) {
        part = batch->query->framework->ask_for_part(described->report_part, &arena);
        launch.variables = &part;
        launch.variable_count = 1;
    }
    if (batch->captures) {
        launch.output = open_capture(batch, &arena);
        launch.errors = open_capture(batch, &arena);
    }
    outcome->stored = test_run(batch->job, store, &file, launch, &outcome->ending, &arena, error);
    outcome->has_notice = file.loss.size + file.idleness.size > 0;
    if (batch->captures) {
        int lock = folder_lock(batch->query->scratch.folder);
        pass_on(launch.output, STDOUT_FILENO);
        pass_on(launch.errors, STDERR_FILENO);
        close(lock);
    }
    test_file_free(&file);
    arena_free(&arena);
    return outcome->stored;
}

static void work(void *context) {
    const Batch *batch = context;
    Progress *progress = batch->progress;
    Store store = {.folder = batch->job->output};
    Error error;
    for (size_t index; !progress->failed && !batch->job->launcher->interrupted &&
                       (index = progress->next++) < batch->due.count;)
        if (!run_case(batch, &store, batch->due.items[index], &progress->outcomes[index], &error) &&
            !atomic_exchange(&progress->failed, true))
            progress->error = error;
    store_close(&store);
}

static const char *stored_path(const Batch *batch, const char *file_name) {
    return arena_format(batch->arena, "%s/%s", batch->job->output, file_name).data;
}

/* A case that an interruption kept from running must not count with the data of an earlier run. */
static bool review_outcomes(const Batch *batch, Ending *ending, Error *error) {
    const Job *job = batch->job;
    Store store = {.folder = job->output};
    bool ok = !batch->progress->failed || FAIL(error, "%s", batch->progress->error.message);
    for (size_t i = 0; i < batch->due.count && ok; i++) {
        const Outcome *outcome = &batch->progress->outcomes[i];
        TestFile file = batch->due.items[i]->file;
        *ending = ending->code == 0 ? outcome->ending : *ending;
        notices_add(job->notices, &failed_cases, outcome->ending.code != 0, "%.*s",
                    STR_SHOWN(file.name));
        if (!outcome->stored) {
            file.verdict = VERDICT_KILLED;
            file.loss = STR("the run was interrupted before its end");
            ending->code = ending->code == 0 ? EXIT_FAILURE : ending->code;
            ok = job->suite || store_put(&store, &file, error);
        } else if (outcome->has_notice && !job->suite) {
            test_file_load(stored_path(batch, batch->due.items[i]->file_name), batch->arena, &file);
        }
        if (!job->suite)
            test_file_notices(&file, job->notices);
        test_file_free(&file);
    }
    store_close(&store);
    return ok;
}

static bool run_due_cases(Batch *batch, Ending *ending, Error *error) {
    size_t size = sizeof(Progress) + batch->due.count * sizeof(Outcome);
    batch->progress = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (batch->progress == MAP_FAILED)
        out_of_memory();
    size_t workers = LESSER(batch->job->jobs, batch->due.count);
    batch->captures = workers > 1;
    launcher_run_workers(batch->job->launcher, workers, work, batch);
    bool ok = review_outcomes(batch, ending, error);
    munmap(batch->progress, size);
    return ok;
}

static bool join_report(const Batch *batch, Error *error) {
    TextList parts = {0};
    VECTOR_EACH (const Case, described, &batch->all)
        if (described->report_part)
            VECTOR_PUSH(&parts, described->report_part);
    bool ok = parts.count == 0 || is_dry_run(batch->job) ||
              batch->query->framework->join_report(batch->query->report, &parts, error);
    VECTOR_FREE(&parts);
    return ok;
}

static const char *list_path(Buffer *out, const Job *job, const TestFile *parent) {
    return copy_path(out, str_from(job->output), parent->name, parent->key, CASES_SUFFIX);
}

/* Deletes the listed files that are not current, or with `keeps_others` adds them to `current`. */
static bool review_list(const Job *job, const char *path, Buffer *current, bool keeps_others) {
    Buffer earlier = {0}, file = {0};
    Map names = {0};
    Error ignored;
    for (Str name, rest = buffer_str(current); str_next_line(&rest, &name);)
        map_set(&names, str_hash(name), 0);
    bool found = file_read(path, LIMIT_WHOLE_INPUT_BYTES, &earlier, &ignored);
    for (Str name, rest = buffer_str(&earlier); found && str_next_line(&rest, &name);) {
        if (map_has(&names, str_hash(name)) || !str_equal(name, path_base_name(name)) ||
            !str_ends_with(name, STR(TEST_DATA_SUFFIX)))
            continue;
        if (keeps_others) {
            buffer_format(current, "%.*s\n", (int)name.size, name.data);
            continue;
        }
        unlink(path_normalise(&file, str_from(job->output), name).data);
        retire_other_runs(job, path_base_name(buffer_str(&file)).data);
    }
    buffer_free(&earlier);
    buffer_free(&file);
    map_free(&names);
    return found;
}

void cases_retire(const Job *job, const TestFile *whole) {
    Buffer path = {0};
    if (review_list(job, list_path(&path, job, whole), &(Buffer){0}, false))
        unlink(path.data);
    buffer_free(&path);
}

/* Outside a suite, a run of all cases is the whole truth about its program. */
static bool retire_earlier_data(const Batch *batch, const TestFile *whole, const TestFile *parent,
                                Error *error) {
    const Job *job = batch->job;
    Buffer path = {0}, current = {0};
    VECTOR_EACH (const Case, described, &batch->all) {
        buffer_format(&current, "%s\n", described->file_name);
        retire_other_runs(job, described->file_name);
    }
    if (batch->all.items[0].file.key != whole->key) {
        unlink(test_file_path(&path, str_from(job->output), whole));
        retire_other_runs(job, path_base_name(buffer_str(&path)).data);
    }
    review_list(job, list_path(&path, job, parent), &current, batch->query->selects);
    bool ok = output_replace(path.data, buffer_str(&current), error);
    if (!batch->query->selects)
        store_sweep(job->output);
    buffer_free(&path);
    buffer_free(&current);
    return ok;
}

bool cases_run(const Job *job, const TestFile *whole, Launch launch, bool decided, CaseQuery *query,
               Ending *ending, Error *error) {
    Batch batch = {job, query, &query->scratch.arena, launch.program, .captures = false};
    TestFile parent;
    describe_cases(&batch, whole, launch, &parent);
    if (!job->suite && batch.all.count > 0)
        notice_other_variables(job, &batch.all.items[0].file, batch.arena);
    choose_cases(&batch, whole, decided);
    bool ok = run_due_cases(&batch, ending, error) && join_report(&batch, error) &&
              (job->suite || retire_earlier_data(&batch, whole, &parent, error));
    VECTOR_FREE(&batch.all);
    VECTOR_FREE(&batch.due);
    return ok;
}
