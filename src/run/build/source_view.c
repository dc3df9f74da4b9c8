#include "run/build/source_view.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "base/path.h"
#include "base/regex.h"
#include "run/build/steps.h"

#define PRODUCT_FOLDERS "/(\\.deps|\\.libs|autom4te\\.cache|coverage-(build|data|report))$"
#define PRODUCT_FILES                                                                              \
    "/(config\\.(status|cache|log)|libtool|stamp-h\\d*|\\.dirstamp)$|\\.(l?o|la|trs|gcno|gcda)$"
/* What Autoconf, Automake, Libtool and gettext may write again, and in place. */
#define REMADE_FILES                                                                               \
    "/(configure|INSTALL|compile|depcomp|install-sh|ltmain\\.sh|missing|test-driver|ylwrap|"       \
    "config\\.(guess|sub))$|\\.(in|hin|m4|pot?|gmo|info)$"

typedef struct {
    Build *build;
    const char *view;
    Regex *product_folders, *product_files, *remade_files;
    bool configured, ok;
} Linking;

static const char *place_in_view(const Linking *linking, Str path) {
    return build_text(linking->build, "%s%s", linking->view,
                      path.data + strlen(linking->build->project));
}

static bool enter_folder(void *context, Str path) {
    Linking *linking = context;
    if (regex_matches(linking->product_folders, path))
        return false;
    linking->ok = linking->ok && folder_make(place_in_view(linking, path), linking->build->error);
    return linking->ok;
}

/* With its time, which Make goes by. */
static bool copy_file(Build *build, const char *from, const char *to) {
    struct stat status;
    return output_replace(to, build_read(build, from), build->error) &&
           ((stat(from, &status) == 0 && chmod(to, status.st_mode | S_IWUSR) == 0 &&
             utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim}, 0) ==
                 0) ||
            FAIL_ERRNO(build->error, "cannot copy %s", from));
}

/* Such as Makefile and config.h. */
static bool was_configured(const Linking *linking, Str path) {
    return linking->configured && is_regular_file(build_text(linking->build, "%s.in", path.data));
}

static void link_file(void *context, Str path) {
    Linking *linking = context;
    if (!linking->ok || (linking->configured && regex_matches(linking->product_files, path)) ||
        was_configured(linking, path))
        return;
    const char *place = place_in_view(linking, path);
    struct stat status;
    if (regex_matches(linking->remade_files, path) && is_regular_file(path.data))
        linking->ok = file_modified(path.data) <= file_modified(place) ||
                      copy_file(linking->build, path.data, place);
    else if (lstat(place, &status) != 0 && symlink(path.data, place) != 0)
        linking->ok = FAIL_ERRNO(linking->build->error, "cannot link %s", place);
}

static void drop_broken_link(void *context, Str path) {
    (void)context;
    if (access(path.data, F_OK) != 0)
        unlink(path.data);
}

bool source_view_update(Build *build, const char *view) {
    Error *error = build->error;
    Linking linking = {build,
                       view,
                       regex_compile(PRODUCT_FOLDERS, NULL, error),
                       regex_compile(PRODUCT_FILES, NULL, error),
                       regex_compile(REMADE_FILES, NULL, error),
                       .configured = is_regular_file(project_path(build, "config.status")),
                       .ok = true};
    FolderVisitor visitor = {.file = link_file, .enter = enter_folder, .context = &linking};
    bool ok = folder_make(view, error) &&
              folder_walk(view, &(FolderVisitor){.file = drop_broken_link}, error) &&
              folder_walk(build->project, &visitor, error) && linking.ok;
    regex_free(linking.product_folders);
    regex_free(linking.product_files);
    regex_free(linking.remade_files);
    return ok;
}
