#include "run/build/build.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/leftovers.h"
#include "base/map.h"
#include "base/number.h"
#include "base/output.h"
#include "base/path.h"
#include "run/build/steps.h"
#include "run/selection.h"
#include "run/variables.h"

/* Of several in one folder, the first is taken. */
static const BuildSystem *const systems[] = {&cargo_system, &cmake_system, &meson_system,
                                             &autotools_system};

/* NULL if the folder has none of this system's. */
static const char *find_marker(Build *build, const BuildSystem *system, Str folder) {
    for (const char *const *marker = system->markers; *marker; marker++) {
        const char *path = build_text(build, "%.*s/%s", (int)folder.size, folder.data, *marker);
        if (is_regular_file(path))
            return path;
    }
    return NULL;
}

/* Takes the folder if it has a marker, and says whether it is the top of a project. */
static bool consider_folder(Build *build, Str folder, const char *wanted) {
    bool taken = false;
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        const BuildSystem *system = systems[i];
        const char *marker = find_marker(build, system, folder);
        if (marker == NULL || (wanted && strcmp(wanted, system->name) != 0))
            continue;
        bool is_top =
            !system->top_pattern || text_matches(build_read(build, marker), system->top_pattern);
        if (is_top || !taken) {
            build->system = system;
            build->project = arena_copy(&build->arena, folder).data;
        }
        if (is_top)
            return true;
        taken = true;
    }
    return false;
}

static void mention_others(Build *build) {
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (systems[i] != build->system && find_marker(build, systems[i], str_from(build->project)))
            build->say(
                str_from(build_text(build, "using %s; for %s, add --build-system %s",
                                    build->system->title, systems[i]->title, systems[i]->name)));
}

bool build_lacks_tests(Build *build, const char *finding) {
    const char *others = "";
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (systems[i] != build->system && find_marker(build, systems[i], str_from(build->project)))
            others = build_text(build, "%s. Its tests may be %s's: try --build-system %s", others,
                                systems[i]->title, systems[i]->name);
    return FAIL(build->error,
                "%s; if an option of the project's switches its tests on, give it, as in: covlap "
                "test -- %s%s",
                finding, build->system->example_option, others);
}

static bool refuse_folder(Build *build, Str folder, const char *wanted) {
    const char *markers = "";
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (!wanted || strcmp(wanted, systems[i]->name) == 0)
            markers = build_text(build, "%s%s%s", markers, markers[0] ? ", " : "",
                                 systems[i]->markers[0]);
    return FAIL(build->error,
                "no project in %.*s: looked for %s. With another build system, build with "
                "--coverage, run the tests, and then 'covlap report BUILD'",
                STR_SHOWN(folder), markers);
}

bool build_find(Build *build, Str root, const char *system) {
    Str current = str_from(file_real_path(&build->arena, "."));
    Str start = path_is_within(current, root, NULL) ? current : root;
    for (Str folder = start; !consider_folder(build, folder, system) && folder.size > root.size;)
        folder = path_folder(folder);
    if (build->system == NULL)
        return refuse_folder(build, start, system);
    build->folder = project_path(build, BUILD_FOLDER);
    if (system == NULL)
        mention_others(build);
    return true;
}

bool folder_make_ignored(const char *path, Error *error) {
    Buffer file = {0};
    buffer_format(&file, "%s/.gitignore", path);
    bool ok = is_regular_file(buffer_text(&file)) || output_replace(file.data, STR("*\n"), error);
    buffer_free(&file);
    return ok;
}

/* All that a configured folder would go on using after the user has changed it. */
static const char *describe_settings(Build *build) {
    static const char *const names[] = {
        "CC",      "CXX",  "CFLAGS",          "CXXFLAGS",          "CPPFLAGS",
        "LDFLAGS", "LIBS", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "CMAKE_GENERATOR"};
    const char *text = build_text(build, "%s\n%s\n", build->system->name, build->project);
    if (build->system->tracks_settings)
        return text;
    const char *given = shell_joined(build, build->arguments.items, build->arguments.count);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        given = build_text(build, "%s\n%s", given, getenv(names[i]) ? getenv(names[i]) : "");
    return build_text(build, "%s%016llx\n", text, (unsigned long long)str_hash(str_from(given)));
}

/* The folder itself stays, as it may be a link or a mount. It is emptied only if it is covlap's. */
static bool empty_folder(Build *build) {
    bool ours = is_folder(build_path(build, OWN_FOLDER)), ok = true;
    DIR *folder = opendir(build->folder);
    for (const struct dirent *entry; ok && folder && (entry = readdir(folder)) != NULL;) {
        if (text_matches(str_from(entry->d_name), "^\\.(\\.|covlap|gitignore)?$"))
            continue;
        ok = ours ||
             FAIL(build->error, "%s is not covlap's, and not empty; move it away", build->folder);
        if (ok)
            delete_tree(build_path(build, entry->d_name));
    }
    if (folder)
        closedir(folder);
    delete_tree(build_path(build, OWN_FOLDER));
    return ok && folder_make(build_path(build, OWN_FOLDER), build->error) &&
           folder_make_ignored(build->folder, build->error);
}

static bool has_lost_part(Str before, Str now) {
    Map present = {0};
    bool lost = false;
    for (Str line; str_next_line(&now, &line);)
        map_set(&present, str_hash(line), 0);
    for (Str line; !lost && str_next_line(&before, &line);)
        lost = !map_has(&present, str_hash(line));
    map_free(&present);
    return lost;
}

/* A build that fails or is interrupted goes on from there next time; configuring starts again. */
static bool make_build(Build *build, bool anew, bool *has_remains) {
    const BuildSystem *system = build->system;
    const char *list = own_path(build, "parts");
    build->variables.count = 0;
    if ((anew && !empty_folder(build)) || !system->prepare(build))
        return false;
    size_t lasting = build->variables.count;
    /* A generator may run in the project's folder, and would leave its profile there. */
    build_set(build, "LLVM_PROFILE_FILE", own_path(build, "building/%m.profraw"));
    Buffer parts = {0};
    bool ok = (!anew || !system->configure || system->configure(build)) &&
              build_write(build, own_path(build, "settings"), describe_settings(build)) &&
              system->compile(build, &parts);
    *has_remains = ok && has_lost_part(build_read(build, list), buffer_str(&parts));
    ok = ok && (*has_remains || build_write(build, list, buffer_text(&parts)));
    buffer_free(&parts);
    build->variables.count = lasting;
    return ok;
}

/* On the project's marker file, as other steps lock the folders. It is held until the build is
 * freed. Some network file systems have no locks. */
static bool lock_project(Build *build) {
    const char *marker = find_marker(build, build->system, str_from(build->project));
    build->lock = open(marker, O_RDONLY | O_CLOEXEC);
    return flock(build->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           FAIL(build->error, "another covlap test is using %s", build->folder);
}

bool build_update(Build *build) {
    if (!lock_project(build))
        return false;
    Str settings = build_read(build, own_path(build, "settings"));
    bool anew = !str_equal(settings, str_from(describe_settings(build))), has_remains;
    if (anew && settings.size > 0)
        build->say(STR("the arguments, compiler or flags have changed, so the build starts again"));
    if (!make_build(build, anew, &has_remains))
        return false;
    if (!has_remains)
        return true;
    build->say(STR("a source or a target has left the build, so it starts again"));
    return make_build(build, true, &has_remains);
}

static void mark_variables_common(Build *build, Launch *launch) {
    const char *hashes = "";
    VECTOR_EACH (const Variable, variable, &build->variables) {
        const char *text =
            build_text(build, "%s=%s", variable->name, variable->value ? variable->value : "");
        hashes = build_text(build, "%s%llx ", hashes, (unsigned long long)str_hash(str_from(text)));
    }
    build_set(build, COMMON_VARIABLE, hashes);
    launch->variables = build->variables.items;
    launch->variable_count = build->variables.count;
}

static bool run_tests(const Job *job, void *context, Ending *ending, Error *error) {
    Build *build = context;
    size_t lasting = build->variables.count;
    TestCommand test;
    if (!build->system->plan_tests(build, &test))
        return false;
    mark_variables_common(build, &test.launch);
    /* The runner would report on tests that did not run. */
    int silence = is_dry_run(job) ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    test.launch.output = test.launch.errors = GREATER(silence, 0);
    Job own = *job;
    own.settings = &test.launch;
    own.words = test.launch.argv;
    bool ok = test.is_ctest ? launch_ctest(&own, ending, error)
                            : launch_suite(&own, &test.launch, build->runner_arguments.count == 0,
                                           test.rest_name, ending, error);
    if (silence > 0)
        close(silence);
    build->variables.count = lasting;
    return ok;
}

bool build_test(Build *build, Job job, Ending *ending) {
    SuiteTotals totals = {0};
    job.launcher = build->launcher;
    job.totals = &totals;
    build->wrapper =
        build_text(build, "%s run", shell_quoted(build, covlap_program(&build->arena)));
    if (!launch_repeats(&job, run_tests, build, ending, build->error))
        return false;
    if (build->launcher->interrupted)
        return FAIL(build->error, "the tests were interrupted");
    if (is_dry_run(&job))
        return true;
    if (totals.tests == 0)
        return build_lacks_tests(build, "no test ran");
    return totals.measured > 0 ||
           FAIL(build->error,
                "nothing was measured: none of the %zu tests ran a program that covlap built",
                totals.tests);
}

void build_free(Build *build) {
    if (build->lock > 0)
        close(build->lock);
    VECTOR_FREE(&build->named_tests);
    VECTOR_FREE(&build->variables);
    VECTOR_FREE(&build->command);
    arena_free(&build->arena);
}
