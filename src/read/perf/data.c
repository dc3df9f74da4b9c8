/* perf.data belongs to the version of perf that wrote it, so perf itself turns it into text. */
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "read/branch_stack.h"
#include "read/formats.h"
#include "read/perf/script.h"
#include "read/profile_reader.h"
#include "read/tool_output.h"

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
} Recording;

static bool recognise_perf_data(Str head) {
    return str_starts_with(head, STR("PERFILE2")) || str_starts_with(head, STR("2ELIFREP"));
}

static Child *start_perf(const char *const *command, const char *name, Error *error) {
    return child_start(command, name,
                       "install perf (Debian: linux-perf), name it with --perf, or give the "
                       "output of `perf script --no-demangle` from where it was recorded",
                       error);
}

/* What perf prints, or nothing if it fails: reading the samples will then say why. */
static Str ask_perf(Recording *recording, const char *const *command) {
    Error ignored;
    recording->text.size = 0;
    bool ok = tool_output_collect(start_perf(command, recording->path, &ignored), &recording->text,
                                  &ignored);
    return ok ? buffer_str(&recording->text) : STR("");
}

static void list_build_ids(Recording *recording) {
    NamePool *names = recording->reading->names;
    Str lines = ask_perf(recording, (const char *[]){recording->perf, "buildid-list", "--force",
                                                     "-i", recording->path, NULL});
    for (Str line, id, module; str_next_line(&lines, &line);)
        if (str_cut(line, ' ', &id, &module) && id.size > 2 &&
            strspn(id.data, "0123456789abcdef") == id.size)
            VECTOR_PUSH(&recording->extras.programs.ids,
                        (BuildId){name_intern(names, str_trim(module)), name_intern(names, id)});
}

static const char *find_cache(Recording *recording) {
    Str name, folder;
    Str setting =
        ask_perf(recording, (const char *[]){recording->perf, "config", "buildid.dir", NULL});
    if (str_cut(setting, '=', &name, &folder) && str_trim(folder).size > 0)
        return arena_copy(&recording->arena, str_trim(folder)).data;
    const char *home = getenv("HOME");
    return home ? arena_format(&recording->arena, "%s/.debug", home).data : NULL;
}

/* The first link of a name stays. */
static bool link_file(Recording *recording, const Name *id, const char *kind, const char *target,
                      Error *error) {
    char *real = realpath(target, NULL);
    bool ok = !real ||
              folder_make(build_id_path(&recording->text, recording->links.folder, id, ""), error);
    const char *link = build_id_path(&recording->text, recording->links.folder, id, kind);
    if (ok && real && access(link, F_OK) != 0 && symlink(real, link) != 0)
        ok = FAIL_ERRNO(error, "%s: cannot make a link", link);
    free(real);
    return ok;
}

static bool is_recorded(const Recording *recording, const Name *id) {
    VECTOR_EACH (const BuildId, known, &recording->extras.programs.ids)
        if (known->id == id)
            return true;
    return false;
}

/* perf needs a program's file for its symbols, and to unwind, and has no option to name one. So it
 * gets a build-id cache of its own, with links to those files and to what the real cache holds. */
static bool link_binaries(Recording *recording, Error *error) {
    static const char *const kinds[] = {"/elf", "/debug", "/kallsyms", "/vdso"};
    const TextList *binaries = &recording->reading->options->binaries;
    const ProgramHints *programs = &recording->extras.programs;
    bool ok = true, has_code = false;
    for (size_t i = 0; ok && i < binaries->count; i++) {
        const Name *id = build_id_of_file(binaries->items[i], recording->reading->names, &has_code);
        if (is_recorded(recording, id))
            ok = (recording->links.folder || scratch_open(&recording->links, error)) &&
                 link_file(recording, id, has_code ? "/elf" : "/debug", binaries->items[i], error);
    }
    Buffer cached = {0};
    VECTOR_EACH (const BuildId, known, &programs->ids)
        for (size_t i = 0; ok && recording->links.folder && programs->cache && i < COUNT_OF(kinds);
             i++)
            ok = link_file(recording, known->id, kinds[i],
                           build_id_path(&cached, programs->cache, known->id, kinds[i]), error);
    buffer_free(&cached);
    return ok;
}

/* --force reads another user's file. covlap expands inlined calls itself, many times faster. */
static TextList script_command(const Recording *recording, bool chains, const char *fields) {
    TextList command = {0};
    const char *const cache[] = {"--buildid-dir", recording->links.folder};
    const char *const script[] = {
        "script",      "--force", "--no-demangle",
        "--no-inline", "-i",      recording->path,
        "-F",          fields,    chains ? "--max-stack=" MAX_FRAMES : "--hide-call-graph",
        NULL};
    VECTOR_PUSH(&command, recording->perf);
    if (recording->links.folder)
        VECTOR_APPEND(&command, cache, COUNT_OF(cache));
    VECTOR_APPEND(&command, script, COUNT_OF(script));
    return command;
}

static bool read_samples(Recording *recording, Profile *profile, Error *error) {
    bool branches = recording->reading->options->branch_stacks;
    TextList command =
        script_command(recording, !branches, branches ? BRANCH_STACK_FIELDS : SAMPLE_FIELDS);
    TextList own_frames = script_command(recording, false, OWN_FRAME_FIELDS);
    recording->extras.own_frames = own_frames.items;
    Str name = arena_format(&recording->arena, "perf script's output for %s", recording->path);
    Child *perf = start_perf(command.items, name.data, error);
    bool ok = perf && child_finish(perf,
                                   perf_script_parse(recording->reading, child_output(perf),
                                                     &recording->extras, profile, error),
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

static bool read_perf_data(Reading *reading, Error *error) {
    const char *path = input_plain_path(reading->input), *perf = reading->options->perf_tool;
    if (!path)
        return FAIL(error,
                    "%s: perf cannot read perf.data that is gzipped or in a pipe; give the plain "
                    "file, or the output of `perf script --no-demangle`",
                    input_name(reading->input));
    Recording recording = {.reading = reading, .perf = perf ? perf : "perf"};
    recording.path = whole_recording(&recording.arena, path);
    list_build_ids(&recording);
    if (recording.extras.programs.ids.count > 0)
        recording.extras.programs.cache = find_cache(&recording);
    Profile *profile = profile_new();
    bool ok = link_binaries(&recording, error) && read_samples(&recording, profile, error);
    if (recording.links.folder)
        scratch_close(&recording.links);
    VECTOR_FREE(&recording.extras.programs.ids);
    arena_free(&recording.arena);
    buffer_free(&recording.text);
    return profile_hand_over(reading, profile, ok, error);
}

const InputFormat perf_data_format = {"perf-data", NULL, recognise_perf_data, read_perf_data, NULL};
