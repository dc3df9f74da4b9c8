/* Loads inputs that are compared: side by side, since one thread reads most profile formats. */
#include "base/file.h"
#include "base/number.h"
#include "cli/load.h"

typedef struct {
    Run run; /* a copy, with its own notices and error, and its share of the threads */
    const LoadPlan *plan;
    Dataset *dataset;
    bool ok;
} Load;

/* A folder keeps every thread busy by itself, and so may a file that outweighs the rest. */
static bool are_files_of_like_size(const TextList *inputs) {
    uint64_t sum = 0, largest = 0;
    VECTOR_EACH (const char *const, input, inputs) {
        if (!is_regular_file(*input))
            return false;
        uint64_t size = file_size(*input);
        sum += size;
        largest = GREATER(largest, size);
    }
    return 4 * largest <= 3 * sum;
}

static bool load_one(void *context, size_t index, unsigned worker, Error *error) {
    (void)worker;
    Load *load = (Load *)context + index;
    const char *const *input = &load->run.arguments->inputs.items[index];
    load->ok = load_dataset(&load->run, load->plan, input, 1, load->dataset);
    return load->ok || FAIL(error, "%s", load->run.error.message);
}

bool load_each_operand(Run *run, LoadPlan plan, Dataset *datasets) {
    size_t count = run->arguments->inputs.count;
    Workers together = {1, false}, each = run->workers;
    if (are_files_of_like_size(&run->arguments->inputs)) {
        together = run->workers;
        each = (Workers){(unsigned)GREATER(together.jobs / count, 1), false};
    }
    plan.read.line_jobs = each.jobs;
    Load *loads = allocate(count, sizeof *loads);
    for (size_t i = 0; i < count; i++) {
        loads[i] = (Load){*run, &plan, &datasets[i], false};
        loads[i].run.workers = each;
        loads[i].run.notices = notices_new_like(run->notices);
    }
    bool ok = parallel_for(together, "reading", count, load_one, loads, &run->error);
    /* One thread would not have come to the inputs after a bad one. */
    for (size_t i = 0; i < count && (i == 0 || loads[i - 1].ok); i++)
        notices_absorb(run->notices, loads[i].run.notices);
    for (size_t i = 0; i < count; i++)
        notices_free(loads[i].run.notices);
    free(loads);
    return ok;
}
