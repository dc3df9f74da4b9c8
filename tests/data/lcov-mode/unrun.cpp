int unrun(int x) {
    return x > 1 ? x : -x;
}
