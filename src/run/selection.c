#include "run/selection.h"

bool test_must_run(const Job *job, const TestFile *test) {
    (void)job, (void)test;
    return true;
}
