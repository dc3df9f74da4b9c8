/* A gap's id is a hash of what people would use to find it again: the file, the function, the kind,
 * and the text of the guard and of the first line. Line numbers and counts are no part of it. Ids
 * are stored in files of accepted gaps, so any change here needs a new version of that format. */
#include "analyze/gaps/draft.h"
#include "analyze/gaps/text.h"
#include "analyze/gaps/words.h"
#include "base/number.h"

enum { MAX_LINES_BACK = 1000 };

typedef struct {
    Draft *draft;
    uint64_t *line_hashes; /* by line number; 0 until it is needed */
    const FunctionCount *named;
    uint64_t name_hash; /* of `named` */
    Map repeats;        /* how often each id has come up */
    Buffer key;

} Describer;

static void add_to_key(Buffer *key, uint64_t part) {
    for (int shift = 0; shift < 64; shift += 8)
        buffer_add_byte(key, (char)(part >> shift));
}

static uint64_t line_hash(Describer *describer, uint32_t line) {
    Draft *draft = describer->draft;
    if (line > source_line_count(&draft->source))
        return 0;
    if (describer->line_hashes[line] == 0)
        describer->line_hashes[line] =
            text_hash(source_line(&draft->source, line), &draft->scratch);
    return describer->line_hashes[line];
}

/* A line is known by its text, and by how many like it come between `start` and itself. Without
 * the source there is only its distance from there. */
static void add_line_to_key(Describer *describer, uint32_t start, uint32_t line) {
    uint64_t hash = line_hash(describer, line), place = line - start;
    if (hash != 0) {
        place = 0;
        for (uint32_t above = line; above > start && line - above < MAX_LINES_BACK;)
            place += line_hash(describer, --above) == hash;
    }
    add_to_key(&describer->key, hash);
    add_to_key(&describer->key, place);
}

static void build_key(Describer *describer, const DraftGap *draft_gap) {
    const Gap *gap = &draft_gap->gap;
    Buffer *key = &describer->key;
    key->size = 0;
    buffer_add(key, gap->file->name);
    buffer_add_text(key, gap_kind_name(gap->kind));
    uint32_t start = 0;
    if (gap->function) {
        if (describer->named != gap->function)
            describer->name_hash = function_stable_hash(&describer->draft->scratch, gap->function);
        describer->named = gap->function;
        add_to_key(key, describer->name_hash);
        if (gap->function_file == gap->file && gap->function->line <= gap->line) {
            start = gap->function->line;
            add_line_to_key(describer, start, start);
        }
    }
    /* Which call guards a handler, or shared code, depends on the counts. */
    bool by_guard = gap->guard.file == gap->file && gap->guard.line >= start &&
                    (gap->kind == GAP_ARM ||
                     (!gap->guard.shared && (gap->kind == GAP_BRANCH || gap->kind == GAP_CALL)));
    if (by_guard)
        add_line_to_key(describer, start, gap->guard.line);
    if (gap->kind != GAP_FUNCTION || start == 0)
        add_line_to_key(describer, by_guard ? LESSER(gap->guard.line, gap->line) : start,
                        gap->line);
    if (draft_gap->arm)
        add_to_key(key, map_pair(draft_gap->arm->block, draft_gap->arm->id));
}

static void set_id(Describer *describer, DraftGap *draft_gap) {
    build_key(describer, draft_gap);
    uint64_t hash = str_hash(buffer_str(&describer->key));
    size_t repeat = map_index(&describer->repeats, hash, 0);
    map_set(&describer->repeats, hash, repeat + 1);
    if (repeat > 0) {
        add_to_key(&describer->key, repeat);
        hash = str_hash(buffer_str(&describer->key));
    }
    for (int i = 0; i < GAP_ID_DIGITS; i++, hash >>= 4)
        draft_gap->gap.id[i] = "0123456789abcdef"[hash & 15];
}

void draft_add_ids(Draft *draft) {
    Describer describer = {
        .draft = draft,
        .line_hashes = allocate_zeroed(source_line_count(&draft->source) + 1, sizeof(uint64_t))};
    VECTOR_EACH (DraftGap, draft_gap, &draft->gaps)
        if (draft_gap->gap.id[0] == '\0')
            set_id(&describer, draft_gap);
    free(describer.line_hashes);
    map_free(&describer.repeats);
    buffer_free(&describer.key);
}

void draft_add_guard_texts(Draft *draft, SourceProvider sources) {
    const FileCoverage *other_file = NULL; /* for guards that inlining took out of the gap's file */
    SourceText other_source = {0};
    VECTOR_EACH (DraftGap, draft_gap, &draft->gaps) {
        const Guard *guard = &draft_gap->gap.guard;
        draft_gap->gap.guard.code_line = guard->line;
        if (!guard->file)
            continue;
        if (guard->file != draft->file && guard->file != other_file) {
            other_file = guard->file;
            sources.load(sources.context, other_file->path, &other_source);
        }
        const SourceText *source = guard->file == draft->file ? &draft->source : &other_source;
        draft->scratch.size = 0;
        text_join(&draft->scratch, source, text_statement(source, guard->line));
        draft_gap->gap.guard.statement = arena_copy(draft->arena, buffer_str(&draft->scratch));
    }
    source_free(&other_source);
}
