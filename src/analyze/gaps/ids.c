/* A gap's id is a hash of what people would use to find it again: the file, the function, the kind,
 * and the text of the guard and of the first line. Line numbers and counts are no part of it.
 * Files of accepted gaps store ids, so Gap.record_id must stay the same to the byte. */
#include "analyze/gaps/gather.h"
#include "model/short_name.h"
#include "source/line_text.h"

enum { MAX_LINES_BACK = 1000 };

typedef struct {
    Gathering *gathering;
    uint64_t *line_hashes; /* by line number; 0 until it is needed */
    const FunctionCount *named;
    uint64_t name_hash; /* of `named` */
    Map copies;         /* of each line of `named` */
    Map repeats[2];     /* how often each record_id, and each id, has come up */
    Buffer key;
} Hasher;

/* What an id holds beside the gap's place. */
typedef struct {
    GapKind kind;
    const FileCoverage *guard_file;
    uint32_t guard_line;
    bool shared;
} IdParts;

static void add_to_key(Buffer *key, uint64_t part) {
    part = htole64(part);
    buffer_add(key, (Str){(const char *)&part, sizeof part});
}

static uint64_t line_hash(Hasher *hasher, uint32_t line) {
    Gathering *gathering = hasher->gathering;
    if (line > source_line_count(&gathering->source))
        return 0;
    if (hasher->line_hashes[line] == 0)
        hasher->line_hashes[line] =
            text_hash(source_line(&gathering->source, line), &gathering->scratch);
    return hasher->line_hashes[line];
}

/* A line is known by its text, and by how many like it come between `start` and itself. Without
 * the source there is only its distance from there. */
static void add_line_to_key(Hasher *hasher, uint32_t start, uint32_t line) {
    uint64_t hash = line_hash(hasher, line), place = line - start;
    if (hash != 0) {
        place = 0;
        for (uint32_t above = line; above > start && line - above < MAX_LINES_BACK;)
            place += line_hash(hasher, --above) == hash;
    }
    add_to_key(&hasher->key, hash);
    add_to_key(&hasher->key, place);
}

static uint32_t start_of(const Gap *gap) {
    return gap->function && gap->function_file == gap->file && gap->function->line <= gap->line
               ? gap->function->line
               : 0;
}

/* Returns the line that tells the gap from the others of its function. */
static uint32_t build_key(Hasher *hasher, const OpenGap *open, IdParts parts) {
    const Gap *gap = &open->gap;
    Buffer *key = &hasher->key;
    key->size = 0;
    buffer_add(key, gap->file->name);
    buffer_add_text(key, gap_kind_name(parts.kind));
    uint32_t start = start_of(gap);
    if (gap->function)
        add_to_key(key, hasher->name_hash);
    if (gap->function && gap->function_file == gap->file && gap->function->line <= gap->line)
        add_line_to_key(hasher, start, start);
    /* Which call guards a handler, or shared code, depends on the counts. */
    bool by_guard = parts.guard_file == gap->file && parts.guard_line >= start &&
                    (parts.kind == GAP_ARM ||
                     (!parts.shared && (parts.kind == GAP_BRANCH || parts.kind == GAP_CALL)));
    if (by_guard)
        add_line_to_key(hasher, start, parts.guard_line);
    if (parts.kind != GAP_FUNCTION || start == 0)
        add_line_to_key(hasher, by_guard ? LESSER(parts.guard_line, gap->line) : start, gap->line);
    if (parts.kind == GAP_ARM && open->stop.arm)
        add_to_key(key, map_pair(open->stop.arm->block, open->stop.arm->id));
    return by_guard ? parts.guard_line : gap->line;
}

/* "The first of its like" would slide to a copy that is added above. So a line that has copies is
 * also known by their number, and by the nearest line above it that has none. */
static void tell_from_copies(Hasher *hasher, const Gap *gap, uint32_t line) {
    const Records *records = &gap->file->records;
    uint32_t start = start_of(gap);
    if (start == 0 || gap->kind == GAP_FUNCTION || line_hash(hasher, line) == 0)
        return;
    uint32_t last =
        hasher->copies.count > 0
            ? 0
            : function_last_line(records, (size_t)(gap->function - records->functions.items));
    last = (uint32_t)LESSER(last, source_line_count(&hasher->gathering->source));
    map_reserve(&hasher->copies, last - LESSER(start, last));
    for (uint32_t at = start; at <= last; at++)
        ++*map_at(&hasher->copies, line_hash(hasher, at));
    size_t copies = map_value(&hasher->copies, line_hash(hasher, line));
    if (copies <= 1)
        return;
    uint32_t above = line;
    while (above > start && line - above < MAX_LINES_BACK &&
           (map_get(&hasher->copies, line_hash(hasher, above)) != 1 ||
            tokens_from_line(&hasher->gathering->tokens, above) + 1 >=
                tokens_from_line(&hasher->gathering->tokens, above + 1)))
        above--;
    add_to_key(&hasher->key, copies);
    add_to_key(&hasher->key, line_hash(hasher, above));
}

static void write_id(Hasher *hasher, Map *repeats, char *id) {
    size_t size = hasher->key.size;
    uint64_t hash = str_hash(buffer_str(&hasher->key));
    size_t repeat = (*map_at(repeats, hash))++;
    if (repeat > 0) {
        add_to_key(&hasher->key, repeat);
        hash = str_hash(buffer_str(&hasher->key));
    }
    hasher->key.size = size;
    for (int i = 0; i < GAP_ID_DIGITS; i++, hash >>= 4)
        id[i] = "0123456789abcdef"[hash & 15];
}

static void add_ids(Hasher *hasher, OpenGap *open) {
    Gap *gap = &open->gap;
    if (gap->function && hasher->named != gap->function) {
        hasher->named = gap->function;
        hasher->name_hash = function_stable_hash(&hasher->gathering->scratch, gap->function);
        map_clear(&hasher->copies);
    }
    IdParts parts = {gap->only_inlined ? GAP_FUNCTION : gap->kind, gap->guard.file, gap->guard.line,
                     gap->guard.shared};
    IdParts by_records = {open->record_kind, open->stop.file, open->stop.line, open->stop.shared};
    uint32_t line = build_key(hasher, open, by_records);
    if (open->split_from != 0)
        memcpy(gap->record_id, hasher->gathering->gaps.items[open->split_from - 1].gap.record_id,
               GAP_ID_DIGITS);
    else
        write_id(hasher, &hasher->repeats[0], gap->record_id);
    if (parts.kind != by_records.kind || parts.guard_file != by_records.guard_file ||
        parts.guard_line != by_records.guard_line || parts.shared != by_records.shared)
        line = build_key(hasher, open, parts);
    tell_from_copies(hasher, gap, line);
    write_id(hasher, &hasher->repeats[1], gap->id);
}

void gather_add_ids(Gathering *gathering) {
    Hasher hasher = {gathering, .line_hashes = allocate_zeroed(
                                    source_line_count(&gathering->source) + 1, sizeof(uint64_t))};
    for (size_t i = 0; i < COUNT_OF(hasher.repeats); i++)
        map_reserve(&hasher.repeats[i], gathering->gaps.count);
    VECTOR_EACH (OpenGap, open, &gathering->gaps)
        add_ids(&hasher, open);
    free(hasher.line_hashes);
    map_free(&hasher.copies);
    map_free(&hasher.repeats[0]);
    map_free(&hasher.repeats[1]);
    buffer_free(&hasher.key);
}
