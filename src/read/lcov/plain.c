/* Each parser takes the start of a line and returns the start of the next, or NULL, with nothing
 * changed, if the line is not in its plain form. The LF that ends the text stops every scan. */
#include "base/limits.h"
#include "read/lcov/tracefile.h"

enum { SMALL_DIGITS = 9, COUNT_DIGITS = 19 }; /* so many cannot pass a limit */

static inline bool skip_byte(const char **at, char byte) {
    return **at == byte && ++*at;
}

static inline bool skip_end(const char **at, char end) {
    return skip_byte(at, end) || (end == '\n' && skip_byte(at, '\r') && skip_byte(at, '\n'));
}

static inline bool skip_tag(const char **at, Str tag) {
#pragma GCC unroll 8
    for (size_t i = 0; i < tag.size; i++)
        if ((*at)[i] != tag.data[i])
            return false;
    *at += tag.size;
    return true;
}

/* One to `most` digits, and then `end`. */
static inline bool take_number(const char **at, ptrdiff_t most, char end, uint64_t *number) {
    const char *start = *at;
    if (!is_digit(*start))
        return false;
    *number = (uint64_t)(*(*at)++ - '0');
    if (skip_byte(at, end))
        return true;
    for (; is_digit(**at); ++*at)
        *number = *number * 10 + (uint64_t)(**at - '0');
    return *at - start <= most && skip_end(at, end);
}

static inline const char *parse_line(const char *at, LineCount *record) {
    uint64_t line, count;
    if (!skip_tag(&at, STR("DA:")) || !take_number(&at, SMALL_DIGITS, ',', &line) ||
        !take_number(&at, COUNT_DIGITS, '\n', &count))
        return NULL;
    *record = (LineCount){.count = count, .line = (uint32_t)line};
    return at;
}

static inline const char *parse_branch(const char *at, BranchCount *record) {
    uint64_t line, block, id, taken = 0;
    if (!skip_tag(&at, STR("BRDA:")) || !take_number(&at, SMALL_DIGITS, ',', &line))
        return NULL;
    uint32_t flags = skip_byte(&at, 'f')   ? BRANCH_FALLTHROUGH | BRANCH_TAGGED_F
                     : skip_byte(&at, 'e') ? BRANCH_EXCEPTION
                                           : 0;
    if (!take_number(&at, SMALL_DIGITS, ',', &block) || !take_number(&at, SMALL_DIGITS, ',', &id))
        return NULL;
    bool evaluated = !skip_byte(&at, '-');
    if (evaluated ? !take_number(&at, COUNT_DIGITS, '\n', &taken) : !skip_end(&at, '\n'))
        return NULL;
    *record = (BranchCount){.taken = taken,
                            .line = (uint32_t)line,
                            .block = (uint32_t)block,
                            .id = (uint32_t)id,
                            .flags = flags | (evaluated ? BRANCH_EVALUATED : 0)};
    return at;
}

/* Whether the rest of the line is just this name. */
static inline bool skip_name(const char **at, const char *end, const Name *name) {
    if (name == NULL || name->size >= (size_t)(end - *at) ||
        memcmp(*at, name->text, name->size) != 0)
        return false;
    const char *after = *at + name->size;
    return skip_end(&after, '\n') && (*at = after);
}

/* Tracefiles of one build list their functions in one order, so the name that followed the last
 * one before is tried first. That saves hashing it, and a search that misses the cache. */
static const Name *take_symbol(Tracefile *file, const char **at, const char *end) {
    const Name *symbol = name_follower(file->last_symbol);
    if (!skip_name(at, end, symbol)) {
        Str rest = str_between(*at, end), text;
        if (!str_next_line(&rest, &text) || text.size == 0 || text.size > LIMIT_NAME_BYTES ||
            is_digit(text.data[0]) || str_trim(text).size != text.size ||
            str_find_byte(text, '\r') != STR_NOT_FOUND)
            return NULL;
        symbol = name_intern(file->reading->names, text);
        name_set_follower(file->last_symbol, symbol);
        *at = rest.data;
    }
    name_prefetch(name_follower(symbol));
    return file->last_symbol = symbol;
}

static const char *parse_function(Tracefile *file, const char *at, const char *end) {
    FunctionCounts *functions = &file->fragment.records.functions;
    FunctionCount function = {0};
    uint64_t number;
    if (skip_tag(&at, STR("FNDA:"))) {
        if (file->next_function == functions->count ||
            !take_number(&at, COUNT_DIGITS, ',', &number) ||
            !skip_name(&at, end, functions->items[file->next_function].symbol))
            return NULL;
        uint64_t *hits = &functions->items[file->next_function++].hits;
        *hits = saturating_add(*hits, number);
        return at;
    }
    if (skip_tag(&at, STR("FN:"))) {
        if (!take_number(&at, SMALL_DIGITS, ',', &number))
            return NULL;
        function.line = (uint32_t)number;
    } else {
        if (!skip_tag(&at, STR("FNA:")) || !take_number(&at, SMALL_DIGITS, ',', &number) ||
            !take_number(&at, COUNT_DIGITS, ',', &function.hits))
            return NULL;
        size_t position = map_get(&file->position_by_index, number);
        if (position == MAP_ABSENT)
            return NULL;
        function.line = file->positions.items[position].first;
        function.end_line = file->positions.items[position].last;
    }
    if ((function.symbol = take_symbol(file, &at, end)) == NULL)
        return NULL;
    VECTOR_PUSH(functions, function);
    return at;
}

/* Parses straight into the vector's spare room, for as long as the records are of one kind. */
#define PARSE_RUN(vector, parse)                                                                   \
    do {                                                                                           \
        VECTOR_RESERVE(vector, (vector)->count + 1);                                               \
        size_t filled = (vector)->count, capacity = (vector)->capacity;                            \
        for (const char *next; filled < capacity && at < end &&                                    \
                               (next = parse(at, &(vector)->items[filled])) != NULL;               \
             filled++)                                                                             \
            at = next;                                                                             \
        count += filled - (vector)->count;                                                         \
        (vector)->count = filled;                                                                  \
    } while (0)

size_t tracefile_read_plain(Tracefile *file, Str *lines) {
    Records *records = &file->fragment.records;
    const char *at = lines->data, *end = at + lines->size;
    size_t count = 0;
    for (const char *before = NULL, *after; at != before && at < end;) {
        before = at;
        if (*at == 'D') {
            PARSE_RUN(&records->lines, parse_line);
        } else if (*at == 'B') {
            PARSE_RUN(&records->branches, parse_branch);
        } else if ((after = parse_function(file, at, end)) != NULL) {
            at = after;
            count++;
        }
    }
    *lines = str_between(at, end);
    return count;
}
