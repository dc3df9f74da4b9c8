#include "model/source.h"

void source_index(SourceText *source) {
    Str all = buffer_str(&source->bytes), rest = all;
    str_strip_prefix(&rest, STR("\xef\xbb\xbf"));
    source->starts.count = 0;
    while (rest.size > 0) {
        VECTOR_PUSH(&source->starts, (uint32_t)(all.size - rest.size));
        const char *end = memchr(rest.data, '\n', rest.size);
        rest = str_drop(rest, end ? (size_t)(end - rest.data) + 1 : rest.size);
    }
    VECTOR_PUSH(&source->starts, (uint32_t)all.size);
}

size_t source_line_count(const SourceText *source) {
    return source->starts.count > 0 ? source->starts.count - 1 : 0;
}

Str source_line(const SourceText *source, uint32_t line) {
    if (line == 0 || line > source_line_count(source))
        return STR("");
    const uint32_t *starts = source->starts.items;
    Str text = {source->bytes.data + starts[line - 1], starts[line] - starts[line - 1]};
    str_strip_suffix(&text, STR("\n"));
    str_strip_suffix(&text, STR("\r"));
    return text;
}

void source_free(SourceText *source) {
    buffer_free(&source->bytes);
    VECTOR_FREE(&source->starts);
}

bool is_system_header(Str path) {
    static const char *const toolchain_folders[] = {
        "/include/c++/", "/lib/gcc/", "/lib/gcc-cross/", "/lib64/gcc/", "/lib/clang/", "/sysroot/"};
    if (str_starts_with(path, STR("/usr/include/")) ||
        str_starts_with(path, STR("/usr/local/include/")))
        return true;
    for (size_t i = 0; i < COUNT_OF(toolchain_folders); i++)
        if (str_contains(path, str_from(toolchain_folders[i])))
            return true;
    return false;
}
