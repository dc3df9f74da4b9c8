/* The pair is linked into a temporary folder under one name, which is how gcov finds partners. */
#include "read/gcov_tool.h"

#include <unistd.h>

#include "base/file.h"
#include "base/scratch.h"
#include "read/formats.h"
#include "read/tool_output.h"

#define REMEDY "check --gcov-tool"

typedef struct {
    Reading *reading;
    Scratch scratch;
    const char *tool;
    const char *name; /* for messages */
    Buffer help;
    Error *error;
    bool ok;
} GcovRun;

/* The result lives as long as the scratch folder. */
static const char *absolute(GcovRun *run, const char *path) {
    char *resolved = realpath(path, NULL);
    const char *kept = resolved ? arena_copy(&run->scratch.arena, str_from(resolved)).data : path;
    free(resolved);
    return kept;
}

static bool link_in(GcovRun *run, const char *path, const char *as) {
    return path == NULL || symlink(absolute(run, path), scratch_path(&run->scratch, as)) == 0 ||
           FAIL_ERRNO(run->error, "%s: cannot link it into %s", path, run->scratch.folder);
}

static Child *start(GcovRun *run, const char *const *argv) {
    return child_start_in(run->scratch.folder, argv, run->name, REMEDY, run->error);
}

static bool tool_knows(const GcovRun *run, Str option) {
    return str_contains(buffer_str(&run->help), option);
}

static bool read_json(GcovRun *run) {
    const char *conditions = tool_knows(run, STR("--conditions")) ? "--conditions" : NULL;
    const char *argv[] = {run->tool,  "-b", "--json-format", "--stdout", "unit.gcno",
                          conditions, NULL};
    return tool_output_read(run->reading, &gcov_json_format, start(run, argv), run->error);
}

static void read_text_file(void *context, Str path) {
    GcovRun *run = context;
    if (!run->ok || !str_ends_with(path, STR(".gcov")))
        return;
    Input *input = input_open(path.data, run->error);
    run->ok = input != NULL && read_nested(run->reading, &gcov_text_format, input, run->error);
    if (input != NULL)
        input_close(input);
}

/* Before GCC 9 there is neither JSON nor a way to print to standard output. */
static bool read_text(GcovRun *run) {
    const char *argv[] = {run->tool, "-b", "-c", "-p", "unit.gcno", NULL};
    run->ok = tool_output_collect(start(run, argv), NULL, run->error);
    FolderVisitor visitor = {.file = read_text_file, .context = run};
    return run->ok && folder_walk(run->scratch.folder, &visitor, run->error) && run->ok;
}

/* gcov runs in another folder. Links in the name stay, because a program may go by its name. */
static const char *tool_from_anywhere(GcovRun *run, const char *tool) {
    if (tool[0] == '/' || strchr(tool, '/') == NULL)
        return tool;
    return arena_format(&run->scratch.arena, "%s/%s", absolute(run, "."), tool).data;
}

/* In every version, the third word of both files names the build. 0 if it cannot be read. */
static uint32_t stamp_of(const char *path) {
    uint32_t words[3] = {0};
    Error ignored;
    Input *input = input_open(path, &ignored);
    if (input == NULL)
        return 0;
    Str head = input_peek(input, sizeof words);
    if (head.size == sizeof words)
        memcpy(words, head.data, sizeof words);
    input_close(input);
    return words[2];
}

/* gcov would fail on stale counters, or drop the whole object, so it gets the notes alone. */
static const char *usable_counters(Reading *reading, const char *notes_path,
                                   const char *data_path) {
    if (data_path == NULL) {
        reading->note->outcome = INPUT_UNRUN;
    } else if (stamp_of(notes_path) != stamp_of(data_path)) {
        reading->note->outcome = INPUT_STALE;
        notices_add(reading->notices, &mismatched_counters_notice, 1, "%s", data_path);
        return NULL;
    }
    return data_path;
}

bool gcov_tool_read(Reading *reading, const char *notes_path, const char *data_path, Error *error) {
    data_path = usable_counters(reading, notes_path, data_path);
    if (data_path == NULL && reading->options->skip_unrun) {
        if (reading->note->outcome == INPUT_UNRUN) {
            reading->note->outcome = INPUT_LEFT_OUT;
            reading->note->detail = name_intern(reading->names, STR("never ran"));
        }
        return true;
    }
    GcovRun run = {.reading = reading, .name = data_path ? data_path : notes_path, .error = error};
    if (!scratch_open(&run.scratch, error))
        return false;
    run.tool = tool_from_anywhere(&run, reading->options->gcov_tool);
    bool ok = link_in(&run, notes_path, "unit.gcno") && link_in(&run, data_path, "unit.gcda") &&
              tool_output_collect(start(&run, (const char *[]){run.tool, "--help", NULL}),
                                  &run.help, error) &&
              (tool_knows(&run, STR("--json-format")) ? read_json(&run) : read_text(&run));
    buffer_free(&run.help);
    scratch_close(&run.scratch);
    return ok;
}
