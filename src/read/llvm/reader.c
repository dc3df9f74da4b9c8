/* LLVM's binary profiles. With programs, instrumented ones become coverage, and otherwise counters
 * to compare. llvm-profdata turns into text what covlap does not read itself. */
#include "read/formats.h"
#include "read/llvm/counters.h"
#include "read/llvm/samples.h"
#include "read/llvm/session.h"
#include "read/tool_output.h"

static const NoticeKind by_tools = {
    "llvm-tools", "covlap does not read these LLVM data itself, so it ran LLVM's tools on them",
    "the tools must be of the compiler's version: --llvm-profdata and --llvm-cov name them",
    NOTICE_EXPECTED};

static bool recognise(Str head) {
    return llvm_profile_recognise(head) || llvm_samples_recognise(head);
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

static bool read_as_text(Reading *reading, bool sampled, Error *error) {
    const char *path = input_plain_path(reading->input);
    if (!path)
        return FAIL(error,
                    "%s: llvm-profdata needs a binary profile as a plain file, not piped "
                    "or gzipped",
                    input_name(reading->input));
    return tool_output_read(reading, sampled ? &llvm_sample_format : &llvm_proftext_format,
                            start_conversion(reading, path, sampled, error), error);
}

static bool read_sampled(Reading *reading, Str bytes, Error *error) {
    SiteProfile *sites = site_profile_new();
    ProfileOutcome outcome = reading->options->llvm_profdata_tool
                                 ? PROFILE_UNKNOWN
                                 : llvm_samples_parse(reading, bytes, sites, error);
    if (outcome == PROFILE_READ)
        return llvm_samples_deliver(reading, sites, error);
    site_profile_free(sites);
    return outcome == PROFILE_UNKNOWN && read_as_text(reading, true, error);
}

static bool read_instrumented(Reading *reading, Str bytes, Error *error) {
    LlvmProfiles profiles = {0};
    ProfileOutcome outcome =
        llvm_profiles_parse(bytes, input_name(reading->input), &profiles, error);
    bool has_programs = llvm_session_has_programs(reading), has_tables = false;
    VECTOR_EACH (const LlvmProfile, profile, &profiles)
        has_tables |= profile->has_tables;
    bool asked = reading->options->llvm_cov_tool || reading->options->llvm_profdata_tool;
    bool native = outcome == PROFILE_READ && !asked &&
                  (has_programs ? !llvm_session_needs_tools(reading) : !has_tables);
    if (!native && !asked && outcome != PROFILE_DAMAGED &&
        (has_programs || outcome == PROFILE_UNKNOWN))
        notices_add(reading->notices, &by_tools, 1, "%s",
                    outcome == PROFILE_UNKNOWN ? error->message
                                               : "a program is of another version or system");
    bool ok = outcome != PROFILE_DAMAGED;
    if (ok && native && has_programs)
        llvm_session_add_profiles(reading, &profiles, reading->test);
    else if (ok && native)
        ok = llvm_counters_deliver(reading, &profiles, error);
    else if (ok)
        ok = has_programs ? llvm_session_use_tools(reading, bytes, error)
                          : read_as_text(reading, false, error);
    llvm_profiles_free(&profiles);
    return ok;
}

static bool read_binary(Reading *reading, Error *error) {
    Str head = input_peek(reading->input, 16), bytes;
    if (!recognise(head))
        return FAIL_AT_BYTE(reading->input, 0, error, "not a binary LLVM profile");
    bool sampled = llvm_samples_recognise(head);
    return input_read_all(reading->input, &bytes, error) &&
           (sampled ? read_sampled : read_instrumented)(reading, bytes, error);
}

static const JointSteps steps = {llvm_session_open, llvm_session_close};

const InputFormat llvm_profile_data_format = {"llvm-profdata", ".profdata .profraw", recognise,
                                              read_binary, &steps};
