#include "base/scratch.h"

#include <unistd.h>

#include "base/leftovers.h"

bool scratch_open(Scratch *scratch, Error *error) {
    const char *parent = getenv("TMPDIR");
    if (parent == NULL || parent[0] != '/')
        parent = "/tmp";
    *scratch = (Scratch){0};
    scratch->folder =
        mkdtemp((char *)arena_format(&scratch->arena, "%s/covlap-XXXXXX", parent).data);
    if (scratch->folder != NULL) {
        scratch->leftover = leftover_watch(scratch->folder);
        return true;
    }
    error_set_errno(error, "cannot make a temporary folder in %s", parent);
    arena_free(&scratch->arena);
    return false;
}

const char *scratch_path(Scratch *scratch, const char *name) {
    return arena_format(&scratch->arena, "%s/%s", scratch->folder, name).data;
}

void scratch_close(Scratch *scratch) {
    delete_tree(scratch->folder);
    leftover_forget(scratch->leftover);
    arena_free(&scratch->arena);
}
