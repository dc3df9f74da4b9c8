/* A stream of bytes from a file, a pipe or memory. Gzip is undone and a UTF-8 byte-order mark is
 * dropped. Text that a call returns is borrowed until the next call that reads.
 *
 * A failed read or a broken limit looks like the end of the input. Whoever opened the stream asks
 * input_check afterwards, and its error wins over whatever the reader made of the early end. */
#ifndef COVLAP_BASE_INPUT_H
#define COVLAP_BASE_INPUT_H

#include "base/error.h"
#include "base/str.h"

typedef struct Input Input;

/* "-" is standard input. */
Input *input_open(const char *path, Error *error);
/* The same, once no writer holds a lock on the file; writers then wait until it is closed. */
Input *input_open_locked(const char *path, Error *error);
/* Some bytes of a plain file. Offsets are the file's; lines count from `begin`. */
Input *input_open_range(const char *path, uint64_t begin, uint64_t end, Error *error);
/* Takes over the descriptor. `name` is copied, and is what messages call the stream. */
Input *input_from_descriptor(int descriptor, const char *name);
Input *input_from_memory(Str bytes, const char *name);
/* The same for a part of a larger input, which starts at `offset`. */
Input *input_from_memory_range(Str bytes, uint64_t offset, const char *name);
bool input_check(const Input *input, Error *error);
void input_close(Input *input);
/* Checks and closes. `read_ok` is the reader's own result; true only if both are good. */
bool input_finish(Input *input, bool read_ok, Error *error);

const char *input_name(const Input *input);
/* The path to give to another program: NULL for a pipe, memory or gzipped data. */
const char *input_plain_path(const Input *input);
/* The size of that file, or 0. */
uint64_t input_plain_size(const Input *input);
/* As file_modified gives it; 0 unless the input is a regular file. */
uint64_t input_modified(const Input *input);
/* How many bytes have been consumed. */
uint64_t input_offset(const Input *input);

/* The next `size` bytes, or fewer at the end, left unconsumed until input_skip. */
Str input_peek(Input *input, size_t size);
void input_skip(Input *input, size_t size);
/* Whatever is at hand; false at the end. */
bool input_next_bytes(Input *input, Str *bytes);
/* All that is left. */
bool input_read_all(Input *input, Str *bytes, Error *error);

/* One line without its LF or CRLF; false at the end. */
bool input_next_line(Input *input, Str *line);
/* The same for files that people write: one that input_check_line refuses ends the input. */
bool input_next_plain_line(Input *input, Str *line);
/* Many whole lines at once, for hot loops. The last byte is always LF, added if need be. The caller
 * counts the lines that it has begun with input_add_lines before it raises an error. */
bool input_next_lines(Input *input, Str *lines);
void input_add_lines(Input *input, uint64_t count);
uint64_t input_line_number(const Input *input);
/* True once a last line without a line end has been returned. */
bool input_ended_mid_line(const Input *input);

/* Fails, saying how to save the file, if the line shows UTF-16 or lines that end in CR alone. */
bool input_check_encoding(const Input *input, Str line, Error *error);
/* Also fails on any NUL byte. */
bool input_check_line(const Input *input, Str line, Error *error);

/* "NAME:LINE: ..." and "NAME: byte OFFSET: ..." */
PRINTF_LIKE(3) void input_line_error(const Input *input, Error *error, const char *format, ...);
PRINTF_LIKE(4)
void input_byte_error(const Input *input, uint64_t offset, Error *error, const char *format, ...);
#define FAIL_AT_LINE(...) (input_line_error(__VA_ARGS__), false)
#define FAIL_AT_BYTE(...) (input_byte_error(__VA_ARGS__), false)

#endif
