/* What a reader is. To add a format: one file that defines an InputFormat, and one registry row. */
#ifndef COVLAP_READ_READER_H
#define COVLAP_READ_READER_H

#include "base/input.h"
#include "base/notice.h"
#include "model/sink.h"

/* Everything is borrowed. A tool that is NULL is looked up on PATH under its usual name. */
typedef struct {
    SourceProvider sources;
    bool keep_going;    /* a bad input is skipped */
    bool repeats_count; /* as in lcov: a file that is named twice is read twice */
    /* Compiler data */
    TextList object_dirs;    /* where else to look for the other half of a .gcno and .gcda pair */
    TextList notes_dirs;     /* build trees that give notes, and no counters */
    const char *compile_dir; /* replaces the one in the notes; may be NULL */
    const char *gcov_tool;   /* for versions that the native reader does not know; may be NULL */
    bool earlier_build;      /* test data is meant to be older than the build tree */
    bool skip_unrun;
    bool ignore_counters;   /* read notes alone: every count is 0 */
    bool evaluated_by_line; /* as lcov 1.16: an arm is "-" only on a line that gcov marks ##### */
    bool needs_exception_arms; /* so that notes which do not mark them get a notice */
    bool system_headers;
    bool graphs; /* keep flow graphs */
    /* Profiles */
    const char *perf_tool;
    unsigned line_jobs; /* threads that look up sampled addresses */
    bool branch_stacks;
    bool symbols_only; /* debug information is not read, so there are no lines or inlined calls */
    /* LLVM */
    TextList binaries;   /* programs, and folders of them */
    bool finds_programs; /* in the folders that are searched, too */
    bool sites_only;     /* give sample profiles no stack view, which overlap does not need */
    const char *llvm_cov_tool;
    const char *llvm_profdata_tool;
} ReadOptions;

typedef struct {
    const Name *path;
    bool named; /* by itself, and not by its folder */
} FoundProgram;

typedef VECTOR(FoundProgram) FoundPrograms;

typedef struct InputFormat InputFormat;

typedef struct {
    const InputFormat *format;
    void *state;
} JointState;

typedef VECTOR(JointState) JointStates;

/* One input being read. Several run at once, on different threads. */
typedef struct {
    Input *input;
    const ReadOptions *options;
    NamePool *names;
    Notices *notices;
    Sink *sink;
    const char *counters_path; /* for compiler notes: the .gcda that goes with them, or NULL */
    const Name *test;          /* what the sink calls a test that the input does not name */
    const JointStates *joint;  /* may be NULL */
    InputNote *note;           /* a reader may set its outcome and detail */
    /* Above 1: so many threads may read parts of it, all adding coverage to the one sink, and test
     * names do not matter. */
    unsigned jobs;
    double stagger; /* from 0 to under 1, and different for inputs that are read at one time */
} Reading;

/* For any reader that takes a negative count as 0. */
extern const NoticeKind negative_counts_notice;
/* For one that gives a file or a function an empty name in place of an unusable one. The sink drops
 * both. */
extern const NoticeKind unusable_name_notice;

/* For a report that says that covlap wrote it despite a notice that fails gates. */
void notice_incomplete_input(const Reading *reading);

enum { FORMAT_HEAD_BYTES = 64 << 10 };

/* For a format whose inputs make sense only together. The readings that these steps get have no
 * input, and all the run's threads. */
typedef struct {
    /* Before any input is read. The result is what reading_state gives. */
    void *(*open)(const Reading *reading, const FoundPrograms *programs);
    /* After the last. It frees the state, and without `finish` does nothing else. */
    bool (*close)(void *state, Reading *reading, bool finish, Error *error);
} JointSteps;

/* NULL if the format's steps are not running. */
void *reading_state(const Reading *reading, const InputFormat *format);

struct InputFormat {
    const char *name;     /* for --input-format */
    const char *suffixes; /* that a folder search picks up, also with .gz: ".info .lcov"; or NULL */
    /* Decides from the first FORMAT_HEAD_BYTES, which may end anywhere. */
    bool (*recognise)(Str head);
    /* Reads from the start of the input. What it gave the sink before failing is discarded. */
    bool (*read)(Reading *reading, Error *error);
    const JointSteps *joint; /* usually NULL */
};

/* For both readers of periodic counters. */
extern const NoticeKind counters_cut_off;

#endif
