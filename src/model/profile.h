/* Sampled stacks: a call tree for each thread of each event. Memory follows the number of distinct
 * stacks. Once finished, nothing changes a profile, so threads may share it.
 *
 * To build one:
 *
 *     Profile *profile = profile_new();
 *     ProfileEvent *event = profile_event(profile, name, UNIT_COUNT);
 *     uint32_t node = profile_root(profile, event, (ProfileThread){0});
 *     for (each frame, outermost first)
 *         node = profile_child(event, node, profile_frame(profile, function, position));
 *     profile_add(event, node, (Weight){samples, value});
 */
#ifndef COVLAP_MODEL_PROFILE_H
#define COVLAP_MODEL_PROFILE_H

#include "base/buffer.h"
#include "base/dwarf.h"
#include "base/error.h"
#include "base/map.h"
#include "base/notice.h"
#include "base/number.h"
#include "model/block_cycles.h"
#include "model/dataset.h"

#define PROFILE_NONE UINT32_MAX
#define UNKNOWN_SYMBOL "[unknown]"

typedef struct {
    uint64_t samples; /* equal to `value` where the input does not count them */
    uint64_t value;   /* the sum of their periods, in the event's unit */
} Weight;

static inline void weight_add(Weight *sum, Weight part) {
    sum->samples = saturating_add(sum->samples, part.samples);
    sum->value = saturating_add(sum->value, part.value);
}

typedef struct {
    const Name *file; /* as the input spells it, often a base name; NULL if unknown */
    uint32_t line;    /* 0: unknown, unless it is relative */
    bool relative;    /* `line` is an offset from the function's first line */
} SourcePosition;

/* Key: all but the last three. */
typedef struct {
    const Name *symbol; /* as the input spells it, mangled or not; or UNKNOWN_SYMBOL */
    const Name *module; /* the path of the program or library; NULL if unknown */
    uint32_t entry;     /* tells apart functions of one name and module; else 0 once finished */
    bool kernel;
    bool inlined;    /* its samples are the self weight of the function that it was inlined into */
    bool overloaded; /* one input had this name and module with several entries */
    bool aliased;    /* its code, and `definition`, are those of a function that does the same */
    SourcePosition definition; /* where it starts, or only its file, if an input says so */
} ProfileFunction;

typedef struct {
    uint32_t function; /* index into Profile.functions */
    SourcePosition position;
} ProfileFrame;

/* A thread that changes its name becomes two. Inputs without threads have one that is all zero. */
typedef struct {
    const Name *comm; /* may be NULL */
    int32_t pid, tid; /* pid is 0 if the input gives only the thread id */
} ProfileThread;

/* One distinct path from a thread's root. Frames differ by line, so siblings may share a function.
 * A parent always comes before its children. */
typedef struct {
    uint32_t parent; /* PROFILE_NONE for a root */
    uint32_t frame;  /* index into Profile.frames; for a root, into Profile.threads */
    Weight self;     /* of the samples whose stack is exactly this path; zero for a root */
    /* Once finished, nodes are in depth-first order, and these are set: */
    Weight total;    /* self, and that of all descendants */
    uint32_t end;    /* the descendants are the nodes after this one and before `end` */
    uint32_t thread; /* index into Profile.threads */
    uint32_t real;   /* the nearest node, this or above, that is not inlined; never the root,
                        unless this is one */
} CallNode;

typedef enum { UNIT_COUNT, UNIT_NANOSECONDS, UNIT_BYTES } WeightUnit;

/* Events have different units, so their weights are never added. Key: name and unit. */
typedef struct {
    const Name *name; /* as the input spells it: "cpu-clock:u" */
    WeightUnit unit;
    uint32_t rank; /* its lowest place among the events of one input */
    VECTOR(CallNode) nodes;
    Weight total;
    bool uncounted;     /* an input gave weights without the number of samples behind them */
    BlockCycles blocks; /* empty unless branch stacks were asked for */
    Map children;       /* while building */
} ProfileEvent;

/* Where several apply, the later says more. */
typedef enum {
    NO_LINES_NO_FILE,
    NO_LINES_OTHER_BUILD,
    NO_LINES_NO_DEBUG_INFO,
    NO_LINES_NO_SYMBOLS,
} NoLines;

/* A program or library whose addresses could not be turned into lines. */
typedef struct {
    const Name *module;
    NoLines reason;
} LinelessModule;

/* Once finished, events are ordered by rank and name; functions by symbol and module; frames by
 * function and position; threads by name and id. There is at least one event. */
struct Profile {
    VECTOR(ProfileEvent *) events;
    VECTOR(ProfileFunction) functions;
    VECTOR(ProfileFrame) frames;
    VECTOR(ProfileThread) threads;
    VECTOR(LinelessModule) lineless; /* once finished, distinct and ordered by module */
    CodePositions code_positions;    /* once finished, ordered by file and definition */
    struct ProfileIndex *index;      /* while building */
};

/* Building. Each of the next four finds its item, or adds it. Indices last until it is finished.
 * profile_merge, profile_finish and profile_free are declared in dataset.h. */
Profile *profile_new(void);
ProfileEvent *profile_event(Profile *profile, const Name *name, WeightUnit unit);
uint32_t profile_frame(Profile *profile, ProfileFunction function, SourcePosition position);
uint32_t profile_root(Profile *profile, ProfileEvent *event, ProfileThread thread);
uint32_t profile_child(ProfileEvent *event, uint32_t parent, uint32_t frame);
/* The node must not be a root. */
void profile_add(ProfileEvent *event, uint32_t node, Weight weight);
/* The profile must have no other event of that name. */
void profile_rename_event(Profile *profile, ProfileEvent *event, const Name *name);
/* For a reader that built the trees with numbers of its own in place of frames. Number N becomes
 * the calls from frames[starts[N]] to just before frames[starts[N + 1]], which may be none. */
typedef struct {
    VECTOR(uint32_t) starts, frames;
} FrameRuns;

void profile_replace_frames(Profile *profile, const FrameRuns *runs);
/* For a reader that gives entries: call it once the whole input is read. */
void profile_mark_overloads(Profile *profile);

/* The node must not be a root. */
static inline const ProfileFunction *profile_function_at(const Profile *profile,
                                                         const CallNode *node) {
    return &profile->functions.items[profile->frames.items[node->frame].function];
}

/* A borrowed part of Profile.code_positions: those of the functions that start where this does. */
CodePositions profile_code_positions(const Profile *profile, const ProfileFunction *function);

/* What an event counts, without modifiers and sampling terms: "page-faults/period=8/u" and
 * "page-faults:u" give "page-faults"; "sched:sched_switch" stays. */
Str event_base_name(Str name);
/* Appends the name without the kind of core that counted it, on a processor that has several:
 * "cpu_core/cycles/P" and "cpu_atom/cycles/P" both give "cycles:P". */
void event_add_name_for_all_cores(Buffer *out, Str name);
/* By exact name, or else by base name if only one fits. NULL gives the first event. The error lists
 * the events that there are. */
const ProfileEvent *profile_find_event(const Profile *profile, const char *name, Error *error);
/* The same, with a notice if there are several events and `name` is NULL. */
const ProfileEvent *profile_choose_event(const Profile *profile, const char *name, Notices *notices,
                                         Error *error);

/* Appends a sentence on why samples have no source lines, and returns the remedy; or does nothing
 * and returns NULL. The system's libraries are named only if nothing has lines. */
const char *profile_explain_no_lines(Buffer *out, const Profile *profile);

/* Sums weights over any grouping of frames, correctly under recursion. `group_of_frame` gives each
 * of Profile.frames an index into `sums`, or PROFILE_NONE. It adds to the sums. */
typedef struct {
    Weight self;      /* samples whose innermost real frame is in the group */
    Weight inclusive; /* samples with any frame in the group, each counted once */
} GroupWeight;

void profile_sum_groups(const ProfileEvent *event, const uint32_t *group_of_frame,
                        GroupWeight *sums, size_t group_count);

#endif
