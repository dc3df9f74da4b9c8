/* One event of a profile as people look at it: by function, filtered, heaviest first. */
#ifndef COVLAP_ANALYZE_PROFILE_CALL_VIEW_H
#define COVLAP_ANALYZE_PROFILE_CALL_VIEW_H

#include "base/arena.h"
#include "base/notice.h"
#include "base/regex.h"
#include "model/profile_join.h"

typedef struct {
    const Regex *focus;  /* keep only the samples with a matching frame; may be NULL */
    const Regex *ignore; /* drop those with one; may be NULL */
    bool threads;        /* keep threads apart */
    double duration_ns; /* shared among each thread's samples; 0: time is known only from periods */
    Notices *notices;   /* may be NULL */
} CallViewOptions;

typedef struct {
    Weight weight;
    double time_ns;
} Cost;

typedef struct {
    uint32_t parent;   /* PROFILE_NONE at the top */
    uint32_t function; /* index into Profile.functions; PROFILE_NONE for a thread's root */
    uint32_t thread;   /* index into Profile.threads; PROFILE_NONE unless threads are kept apart */
    uint32_t depth;
    uint32_t end; /* its descendants are the nodes after it and before this one */
    Cost self, total;
} ViewNode;

/* A function, in one thread if they are kept apart. Inclusive cost counts each sample once. */
typedef struct {
    uint32_t function, thread;
    Cost self, inclusive;
} ViewFunction;

/* Both ends index CallView.functions. The cost counts each sample once. */
typedef struct {
    uint32_t caller, callee;
    Cost cost;
} ViewCall;

typedef VECTOR(ViewCall) ViewCalls;

typedef struct {
    const ProfileJoin *join;
    CallViewOptions options;
    bool timed;                     /* whether times are known */
    bool for_people;                /* whether names are display names */
    Weight shown;                   /* of the samples that pass the filters */
    VECTOR(ViewNode) nodes;         /* depth first */
    VECTOR(ViewFunction) functions; /* by inclusive cost, then self cost, then symbol */
    uint8_t *node_marks;            /* for call_view_shows */
    Str *names;                     /* those demangled so far */
    Arena arena;
    Buffer scratch;
} CallView;

/* The join, which must have a profile, is borrowed; the patterns only during the call. */
CallView call_view_build(const ProfileJoin *join, CallViewOptions options);
void call_view_free(CallView *view);

/* Whether the samples that end in a node of the event pass the filters. */
bool call_view_shows(const CallView *view, size_t node);

/* Heaviest first. The caller frees the vector. */
ViewCalls call_view_calls(const CallView *view);

/* From now on, call_view_name gives the names that people see, each different from the others. */
void call_view_use_display_names(CallView *view);

/* Both last as long as the view. A function's name is demangled; a thread's is "COMM (TID)". */
Str call_view_name(CallView *view, uint32_t function);
Str call_view_thread_name(CallView *view, uint32_t thread);

#endif
