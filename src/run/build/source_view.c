#include "run/build/source_view.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/map.h"
#include "base/output.h"
#include "base/path.h"
#include "base/regex.h"
#include "run/build/steps.h"

#define UNWANTED "/(\\.deps|\\.libs|autom4te\\.cache|coverage-(build|data|report)|\\.git(ignore)?)$"
#define PRODUCTS                                                                                   \
    "/(config\\.(status|cache|log)|libtool|stamp-h\\d*|\\.dirstamp)$|"                             \
    "\\.(l?o|l?a|d|so(\\.\\d+)*|trs|gcno|gcda)$"
#define SOURCES "(?i)\\.([ch](c|h|pp|xx|\\+\\+)?|[it]pp|tcc|in[cl]|def|yy?|ll?|rl|gperf)$"

enum { MAX_COPIED_BYTES = 16 << 20 };

/* A file that an update put into the view, and the time that its original had. */
typedef struct {
    Str name;
    uint64_t modified;
    bool still_there;
} Entry;

typedef struct {
    Build *build;
    Regex *unwanted, *products, *sources;
    VECTOR(Entry) earlier;
    Map earlier_by_name;
    Map rules_by_folder;
    VECTOR(Str) rules; /* the text of Makefiles */
    Buffer list;       /* a line for each entry of this update */
    bool is_configured, ok;
} View;

static const char *below_project(const View *view, Str path) {
    return path.data + strlen(view->build->project) + 1;
}

static bool has_file(const View *view, Str folder, const char *name) {
    return file_identity(build_text(view->build, "%s/%s", folder.data, name)) != 0;
}

static bool enter_folder(void *context, Str path) {
    View *view = context;
    bool is_other_build =
        has_file(view, path, "CMakeCache.txt") || has_file(view, path, "meson-private") ||
        has_file(view, path, "CACHEDIR.TAG") ||
        (has_file(view, path, "config.status") && !has_file(view, path, "configure"));
    if (!view->ok || is_other_build || regex_matches(view->unwanted, path))
        return false;
    view->ok = folder_make(build_path(view->build, below_project(view, path)), view->build->error);
    return view->ok;
}

static Str rules_of(View *view, Str folder) {
    size_t index = map_index(&view->rules_by_folder, str_hash(folder), view->rules.count);
    if (index == view->rules.count) {
        const char *stem = build_text(view->build, "%.*s/Makefile", (int)folder.size, folder.data);
        Str text = build_read(view->build, build_text(view->build, "%s.am", stem));
        text =
            text.size > 0 ? text : build_read(view->build, build_text(view->build, "%s.in", stem));
        VECTOR_PUSH(&view->rules, text);
    }
    return view->rules.items[index];
}

/* The build would write through a link. */
static bool is_generated(View *view, Str path) {
    static const char *const inputs[] = {"y", "yy", "l", "ll", "rl", "gperf"};
    Str stem = path, suffix = STR("");
    str_cut_last(path, '.', &stem, &suffix);
    for (size_t i = 0; i < COUNT_OF(inputs) && strchr("ch", suffix.data[0]); i++)
        if (is_regular_file(
                build_text(view->build, "%.*s.%s", (int)stem.size, stem.data, inputs[i])))
            return true;
    Str target = str_from(build_text(view->build, "%s:", path_base_name(path).data));
    return (is_regular_file(build_text(view->build, "%s.in", path.data)) ||
            str_contains(rules_of(view, path_folder(path)), target) ||
            str_contains(rules_of(view, str_from(view->build->project)), target));
}

static bool is_product(const View *view, Str path) {
    return view->is_configured && (regex_matches(view->products, path) ||
                                   is_regular_file(build_text(view->build, "%s.in", path.data)) ||
                                   (access(path.data, X_OK) == 0 && is_elf_file(path.data)));
}

/* With its time, which Make goes by. */
static bool copy_file(Build *build, const char *from, const struct stat *status, const char *to) {
    Buffer bytes = {0};
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    bool ok =
        file_read(from, MAX_COPIED_BYTES, &bytes, build->error) &&
        output_replace(to, buffer_str(&bytes), build->error) &&
        ((chmod(to, status->st_mode | S_IWUSR) == 0 && utimensat(AT_FDCWD, to, times, 0) == 0) ||
         FAIL_ERRNO(build->error, "%s", to));
    buffer_free(&bytes);
    return ok;
}

/* A link to one of the project's folders leads to that folder's view. */
static const char *link_target(View *view, Str path) {
    const char *real = is_folder(path.data) ? file_real_path(&view->build->arena, path.data) : NULL;
    Str below;
    return real && path_is_within(str_from(real), str_from(view->build->project), &below)
               ? build_text(view->build, "%s/%.*s", view->build->folder, (int)below.size,
                            below.data)
               : path.data;
}

static bool put_file(View *view, Str path, const char *place) {
    struct stat status;
    unlink(place);
    if (stat(path.data, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= MAX_COPIED_BYTES && access(path.data, R_OK) == 0 &&
        (!regex_matches(view->sources, path) || is_generated(view, path)))
        return copy_file(view->build, path.data, &status, place);
    return symlink(link_target(view, path), place) == 0 ||
           FAIL_ERRNO(view->build->error, "cannot link %s", place);
}

/* Where the user builds too, a file that the build here has written stays: theirs is the same
 * product, without coverage. */
static void visit_file(void *context, Str path) {
    View *view = context;
    if (!view->ok || regex_matches(view->unwanted, path) || is_product(view, path))
        return;
    const char *name = below_project(view, path), *place = build_path(view->build, name);
    size_t index = map_get(&view->earlier_by_name, str_hash(str_from(name)));
    Entry unknown = {0}, *earlier = index == MAP_ABSENT ? &unknown : &view->earlier.items[index];
    uint64_t modified = file_modified(path.data), ours = file_modified(place);
    earlier->still_there = true;
    if (ours == 0 || (modified != earlier->modified && modified != ours &&
                      (!view->is_configured || ours == earlier->modified)))
        view->ok = put_file(view, path, place);
    buffer_format(&view->list, "%" PRIu64 " %s\n", modified, name);
}

static void recall_entries(View *view, Str list) {
    for (Str line, time; str_next_line(&list, &line);) {
        Entry entry = {0};
        if (!str_cut(line, ' ', &time, &entry.name) || !str_to_u64(time, &entry.modified))
            continue;
        map_set(&view->earlier_by_name, str_hash(entry.name), view->earlier.count);
        VECTOR_PUSH(&view->earlier, entry);
    }
}

bool source_view_update(Build *build) {
    Error *error = build->error;
    View view = {build,
                 regex_compile(UNWANTED, NULL, error),
                 regex_compile(PRODUCTS, NULL, error),
                 regex_compile(SOURCES, NULL, error),
                 .is_configured = is_regular_file(project_path(build, "config.status")),
                 .ok = true};
    const char *list = own_path(build, "view");
    recall_entries(&view, build_read(build, list));
    FolderVisitor visitor = {.file = visit_file, .enter = enter_folder, .context = &view};
    bool ok = folder_walk(build->project, &visitor, error) && view.ok &&
              build_write(build, list, buffer_text(&view.list));
    VECTOR_EACH (const Entry, entry, &view.earlier)
        if (ok && !entry->still_there)
            unlink(build_path(build, arena_copy(&build->arena, entry->name).data));
    regex_free(view.unwanted);
    regex_free(view.products);
    regex_free(view.sources);
    VECTOR_FREE(&view.earlier);
    VECTOR_FREE(&view.rules);
    map_free(&view.earlier_by_name);
    map_free(&view.rules_by_folder);
    buffer_free(&view.list);
    return ok;
}
