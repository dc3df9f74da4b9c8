/* A file is read again afterwards. A pipe is replaced by another, which a thread empties. */
#include "run/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "read/test_data/format.h"

enum { MAX_LINE_BYTES = 1 << 12, READ_BYTES = 1 << 16 };
enum { READ_END, WRITE_END };

/* Drivers differ in what they forgive, so all that any of them objects to counts as a failure. */
typedef struct {
    Buffer line;
    uint64_t plans, planned, results;
    bool failed, is_irregular;
} Tap;

struct Listener {
    Tap tap;
    int source; /* -1 once it cannot be passed on */
    int sink;   /* the command's end of the pipe; -1 for a file */
    int stop[2];
    pthread_t thread;
};

static uint64_t leading_number(Str text) {
    uint64_t number = 0;
    size_t digits = 0;
    while (digits < text.size && is_digit(text.data[digits]))
        digits++;
    str_to_u64(str_take(text, digits), &number);
    return number;
}

static void tap_end_line(Tap *tap) {
    Str line = buffer_str(&tap->line), trimmed = str_trim(line);
    tap->failed |=
        str_starts_with(trimmed, STR("not ok")) || str_starts_with(trimmed, STR("Bail out!"));
    if (str_strip_prefix(&line, STR("1..")) && line.size > 0 && is_digit(line.data[0])) {
        tap->plans++;
        tap->planned = leading_number(line);
        tap->is_irregular |= tap->results > 0 && tap->results != tap->planned;
    } else if (str_strip_prefix(&line, STR("ok")) && (line.size == 0 || is_space(line.data[0]))) {
        uint64_t number = leading_number(str_trim(line));
        tap->results++;
        tap->is_irregular |= (number != 0 && number != tap->results) ||
                             tap->line.size == MAX_LINE_BYTES ||
                             strcasestr(buffer_text(&tap->line), "TODO");
    }
    tap->line.size = 0;
}

static void tap_add(Tap *tap, Str bytes) {
    for (Str start; str_cut(bytes, '\n', &start, &bytes); tap_end_line(tap))
        buffer_add(&tap->line, str_take(start, MAX_LINE_BYTES - tap->line.size));
    buffer_add(&tap->line, str_take(bytes, MAX_LINE_BYTES - tap->line.size));
}

static uint64_t tap_flags(Tap *tap) {
    tap_end_line(tap);
    bool keeps_plan =
        tap->plans == 1 && tap->planned > 0 && tap->planned == tap->results && !tap->is_irregular;
    return TEST_OUTPUT_SEEN | (tap->plans > 0 ? TEST_JUDGED_BY_OUTPUT : 0) |
           (tap->failed || (tap->plans > 0 && !keeps_plan) ? TEST_PRINTED_FAILURE : 0);
}

/* The reader may have made its pipe non-blocking. */
static bool pass_on(Str bytes) {
    while (bytes.size > 0) {
        ssize_t written = write(STDOUT_FILENO, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return false;
        if (written < 0)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        bytes = str_drop(bytes, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

/* Takes what is there now: what the command left behind may go on writing for ever. */
static void take_waiting(Listener *listener) {
    char bytes[READ_BYTES];
    int waiting = 0;
    ioctl(listener->source, FIONREAD, &waiting);
    for (ssize_t size; waiting > 0 && (size = read(listener->source, bytes, sizeof bytes)) > 0;
         waiting -= (int)size) {
        tap_add(&listener->tap, (Str){bytes, (size_t)size});
        if (listener->sink >= 0 && !pass_on((Str){bytes, (size_t)size})) {
            close(listener->source); /* so that the command learns of it too */
            listener->source = -1;
        }
    }
}

static void *relay(void *argument) {
    Listener *listener = argument;
    struct pollfd ends[] = {{.fd = listener->source, .events = POLLIN},
                            {.fd = listener->stop[READ_END], .events = POLLIN}};
    while (listener->source >= 0 && ends[1].revents == 0)
        if (poll(ends, COUNT_OF(ends), -1) > 0)
            take_waiting(listener);
    return NULL;
}

static mode_t output_type(void) {
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

bool output_has_reader(void) {
    mode_t type = output_type();
    return type == S_IFREG || type == S_IFIFO || type == S_IFSOCK;
}

static bool open_file(Listener *listener) {
    bool appends = fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND;
    listener->source = open("/proc/self/fd/1", O_RDONLY | O_CLOEXEC);
    return lseek(listener->source, appends ? 0 : lseek(STDOUT_FILENO, 0, SEEK_CUR),
                 appends ? SEEK_END : SEEK_SET) >= 0;
}

static bool open_relay(Listener *listener, Launch *launch) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    listener->source = ends[READ_END];
    listener->sink = ends[WRITE_END];
    if (pipe2(listener->stop, O_CLOEXEC) != 0 ||
        pthread_create(&listener->thread, NULL, relay, listener) != 0)
        return false;
    launch->output = listener->sink;
    if (file_identity("/proc/self/fd/1") == file_identity("/proc/self/fd/2"))
        launch->errors = listener->sink; /* or the two would change their order */
    return true;
}

static void listener_free(Listener *listener) {
    const int descriptors[] = {listener->source, listener->sink, listener->stop[READ_END],
                               listener->stop[WRITE_END]};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    buffer_free(&listener->tap.line);
    free(listener);
}

Listener *listener_open(Launch *launch) {
    Listener *listener = allocate(1, sizeof *listener);
    *listener = (Listener){.source = -1, .sink = -1, .stop = {-1, -1}};
    if (output_has_reader() &&
        (output_type() == S_IFREG ? open_file(listener) : open_relay(listener, launch)))
        return listener;
    listener_free(listener);
    return NULL;
}

/* False if more may come. Processes that outlive the command must still be able to print. */
static bool end_relay(Listener *listener) {
    close(listener->stop[WRITE_END]);
    listener->stop[WRITE_END] = -1;
    pthread_join(listener->thread, NULL);
    close(listener->sink);
    listener->sink = -1;
    struct pollfd rest = {.fd = listener->source, .events = POLLIN};
    pid_t ignored;
    if (listener->source >= 0 && (poll(&rest, 1, 0) != 1 || rest.revents != POLLHUP))
        child_spawn(&ignored, NULL, (const char *[]){"cat", NULL},
                    (int[]){listener->source, STDOUT_FILENO, STDERR_FILENO});
    return rest.revents == POLLHUP;
}

uint64_t listener_close(Listener *listener) {
    if (!listener)
        return 0;
    bool whole = true;
    if (listener->sink >= 0)
        whole = end_relay(listener);
    else
        take_waiting(listener);
    uint64_t flags = whole ? tap_flags(&listener->tap) : 0;
    listener_free(listener);
    return flags;
}
