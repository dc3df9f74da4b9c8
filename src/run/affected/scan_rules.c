/* The compiler's lists of what it read for each object: as rules for make, or in Ninja's log. */
#include "base/bytes.h"
#include "base/file.h"
#include "base/path.h"
#include "run/affected/scan.h"

typedef VECTOR(Str) Words;

/* The target, and then its files. Relative ones start in the folder where the compiler ran, which
 * lies above the rules or is the root. */
static void add_rule(Scanning *scanning, const Words *words, bool is_library) {
    if (words->count < 2)
        return;
    Buffer path = {0};
    Str folder = path_folder(str_from(scanning->path));
    Str probe = words->items[path_is_absolute(words->items[1]) ? 0 : 1];
    while (folder.size > 1 && !is_regular_file(path_normalise(&path, folder, probe).data))
        folder = path_folder(folder);
    folder = folder.size > 1 ? folder : scanning->ids.places->root;
    FileIds *links = &scanning->entry->links;
    size_t start = links->count;
    VECTOR_APPEND(links, ((FileId[RULE_FILES]){0}), (size_t)RULE_FILES);
    for (size_t i = 0; i < words->count; i++) {
        Str file = path_normalise(&path, folder, words->items[i]);
        if (i > 1 && is_system_header(file))
            continue;
        FileId id = file_id_of(&scanning->ids, file);
        if (i <= 1 && !(i == 1 && is_library))
            links->items[start + RULE_TARGET + i] = id;
        if (i > 0)
            VECTOR_PUSH(links, id);
    }
    links->items[start + RULE_LENGTH] = links->count - start;
    buffer_free(&path);
}

/* Takes the next word of a rule, without its escapes. False at the end of the rule. */
static bool next_word(Str *rest, Buffer *word) {
    word->size = 0;
    for (; rest->size > 0 && rest->data[0] != '\n'; *rest = str_drop(*rest, 1)) {
        Str pair = str_take(*rest, 2);
        bool joins = str_equal(pair, STR("\\\n"));
        bool escaped = str_equal(pair, STR("\\ ")) || str_equal(pair, STR("\\#")) ||
                       str_equal(pair, STR("$$"));
        if ((joins || is_space(rest->data[0])) && word->size > 0)
            return true;
        *rest = str_drop(*rest, joins || escaped);
        if (escaped || !is_space(rest->data[0]))
            buffer_add_byte(word, rest->data[0]);
    }
    return word->size > 0;
}

/* The first rule has it all. rustc repeats it for each output, its own file first. */
static void read_make_rules(Scanning *scanning, Str bytes) {
    bool is_library = str_contains(bytes, STR(".rs")) &&
                      (str_contains(bytes, STR(".rlib:")) || str_contains(bytes, STR(".rmeta:")) ||
                       str_contains(bytes, STR(".so:")) || str_contains(bytes, STR(".a:")));
    Words words = {0};
    Buffer word = {0};
    bool in_targets = true;
    while (next_word(&bytes, &word)) {
        Str text = arena_copy(&scanning->arena, buffer_str(&word));
        bool ends_targets = in_targets && str_strip_suffix(&text, STR(":"));
        if (words.count == 0 || !in_targets)
            VECTOR_PUSH(&words, text);
        in_targets &= !ends_targets;
    }
    add_rule(scanning, &words, is_library);
    VECTOR_FREE(&words);
    buffer_free(&word);
}

/* Each record is a size and then a path with a checksum, or with the top bit set the number of a
 * target, a time and the numbers of its files. A later record replaces an earlier one. */
static void read_ninja_log(Scanning *scanning, Bytes bytes) {
    enum { WORD = 4, TIME_BYTES = 8 };
    const uint64_t is_rule = UINT64_C(1) << 31;
    Words paths = {0}, rules = {0}, words = {0};
    while (bytes.rest.size > 0) {
        uint64_t size = bytes_number(&bytes, WORD);
        Str record = bytes_take(&bytes, size & ~is_rule, 1);
        uint64_t target = bytes_number(&(Bytes){.rest = record}, WORD);
        if (size & is_rule && target < rules.count) {
            rules.items[target] = str_drop(record, WORD + TIME_BYTES);
        } else if (!(size & is_rule) && record.size >= WORD) {
            record.size -= WORD;
            VECTOR_PUSH(&paths, str_take(record, str_find_byte(record, '\0')));
            VECTOR_PUSH(&rules, (Str){0});
        }
    }
    for (size_t i = 0; i < rules.count; i++) {
        words.count = 0;
        VECTOR_PUSH(&words, paths.items[i]);
        for (Bytes files = {.rest = rules.items[i]}; files.rest.size > 0;) {
            uint64_t file = bytes_number(&files, WORD);
            if (file < paths.count)
                VECTOR_PUSH(&words, paths.items[file]);
        }
        add_rule(scanning, &words, words.count > 1 && str_ends_with(words.items[1], STR(".rs")));
    }
    VECTOR_FREE(&paths);
    VECTOR_FREE(&rules);
    VECTOR_FREE(&words);
}

void scan_rules(Scanning *scanning, Str bytes) {
    if (str_strip_prefix(&bytes, STR("# ninjadeps\n\4\0\0\0")))
        read_ninja_log(scanning, (Bytes){.rest = bytes});
    else if (!str_starts_with(bytes, STR("#")))
        read_make_rules(scanning, bytes);
}
