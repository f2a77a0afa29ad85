// Linear, pitched, 3-D and layered textures; wrapping, mirroring and normalized reads; surfaces.
#include "../check.h"

struct Textures { cudaTextureObject_t linear, pitched, volume, layers; cudaSurfaceObject_t surface; };

__global__ void paint(cudaSurfaceObject_t surface) {
  surf2DLayeredwrite(100.f + threadIdx.x, surface, threadIdx.x * sizeof(float), 1, 2, cudaBoundaryModeZero);
}

__global__ void sample(Textures t, float* out) {
  *out++ = tex1Dfetch<int4>(t.linear, 1).w;
  *out++ = tex1Dfetch<int4>(t.linear, 2).x;
  *out++ = tex2D<float2>(t.pitched, 1.25f, 0.25f).y;   // wraps to x = 0
  *out++ = tex2D<float2>(t.pitched, -0.25f, 1.25f).x;  // wraps to x = 1, mirrors to y = 1
  *out++ = tex3D<float>(t.volume, 1.f, 1.f, 1.75f);
  *out++ = tex3D<float>(t.volume, -5.f, 9.f, 9.f);
  *out++ = tex2DLayered<float>(t.layers, 1.5f, 0.5f, 1);
  *out++ = tex2DLayered<float>(t.layers, 1.5f, 1.5f, 2);
  *out++ = surf2DLayeredread<float>(t.surface, 40, 1, 2, cudaBoundaryModeClamp);
  *out++ = surf2DLayeredread<float>(t.surface, 40, 1, 2, cudaBoundaryModeZero);
}

cudaTextureObject_t texture(cudaResourceDesc resource, cudaTextureDesc how) {
  cudaTextureObject_t made;
  CU(cudaCreateTextureObject(&made, &resource, &how, nullptr));
  return made;
}

// 2 x 2 x 3 floats, each its own index.
cudaResourceDesc array(unsigned flags) {
  float values[12];
  for (int i = 0; i < 12; i++) values[i] = i;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(2, 2, 3);
  copy.srcPtr = make_cudaPitchedPtr(values, 2 * sizeof(float), 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  CU(cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, flags));
  CU(cudaMemcpy3D(&copy));
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = copy.dstArray;
  return resource;
}

int main() {
  Textures t;
  Buf<int> ints(8);
  ints[7] = -9;
  ints.up();
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {ints.d, cudaCreateChannelDesc<int4>(), 8 * sizeof(int)};
  t.linear = texture(resource, {});

  const unsigned char bytes[2][4] = {{0, 51, 0, 0}, {0, 0, 255, 0}};
  resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {nullptr, cudaCreateChannelDesc<uchar2>(), 2, 2, 0};
  auto& rows = resource.res.pitch2D;
  CU(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 4, 2));
  CU(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, bytes, 4, 4, 2, cudaMemcpyHostToDevice));
  cudaTextureDesc how = {{cudaAddressModeWrap, cudaAddressModeMirror}, cudaFilterModeLinear};
  EQ((int)cudaCreateTextureObject(&t.pitched, &resource, &how, nullptr), (int)cudaErrorInvalidFilterSetting, 0);
  cudaGetLastError();
  how.readMode = cudaReadModeNormalizedFloat, how.normalizedCoords = 1;
  t.pitched = texture(resource, how);

  t.volume = texture(array(0), {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear});
  resource = array(cudaArrayLayered | cudaArraySurfaceLoadStore);
  t.layers = texture(resource, {});
  CU(cudaCreateSurfaceObject(&t.surface, &resource));

  const float want[] = {-9, 0, 0.2f, 1, 6.5f, 10, 5, 101, 101, 0};
  Buf<float> out(10);
  paint<<<1, 5>>>(t.surface);
  sample<<<1, 1>>>(t, out.d);
  out.down();
  for (int i = 0; i < 10; i++) CHECK(fabsf(out[i] - want[i]) < 1e-5f, i);
  CU(cudaDestroySurfaceObject(t.surface));
  CU(cudaDestroyTextureObject(t.layers));
  CU(cudaFreeArray(resource.res.array.array));
  return pass();
}
