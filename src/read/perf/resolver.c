#include "read/perf/resolver.h"

#include <pthread.h>

typedef VECTOR(SampledAddress) Addresses;

typedef struct {
    RecordedModule recorded;
    Program *program; /* from the first address on; belongs to whoever has made the module busy */
    uint32_t asked;
    bool has_lines; /* of the input's own */
    Addresses waiting;
    bool busy;
} Module;

struct Resolver {
    const Reading *reading;
    const ProgramHints *hints;
    VECTOR(Module *) modules;
    VECTOR(pthread_t) threads;
    pthread_mutex_t lock; /* over the rest, and each module's last two members */
    pthread_cond_t work;
    VECTOR(Module *) sampled;
    bool closed;
};

Resolver *resolver_new(const Reading *reading, const ProgramHints *hints) {
    Resolver *resolver = allocate(1, sizeof *resolver);
    *resolver = (Resolver){.reading = reading, .hints = hints};
    pthread_mutex_init(&resolver->lock, NULL);
    pthread_cond_init(&resolver->work, NULL);
    return resolver;
}

static Module *next_task(const Resolver *resolver) {
    for (size_t i = 0; i < resolver->sampled.count; i++) {
        Module *module = resolver->sampled.items[i];
        if (!module->busy && module->waiting.count > 0)
            return module;
    }
    return NULL;
}

/* Whoever has a module looks for more of its work afterwards, so none is left behind. */
static void *work(void *context) {
    Resolver *resolver = context;
    pthread_mutex_lock(&resolver->lock);
    for (Module *module; (module = next_task(resolver)) || !resolver->closed;) {
        if (!module) {
            pthread_cond_wait(&resolver->work, &resolver->lock);
            continue;
        }
        Addresses taken = module->waiting;
        module->waiting = (Addresses){0};
        module->busy = true;
        pthread_mutex_unlock(&resolver->lock);
        program_add(module->program, taken.items, taken.count);
        VECTOR_FREE(&taken);
        pthread_mutex_lock(&resolver->lock);
        module->busy = false;
    }
    pthread_mutex_unlock(&resolver->lock);
    return NULL;
}

void resolver_add_module(Resolver *resolver, RecordedModule module) {
    VECTOR_PUSH(&resolver->modules, duplicate(&(Module){.recorded = module}, 1, sizeof(Module)));
}

static void start_module(Resolver *resolver, Module *module) {
    module->program = program_new(resolver->reading, resolver->hints, module->recorded);
    VECTOR_PUSH(&resolver->sampled, module);
    unsigned jobs = resolver->reading->options->line_jobs;
    pthread_t thread;
    if (jobs > 1 && resolver->threads.count < jobs &&
        pthread_create(&thread, NULL, work, resolver) == 0)
        VECTOR_PUSH(&resolver->threads, thread);
}

uint32_t resolver_ask(Resolver *resolver, uint32_t index, SampledAddress address, bool has_line) {
    Module *module = resolver->modules.items[index];
    pthread_mutex_lock(&resolver->lock);
    if (module->asked == 0)
        start_module(resolver, module);
    VECTOR_PUSH(&module->waiting, address);
    if (!module->busy && module->waiting.count == 1)
        pthread_cond_signal(&resolver->work);
    pthread_mutex_unlock(&resolver->lock);
    module->has_lines |= has_line;
    return module->asked++;
}

static void wait_for_answers(Resolver *resolver) {
    pthread_mutex_lock(&resolver->lock);
    resolver->closed = true;
    pthread_cond_broadcast(&resolver->work);
    pthread_mutex_unlock(&resolver->lock);
    work(resolver);
    VECTOR_EACH (const pthread_t, thread, &resolver->threads)
        pthread_join(*thread, NULL);
    VECTOR_FREE(&resolver->threads);
}

void resolver_finish(Resolver *resolver, Profile *profile) {
    wait_for_answers(resolver);
    for (size_t i = 0; i < resolver->sampled.count; i++) {
        const Module *module = resolver->sampled.items[i];
        program_report(module->program, module->has_lines, profile);
    }
}

ResolvedAddress resolver_answer(const Resolver *resolver, uint32_t module, uint32_t address) {
    return program_resolved(resolver->modules.items[module]->program, address);
}

void resolver_free(Resolver *resolver) {
    wait_for_answers(resolver);
    for (size_t i = 0; i < resolver->sampled.count; i++)
        program_free(resolver->sampled.items[i]->program);
    for (size_t i = 0; i < resolver->modules.count; i++)
        free(resolver->modules.items[i]);
    VECTOR_FREE(&resolver->modules);
    VECTOR_FREE(&resolver->sampled);
    pthread_cond_destroy(&resolver->work);
    pthread_mutex_destroy(&resolver->lock);
    free(resolver);
}
