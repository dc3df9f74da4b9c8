#include "read/llvm/tools.h"

#include "base/output.h"
#include "base/scratch.h"
#include "read/formats.h"
#include "read/tool_output.h"

static const char *tool_or(const char *given, const char *usual) {
    return given != NULL ? given : usual;
}

/* A list file has no limit on its length. With a weight first, a path may hold commas. */
static bool write_list(const char *list, const TextList *paths, Error *error) {
    Buffer rows = {0};
    for (size_t i = 0; i < paths->count; i++)
        buffer_format(&rows, "1,%s\n", paths->items[i]);
    bool ok = output_replace(list, buffer_str(&rows), error);
    buffer_free(&rows);
    return ok;
}

static bool merge_profiles(const ReadOptions *options, const char *list, const char *merged,
                           const char *name, Error *error) {
    const char *tool = tool_or(options->llvm_profdata_tool, "llvm-profdata");
    const char *argv[] = {tool, "merge", "-f", list, "-o", merged, NULL};
    Child *child = child_start(argv, name, "install LLVM, or name it with --llvm-profdata", error);
    if (child == NULL)
        return false;
    return tool_output_collect(child, NULL, error) ||
           FAIL(error, "%s (llvm-profdata must be of the compiler's LLVM version: --llvm-profdata)",
                error->message);
}

static bool read_export(Reading *reading, Scratch *scratch, const char *merged,
                        const TextList *programs, const char *name, Error *error) {
    const ReadOptions *options = reading->options;
    const char *first = programs->items[0];
    const char *words[] = {tool_or(options->llvm_cov_tool, "llvm-cov"),
                           "export",
                           "-skip-expansions",
                           "-instr-profile",
                           merged,
                           first[0] == '-' || first[0] == '@'
                               ? arena_format(&scratch->arena, "./%s", first).data
                               : first};
    TextList argv = {0};
    VECTOR_APPEND(&argv, words, COUNT_OF(words));
    for (size_t i = 1; i < programs->count; i++)
        VECTOR_PUSH(&argv, arena_format(&scratch->arena, "-object=%s", programs->items[i]).data);
    VECTOR_PUSH(&argv, NULL);
    Child *child = child_start(argv.items, name, "install LLVM, or name it with --llvm-cov", error);
    VECTOR_FREE(&argv);
    return tool_output_read(reading, &llvm_export_format, child, error);
}

static bool read_in(Reading *reading, Scratch *scratch, const TextList *paths,
                    const TextList *programs, const char *name, Error *error) {
    const char *list = scratch_path(scratch, "inputs.txt");
    const char *merged = scratch_path(scratch, "merged.profdata");
    return write_list(list, paths, error) &&
           merge_profiles(reading->options, list, merged, name, error) &&
           read_export(reading, scratch, merged, programs, name, error);
}

bool llvm_tools_read_files(Reading *reading, const TextList *profiles, const TextList *programs,
                           Error *error) {
    Scratch scratch;
    if (!scratch_open(&scratch, error))
        return false;
    const char *name = profiles->count == 1 ? profiles->items[0] : "the LLVM profiles";
    bool ok = read_in(reading, &scratch, profiles, programs, name, error);
    scratch_close(&scratch);
    return ok;
}

bool llvm_tools_read_bytes(Reading *reading, Str bytes, const TextList *programs, Error *error) {
    Scratch scratch;
    if (!scratch_open(&scratch, error))
        return false;
    const char *path = input_plain_path(reading->input);
    bool ok = true;
    if (path == NULL) {
        path = scratch_path(&scratch, "input.profraw");
        ok = output_replace(path, bytes, error);
    }
    ok = ok && read_in(reading, &scratch, &(TextList){&path, 1, 1}, programs,
                       input_name(reading->input), error);
    scratch_close(&scratch);
    return ok;
}
