/* Prefix sums over a tile or a coalesced group, and the operations that they and reductions take. */
#ifndef __KCC_COOPERATIVE_GROUPS_SCAN_H__
#define __KCC_COOPERATIVE_GROUPS_SCAN_H__
#ifdef __CUDA__

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __KCC_OPERATION(name, result)                                  \
    template <class T> struct name {                                   \
        __KCC_DEVICE T operator()(T a, T b) const { return result; }  \
    };
__KCC_OPERATION(plus, a + b)
__KCC_OPERATION(less, b < a ? b : a)
__KCC_OPERATION(greater, a < b ? b : a)
__KCC_OPERATION(bit_and, a & b)
__KCC_OPERATION(bit_or, a | b)
__KCC_OPERATION(bit_xor, a ^ b)
#undef __KCC_OPERATION

namespace details {

template <class T, class Op> using combined = typename std::decay<decltype((*(typename std::decay<Op>::type *)nullptr)(*(T *)nullptr, *(T *)nullptr))>::type;

template <class Group, class T, class Op> __KCC_DEVICE T scan(const lanes<Group> &lanes, T value, Op &op) {
    const Group &group = static_cast<const Group &>(lanes);
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = op(earlier, value);
    }
    return value;
}

template <unsigned Size, class T, class Op> __KCC_DEVICE T scan(const tile<Size, true> &group, T value, Op &op) {
    value = scan(tiled_partition<32>(group), value, op);
    unsigned warp = group.thread_rank() / 32;
    T earlier = group.__fold_warps(value, lane() == 31, warp, op);
    return warp ? op(earlier, value) : value;
}

/* The value of the thread before this one. */
template <class Group, class T> __KCC_DEVICE T previous(const lanes<Group> &group, T value) {
    return static_cast<const Group &>(group).shfl_up(value, 1);
}

template <unsigned Size, class T> __KCC_DEVICE T previous(const tile<Size, true> &group, T value) {
    T of_warp = group.__fold_warps(value, lane() == 31, group.thread_rank() / 32, [](T, T last) { return last; });
    value = tiled_partition<32>(group).shfl_up(value, 1);
    return lane() ? value : of_warp;
}

} // namespace details

template <class Group, class T, class Op = plus<T>>
__KCC_DEVICE details::combined<T, Op> inclusive_scan(const Group &group, T value, Op &&op = Op()) {
    return details::scan(group, details::combined<T, Op>(value), op);
}

template <class Group, class T, class Op = plus<T>>
__KCC_DEVICE details::combined<T, Op> exclusive_scan(const Group &group, T value, Op &&op = Op()) {
    details::combined<T, Op> before = details::previous(group, inclusive_scan(group, value, op));
    return group.thread_rank() ? before : details::combined<T, Op>();
}

} // namespace cooperative_groups

#endif
#endif
