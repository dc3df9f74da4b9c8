#include "read/llvm/session.h"

#include "base/file.h"
#include "base/parallel.h"
#include "read/formats.h"
#include "read/llvm/catalogue.h"
#include "read/llvm/tools.h"

static const NoticeKind skipped_program = {"skipped-program",
                                           "programs could not be read, and were skipped",
                                           "build them again", NOTICE_FAILS_GATES};

typedef struct {
    LlvmRuns runs;
    pthread_mutex_t lock; /* for the next three */
    LlvmPrograms programs;
    Map seen;       /* by path and by identity */
    TextList batch; /* profiles that wait for the tools */
    TextList paths; /* of the programs that were there from the start */
    bool needs_tools;
} Session;

static Session *session_of(const Reading *reading) {
    return reading_state(reading, &llvm_profile_data_format);
}

static bool is_new(Session *session, uint64_t key) {
    size_t next = session->seen.count;
    return map_index(&session->seen, key, next) == next;
}

void *llvm_session_open(const Reading *reading, const FoundPrograms *programs) {
    Session *session = allocate_zeroed(1, sizeof *session);
    runs_open(&session->runs);
    pthread_mutex_init(&session->lock, NULL);
    session->needs_tools = reading->options->llvm_cov_tool || reading->options->llvm_profdata_tool;
    VECTOR_EACH (const FoundProgram, found, programs) {
        uint64_t identity = file_identity(found->path->text);
        if (identity != 0 && !is_new(session, identity))
            continue;
        VECTOR_PUSH(&session->programs, (LlvmProgram){.path = found->path, .named = found->named});
        VECTOR_PUSH(&session->paths, found->path->text);
        /* Other systems' programs are for the tools too. */
        MappingVersion version = llvm_program_probe(found->path->text, found->named);
        session->needs_tools |=
            version == MAPPING_UNKNOWN ||
            (version == MAPPING_NONE && identity != 0 && !is_elf_file(found->path->text));
    }
    return session;
}

bool llvm_session_has_programs(const Reading *reading) {
    return session_of(reading) && session_of(reading)->paths.count > 0;
}

bool llvm_session_needs_tools(const Reading *reading) {
    return session_of(reading) && session_of(reading)->needs_tools;
}

void llvm_session_add_program(const Reading *reading, const Name *path) {
    Session *session = session_of(reading);
    pthread_mutex_lock(&session->lock);
    if (is_new(session, name_key(path)) && llvm_program_probe(path->text, false) == MAPPING_KNOWN &&
        is_new(session, file_identity(path->text)))
        VECTOR_PUSH(&session->programs, (LlvmProgram){.path = path});
    pthread_mutex_unlock(&session->lock);
}

void llvm_session_add_profiles(const Reading *reading, const LlvmProfiles *profiles,
                               const Name *test) {
    /* The note's path has any secret in the name masked. */
    const Name *file = reading->note && reading->note->path
                           ? reading->note->path
                           : name_intern(reading->names, str_from(input_name(reading->input)));
    VECTOR_EACH (const LlvmProfile, profile, profiles)
        runs_add(&session_of(reading)->runs, profile, file,
                 reading->sink->tests == TESTS_IGNORED ? NULL : test, reading->names);
}

void llvm_session_rename_tests(const Reading *reading, const Map *indices,
                               const Name *const *names) {
    VECTOR_EACH (LlvmRun, run, &session_of(reading)->runs.all) {
        size_t index = run->test ? map_get(indices, name_key(run->test)) : MAP_ABSENT;
        run->test = index == MAP_ABSENT ? run->test : names[index];
    }
}

/* One run of llvm-cov for all is far faster, and finds MC/DC pairs across runs. It cannot keep
 * tests apart or skip one bad input. */
bool llvm_session_use_tools(Reading *reading, Str bytes, Error *error) {
    Session *session = session_of(reading);
    const char *path = input_plain_path(reading->input);
    if (!path || reading->sink->tests != TESTS_IGNORED || reading->options->keep_going)
        return llvm_tools_read_bytes(reading, bytes, &session->paths, error);
    pthread_mutex_lock(&session->lock);
    VECTOR_PUSH(&session->batch, name_intern(reading->names, str_from(path))->text);
    pthread_mutex_unlock(&session->lock);
    return true;
}

typedef struct {
    LlvmPrograms *programs;
    const Reading *reading;
} Opening;

static bool open_program(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    const Opening *opening = context;
    LlvmProgram *program = &opening->programs->items[index];
    if (llvm_program_open(program, opening->reading->names, error))
        return true;
    notices_add(opening->reading->notices, &skipped_program, opening->reading->options->keep_going,
                "%s", error->message);
    llvm_program_close(program);
    *program = (LlvmProgram){.path = program->path, .named = true};
    return opening->reading->options->keep_going;
}

static int compare_programs(const void *a, const void *b) {
    return name_compare(((const LlvmProgram *)a)->path, ((const LlvmProgram *)b)->path);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_natively(Session *session, const Reading *reading, Error *error) {
    VECTOR_SORT(&session->programs, compare_programs);
    Opening opening = {&session->programs, reading};
    Catalogue catalogue = {0};
    bool ok = parallel_for((Workers){.jobs = reading->jobs}, NULL, session->programs.count,
                           open_program, &opening, error) &&
              catalogue_build(&catalogue, &session->programs, &session->runs, reading, error) &&
              catalogue_deliver(&catalogue, &session->runs, reading, error);
    catalogue_free(&catalogue);
    return ok;
}

bool llvm_session_close(void *state, Reading *reading, bool finish, Error *error) {
    Session *session = state;
    VECTOR_SORT(&session->batch, compare_texts);
    bool ok = finish &&
              ((session->runs.all.count == 0 && session->programs.count == session->paths.count) ||
               read_natively(session, reading, error)) &&
              (session->batch.count == 0 ||
               llvm_tools_read_files(reading, &session->batch, &session->paths, error));
    VECTOR_EACH (LlvmProgram, program, &session->programs)
        llvm_program_close(program);
    runs_free(&session->runs);
    VECTOR_FREE(&session->programs);
    VECTOR_FREE(&session->batch);
    VECTOR_FREE(&session->paths);
    map_free(&session->seen);
    pthread_mutex_destroy(&session->lock);
    free(session);
    return ok;
}
