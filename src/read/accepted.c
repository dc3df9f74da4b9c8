/* The first line that is neither blank nor a comment is "covlap accepted gaps, version N". Each
 * later one is "ID DESCRIPTION # REASON", where all but the id may be missing, or from version 2
 * on reviewed code: "= ID HEAD-ID FINGERPRINT...". */
#include "read/accepted.h"

#include <inttypes.h>

#include "base/buffer.h"

static bool is_title(Str line) {
    Str title = STR(ACCEPTED_TITLE);
    return str_equal_ignoring_case(str_take(line, title.size), title);
}

static bool check_title(Input *input, Str line, Accepted *accepted, Error *error) {
    uint64_t version;
    if (!is_title(line) ||
        !str_to_u64(str_trim(str_drop(line, sizeof ACCEPTED_TITLE - 1)), &version) || version == 0)
        return FAIL_AT_LINE(input, error,
                            "not a file of accepted gaps: expected \"" ACCEPTED_TITLE " %d\"",
                            ACCEPTED_VERSION);
    if (version > ACCEPTED_VERSION)
        return FAIL_AT_LINE(input, error,
                            "accepted gaps of version %" PRIu64
                            " need a newer covlap; this one reads version %d",
                            version, ACCEPTED_VERSION);
    accepted->version = version;
    return true;
}

/* Takes the id off the line, in lower case. */
static bool take_id(Str *line, char *id) {
    if (line->size < GAP_ID_DIGITS)
        return false;
    for (size_t i = 0; i < GAP_ID_DIGITS; i++) {
        char c = line->data[i];
        id[i] = (char)(c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c);
        if (!is_digit(id[i]) && (id[i] < 'a' || id[i] > 'f'))
            return false;
    }
    *line = str_drop(*line, GAP_ID_DIGITS);
    return line->size == 0 || is_space(line->data[0]) || line->data[0] == '#';
}

/* Names may hold a # themselves, as lambdas do, but never after white space. */
static size_t find_reason(Str rest) {
    for (size_t i = 0; i < rest.size; i++)
        if (rest.data[i] == '#' && (i == 0 || is_space(rest.data[i - 1])))
            return i;
    return rest.size;
}

/* A merge of two branches can give one id two reasons. */
static void add_reason(Accepted *accepted, AcceptedGap *entry, Str reason) {
    if (reason.size == 0 || str_contains(entry->reason, reason))
        return;
    Buffer both = {0};
    buffer_add(&both, entry->reason);
    buffer_add_text(&both, both.size > 0 ? "; " : "");
    buffer_add(&both, reason);
    entry->reason = arena_copy(&accepted->arena, buffer_str(&both));
    buffer_free(&both);
}

static bool read_entry(Input *input, Str line, Accepted *accepted, Buffer *comments, Error *error) {
    char id[GAP_ID_DIGITS];
    Str rest = line;
    if (!take_id(&rest, id))
        return FAIL_AT_LINE(input, error,
                            "expected a gap's id of %d hex digits, or a # comment: \"%.*s\"",
                            GAP_ID_DIGITS, STR_SHOWN(line));
    size_t mark = find_reason(rest);
    AcceptedGap *entry = accepted_entry(accepted, id);
    Str description = str_trim(str_take(rest, mark));
    if (!str_contains(description, STR(": "))) /* not covlap's, so a reason without its # */
        add_reason(accepted, entry, description);
    else if (entry->description.size == 0)
        entry->description = arena_copy(&accepted->arena, description);
    add_reason(accepted, entry, str_trim(str_drop(rest, mark + 1)));
    if (entry->comments.size == 0) {
        entry->comments = arena_copy(&accepted->arena, buffer_str(comments));
        comments->size = 0;
    }
    return true;
}

static bool take_fingerprints(Str rest, ReviewedCode *code, Arena *arena) {
    LineFingerprint *fingerprints =
        ARENA_NEW(arena, LineFingerprint, rest.size / FINGERPRINT_DIGITS);
    code->fingerprints = fingerprints;
    for (rest = str_trim(rest); rest.size > 0;
         rest = str_trim(str_drop(rest, FINGERPRINT_DIGITS))) {
        uint64_t both;
        if (rest.size < FINGERPRINT_DIGITS ||
            !str_to_hex(str_take(rest, FINGERPRINT_DIGITS), &both))
            return false;
        fingerprints[code->count++] = (LineFingerprint){(uint32_t)(both >> 32), (uint32_t)both};
    }
    return code->count > 0;
}

/* `seen` has the lines so far, since a merge of two branches can repeat them. */
static bool read_reviewed(Input *input, Str line, Accepted *accepted, Map *seen, Error *error) {
    ReviewedCode code = {0};
    Str rest = str_trim(str_drop(line, 1));
    bool has_id = take_id(&rest, code.id);
    rest = str_trim(rest);
    if (!has_id || !take_id(&rest, code.head_id) ||
        !take_fingerprints(rest, &code, &accepted->arena))
        return FAIL_AT_LINE(input, error,
                            "a line that starts with = is damaged; delete it, and its gap goes by "
                            "its id alone");
    if (map_index(seen, str_hash(line), accepted->reviewed.count) == accepted->reviewed.count)
        VECTOR_PUSH(&accepted->reviewed, code);
    return true;
}

bool accepted_read(Input *input, Accepted *accepted, Error *error) {
    Buffer comments = {0};
    Map seen_reviewed = {0};
    bool ok = true, titled = false;
    for (Str line; ok && input_next_line(input, &line);) {
        line = str_trim(line);
        if (line.size == 0 || str_equal(line, STR(ACCEPTED_LEGEND)) ||
            str_equal(line, STR(ACCEPTED_REVIEWED_LEGEND)))
            continue;
        if (str_find_byte(line, '\r') != STR_NOT_FOUND) {
            ok = FAIL_AT_LINE(input, error, "lines end in CR alone; save the file with LF or CRLF");
        } else if (line.data[0] == '#') {
            buffer_add(&comments, line);
            buffer_add_byte(&comments, '\n');
        } else if (!titled || is_title(line)) {
            titled = ok = check_title(input, line, accepted, error);
        } else if (line.data[0] == '=') {
            ok = read_reviewed(input, line, accepted, &seen_reviewed, error);
        } else {
            ok = read_entry(input, line, accepted, &comments, error);
        }
    }
    if (comments.size > 0)
        accepted->last_comments = arena_copy(&accepted->arena, buffer_str(&comments));
    buffer_free(&comments);
    map_free(&seen_reviewed);
    return ok;
}
