#include "base/name.h"
#include "support.h"

Test(name, long_names_leave_earlier_ones_whole) {
    enum { COUNT = 23 }; /* the last has 4 MiB, more than a slab */
    NamePool *pool = name_pool_new();
    const Name *names[COUNT];
    Buffer text = {0};
    for (size_t i = 0; i < COUNT; i++) {
        text.size = 0;
        buffer_add_repeated(&text, (char)('a' + i), (size_t)1 << i);
        names[i] = name_intern(pool, buffer_str(&text));
    }
    for (size_t i = 0; i < COUNT; i++) {
        cr_expect_eq(strlen(names[i]->text), (size_t)1 << i);
        cr_expect_eq(str_count_byte(name_str(names[i]), (char)('a' + i)), (size_t)1 << i);
        cr_expect_null(name_follower(names[i]));
        cr_expect_eq(name_find(pool, name_str(names[i])), names[i]);
    }
    buffer_free(&text);
    name_pool_free(pool);
}
