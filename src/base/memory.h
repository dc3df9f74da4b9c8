/* Allocation that succeeds, or says "out of memory" and aborts. Release with free(). */
#ifndef COVLAP_BASE_MEMORY_H
#define COVLAP_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Never NULL, even for a count of 0. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *allocate_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *duplicate(const void *items, size_t count, size_t size);

/* Sets the allocator up for a short run that grows fast. Call it before any thread starts. */
void memory_prefer_speed(void);
/* For what this thread allocates next. Page faults otherwise take a tenth of a report's time. */
void memory_ask_huge_pages(void);
/* After a step has freed many small blocks, which the large ones of the next could not reuse. */
void memory_give_back(void);

/* For a library's allocation that returned NULL. */
_Noreturn void out_of_memory(void);

/* Whether to free large data just before the process ends. That takes milliseconds, and only a leak
 * checker gains by it. */
#ifdef __has_feature
#define FREE_BEFORE_EXIT __has_feature(address_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define FREE_BEFORE_EXIT 1
#else
#define FREE_BEFORE_EXIT 0
#endif

#endif
