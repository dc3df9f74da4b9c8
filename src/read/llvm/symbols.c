/* A mapping knows a function only by the MD5 of its name, so every name has to be inflated and
 * hashed. Programs share most of their chunks, and each is done once. Half of a C++ program's names
 * are the standard library's, which are hashed only if some function is still without a name. */
#include <stdatomic.h>

#include "base/limits.h"
#include "base/parallel.h"
#include "read/llvm/catalogue.h"
#include "read/llvm/names.h"

typedef struct {
    NameChunk chunk;
    const LlvmProgram *program;
    bool has_standard;
} ProgramChunk;

typedef struct {
    NamePool *names;
    VECTOR(ProgramChunk) chunks;
    Map slots; /* by reference */
    _Atomic(const Name *) *symbols;
    Buffer *buffers;
    bool wants_standard; /* in the second round */
} Namer;

static bool list_chunks(Namer *namer, const LlvmProgram *program, Str names, Map *seen,
                        Error *error) {
    Bytes bytes = {.rest = names};
    for (NameChunk chunk; chunk_next(&bytes, &chunk);)
        if (map_index(seen, str_hash(chunk.stored), namer->chunks.count) == namer->chunks.count)
            VECTOR_PUSH(&namer->chunks, (ProgramChunk){chunk, program, false});
    return !bytes.overrun ||
           llvm_program_damaged(program, bytes.rest.data, "the names are cut short", error);
}

static void offer_name(Namer *namer, Str name) {
    size_t slot =
        name.size > LIMIT_NAME_BYTES ? MAP_ABSENT : map_get(&namer->slots, name_reference(name));
    if (slot != MAP_ABSENT && !atomic_load(&namer->symbols[slot]))
        atomic_store(&namer->symbols[slot], name_intern(namer->names, name));
}

static bool is_standard(Str name) {
    return str_starts_with(name, STR("_ZNSt")) || str_starts_with(name, STR("_ZSt")) ||
           str_starts_with(name, STR("_ZNKSt")) || str_starts_with(name, STR("_ZN9__gnu_cxx"));
}

static bool read_chunk(void *context, size_t index, unsigned worker, Error *error) {
    Namer *namer = context;
    ProgramChunk *item = &namer->chunks.items[index];
    Str text;
    if (namer->wants_standard && !item->has_standard)
        return true;
    if (!chunk_inflate(item->chunk, &namer->buffers[worker], &text))
        return llvm_program_damaged(item->program, item->chunk.stored.data,
                                    "the names cannot be inflated", error);
    for (Str name; str_next_field(&text, NAME_SEPARATOR, &name);) {
        bool standard = is_standard(name);
        item->has_standard |= standard;
        if (standard == namer->wants_standard)
            offer_name(namer, name);
    }
    return true;
}

static bool lacks_name(const Namer *namer) {
    for (size_t i = 0; i < namer->slots.count; i++)
        if (!namer->symbols[i])
            return true;
    return false;
}

static int largest_first(const void *a, const void *b) {
    return ORDER_OF(((const ProgramChunk *)b)->chunk.stored.size,
                    ((const ProgramChunk *)a)->chunk.stored.size);
}

bool catalogue_name(Catalogue *catalogue, const LlvmPrograms *programs, const Reading *reading,
                    Error *error) {
    Workers workers = {.jobs = reading->jobs};
    Namer namer = {.names = reading->names,
                   .buffers = allocate_zeroed(workers.jobs, sizeof(Buffer))};
    VECTOR_EACH (const SharedFunction, shared, &catalogue->functions)
        if (!shared->mapped->in_system || reading->options->system_headers)
            map_index(&namer.slots, shared->mapped->name, namer.slots.count);
    namer.symbols = allocate_zeroed(namer.slots.count, sizeof *namer.symbols);
    Map seen = {0};
    bool ok = true;
    VECTOR_EACH (const LlvmProgram, program, programs)
        ok = ok && list_chunks(&namer, program, program->names, &seen, error) &&
             list_chunks(&namer, program, program->unloaded_names, &seen, error);
    VECTOR_SORT(&namer.chunks, largest_first);
    ok = ok && parallel_for(workers, NULL, namer.chunks.count, read_chunk, &namer, error);
    namer.wants_standard = true;
    ok = ok && (!lacks_name(&namer) ||
                parallel_for(workers, NULL, namer.chunks.count, read_chunk, &namer, error));
    VECTOR_EACH (SharedFunction, shared, &catalogue->functions) {
        size_t slot = map_get(&namer.slots, shared->mapped->name);
        shared->symbol = slot == MAP_ABSENT ? NULL : namer.symbols[slot];
        if (slot != MAP_ABSENT && !shared->symbol)
            notices_add(reading->notices, &unusable_name_notice, 1, "%s",
                        shared->mapped->program->path->text);
    }
    for (unsigned i = 0; i < workers.jobs; i++)
        buffer_free(&namer.buffers[i]);
    free(namer.buffers);
    free(namer.symbols);
    map_free(&seen);
    map_free(&namer.slots);
    VECTOR_FREE(&namer.chunks);
    return ok;
}
