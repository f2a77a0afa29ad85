/* Copies that a group's threads share. Each does its part at once, so waiting is a barrier. */
#ifndef __KCC_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H__
#define __KCC_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H__
#ifdef __CUDA__

#include "../cooperative_groups.h"

namespace cooperative_groups {
namespace details {

/* Neighbouring threads move neighbouring words, which makes vector code. */
template <class Word, class Group> __KCC_DEVICE void copy(const Group &group, void *to, const void *from, size_t bytes) {
    typedef Word __attribute__((may_alias)) Any;
    for (size_t i = group.thread_rank(); i < bytes / sizeof(Word); i += group.num_threads())
        ((Any *)to)[i] = ((const Any *)from)[i];
}

} // namespace details

template <class Group, class T, class Bytes>
__KCC_DEVICE void memcpy_async(const Group &group, T *to, const T *from, const Bytes &bytes) {
    if (((size_t)to | (size_t)from | (size_t)bytes) % 4 == 0)
        details::copy<unsigned>(group, to, from, (size_t)bytes);
    else
        details::copy<unsigned char>(group, to, from, (size_t)bytes);
}

/* Copies as many elements as both sides have. */
template <class Group, class T>
__KCC_DEVICE void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count) {
    memcpy_async(group, to, from, (room < count ? room : count) * sizeof(T));
}

template <class Group> __KCC_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __KCC_DEVICE void wait_prior(const Group &group) { group.sync(); }

} // namespace cooperative_groups

#endif
#endif
