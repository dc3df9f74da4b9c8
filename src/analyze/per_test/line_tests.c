/* Lines start in one group, and each test in turn splits the groups that it touches. A group is the
 * group it split from plus one test, so the work follows the number of hits. */
#include "analyze/per_test/per_test.h"

typedef struct {
    uint32_t parent, test;
    uint32_t split; /* the group into which test `split_by - 1` moves this one's lines */
    uint32_t split_by;
    uint32_t set; /* its place in LineTests.sets, once it has one */
} Group;

typedef VECTOR(Group) Groups;

static uint32_t group_with_test(Groups *groups, uint32_t group, uint32_t test) {
    if (groups->items[group].split_by != test + 1) {
        groups->items[group].split_by = test + 1;
        groups->items[group].split = (uint32_t)groups->count;
        VECTOR_PUSH(groups, (Group){.parent = group, .test = test});
    }
    return groups->items[group].split;
}

static uint32_t set_of_group(LineTests *reach, Groups *groups, uint32_t group) {
    if (group == 0 || groups->items[group].set != 0)
        return groups->items[group].set;
    TestSet set = {.first = reach->members.count};
    for (uint32_t at = group; at != 0; at = groups->items[at].parent)
        set.count++;
    VECTOR_RESERVE(&reach->members, set.first + set.count);
    size_t end = reach->members.count = set.first + set.count;
    for (uint32_t at = group; at != 0; at = groups->items[at].parent)
        reach->members.items[--end] = groups->items[at].test;
    groups->items[group].set = (uint32_t)reach->sets.count;
    VECTOR_PUSH(&reach->sets, set);
    return groups->items[group].set;
}

void line_tests_build(LineTests *reach, const FileCoverage *file) {
    const LineCounts *lines = &file->records.lines;
    VECTOR_ZEROED(&reach->set_of_line, lines->count);
    VECTOR_ZEROED(&reach->sets, 1);
    reach->members.count = 0;
    Groups groups = {0};
    VECTOR_ZEROED(&groups, 1);
    for (uint32_t test = 0; test < file->tests.count; test++) {
        VECTOR_EACH (const LineCount, own, &file->tests.items[test].records.lines) {
            const LineCount *line = own->count > 0 ? line_find(lines, own->line) : NULL;
            if (line) {
                uint32_t *group = &reach->set_of_line.items[line - lines->items];
                *group = group_with_test(&groups, *group, test);
            }
        }
    }
    VECTOR_EACH (uint32_t, group, &reach->set_of_line)
        *group = set_of_group(reach, &groups, *group);
    VECTOR_FREE(&groups);
}

void line_tests_free(LineTests *reach) {
    VECTOR_FREE(&reach->set_of_line);
    VECTOR_FREE(&reach->sets);
    VECTOR_FREE(&reach->members);
}
