#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

struct Output {
    int descriptor;
    char *name;       /* for messages */
    char *target;     /* with links resolved, so that a link keeps pointing at the new file */
    Buffer temporary; /* empty when writing directly */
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
        buffer_format(&output->temporary, "/.covlap-%ld-%u.tmp", (long)getpid(), attempt);
        output->descriptor =
            open(buffer_text(&output->temporary), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (output->descriptor < 0 && errno != EEXIST)
            return FAIL_ERRNO(error, "%s: cannot write", output->name);
    }
    if (existing != NULL)
        fchmod(output->descriptor, existing->st_mode & 0777);
    return true;
}

static bool is_standard_output(const char *path) {
    return path == NULL || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

Output *output_open(const char *path, Error *error) {
    bool standard = is_standard_output(path);
    Output *output = allocate(1, sizeof *output);
    *output = (Output){.descriptor = -1,
                       .name = str_duplicate(str_from(standard ? "standard output" : path))};
    struct stat status;
    bool exists = !standard && stat(path, &status) == 0;
    if (standard || (exists && !S_ISREG(status.st_mode))) {
        output->descriptor =
            standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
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

bool output_close(Output *output, bool keep, Error *error) {
    if (output == NULL)
        return false;
    bool replaces = output->descriptor >= 0 && output->temporary.size > 0;
    if (output->descriptor >= 0 && close(output->descriptor) != 0 && keep)
        keep = FAIL_ERRNO(error, "%s: cannot write", output->name);
    if (replaces && keep && rename(buffer_text(&output->temporary), output->target) != 0)
        keep = FAIL_ERRNO(error, "%s: cannot replace", output->name);
    if (replaces && !keep)
        unlink(buffer_text(&output->temporary));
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
