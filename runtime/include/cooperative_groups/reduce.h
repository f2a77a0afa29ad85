/* Reductions over a tile or a coalesced group. Every thread gets the result. */
#ifndef __KCC_COOPERATIVE_GROUPS_REDUCE_H__
#define __KCC_COOPERATIVE_GROUPS_REDUCE_H__
#ifdef __CUDA__

#include "scan.h"

namespace cooperative_groups {
namespace details {

template <class T, class Op> __KCC_DEVICE T total(const coalesced_group &group, T value, Op &op) {
    return group.shfl(scan(group, value, op), group.size() - 1);
}

template <unsigned Size, class T, class Op> __KCC_DEVICE T total(const tile<Size, false> &group, T value, Op &op) {
#pragma unroll
    for (unsigned bit = Size / 2; bit; bit /= 2) value = op(value, group.shfl_xor(value, bit));
    return value;
}

template <unsigned Size, class T, class Op> __KCC_DEVICE T total(const tile<Size, true> &group, T value, Op &op) {
    return group.__fold_warps(total(tiled_partition<32>(group), value, op), lane() == 0, Size / 32, op);
}

} // namespace details

template <class Group, class T, class Op> __KCC_DEVICE details::combined<T, Op> reduce(const Group &group, T value, Op &&op) {
    return details::total(group, details::combined<T, Op>(value), op);
}

} // namespace cooperative_groups

#endif
#endif
