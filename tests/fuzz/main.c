/* libFuzzer's entry points. $COVLAP_FUZZ_TARGET names the target. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/fuzz_targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const FuzzTarget *chosen_target(void) {
    Str wanted = str_from(getenv("COVLAP_FUZZ_TARGET"));
    for (size_t i = 0; fuzz_target_at(i) != NULL; i++)
        if (str_equal(wanted, str_from(fuzz_target_name(fuzz_target_at(i)))))
            return fuzz_target_at(i);
    fputs("COVLAP_FUZZ_TARGET must name a folder of tests/data/fuzz\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_target_run(chosen_target(), (Str){(const char *)data, size}, size % FUZZ_VARIANTS);
    return 0;
}
