#include "read/git.h"

#include <unistd.h>

#include "base/path.h"
#include "read/discover.h"
#include "read/patch/patch_reader.h"
#include "read/tool_output.h"

Child *git_start(const Repository *repository, const char *const *arguments, Error *error) {
    static const char *const unset[] = {"env",           "-u", "GIT_DIR",       "-u",
                                        "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"};
    const char *const git[] = {"git", "-C", repository->top->text};
    Buffer name = {0};
    buffer_format(&name, "git %s", arguments[0]);
    TextList argv = {0};
    VECTOR_APPEND(&argv, unset, repository->nested ? COUNT_OF(unset) : 0);
    VECTOR_APPEND(&argv, git, COUNT_OF(git));
    do
        VECTOR_PUSH(&argv, *arguments);
    while (*arguments++);
    Child *child = child_start(argv.items, buffer_text(&name), repository->remedy, error);
    VECTOR_FREE(&argv);
    buffer_free(&name);
    return child;
}

bool git_collect(const Repository *repository, const char *const *arguments, Buffer *out,
                 Error *error) {
    return tool_output_collect(git_start(repository, arguments, error), out, error);
}

/* A one-line answer; NULL on failure. */
static const Name *ask(const Repository *repository, const char *const *arguments, Error *error) {
    Buffer out = {0};
    const Name *answer = git_collect(repository, arguments, &out, error)
                             ? name_intern(repository->names, str_trim(buffer_str(&out)))
                             : NULL;
    buffer_free(&out);
    return answer;
}

static const Name *joined(NamePool *names, Str folder, Str path) {
    Buffer scratch = {0};
    const Name *name = name_intern(names, path_normalise(&scratch, folder, path));
    buffer_free(&scratch);
    return name;
}

bool git_open(Repository *repository, const Name *folder, Error *error) {
    repository->top = folder;
    const Name *way_up = ask(repository, (const char *[]){"rev-parse", "--show-cdup", NULL}, error);
    if (way_up != NULL)
        repository->top = joined(repository->names, name_str(folder), name_str(way_up));
    return way_up != NULL;
}

/* One repository's part of the change. */
typedef struct {
    Repository repository;
    const char *start;    /* a revision */
    Str old_place, place; /* its folder from the outermost top, then and now */
    const Coverage *measured;
    Patch *patch;
    Error *error;
} Part;

static const Name *placed(const Part *part, Str place, const Name *path) {
    return path ? joined(part->repository.names, place, name_str(path)) : NULL;
}

static bool read_files(const Part *part) {
    const char *const arguments[] = {"diff",
                                     "--text",
                                     "--no-color",
                                     "--no-ext-diff",
                                     "--no-textconv",
                                     "--no-relative",
                                     "--find-renames",
                                     "--ignore-submodules=all",
                                     "--src-prefix=a/",
                                     "--dst-prefix=b/",
                                     part->start,
                                     "--",
                                     NULL};
    Child *git = git_start(&part->repository, arguments, part->error);
    if (git == NULL)
        return false;
    Patch own = {0};
    bool ok = input_peek(child_output(git), 1).size == 0 ||
              patch_read(child_output(git), part->repository.names, part->repository.notices, &own,
                         part->error);
    VECTOR_EACH (FilePatch, file, &own.files) {
        file->old_path = placed(part, part->old_place, file->old_path);
        file->new_path = placed(part, part->place, file->new_path);
        VECTOR_PUSH(&part->patch->files, *file);
    }
    VECTOR_FREE(&own.files);
    return child_finish(git, ok, part->error);
}

static bool read_part(const Part *part);

static bool holds_measured(const Part *part) {
    VECTOR_EACH (const FileCoverage, file, &part->measured->files)
        if (path_is_within(name_str(file->path), name_str(part->repository.top), NULL))
            return true;
    return false;
}

/* `commit` is where the submodule was; NULL if it is new. */
static bool read_submodule(const Part *outer, Str old_path, Str path, const char *commit) {
    NamePool *names = outer->repository.names;
    Part part = *outer;
    part.repository.top = joined(names, name_str(outer->repository.top), path);
    part.repository.nested = true;
    part.old_place = name_str(joined(names, outer->old_place, old_path));
    part.place = name_str(joined(names, outer->place, path));
    if (access(joined(names, name_str(part.repository.top), STR(".git"))->text, F_OK) != 0)
        return true; /* not checked out, so not built */
    const char *const empty_tree[] = {"hash-object", "-t", "tree", "--stdin", NULL};
    const char *const tree[] = {"log", "-1", "--no-show-signature", "--format=%T", commit, NULL};
    const Name *start = ask(&part.repository, commit ? tree : empty_tree, part.error);
    if (start == NULL)
        return !holds_measured(&part) ||
               FAIL(part.error, "the submodule %.*s cannot be compared; fetch its history (%s)",
                    STR_SHOWN(part.place), part.error->message);
    part.start = start->text;
    return read_part(&part);
}

/* Git would compare a submodule under that one's own settings, so each is visited here. A record is
 * ":MODE MODE HASH HASH STATUS", then a path, or two for a rename. */
static bool read_submodules(const Part *part, Map *seen) {
    const char *const arguments[] = {"diff",
                                     "--raw",
                                     "-z",
                                     "--no-abbrev",
                                     "--no-relative",
                                     "--find-renames",
                                     "--ignore-submodules=dirty",
                                     part->start,
                                     "--",
                                     NULL};
    Buffer list = {0};
    bool ok = git_collect(&part->repository, arguments, &list, part->error);
    for (Str record, old_path, rest = buffer_str(&list);
         ok && str_next_field(&rest, '\0', &record) && str_next_field(&rest, '\0', &old_path);) {
        Str field[5] = {0}, path = old_path;
        for (size_t i = 0; i < COUNT_OF(field); i++)
            str_next_field(&record, ' ', &field[i]);
        if (str_starts_with(field[4], STR("R")))
            str_next_field(&rest, '\0', &path);
        if (!str_equal(field[1], STR("160000")))
            continue;
        bool existed = str_equal(field[0], STR(":160000"));
        map_set(seen, str_hash(path), 0);
        ok = read_submodule(part, old_path, path,
                            existed ? name_intern(part->repository.names, field[2])->text : NULL);
    }
    buffer_free(&list);
    return ok;
}

static void add_unseen(const Part *part, Str path, bool tracked) {
    VECTOR_PUSH(&part->patch->unseen,
                (UnseenFile){joined(part->repository.names, part->place, path), tracked});
}

/* Git does not look at a file that is marked assume-unchanged or skip-worktree. */
static bool check_unwatched(const Part *part, Str path, Str recorded_hash) {
    const Name *file = joined(part->repository.names, name_str(part->repository.top), path);
    const FileCoverage *measured = coverage_find(part->measured, file);
    if (measured == NULL || access(file->text, R_OK) != 0)
        return true;
    const Name *hash = ask(&part->repository,
                           (const char *[]){"hash-object", "--", file->text, NULL}, part->error);
    if (hash != NULL && !str_equal(name_str(hash), recorded_hash))
        add_unseen(part, path, true);
    return hash != NULL;
}

/* What a build wrote is no new source, even if .gitignore does not list its folder. */
static bool lies_in_build_folder(const Part *part, Str path, Map *known) {
    static const char *const marks[] = {"CMakeCache.txt", "build.ninja", "config.status",
                                        "CACHEDIR.TAG"};
    Str folder = path_folder(path);
    if (folder.size == 0)
        return false;
    if (map_get(known, str_hash(folder)) == MAP_ABSENT) {
        NamePool *names = part->repository.names;
        bool found = lies_in_build_folder(part, folder, known);
        Str whole = name_str(joined(names, name_str(part->repository.top), folder));
        for (size_t i = 0; i < COUNT_OF(marks) && !found; i++)
            found = access(joined(names, whole, str_from(marks[i]))->text, F_OK) == 0;
        map_set(known, str_hash(folder), found);
    }
    return map_get(known, str_hash(folder));
}

/* A record is "? PATH", or "TAG MODE HASH STAGE\tPATH". */
static bool read_listed(const Part *part, Str record, const Map *moved_submodules,
                        Map *build_folders) {
    if (str_strip_prefix(&record, STR("? "))) {
        if (!is_build_probe(record) && !lies_in_build_folder(part, record, build_folders))
            add_unseen(part, record, false);
        return true;
    }
    Str field[3] = {0}, path = {0};
    str_cut(record, '\t', &record, &path);
    for (size_t i = 0; i < COUNT_OF(field); i++)
        str_next_field(&record, ' ', &field[i]);
    if (str_equal(field[1], STR("160000")))
        return map_get(moved_submodules, str_hash(path)) != MAP_ABSENT ||
               read_submodule(part, path, path, "HEAD");
    return str_equal(field[0], STR("H")) || str_equal(field[0], STR("M")) ||
           check_unwatched(part, path, field[2]);
}

static bool read_part(const Part *part) {
    static const char *const arguments[] = {"ls-files",           "-z", "-v", "--stage", "--others",
                                            "--exclude-standard", NULL};
    Map moved_submodules = {0}, build_folders = {0};
    Buffer list = {0};
    bool ok = read_files(part) && read_submodules(part, &moved_submodules) &&
              git_collect(&part->repository, arguments, &list, part->error);
    for (Str record, rest = buffer_str(&list); ok && str_next_field(&rest, '\0', &record);)
        ok = read_listed(part, record, &moved_submodules, &build_folders);
    buffer_free(&list);
    map_free(&moved_submodules);
    map_free(&build_folders);
    return ok;
}

bool git_read_change(const Repository *repository, const char *revision, const Coverage *measured,
                     Patch *patch, Error *error) {
    Str text = str_from(revision);
    bool from_merge_base = str_strip_suffix(&text, STR("..."));
    const Name *start = name_intern(repository->names, text);
    if (from_merge_base)
        start = ask(repository, (const char *[]){"merge-base", start->text, "HEAD", NULL}, error);
    if (start == NULL)
        return FAIL(error, "%s; --since %s needs the history back to the merge base",
                    error->message, revision);
    Part part = {*repository, start->text, .measured = measured, .patch = patch, .error = error};
    if (!read_part(&part))
        return false;
    notices_add(repository->notices, &empty_patch_notice, patch->files.count == 0, "git diff");
    return true;
}
