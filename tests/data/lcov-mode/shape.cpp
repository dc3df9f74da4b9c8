#include "shape.h"

Shape::Shape(int count) : sides(count) {}
Shape::~Shape() {}

int classify(const Shape &shape) {
    if (shape.sides < 0 && shape.sides > -9) // LCOV_EXCL_BR_LINE
        return -1;                           // LCOV_EXCL_LINE
    // LCOV_EXCL_START
    if (shape.sides == 0)
        return 0;
    // LCOV_EXCL_STOP
    if (shape.sides > 8 && shape.sides < 20) // GCOVR_EXCL_LINE
        return 2;
    return larger(shape.sides, 1);
}
