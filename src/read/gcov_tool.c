/* The pair is linked into a temporary folder under one name, which is how gcov finds partners. */
#include "read/gcov_tool.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "read/formats.h"
#include "read/tool_output.h"

#define REMEDY "check --gcov-tool"

typedef struct {
    Reading *reading;
    Scratch scratch;
    TextList tool;      /* the program, and any words that follow it, as in "llvm-cov gcov" */
    const char *name;   /* for messages */
    const char *folder; /* to run it in */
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

static Child *start(GcovRun *run, const char *const *arguments) {
    TextList argv = {0};
    VECTOR_APPEND(&argv, run->tool.items, run->tool.count);
    do
        VECTOR_PUSH(&argv, *arguments);
    while (*arguments++);
    Child *child = child_start_in(run->folder, argv.items, run->name, REMEDY, run->error);
    VECTOR_FREE(&argv);
    return child;
}

static bool tool_knows(const GcovRun *run, Str option) {
    return str_contains(buffer_str(&run->help), option);
}

static bool read_json(GcovRun *run) {
    const char *conditions = tool_knows(run, STR("--conditions")) ? "--conditions" : NULL;
    const char *argv[] = {"-b", "--json-format", "--stdout", "unit.gcno", conditions, NULL};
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

/* The folder of the notes, or one above it, from which the first relative source is found. */
static const char *compile_folder(GcovRun *run, Str listing, const char *notes_path) {
    Arena *arena = &run->scratch.arena;
    Str folder = path_folder(str_from(absolute(run, notes_path))), source = {0};
    for (Str line; source.size == 0 && str_next_line(&listing, &line);) {
        size_t at = str_find(line, STR(" 0:Source:"));
        source = str_drop(line, at == STR_NOT_FOUND ? at : at + strlen(" 0:Source:"));
        source = path_is_absolute(source) ? STR("") : source;
    }
    for (Str at = folder; source.size > 0 && at.size > 1; at = path_folder(at))
        if (is_regular_file(arena_format(arena, "%.*s/%.*s", (int)at.size, at.data,
                                         (int)source.size, source.data)
                                .data))
            return arena_copy(arena, at).data;
    return run->scratch.folder;
}

/* llvm-cov prints no counts for a source that it cannot find. */
static bool read_printed_text(GcovRun *run, const char *notes_path) {
    const char *argv[] = {"-b", "-c", "-t", scratch_path(&run->scratch, "unit.gcno"), NULL};
    Buffer listing = {0};
    bool ok = tool_output_collect(start(run, argv), &listing, run->error);
    run->folder = compile_folder(run, buffer_str(&listing), notes_path);
    buffer_free(&listing);
    return ok && tool_output_read(run->reading, &gcov_text_format, start(run, argv), run->error);
}

/* Before GCC 9 there is no JSON, and before 8 no way to print to standard output. */
static bool read_text(GcovRun *run, const char *notes_path) {
    if (tool_knows(run, STR("LLVM")) && tool_knows(run, STR("stdout")))
        return read_printed_text(run, notes_path);
    const char *argv[] = {"-b", "-c", "-p", "unit.gcno", NULL};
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

static void split_tool(GcovRun *run, const char *tool) {
    char separator = is_regular_file(tool) ? '\0' : ' ';
    for (Str word, rest = str_trim(str_from(tool)); str_next_field(&rest, separator, &word);) {
        const char *text = arena_copy(&run->scratch.arena, word).data;
        text = run->tool.count == 0 ? tool_from_anywhere(run, text) : text;
        if (word.size > 0)
            VECTOR_PUSH(&run->tool, text);
    }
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
    run.folder = run.scratch.folder;
    split_tool(&run, reading->options->gcov_tool);
    bool ok =
        link_in(&run, notes_path, "unit.gcno") && link_in(&run, data_path, "unit.gcda") &&
        tool_output_collect(start(&run, (const char *[]){"--help", NULL}), &run.help, error) &&
        (tool_knows(&run, STR("--json-format")) ? read_json(&run) : read_text(&run, notes_path));
    buffer_free(&run.help);
    VECTOR_FREE(&run.tool);
    scratch_close(&run.scratch);
    return ok;
}
