#pragma once

constexpr int BLOCK = 128;

// Returns device memory that holds the squares of 1 to n.
int *make_squares(int n);
// Adds up n values in device memory, and frees them.
int take_sum(int *values, int n);
