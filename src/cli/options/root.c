#include "cli/options/root.h"

#include <unistd.h>

#include "base/path.h"

static Str enclosing_work_tree(Str folder, Buffer *scratch) {
    for (Str at = folder; at.size > 1; at = path_folder(at))
        if (access(path_normalise(scratch, at, STR(".git")).data, F_OK) == 0)
            return at;
    return folder;
}

Str root_find(const Arguments *arguments, Buffer *out) {
    const char *given = option_text(arguments, OPT_ROOT, NULL);
    char *current = realpath(".", NULL), *real = given ? realpath(given, NULL) : NULL;
    Str folder = current ? str_from(current) : STR("/");
    Str root = given ? str_from(real ? real : given) : enclosing_work_tree(folder, out);
    root = path_normalise(out, folder, root);
    free(current);
    free(real);
    return root;
}
