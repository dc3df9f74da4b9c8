#include "paths.h"

static void nothing(void) {}

static int recover(int n) {
    return -n;
}

static int in_range(int n, int low, int any) {
    if ((n >= low && n < 4) || any)
        return 1;
    return 0;
}

static int kind(int n) {
    switch (n) {
    case 0:
        n++;
        break;
    case 70:
        n += recover(n);
        break;
    }
    return n > 100 ? n / 2 : n;
}

int main(int argc, char **argv) {
    int sum = 0;
    for (int i = 0; i < 5; i++) {
        sum += TWICE_CLAMPED(i - argc) + in_range(i, 2, argc > 2) + kind(i);
#if 0
        sum = 0;
#endif
    }
    do {
        nothing();
    } while (0);
    if (sizeof(int) > 1 && argv[0])
        sum++;
    sum += BOTH(sum, argc) + BOTH(argc, 0 * sum);
    if (sum > 0 &&
        argc > 50)
        sum = 0;
    return sum < 0;
}
