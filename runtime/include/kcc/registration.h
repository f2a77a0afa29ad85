/* Tells the runtime which device code belongs to this file's host code. */
#ifndef __KCC_REGISTRATION_H__
#define __KCC_REGISTRATION_H__
#ifndef __CUDA_ARCH__

/* The descriptor of the device side. The driver makes the name local once it has joined both sides. */
extern "C" __attribute__((visibility("hidden"))) const char __kcc_module[];
extern "C" void **kcc1_register_fat_binary(const void *module);

/* The constructor that clang writes calls this in place of the runtime's function of the same name. */
static void **__kcc_register(void *) __asm__("__cudaRegisterFatBinary");
static __attribute__((used, nodebug)) void **__kcc_register(void *) { return kcc1_register_fat_binary(__kcc_module); }

#endif
#endif
