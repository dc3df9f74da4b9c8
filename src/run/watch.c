#include "run/watch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/output.h"
#include "run/watcher/log.h"

#define LIBRARY_FILE "covlap-watcher.so"
#define LOG_FILE "/processes"
/* For those whom the library hinders after all. */
#define NO_WATCH_VARIABLE "COVLAP_NO_PRELOAD"

static bool is_foreign(const char *program) {
    enum { MACHINE = offsetof(Elf32_Ehdr, e_machine) };
    char head[MACHINE + sizeof(Elf32_Half)];
    int file = open(program, O_RDONLY | O_CLOEXEC);
    bool is_elf = file >= 0 && read(file, head, sizeof head) == sizeof head &&
                  memcmp(head, ELFMAG, SELFMAG) == 0;
    if (file >= 0)
        close(file);
    return strstr(program, "/qemu-") ||
           (is_elf &&
            (head[EI_CLASS] != watcher_library.data[EI_CLASS] ||
             memcmp(head + MACHINE, watcher_library.data + MACHINE, sizeof(Elf32_Half)) != 0));
}

static bool create(const char *path, Str bytes, mode_t mode) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool ok = file >= 0 && fchmod(file, mode) == 0 && write_fully(file, bytes);
    return file >= 0 && close(file) == 0 && ok;
}

void watch_install(const char *folder, Arena *arena) {
    struct statvfs system;
    if (!strpbrk(folder, " :$") && statvfs(folder, &system) == 0 && !(system.f_flag & ST_NOEXEC) &&
        create(arena_format(arena, "%s/" LIBRARY_FILE, folder).data, watcher_library, 0755))
        (void)!symlink(LIBRARY_FILE, arena_format(arena, "%s" WATCHER_FILE, folder).data);
}

void watch_prepare(const char *suite, const char *folder, const Launch *launch,
                   Variables *variables, Arena *arena) {
    const char *program =
        launch->program ? launch->program : program_find(arena, launch->argv[0], getenv("PATH"));
    if (getenv(NO_WATCH_VARIABLE) || !program || is_foreign(program))
        return;
    if (!suite)
        watch_install(folder, arena);
    const char *library = arena_format(arena, "%s" WATCHER_FILE, suite ? suite : folder).data;
    const char *log = arena_format(arena, "%s" LOG_FILE, folder).data, *own = getenv("LD_PRELOAD");
    if (!is_regular_file(library) || !create(log, STR(""), 0666))
        return;
    VECTOR_PUSH(variables, (Variable){WATCH_LOG_VARIABLE, log});
    if (!own || !strstr(own, WATCHER_FILE)) /* else a test runs covlap */
        VECTOR_PUSH(variables,
                    (Variable){"LD_PRELOAD", own && own[0]
                                                 ? arena_format(arena, "%s:%s", own, library).data
                                                 : library});
}

/* A process while it runs one program. */
typedef struct {
    char kind;
    uint64_t pid;
    Str paths;
    bool replaced; /* by exec; or it ended, and its id was used again */
    size_t before; /* the index of what had its id until then, or MAP_ABSENT */
} Process;

/* What a program or library does with its counts. */
enum {
    COUNTS = 1,
    WRITES_WHEN_IT_LIKES = 2, /* it calls for them to be written, or does so all the time */
    DROPS_AT_EXEC = 4,        /* it calls fork or exec, and nothing writes them before exec */
};

typedef struct {
    TestFile *test;
    const char *folder;
    Arena *arena;
    VECTOR(Process) processes;
    Map process_by_pid, seen, instrumentation;
} Review;

static size_t probe(const char *path) {
    ElfFile elf = {0};
    Error ignored;
    Str symbols = {0}, imports = {0}, counters = {0};
    if (is_elf_file(path) && elf_file_open(&elf, path, &ignored)) {
        elf_file_section(&elf, ".strtab", &symbols, &ignored);
        elf_file_section(&elf, ".dynstr", &imports, &ignored);
        elf_file_section(&elf, "__llvm_prf_cnts", &counters, &ignored);
    }
    bool by_gcc = str_contains(symbols, STR("__gcov_init\0"));
    bool dumps_at_exec = str_contains(symbols, STR("__gcov_exec"));
    /* libgcov's own exec functions need __gcov_dump too. */
    bool dumps = by_gcc ? str_contains(symbols, STR("__gcov_dump\0")) && !dumps_at_exec
                        : counters.size > 0 && counts_are_continuous();
    bool counts = by_gcc || counters.size > 0 || str_contains(symbols, STR("llvm_gcov_init\0"));
    bool drops = (by_gcc ? !dumps_at_exec : counters.size > 0) &&
                 (str_contains(imports, STR("fork\0")) || str_contains(imports, STR("execl")) ||
                  str_contains(imports, STR("execv")));
    elf_file_close(&elf);
    return (counts ? COUNTS : 0) | (dumps ? WRITES_WHEN_IT_LIKES : 0) | (drops ? DROPS_AT_EXEC : 0);
}

/* All that any of the files does. */
static size_t instrumentation_of(Review *review, Str paths) {
    size_t all = 0;
    for (Str path; str_next_field(&paths, '\0', &path);) {
        if (!map_has(&review->instrumentation, str_hash(path)))
            map_set(&review->instrumentation, str_hash(path), probe(path.data));
        all |= map_get(&review->instrumentation, str_hash(path));
    }
    return all;
}

static void add_programs(Review *review, Str paths) {
    for (Str path; review->test->profiles.count > 0 && str_next_field(&paths, '\0', &path);) {
        size_t next = review->seen.count;
        if (map_index(&review->seen, str_hash(path), next) == next)
            counts_add_program(review->test, path.data, review->arena);
    }
}

static bool next_record(Str *rest, Process *record) {
    size_t end = str_find(*rest, STR("\0\0"));
    Str head;
    if (end == STR_NOT_FOUND)
        return false;
    record->paths = str_take(*rest, end + 1);
    *rest = str_drop(*rest, end + 2);
    str_next_field(&record->paths, '\0', &head);
    record->kind = head.data[0];
    return str_to_u64(str_drop(head, 1), &record->pid) && record->pid <= INT32_MAX;
}

static void read_log(Review *review, Str log) {
    for (Process record = {0}; next_record(&log, &record);) {
        if (record.kind == WATCH_UNSET) {
            if (instrumentation_of(review, record.paths) & COUNTS)
                counts_note_loss(review->test, review->arena,
                                 "%s was started without GCOV_PREFIX and LLVM_PROFILE_FILE",
                                 record.paths.data);
            continue;
        }
        add_programs(review, record.paths);
        Process *all = review->processes.items;
        size_t count = review->processes.count;
        size_t index = record.before = map_get(&review->process_by_pid, record.pid);
        if (record.kind == WATCH_EXITED) {
            for (bool in_vain = true; index < count && in_vain; index = all[index].before) {
                in_vain = all[index].kind == WATCH_EXECUTES;
                all[index].kind = WATCH_EXITED;
            }
            continue;
        }
        if (index < count)
            all[index].replaced = true;
        map_set(&review->process_by_pid, record.pid, count);
        VECTOR_PUSH(&review->processes, record);
    }
}

/* One that has ended, and that its parent has not waited for, has no program any more. */
static bool is_running(const Review *review, const Process *process) {
    char byte;
    return readlink(arena_format(review->arena, "/proc/%" PRIu64 "/exe", process->pid).data, &byte,
                    1) > 0 ||
           errno == EACCES;
}

/* How it lost its counts, or NULL. A run without covlap would have lost them too. */
static const char *find_loss(const Review *review, const Process *process, size_t instrumentation) {
    if (instrumentation & WRITES_WHEN_IT_LIKES || process->kind == WATCH_EXECUTES)
        return NULL;
    if (process->replaced)
        return instrumentation & DROPS_AT_EXEC ? "called exec, and lost what it had run until then"
                                               : NULL;
    return counts_has_profile_of(review->folder, process->pid)
               ? NULL
               : "crashed, was killed, called _exit or gave up its rights";
}

static void note_losses(Review *review) {
    TestFile *test = review->test;
    test->flags |= TEST_ALL_EXITED;
    VECTOR_EACH (const Process, process, &review->processes) {
        size_t instrumentation =
            process->kind == WATCH_EXITED ? 0 : instrumentation_of(review, process->paths);
        /* A program that did start has a record of its own. */
        if (!(instrumentation & COUNTS) || (process->kind == WATCH_EXECUTES && process->replaced))
            continue;
        test->flags &= ~(uint64_t)TEST_ALL_EXITED;
        const char *how;
        if (!process->replaced && is_running(review, process)) {
            counts_note_loss(test, review->arena, "%s was still running at the end",
                             process->paths.data);
        } else if (test->loss.size == 0 && (how = find_loss(review, process, instrumentation))) {
            counts_note_loss(test, review->arena, "a process of %s %s", process->paths.data, how);
            test->flags |= TEST_LOST_IN_CHILD;
        }
    }
}

bool watch_review(TestFile *test, const char *folder, Arena *arena) {
    Review review = {test, folder, arena, .processes = {0}};
    Buffer log = {0};
    Error ignored;
    bool watched = file_read(arena_format(arena, "%s" LOG_FILE, folder).data,
                             LIMIT_WHOLE_INPUT_BYTES, &log, &ignored) &&
                   log.size > 0;
    if (watched) {
        read_log(&review, buffer_str(&log));
        note_losses(&review);
    }
    VECTOR_FREE(&review.processes);
    map_free(&review.process_by_pid);
    map_free(&review.seen);
    map_free(&review.instrumentation);
    buffer_free(&log);
    return watched;
}
