#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/vector.h"

void out_of_memory(void) {
    fputs("covlap: out of memory\n", stderr);
    abort();
}

/* By default glibc asks the kernel for 128 KiB at a time and gives large blocks back at once. Each
 * such call stops the other threads' page faults. */
void memory_prefer_speed(void) {
#ifdef M_TOP_PAD
    mallopt(M_TOP_PAD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

/* glibc gives a thread 64 MiB of address space at a time, and its next blocks follow this one.
 * Elsewhere the advice does no good and no harm. A short run stays in the part before it. */
void memory_ask_huge_pages(void) {
    enum { HUGE_PAGE = 2 << 20, PROBE_BYTES = 256 << 10, ADVISED_BYTES = 60 << 20 };
    char *probe = allocate(PROBE_BYTES, 1);
    madvise(probe + (HUGE_PAGE - (uintptr_t)probe % HUGE_PAGE), ADVISED_BYTES, MADV_HUGEPAGE);
    free(probe);
}

void memory_give_back(void) {
#ifdef M_TOP_PAD
    enum { WORTHWHILE_KIB = 256 << 10 }; /* below this, faulting it in again costs more */
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss > WORTHWHILE_KIB)
        malloc_trim(0);
#endif
}

static void *checked(void *block) {
    if (block == NULL)
        out_of_memory();
    return block;
}

void *allocate(size_t count, size_t size) {
    return reallocate(NULL, count, size);
}

void *allocate_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size ? size : 1));
}

/* A small block may come from another thread's heap, by way of glibc's cache of freed ones. realloc
 * would keep it there however far it grows, and wait for that heap's lock each time. */
void *reallocate(void *block, size_t count, size_t size) {
    enum { LARGEST_CACHED = 1032 };
    size_t bytes, old_bytes = block ? malloc_usable_size(block) : 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        out_of_memory();
    if (block == NULL || old_bytes > LARGEST_CACHED || bytes <= old_bytes)
        return checked(realloc(block, bytes ? bytes : 1));
    void *larger = memcpy(checked(malloc(bytes)), block, old_bytes);
    free(block);
    return larger;
}

void *duplicate(const void *items, size_t count, size_t size) {
    void *copy = allocate(count, size);
    return count > 0 ? memcpy(copy, items, count * size) : copy;
}

void *vector_grown(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t doubled = *capacity < 4 ? 4 : *capacity * 2;
    *capacity = needed > doubled ? needed : doubled;
    return reallocate(items, *capacity, item_size);
}

void *vector_zeroed(void *items, size_t *capacity, size_t count, size_t item_size) {
    if (items == NULL || count > *capacity)
        items = vector_grown(items, capacity, count, item_size);
    return memset(items, 0, count * item_size);
}
