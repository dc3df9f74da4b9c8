#include "emit/ordered_output.h"

#include <pthread.h>

#include "base/output.h"

enum { SLOTS_PER_JOB = 2 };

typedef struct {
    Buffer bytes;
    bool ready;
} Slot;

/* Piece i is rendered into slot i % slot_count. Whichever thread finds the next piece ready and
 * nobody writing writes it, so a thread waits only when it is a whole ring ahead. */
typedef struct {
    Output *output;
    PieceRenderer *render;
    const void *context;
    Slot *slots;
    size_t slot_count;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t written;
    bool writing, failed;
} Ring;

/* Called with the lock held. False if this thread's write failed. */
static bool write_ready_pieces(Ring *ring, Error *error) {
    for (Slot *slot; !ring->writing && !ring->failed &&
                     (slot = &ring->slots[ring->written % ring->slot_count])->ready;) {
        ring->writing = true;
        pthread_mutex_unlock(&ring->lock);
        bool ok = output_write(ring->output, buffer_str(&slot->bytes), error);
        pthread_mutex_lock(&ring->lock);
        ring->writing = slot->ready = false;
        ring->failed = !ok;
        ring->written++;
        pthread_cond_broadcast(&ring->advanced);
        if (!ok)
            return false;
    }
    return true;
}

static bool render_piece(void *context, size_t piece, unsigned worker, Error *error) {
    (void)worker;
    Ring *ring = context;
    pthread_mutex_lock(&ring->lock);
    while (piece >= ring->written + ring->slot_count && !ring->failed)
        pthread_cond_wait(&ring->advanced, &ring->lock);
    bool abandoned = ring->failed;
    pthread_mutex_unlock(&ring->lock);
    if (abandoned)
        return true;
    Slot *slot = &ring->slots[piece % ring->slot_count];
    Buffer bytes = {slot->bytes.data, 0, slot->bytes.capacity}; /* local: slots share cache lines */
    ring->render(&bytes, ring->context, piece);
    pthread_mutex_lock(&ring->lock);
    *slot = (Slot){bytes, true};
    bool ok = write_ready_pieces(ring, error);
    pthread_mutex_unlock(&ring->lock);
    return ok;
}

bool ordered_output_write(const char *path, Workers workers, size_t pieces, PieceRenderer *render,
                          const void *context, Error *error) {
    Ring ring = {.output = output_open(path, error),
                 .render = render,
                 .context = context,
                 .slot_count = workers.jobs > 1 ? (size_t)workers.jobs * SLOTS_PER_JOB : 1,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .advanced = PTHREAD_COND_INITIALIZER};
    if (ring.output == NULL)
        return false;
    ring.slots = allocate_zeroed(ring.slot_count, sizeof(Slot));
    bool ok = parallel_for(workers, NULL, pieces, render_piece, &ring, error);
    for (size_t i = 0; i < ring.slot_count; i++)
        buffer_free(&ring.slots[i].bytes);
    free(ring.slots);
    pthread_mutex_destroy(&ring.lock);
    pthread_cond_destroy(&ring.advanced);
    return output_close(ring.output, ok, error);
}
