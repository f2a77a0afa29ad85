template <class T> __global__ void add(T *out, T amount) { out[threadIdx.x] += amount; }

inline void add_ten(int *out) { add < < < 1, dim3(4) > > > (out, 10); }
