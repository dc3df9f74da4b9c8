#include "read/test_data/freshness.h"

#include "base/file.h"
#include "base/limits.h"
#include "read/test_data/copies.h"

static uint64_t current_fingerprint(Freshness *freshness, const Name *source) {
    size_t index =
        map_index(&freshness->by_source, name_key(source), freshness->fingerprints.count);
    if (index == freshness->fingerprints.count)
        VECTOR_PUSH(&freshness->fingerprints, source_fingerprint(source->text));
    return freshness->fingerprints.items[index];
}

static void compare_sources(Freshness *freshness, NamePool *names, Str list, Built *built) {
    uint64_t then;
    for (Str path; sources_next(&list, &then, &path);) {
        const Name *source = name_intern(names, path);
        uint64_t now = current_fingerprint(freshness, source);
        if (now == 0 || now == then)
            continue;
        built->edited = built->edited ? built->edited : source;
        built->rebuilt |= file_modified(built->original->text) >= file_modified(source->text);
    }
}

/* A build may keep its stamp, and a host its name or not, so only the sources tell for certain. */
static void check(Freshness *freshness, const Reading *reading, Str folder, Str host, uint64_t id,
                  Built *built) {
    Str original = name_str(built->original);
    Buffer path = {0}, list = {0};
    Error ignored;
    if (file_read(copy_path(&path, folder, original, id, SOURCES_SUFFIX), LIMIT_WHOLE_INPUT_BYTES,
                  &list, &ignored)) {
        LatestCopy latest;
        copy_path(&path, folder, original, original_key(host, original), LATEST_SUFFIX);
        built->rebuilt =
            latest_copy_read(path.data, &latest) && latest.sources != str_hash(buffer_str(&list));
        if (!reading->options->earlier_build)
            compare_sources(freshness, reading->names, buffer_str(&list), built);
    }
    buffer_free(&path);
    buffer_free(&list);
}

Built freshness_check(Freshness *freshness, const Reading *reading, Str folder, Str host,
                      Str original, uint64_t id) {
    Buffer path = {0};
    copy_path(&path, folder, original, id != 0 ? id : original_key(host, original), COPY_SUFFIX);
    Built built = {name_intern(reading->names, original),
                   name_intern(reading->names, buffer_str(&path)), NULL, false};
    buffer_free(&path);
    uint64_t key = name_key(built.copy) ^ original_key(host, original);
    pthread_mutex_lock(&freshness->lock);
    size_t index = map_index(&freshness->by_copy, key, freshness->answers.count);
    if (index == freshness->answers.count) {
        check(freshness, reading, folder, host, id, &built);
        VECTOR_PUSH(&freshness->answers, built);
    }
    built = freshness->answers.items[index];
    pthread_mutex_unlock(&freshness->lock);
    return built;
}

void freshness_free(Freshness *freshness) {
    VECTOR_FREE(&freshness->answers);
    VECTOR_FREE(&freshness->fingerprints);
    map_free(&freshness->by_copy);
    map_free(&freshness->by_source);
    pthread_mutex_destroy(&freshness->lock);
}
