#include "read/registry.h"

#include "read/formats.h"

/* The first that recognises an input gets it, so magic numbers come first and loose text last. */
static const InputFormat *const formats[] = {
    &gcno_format,
    &perf_data_format,
    &llvm_profile_data_format,
    &test_data_format,
    &armnn_format,
    &covlap_json_format,
    &llvm_export_format,
    &gcov_json_format,
    &jacoco_format,
    &cobertura_format,
    &go_cover_format,
    &gcov_text_format,
    &gcov_intermediate_format,
    &lcov_format,
    &perf_stat_format,
    &perf_script_format,
    &llvm_sample_format,
    &llvm_proftext_format,
    &pprof_format,
    &folded_format,
};

const InputFormat *input_format_at(size_t index) {
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}

const InputFormat *input_format_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (str_equal_ignoring_case(name, str_from(formats[i]->name)))
            return formats[i];
    return NULL;
}

const InputFormat *input_format_of(Str head) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognise(head))
            return formats[i];
    return NULL;
}

bool input_suffix_is_searched(Str path) {
    enum { SHORTEST_ENDING = 3 }; /* most files of a tree end in .c, .h, .o, .s or .d */
    str_strip_suffix(&path, STR(".gz"));
    Str stem, ending;
    if (!str_cut_last(path, '.', &stem, &ending) || ending.size < SHORTEST_ENDING)
        return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (Str suffix, rest = str_from(formats[i]->suffixes);
             str_next_field(&rest, ' ', &suffix);)
            if (path.size >= suffix.size && suffix.size > 0 &&
                (path.data[path.size - 1] | 0x20) == suffix.data[suffix.size - 1] &&
                str_equal_ignoring_case(str_drop(path, path.size - suffix.size), suffix))
                return true;
    return false;
}

void input_formats_list_names(Buffer *out) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_format(out, "%s%s", i > 0 ? ", " : "", formats[i]->name);
}

void input_formats_list_suffixes(Buffer *out) {
    Buffer list = {0}, word = {0};
    buffer_add_byte(&list, ' ');
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (Str suffix, rest = str_from(formats[i]->suffixes);
             str_next_field(&rest, ' ', &suffix);) {
            word.size = 0;
            buffer_format(&word, " %.*s ", STR_SHOWN(suffix));
            if (!str_contains(buffer_str(&list), buffer_str(&word)))
                buffer_add(&list, str_drop(buffer_str(&word), 1));
        }
    }
    buffer_add(out, str_trim(buffer_str(&list)));
    buffer_free(&list);
    buffer_free(&word);
}
