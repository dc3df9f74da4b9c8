#include "merge/join/neighbours.h"

/* One is not enough: without frame pointers, a stack can skip the real caller. */
enum { LEAST_NEIGHBOURS = 2 };

typedef struct {
    Map pairs;  /* of an ambiguous function and a neighbour that has been counted */
    Map files;  /* numbers the neighbours' files */
    Map counts; /* of neighbours, by ambiguous function and file */
} Company;

static uint64_t company_key(Company *company, uint32_t function, const FileCoverage *file) {
    size_t number = map_index(&company->files, name_key(file->path), company->files.count);
    return map_pair(function, (uint32_t)number);
}

static void count_neighbour(Company *company, const ProfileJoin *join, const Candidate *chosen,
                            uint32_t function, uint32_t neighbour) {
    size_t seen = company->pairs.count;
    if (join->matches.items[function].kind != UNMATCHED_AMBIGUOUS || !chosen[neighbour].file ||
        map_index(&company->pairs, map_pair(function, neighbour), seen) != seen)
        return;
    uint64_t key = company_key(company, function, chosen[neighbour].file);
    map_set(&company->counts, key, map_index(&company->counts, key, 0) + 1);
}

static const Candidate *pick(Company *company, uint32_t function, const Candidates *candidates) {
    const Candidate *picked = NULL;
    VECTOR_EACH (const Candidate, candidate, candidates) {
        size_t count = map_get(&company->counts, company_key(company, function, candidate->file));
        if (count == MAP_ABSENT)
            continue;
        if (picked || count < LEAST_NEIGHBOURS)
            return NULL;
        picked = candidate;
    }
    return picked;
}

void match_by_neighbours(ProfileJoin *join, CandidateIndex *index, Candidate *chosen) {
    const Profile *profile = join->profile;
    const CallNode *nodes = join->event->nodes.items;
    Company company = {0};
    VECTOR_EACH (const CallNode, node, &join->event->nodes) {
        if (node->parent == PROFILE_NONE || nodes[node->parent].parent == PROFILE_NONE)
            continue;
        uint32_t callee = profile->frames.items[node->frame].function;
        uint32_t caller = profile->frames.items[nodes[node->parent].frame].function;
        count_neighbour(&company, join, chosen, caller, callee);
        count_neighbour(&company, join, chosen, callee, caller);
    }
    Candidates found = {0};
    for (uint32_t i = 0; i < join->matches.count; i++) {
        if (join->matches.items[i].kind != UNMATCHED_AMBIGUOUS)
            continue;
        /* Demangled names may be overloads, which any file can call. */
        MatchKind kind = candidates_find(index, profile->functions.items[i].symbol, &found);
        if (kind == MATCH_DEMANGLED || kind == MATCH_RUST_PATH)
            continue;
        const Candidate *picked = pick(&company, i, &found);
        if (picked) {
            chosen[i] = *picked;
            join->matches.items[i].kind = MATCH_NEIGHBOURS;
        }
    }
    VECTOR_FREE(&found);
    map_free(&company.pairs);
    map_free(&company.files);
    map_free(&company.counts);
}
