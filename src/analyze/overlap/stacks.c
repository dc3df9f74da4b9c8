/* Sampled stacks as a site profile. Only self weight counts, and inlined code counts for the line
 * that it was inlined at. */
#include "analyze/overlap/methods.h"
#include "base/path.h"

typedef struct {
    Overlap *overlap;
    NamePool *names;
} Converter;

/* The weight of each frame, as the innermost real one of a stack. */
static uint64_t *self_weights(OverlapInput input) {
    uint64_t *weights = allocate_zeroed(input.dataset->profile->frames.count, sizeof *weights);
    VECTOR_EACH (const CallNode, node, &input.event->nodes) {
        if (node->self.value == 0)
            continue;
        uint64_t *weight = &weights[input.event->nodes.items[node->real].frame];
        *weight = saturating_add(*weight, node->self.value);
    }
    return weights;
}

static uint32_t known_line(SourcePosition position) {
    return position.relative ? 0 : position.line;
}

static bool has_lines(const Profile *profile, const uint64_t *weights) {
    for (size_t i = 0; i < profile->frames.count; i++)
        if (weights[i] > 0 && known_line(profile->frames.items[i].position) != 0)
            return true;
    return false;
}

/* A program's path changes from build to build, so a module only tells unnamed code apart. */
static uint32_t add_function(const Converter *converter, SiteProfile *sites,
                             const ProfileFunction *function) {
    const Name *symbol = function->symbol, *scope = NULL;
    if (!str_equal(name_str(symbol), STR(UNKNOWN_SYMBOL)))
        symbol = paired_name(&converter->overlap->pairing, symbol);
    else if (function->module)
        scope = name_intern(converter->names, path_base_name(name_str(function->module)));
    return site_profile_add_function(sites, symbol, scope);
}

/* Inlining gives one function lines in several files, whose folders may differ between runs.
 * Only two files with sampled code of one function, on lines of one number, could collide. */
static SiteLocation location_of(SourcePosition position) {
    uint32_t line = known_line(position);
    return (SiteLocation){line,
                          line ? (uint32_t)str_hash(path_base_name(name_str(position.file))) : 0};
}

static SiteProfile *convert(const Converter *converter, const Profile *profile,
                            const uint64_t *weights) {
    Overlap *overlap = converter->overlap;
    SiteProfile *sites = site_profile_new();
    uint32_t function = PROFILE_NONE, record = 0;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const ProfileFrame *frame = &profile->frames.items[i];
        if (weights[i] == 0)
            continue;
        if (frame->function != function) {
            function = frame->function;
            record = add_function(converter, sites, &profile->functions.items[function]);
        }
        site_profile_add_count(
            sites, record, overlap->has_lines ? location_of(frame->position) : (SiteLocation){0},
            weights[i]);
    }
    site_profile_finish(sites);
    return sites;
}

void overlap_of_stacks(Overlap *overlap, OverlapInput base, OverlapInput test, NamePool *names) {
    const Profile *left = base.dataset->profile, *right = test.dataset->profile;
    uint64_t *base_weights = self_weights(base), *test_weights = self_weights(test);
    overlap->has_lines = has_lines(left, base_weights) && has_lines(right, test_weights);
    overlap->pairing = name_pairing_new((const Profile *[]){left, right}, RUN_SIDES, names);
    Converter converter = {overlap, names};
    SiteProfile *base_sites = convert(&converter, left, base_weights);
    SiteProfile *test_sites = convert(&converter, right, test_weights);
    overlap_of_sites(overlap, base_sites, test_sites);
    site_profile_free(base_sites);
    site_profile_free(test_sites);
    free(base_weights);
    free(test_weights);
}
