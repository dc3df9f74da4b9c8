#define CLAMP(x) ((x) < 0 ? 0 : (x))
#define TWICE_CLAMPED(x) (2 * CLAMP(x))
#define BOTH(a, b) ((a) > 0 && (b) > 0)

static inline int never_used(int n) {
    return n ? 1 : 2;
}
