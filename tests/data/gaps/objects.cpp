// "@NAME" marks each line of a gap, and "?NAME" its guard.
#include <stdexcept>
#include <string>

static volatile int sink;

template <typename T> int order(T a, T b) {
    if (a < b) {
        sink = 1; // only the int instance gets here
        return -1;
    }
    if (b < a) {
        sink = 2; // and only the string instance here
        return 1;
    }
    if (sink > 1000) { // ?template
        sink = 3;      // @template
        return 2;      // @template
    }
    return 0;
}

template <typename T> T twice(T value) { // @twice
    return value + value;                // @twice
}

static void may_throw(int x) {
    if (x == 7)
        throw std::runtime_error("seven");
}

static int quiet() {
    std::string text(100, 'x');
    try {
        may_throw(1);                     // ?handler
    } catch (const std::exception &) {    // @handler
        sink = 4;                         // @handler
        return 1;                         // @handler
    }                                     // @handler
    return static_cast<int>(text.size());
}

static void noisy() {
    try {
        may_throw(7);                      // ?after
        sink = 5;                          // @after
    } catch (const std::runtime_error &) {
        if (sink > 1000)                   // ?inside
            sink = 6;                      // @inside
    }
}

struct Proxy {
    operator int() const { return sink; } // @conversion
};

static bool positive(int value) { return value > 0; }
static int pass(int value) { return value; }

// Only the Proxy instance has the marked line, and only the other instance gets that far.
template <typename T> void convert(T value, bool wanted) {
    if (wanted) { // ?instance
        pass(0);
        if constexpr (sizeof(T) == 1)
            pass(value); // @instance
        if (positive(sink))
            sink = 8;
    }
}

struct Pair {
    Pair(const std::string &, const std::string &, int) { may_throw(0); }
};

struct Base {
    virtual ~Base() { sink = 7; }
};

// The compiler has a test of its own on the brace that ends the inner scope.
static void scoped(bool done) {
    {
        Base first, second;
        if (sink > 1000) // ?rare
            return;      // @rare
        if (done)        // ?scope
            return;
        sink = 9; // @scope
    }
    sink = 10; // @scope
}

int main(int argc, char **) {
    order(1, 2);
    order(1, 1);
    order<std::string>("b", "a");
    order<std::string>("a", "a");
    quiet();
    noisy();
    convert(1, true);
    convert(Proxy(), false);
    Pair pair("the first line of this statement holds only clean-up", "",
              1);
    scoped(true);
    Base base;
    if (argc > 5)                                        // ?many
        return twice(1) + static_cast<int>(twice(2.0)); // @many
    return 0;
}
