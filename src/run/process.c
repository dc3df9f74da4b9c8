#include "run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/file.h"
#include "base/output.h"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNAL_BASE = 128 };

static sigset_t awaited_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    return set;
}

static bool asks_to_end(int number) {
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

/* Reaps those that have ended. */
static bool has_children(void) {
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

void launcher_open(Launcher *launcher) {
    *launcher = (Launcher){0};
    sigset_t awaited = awaited_signals();
    pthread_sigmask(SIG_BLOCK, &awaited, &launcher->mask_before);
    const struct sigaction usual = {.sa_handler = SIG_DFL}, ignored = {.sa_handler = SIG_IGN};
    sigaction(SIGCHLD, &usual, &launcher->child_action_before);
    sigaction(SIGPIPE, &ignored, &launcher->pipe_action_before);
    sigaction(SIGXFSZ, &ignored, &launcher->size_action_before);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that what a command leaves behind can be waited for */
#endif
#ifdef M_PERTURB
    mallopt(M_PERTURB, 0); /* Meson asks for it, and means the test */
#endif
}

/* This process's variables, with the launch's. */
static char **environment_of(const Launch *launch, Arena *arena) {
    size_t count = 0;
    while (environ[count])
        count++;
    char **all = ARENA_NEW(arena, char *, count + launch->variable_count + 1);
    memcpy(all, environ, count * sizeof *all);
    for (size_t i = 0; i < launch->variable_count; i++) {
        const Variable *variable = &launch->variables[i];
        size_t size = strlen(variable->name), kept = 0;
        for (size_t k = 0; k < count; k++)
            if (strncmp(all[k], variable->name, size) != 0 || all[k][size] != '=')
                all[kept++] = all[k];
        count = kept;
        if (variable->value)
            all[count++] =
                (char *)arena_format(arena, "%s=%s", variable->name, variable->value).data;
    }
    all[count] = NULL;
    return all;
}

/* It shares covlap's memory, so it makes only system calls, and no handler may run. */
_Noreturn static void become(const Launcher *launcher, const Launch *launch, int failure_pipe) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
#endif
    struct sigaction action;
    for (int number = SIGHUP; number <= SIGTERM; number++)
        if (asks_to_end(number) && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            signal(number, SIG_DFL);
    sigaction(SIGCHLD, &launcher->child_action_before, NULL);
    sigaction(SIGPIPE, &launcher->pipe_action_before, NULL);
    sigaction(SIGXFSZ, &launcher->size_action_before, NULL);
    pthread_sigmask(SIG_SETMASK, &launcher->mask_before, NULL);
    if ((!launch->folder || chdir(launch->folder) == 0) &&
        (launch->output == 0 || dup2(launch->output, STDOUT_FILENO) >= 0) &&
        (launch->errors == 0 || dup2(launch->errors, STDERR_FILENO) >= 0))
        execvp(launch->program ? launch->program : launch->argv[0], (char *const *)launch->argv);
    int cause = errno;
    write_fully(failure_pipe, (Str){(const char *)&cause, sizeof cause});
    _exit(NOT_FOUND);
}

/* fork would copy the map of covlap's memory, which takes as long as a small test. */
static pid_t start(const Launcher *launcher, const Launch *launch, int failure_pipe) {
    Arena arena = {0};
    char **own = environ;
    environ = environment_of(launch, &arena); /* execvp also takes its PATH from there */
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t command = vfork();
    if (command == 0)
        become(launcher, launch, failure_pipe);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    environ = own;
    arena_free(&arena);
    return command;
}

/* A terminal signals the whole process group, so the command has those already. */
static bool came_from_terminal(const siginfo_t *info) {
    return info->si_code > 0 &&
           (info->si_signo == SIGINT || info->si_signo == SIGQUIT || info->si_signo == SIGWINCH);
}

/* Returns the status of the last to end. */
static int await_processes(Launcher *launcher, pid_t *processes, size_t count,
                           const Launch *launch) {
    sigset_t awaited = awaited_signals();
    for (;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            for (size_t i = 0; i < count; i++)
                if (processes[i] == ended)
                    processes[i] = processes[--count];
            if (count == 0)
                return status;
        }
        siginfo_t info;
        bool idles = launch && launch->meanwhile;
        int number = sigtimedwait(&awaited, &info, idles ? &(struct timespec){.tv_sec = 1} : NULL);
        if (number < 0 && errno == EAGAIN && idles)
            launch->meanwhile(launch->context);
        if (number < 0 || number == SIGCHLD)
            continue;
        launcher->interrupted |= asks_to_end(info.si_signo);
        for (size_t i = 0; i < count && !came_from_terminal(&info); i++)
            kill(processes[i], info.si_signo);
    }
}

void launcher_run_workers(Launcher *launcher, size_t count, void (*work)(void *), void *context) {
    pid_t *workers = allocate(count, sizeof *workers);
    size_t started = 0;
    for (pid_t worker; count > 1 && started < count && (worker = fork()) >= 0;) {
        if (worker == 0) {
#ifdef __linux__
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
            work(context);
            _exit(0);
        }
        workers[started++] = worker;
    }
    if (started > 0)
        await_processes(launcher, workers, started, NULL);
    else
        work(context);
    free(workers);
}

/* A server that the test has just told to stop still has its counters to write. */
static bool await_leftovers(void) {
    enum { STEPS = 200, STEP_NS = 5 * 1000 * 1000 };
    for (int step = 0; step < STEPS && has_children(); step++)
        nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
    return !has_children();
}

bool launcher_run(Launcher *launcher, const Launch *launch, Ending *ending, Error *error) {
    *ending = (Ending){.code = CANNOT_EXECUTE};
    bool had_children = has_children(); /* as after `> >(tee log)` in bash */
    int failure[2], cause = 0;
    if (pipe2(failure, O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "cannot run %s", launch->argv[0]);
    pid_t command = start(launcher, launch, failure[1]);
    cause = command < 0 ? errno : 0;
    close(failure[1]);
    bool started = read(failure[0], &cause, sizeof cause) <= 0 && command > 0;
    close(failure[0]);
    int status = command > 0 ? await_processes(launcher, &command, 1, launch) : 0;
    if (!started) {
        ending->code = cause == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
        return FAIL(error, "cannot run %s: %s", launch->argv[0], strerror(cause));
    }
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->code = ending->signal ? SIGNAL_BASE + ending->signal : WEXITSTATUS(status);
    ending->left_processes =
        !had_children && (launch->without_waiting ? has_children() : !await_leftovers());
    return true;
}

void launcher_close(const Launcher *launcher, Ending ending) {
    sigset_t mask = launcher->mask_before;
    if (ending.signal != 0) {
        /* The command has left its own core file. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
#ifdef __linux__
        prctl(PR_SET_DUMPABLE, 0);
#endif
        signal(ending.signal, SIG_DFL);
        sigdelset(&mask, ending.signal);
        raise(ending.signal);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

bool is_option_among(const char *word, const char *options) {
    Str option = str_take(str_from(word), str_find_byte(str_from(word), '='));
    for (Str choice, rest = str_from(options); str_next_field(&rest, ' ', &choice);)
        if (str_equal(option, choice))
            return true;
    return false;
}

const char *covlap_program(Arena *arena) {
    const char *self = file_real_path(arena, "/proc/self/exe");
    return self ? self : "covlap";
}

static const char *absolute_program(Arena *arena, const char *path) {
    if (!is_regular_file(path) || access(path, X_OK) != 0)
        return NULL;
    if (path[0] == '/')
        return path;
    const char *current = file_real_path(arena, ".");
    return current ? arena_format(arena, "%s/%s", current, path).data : NULL;
}

const char *program_find(Arena *arena, const char *word, const char *search) {
    if (strchr(word, '/') != NULL)
        return absolute_program(arena, word);
    const char *found = NULL;
    for (Str folder, rest = str_from(search); !found && str_next_field(&rest, ':', &folder);) {
        folder = folder.size > 0 ? folder : STR(".");
        found = absolute_program(
            arena, arena_format(arena, "%.*s/%s", (int)folder.size, folder.data, word).data);
    }
    return found;
}
