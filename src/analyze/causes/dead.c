/* A function is not called dead if its name occurs anywhere, linked or not, if a macro could paste
 * it together, or if some measured file could not be read. */
#include "analyze/causes/steps.h"
#include "model/short_name.h"
#include "model/symbol_parts.h"

enum { NAMED = 1, PASTED = 2, MAX_PASTED_NAME = 128 };

static bool is(const Map *words, Str word, size_t how) {
    return (map_value(words, short_hash(word)) & how) != 0;
}

/* A macro has one end of the name, or it takes both as arguments, perhaps around an underscore. */
static bool may_be_pasted(const Map *words, Str name) {
    bool by_arguments = is(words, STR(""), PASTED);
    for (size_t i = 1; i < LESSER(name.size, MAX_PASTED_NAME); i++) {
        Str left = str_take(name, i), right = str_drop(name, i);
        bool at_joint = name.data[i - 1] == '_' || name.data[i] == '_' ||
                        (name.data[i] >= 'A' && name.data[i] <= 'Z');
        bool has_left = is(words, left, PASTED), has_right = is(words, right, PASTED);
        if ((has_left || has_right) && (at_joint || is(words, has_left ? right : left, NAMED)))
            return true;
        if (by_arguments && is(words, left, NAMED) &&
            (is(words, right, NAMED) || (str_strip_prefix(&right, STR("_")) &&
                                         is(words, STR("_"), PASTED) && is(words, right, NAMED))))
            return true;
    }
    return false;
}

void gaps_confirm_unnamed(GapList *list, const Project *project) {
    Map words = {0};
    bool any_unread = false;
    VECTOR_EACH (const Unit, unit, &project->units) {
        if ((any_unread = unit->is_unread) != false)
            break;
        VECTOR_EACH (const uint32_t, word, &unit->outline.named)
            *map_at(&words, *word) |= NAMED;
        VECTOR_EACH (const uint32_t, word, &unit->outline.pasted)
            *map_at(&words, *word) |= PASTED;
    }
    Buffer name = {0};
    VECTOR_EACH (const Gap, gap, &list->found) {
        if (!gap->node->unnamed)
            continue;
        name.size = 0;
        function_short_name(&name, gap->function);
        Str own = symbol_own_word(buffer_str(&name));
        gap->node->unnamed = !any_unread && !is(&words, own, NAMED) && !may_be_pasted(&words, own);
    }
    buffer_free(&name);
    map_free(&words);
}
