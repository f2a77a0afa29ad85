// Inputs at the edges: matrices of low rank, extreme magnitudes, infinities, and operands that share memory.
// args: -lcublas -lcublasLt -lcurand -lcusolver -lcusparse
#include "../check.h"
#include <cublasLt.h>
#include <cublas_v2.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <initializer_list>

#define OK(call) EQ((int)(call), 0, __LINE__)

template <class T> T *managed(size_t count, std::initializer_list<T> first = {}) {
  T *all;
  CU(cudaMallocManaged(&all, count * sizeof(T)));
  size_t index = 0;
  for (T value : first) all[index++] = value;
  return all;
}

template <class T> void check_orthogonal(const T *q, int n, double tolerance) {
  CU(cudaDeviceSynchronize());
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double product = 0;
      for (int k = 0; k < n; k++) product += (double)q[i * n + k] * q[j * n + k];
      CHECK(fabs(product - (i == j)) < tolerance, i * n + j);
    }
}

// After the first column, all that is left of a constant matrix is rounding error, which shrinks until it is subnormal.
void low_rank() {
  const int n = 64, work = 1 << 16;
  cusolverDnHandle_t solver;
  OK(cusolverDnCreate(&solver));
  int *info = managed<int>(1);
  float *a = managed<float>(n * n), *tau = managed<float>(n + work);
  double *b = managed<double>(n * n), *values = managed<double>(n + work);
  for (float element : {1.0f, 1.4e-45f}) {
    for (int i = 0; i < n * n; i++) a[i] = element;
    OK(cusolverDnSgeqrf(solver, n, n, a, n, tau, tau + n, work, info));
    OK(cusolverDnSorgqr(solver, n, n, n, a, n, tau, tau + n, work, info));
    check_orthogonal(a, n, 1e-4);
  }
  for (double element : {1.0, 1e300}) {
    for (int i = 0; i < n * n; i++) b[i] = element;
    OK(cusolverDnDsyevd(solver, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n, b, n, values, values + n, work, info));
    check_orthogonal(b, n, 1e-12);
    CHECK(fabs(values[n - 1] / element - n) < 1e-10, 0);
  }
}

void seeds_after_use() {
  const int count = 8192;
  double *straight = managed<double>(2 * count), *interrupted = managed<double>(2 * count);
  for (double *numbers : {straight, interrupted}) {
    curandGenerator_t generator;
    OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW));
    OK(curandGenerateUniformDouble(generator, numbers, count));
    if (numbers == interrupted) OK(curandGenerateSeeds(generator));
    OK(curandGenerateUniformDouble(generator, numbers + count, count));
  }
  CU(cudaDeviceSynchronize());
  EQ(memcmp(straight, interrupted, 2 * count * sizeof(double)), 0, 0);
}

void transposed_in_place() {
  cusparseHandle_t sparse;
  cusparseSpMatDescr_t lower;
  cusparseDnMatDescr_t both;
  cusparseSpSMDescr_t analysis;
  const auto index = CUSPARSE_INDEX_32I;
  const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE, transposed = CUSPARSE_OPERATION_TRANSPOSE;
  double *x = managed<double>(4, {1, 4, 9, 16}), one = 1;
  OK(cusparseCreate(&sparse));
  OK(cusparseCreateCsr(&lower, 2, 2, 3, managed<int>(3, {0, 1, 3}), managed<int>(3, {0, 0, 1}), managed<double>(3, {1, 1, 1}),
                       index, index, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  OK(cusparseCreateDnMat(&both, 2, 2, 2, x, CUDA_R_64F, CUSPARSE_ORDER_COL));
  OK(cusparseSpSM_createDescr(&analysis));
  OK(cusparseSpSM_analysis(sparse, plain, transposed, &one, lower, both, both, CUDA_R_64F, CUSPARSE_SPSM_ALG_DEFAULT, analysis,
                           managed<char>(4096)));
  OK(cusparseSpSM_solve(sparse, plain, transposed, &one, lower, both, both, CUDA_R_64F, CUSPARSE_SPSM_ALG_DEFAULT, analysis));
  CU(cudaDeviceSynchronize());
  CHECK(x[0] == 1 && x[1] == 8 && x[2] == 4 && x[3] == 12, 0);
}

void real_factors_and_integers() {
  cublasHandle_t blas;
  cuComplex *z = managed<cuComplex>(1, {{INFINITY, 1}});
  const float zero = 0, one = 1, two = 2;
  OK(cublasCreate(&blas));
  OK(cublasCsscal(blas, 1, &two, z, 1));

  cublasLtHandle_t light;
  cublasLtMatrixTransformDesc_t transform;
  cublasLtMatrixLayout_t floats, integers;
  int *rounded = managed<int>(2);
  OK(cublasLtCreate(&light));
  OK(cublasLtMatrixTransformDescCreate(&transform, CUDA_R_32F));
  OK(cublasLtMatrixLayoutCreate(&floats, CUDA_R_32F, 2, 1, 2));
  OK(cublasLtMatrixLayoutCreate(&integers, CUDA_R_32I, 2, 1, 2));
  OK(cublasLtMatrixTransform(light, transform, &one, managed<float>(2, {2.9f, 3e9f}), floats, &zero, nullptr, nullptr, rounded,
                             integers, 0));
  CU(cudaDeviceSynchronize());
  CHECK(z->x == INFINITY && z->y == 2, 0);
  CHECK(rounded[0] == 3 && rounded[1] == INT_MAX, 0);
}

int main() {
  low_rank(), seeds_after_use(), transposed_in_place(), real_factors_and_integers();
  return pass();
}
