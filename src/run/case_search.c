/* Finds the program in a command, and its cases. */
#include "base/file.h"
#include "base/path.h"
#include "run/cases.h"

static const NoticeKind undivided = {
    "cases-not-divided", "test programs were stored as one test, although their framework is known",
    "leave out what asks for one report of all cases, and pass the command line on to the "
    "framework",
    NOTICE_EXPECTED};

/* These pass the words after a program's name on to it. */
static bool is_transparent(const char *const *words) {
    const char *name = path_base_name(str_from(words[0])).data;
    return is_option_among(name, "env timeout nice") ||
           (strcmp(name, "cmake") == 0 && words[1] && strcmp(words[1], "-E") == 0 && words[2] &&
            strcmp(words[2], "env") == 0);
}

/* libtool leaves a script in the place of a program, which lies in .libs. */
static const Framework *recognise(const char **path, Arena *arena) {
    const Framework *framework = framework_of(*path);
    if (framework)
        return framework;
    Str folder = path_folder(str_from(*path));
    *path = arena_format(arena, "%.*s/.libs/%s", (int)folder.size, folder.data,
                         path_base_name(str_from(*path)).data)
                .data;
    return framework_of(*path);
}

static const Framework *find_program(Launch launch, Arena *arena, const char **path,
                                     size_t *index) {
    const Framework *framework = NULL;
    for (*index = 0; launch.argv[*index]; ++*index) {
        *path = *index == 0 && launch.program
                    ? launch.program
                    : program_find(arena, launch.argv[*index], getenv("PATH"));
        framework = *path ? recognise(path, arena) : NULL;
        /* Any other program takes the rest of the words as its own. */
        if (framework || (*path && *index > 0) || !is_transparent(launch.argv))
            break;
    }
    return framework;
}

/* Compilers name a file from the folder that they ran in. */
static Str find_source(const Job *job, CaseQuery *query, Str source) {
    Arena *arena = &query->scratch.arena;
    const Str starts[] = {path_folder(str_from(query->program)),
                          str_from(file_real_path(arena, ".")), str_from(job->build),
                          str_from(job->root)};
    Buffer path = {0};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        for (Str folder = starts[i]; folder.size > 1 && !found; folder = path_folder(folder))
            if (is_regular_file(path_normalise(&path, folder, source).data))
                found = file_real_path(arena, path.data); /* a build may link to its sources */
    buffer_free(&path);
    return found ? str_from(found) : source;
}

static void find_sources(const Job *job, CaseQuery *query) {
    Str given = {0}, found = {0};
    VECTOR_EACH (TestCase, listed, &query->cases) {
        if (!str_equal(listed->source, given))
            found = find_source(job, query, given = listed->source);
        listed->source = listed->source.size > 0 ? found : listed->source;
    }
}

bool cases_find(const Job *job, Launch launch, bool divisible, CaseQuery *query) {
    Error ignored; /* running the test will fail likewise */
    *query = (CaseQuery){.launcher = job->launcher, .launch = launch};
    if (!scratch_open(&query->scratch, &ignored))
        return false;
    Arena *arena = &query->scratch.arena;
    size_t index;
    const Framework *framework = find_program(launch, arena, &query->program, &index);
    if (framework) {
        const char **start = ARENA_NEW(arena, const char *, index + 2);
        query->launch.argv = memcpy(start, launch.argv, (index + 1) * sizeof *start);
        query->arguments = launch.argv + index + 1;
        query->framework = framework;
        framework->list(query);
        find_sources(job, query);
    }
    size_t count = query->cases.count;
    if (count == 1 || (count > 1 && divisible && !query->indivisible))
        return true;
    if (framework && !job->suite) {
        Str why = query->indivisible ? str_from(query->indivisible) : STR("no cases listed");
        notices_add(job->notices, &undivided, 1, "%s (%s): %.*s", launch.argv[index],
                    framework->name, STR_SHOWN(str_take(why, str_find_byte(why, '='))));
    }
    cases_close(query);
    return false;
}

void cases_close(CaseQuery *query) {
    VECTOR_FREE(&query->cases);
    VECTOR_FREE(&query->kept);
    scratch_close(&query->scratch);
}
