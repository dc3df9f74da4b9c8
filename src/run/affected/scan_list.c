/* Which files a snapshot holds: all that git does not ignore, and of the others those that say how
 * the programs were built. */
#include <sys/stat.h>

#include "base/elf_file.h"
#include "base/file.h"
#include "base/number.h"
#include "base/path.h"
#include "read/discover.h"
#include "read/git.h"
#include "run/affected/scan.h"

/* Between a program's exit, when it writes its counts, and the closing of its output, which may
 * pass through other programs on a busy machine. */
#define OUTPUT_DELAY_NS UINT64_C(10000000000)

typedef struct {
    Snapshot *snapshot;
    const Places *places;
    Str output;
    NamePool *names;
    Map build_folders;     /* by the hash of a path from the root: whether it is one */
    uint64_t stray_counts; /* when a measured program last ran without covlap */
} Lister;

static bool has_suffix(Str name, const char *suffixes) {
    for (Str rest = str_from(suffixes), suffix; str_next_field(&rest, ' ', &suffix);)
        if (str_ends_with(name, suffix))
            return true;
    return false;
}

bool is_build_folder(Str path) {
    static const char *const marks[] = {"CMakeCache.txt", "build.ninja", "config.status",
                                        ".rustc_info.json"};
    Arena arena = {0};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(marks) && !found; i++)
        found = is_regular_file(
            arena_format(&arena, "%.*s/%s", (int)path.size, path.data, marks[i]).data);
    arena_free(&arena);
    return found;
}

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void add_entry(Lister *lister, Str absolute, EntryKind kind, const struct stat *status) {
    Snapshot *snapshot = lister->snapshot;
    Entry entry = {{.kind = kind, .modified = nanoseconds(status->st_mtim)},
                   .path = portable_path(lister->places, absolute, &snapshot->arena)};
    entry.facts.id = str_hash(entry.path);
    const uint64_t parts[] = {kind, entry.facts.modified, nanoseconds(status->st_ctim),
                              (uint64_t)status->st_size, status->st_ino};
    entry.facts.status = str_hash((Str){(const char *)parts, sizeof parts});
    if (map_index(&snapshot->by_id, entry.facts.id, snapshot->entries.count) ==
        snapshot->entries.count)
        VECTOR_PUSH(&snapshot->entries, entry);
}

#define COUNT_SUFFIXES ".gcda .profraw"
#define PRODUCT_SUFFIXES                                                                           \
    COUNT_SUFFIXES " .gcno .o .a .lo .la .rlib .rmeta .gch .pch .covtest .copy .sources .latest "  \
                   ".snapshot .Po .Plo"

/* What a build leaves that git was not told to ignore. */
static bool is_product(Lister *lister, Str path, const struct stat *status) {
    for (Str folder = path_folder(path); folder.size > lister->places->root.size;
         folder = path_folder(folder)) {
        if (!map_has(&lister->build_folders, str_hash(folder)))
            map_set(&lister->build_folders, str_hash(folder), is_build_folder(folder));
        if (map_get(&lister->build_folders, str_hash(folder)))
            return true;
    }
    return has_suffix(path, PRODUCT_SUFFIXES) ||
           (status->st_mode & S_IXUSR && is_elf_file(path.data));
}

/* A submodule that is checked out. */
static bool is_repository(Str folder) {
    Buffer path = {0};
    buffer_format(&path, "%s/.git", folder.data);
    bool is = file_identity(buffer_text(&path)) != 0;
    buffer_free(&path);
    return is;
}

static bool list_repository(Lister *lister, Str top, bool nested) {
    Repository repository = {name_intern(lister->names, top), "install git", nested,
                             .names = lister->names};
    const char *const arguments[] = {"ls-files",           "-z", "-t", "-c", "-o",
                                     "--exclude-standard", NULL};
    Buffer listing = {0}, joined = {0};
    Error ignored;
    bool ok = git_collect(&repository, arguments, &listing, &ignored);
    for (Str rest = buffer_str(&listing), line; ok && str_next_field(&rest, '\0', &line);) {
        joined.size = 0;
        str_strip_suffix(&line, STR("/"));
        buffer_format(&joined, "%s/%.*s", repository.top->text, (int)str_drop(line, 2).size,
                      str_drop(line, 2).data);
        Str path = buffer_str(&joined);
        struct stat status;
        bool is_file = stat(buffer_text(&joined), &status) == 0 && S_ISREG(status.st_mode);
        if ((!is_file && lstat(path.data, &status) != 0) ||
            path_is_within(path, lister->output, NULL))
            continue;
        if ((is_file || S_ISLNK(status.st_mode)) &&
            (line.data[0] != '?' || !is_product(lister, path, &status)))
            add_entry(lister, path, ENTRY_TRACKED, &status);
        else if (S_ISDIR(status.st_mode) && is_repository(path))
            ok = list_repository(lister, path, true);
    }
    buffer_free(&listing);
    buffer_free(&joined);
    return ok;
}

static bool find_kind(Str path, const struct stat *status, EntryKind *kind) {
    if (str_ends_with(path, STR(".gcno")))
        *kind = ENTRY_NOTES;
    else if (has_suffix(path, ".d .Po .Plo /.ninja_deps"))
        *kind = ENTRY_RULES;
    else if (has_suffix(path, "/compile_commands.json /flags.make /link.txt /build.ninja /Makefile "
                              "/.covlap/settings"))
        *kind = ENTRY_SETTINGS;
    else if (can_fingerprint(path))
        *kind = ENTRY_GENERATED;
    else if (has_suffix(path, ".o .so") || str_contains(path_base_name(path), STR(".so.")) ||
             status->st_mode & S_IXUSR)
        *kind = ENTRY_BINARY;
    else
        *kind = ENTRY_OUTPUT;
    /* The build system's own files say nothing that the others do not. */
    return *kind != ENTRY_OUTPUT ||
           !(has_suffix(path,
                        PRODUCT_SUFFIXES " .cmake .log .trs .lai .symbols .stamp .timestamp") ||
             str_contains(path, STR("/CMakeFiles/")) ||
             str_starts_with(path_base_name(path), STR(".")) ||
             str_contains(path, STR("/.fingerprint/")) || str_contains(path, STR("/meson-")) ||
             str_contains(path, STR("/Testing/")));
}

static void visit_file(void *context, Str path) {
    Lister *lister = context;
    struct stat status;
    EntryKind kind;
    if (lstat(path.data, &status) != 0 || !S_ISREG(status.st_mode) || is_build_probe(path))
        return;
    if (has_suffix(path, COUNT_SUFFIXES))
        lister->stray_counts = GREATER(lister->stray_counts, nanoseconds(status.st_mtim));
    else if (find_kind(path, &status, &kind))
        add_entry(lister, path, kind, &status);
}

/* The other builds of a project are none of this one's business. */
static bool enter_folder(void *context, Str path) {
    const Lister *lister = context;
    Str build = lister->places->build;
    return !str_equal(path, lister->output) && !has_suffix(path, "/incremental /node_modules") &&
           (build.size == 0 || path_is_within(path, build, NULL) ||
            path_is_within(build, path, NULL) || !is_build_folder(path));
}

static int order_entries(const void *a, const void *b) {
    return str_compare(((const Entry *)a)->path, ((const Entry *)b)->path);
}

/* A generator's output is no newer than the counts that it wrote. */
static void finish_list(Lister *lister) {
    Snapshot *snapshot = lister->snapshot;
    size_t kept = 0;
    VECTOR_EACH (const Entry, entry, &snapshot->entries)
        if (entry->facts.kind != ENTRY_OUTPUT ||
            entry->facts.modified <= lister->stray_counts + OUTPUT_DELAY_NS)
            snapshot->entries.items[kept++] = *entry;
    snapshot->entries.count = kept;
    VECTOR_SORT(&snapshot->entries, order_entries);
    map_clear(&snapshot->by_id);
    for (size_t i = 0; i < kept; i++)
        map_set(&snapshot->by_id, snapshot->entries.items[i].facts.id, i);
}

bool scan_list(Snapshot *snapshot, const Places *places, Str output) {
    Lister lister = {snapshot, places, output, .names = name_pool_new()};
    FolderVisitor visitor = {.file = visit_file, .enter = enter_folder, .context = &lister};
    Error ignored;
    snapshot->place = hash_mix(str_hash(places->root), str_hash(places->build));
    bool ok = list_repository(&lister, places->root, false) && snapshot->entries.count > 0 &&
              folder_walk(places->root.data, &visitor, &ignored) &&
              (places->build.size == 0 || path_is_within(places->build, places->root, NULL) ||
               folder_walk(places->build.data, &visitor, &ignored));
    finish_list(&lister);
    name_pool_free(lister.names);
    map_free(&lister.build_folders);
    return ok;
}
