#define CLAMP(x) ((x) < 0 ? 0 : (x))
#define TWICE_CLAMPED(x) (2 * CLAMP(x))
#define BOTH(a, b) ((a) > 0 && (b) > 0)
template <class T> T larger(T a, T b) {
    if (a > b)
        return a;
    return b;
}
inline int one() {
    return 1;
}
