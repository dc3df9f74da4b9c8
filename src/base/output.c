#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/leftovers.h"
#include "base/path.h"

struct Output {
    int descriptor;
    char *name;         /* for messages */
    char *target;       /* with links resolved, so that a link keeps pointing at the new file */
    Buffer temporary;   /* empty when writing directly */
    Leftover *leftover; /* once the temporary file exists */
};

bool write_fully(int descriptor, Str bytes) {
    while (bytes.size > 0) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return false;
        bytes = str_drop(bytes, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

static bool open_temporary(Output *output, const struct stat *existing, Error *error) {
    output->target = existing ? realpath(output->name, NULL) : NULL;
    if (output->target == NULL)
        output->target = str_duplicate(str_from(output->name));
    Str folder = path_folder(str_from(output->target));
    buffer_add(&output->temporary, folder.size > 0 ? folder : STR("."));
    if (!folder_make(buffer_text(&output->temporary), error))
        return false;
    size_t folder_size = output->temporary.size;
    for (unsigned attempt = 0; output->descriptor < 0; attempt++) {
        output->temporary.size = folder_size;
        buffer_format(&output->temporary, "/.covlap-%ld-%x.tmp", (long)getpid(),
                      (unsigned)str_hash(str_from(output->name)) + attempt);
        output->descriptor =
            open(buffer_text(&output->temporary), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (output->descriptor < 0 && errno != EEXIST)
            return FAIL_ERRNO(error, "%s: cannot write", output->name);
    }
    output->leftover = leftover_watch(buffer_text(&output->temporary));
    if (existing != NULL)
        fchmod(output->descriptor, existing->st_mode & 0777);
    return true;
}

/* Replacing the file behind an open descriptor would cut off whoever else writes to it. */
static int descriptor_named(const char *path) {
    Str name = str_from(path);
    uint64_t number;
    if (path == NULL || str_equal(name, STR("-")) || str_equal(name, STR("/dev/stdout")))
        return STDOUT_FILENO;
    if (str_equal(name, STR("/dev/stderr")))
        return STDERR_FILENO;
    bool numbered =
        str_strip_prefix(&name, STR("/dev/fd/")) || str_strip_prefix(&name, STR("/proc/self/fd/"));
    return numbered && str_to_u64(name, &number) && number <= INT32_MAX ? (int)number : -1;
}

Output *output_open(const char *path, Error *error) {
    int open_already = descriptor_named(path);
    bool standard = open_already >= 0;
    Output *output = allocate(1, sizeof *output);
    *output = (Output){
        .descriptor = -1,
        .name = str_duplicate(str_from(open_already == STDOUT_FILENO ? "standard output" : path))};
    struct stat status;
    bool exists = !standard && stat(path, &status) == 0;
    if (standard || (exists && !S_ISREG(status.st_mode))) {
        output->descriptor =
            standard ? fcntl(open_already, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
        if (output->descriptor >= 0)
            return output;
        error_set_errno(error, "%s: cannot write", output->name);
    } else if (open_temporary(output, exists ? &status : NULL, error)) {
        return output;
    }
    output_close(output, false, error);
    return NULL;
}

bool output_write(Output *output, Str bytes, Error *error) {
    return write_fully(output->descriptor, bytes) ||
           FAIL_ERRNO(error, "%s: cannot write", output->name);
}

bool output_finish(Output *output, Error *error) {
    int descriptor = output->descriptor;
    output->descriptor = -1;
    return descriptor < 0 || close(descriptor) == 0 ||
           FAIL_ERRNO(error, "%s: cannot write", output->name);
}

bool output_close(Output *output, bool keep, Error *error) {
    if (output == NULL)
        return false;
    bool replaces = output->leftover != NULL;
    Error ignored;
    keep = output_finish(output, keep ? error : &ignored) && keep;
    if (replaces && keep && rename(buffer_text(&output->temporary), output->target) != 0)
        keep = FAIL_ERRNO(error, "%s: cannot replace", output->name);
    if (replaces && !keep)
        unlink(buffer_text(&output->temporary));
    leftover_forget(output->leftover);
    buffer_free(&output->temporary);
    free(output->target);
    free(output->name);
    free(output);
    return keep;
}

bool output_replace(const char *path, Str bytes, Error *error) {
    Output *output = output_open(path, error);
    return output != NULL && output_close(output, output_write(output, bytes, error), error);
}
