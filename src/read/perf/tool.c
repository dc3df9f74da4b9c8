#include "read/perf/tool.h"

#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "read/branch_stack.h"
#include "read/perf/script.h"

/* Naming the fields keeps out those that options such as `perf record -d` would add, and the time,
 * which `perf record --per-thread` lacks. */
#define SAMPLE_FIELDS "comm,pid,tid,period,event,ip,sym,symoff,dso"
#define OWN_FRAME_FIELDS "tid,ip,sym,symoff,dso"
/* perf stops unwinding at 127 frames by default. No copy of a stack holds more than this. */
#define MAX_FRAMES "8192"

typedef struct {
    const Reading *reading;
    const char *perf, *path;
    PerfExtras extras;
    Scratch links; /* a build-id cache with the files of --binary, if it has a folder */
    Arena arena;
    Buffer text;
} PerfRun;

/* The first link of a name stays. */
static bool link_file(PerfRun *run, const Name *id, const char *kind, const char *target,
                      Error *error) {
    char *real = realpath(target, NULL);
    bool ok = !real || folder_make(build_id_path(&run->text, run->links.folder, id, ""), error);
    const char *link = build_id_path(&run->text, run->links.folder, id, kind);
    if (ok && real && access(link, F_OK) != 0 && symlink(real, link) != 0)
        ok = FAIL_ERRNO(error, "%s: cannot make a link", link);
    free(real);
    return ok;
}

static bool link_binary(PerfRun *run, const char *path, Error *error) {
    ElfFile file;
    Error ignored;
    if (!is_elf_file(path) || !elf_file_open(&file, path, &ignored))
        return true;
    const Name *id = build_id_name(run->reading->names, elf_file_build_id(&file));
    const char *kind = elf_file_has_code(&file) ? "/elf" : "/debug";
    elf_file_close(&file);
    VECTOR_EACH (const BuildId, known, &run->extras.programs.ids)
        if (build_ids_match(known->id, id))
            return (run->links.folder || scratch_open(&run->links, error)) &&
                   link_file(run, known->id, kind, path, error);
    return true;
}

/* perf needs a program's file for its symbols, and to unwind, and has no option to name one. So it
 * gets a build-id cache of its own, with links to those files and to what the real cache holds. */
static bool link_binaries(PerfRun *run, Error *error) {
    static const char *const kinds[] = {"/elf", "/debug", "/kallsyms", "/vdso"};
    const TextList *binaries = &run->reading->options->binaries;
    const ProgramHints *programs = &run->extras.programs;
    bool ok = true;
    for (size_t i = 0; ok && i < binaries->count; i++)
        ok = link_binary(run, binaries->items[i], error);
    Buffer cached = {0};
    VECTOR_EACH (const BuildId, known, &programs->ids)
        for (size_t i = 0; ok && run->links.folder && programs->cache && i < COUNT_OF(kinds); i++)
            ok = link_file(run, known->id, kinds[i],
                           build_id_path(&cached, programs->cache, known->id, kinds[i]), error);
    buffer_free(&cached);
    return ok;
}

/* --force reads another user's file. covlap expands inlined calls itself, many times faster. */
static TextList script_command(const PerfRun *run, bool chains, const char *fields) {
    TextList command = {0};
    const char *const cache[] = {"--buildid-dir", run->links.folder};
    const char *const script[] = {
        "script",      "--force", "--no-demangle",
        "--no-inline", "-i",      run->path,
        "-F",          fields,    chains ? "--max-stack=" MAX_FRAMES : "--hide-call-graph",
        NULL};
    VECTOR_PUSH(&command, run->perf);
    if (run->links.folder)
        VECTOR_APPEND(&command, cache, COUNT_OF(cache));
    VECTOR_APPEND(&command, script, COUNT_OF(script));
    return command;
}

static bool read_samples(PerfRun *run, const char *reason, Profile *profile, Error *error) {
    bool branches = run->reading->options->branch_stacks;
    TextList command =
        script_command(run, !branches, branches ? BRANCH_STACK_FIELDS : SAMPLE_FIELDS);
    TextList own_frames = script_command(run, false, OWN_FRAME_FIELDS);
    run->extras.own_frames = own_frames.items;
    Str name = arena_format(&run->arena, "perf script's output for %s", run->path);
    Str remedy = arena_format(&run->arena,
                              "%s holds %s, which only perf can read: install perf (Debian: "
                              "linux-perf), name it with --perf, or give the output of `perf "
                              "script --no-demangle` from where it was recorded",
                              run->path, reason);
    Child *perf = child_start(command.items, name.data, remedy.data, error);
    bool ok = perf && child_finish(perf,
                                   perf_script_parse(run->reading, child_output(perf), &run->extras,
                                                     profile, error),
                                   error);
    VECTOR_FREE(&command);
    VECTOR_FREE(&own_frames);
    return ok;
}

/* In a recording that is a folder, `data` has only the header; the samples are in the files beside
 * it. */
static const char *whole_recording(Arena *arena, const char *path) {
    if (!str_equal(path_base_name(str_from(path)), STR("data")) ||
        !is_regular_file(arena_format(arena, "%s.0", path).data))
        return path;
    Str folder = path_folder(str_from(path));
    return folder.size > 0 ? arena_copy(arena, folder).data : ".";
}

bool perf_tool_read(const Reading *reading, const ProgramHints *hints, const char *reason,
                    Profile *profile, Error *error) {
    const char *path = input_plain_path(reading->input), *perf = reading->options->perf_tool;
    if (!path)
        return FAIL(error,
                    "%s holds %s, which only perf can read, and not gzipped or from a pipe; give "
                    "the plain file, or the output of `perf script --no-demangle`",
                    input_name(reading->input), reason);
    PerfRun run = {
        .reading = reading, .perf = perf ? perf : "perf", .extras = {.programs = *hints}};
    run.path = whole_recording(&run.arena, path);
    bool ok = link_binaries(&run, error) && read_samples(&run, reason, profile, error);
    if (run.links.folder)
        scratch_close(&run.links);
    arena_free(&run.arena);
    buffer_free(&run.text);
    return ok;
}
