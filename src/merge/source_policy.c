#include "merge/source_policy.h"

#include <pthread.h>
#include <sys/stat.h>

#include "base/child.h"
#include "base/map.h"
#include "base/path.h"
#include "model/source.h"
#include "source/language.h"

struct SourcePolicy {
    const Name *const *source_dirs;
    size_t source_dir_count;
    char *root; /* with links resolved; NULL if it does not exist */
    bool confine;
    pthread_mutex_t lock;
    bool asked_git;
    Map tracked; /* by the hash of the path from the root */
};

SourcePolicy *source_policy_new(const Name *const *folders, size_t count, bool confine) {
    SourcePolicy *policy = allocate(1, sizeof *policy);
    *policy = (SourcePolicy){.source_dirs = folders,
                             .source_dir_count = count - 1,
                             .root = realpath(folders[count - 1]->text, NULL),
                             .confine = confine};
    pthread_mutex_init(&policy->lock, NULL);
    return policy;
}

void source_policy_free(SourcePolicy *policy) {
    if (policy == NULL)
        return;
    pthread_mutex_destroy(&policy->lock);
    map_free(&policy->tracked);
    free(policy->root);
    free(policy);
}

/* Empty for a name such as ".netrc". */
static Str suffix_of(Str path) {
    Str stem, suffix;
    return str_cut_last(path_base_name(path), '.', &stem, &suffix) && stem.size > 0 ? suffix
                                                                                    : STR("");
}

static bool is_c_or_rust(Str path) {
    LanguageId id = language_of(path)->id;
    return suffix_of(path).size > 0 && (id <= LANGUAGE_CXX || id == LANGUAGE_RUST);
}

static bool has_source_suffix(Str path) {
    static const char other_languages[] =
        "adb ads asm bash cjs clj cob cts d dart el erl ex exs f f03 f08 f77 f90 f95 for gperf hs "
        "jl kts lex ll lua ml mli mts nim pas php pl pm pxd py pyx r rb re rl s sh sol sv svelte "
        "svh swift sx tcl tpp txx v vala vb vhd vhdl vue ypp yy zig";
    Str suffix = suffix_of(path);
    for (Str rest = str_from(other_languages), known; str_next_field(&rest, ' ', &known);)
        if (str_equal_ignoring_case(suffix, known))
            return true;
    return suffix.size > 0 && language_of(path)->id != LANGUAGE_OTHER;
}

/* Such as <vector>. A toolchain's folders hold more than headers. */
static bool is_bare_system_header(Str path) {
    return is_system_header(path) && str_contains(path, STR("/include/")) &&
           !str_contains(path_base_name(path), STR("."));
}

/* Outside a repository, or without git, nothing is tracked. */
static void list_tracked(SourcePolicy *policy) {
    const char *const arguments[] = {
        "git", "-C", policy->root, "ls-files", "-z", "--recurse-submodules", NULL};
    Error ignored;
    Child *git = child_start(arguments, "git ls-files", "", &ignored);
    if (git == NULL)
        return;
    Buffer list = {0};
    for (Str bytes; input_next_bytes(child_output(git), &bytes);)
        buffer_add(&list, bytes);
    if (child_finish(git, true, &ignored))
        for (Str name, rest = buffer_str(&list); str_next_field(&rest, '\0', &name);)
            map_set(&policy->tracked, str_hash(name), 0);
    buffer_free(&list);
}

static bool is_tracked(SourcePolicy *policy, Str name) {
    pthread_mutex_lock(&policy->lock);
    if (!policy->asked_git)
        list_tracked(policy);
    policy->asked_git = true;
    pthread_mutex_unlock(&policy->lock);
    return map_get(&policy->tracked, str_hash(name)) != MAP_ABSENT;
}

static SourceAccess access_of_real(SourcePolicy *policy, Str real) {
    Str name;
    bool in_root = path_is_within(real, str_from(policy->root), &name), inside = in_root;
    for (size_t i = 0; i < policy->source_dir_count; i++)
        inside |= path_is_within(real, name_str(policy->source_dirs[i]), NULL);
    if (!inside && policy->confine)
        return SOURCE_CONFINED;
    bool shown = is_c_or_rust(real) || is_bare_system_header(real) ||
                 (inside && has_source_suffix(real)) || (in_root && is_tracked(policy, name));
    return shown ? SOURCE_SHOWN : SOURCE_WITHHELD;
}

SourceAccess source_policy_access(SourcePolicy *policy, const Name *path) {
    /* Links among its folders cannot change a file's suffix, so one system call settles most. */
    struct stat status;
    if (!policy->confine && is_c_or_rust(name_str(path)) && lstat(path->text, &status) == 0 &&
        !S_ISLNK(status.st_mode))
        return SOURCE_SHOWN;
    char *real = realpath(path->text, NULL);
    SourceAccess access = real ? access_of_real(policy, str_from(real)) : SOURCE_CONFINED;
    free(real);
    return access;
}

bool source_policy_is_checked_out(SourcePolicy *policy, const Name *path) {
    char *real = realpath(path->text, NULL);
    Str name;
    bool is = real && path_is_within(str_from(real), str_from(policy->root), &name) &&
              (is_tracked(policy, name) || policy->tracked.count == 0);
    free(real);
    return is;
}
