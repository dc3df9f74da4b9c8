#include "emit/site/bundle.h"

#include <pthread.h>

#include "base/path.h"
#include "base/vector.h"

typedef struct {
    Str id, markup; /* owned */
} BundledPage;

static const Field page_fields[] = {
    FIELD(BundledPage, id, FIELD_TEXT),
    FIELD(BundledPage, markup, FIELD_TEXT),
};
static const Shape page_shape = SHAPE(BundledPage, page_fields);

struct Bundle {
    pthread_mutex_t lock;
    VECTOR(BundledPage) pages;
};

Bundle *bundle_new(void) {
    Bundle *bundle = allocate_zeroed(1, sizeof *bundle);
    pthread_mutex_init(&bundle->lock, NULL);
    return bundle;
}

void bundle_free(Bundle *bundle) {
    VECTOR_EACH (BundledPage, page, &bundle->pages) {
        free((void *)page->id.data);
        free((void *)page->markup.data);
    }
    VECTOR_FREE(&bundle->pages);
    pthread_mutex_destroy(&bundle->lock);
    free(bundle);
}

static Str page_id(Str url) {
    str_strip_suffix(&url, STR(".html"));
    return url;
}

typedef struct {
    Str id;
    Buffer out, target;
} Rewriter;

static void add_link(Rewriter *rewriter, Str url) {
    Str page = url, fragment = STR(""), id = rewriter->id;
    str_cut(url, '#', &page, &fragment);
    if (page.size > 0) {
        if (!str_ends_with(page, STR(".html")) || page.data[0] == '/' ||
            str_contains(page, STR(":"))) {
            buffer_add(&rewriter->out, url);
            return;
        }
        id = page_id(path_normalise(&rewriter->target, path_folder(rewriter->id), page));
    }
    buffer_add_byte(&rewriter->out, '#');
    buffer_add(&rewriter->out, id);
    if (fragment.size > 0)
        buffer_add_byte(&rewriter->out, ':');
    buffer_add(&rewriter->out, fragment);
}

static void add_attribute_value(Rewriter *rewriter, Str before, Str value) {
    if (str_ends_with(before, STR("href="))) {
        add_link(rewriter, value);
        return;
    }
    bool is_id = str_strip_suffix(&before, STR("id=")) && before.size > 0 &&
                 is_space(before.data[before.size - 1]);
    if (is_id) {
        buffer_add(&rewriter->out, rewriter->id);
        buffer_add_byte(&rewriter->out, ':');
    }
    buffer_add(&rewriter->out, value);
}

/* Text never holds a bare "<", nor a value a bare quote, so tags can be found without parsing. */
static void rewrite(Rewriter *rewriter, Str markup) {
    size_t copied = 0;
    bool in_tag = false;
    for (size_t at = 0; at < markup.size; at++) {
        char c = markup.data[at];
        in_tag = c == '<' || (in_tag && c != '>');
        if (c != '"' || !in_tag)
            continue;
        Str rest = str_drop(markup, at + 1);
        Str value = str_take(rest, str_find_byte(rest, '"'));
        buffer_add(&rewriter->out, str_drop(str_take(markup, at + 1), copied));
        add_attribute_value(rewriter, str_take(markup, at), value);
        copied = at = at + 1 + value.size;
    }
    buffer_add(&rewriter->out, str_drop(markup, copied));
}

void bundle_add(Bundle *bundle, Str url, Str markup) {
    Rewriter rewriter = {.id = page_id(url)};
    buffer_reserve(&rewriter.out, 2 * markup.size); /* what is not touched costs nothing */
    rewrite(&rewriter, markup);
    buffer_free(&rewriter.target);
    BundledPage page = {{str_duplicate(rewriter.id), rewriter.id.size},
                        {reallocate(rewriter.out.data, rewriter.out.size, 1), rewriter.out.size}};
    pthread_mutex_lock(&bundle->lock);
    VECTOR_PUSH(&bundle->pages, page);
    pthread_mutex_unlock(&bundle->lock);
}

static int compare_pages(const void *a, const void *b) {
    return str_compare(((const BundledPage *)a)->id, ((const BundledPage *)b)->id);
}

Structs bundle_pages(Bundle *bundle, Str front) {
    VECTOR_SORT(&bundle->pages, compare_pages);
    BundledPage *pages = bundle->pages.items;
    for (size_t i = 0; i < bundle->pages.count; i++) {
        if (str_equal(pages[i].id, page_id(front))) {
            BundledPage first = pages[i];
            memmove(pages + 1, pages, i * sizeof *pages);
            pages[0] = first;
        }
    }
    return (Structs){&page_shape, pages, bundle->pages.count};
}
