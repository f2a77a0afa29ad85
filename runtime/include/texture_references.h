/* Texture references: the `texture<...>` variables of programs from before CUDA 12. On the device, each is a variable
   that holds the texture object to which it is bound. CUDA 12 leaves the name `texture` to the program, so kcc includes
   this header only for sources that use that template. */
#ifndef __KCC_TEXTURE_REFERENCES_H__
#define __KCC_TEXTURE_REFERENCES_H__

#include "channel_descriptor.h"
#include "texture_fetch_functions.h"

struct textureReference {
    int normalized;
    enum cudaTextureFilterMode filterMode;
    enum cudaTextureAddressMode addressMode[3];
    struct cudaChannelFormatDesc channelDesc;
    int sRGB;
    enum cudaTextureReadMode __readMode;
};

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cudaBindTexture(size_t *offset, const struct textureReference *reference, const void *memory,
                            const struct cudaChannelFormatDesc *format, size_t bytes __KCC_DEFAULT(~0u));
cudaError_t cudaBindTexture2D(size_t *offset, const struct textureReference *reference, const void *memory,
                              const struct cudaChannelFormatDesc *format, size_t width, size_t height, size_t pitch);
cudaError_t cudaBindTextureToArray(const struct textureReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format);
cudaError_t cudaUnbindTexture(const struct textureReference *reference);

#ifdef __cplusplus
}

template <class T, int shape = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __location__(device_builtin_texture_type) texture : textureReference {
    texture(int normalizedCoordinates = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
            cudaTextureAddressMode addressing = cudaAddressModeClamp,
            cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
        textureReference fields = {normalizedCoordinates, filter, {addressing, addressing, addressing}, format, 0, mode};
        *static_cast<textureReference *>(this) = fields;
    }
};

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &t, const void *memory, size_t bytes = ~0u) {
    return cudaBindTexture(offset, &t, memory, &t.channelDesc, bytes);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &t, const void *memory,
                                   const cudaChannelFormatDesc &format, size_t bytes = ~0u) {
    return cudaBindTexture(offset, &t, memory, &format, bytes);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &t, const void *memory, size_t width,
                                     size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &t, memory, &t.channelDesc, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &t, const void *memory,
                                     const cudaChannelFormatDesc &format, size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &t, memory, &format, width, height, pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &t, cudaArray_const_t array) {
    return cudaBindTextureToArray(&t, array, &t.channelDesc);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &t, cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindTextureToArray(&t, array, &format);
}
inline cudaError_t cudaUnbindTexture(const textureReference &t) { return cudaUnbindTexture(&t); }

#ifdef __CUDA__

namespace __kcc {

/* What a fetch returns: the texel, or as many floats as it has channels. */
template <class T, cudaTextureReadMode> struct fetched { typedef T type; };
template <class T> struct fetched<T, cudaReadModeNormalizedFloat> { typedef float type; };
#define __KCC_NORMALIZED(n)                                                                       \
    template <> struct fetched<char##n, cudaReadModeNormalizedFloat> { typedef float##n type; };  \
    template <> struct fetched<uchar##n, cudaReadModeNormalizedFloat> { typedef float##n type; }; \
    template <> struct fetched<short##n, cudaReadModeNormalizedFloat> { typedef float##n type; }; \
    template <> struct fetched<ushort##n, cudaReadModeNormalizedFloat> { typedef float##n type; };
__KCC_NORMALIZED(1)
__KCC_NORMALIZED(2)
__KCC_NORMALIZED(4)
#undef __KCC_NORMALIZED

} // namespace __kcc

#define __KCC_LIST(...) __VA_ARGS__
#define __KCC_TEX(name, shape, parameters, ...)                                                            \
    template <class T, cudaTextureReadMode mode>                                                           \
    __device__ inline typename __kcc::fetched<T, mode>::type name(texture<T, cudaTextureType##shape, mode> t, \
                                                                  __KCC_LIST parameters) {                 \
        cudaTextureObject_t object;                                                                        \
        __builtin_memcpy(&object, (const void *)&t, sizeof object);                                        \
        return name<typename __kcc::fetched<T, mode>::type>(object, __VA_ARGS__);                          \
    }
__KCC_TEX(tex1Dfetch, 1D, (int x), x)
__KCC_TEX(tex1D, 1D, (float x), x)
__KCC_TEX(tex2D, 2D, (float x, float y), x, y)
__KCC_TEX(tex3D, 3D, (float x, float y, float z), x, y, z)
__KCC_TEX(texCubemap, Cubemap, (float x, float y, float z), x, y, z)
__KCC_TEX(tex1DLayered, 1DLayered, (float x, int layer), x, layer)
__KCC_TEX(tex2DLayered, 2DLayered, (float x, float y, int layer), x, y, layer)
__KCC_TEX(texCubemapLayered, CubemapLayered, (float x, float y, float z, int layer), x, y, z, layer)
#undef __KCC_TEX
#undef __KCC_LIST

#endif
#endif
#endif
