#include "read/blame.h"

#include <pthread.h>

#include "base/path.h"

static const NoticeKind shallow_clone = {
    "shallow-clone", "the clone is shallow, so older lines have no author and no age",
    "fetch the whole history: git fetch --unshallow, or fetch-depth: 0", NOTICE_ODD};

typedef enum { TRACKED, UNTRACKED } Standing;

typedef struct {
    Blame *blame;
    const Repository *repository;
    Map standings; /* by the hash of the path, with links resolved */
    pthread_mutex_t lock;
    Map is_cut; /* by the hash of a commit without parents: whether a shallow clone hid those */
} Blamer;

typedef struct {
    Authored authored;
    bool has_no_parent;
} Commit;

static bool list_files(Blamer *blamer, Standing standing, Error *error) {
    const Repository *repository = blamer->repository;
    const char *const arguments[][5] = {
        [TRACKED] = {"ls-files", "-z", "--recurse-submodules"},
        [UNTRACKED] = {"ls-files", "-z", "--others", "--exclude-standard"}};
    Buffer list = {0}, path = {0};
    bool ok = git_collect(repository, arguments[standing], &list, error);
    char *top = realpath(repository->top->text, NULL);
    for (Str name, rest = buffer_str(&list); ok && str_next_field(&rest, '\0', &name);)
        map_set(&blamer->standings, str_hash(path_normalise(&path, str_from(top), name)), standing);
    free(top);
    buffer_free(&list);
    buffer_free(&path);
    return ok;
}

static bool is_cut_off(Blamer *blamer, const Repository *repository, Str hash) {
    pthread_mutex_lock(&blamer->lock);
    size_t is_cut = map_get(&blamer->is_cut, str_hash(hash));
    if (is_cut == MAP_ABSENT) {
        Buffer answer = {0};
        Error ignored;
        git_collect(repository, (const char *[]){"rev-parse", "--is-shallow-repository", NULL},
                    &answer, &ignored);
        map_set(&blamer->is_cut, str_hash(hash),
                is_cut = str_starts_with(buffer_str(&answer), STR("true")));
        notices_add(repository->notices, &shallow_clone, is_cut, "at commit %.12s", hash.data);
        buffer_free(&answer);
    }
    pthread_mutex_unlock(&blamer->lock);
    return is_cut;
}

static Authored nobody(NamePool *names, const char *why, int64_t time) {
    return (Authored){name_intern(names, str_from(why)), time, 1};
}

#define UNCOMMITTED(names) nobody(names, "(not committed yet)", BLAME_UNCOMMITTED)

/* Some people give their address as their name. */
static void read_fact(Commit *commit, Str line, NamePool *names) {
    Str domain;
    if (str_strip_prefix(&line, STR("author "))) {
        str_cut(line, '@', &line, &domain);
        commit->authored.author = name_intern(names, line);
    } else if (str_strip_prefix(&line, STR("author-time "))) {
        str_to_i64(line, &commit->authored.time);
    }
    commit->has_no_parent |= str_equal(line, STR("boundary"));
}

static int compare_lines(const void *a, const void *b) {
    return ORDER_OF(((const Authored *)a)->line, ((const Authored *)b)->line);
}

/* An entry is "HASH OLD-LINE LINE COUNT", the commit's facts if it is new, and "filename ...". */
static void parse(Blamer *blamer, const Repository *repository, Str text, AuthoredLines *lines) {
    NamePool *names = repository->names;
    VECTOR(Commit) commits = {0};
    Map by_hash = {0};
    for (Str head, hash, old_number, field = {0};
         str_next_line(&text, &head) && str_next_field(&head, ' ', &hash);) {
        uint64_t number = 0;
        if (!str_next_field(&head, ' ', &old_number) || !str_next_field(&head, ' ', &field) ||
            !str_to_u64(field, &number))
            break;
        size_t index = map_index(&by_hash, str_hash(hash), commits.count);
        if (index >= commits.count)
            VECTOR_PUSH(&commits, (Commit){nobody(names, "", BLAME_UNKNOWN), false});
        Commit *commit = &commits.items[index];
        for (Str line; str_next_line(&text, &line) && !str_starts_with(line, STR("filename "));)
            read_fact(commit, line, names);
        Authored authored = commit->authored;
        if (str_count_byte(hash, '0') == hash.size)
            authored = UNCOMMITTED(names);
        else if (commit->has_no_parent && is_cut_off(blamer, repository, hash))
            authored = nobody(names, "(before the shallow clone)", BLAME_UNKNOWN);
        authored.line = (uint32_t)number;
        VECTOR_PUSH(lines, authored);
    }
    VECTOR_SORT(lines, compare_lines);
    VECTOR_FREE(&commits);
    map_free(&by_hash);
}

/* In the folder where the file really lies, which may be a submodule's. Git applies .mailmap and
 * blame.ignoreRevsFile by itself. */
static bool blame_file(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    Blamer *blamer = context;
    const FileCoverage *file = &blamer->blame->coverage->files.items[index];
    AuthoredLines *lines = &blamer->blame->files[index];
    Repository repository = *blamer->repository;
    char *real = file->has_source ? realpath(file->path->text, NULL) : NULL;
    Str path = real ? str_from(real) : name_str(file->path);
    size_t standing = map_get(&blamer->standings, str_hash(path));
    bool ok = true;
    if (standing == TRACKED && file->has_source) {
        repository.top = name_intern(repository.names, path_folder(path));
        repository.nested = true;
        const char *const arguments[] = {
            "blame", "--incremental",           "--no-root", "--no-textconv", "--encoding=UTF-8",
            "--",    path_base_name(path).data, NULL};
        Buffer text = {0};
        ok = git_collect(&repository, arguments, &text, error);
        parse(blamer, &repository, buffer_str(&text), lines);
        buffer_free(&text);
    }
    if (lines->count == 0)
        VECTOR_PUSH(lines, standing == UNTRACKED
                               ? UNCOMMITTED(repository.names)
                               : nobody(repository.names, "(not in git)", BLAME_UNKNOWN));
    free(real);
    return ok;
}

bool blame_read(Blame *blame, const Repository *repository, Workers workers, Error *error) {
    size_t count = blame->coverage->files.count;
    blame->files = allocate_zeroed(count, sizeof *blame->files);
    Blamer blamer = {blame, repository, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = list_files(&blamer, TRACKED, error) && list_files(&blamer, UNTRACKED, error) &&
              parallel_for(workers, "Running git blame", count, blame_file, &blamer, error);
    map_free(&blamer.standings);
    map_free(&blamer.is_cut);
    return ok;
}
