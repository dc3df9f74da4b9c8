#include "read/patch/hunk.h"

#include <inttypes.h>

#include "base/limits.h"

/* What is still to come of the old or the new file's part of a hunk. */
typedef struct {
    uint32_t line, left;
} Side;

static bool parse_side(Str text, Side *side) {
    Str first_text = text, count_text = STR("1");
    str_cut(text, ',', &first_text, &count_text);
    uint64_t first = 0, count = 0;
    if (!str_to_u64(first_text, &first) || !str_to_u64(count_text, &count) ||
        first >= LIMIT_LINE_NUMBER || count >= LIMIT_LINE_NUMBER - first)
        return false;
    /* An empty range names the line before it. */
    *side = (Side){(uint32_t)(count == 0 ? first + 1 : first), (uint32_t)count};
    return side->line > 0;
}

static bool parse_header(Str header, Side *old, Side *new) {
    Str old_text, new_text;
    return str_strip_prefix(&header, STR("@@ -")) && str_cut(header, ' ', &old_text, &header) &&
           str_strip_prefix(&header, STR("+")) && str_cut(header, ' ', &new_text, &header) &&
           str_starts_with(header, STR("@@")) && parse_side(old_text, old) &&
           parse_side(new_text, new);
}

/* Like patch(1), it goes by the old numbers: the new ones follow from them, and are often left
 * wrong when hunks are edited or dropped. */
static bool place_hunk(const Edits *edits, Side old, Side *new) {
    uint64_t old_end = 1, new_end = 1;
    if (edits->count > 0) {
        old_end = (uint64_t)VECTOR_LAST(edits).old_line + VECTOR_LAST(edits).removed;
        new_end = (uint64_t)VECTOR_LAST(edits).new_line + VECTOR_LAST(edits).added;
    }
    if (old.line < old_end)
        return false;
    uint64_t line = new_end + (old.line - old_end);
    new->line = (uint32_t)line;
    return line + new->left <= LIMIT_LINE_NUMBER;
}

/* The edit that ends at these lines; a new one if context came between. */
static Edit *edit_at(Edits *edits, Side old, Side new) {
    if (edits->count == 0 || VECTOR_LAST(edits).old_line + VECTOR_LAST(edits).removed != old.line)
        VECTOR_PUSH(edits, (Edit){.old_line = old.line, .new_line = new.line});
    return &VECTOR_LAST(edits);
}

static void advance(Side *side) {
    side->line++;
    side->left--;
}

static bool take_line(Str line, Edits *edits, Side *old, Side *new) {
    /* Editors and mailers strip the space from an empty line of context. */
    int mark = line.size > 0 ? line.data[0] : ' ';
    if (mark == ' ' && old->left > 0 && new->left > 0) {
        advance(old);
        advance(new);
    } else if (mark == '-' && old->left > 0) {
        edit_at(edits, *old, *new)->removed++;
        advance(old);
    } else if (mark == '+' && new->left > 0) {
        Edit *edit = edit_at(edits, *old, *new);
        if (edit->added++ == 0)
            edit->text_hash = patch_line_hash(str_drop(line, 1));
        advance(new);
    } else {
        return mark == '\\'; /* No newline at end of file */
    }
    return true;
}

bool hunk_read(Input *input, Str header, Edits *edits, Error *error) {
    Side old, new;
    if (!parse_header(header, &old, &new))
        return FAIL_AT_LINE(input, error, "bad hunk header '%.*s'", STR_SHOWN(header));
    if (!place_hunk(edits, old, &new))
        return FAIL_AT_LINE(input, error,
                            "this hunk overlaps the one before it, or lies past line %d",
                            LIMIT_LINE_NUMBER);
    uint64_t start = input_line_number(input);
    while (old.left > 0 || new.left > 0) {
        Str line;
        if (!input_next_line(input, &line))
            return FAIL_AT_LINE(input, error,
                                "the diff is cut off inside the hunk of line %" PRIu64, start);
        if (!take_line(line, edits, &old, &new))
            return FAIL_AT_LINE(input, error,
                                "the hunk of line %" PRIu64 " does not hold the lines that its "
                                "header counts; was it edited, wrapped, or made with --word-diff?",
                                start);
    }
    return true;
}
