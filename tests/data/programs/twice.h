static inline int twice(int x) {
    if (x > 10)
        return x;
    return 2 * x;
}
