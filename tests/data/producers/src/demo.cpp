#include "util.h"

static int unused(int n) {
    return n > 3 ? 1 : 2;
}

int check(int n) {
    if (n == 99)
        throw n;
    return n;
}

bool in_range(int n, int low, bool any) {
    return (n >= low && n < 4) || any;
}

int main(int argc, char **) {
    int sum = 0;
    for (int i = 0; i < 5; i++) {
        sum += TWICE_CLAMPED(i - argc) + in_range(i, 2, false);

#if 0
        sum = 0;
#endif
        switch (i) {
        case 0:
            sum++;
            break;
        case 7:
            sum += unused(i);
        }
    }
    do { sum++; } while (0);
    try {
        check(sum);
    } catch (int) {
        return 2;
    }
    if (argc > 1 && sum > 2)
        return 0;
    auto half = [](int n) { return n > 0 ? n / 2 : 0; }; sum = sum ? half(sum) : 0;
    sum += BOTH(sum, argc) + BOTH(argc, 0 * sum);
    return larger(sum, one()) + larger(1.0, 2.0) < 0;
}
