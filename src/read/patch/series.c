#include "read/patch/series.h"

bool series_add_file(PatchSeries *series, FilePatch *file) {
    size_t next = series->commit.files.count;
    bool distinct = !file->new_path ||
                    map_index(&series->commit_by_path, name_key(file->new_path), next) == next;
    if (distinct && (file->old_path || file->new_path))
        VECTOR_PUSH(&series->commit.files, *file);
    else
        VECTOR_FREE(&file->edits);
    *file = (FilePatch){0};
    return distinct;
}

/* The entry of the earlier commits that gave the file this path, or NULL. */
static FilePatch *earlier_file(const PatchSeries *series, const Name *path) {
    size_t index = path ? map_get(&series->whole_by_path, name_key(path)) : MAP_ABSENT;
    FilePatch *file = index == MAP_ABSENT ? NULL : &series->whole.files.items[index];
    return file && file->new_path == path ? file : NULL;
}

/* Leaves an entry with neither path, as does a file that comes and goes within the series. */
static void retire(FilePatch *file) {
    VECTOR_FREE(&file->edits);
    *file = (FilePatch){0};
}

void series_end_commit(PatchSeries *series) {
    /* Two passes, since a commit can give one file the name that it takes from another. */
    VECTOR_EACH (FilePatch, file, &series->commit.files) {
        FilePatch *earlier = file->copied ? NULL : earlier_file(series, file->old_path);
        if (!earlier)
            continue;
        edits_compose(&earlier->edits, &file->edits);
        earlier->new_path = file->new_path;
        VECTOR_FREE(&file->edits);
        *file = *earlier;
        *earlier = (FilePatch){0};
    }
    VECTOR_EACH (FilePatch, file, &series->commit.files) {
        FilePatch *overwritten = earlier_file(series, file->new_path);
        if (overwritten)
            retire(overwritten);
        if (file->new_path)
            map_set(&series->whole_by_path, name_key(file->new_path), series->whole.files.count);
        VECTOR_PUSH(&series->whole.files, *file);
    }
    series->commit.files.count = 0;
    map_free(&series->commit_by_path);
    series->commit_by_path = (Map){0};
}

Patch series_finish(PatchSeries *series) {
    series_end_commit(series);
    Patch patch = {0};
    VECTOR_EACH (FilePatch, file, &series->whole.files) {
        if (file->old_path || file->new_path)
            VECTOR_PUSH(&patch.files, *file);
        else
            retire(file);
    }
    VECTOR_FREE(&series->whole.files);
    VECTOR_FREE(&series->commit.files);
    map_free(&series->whole_by_path);
    return patch;
}
