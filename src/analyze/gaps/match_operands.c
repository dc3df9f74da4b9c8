/* Shares a condition's tests out among its operands. A macro may hide several, a constant has none,
 * and GCC makes one of a range. Every such way is tried, and what those that fit agree on is known.
 *
 * The operands' tests may lead straight to the two sides. Or, as GCC has it where temporaries must
 * be destroyed, they set a flag that a last test reads. Or, as clang has it there and in loops, the
 * last operand has no test, and its value is that flag. */
#include "analyze/gaps/match_graph.h"

enum { MAX_OPTIONAL = 3, MAX_TRIES = 300, MAX_FLAG_PLACES = 8 };

#define DISAGREED UINT32_MAX

/* The part of one term in one way of sharing. Blocks are 0 if they are unknown. */
typedef struct {
    uint32_t first, count; /* its tests */
    uint32_t entry, to[2];
    bool is_unit;  /* it stands for itself, and not for its children */
    bool left_out; /* it is a constant that decides nothing */
} Share;

typedef struct {
    GraphMatcher *matcher;
    const Term *terms; /* from the root on */
    uint32_t root, count;
    Tests tests; /* before the flag */
    bool has_flag, last_has_none;
    Share *shares; /* for each term, and then the false and the true exit */
    Share *agreed;
    Indices units, hiders;
    unsigned fits, tries;
} Sharing;

uint32_t expected_tests(GraphMatcher *matcher, uint32_t decision) {
    uint32_t root = outcomes_read_terms(matcher->outcomes, decision);
    return terms_count_tests(&matcher->outcomes->terms, root) -
           (matcher->shape.by_clang &&
            matcher->outcomes->flow.decisions.items[decision].kind == DECISION_LOGIC);
}

/* The unit or exit that a value of a term leads to, as an index of the shares. */
static uint32_t next_share(const Sharing *sharing, uint32_t index, bool value) {
    for (;;) {
        uint32_t next = sharing->terms[index].next[value];
        if (next >= TERM_EXIT(true))
            return sharing->count + (next == TERM_EXIT(true));
        for (index = next - sharing->root;
             !sharing->shares[index].is_unit && !sharing->shares[index].left_out;)
            index++;
        if (sharing->shares[index].is_unit)
            return index;
        value = term_goes_on(&sharing->terms[sharing->terms[index].parent - sharing->root]);
    }
}

/* A unit's two exits must lead where the text says. The next unit follows at once, and the last
 * shares an exit with one before it. */
static bool unit_fits(Sharing *sharing, uint32_t place) {
    uint32_t index = sharing->units.items[place];
    Share *shares = sharing->shares, *share = &shares[index];
    Tests own = tests_slice(sharing->tests, share->first, share->count);
    Exits exits = exits_of(&sharing->matcher->shape, own);
    uint32_t next[2] = {next_share(sharing, index, false), next_share(sharing, index, true)};
    bool is_last = place + 1 == sharing->units.count;
    bool value =
        is_last ? shares[next[true]].entry != 0 : next[true] == sharing->units.items[place + 1];
    uint32_t block =
        is_last ? shares[next[value]].entry : exits.to[exits.to[0] <= own.blocks[own.count - 1]];
    if (exits.to[0] == 0 || (block != exits.to[0] && block != exits.to[1]) ||
        (!is_last && shares[next[value]].count > 0 &&
         sharing->matcher->shape.ahead.items[block] != own.blocks[own.count]))
        return false;
    share->to[value] = block;
    share->to[!value] = exits.to[block == exits.to[0]];
    for (int i = 0; i < 2; i++) {
        uint32_t *entry = &shares[next[i]].entry;
        if (*entry != 0 && *entry != share->to[i] &&
            !(sharing->last_has_none && next[i] >= sharing->count))
            return false;
        *entry = share->to[i];
    }
    return true;
}

static uint32_t agree(uint32_t known, uint32_t found) {
    return known == found ? known : DISAGREED;
}

static void try_sharing(Sharing *sharing) {
    Share *shares = sharing->shares;
    for (uint32_t i = 0; i < sharing->count + 2; i++)
        shares[i].entry = shares[i].to[false] = shares[i].to[true] = 0;
    for (uint32_t i = 0, done = 0; i < sharing->units.count;
         done += shares[sharing->units.items[i++]].count)
        shares[sharing->units.items[i]].first = done;
    for (uint32_t i = 0; i + sharing->last_has_none < sharing->units.count; i++)
        if (!unit_fits(sharing, i))
            return;
    if (sharing->has_flag || sharing->last_has_none)
        shares[sharing->count + true].entry = 0;
    for (uint32_t i = 0; i < sharing->count + 2; i++) {
        Share *known = &sharing->agreed[i];
        *known = sharing->fits == 0 ? shares[i]
                                    : (Share){agree(known->first, shares[i].first),
                                              agree(known->count, shares[i].count),
                                              agree(known->entry, shares[i].entry),
                                              {agree(known->to[0], shares[i].to[0]),
                                               agree(known->to[1], shares[i].to[1])},
                                              known->is_unit && shares[i].is_unit,
                                              false};
    }
    sharing->fits++;
}

/* Gives the spare tests to the hiders from this one on, in every way. */
static void share_spare(Sharing *sharing, size_t hider, uint32_t spare) {
    if (spare == 0 && ++sharing->tries <= MAX_TRIES)
        try_sharing(sharing);
    for (; spare > 0 && hider < sharing->hiders.count && sharing->tries <= MAX_TRIES; hider++) {
        sharing->shares[sharing->hiders.items[hider]].count++;
        share_spare(sharing, hider, spare - 1);
        sharing->shares[sharing->hiders.items[hider]].count--;
    }
}

static bool is_optional(const Sharing *sharing, const Term *term) {
    return term->kind == TERM_OPERAND ? term->may_be_constant
                                      : term->is_range && !sharing->matcher->shape.by_clang;
}

/* Each bit of `options` leaves out a constant, or folds a range. */
static void try_options(Sharing *sharing, unsigned options, Hiding least) {
    enum { MAX_SPARE = 64 };
    memset(sharing->shares, 0, sharing->count * sizeof(Share));
    sharing->units.count = sharing->hiders.count = 0;
    uint32_t spare = sharing->tests.count + sharing->last_has_none;
    for (uint32_t i = 0; i < sharing->count;) {
        const Term *term = &sharing->terms[i];
        bool chosen = is_optional(sharing, term) && options & 1;
        options >>= is_optional(sharing, term);
        Share *share = &sharing->shares[i];
        share->left_out = chosen && term->kind == TERM_OPERAND;
        share->count = share->is_unit = chosen != (term->kind == TERM_OPERAND);
        bool is_known = share->is_unit && term->known_tests > 0;
        share->count = is_known ? term->known_tests : share->count;
        spare -= share->count;
        if (share->is_unit)
            VECTOR_PUSH(&sharing->units, i);
        if (share->is_unit && term->hiding >= least)
            VECTOR_PUSH(&sharing->hiders, i);
        i = share->is_unit ? term->end - sharing->root : i + 1;
    }
    if (options != 0 || sharing->units.count == 0)
        return;
    /* If the last operand hides tests, it lacks only the last of them. */
    sharing->shares[VECTOR_LAST(&sharing->units)].count -= sharing->last_has_none;
    /* All of it may be one unit, which shows nothing about the operands, but is a way that fits. */
    if (sharing->units.count == 1 &&
        (spare == 0 || (spare <= MAX_SPARE && sharing->hiders.count > 0)))
        sharing->tries += sharing->has_flag ? 0 : MAX_TRIES + 1;
    else if (sharing->units.count > 1 && spare <= MAX_SPARE)
        share_spare(sharing, 0, spare);
}

/* Without a flag, and with one wherever all ways through the tests meet again. */
static void try_forms(Sharing *sharing, const Decision *decision, Tests tests, Hiding least,
                      unsigned options) {
    GraphMatcher *matcher = sharing->matcher;
    bool is_value = decision->kind == DECISION_LOGIC;
    uint32_t furthest = 0;
    for (uint32_t i = 0, places = 0; i < tests.count; i++) {
        EACH_ARC_OF (&matcher->shape, tests.blocks[i]) {
            uint32_t ahead =
                arc->target > arc->source ? matcher->shape.ahead.items[arc->target] : 0;
            furthest = GREATER(furthest, ahead ? ahead : UINT32_MAX);
        }
        bool more = i + 1 < tests.count;
        if (more && (furthest != tests.blocks[i + 1] || ++places > MAX_FLAG_PLACES ||
                     (!decision_is_statement(decision) &&
                      matcher->outcomes->tokens->language->id != LANGUAGE_CXX)))
            continue;
        /* After an expression come only the tests that destroy its temporaries. */
        sharing->has_flag = more && decision_is_statement(decision);
        sharing->tests = tests_slice(tests, 0, i + 1);
        sharing->last_has_none = matcher->shape.by_clang && (sharing->has_flag || is_value);
        for (unsigned chosen = 0; chosen < options; chosen++)
            try_options(sharing, chosen, least);
    }
}

static void keep_agreed(Sharing *sharing, uint32_t decision, Tests tests) {
    GraphMatcher *matcher = sharing->matcher;
    for (uint32_t i = 0; i < sharing->count; i++) {
        const Share *share = &sharing->agreed[i];
        bool has_test = share->to[false] != 0 && share->to[false] != DISAGREED;
        /* A constant before it may have done away with an operand that shows no test. */
        if (!share->is_unit || share->first == DISAGREED ||
            (!has_test && sharing->terms[i - (i > 0)].may_be_constant))
            continue;
        Evidence evaluated = {0};
        if (has_test || (!matcher->shape.by_clang && share->first < tests.count))
            evaluated = arms_to(matcher, tests_slice(tests, share->first, 1), 0);
        if (!evidence_is_known(&evaluated) && share->entry != 0 && share->entry != DISAGREED)
            evaluated = arms_to(matcher, tests_slice(tests, 0, share->first), share->entry);
        matcher->outcomes->of_term.items[sharing->root + i].evaluated = evaluated;
        for (int value = 0;
             value < 2 && has_test && share->count != DISAGREED && share->to[true] != DISAGREED;
             value++)
            outcomes_set_had(
                matcher->outcomes, (Goal){decision + 1, sharing->root + i, value == 1},
                arms_to(matcher, tests_slice(tests, share->first, share->count), share->to[value]));
    }
}

bool match_operands(GraphMatcher *matcher, uint32_t index, Tests tests, bool exact,
                    uint32_t *true_exit) {
    uint32_t root = matcher->outcomes->roots.items[index] - 1;
    const Term *terms = &matcher->outcomes->terms.items[root];
    Sharing sharing = {matcher, terms, root, .count = terms->end - root};
    unsigned optional = 0;
    for (uint32_t i = 0; i < sharing.count; i++)
        optional += is_optional(&sharing, &terms[i]);
    /* A constant can also do away with other operands' tests, which spare ones would make up for.
     */
    Hiding spare =
        matcher->outcomes->tokens->language->id == LANGUAGE_CXX ? HIDES_PERHAPS : HIDES_LIKELY;
    if (terms->may_be_constant && (optional > 1 || terms->hiding >= spare))
        return false;
    if (sharing.count == 1 ||
        (terms->hiding && (optional > MAX_OPTIONAL || (exact && optional > 0) ||
                           (terms->may_fold_part && !matcher->shape.by_clang))))
        return false;
    sharing.shares = allocate_zeroed(2 * ((size_t)sharing.count + 2), sizeof(Share));
    sharing.agreed = sharing.shares + sharing.count + 2;
    const Decision *decision = &matcher->outcomes->flow.decisions.items[index];
    unsigned options = exact || optional > MAX_OPTIONAL ? 1 : 1U << optional;
    /* A call is taken for a macro only if nothing else fits. */
    try_forms(&sharing, decision, tests, exact ? HIDES_LIKELY + 1 : HIDES_LIKELY, options);
    if (sharing.fits == 0 && !exact)
        try_forms(&sharing, decision, tests, HIDES_PERHAPS, options);
    bool fits = sharing.fits > 0 && sharing.tries <= MAX_TRIES;
    if (fits)
        keep_agreed(&sharing, index, tests);
    uint32_t exit = sharing.agreed[sharing.count + true].entry;
    *true_exit = fits && exit != DISAGREED ? exit : 0;
    free(sharing.shares);
    VECTOR_FREE(&sharing.units);
    VECTOR_FREE(&sharing.hiders);
    return fits;
}
