#include "model/patch.h"

#include "base/limits.h"

/* The last edit that starts at or before a line of the old or the new file, or NULL. */
static const Edit *edit_before(const FilePatch *file, uint32_t line, bool in_old_file) {
    size_t low = 0, high = file ? file->edits.count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Edit *edit = &file->edits.items[middle];
        if ((in_old_file ? edit->old_line : edit->new_line) <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &file->edits.items[low - 1] : NULL;
}

uint32_t patch_new_line(const FilePatch *file, uint32_t old_line) {
    if (file && !file->new_path)
        return 0;
    const Edit *edit = edit_before(file, old_line, true);
    if (!edit)
        return old_line;
    if (old_line - edit->old_line < edit->removed)
        return 0;
    uint64_t line =
        (uint64_t)edit->new_line + edit->added + (old_line - edit->old_line - edit->removed);
    return line <= LIMIT_LINE_NUMBER ? (uint32_t)line : 0;
}

bool patch_adds(const FilePatch *file, uint32_t first, uint32_t last) {
    for (const Edit *edit = edit_before(file, last, false); edit; edit--) {
        if ((uint64_t)edit->new_line + edit->added <= first)
            return false;
        if (edit->added > 0)
            return true;
        if (edit == file->edits.items)
            break;
    }
    return false;
}

uint64_t patch_line_hash(Str line) {
    str_strip_prefix(&line, STR("\xEF\xBB\xBF"));
    return str_hash(str_trim(line));
}

void patch_free(Patch *patch) {
    VECTOR_EACH (FilePatch, file, &patch->files)
        VECTOR_FREE(&file->edits);
    VECTOR_FREE(&patch->files);
}
