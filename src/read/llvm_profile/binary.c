/* LLVM's binary profiles: .profraw, .profdata and sample profiles. Their layout changes with LLVM's
 * version, so llvm-profdata turns them into text. */
#include "read/formats.h"
#include "read/llvm_coverage.h"
#include "read/tool_output.h"

static bool is_instrumented(Str head) {
    /* Indexed; then raw with 64-bit and 32-bit pointers, in both byte orders. */
    static const char magics[][9] = {"\xfflprofi\x81", "\x81rforpl\xff", "\xfflprofr\x81",
                                     "\x81Rforpl\xff", "\xfflprofR\x81"};
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (str_starts_with(head, str_from(magics[i])))
            return true;
    return false;
}

/* "SPROF42" and a byte for the layout, as one LEB128 number. */
static bool is_sampled(Str head) {
    enum { MAGIC_BYTES = 9 };
    uint64_t magic = 0;
    for (size_t i = 0; i < MAGIC_BYTES && i < head.size; i++)
        magic |= (uint64_t)(head.data[i] & 0x7f) << (7 * i);
    return magic >> 8 == UINT64_C(0x5350524f463432);
}

static bool recognise(Str head) {
    return is_instrumented(head) || is_sampled(head);
}

static Child *start_conversion(const Reading *reading, const char *path, bool sampled,
                               Error *error) {
    const char *tool = reading->options->llvm_profdata_tool;
    /* Left bare, a name could pass for an option, or for a file of options after @. */
    Buffer operand = {0};
    buffer_format(&operand, "%s%s", path[0] == '/' ? "" : "./", path);
    const char *argv[] = {tool ? tool : "llvm-profdata",
                          "merge",
                          sampled ? "--sample" : "--instr",
                          "--text",
                          "--output=-",
                          buffer_text(&operand),
                          NULL};
    Child *child =
        child_start(argv, input_name(reading->input),
                    "install LLVM, or name its llvm-profdata with --llvm-profdata", error);
    buffer_free(&operand);
    return child;
}

static bool read_binary(Reading *reading, Error *error) {
    Str head = input_peek(reading->input, 16);
    bool sampled = is_sampled(head);
    if (!recognise(head))
        return FAIL_AT_BYTE(reading->input, 0, error, "not a binary LLVM profile");
    if (!sampled && reading->options->binaries.count > 0)
        return llvm_coverage_read_binary(reading, error);

    const char *path = input_plain_path(reading->input);
    if (!path)
        return FAIL(error,
                    "%s: llvm-profdata needs a binary profile as a plain file, not piped "
                    "or gzipped",
                    input_name(reading->input));
    return tool_output_read(reading, sampled ? &llvm_sample_format : &llvm_proftext_format,
                            start_conversion(reading, path, sampled, error), error);
}

const InputFormat llvm_profile_data_format = {"llvm-profdata", ".profdata .profraw", recognise,
                                              read_binary};
