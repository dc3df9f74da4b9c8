#include "model/patch.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/search.h"

/* The last edit that starts at or before a line of the old or the new file, or NULL. */
static const Edit *edit_before(const FilePatch *file, uint32_t line, bool in_old_file) {
    const Edit *edits = file ? file->edits.items : NULL;
    LOWER_BOUND(low, file ? file->edits.count : 0,
                (in_old_file ? edits[low].old_line : edits[low].new_line) <= line);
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

/* Lines that survive: from `first` up to `end` in the version that two patches share, and how far
 * they lie from their place in the other version. */
typedef struct {
    int64_t first, end, shift;
} KeptRun;

/* The lines between edit `index` and the one before it; the last run has no end. */
static KeptRun kept_run(const Edits *edits, size_t index, bool shared_is_old) {
    int64_t old_first = 1, new_first = 1, end = LIMIT_LINE_NUMBER;
    if (index > 0) {
        const Edit *before = &edits->items[index - 1];
        old_first = (int64_t)before->old_line + before->removed;
        new_first = (int64_t)before->new_line + before->added;
    }
    if (index < edits->count)
        end = shared_is_old ? edits->items[index].old_line : edits->items[index].new_line;
    return shared_is_old ? (KeptRun){old_first, end, new_first - old_first}
                         : (KeptRun){new_first, end, old_first - new_first};
}

void edits_compose(Edits *edits, const Edits *later) {
    Edits both = {0};
    int64_t old_next = 1, new_next = 1;
    for (size_t i = 0, j = 0; i <= edits->count && j <= later->count;) {
        KeptRun a = kept_run(edits, i, false), b = kept_run(later, j, true);
        int64_t first = GREATER(a.first, b.first), end = LESSER(a.end, b.end);
        int64_t old_line = first + a.shift, new_line = first + b.shift;
        if (first < end && GREATER(old_line, new_line) <= LIMIT_LINE_NUMBER) {
            if (old_line > old_next || new_line > new_next)
                VECTOR_PUSH(&both, (Edit){(uint32_t)old_next, (uint32_t)(old_line - old_next),
                                          (uint32_t)new_next, (uint32_t)(new_line - new_next), 0});
            old_next = end + a.shift;
            new_next = end + b.shift;
        }
        if (a.end < b.end)
            i++;
        else
            j++;
    }
    VECTOR_FREE(edits);
    *edits = both;
}

uint64_t patch_line_hash(Str line) {
    str_strip_prefix(&line, STR("\xEF\xBB\xBF"));
    return str_hash(str_trim(line));
}

void patch_free(Patch *patch) {
    VECTOR_EACH (FilePatch, file, &patch->files)
        VECTOR_FREE(&file->edits);
    VECTOR_FREE(&patch->files);
    VECTOR_FREE(&patch->unseen);
}
