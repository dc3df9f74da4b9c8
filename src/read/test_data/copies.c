#include "read/test_data/copies.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "read/test_data/format.h"

const char *copy_path(Buffer *out, Str folder, Str original, uint64_t id, const char *suffix) {
    Buffer copies = {0};
    buffer_add(&copies, folder.size > 0 ? folder : STR("."));
    buffer_add_text(&copies, "/" COPIES_FOLDER);
    keyed_path(out, buffer_str(&copies), path_base_name(original), id, suffix);
    buffer_free(&copies);
    return buffer_text(out);
}

uint64_t original_key(Str host, Str original) {
    return key_extend(str_hash(host), original);
}

static bool take_number(Str *rest, uint64_t *number) {
    Str field;
    return str_next_field(rest, ' ', &field) && str_to_hex(str_trim(field), number);
}

bool latest_copy_read(const char *path, LatestCopy *latest) {
    enum { MAX_BYTES = 256 };
    Buffer text = {0};
    Error ignored;
    bool ok = file_read(path, MAX_BYTES, &text, &ignored);
    Str rest = buffer_str(&text);
    ok = ok && take_number(&rest, &latest->id) && take_number(&rest, &latest->sources) &&
         take_number(&rest, &latest->modified) && take_number(&rest, &latest->size) &&
         take_number(&rest, &latest->stamp);
    buffer_free(&text);
    return ok;
}

void latest_copy_format(Buffer *out, const LatestCopy *latest) {
    buffer_format(out, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 "\n", latest->id,
                  latest->sources, latest->modified, latest->size, latest->stamp);
}

uint64_t source_fingerprint(const char *path) {
    Buffer bytes = {0};
    Error ignored;
    uint64_t hash =
        file_read(path, LIMIT_SOURCE_BYTES, &bytes, &ignored) ? str_hash(buffer_str(&bytes)) : 0;
    buffer_free(&bytes);
    return hash;
}

bool sources_next(Str *rest, uint64_t *fingerprint, Str *path) {
    return str_next_line(rest, path) && take_number(path, fingerprint);
}
