#include "model/site_stacks.h"

#include "model/profile.h"

/* Offsets are stored modulo 65536, so the upper half means lines above the function, or line 0. */
enum { FIRST_NEGATIVE_OFFSET = 32768 };

typedef struct {
    const SiteProfile *sites;
    NamePool *names;
    Profile *profile;
    ProfileEvent *event;
} Builder;

bool site_context_next_caller(Str *context, Str *caller) {
    size_t end = str_find(*context, SITE_CONTEXT_SEPARATOR);
    if (end == STR_NOT_FOUND)
        return false;
    *caller = str_take(*context, end);
    *context = str_drop(*context, end + SITE_CONTEXT_SEPARATOR.size);
    return true;
}

static uint32_t child_at(Builder *builder, uint32_t parent, const Name *symbol,
                         SourcePosition position) {
    uint32_t frame = profile_frame(builder->profile, (ProfileFunction){.symbol = symbol}, position);
    return profile_child(builder->event, parent, frame);
}

static SourcePosition position_of(const SiteProfile *sites, SiteLocation at) {
    if (sites->probe_based || at.offset >= FIRST_NEGATIVE_OFFSET)
        return (SourcePosition){0};
    return (SourcePosition){.line = at.offset, .relative = true};
}

static uint32_t add_callers(Builder *builder, uint32_t node, Str context) {
    Str caller, place;
    while (site_context_next_caller(&context, &caller)) {
        str_cut_last(caller, ':', &caller, &place);
        node = child_at(builder, node, name_intern(builder->names, caller), (SourcePosition){0});
    }
    return node;
}

static void add_record(Builder *builder, uint32_t caller, const SiteRecord *record) {
    const SiteProfile *sites = builder->sites;
    for (size_t i = 0; i < record->block_count; i++) {
        const SiteBlock *block = &sites->blocks.items[record->first_block + i];
        if (block->count == 0)
            continue;
        uint32_t node = child_at(builder, caller, record->symbol, position_of(sites, block->at));
        profile_add(builder->event, node, (Weight){block->count, block->count});
    }
    for (size_t i = 0; i < record->child_count; i++) {
        const SiteRecord *callee = &sites->records.items[record->first_child + i];
        if (!callee->duplicated)
            add_record(builder,
                       child_at(builder, caller, record->symbol, position_of(sites, callee->at)),
                       callee);
    }
}

Profile *site_profile_stacks(const SiteProfile *sites, NamePool *names) {
    Builder builder = {sites, names, profile_new(), NULL};
    builder.event = profile_event(builder.profile, name_intern(names, STR("samples")), UNIT_COUNT);
    /* The counts come from ranges of recorded branches, each of which touches many lines. */
    builder.event->uncounted = true;
    uint32_t root = profile_root(builder.profile, builder.event, (ProfileThread){0});
    for (size_t i = 0; i < sites->function_count; i++) {
        const SiteRecord *function = &sites->records.items[i];
        add_record(&builder, add_callers(&builder, root, name_str(function->scope)), function);
    }
    return builder.profile;
}
