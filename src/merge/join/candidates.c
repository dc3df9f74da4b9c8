#include "merge/join/candidates.h"

#include "base/path.h"
#include "model/symbol.h"
#include "model/symbol_match.h"
#include "model/symbol_parts.h"

/* Enough to call a name ambiguous, and few enough to look at each for every sampled function. */
enum { MAX_CANDIDATES = 256 };

typedef enum { SPELLING_LINKER, SPELLING_FULL, SPELLING_BRIEF, SPELLING_COUNT } Spelling;

/* Chains of the functions that share a spelling. */
typedef struct {
    Map first;      /* by the hash of the spelling, so a chain may hold others too */
    uint32_t *next; /* NULL until the spelling is first needed */
} Chains;

struct CandidateIndex {
    Candidates all;
    Chains by[SPELLING_COUNT];
    Buffer spelled, wanted;
};

CandidateIndex *candidate_index_new(const Coverage *coverage) {
    CandidateIndex *index = allocate_zeroed(1, sizeof *index);
    VECTOR_EACH (const FileCoverage, file, &coverage->files)
        VECTOR_EACH (const FunctionCount, function, &file->records.functions)
            VECTOR_PUSH(&index->all, (Candidate){file, function});
    return index;
}

void candidate_index_free(CandidateIndex *index) {
    for (size_t i = 0; i < SPELLING_COUNT; i++) {
        map_free(&index->by[i].first);
        free(index->by[i].next);
    }
    VECTOR_FREE(&index->all);
    buffer_free(&index->spelled);
    buffer_free(&index->wanted);
    free(index);
}

static Str spell(CandidateIndex *index, const Candidate *candidate, Spelling spelling) {
    Str symbol = symbol_strip_clone(name_str(candidate->function->symbol), NULL);
    if (spelling == SPELLING_LINKER)
        return symbol;
    index->spelled.size = 0;
    SymbolStyle style = spelling == SPELLING_FULL ? SYMBOL_FULL : SYMBOL_BRIEF;
    if (symbol_demangle(&index->spelled, symbol, style, NULL))
        return buffer_str(&index->spelled);
    return spelling == SPELLING_BRIEF ? symbol_strip_parameters(symbol) : symbol;
}

static const Chains *chains_by(CandidateIndex *index, Spelling spelling) {
    Chains *chains = &index->by[spelling];
    if (chains->next)
        return chains;
    chains->next = allocate(index->all.count, sizeof *chains->next);
    for (size_t i = index->all.count; i-- > 0;) {
        uint64_t key = str_hash(spell(index, &index->all.items[i], spelling));
        size_t next = map_get(&chains->first, key);
        chains->next[i] = next == MAP_ABSENT ? PROFILE_NONE : (uint32_t)next;
        map_set(&chains->first, key, i);
    }
    return chains;
}

static bool collect(CandidateIndex *index, Spelling spelling, Str text, Candidates *found) {
    const Chains *chains = chains_by(index, spelling);
    size_t first = map_get(&chains->first, str_hash(text));
    for (uint32_t i = first == MAP_ABSENT ? PROFILE_NONE : (uint32_t)first;
         i != PROFILE_NONE && found->count < MAX_CANDIDATES; i = chains->next[i])
        if (str_equal(spell(index, &index->all.items[i], spelling), text))
            VECTOR_PUSH(found, index->all.items[i]);
    return found->count > 0;
}

typedef bool Preference(const Candidate *candidate, Str wanted);

static bool has_symbol(const Candidate *candidate, Str symbol) {
    return str_equal(name_str(candidate->function->symbol), symbol);
}

static bool is_from_file(const Candidate *candidate, Str base_name) {
    Str unit;
    symbol_strip_clone(name_str(candidate->function->symbol), &unit);
    return str_equal(path_base_name(unit.size ? unit : name_str(candidate->file->path)), base_name);
}

/* Keeps only the preferred candidates, if there are any. A list that was cut short stays as it
 * is, since the rest may hold others. */
static bool prefer(Candidates *found, Preference *preferred, Str wanted) {
    size_t kept = 0;
    for (size_t i = 0; i < found->count && found->count < MAX_CANDIDATES; i++)
        if (preferred(&found->items[i], wanted))
            found->items[kept++] = found->items[i];
    found->count = kept > 0 ? kept : found->count;
    return kept > 0;
}

/* Where coverage has both variants of a constructor, the later, base-object one has the body. */
static void fold_variants(CandidateIndex *index, Candidates *found) {
    index->wanted.size = 0;
    if (found->count == 2 && found->items[0].file == found->items[1].file &&
        symbol_other_variant(&index->wanted, name_str(found->items[0].function->symbol)) &&
        has_symbol(&found->items[1], buffer_str(&index->wanted))) {
        found->items[0] = found->items[1];
        found->count = 1;
    }
}

static bool collect_demangled(CandidateIndex *index, Str symbol, Candidates *found) {
    /* Some tracefiles hold demangled names. A mangled symbol never fits another overload. */
    index->wanted.size = 0;
    if (symbol_demangle(&index->wanted, symbol, SYMBOL_FULL, NULL))
        return collect(index, SPELLING_LINKER, buffer_str(&index->wanted), found);

    Str name = symbol_strip_clone_marks(symbol), brief = symbol_strip_parameters(name);
    if (brief.size == name.size)
        return collect(index, SPELLING_BRIEF, name, found);
    return collect(index, SPELLING_FULL, name, found) ||
           collect(index, SPELLING_LINKER, brief, found);
}

MatchKind candidates_find(CandidateIndex *index, const Name *symbol, Candidates *found) {
    found->count = 0;
    Str file, plain = symbol_strip_clone(name_str(symbol), &file);
    MatchKind kind = MATCH_CLONE;
    index->wanted.size = 0;
    if (collect(index, SPELLING_LINKER, plain, found)) {
        if (prefer(found, has_symbol, name_str(symbol)))
            return MATCH_EXACT;
    } else if (symbol_other_variant(&index->wanted, plain) &&
               collect(index, SPELLING_LINKER, buffer_str(&index->wanted), found)) {
        kind = MATCH_VARIANT;
    } else if (collect_demangled(index, plain, found)) {
        fold_variants(index, found);
        kind = MATCH_DEMANGLED;
    } else {
        return UNMATCHED_NOT_COVERED;
    }
    if (file.size > 0)
        prefer(found, is_from_file, path_base_name(file));
    return kind;
}
