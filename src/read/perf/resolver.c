#include "read/perf/resolver.h"

#include <pthread.h>

typedef VECTOR(SampledAddress) Addresses;

typedef struct {
    const Name *name;
    Program *program; /* belongs to whoever has made the module busy */
    uint32_t asked;
    bool has_lines; /* of the input's own */
    Addresses waiting;
    bool busy;
} Module;

struct Resolver {
    const Reading *reading;
    const ProgramHints *hints;
    Map module_by_name;
    VECTOR(pthread_t) threads;
    pthread_mutex_t lock; /* over the rest, and each module's last two members */
    pthread_cond_t work;
    VECTOR(Module *) modules;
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
    for (size_t i = 0; i < resolver->modules.count; i++) {
        Module *module = resolver->modules.items[i];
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

static void add_module(Resolver *resolver, const Name *name) {
    Module module = {.name = name,
                     .program = program_new(resolver->reading, resolver->hints, name)};
    VECTOR_PUSH(&resolver->modules, duplicate(&module, 1, sizeof module));
    unsigned jobs = resolver->reading->options->line_jobs;
    pthread_t thread;
    if (jobs > 1 && resolver->threads.count < jobs &&
        pthread_create(&thread, NULL, work, resolver) == 0)
        VECTOR_PUSH(&resolver->threads, thread);
}

Ticket resolver_ask(Resolver *resolver, const Name *name, SampledAddress address, bool has_line) {
    pthread_mutex_lock(&resolver->lock);
    size_t index = map_index(&resolver->module_by_name, name_key(name), resolver->modules.count);
    if (index == resolver->modules.count)
        add_module(resolver, name);
    Module *module = resolver->modules.items[index];
    VECTOR_PUSH(&module->waiting, address);
    if (!module->busy && module->waiting.count == 1)
        pthread_cond_signal(&resolver->work);
    pthread_mutex_unlock(&resolver->lock);
    module->has_lines |= has_line;
    return (Ticket){(uint32_t)index, module->asked++};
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
    for (size_t i = 0; i < resolver->modules.count; i++) {
        const Module *module = resolver->modules.items[i];
        NoLines reason;
        if (module->has_lines)
            continue;
        program_notice_other_builds(module->program);
        if (!program_has_lines(module->program, &reason))
            VECTOR_PUSH(&profile->lineless, (LinelessModule){module->name, reason});
    }
}

const DebugFrame *resolver_answer(const Resolver *resolver, Ticket ticket, size_t *count) {
    return program_frames(resolver->modules.items[ticket.module]->program, ticket.address, count);
}

void resolver_free(Resolver *resolver) {
    wait_for_answers(resolver);
    for (size_t i = 0; i < resolver->modules.count; i++) {
        program_free(resolver->modules.items[i]->program);
        free(resolver->modules.items[i]);
    }
    VECTOR_FREE(&resolver->modules);
    map_free(&resolver->module_by_name);
    pthread_cond_destroy(&resolver->work);
    pthread_mutex_destroy(&resolver->lock);
    free(resolver);
}
