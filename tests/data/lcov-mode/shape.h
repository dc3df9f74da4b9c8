struct Shape {
    explicit Shape(int sides);
    virtual ~Shape();
    int sides;
};

template <typename T> T larger(T a, T b) {
    if (a < b && b > T())
        return b;
    return a;
}

int classify(const Shape &shape);
