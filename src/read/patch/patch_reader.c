/* A file's section is "--- OLD", "+++ NEW" and its hunks. git puts "diff --git" and more headers
 * before that, and for a plain rename writes nothing else. Any other text, such as a commit
 * message, may come between sections. */
#include "read/patch/patch_reader.h"

#include "base/limits.h"
#include "base/path.h"
#include "read/patch/file_name.h"
#include "read/patch/hunk.h"
#include "read/patch/series.h"

static const NoticeKind one_sided_notice = {
    .id = "patch-one-sided",
    .cause = "the diff names new or deleted files without their lines, so they are not measured",
    .remedy = "make it with diff -ruN",
    .flags = NOTICE_FAILS_PATCH_GATES,
};

const NoticeKind empty_patch_notice = {
    .id = "patch-empty",
    .cause = "the diff is empty, so no line counts as changed",
    .remedy = "if something did change, check the command or the revision that it came from",
    .flags = NOTICE_EXPECTED,
};

typedef enum {
    BETWEEN_FILES,
    IN_GIT_HEADER,
    AFTER_NAMES, /* a hunk must follow */
    AFTER_HUNK,
} Place;

typedef struct {
    Input *input;
    NamePool *names;
    Notices *notices;
    Error *error;
    Place place;
    PatchSeries series;
    FilePatch file;
    bool from_git;   /* the section began with "diff --git" */
    bool prefixed;   /* its names start with a/ and b/, or the like */
    bool renamed;    /* its paths came from "rename" or "copy" headers */
    bool after_gap;  /* a blank line has followed the last hunk */
    bool recognised; /* something that only a diff holds has been seen */
    bool has_text;
    size_t logged_commits;
    Buffer old_field; /* the rest of the line before this one, if it began with "--- " */
    Buffer name, path;
} PatchReader;

static bool end_file(PatchReader *reader) {
    const Name *path = reader->file.new_path;
    reader->place = BETWEEN_FILES;
    reader->from_git = reader->prefixed = reader->renamed = false;
    if (series_add_file(&reader->series, &reader->file))
        return true;
    return FAIL_AT_LINE(reader->input, reader->error,
                        "%.*s is changed a second time; give one diff of the whole change",
                        STR_SHOWN(name_str(path)));
}

static bool read_path(PatchReader *reader, Str field, bool prefixed, const Name **path) {
    if (!patch_file_name(field, &reader->name))
        return FAIL_AT_LINE(reader->input, reader->error, "bad file name '%.*s'", STR_SHOWN(field));
    Str name = buffer_str(&reader->name), prefix;
    if (name.size > LIMIT_PATH_BYTES)
        return FAIL_AT_LINE(reader->input, reader->error,
                            "a file name is over the limit of %d bytes", LIMIT_PATH_BYTES);
    bool absent = str_equal(name, STR("/dev/null"));
    if (prefixed)
        str_cut(name, '/', &prefix, &name);
    *path =
        absent ? NULL : name_intern(reader->names, path_normalise(&reader->path, STR(""), name));
    return true;
}

static bool begin_git_file(PatchReader *reader, Str names) {
    if (!end_file(reader))
        return false;
    /* Without prefixes, the line holds the same name twice. */
    names = str_trim(names);
    size_t half = names.size / 2;
    reader->prefixed = !str_equal(str_take(names, half), str_drop(names, half + 1));
    reader->from_git = reader->recognised = true;
    reader->place = IN_GIT_HEADER;
    return true;
}

static bool read_git_header(PatchReader *reader, Str line) {
    FilePatch *file = &reader->file;
    if (str_strip_prefix(&line, STR("rename from ")) || str_strip_prefix(&line, STR("copy from ")))
        return read_path(reader, line, false, &file->old_path);
    bool copied = str_strip_prefix(&line, STR("copy to "));
    if (!copied && !str_strip_prefix(&line, STR("rename to ")))
        return true;
    file->copied = copied;
    reader->renamed = true;
    return read_path(reader, line, false, &file->new_path);
}

static bool read_names(PatchReader *reader, Str old_field, Str new_field) {
    if (reader->place != IN_GIT_HEADER && !end_file(reader))
        return false;
    reader->place = AFTER_NAMES;
    if (reader->renamed)
        return true;
    FilePatch *file = &reader->file;
    if (!read_path(reader, old_field, reader->prefixed, &file->old_path) ||
        !read_path(reader, new_field, reader->prefixed, &file->new_path))
        return false;
    /* Two names with no rename come from git diff --no-index. */
    file->typed_paths =
        !reader->from_git || (file->old_path && file->new_path && file->old_path != file->new_path);
    return true;
}

static bool read_hunk(PatchReader *reader, Str header) {
    if (reader->place != AFTER_NAMES && reader->place != AFTER_HUNK)
        return FAIL_AT_LINE(reader->input, reader->error,
                            "a hunk with no --- and +++ lines, or other hunk, just before it");
    reader->place = AFTER_HUNK;
    reader->recognised = true;
    reader->after_gap = false;
    return hunk_read(reader->input, header, &reader->file.edits, reader->error);
}

/* The word, and then a commit's hash. */
static bool starts_commit(Str line, Str word) {
    enum { SHORT_HASH = 7 };
    uint64_t hash = 0;
    return str_strip_prefix(&line, word) && line.size >= SHORT_HASH &&
           str_to_hex(str_take(line, SHORT_HASH), &hash);
}

/* Why a line shows that the diff cannot be used, or NULL. */
static const char *refusal(const PatchReader *reader, Str line) {
    if (str_starts_with(line, STR("\033[")))
        return "the diff holds colour codes; make it with --no-color";
    if (reader->place == IN_GIT_HEADER && reader->old_field.size > 0 &&
        !str_starts_with(line, STR("+++ ")))
        return "expected a +++ line after the --- line";
    if (str_starts_with(line, STR("diff --cc ")) || str_starts_with(line, STR("@@@ ")))
        return "this is the combined diff of a merge; diff against one of its parents";
    if (str_equal(line, STR("***************")) && !reader->recognised &&
        reader->old_field.size > 0)
        return "this is a context diff; make it with diff -u";
    if (starts_commit(line, STR("commit ")) && reader->recognised && reader->logged_commits > 0)
        return "this is a log of several commits; use git diff BASE, or git format-patch --stdout";
    return NULL;
}

static bool continues_hunk(const PatchReader *reader, Str line) {
    if (str_starts_with(line, STR("--- ")) || str_equal(str_trim(line), STR("--")))
        return false; /* the next file, or a mail's signature */
    return line.data[0] == '+' || line.data[0] == '-' ||
           (line.data[0] == ' ' && !reader->after_gap);
}

static bool read_other_line(PatchReader *reader, Str line) {
    if (reader->place == AFTER_NAMES && reader->from_git)
        return FAIL_AT_LINE(reader->input, reader->error, "expected a hunk header, not '%.*s'",
                            STR_SHOWN(line));
    if (reader->place == AFTER_HUNK && continues_hunk(reader, line))
        return FAIL_AT_LINE(reader->input, reader->error,
                            "the hunk before this line is longer than its header says");
    if (starts_commit(line, STR("From "))) {
        bool ok = end_file(reader);
        series_end_commit(&reader->series);
        return ok;
    }
    reader->logged_commits += starts_commit(line, STR("commit "));
    if (reader->place == IN_GIT_HEADER)
        return read_git_header(reader, line);
    if (str_starts_with(line, STR("Only in "))) {
        notices_add(reader->notices, &one_sided_notice, 1, "%s: %.*s", input_name(reader->input),
                    STR_SHOWN(line));
        reader->recognised = true;
    }
    reader->recognised |=
        str_starts_with(line, STR("Binary files ")) || str_starts_with(line, STR("Submodule "));
    return end_file(reader);
}

static bool read_line(PatchReader *reader, Str line) {
    if (str_trim(line).size == 0 || line.data[0] == '\\') {
        reader->after_gap |= !str_starts_with(line, STR("\\"));
        return true;
    }
    /* A commit message, or the function named in a hunk's header, may hold any bytes. */
    if ((!reader->has_text || str_contains(line, STR("\r+++ "))) &&
        !input_check_encoding(reader->input, line, reader->error))
        return false;
    reader->has_text = true;
    const char *why = refusal(reader, line);
    if (why)
        return FAIL_AT_LINE(reader->input, reader->error, "%s", why);
    Str old_field = buffer_str(&reader->old_field);
    reader->old_field.size = 0;
    if (old_field.size > 0 && str_strip_prefix(&line, STR("+++ ")))
        return read_names(reader, old_field, line);
    if (str_starts_with(line, STR("@@ ")))
        return read_hunk(reader, line);
    if (str_strip_prefix(&line, STR("diff --git ")))
        return begin_git_file(reader, line);
    if (str_starts_with(line, STR("--- ")))
        buffer_add(&reader->old_field, str_drop(line, 4));
    return read_other_line(reader, line);
}

static bool read_lines(PatchReader *reader) {
    for (Str line; input_next_line(reader->input, &line);)
        if (!read_line(reader, line))
            return false;
    if (reader->place == AFTER_NAMES || (reader->recognised && reader->old_field.size > 0))
        return FAIL_AT_LINE(reader->input, reader->error, "the diff is cut off before a hunk");
    if (reader->has_text && !reader->recognised)
        return FAIL(reader->error,
                    "%s: not a unified diff: no ---, +++ and @@ lines; make it with "
                    "git diff or diff -u",
                    input_name(reader->input));
    notices_add(reader->notices, &empty_patch_notice, !reader->has_text, "%s",
                input_name(reader->input));
    return end_file(reader);
}

bool patch_read(Input *input, NamePool *names, Notices *notices, Patch *patch, Error *error) {
    PatchReader reader = {.input = input, .names = names, .notices = notices, .error = error};
    bool ok = read_lines(&reader);
    *patch = series_finish(&reader.series);
    if (!ok)
        patch_free(patch);
    VECTOR_FREE(&reader.file.edits);
    buffer_free(&reader.old_field);
    buffer_free(&reader.name);
    buffer_free(&reader.path);
    return ok;
}
