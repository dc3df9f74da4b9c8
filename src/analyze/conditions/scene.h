/* What the ways of finding an unmet condition share. */
#ifndef COVLAP_ANALYZE_CONDITIONS_SCENE_H
#define COVLAP_ANALYZE_CONDITIONS_SCENE_H

#include "analyze/conditions/unmet.h"

/* One choice being examined. */
typedef struct {
    UnmetFinder *finder;
    const Tokens *tokens;
    const Choice *choice;
    Sides sides;
} Scene;

/* A value that a term never had. */
typedef struct {
    const Term *term;
    bool value;
} Goal;

Scene scene_of(UnmetFinder *finder, const Choice *choice);
/* The tokens as written, in the finder's arena. */
Str scene_text(const Scene *scene, TokenRange range);
Condition scene_condition(const Scene *scene, TokenRange text, Str needs, uint64_t evaluations);
bool scene_has_default(const Scene *scene);

static inline Str truth_name(bool value) {
    return value ? STR("true") : STR("false");
}

/* Goes down to the operand that decides, if one does. */
Goal goal_narrow(const Scene *scene, Goal goal,
                 Answer (*was_evaluated)(const Scene *, const Term *));

bool is_label(const Tokens *tokens, uint32_t at);
/* Without its colon. */
TokenRange label_at(const Tokens *tokens, uint32_t at);

#endif
