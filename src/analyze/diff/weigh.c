/* Puts each kind of input into a comparison's entries. */
#include "analyze/diff/diff.h"
#include "base/path.h"
#include "model/instr_profile.h"
#include "model/symbol.h"

#define NO_ENTRY SIZE_MAX

/* Every spelling is tried, so that each one that was asked for counts as used. */
static bool symbol_passes(DiffOptions *options, Str symbol) {
    if (options->symbols.wanted.count == 0)
        return true;
    bool passes = name_filter_passes(&options->symbols, options->names, symbol);
    Buffer text = {0};
    for (SymbolStyle style = SYMBOL_FULL; style <= SYMBOL_BRIEF; style++) {
        text.size = 0;
        if (symbol_demangle(&text, symbol, style, NULL))
            passes |= name_filter_passes(&options->symbols, options->names, buffer_str(&text));
    }
    buffer_free(&text);
    return passes;
}

bool diff_function_key(const Diff *diff, const Name *symbol, Str module, DiffKey *key) {
    DiffOptions *options = diff->options;
    Str dso = diff->kind == DIFF_COVERAGE ? module : path_base_name(module);
    *key = (DiffKey){0};
    if (diff_groups_by(&diff->grouping, DIFF_BY_SYMBOL))
        key->symbol = paired_name(&diff->pairing, symbol);
    if (diff_groups_by(&diff->grouping, DIFF_BY_DSO) && dso.size > 0)
        key->dso = name_intern(options->names, dso);
    bool module_passes = name_filter_passes(&options->dsos, options->names, module);
    module_passes |= name_filter_passes(&options->dsos, options->names, path_base_name(module));
    return symbol_passes(options, name_str(symbol)) && module_passes;
}

static void add_weight(Diff *diff, size_t entry, size_t side, Weight weight) {
    DiffCell *cell = &diff->entries.items[entry].cells[side];
    cell->present = true;
    weight_add(&cell->weight, weight);
}

/* Returns the function's entry, or NO_ENTRY if it is filtered out. */
static size_t add_counted(Diff *diff, size_t side, const Name *symbol, Str file, uint64_t count) {
    DiffKey key;
    bool passes = diff_function_key(diff, symbol, file, &key);
    if (passes || !diff->options->relative)
        weight_add(&diff->sides.items[side].total, (Weight){count, count});
    if (!passes)
        return NO_ENTRY;
    size_t entry = diff_entry(diff, &key);
    add_weight(diff, entry, side, (Weight){count, count});
    return entry;
}

static void weigh_coverage(Diff *diff, size_t side, const Coverage *coverage) {
    VECTOR_EACH (const FileCoverage, file, &coverage->files) {
        VECTOR_EACH (const FunctionCount, function, &file->records.functions) {
            size_t index = add_counted(diff, side, function->symbol, file->name, function->hits);
            if (index == NO_ENTRY)
                continue;
            DiffEntry *entry = &diff->entries.items[index];
            entry->file = file->path;
            entry->line = entry->key.symbol ? function->line : 0;
        }
    }
}

static void weigh_instrumented(Diff *diff, size_t side, const InstrProfile *profile) {
    VECTOR_EACH (const InstrFunction, function, &profile->functions) {
        uint64_t sum = 0;
        for (size_t i = 0; i < function->counter_count; i++)
            sum = saturating_add(sum, profile->counters.items[function->first_counter + i]);
        add_counted(diff, side, function->name, STR(""), sum);
    }
}

typedef struct {
    DiffKey key;
    bool passes;
} KeyPart;

typedef struct {
    Diff *diff;
    size_t side;
    const Profile *profile;
    const ProfileEvent *event;
    KeyPart *functions, *threads;
    bool by_line;
} Weighing;

static void prepare_keys(Weighing *weighing) {
    const Diff *diff = weighing->diff;
    const Profile *profile = weighing->profile;
    weighing->functions = allocate_zeroed(profile->functions.count, sizeof(KeyPart));
    weighing->threads = allocate_zeroed(profile->threads.count, sizeof(KeyPart));
    weighing->by_line = diff_groups_by(&diff->grouping, DIFF_BY_SRCLINE);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const ProfileFunction *function = &profile->functions.items[i];
        KeyPart *part = &weighing->functions[i];
        part->passes =
            diff_function_key(diff, function->symbol, name_str(function->module), &part->key);
    }
    bool by_thread = diff_groups_by(&diff->grouping, DIFF_BY_PID);
    bool by_comm = by_thread || diff_groups_by(&diff->grouping, DIFF_BY_COMM);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const ProfileThread *thread = &profile->threads.items[i];
        weighing->threads[i] = (KeyPart){
            .key = {.comm = by_comm ? thread->comm : NULL, .thread = by_thread ? thread->tid : 0},
            .passes = name_filter_passes(&diff->options->comms, diff->options->names,
                                         name_str(thread->comm))};
    }
}

/* The entry for the function of `owner` at the line of `node`; NO_ENTRY if it is filtered out. */
static size_t entry_at(Weighing *weighing, const CallNode *node, const CallNode *owner) {
    const ProfileFrame *frames = weighing->profile->frames.items;
    const KeyPart *function = &weighing->functions[frames[owner->frame].function];
    const KeyPart *thread = &weighing->threads[node->thread];
    if (!function->passes || !thread->passes)
        return NO_ENTRY;
    DiffKey key = function->key;
    key.comm = thread->key.comm;
    key.thread = thread->key.thread;
    SourcePosition position = frames[node->frame].position;
    if (weighing->by_line && position.file && !position.relative) {
        key.source =
            name_intern(weighing->diff->options->names, path_base_name(name_str(position.file)));
        key.source_line = position.line;
    }
    return diff_entry(weighing->diff, &key);
}

/* Both return the weight of the samples that pass the filters. */
static Weight weigh_self(Weighing *weighing) {
    Weight passed = {0};
    VECTOR_EACH (const CallNode, node, &weighing->event->nodes) {
        if (node->self.samples == 0 && node->self.value == 0)
            continue;
        size_t entry = entry_at(weighing, node, &weighing->event->nodes.items[node->real]);
        if (entry != NO_ENTRY) {
            add_weight(weighing->diff, entry, weighing->side, node->self);
            weight_add(&passed, node->self);
        }
    }
    return passed;
}

/* Nodes come depth first, so one is inside another of its entry exactly if it lies before the end
 * of the last one that counted. */
static Weight weigh_inclusive(Weighing *weighing) {
    Weight passed = {0};
    size_t passed_until = 0;
    Map counted_until = {0};
    for (size_t i = 0; i < weighing->event->nodes.count; i++) {
        const CallNode *node = &weighing->event->nodes.items[i];
        size_t entry = node->parent == PROFILE_NONE ? NO_ENTRY : entry_at(weighing, node, node);
        if (entry == NO_ENTRY || i < map_index(&counted_until, entry, 0))
            continue;
        map_set(&counted_until, entry, node->end);
        add_weight(weighing->diff, entry, weighing->side, node->total);
        if (i >= passed_until) {
            weight_add(&passed, node->total);
            passed_until = node->end;
        }
    }
    map_free(&counted_until);
    return passed;
}

static void weigh_profile(Diff *diff, size_t index) {
    DiffSide *side = &diff->sides.items[index];
    Weighing weighing = {
        .diff = diff, .side = index, .profile = side->input.dataset->profile, .event = side->event};
    prepare_keys(&weighing);
    Weight passed = diff->options->inclusive ? weigh_inclusive(&weighing) : weigh_self(&weighing);
    side->total = diff->options->relative ? passed : side->event->total;
    free(weighing.functions);
    free(weighing.threads);
}

/* A function may have timed blocks and no sample of its own. */
static void add_timed_functions(Diff *diff, const ProfileEvent *event) {
    VECTOR_EACH (const TimedBlock, block, &event->blocks.blocks) {
        DiffKey key;
        if (diff_function_key(diff, block->symbol, name_str(block->module), &key))
            diff_entry(diff, &key);
    }
}

void diff_weigh(Diff *diff, size_t side) {
    const Dataset *dataset = diff->sides.items[side].input.dataset;
    const ProfileEvent *event = diff->sides.items[side].event;
    if (diff->kind == DIFF_COVERAGE) {
        weigh_coverage(diff, side, &dataset->coverage);
    } else if (diff->kind == DIFF_INSTRUMENTED) {
        weigh_instrumented(diff, side, dataset->instrumented);
    } else if (event) {
        weigh_profile(diff, side);
        if (diff->options->method == DIFF_CYCLES)
            add_timed_functions(diff, event);
    }
}
