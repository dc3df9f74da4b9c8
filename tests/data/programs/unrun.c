/* Compiled, and never linked. */
int unrun(int x) {
    if (x)
        return 1;
    return 2;
}
