#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMPLAINT_BYTES = 600, PIPE_BYTES = 1 << 20 };

struct Child {
    pid_t process;
    char *program;
    Input *output;
    FILE *complaints; /* a file, so that the program never blocks on it */
};

int child_spawn(pid_t *process, const char *folder, const char *const *argv, const int streams[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[2], STDERR_FILENO);
    if (streams[0] < 0)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&actions, streams[0], STDIN_FILENO);
    if (folder != NULL)
        posix_spawn_file_actions_addchdir_np(&actions, folder);
    /* covlap ignores these two, and a child would inherit that. */
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int code = posix_spawnp(process, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

Child *child_start(const char *const *argv, const char *name, const char *remedy, Error *error) {
    return child_start_in(NULL, argv, name, remedy, error);
}

Child *child_start_in(const char *folder, const char *const *argv, const char *name,
                      const char *remedy, Error *error) {
    FILE *complaints = tmpfile();
    int ends[2];
    if (complaints == NULL || pipe2(ends, O_CLOEXEC) != 0) {
        error_set_errno(error, "%s: cannot run %s", name, argv[0]);
        if (complaints != NULL)
            fclose(complaints);
        return NULL;
    }
#ifdef F_SETPIPE_SZ
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES); /* the program then rarely waits for the reader */
#endif
    pid_t process;
    int code = child_spawn(&process, folder, argv, (int[]){-1, ends[1], fileno(complaints)});
    close(ends[1]);
    if (code != 0) {
        error_set(error, "%s: cannot run %s: %s; %s", name, argv[0], strerror(code), remedy);
        close(ends[0]);
        fclose(complaints);
        return NULL;
    }
    Child *child = allocate(1, sizeof *child);
    *child = (Child){process, str_duplicate(str_from(argv[0])),
                     input_from_descriptor(ends[0], name), complaints};
    return child;
}

Input *child_output(Child *child) {
    return child->output;
}

void child_complaints(Child *child, Buffer *text) {
    enum { MAX_BYTES = 4096 };
    ssize_t size = pread(fileno(child->complaints), buffer_reserve(text, MAX_BYTES), MAX_BYTES, 0);
    text->size += size > 0 ? (size_t)size : 0;
}

static void describe_failure(Child *child, int status, Error *error) {
    char text[COMPLAINT_BYTES];
    if (fseek(child->complaints, -COMPLAINT_BYTES, SEEK_END) != 0)
        rewind(child->complaints);
    size_t size = fread(text, 1, sizeof text, child->complaints);
    for (size_t i = 0; i < size; i++)
        if (is_space(text[i]))
            text[i] = ' ';
    Str complaint = str_trim((Str){text, size});
    error_set(error, "%s: %s %s %d%s%.*s", input_name(child->output), child->program,
              WIFSIGNALED(status) ? "was killed by signal" : "failed with exit status",
              WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
              complaint.size > 0 ? ": " : "", (int)complaint.size, complaint.data);
}

bool child_finish(Child *child, bool read_ok, Error *error) {
    for (Str unread; read_ok && input_next_bytes(child->output, &unread);)
        continue;
    read_ok = input_check(child->output, error) && read_ok;
    /* A program that has closed its output is ending anyway, and its own status tells more. */
    bool stopped = !read_ok && input_peek(child->output, 1).size > 0;
    if (stopped || !input_check(child->output, error))
        stopped = kill(child->process, SIGKILL) == 0;
    int status = 0;
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR)
        continue;
    bool failed = status != 0 && !(stopped && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    if (failed)
        describe_failure(child, status, error);
    input_close(child->output);
    fclose(child->complaints);
    free(child->program);
    free(child);
    return read_ok && !failed;
}
