#include "run/gdb.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/vector.h"

enum { READ_BYTES = 1 << 16, MAX_COMPLAINT_BYTES = 600, EXIT_GRACE_MS = 2000 };

bool gdb_open(Gdb *gdb, const char *const *command, unsigned seconds, Error *error) {
    static const char *const start[] = {"env",
                                        "SHELL=/bin/sh",
                                        "gdb",
                                        "-nx",
                                        "--interpreter=mi2",
                                        "-quiet",
                                        "-iex",
                                        "set debuginfod enabled off",
                                        "-iex",
                                        "set auto-load off",
                                        "-iex",
                                        "set may-call-functions off",
                                        "--args"};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, "cannot run gdb");
    TextList argv = {0};
    VECTOR_APPEND(&argv, start, COUNT_OF(start));
    do
        VECTOR_PUSH(&argv, *command);
    while (*command++ != NULL);
    *gdb = (Gdb){.channel = ends[0], .deadline_ms = now_ms() + (int64_t)seconds * 1000};
    int code = child_spawn(&gdb->process, NULL, argv.items, (int[]){ends[1], ends[1], ends[1]});
    VECTOR_FREE(&argv);
    close(ends[1]);
    if (code == 0)
        return true;
    close(ends[0]);
    return FAIL(error, "cannot run gdb: %s", strerror(code));
}

static bool receive(Gdb *gdb) {
    for (;;) {
        int64_t left = gdb->deadline_ms - now_ms();
        if (left <= 0) {
            gdb->timed_out = true;
            return false;
        }
        struct pollfd waiting = {.fd = gdb->channel, .events = POLLIN};
        if (poll(&waiting, 1, left < 1000 ? (int)left : 1000) <= 0)
            continue;
        ssize_t size = read(gdb->channel, buffer_reserve(&gdb->received, READ_BYTES), READ_BYTES);
        if (size < 0 && errno == EINTR)
            continue;
        gdb->received.size += size > 0 ? (size_t)size : 0;
        return size > 0;
    }
}

/* Puts the next line where it belongs, and says which kind it was; 0 at the end. */
static char sort_line(Gdb *gdb) {
    Str line, rest;
    if (gdb->consumed == gdb->received.size)
        gdb->consumed = gdb->received.size = 0;
    while (!str_cut(str_drop(buffer_str(&gdb->received), gdb->consumed), '\n', &line, &rest))
        if (!receive(gdb))
            return 0;
    gdb->consumed += line.size + 1;
    if (line.size == 0)
        return '\n';
    if (line.data[0] == '^') {
        gdb->answer.size = 0;
        buffer_add(&gdb->answer, line);
    } else if (line.data[0] == '*' || line.data[0] == '=') {
        buffer_add(&gdb->events, (Str){line.data, line.size + 1});
    } else if (!strchr("~&@+(", line.data[0]) && gdb->complaints.size < MAX_COMPLAINT_BYTES) {
        buffer_format(&gdb->complaints, "%.*s ", STR_SHOWN(line));
    }
    return line.data[0];
}

bool gdb_request(Gdb *gdb, Str *answer, const char *format, ...) {
    Buffer request = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&request, format, arguments);
    va_end(arguments);
    buffer_add_byte(&request, '\n');
    send(gdb->channel, request.data, request.size, MSG_NOSIGNAL); /* a failure shows as the end */
    buffer_free(&request);
    gdb->answer.size = 0;
    for (char kind = ' '; kind != 0 && kind != '^';)
        kind = sort_line(gdb);
    *answer = buffer_str(&gdb->answer);
    return answer->size > 0 && !str_starts_with(*answer, STR("^error"));
}

bool gdb_next_event(Gdb *gdb, Str *event) {
    if (gdb->events_taken == gdb->events.size)
        gdb->events_taken = gdb->events.size = 0;
    while (gdb->events.size == 0)
        if (sort_line(gdb) == 0)
            return false;
    Str line, rest;
    str_cut(str_drop(buffer_str(&gdb->events), gdb->events_taken), '\n', &line, &rest);
    gdb->events_taken += line.size + 1;
    gdb->event.size = 0;
    buffer_add(&gdb->event, line);
    *event = buffer_str(&gdb->event);
    return true;
}

void gdb_close(Gdb *gdb) {
    Str answer;
    gdb->deadline_ms = now_ms() + EXIT_GRACE_MS;
    gdb_request(gdb, &answer, "-gdb-exit");
    while (sort_line(gdb) != 0)
        continue;
    kill(gdb->process, SIGKILL); /* the kernel then ends what it traced */
    while (waitpid(gdb->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(gdb->channel);
    buffer_free(&gdb->received);
    buffer_free(&gdb->events);
    buffer_free(&gdb->answer);
    buffer_free(&gdb->event);
    buffer_free(&gdb->complaints);
}

bool gdb_next_field(Str *record, Str *name, Str *value) {
    size_t quote = str_find_byte(*record, '"');
    if (quote == STR_NOT_FOUND)
        return false;
    size_t begin = quote, end = quote + 1;
    while (begin > 0 && !strchr(",{[", record->data[begin - 1]))
        begin--;
    *name = (Str){record->data + begin, quote - begin};
    str_strip_suffix(name, STR("="));
    while (end < record->size && record->data[end] != '"')
        end += record->data[end] == '\\' ? 2 : 1;
    *value = str_drop(str_take(*record, end), quote + 1);
    *record = str_drop(*record, end + 1);
    return true;
}

Str gdb_field(Str record, const char *name) {
    for (Str found, value; gdb_next_field(&record, &found, &value);)
        if (str_equal(found, str_from(name)))
            return value;
    return (Str){0};
}

void gdb_add_unescaped(Buffer *out, Str value) {
    for (size_t i = 0; i < value.size; i++) {
        char byte = value.data[i];
        if (byte == '\\' && i + 3 < value.size && is_digit(value.data[i + 1])) {
            byte = (char)((value.data[i + 1] & 7) << 6 | (value.data[i + 2] & 7) << 3 |
                          (value.data[i + 3] & 7));
            i += 3;
        } else if (byte == '\\' && i + 1 < value.size) {
            byte = value.data[++i];
            if (byte == 'n' || byte == 't')
                byte = ' ';
        }
        buffer_add_byte(out, byte);
    }
}

void gdb_add_quoted(Buffer *out, Str text) {
    buffer_add_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            buffer_format(out, "\\%03o", byte);
        else
            buffer_add_byte(out, text.data[i]);
    }
    buffer_add_byte(out, '"');
}
