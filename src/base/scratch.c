#include "base/scratch.h"

#include <unistd.h>

#include "base/file.h"

bool scratch_open(Scratch *scratch, Error *error) {
    const char *parent = getenv("TMPDIR");
    if (parent == NULL || parent[0] != '/')
        parent = "/tmp";
    *scratch = (Scratch){0};
    scratch->folder =
        mkdtemp((char *)arena_format(&scratch->arena, "%s/covlap-XXXXXX", parent).data);
    if (scratch->folder != NULL)
        return true;
    error_set_errno(error, "cannot make a temporary folder in %s", parent);
    arena_free(&scratch->arena);
    return false;
}

const char *scratch_path(Scratch *scratch, const char *name) {
    return arena_format(&scratch->arena, "%s/%s", scratch->folder, name).data;
}

static void delete_file(void *context, Str path) {
    (void)context;
    unlink(path.data);
}

void scratch_close(Scratch *scratch) {
    Error ignored;
    folder_walk(scratch->folder, &(FolderVisitor){.file = delete_file}, &ignored);
    rmdir(scratch->folder);
    arena_free(&scratch->arena);
}
