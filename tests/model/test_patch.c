#include "model/patch.h"
#include "support.h"

static FilePatch random_patch(uint64_t *seed, const Name *path) {
    FilePatch file = {.old_path = path, .new_path = path};
    uint32_t old_line = 1, new_line = 1;
    for (uint32_t i = 0, count = random_below(seed, 6); i < count; i++) {
        uint32_t kept = random_below(seed, 4) + (i > 0);
        Edit edit = {old_line + kept, random_below(seed, 4), new_line + kept, random_below(seed, 4),
                     0};
        old_line = edit.old_line + edit.removed;
        new_line = edit.new_line + edit.added;
        VECTOR_PUSH(&file.edits, edit);
    }
    return file;
}

Test(patch, composing_equals_applying_one_after_the_other) {
    enum { LINES = 200 };
    NamePool *names = name_pool_new();
    const Name *path = name_intern(names, STR("a.c"));
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        FilePatch first = random_patch(&seed, path), second = random_patch(&seed, path);
        uint32_t expected[LINES] = {0};
        bool survives[2 * LINES] = {false};
        for (uint32_t line = 1; line < LINES; line++) {
            uint32_t middle = patch_new_line(&first, line);
            expected[line] = middle == 0 ? 0 : patch_new_line(&second, middle);
            survives[expected[line]] = true;
        }
        edits_compose(&first.edits, &second.edits);
        bool same = true;
        for (uint32_t line = 1; line < LINES / 2; line++)
            same = same && patch_new_line(&first, line) == expected[line] &&
                   patch_adds(&first, line, line + 1) == (!survives[line] || !survives[line + 1]);
        cr_assert(same, "round %d", (int)round);
        VECTOR_FREE(&first.edits);
        VECTOR_FREE(&second.edits);
    }
    name_pool_free(names);
}
