/* A process that aborts leaves no trace of the counts that it lost. So each process of a test
 * preloads this library, which logs its start and its exit. It is no part of the covlap program:
 * build-aux/embed-watcher builds it.
 *
 * It must change nothing that a test can see, but for the two variables that getenv keeps. It
 * installs no signal handler, keeps no descriptor open, allocates nothing, and calls only what no
 * sanitizer intercepts. Where the loader could not load it and would say so, as for a 32-bit
 * program or after a chroot, it leaves LD_PRELOAD. */
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "run/watcher/log.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's, and not in musl
 */
#pragma weak _r_debug
__attribute__((weak)) int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
__attribute__((visibility("hidden"))) extern const ElfW(Ehdr) __ehdr_start;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { MAX_PATH_BYTES = 1024, MAX_RECORD_BYTES = 4096, MAX_VARIABLES = 1024 };

typedef int Execute(const char *, char *const *, char *const *);
typedef int Spawn(pid_t *, const char *, const posix_spawn_file_actions_t *,
                  const posix_spawnattr_t *, char *const *, char *const *);

static struct {
    char log[MAX_PATH_BYTES], program[MAX_PATH_BYTES];
    char prefix[MAX_PATH_BYTES], strip[8]; /* GCOV_PREFIX and GCOV_PREFIX_STRIP, at the start */
    char *(*getenv)(const char *);
    Execute *execve, *execvpe;
    Spawn *posix_spawn, *posix_spawnp;
} self;

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static const char *value_in(char *const *variables, const char *name_and_sign) {
    const char *value = NULL;
    for (; variables && *variables && !value; variables++)
        value = after(*variables, name_and_sign);
    return value;
}

/* Copies up to `stop` or the NUL, as far as there is room, and returns the new size. */
static size_t append(char *out, size_t size, size_t room, const char *text, char stop) {
    while (*text && *text != stop && size + 1 < room)
        out[size++] = *text++;
    out[size] = '\0';
    return size;
}

typedef struct {
    char bytes[MAX_RECORD_BYTES];
    size_t size, paths;
} Record;

static void record_start(Record *record, char kind) {
    char digits[24];
    size_t count = 0;
    for (long pid = syscall(SYS_getpid); pid > 0; pid /= 10)
        digits[count++] = (char)('0' + pid % 10);
    record->paths = record->size = 0;
    record->bytes[record->size++] = kind;
    while (count > 0)
        record->bytes[record->size++] = digits[--count];
    record->bytes[record->size++] = '\0';
}

static void record_add(Record *record, const char *path) {
    enum { ROOM = MAX_RECORD_BYTES - 2 };
    size_t size = record->size;
    if (!*path || after(path, "/lib") || after(path, "/bin/") || after(path, "/usr/lib") ||
        after(path, "/usr/bin/") || after(path, "linux-") || size + 1 >= ROOM)
        return;
    long folder = *path == '/' ? 0 : syscall(SYS_getcwd, record->bytes + size, ROOM - size);
    if (folder > 0) {
        size += (size_t)folder;
        record->bytes[size - 1] = '/';
    }
    size = append(record->bytes, size, ROOM, path, '\0');
    if (size + 1 < ROOM) {
        record->size = size + 1;
        record->paths++;
    }
}

static void record_write(Record *record) {
    record->bytes[record->size++] = '\0';
    long log = syscall(SYS_openat, AT_FDCWD, self.log, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log >= 0) {
        syscall(SYS_write, log, record->bytes, record->size);
        syscall(SYS_close, log);
    }
}

/* The place of this library's name in a path, or NULL. */
static const char *find_own_name(const char *path) {
    for (; *path; path++)
        if (after(path, WATCHER_FILE))
            return path;
    return NULL;
}

/* The loader's own list needs no lock, which a fork may have left taken. */
static void log_loaded(char kind) {
    int saved = errno;
    Record record;
    record_start(&record, kind);
    record_add(&record, self.program);
    for (const struct link_map *map = &_r_debug ? _r_debug.r_map : NULL; map; map = map->l_next)
        if (map->l_name && !find_own_name(map->l_name))
            record_add(&record, map->l_name);
    if (self.log[0] && (record.paths > 0 || kind == WATCH_STARTED))
        record_write(&record);
    errno = saved;
}

static void log_program(char kind, const char *path) {
    Record record;
    record_start(&record, kind);
    record_add(&record, path);
    if (self.log[0])
        record_write(&record);
}

static void after_fork(void) {
    log_loaded(WATCH_FORKED);
}

/* Another library's constructor may start a program before this one's has run. */
static void find_originals(void) {
    if (self.posix_spawnp)
        return;
    self.getenv = __extension__(char *(*)(const char *)) dlsym(RTLD_NEXT, "getenv");
    self.execve = __extension__(Execute *) dlsym(RTLD_NEXT, "execve");
    self.execvpe = __extension__(Execute *) dlsym(RTLD_NEXT, "execvpe");
    self.posix_spawn = __extension__(Spawn *) dlsym(RTLD_NEXT, "posix_spawn");
    self.posix_spawnp = __extension__(Spawn *) dlsym(RTLD_NEXT, "posix_spawnp");
}

static void keep_variable(char *out, size_t room, const char *name_and_sign) {
    const char *value = value_in(environ, name_and_sign);
    append(out, 0, room, value ? value : "", '\0');
}

__attribute__((constructor)) static void at_start(void) {
    int saved = errno;
    keep_variable(self.log, sizeof self.log, WATCH_LOG_VARIABLE "=");
    keep_variable(self.prefix, sizeof self.prefix, "GCOV_PREFIX=");
    keep_variable(self.strip, sizeof self.strip, "GCOV_PREFIX_STRIP=");
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", self.program, MAX_PATH_BYTES - 1);
    find_originals();
    if (__register_atfork)
        __register_atfork(NULL, NULL, after_fork, NULL);
    log_loaded(WATCH_STARTED);
    errno = saved;
}

__attribute__((destructor)) static void at_exit(void) {
    log_loaded(WATCH_EXITED);
}

static bool is_allowed(const char *path, int how) {
    return syscall(SYS_faccessat, AT_FDCWD, path, how) == 0;
}

static const char *find_on_path(const char *name, char *found) {
    for (const char *c = name; *c; c++)
        if (*c == '/')
            return name;
    for (const char *rest = value_in(environ, "PATH="); rest && *rest; rest += *rest == ':') {
        size_t size = append(found, 0, MAX_PATH_BYTES, *rest == ':' ? "." : rest, ':');
        append(found, append(found, size, MAX_PATH_BYTES, "/", '\0'), MAX_PATH_BYTES, name, '\0');
        if (is_allowed(found, X_OK))
            return found;
        while (*rest && *rest != ':')
            rest++;
    }
    return name;
}

/* An emulator passes its environment on to a program of another machine. */
static bool is_foreign(const char *path) {
    for (const char *c = path; *c; c++)
        if (after(c, "/qemu-"))
            return true;
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return false;
    ElfW(Ehdr) header;
    bool whole = syscall(SYS_read, file, &header, sizeof header) == sizeof header;
    syscall(SYS_close, file);
    return whole && after((const char *)header.e_ident, ELFMAG) &&
           (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
            header.e_machine != __ehdr_start.e_machine);
}

typedef struct {
    char *variables[MAX_VARIABLES];
    char preload[MAX_RECORD_BYTES];
} Environment;

/* `own` is this library's place in the variable. */
static char *const *without_library(char *const *variables, const char *start, const char *end,
                                    const char *own, Environment *room) {
    size_t count = 0;
    for (; variables[count] && count + 1 < MAX_VARIABLES; count++) {
        room->variables[count] = variables[count];
        if (after(variables[count], "LD_PRELOAD=") != own)
            continue;
        size_t size = append(room->preload, 0, MAX_RECORD_BYTES, variables[count], '\0');
        size_t kept = (size_t)(start - variables[count]);
        append(room->preload, kept < size ? kept : size, MAX_RECORD_BYTES, end, '\0');
        room->variables[count] = room->preload;
    }
    room->variables[count] = NULL;
    return variables[count] ? variables : room->variables;
}

/* Whether the program would fail to load this library, which lies from `start` to `end`. */
static bool must_leave(const char *path, const char *preload, const char **start,
                       const char **end) {
    char library[MAX_PATH_BYTES];
    *start = preload ? find_own_name(preload) : NULL;
    if (!*start)
        return false;
    *end = after(*start, WATCHER_FILE);
    while (*start > preload && (*start)[-1] != ':' && (*start)[-1] != ' ')
        --*start;
    size_t size = append(library, 0, MAX_PATH_BYTES, *start, '\0');
    library[(size_t)(*end - *start) < size ? (size_t)(*end - *start) : size] = '\0';
    return !is_allowed(library, R_OK) || is_foreign(path);
}

/* One way to start a program, with all its arguments. */
typedef struct {
    Execute *execute; /* or else: */
    Spawn *spawn;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    const char *name;
    char *const *argv;
    bool searches;
} Start;

static int call_original(const Start *start, char *const *variables) {
    if (!start->execute && !start->spawn) {
        errno = ENOSYS;
        return -1;
    }
    return start->execute ? start->execute(start->name, start->argv, variables)
                          : start->spawn(start->pid, start->name, start->actions, start->attributes,
                                         start->argv, variables);
}

/* Only this rare way needs much of the stack. */
__attribute__((noinline)) static int
call_without_library(const Start *start, char *const *variables, const char *from, const char *to) {
    Environment room;
    return call_original(
        start, without_library(variables, from, to, value_in(variables, "LD_PRELOAD="), &room));
}

static int start_program(const Start *start, char *const *variables) {
    int saved = errno;
    char found[MAX_PATH_BYTES];
    const char *from = NULL, *to = NULL;
    const char *path = start->searches ? find_on_path(start->name, found) : start->name;
    bool exists = is_allowed(path, X_OK);
    if (exists &&
        (!value_in(variables, "GCOV_PREFIX=") || !value_in(variables, "LLVM_PROFILE_FILE=")))
        log_program(WATCH_UNSET, path);
    if (exists && start->execute)
        log_program(WATCH_EXECUTES, path);
    bool leaves = exists && must_leave(path, value_in(variables, "LD_PRELOAD="), &from, &to);
    errno = saved;
    return leaves ? call_without_library(start, variables, from, to)
                  : call_original(start, variables);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */
/* GCC's counters ask where to go only at exit, by when a test may have cleared its environment. An
 * allocator can call this before dlsym may be used. */
char *getenv(const char *name) {
    const char *suffix = after(name, "GCOV_PREFIX");
    if (suffix && self.prefix[0] && !value_in(environ, "GCOV_PREFIX=")) {
        const char *rest = after(suffix, "_STRIP");
        if (!*suffix || (rest && !*rest))
            return *suffix ? self.strip : self.prefix;
    }
    if (self.getenv)
        return self.getenv(name);
    for (char **variable = environ; variable && *variable; variable++) {
        const char *rest = after(*variable, name);
        if (rest && *rest == '=')
            return *variable + (rest - *variable) + 1;
    }
    return NULL;
}

int execve(const char *path, char *const argv[], char *const variables[]) {
    find_originals();
    return start_program(&(Start){self.execve, .name = path, .argv = argv}, variables);
}

int execvpe(const char *name, char *const argv[], char *const variables[]) {
    find_originals();
    return start_program(&(Start){self.execvpe, .name = name, .argv = argv, .searches = true},
                         variables);
}

int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

int execvp(const char *name, char *const argv[]) {
    return execvpe(name, argv, environ);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const variables[]) {
    find_originals();
    return start_program(
        &(Start){NULL, self.posix_spawn, pid, actions, attributes, path, argv, false}, variables);
}

int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const variables[]) {
    find_originals();
    return start_program(
        &(Start){NULL, self.posix_spawnp, pid, actions, attributes, name, argv, true}, variables);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */
