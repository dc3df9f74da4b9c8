#include <new>

#include "shape.h"

int main() {
    alignas(Shape) char room[sizeof(Shape)];
    Shape *square = new (room) Shape(4);
    Shape triangle(3);
    try {
        classify(triangle);
        classify(*square);
    } catch (int) {
        return 1;
    }
    return larger(1.0, 2.0) > 5;
}
