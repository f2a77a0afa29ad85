/* Device functions that read and write surface objects. `x` counts bytes. */
#ifndef __SURFACE_FUNCTIONS_H__
#define __SURFACE_FUNCTIONS_H__

#include "surface_types.h"

#ifdef __CUDA__

/* The address of an element, or null if it lies outside the surface and `clamp` is 0. */
extern "C" __device__ void *__kcc_import_surface_address(cudaSurfaceObject_t surface, int x, int y, int z, int bytes,
                                                         int clamp);

namespace __kcc {

template <class T> __device__ inline T *element(cudaSurfaceObject_t s, int x, int y, int z, int mode) {
    void *address = __kcc_import_surface_address(s, x, y, z, sizeof(T), mode == cudaBoundaryModeClamp);
    if (!address && mode == cudaBoundaryModeTrap) __builtin_trap();
    return (T *)address;
}

} // namespace __kcc

#define __KCC_LIST(...) __VA_ARGS__
#define __KCC_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __KCC_SURF(shape, parameters, ...)                                                                    \
    template <class T> __device__ inline T surf##shape##read(cudaSurfaceObject_t s, __KCC_LIST parameters,    \
                                                             __KCC_MODE) {                                    \
        T *from = __kcc::element<T>(s, __VA_ARGS__, mode);                                                    \
        return from ? *from : T();                                                                            \
    }                                                                                                         \
    template <class T>                                                                                        \
    __device__ inline void surf##shape##read(T *out, cudaSurfaceObject_t s, __KCC_LIST parameters, __KCC_MODE) { \
        T *from = __kcc::element<T>(s, __VA_ARGS__, mode);                                                    \
        *out = from ? *from : T();                                                                            \
    }                                                                                                         \
    template <class T>                                                                                        \
    __device__ inline void surf##shape##write(T value, cudaSurfaceObject_t s, __KCC_LIST parameters, __KCC_MODE) { \
        if (T *to = __kcc::element<T>(s, __VA_ARGS__, mode)) *to = value;                                     \
    }
__KCC_SURF(1D, (int x), x, 0, 0)
__KCC_SURF(2D, (int x, int y), x, y, 0)
__KCC_SURF(3D, (int x, int y, int z), x, y, z)
__KCC_SURF(1DLayered, (int x, int layer), x, 0, layer)
__KCC_SURF(2DLayered, (int x, int y, int layer), x, y, layer)
__KCC_SURF(Cubemap, (int x, int y, int face), x, y, face)
__KCC_SURF(CubemapLayered, (int x, int y, int layerFace), x, y, layerFace)
#undef __KCC_SURF
#undef __KCC_MODE
#undef __KCC_LIST

#endif
#endif
