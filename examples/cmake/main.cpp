#include "kernels.h"

#include <cstdio>

int main() {
    const int n = 1000;
    int sum = take_sum(make_squares(n), n);
    std::printf("the first %d squares add up to %d\n", n, sum);
    return sum == n * (n + 1) * (2 * n + 1) / 6 ? 0 : 1;
}
