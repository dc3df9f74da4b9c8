static int in_range(int n, int low, int any) {
    if ((n >= low && n < 4) || any)
        return 1;
    return 0;
}

int main(int argc, char **argv) {
    int sum = 0;
    for (int i = 0; i < 5; i++)
        sum += in_range(i, 2, 0);
    if (argc > 3 && argv[1][0])
        sum = 0;
    return sum != 2;
}
