// Templates, lambdas, exceptions and destructors. No library header, so that the notes stay small.
static volatile int sink;

template <typename T> T clamp(T value, T low, T high) {
    if (value < low)
        return low;
    return value > high ? high : value;
}

template <typename T> struct Box {
    T value;
    explicit Box(T v) : value(v) { if (v < 0) throw 1; }
    virtual ~Box() { sink = sink + 1; }
    T doubled() const { return value + value; }
};

struct Implicit {
    Box<int> a{1}, b{2};
};

static Implicit global;

template <typename F> int repeat(int times, F step) {
    int sum = 0;
    for (int i = 0; i < times; i++) sum += step(i);
    return sum;
}

inline int risky(int x) {
    Box<long> outer(x + 1);
    Box<int> inner(x);
    return x > 2 && x != 4 ? inner.doubled() : int(outer.doubled());
}

int unused(double x) {
    return clamp(x, 0.0, 1.0) > 0.5;
}

int main(int argc, char **) {
    sink = clamp(argc, 2, 5) + clamp(9L, 2L, 5L) + clamp(3, 2, 5);
    sink = repeat(4, [](int i) { return i % 2 ? i : -i; }) + repeat(argc, [&](int i) {
        return i + argc;
    });
    for (int x = -1; x < 5; x++) {
        try {
            sink = risky(x);
        } catch (const char *) {
            sink = -2;
        } catch (int) {
            sink = -1;
        }
    }
    delete new Box<short>(3);
    return 0;
}
