/* Has moved. */
#include "analyze/per_test/per_test.h"
