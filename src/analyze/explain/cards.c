#include "analyze/explain/cards.h"

#include "analyze/explain/parts.h"

/* More say too much about the machine for a page that is published. */
enum { MAX_PUBLISHED_VARIABLES = 4 };

typedef struct {
    Explainer *explainers; /* for each worker */
    Card *cards;
    Chains by_file; /* the heads in each file, in order; each unit is the index of a card */
    VECTOR(const FileCoverage *) files;
} Work;

static void shorten_command(Explainer *explainer, TestRow *test) {
    const StoredTest *stored = test->stored;
    size_t count = test->command.size > 0 ? str_count_byte(name_str(stored->environment), '\0') : 0;
    if (count <= MAX_PUBLISHED_VARIABLES)
        return;
    Str bare =
        explainer_command(explainer, name_str(stored->folder), STR(""), name_str(stored->command));
    test->command = arena_format(
        &explainer->arena, "%s # with %zu variables, which covlap explain gives", bare.data, count);
}

static void fill_card(Explainer *explainer, const Cause *cause, Card *card) {
    const Gap *head = cause->head;
    card->explanation.cause = cause;
    add_origins(explainer, head, false, &card->explanation);
    if (cause->nearest_test) {
        add_test(explainer, cause->nearest_test, &card->explanation);
        shorten_command(explainer, card->explanation.tests.items);
    }
    if (head->node->whole_file || !head->function)
        return;
    if (!explainer->withholds_source)
        add_declaration(explainer, head, &card->explanation);
    card->callers = head->kind == GAP_FUNCTION
                        ? head->node->callers
                        : project_callers(explainer->project, head, &explainer->arena);
}

static bool fill_cards_of_file(void *context, size_t index, unsigned worker, Error *error) {
    (void)error;
    const Work *work = context;
    CHAIN_EACH (entry, &work->by_file, (uintptr_t)work->files.items[index])
        fill_card(&work->explainers[worker], entry->item, &work->cards[entry->unit]);
    return true;
}

Cards cards_explain(Explainer explainer, Workers workers) {
    const GapList *list = explainer.list;
    Cards cards = {0};
    VECTOR_ZEROED(&cards, LESSER(list->causes.count, MAX_CARDS));
    Work work = {allocate(workers.jobs, sizeof(Explainer)), .cards = cards.items};
    for (size_t i = list->found.count; i-- > 0;) {
        const Gap *gap = &list->found.items[i];
        const Cause *cause = gap->node->head == gap ? gap->node->cause : NULL;
        if (!cause || cause >= list->causes.items + cards.count)
            continue;
        if (!chains_first(&work.by_file, (uintptr_t)gap->file))
            VECTOR_PUSH(&work.files, gap->file);
        chains_add(&work.by_file, (uintptr_t)gap->file, cause,
                   (uint32_t)(cause - list->causes.items));
    }
    index_assignments(&explainer); /* once, for all to share */
    for (unsigned i = 0; i < workers.jobs; i++) {
        work.explainers[i] = explainer;
        work.explainers[i].arena = list->arenas.items[i];
    }
    parallel_for(workers, NULL, work.files.count, fill_cards_of_file, &work, &(Error){0});
    for (unsigned i = 0; i < workers.jobs; i++) {
        list->arenas.items[i] = work.explainers[i].arena;
        work.explainers[i].arena = (Arena){0};
        work.explainers[i].assignments = (Chains){0};
        explainer_free(&work.explainers[i]);
    }
    explainer_free(&explainer);
    chains_free(&work.by_file);
    VECTOR_FREE(&work.files);
    free(work.explainers);
    return cards;
}

void cards_free(Cards *cards) {
    VECTOR_EACH (Card, card, cards)
        explanation_free(&card->explanation);
    VECTOR_FREE(cards);
}
