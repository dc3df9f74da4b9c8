#include "model/explanation.h"

void explanation_free(Explanation *explanation) {
    VECTOR_EACH (ValueOrigin, origin, &explanation->origins)
        VECTOR_FREE(&origin->rows);
    VECTOR_FREE(&explanation->origins);
    VECTOR_FREE(&explanation->chain);
    VECTOR_FREE(&explanation->callers);
    VECTOR_FREE(&explanation->route);
    VECTOR_FREE(&explanation->tests);
    VECTOR_FREE(&explanation->guarded);
    VECTOR_FREE(&explanation->excerpt);
    VECTOR_FREE(&explanation->test_excerpt);
    VECTOR_FREE(&explanation->expressions);
    VECTOR_FREE(&explanation->stack);
    VECTOR_FREE(&explanation->values);
    VECTOR_FREE(&explanation->notes);
}
