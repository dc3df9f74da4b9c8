/* Most names are seen many times, so a look-up takes no lock: slots are only ever filled, and a
 * table that was outgrown stays readable in the pool's slabs. */
#include "base/name.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/number.h"

enum {
    SHARD_BITS = 5,
    FIRST_CAPACITY = 16,
    FIRST_SLAB_BYTES = 32 << 10,
    LARGEST_SLAB_BYTES = 2 << 20
};

typedef struct {
    _Atomic(const Name *) name; /* stored last, which publishes `hash` */
    uint64_t hash;
} Slot;

typedef struct {
    size_t capacity;
    Slot slots[];
} SlotTable;

typedef struct {
    pthread_mutex_t lock;
    size_t count;
} Shard;

/* All shards take from one slab, so names lie in the order in which they are met again. */
typedef struct Slab {
    struct Slab *older;
    size_t size; /* with this header, as is `used` */
    atomic_size_t used;
} Slab;

struct NamePool {
    _Atomic(SlotTable *) tables[1 << SHARD_BITS]; /* apart from the shards, which writers dirty */
    Shard shards[1 << SHARD_BITS];
    _Atomic(Slab *) slab;
};

static Slab *new_slab(Slab *older, size_t size) {
    Slab *slab = allocate(size, 1);
    *slab = (Slab){older, size, sizeof *slab};
    return slab;
}

static void *take_bytes(NamePool *pool, size_t size) {
    size = (size + _Alignof(Slab) - 1) & ~(_Alignof(Slab) - 1);
    for (;;) {
        Slab *slab = atomic_load(&pool->slab);
        size_t start = atomic_fetch_add(&slab->used, size);
        if (start + size <= slab->size)
            return (char *)slab + start;
        size_t usual = LESSER(2 * slab->size, (size_t)LARGEST_SLAB_BYTES);
        Slab *next = new_slab(slab, GREATER(usual, sizeof *slab + size));
        if (!atomic_compare_exchange_strong(&pool->slab, &slab, next))
            free(next);
    }
}

static SlotTable *new_table(NamePool *pool, size_t capacity) {
    size_t size = sizeof(SlotTable) + capacity * sizeof(Slot);
    SlotTable *table = memset(take_bytes(pool, size), 0, size);
    table->capacity = capacity;
    return table;
}

NamePool *name_pool_new(void) {
    NamePool *pool = allocate_zeroed(1, sizeof *pool);
    atomic_init(&pool->slab, new_slab(NULL, FIRST_SLAB_BYTES));
    for (size_t i = 0; i < COUNT_OF(pool->shards); i++) {
        pthread_mutex_init(&pool->shards[i].lock, NULL);
        atomic_init(&pool->tables[i], new_table(pool, FIRST_CAPACITY));
    }
    return pool;
}

void name_pool_free(NamePool *pool) {
    if (pool == NULL)
        return;
    for (size_t i = 0; i < COUNT_OF(pool->shards); i++)
        pthread_mutex_destroy(&pool->shards[i].lock);
    for (Slab *slab = atomic_load(&pool->slab), *older; slab != NULL; slab = older) {
        older = slab->older;
        free(slab);
    }
    free(pool);
}

static size_t shard_of(uint64_t hash) {
    return (size_t)(hash >> (64 - SHARD_BITS));
}

static const Name *look_up(NamePool *pool, Str text, uint64_t hash) {
    SlotTable *table = atomic_load_explicit(&pool->tables[shard_of(hash)], memory_order_acquire);
    for (size_t at = (size_t)hash;; at++) {
        Slot *slot = &table->slots[at & (table->capacity - 1)];
        const Name *name = atomic_load_explicit(&slot->name, memory_order_acquire);
        if (name == NULL || (slot->hash == hash && str_equal(name_str(name), text)))
            return name;
    }
}

static void place(SlotTable *table, const Name *name, uint64_t hash) {
    for (size_t at = (size_t)hash;; at++) {
        Slot *slot = &table->slots[at & (table->capacity - 1)];
        if (atomic_load_explicit(&slot->name, memory_order_relaxed) == NULL) {
            slot->hash = hash;
            atomic_store_explicit(&slot->name, name, memory_order_release);
            return;
        }
    }
}

static const Name *insert(NamePool *pool, Str text, uint64_t hash) {
    Shard *shard = &pool->shards[shard_of(hash)];
    SlotTable *table = atomic_load(&pool->tables[shard_of(hash)]);
    if (++shard->count * 2 > table->capacity) {
        SlotTable *larger = new_table(pool, table->capacity * 2);
        for (size_t i = 0; i < table->capacity; i++) {
            const Name *old = atomic_load(&table->slots[i].name);
            if (old != NULL)
                place(larger, old, table->slots[i].hash);
        }
        atomic_store(&pool->tables[shard_of(hash)], larger);
        table = larger;
    }
    Name *name = take_bytes(pool, sizeof *name + text.size + 1);
    name->size = text.size;
    atomic_init(&name->follower, NULL);
    name->text[text.size] = '\0';
    if (text.size > 0)
        memcpy(name->text, text.data, text.size);
    place(table, name, hash);
    return name;
}

const Name *name_intern(NamePool *pool, Str text) {
    uint64_t hash = str_hash(text);
    const Name *name = look_up(pool, text, hash);
    if (name != NULL)
        return name;
    pthread_mutex_t *lock = &pool->shards[shard_of(hash)].lock;
    pthread_mutex_lock(lock);
    name = look_up(pool, text, hash);
    if (name == NULL)
        name = insert(pool, text, hash);
    pthread_mutex_unlock(lock);
    return name;
}

void name_pool_prefetch(NamePool *pool, Str text) {
    uint64_t hash = str_hash(text);
    SlotTable *table = atomic_load_explicit(&pool->tables[shard_of(hash)], memory_order_acquire);
    __builtin_prefetch(&table->slots[hash & (table->capacity - 1)]);
}

const Name *name_find(NamePool *pool, Str text) {
    return look_up(pool, text, str_hash(text));
}
