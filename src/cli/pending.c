/* Weak stand-ins for the parts that are not written yet. Each says so when it is used. */
#include "cli/command.h"
#include "cli/config.h"
#include "emit/export_formats.h"
#include "read/formats.h"
#include "read/gcov_tool.h"
#include "read/llvm_coverage.h"

#define WEAK __attribute__((weak))
#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool recognise_nothing(Str head) {
    return false;
}
static bool read_nothing(Reading *reading, Error *error) {
    return FAIL(error, "not written yet");
}
static bool write_nothing(const Export *export, Error *error) {
    return FAIL(error, "not written yet");
}
static Status run_nothing(Run *run) {
    return run_usage(run, "not written yet");
}
WEAK bool config_apply(Arguments *arguments, Error *error) {
    return true;
}
WEAK bool llvm_coverage_read_binary(Reading *reading, Error *error) {
    return FAIL(error, "not written yet");
}
WEAK bool gcov_tool_read(Reading *reading, const char *notes_path, const char *data_path,
                         Error *error) {
    return FAIL(error, "not written yet");
}
WEAK const InputFormat gcno_format = {"gcno", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat llvm_export_format = {"llvm_export", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat llvm_profile_data_format = {"llvm_profile_data", NULL, recognise_nothing,
                                                   read_nothing};
WEAK const InputFormat gcov_json_format = {"gcov_json", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat gcov_text_format = {"gcov_text", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat cobertura_format = {"cobertura", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat jacoco_format = {"jacoco", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat go_cover_format = {"go_cover", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat covlap_json_format = {"covlap_json", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat perf_script_format = {"perf_script", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat perf_data_format = {"perf_data", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat folded_format = {"folded", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat pprof_format = {"pprof", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat llvm_sample_format = {"llvm_sample", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat llvm_proftext_format = {"llvm_proftext", NULL, recognise_nothing,
                                               read_nothing};
WEAK const InputFormat armnn_format = {"armnn", NULL, recognise_nothing, read_nothing};
WEAK const InputFormat perf_stat_format = {"perf_stat", NULL, recognise_nothing, read_nothing};
WEAK const ExportFormat cobertura_export = {"cobertura", false, write_nothing};
WEAK const ExportFormat sonarqube_export = {"sonarqube", false, write_nothing};
WEAK const ExportFormat json_export = {"json", false, write_nothing};
WEAK const ExportFormat folded_export = {"folded", false, write_nothing};
WEAK const Command report_command = {"report", IN_TEMPLATES, "",          0,   "not written yet",
                                     "",       NULL,         run_nothing, NULL};
WEAK const Command summary_command = {"summary", IN_TEMPLATES, "",          0,   "not written yet",
                                      "",        NULL,         run_nothing, NULL};
WEAK const Command gaps_command = {"gaps", IN_TEMPLATES, "",          0,   "not written yet",
                                   "",     NULL,         run_nothing, NULL};
WEAK const Command profile_command = {"profile", IN_TEMPLATES, "",          0,   "not written yet",
                                      "",        NULL,         run_nothing, NULL};
WEAK const Command overlap_command = {"overlap", IN_TEMPLATES, "",          0,   "not written yet",
                                      "",        NULL,         run_nothing, NULL};
WEAK const Command diff_command = {"diff", IN_TEMPLATES, "",          0,   "not written yet",
                                   "",     NULL,         run_nothing, NULL};
WEAK const Command counters_command = {"counters", IN_TEMPLATES, "",  0, "not written yet", "",
                                       NULL,       run_nothing,  NULL};
WEAK const Command templates_command = {"templates", IN_TEMPLATES, "",  0, "not written yet", "",
                                        NULL,        run_nothing,  NULL};
WEAK const Command manual_command = {"manual", IN_TEMPLATES, "",          0,   "not written yet",
                                     "",       NULL,         run_nothing, NULL};
WEAK const Command completions_command = {
    "completions", IN_TEMPLATES, "", 0, "not written yet", "", NULL, run_nothing, NULL};
WEAK const Command lcov_command = {"lcov", IN_TEMPLATES, "",          0,   "not written yet",
                                   "",     NULL,         run_nothing, NULL};
WEAK const Command geninfo_command = {"geninfo", IN_TEMPLATES, "",          0,   "not written yet",
                                      "",        NULL,         run_nothing, NULL};
WEAK const Command genhtml_command = {"genhtml", IN_TEMPLATES, "",          0,   "not written yet",
                                      "",        NULL,         run_nothing, NULL};
WEAK const Command bazel_command = {"bazel", IN_TEMPLATES, "",          0,   "not written yet",
                                    "",      NULL,         run_nothing, NULL};
WEAK bool profile_merge(Profile *into, Profile *from, Error *error) {
    return FAIL(error, "not written yet");
}
WEAK void profile_finish(Profile *x) {
}
WEAK void profile_free(Profile *x) {
}
WEAK bool site_profile_merge(SiteProfile *into, SiteProfile *from, Error *error) {
    return FAIL(error, "not written yet");
}
WEAK void site_profile_finish(SiteProfile *x) {
}
WEAK void site_profile_free(SiteProfile *x) {
}
WEAK bool instr_profile_merge(InstrProfile *into, InstrProfile *from, Error *error) {
    return FAIL(error, "not written yet");
}
WEAK void instr_profile_finish(InstrProfile *x) {
}
WEAK void instr_profile_free(InstrProfile *x) {
}
WEAK bool counters_merge(Counters *into, Counters *from, Error *error) {
    return FAIL(error, "not written yet");
}
WEAK void counters_finish(Counters *x) {
}
WEAK void counters_free(Counters *x) {
}
