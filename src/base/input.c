#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/number.h"

enum { READ_BYTES = 64 << 10 };

struct Input {
    char *name;
    int descriptor; /* -1: `memory` is the source */
    Str memory;
    bool plain_file;
    uint64_t file_size; /* of a plain file, when it was opened */
    uint64_t modified;  /* likewise */
    uint64_t raw_left;  /* bytes that may still be read from the descriptor */
    bool started, at_end, failed, ended_mid_line;
    Error failure;

    Buffer window; /* decoded bytes; those from `start` on are unconsumed */
    size_t start;
    uint64_t offset, line_number;

    bool gzipped, between_members;
    z_stream inflater;
    Buffer compressed;
    uint64_t compressed_total, inflated_total;
};

Input *input_from_descriptor(int descriptor, const char *name) {
    Input *input = allocate_zeroed(1, sizeof *input);
    input->name = str_duplicate(str_from(name));
    input->descriptor = descriptor;
    input->raw_left = UINT64_MAX;
    return input;
}

Input *input_from_memory(Str bytes, const char *name) {
    Input *input = input_from_descriptor(-1, name);
    input->memory = bytes;
    return input;
}

Input *input_from_memory_range(Str bytes, uint64_t offset, const char *name) {
    Input *input = input_from_memory(bytes, name);
    input->started = true;
    input->offset = offset;
    return input;
}

Input *input_open(const char *path, Error *error) {
    bool standard = strcmp(path, "-") == 0;
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set_errno(error, "%s: cannot open", path);
        return NULL;
    }
    Input *input = input_from_descriptor(descriptor, standard ? "standard input" : path);
    struct stat status;
    input->plain_file = !standard && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    input->file_size = input->plain_file ? (uint64_t)status.st_size : 0;
    input->modified = input->plain_file ? (uint64_t)status.st_mtim.tv_sec * 1000000000 +
                                              (uint64_t)status.st_mtim.tv_nsec
                                        : 0;
    return input;
}

Input *input_open_locked(const char *path, Error *error) {
    Input *input = input_open(path, error);
    struct flock whole = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    /* On a file system without locks, writers have none either. */
    while (input != NULL && fcntl(input->descriptor, F_SETLKW, &whole) != 0 && errno == EINTR)
        continue;
    return input;
}

Input *input_open_range(const char *path, uint64_t begin, uint64_t end, Error *error) {
    Input *input = input_open(path, error);
    if (input != NULL && lseek(input->descriptor, (off_t)begin, SEEK_SET) < 0) {
        error_set_errno(error, "%s: cannot read", path);
        input_close(input);
        return NULL;
    }
    if (input != NULL) {
        input->started = begin > 0;
        input->offset = begin;
        input->raw_left = end - begin;
    }
    return input;
}

bool input_check(const Input *input, Error *error) {
    if (input->failed)
        *error = input->failure;
    return !input->failed;
}

void input_close(Input *input) {
    if (input == NULL)
        return;
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->gzipped)
        inflateEnd(&input->inflater);
    buffer_free(&input->window);
    buffer_free(&input->compressed);
    free(input->name);
    free(input);
}

bool input_finish(Input *input, bool read_ok, Error *error) {
    bool ok = input_check(input, error) && read_ok;
    input_close(input);
    return ok;
}

/* Call it with `failure` filled in. */
static void stop(Input *input) {
    input->failed = input->at_end = true;
}

/* Appends undecoded bytes; false if there were none. */
static bool read_raw(Input *input, Buffer *into) {
    if (input->descriptor < 0) {
        Str piece = str_take(input->memory, READ_BYTES);
        input->memory = str_drop(input->memory, piece.size);
        buffer_add(into, piece);
        return piece.size > 0;
    }
    ssize_t got;
    do
        got = read(input->descriptor, buffer_reserve(into, READ_BYTES),
                   (size_t)LESSER(input->raw_left, READ_BYTES));
    while (got < 0 && errno == EINTR);
    if (got < 0) {
        error_set_errno(&input->failure, "%s: cannot read", input->name);
        stop(input);
        return false;
    }
    into->size += (size_t)got;
    input->raw_left -= (size_t)got;
    return got > 0;
}

static void offer_compressed(Input *input) {
    input->inflater.next_in = (const Bytef *)input->compressed.data;
    input->inflater.avail_in = (uInt)input->compressed.size;
    input->compressed_total += input->compressed.size;
}

static void refuse_gzip(Input *input, const char *cause) {
    input_byte_error(input, input->compressed_total - input->inflater.avail_in, &input->failure,
                     "bad gzip data: %s", cause);
    stop(input);
}

static void inflate_some(Input *input) {
    z_stream *stream = &input->inflater;
    if (stream->avail_in == 0) {
        input->compressed.size = 0;
        if (!read_raw(input, &input->compressed)) {
            if (!input->between_members && !input->failed)
                refuse_gzip(input, "it is cut short");
            input->at_end = true;
            return;
        }
        offer_compressed(input);
    }
    if (input->between_members && *stream->next_in == 0) { /* padding, which gzip allows */
        stream->next_in++;
        stream->avail_in--;
        return;
    }
    stream->next_out = (Bytef *)buffer_reserve(&input->window, READ_BYTES);
    stream->avail_out = READ_BYTES;
    int result = inflate(stream, Z_NO_FLUSH);
    input->window.size += READ_BYTES - stream->avail_out;
    input->inflated_total += READ_BYTES - stream->avail_out;
    input->between_members = result == Z_STREAM_END;
    if (result == Z_STREAM_END)
        inflateReset(stream);
    else if (result == Z_MEM_ERROR)
        out_of_memory();
    else if (result != Z_OK && result != Z_BUF_ERROR)
        refuse_gzip(input, stream->msg ? stream->msg : "it needs a dictionary");
    if (input->inflated_total > LIMIT_GZIP_FREE_BYTES &&
        input->inflated_total / LIMIT_GZIP_RATIO > input->compressed_total - stream->avail_in) {
        error_set(&input->failure,
                  "%s: expands past the gzip limit of %d times its size; if that is right, "
                  "decompress it first",
                  input->name, LIMIT_GZIP_RATIO);
        stop(input);
    }
}

static Str unconsumed(const Input *input) {
    return str_drop(buffer_str(&input->window), input->start);
}

/* Adds at least one byte to the window; false at the end. */
static bool fill(Input *input) {
    Str kept = unconsumed(input);
    if (input->start > 0) {
        memmove(input->window.data, kept.data, kept.size);
        input->window.size = kept.size;
        input->start = 0;
    }
    while (!input->at_end && input->window.size == kept.size) {
        if (input->gzipped)
            inflate_some(input);
        else if (!read_raw(input, &input->window))
            input->at_end = true;
    }
    return input->window.size > kept.size;
}

static Str fill_to(Input *input, size_t size) {
    while (unconsumed(input).size < size && fill(input))
        continue;
    return unconsumed(input);
}

static void start(Input *input) {
    if (input->started)
        return;
    input->started = true;
    if (str_starts_with(fill_to(input, 3), STR("\x1f\x8b\x08"))) {
        if (inflateInit2(&input->inflater, 16 + MAX_WBITS) != Z_OK)
            out_of_memory();
        input->gzipped = true;
        input->compressed = input->window;
        input->window = (Buffer){0};
        offer_compressed(input);
    }
    if (str_starts_with(fill_to(input, 3), STR("\xef\xbb\xbf")))
        input_skip(input, 3);
}

const char *input_name(const Input *input) {
    return input->name;
}

const char *input_plain_path(const Input *input) {
    return input->plain_file && !input->gzipped ? input->name : NULL;
}

uint64_t input_plain_size(const Input *input) {
    return input->gzipped ? 0 : input->file_size;
}

uint64_t input_modified(const Input *input) {
    return input->modified;
}

uint64_t input_offset(const Input *input) {
    return input->offset;
}

Str input_peek(Input *input, size_t size) {
    start(input);
    return str_take(fill_to(input, size), size);
}

void input_skip(Input *input, size_t size) {
    while (size > 0 && fill_to(input, 1).size > 0) {
        size_t step = LESSER(size, unconsumed(input).size);
        input->start += step;
        input->offset += step;
        size -= step;
    }
}

bool input_next_bytes(Input *input, Str *bytes) {
    start(input);
    *bytes = fill_to(input, 1);
    input_skip(input, bytes->size);
    return bytes->size > 0;
}

bool input_read_all(Input *input, Str *bytes, Error *error) {
    *bytes = input_peek(input, (size_t)LIMIT_WHOLE_INPUT_BYTES + 1);
    if (bytes->size > LIMIT_WHOLE_INPUT_BYTES)
        return FAIL(error, "%s: larger than the limit of %d MiB for this format", input->name,
                    LIMIT_WHOLE_INPUT_BYTES >> 20);
    input_skip(input, bytes->size);
    return input_check(input, error);
}

/* Makes the window hold a whole line, and gives the index of its LF; STR_NOT_FOUND at the end. */
static size_t find_line_end(Input *input) {
    start(input);
    for (size_t searched = 0;;) {
        size_t found = str_find_byte(str_drop(unconsumed(input), searched), '\n');
        if (found != STR_NOT_FOUND)
            return searched + found;
        searched = unconsumed(input).size;
        if (searched > LIMIT_LINE_BYTES) {
            error_set(&input->failure, "%s:%" PRIu64 ": line longer than the limit of %d MiB",
                      input->name, input->line_number + 1, LIMIT_LINE_BYTES >> 20);
            stop(input);
        }
        if (input->failed || (!fill(input) && (searched == 0 || input->failed)))
            return STR_NOT_FOUND;
        if (unconsumed(input).size == searched) {
            buffer_add_byte(&input->window, '\n');
            input->ended_mid_line = true;
        }
    }
}

bool input_next_line(Input *input, Str *line) {
    size_t end = find_line_end(input);
    if (end == STR_NOT_FOUND)
        return false;
    *line = str_take(unconsumed(input), end);
    str_strip_suffix(line, STR("\r"));
    input_skip(input, end + 1);
    input->line_number++;
    return true;
}

static bool refuse_text(const Input *input, const char *cause, Error *error) {
    return FAIL(error, "%s:%" PRIu64 ": %s", input->name, GREATER(input->line_number, 1), cause);
}

/* By its byte-order mark, or by two ASCII letters. */
static bool is_utf16(Str line) {
    const char *c = line.data;
    return str_starts_with(line, STR("\xff\xfe")) || str_starts_with(line, STR("\xfe\xff")) ||
           (line.size >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3] &&
            (c[0] | c[1]) >= ' ' && (c[2] | c[3]) >= ' ');
}

bool input_check_encoding(const Input *input, Str line, Error *error) {
    if (is_utf16(line))
        return refuse_text(input, "the text is UTF-16; save it as UTF-8", error);
    return str_find_byte(str_trim(line), '\r') == STR_NOT_FOUND ||
           str_find_byte(line, '\0') != STR_NOT_FOUND ||
           refuse_text(input, "lines end in a bare carriage return; save the file with LF or CRLF",
                       error);
}

bool input_check_line(const Input *input, Str line, Error *error) {
    return input_check_encoding(input, line, error) &&
           (str_find_byte(line, '\0') == STR_NOT_FOUND ||
            refuse_text(input, "NUL bytes: the file is damaged, or is not UTF-8", error));
}

bool input_next_plain_line(Input *input, Str *line) {
    if (input->failed || !input_next_line(input, line))
        return false;
    if (!input_check_line(input, *line, &input->failure))
        stop(input);
    return !input->failed;
}

bool input_next_lines(Input *input, Str *lines) {
    if (find_line_end(input) == STR_NOT_FOUND)
        return false;
    *lines = str_take(unconsumed(input), str_find_last_byte(unconsumed(input), '\n') + 1);
    input_skip(input, lines->size);
    return true;
}

void input_add_lines(Input *input, uint64_t count) {
    input->line_number += count;
}

uint64_t input_line_number(const Input *input) {
    return input->line_number;
}

bool input_ended_mid_line(const Input *input) {
    return input->ended_mid_line;
}

void input_line_error(const Input *input, Error *error, const char *format, ...) {
    Buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&cause, format, arguments);
    va_end(arguments);
    error_set(error, "%s:%" PRIu64 ": %s", input->name, input->line_number, buffer_text(&cause));
    buffer_free(&cause);
}

void input_byte_error(const Input *input, uint64_t offset, Error *error, const char *format, ...) {
    Buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&cause, format, arguments);
    va_end(arguments);
    error_set(error, "%s: byte %" PRIu64 ": %s", input->name, offset, buffer_text(&cause));
    buffer_free(&cause);
}
