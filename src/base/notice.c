#include "base/notice.h"

#include <pthread.h>

#include "base/buffer.h"
#include "base/number.h"

struct Notices {
    pthread_mutex_t lock;
    NoticeList list;
    TextList allowed;
};

Notices *notices_new(void) {
    Notices *notices = allocate_zeroed(1, sizeof *notices);
    pthread_mutex_init(&notices->lock, NULL);
    return notices;
}

Notices *notices_new_like(const Notices *other) {
    Notices *notices = notices_new();
    for (size_t i = 0; i < other->allowed.count; i++)
        notices_allow(notices, other->allowed.items[i]);
    return notices;
}

static void clear(Notices *notices) {
    VECTOR_EACH (Notice, notice, &notices->list)
        for (size_t i = 0; i < notice->example_count; i++)
            free(notice->examples[i]);
    VECTOR_FREE(&notices->list);
}

void notices_free(Notices *notices) {
    if (notices != NULL) {
        clear(notices);
        VECTOR_FREE(&notices->allowed);
        pthread_mutex_destroy(&notices->lock);
        free(notices);
    }
}

static Notice *group_of(NoticeList *list, const NoticeKind *kind) {
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at].kind->id, kind->id) < 0)
        at++;
    if (at == list->count || strcmp(list->items[at].kind->id, kind->id) != 0) {
        VECTOR_RESERVE(list, list->count + 1);
        memmove(&list->items[at + 1], &list->items[at], (list->count++ - at) * sizeof(Notice));
        list->items[at] = (Notice){.kind = kind};
    }
    return &list->items[at];
}

static void add_example(Notice *notice, const char *example) {
    size_t at = 0;
    while (at < notice->example_count && strcmp(notice->examples[at], example) < 0)
        at++;
    if (at == NOTICE_EXAMPLES ||
        (at < notice->example_count && strcmp(notice->examples[at], example) == 0))
        return;
    if (notice->example_count == NOTICE_EXAMPLES)
        free(notice->examples[--notice->example_count]);
    memmove(&notice->examples[at + 1], &notice->examples[at],
            (notice->example_count++ - at) * sizeof(char *));
    notice->examples[at] = str_duplicate(str_from(example));
}

void notices_allow(Notices *notices, const char *id) {
    VECTOR_PUSH(&notices->allowed, id);
}

bool notices_allowed(const Notices *notices, const NoticeKind *kind) {
    for (size_t i = 0; i < notices->allowed.count; i++)
        if (strcmp(notices->allowed.items[i], kind->id) == 0)
            return true;
    return false;
}

static void add(Notices *notices, const NoticeKind *kind, size_t count, const char *example) {
    if (notices_allowed(notices, kind))
        return;
    pthread_mutex_lock(&notices->lock);
    Notice *notice = group_of(&notices->list, kind);
    notice->count = saturating_add(notice->count, count);
    add_example(notice, example);
    pthread_mutex_unlock(&notices->lock);
}

void notices_add(Notices *notices, const NoticeKind *kind, size_t count, const char *example, ...) {
    if (count == 0)
        return;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, example);
    buffer_vformat(&text, example, arguments);
    va_end(arguments);
    add(notices, kind, count, buffer_text(&text));
    buffer_free(&text);
}

void notices_absorb(Notices *into, Notices *from) {
    VECTOR_EACH (const Notice, notice, &from->list)
        for (size_t i = 0; i < notice->example_count; i++)
            add(into, notice->kind, i == 0 ? notice->count : 0, notice->examples[i]);
    clear(from);
}

void notices_absorb_baseline(Notices *into, Notices *from) {
    VECTOR_EACH (const Notice, notice, &from->list) {
        Notice *sum = group_of(&into->list, notice->kind);
        sum->count = saturating_add(sum->count, notice->count);
        sum->baseline_count = saturating_add(sum->baseline_count, notice->count);
        for (size_t i = 0; i < notice->example_count; i++) {
            Buffer example = {0};
            buffer_format(&example, "in the baseline: %s", notice->examples[i]);
            add_example(sum, buffer_text(&example));
            buffer_free(&example);
        }
    }
    clear(from);
}

const NoticeList *notices_list(const Notices *notices) {
    return &notices->list;
}
