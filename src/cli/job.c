#include "cli/job.h"

#include "base/file.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/path.h"
#include "cli/options/root.h"

static bool is_work_tree(Str folder, Arena *arena) {
    return file_identity(arena_format(arena, "%.*s/.git", (int)folder.size, folder.data).data) != 0;
}

/* Runners start tests in any folder. Outside git, the folder that holds the output stands for the
 * project. */
static const char *find_root(const Arguments *arguments, const char *output, Arena *arena) {
    Buffer found = {0}, joined = {0};
    Str root = root_find(arguments, &found);
    if (!option_given(arguments, OPT_ROOT) && !is_work_tree(root, arena)) {
        Str around = path_folder(path_normalise(&joined, root, str_from(output)));
        root = around.size > 0 ? around : root;
    }
    const char *copy = arena_copy(arena, root).data;
    buffer_free(&found);
    buffer_free(&joined);
    return copy;
}

bool job_from_arguments(const Arguments *arguments, const char *output, Job *job, Arena *arena,
                        Error *error) {
    uint64_t jobs = option_count(arguments, OPT_JOBS, parallel_default_jobs());
    *job = (Job){.output = output,
                 .root = find_root(arguments, output, arena),
                 .cases = option_given(arguments, OPT_CASES),
                 .jobs = (unsigned)LESSER(GREATER(jobs, 1), PARALLEL_MAX_JOBS),
                 .repeats = option_count(arguments, OPT_REPEAT, 0)};
    return option_count(arguments, OPT_REPEAT, 1) > 0 || FAIL(error, "--repeat takes 1 or more");
}
