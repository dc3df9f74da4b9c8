/* Replays the fuzzers' seeds, and every input that once showed a fault. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "cli/fuzz_targets.h"
#include "read/registry.h"

typedef struct {
    const FuzzTarget *target;
    size_t seeds;
} Replay;

/* A seed must be accepted, or fuzzing would start outside the format. The others must just end. */
static void replay_file(void *context, Str path) {
    Replay *replay = context;
    Buffer bytes = {0};
    Error error;
    cr_assert(file_read(path.data, 1 << 20, &bytes, &error));
    bool accepted = false;
    for (size_t variant = 0; variant < FUZZ_VARIANTS; variant++)
        accepted |= fuzz_target_run(replay->target, buffer_str(&bytes), variant);
    if (str_starts_with(path_base_name(path), STR("seed"))) {
        cr_expect(accepted, "%s was refused", path.data);
        replay->seeds++;
    }
    buffer_free(&bytes);
}

Test(fuzz, every_target_survives_its_inputs) {
    cr_assert(freopen("/dev/null", "w", stderr) && freopen("/dev/null", "w", stdout));
    Error error;
    Scratch scratch;
    cr_assert(scratch_open(&scratch, &error) && chdir(scratch.folder) == 0);
    for (size_t i = 0; fuzz_target_at(i) != NULL; i++) {
        Replay replay = {.target = fuzz_target_at(i)};
        Buffer folder = {0};
        buffer_format(&folder, TEST_DATA "/fuzz/%s", fuzz_target_name(replay.target));
        FolderVisitor visitor = {.file = replay_file, .context = &replay};
        cr_expect(folder_walk(buffer_text(&folder), &visitor, &error), "%s", error.message);
        cr_expect_gt(replay.seeds, 0, "%s has no seed", folder.data);
        buffer_free(&folder);
    }
    scratch_close(&scratch);
}

Test(fuzz, every_parsed_format_has_a_target) {
    for (size_t i = 0; input_format_at(i) != NULL; i++) {
        const char *name = input_format_at(i)->name;
        bool found = false;
        for (size_t j = 0; fuzz_target_at(j) != NULL; j++)
            found |= strcmp(name, fuzz_target_name(fuzz_target_at(j))) == 0;
        cr_expect(found, "%s has no fuzz target", name);
    }
}
