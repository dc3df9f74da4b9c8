#include "read/llvm/names.h"

#include <md5.h>
#include <zlib.h>

#include "base/limits.h"

bool chunk_next(Bytes *bytes, NameChunk *chunk) {
    while (bytes->rest.size > 0 && bytes->rest.data[0] == '\0')
        bytes->rest = str_drop(bytes->rest, 1);
    if (bytes->rest.size == 0)
        return false;
    uint64_t size = bytes_leb(bytes), compressed = bytes_leb(bytes);
    *chunk =
        (NameChunk){bytes_take(bytes, compressed ? compressed : size, 1), compressed ? size : 0};
    return !bytes->overrun;
}

bool chunk_inflate(NameChunk chunk, Buffer *buffer, Str *text) {
    enum { DEFLATE_BEST_RATIO = 1032 };
    *text = chunk.stored;
    if (chunk.size == 0)
        return true;
    if (chunk.size > LIMIT_WHOLE_INPUT_BYTES || chunk.size / DEFLATE_BEST_RATIO > chunk.stored.size)
        return false;
    uLongf size = (uLongf)chunk.size;
    buffer->size = 0;
    char *out = buffer_reserve(buffer, size);
    bool ok = uncompress((Bytef *)out, &size, (const Bytef *)chunk.stored.data,
                         chunk.stored.size) == Z_OK;
    *text = (Str){out, ok ? size : 0};
    return ok;
}

uint64_t name_reference(Str name) {
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)name.data, name.size);
    MD5Final(digest, &context);
    return bytes_number(&(Bytes){.rest = {(const char *)digest, sizeof digest}}, 8);
}
