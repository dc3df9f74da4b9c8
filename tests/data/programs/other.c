#include "twice.h"

int other(int x) {
    return twice(x) + twice(x + 20);
}
