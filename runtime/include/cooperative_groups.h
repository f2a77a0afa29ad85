/* Cooperative groups: the grid, the block, tiles of it, and any set of a warp's threads. */
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_
#ifdef __CUDA__

/* A counter that the blocks of this launch share, and that starts at 0. */
extern "C" __device__ unsigned long long *__kcc_import_grid_counter();

namespace cooperative_groups {

class coalesced_group;
template <unsigned _Size, class _Parent = void> class thread_block_tile;

namespace details {

__KCC_DEVICE unsigned __lane() { return __nvvm_read_ptx_sreg_laneid(); }
__KCC_DEVICE unsigned __rank_in_block() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__KCC_DEVICE unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__KCC_DEVICE unsigned long long __rank_of_block() {
    return blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
}
__KCC_DEVICE unsigned long long __grid_size() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }

/* The lanes of this thread's tile, where `__size` is a power of two up to 32. */
__KCC_DEVICE unsigned __tile_mask(unsigned __size) {
    return __size >= 32 ? ~0u : ((1u << __size) - 1) << (__lane() & -__size);
}

/* A barrier for `__parties` threads, on a counter that only rises. Arriving gives the count that ends this round. */
template <class _Tp> __KCC_DEVICE _Tp __arrive(_Tp *__counter, _Tp __parties) {
    __threadfence();
    return (atomicAdd(__counter, 1) / __parties + 1) * __parties;
}
template <class _Tp> __KCC_DEVICE void __await(_Tp *__counter, _Tp __end) {
    while (__atomic_load_n(__counter, __ATOMIC_ACQUIRE) < __end) {}
    __threadfence();
}

__KCC_DEVICE unsigned long long __arrive_with_block() {
    __syncthreads();
    __kcc_begin_uncounted();
    unsigned long long __end = __rank_in_block() == 0 ? __arrive(__kcc_import_grid_counter(), __grid_size()) : 0;
    __kcc_end_uncounted();
    return __end;
}
__KCC_DEVICE void __await_with_block(unsigned long long __end) {
    __kcc_begin_uncounted();
    if (__rank_in_block() == 0) __await(__kcc_import_grid_counter(), __end);
    __kcc_end_uncounted();
    __syncthreads();
}

__KCC_DEVICE void __sync_warps(unsigned *__counter, unsigned __warps) {
    __syncwarp();
    __kcc_begin_uncounted();
    if (__lane() == 0) __await(__counter, __arrive(__counter, __warps));
    __kcc_end_uncounted();
    __syncwarp();
}

} // namespace details

/* Any group. Which kind it is becomes known once calls are inlined. */
class thread_group {
public:
    __KCC_DEVICE unsigned long long thread_rank() const { return __rank_; }
    __KCC_DEVICE unsigned long long num_threads() const { return __size_; }
    __KCC_DEVICE unsigned long long size() const { return __size_; }
    __KCC_DEVICE unsigned get_type() const { return __kind_; }
    __KCC_DEVICE void sync() const {
        if (__kind_ == __of_grids) __trap();
        if (__kind_ == __of_lanes) __syncwarp(__mask_);
        if (__kind_ == __of_warps) details::__sync_warps(__counter_, __size_ / 32);
        if (__kind_ == __of_block) __syncthreads();
        if (__kind_ == __of_grid) details::__await_with_block(details::__arrive_with_block());
    }

protected:
    /* In the order of the numbers that `get_type` gives in CUDA. */
    enum __kind { __of_lanes = 1, __of_grids, __of_grid, __of_block, __of_warps };

    __KCC_DEVICE thread_group(__kind __what, unsigned long long __rank, unsigned long long __size,
                              unsigned __lane_mask = ~0u)
        : __kind_(__what), __mask_(__lane_mask), __rank_(__rank), __size_(__size), __counter_(nullptr) {}

    __kind __kind_;
    /* The members in this thread's warp. */
    unsigned __mask_;
    unsigned long long __rank_, __size_;
    unsigned *__counter_;

    friend __device__ coalesced_group tiled_partition(const thread_group &, unsigned);
};

class grid_group : public thread_group {
public:
    typedef unsigned long long arrival_token;

    __KCC_DEVICE grid_group() : thread_group(__of_grid, thread_rank(), num_threads()) {}

    /* Every launch is as good as a cooperative one. */
    __KCC_DEVICE bool is_valid() const { return true; }
    __KCC_DEVICE void sync() const { barrier_wait(barrier_arrive()); }
    __KCC_DEVICE arrival_token barrier_arrive() const { return details::__arrive_with_block(); }
    __KCC_DEVICE void barrier_wait(arrival_token &&__token) const { details::__await_with_block(__token); }

    static __KCC_DEVICE unsigned long long block_rank() { return details::__rank_of_block(); }
    static __KCC_DEVICE unsigned long long num_blocks() { return details::__grid_size(); }
    static __KCC_DEVICE unsigned long long thread_rank() {
        return block_rank() * details::__block_size() + details::__rank_in_block();
    }
    static __KCC_DEVICE unsigned long long num_threads() { return num_blocks() * details::__block_size(); }
    static __KCC_DEVICE unsigned long long size() { return num_threads(); }
    static __KCC_DEVICE dim3 block_index() { return blockIdx; }
    static __KCC_DEVICE dim3 dim_blocks() { return gridDim; }
    static __KCC_DEVICE dim3 group_dim() { return gridDim; }
    static __KCC_DEVICE dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }
    static __KCC_DEVICE dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }
};

/* No launch spans several devices, so this group is never valid. It has one grid, and cannot synchronize. */
class multi_grid_group : public thread_group {
public:
    __KCC_DEVICE multi_grid_group() : thread_group(__of_grids, grid_group::thread_rank(), grid_group::num_threads()) {}

    __KCC_DEVICE bool is_valid() const { return false; }
    __KCC_DEVICE unsigned grid_rank() const { return 0; }
    __KCC_DEVICE unsigned num_grids() const { return 1; }
};

class thread_block : public thread_group {
public:
    struct arrival_token {};

    __KCC_DEVICE thread_block() : thread_group(__of_block, thread_rank(), num_threads()) {}

    static __KCC_DEVICE void sync() { __syncthreads(); }
    __KCC_DEVICE arrival_token barrier_arrive() const { return {}; }
    __KCC_DEVICE void barrier_wait(arrival_token &&) const { sync(); }

    static __KCC_DEVICE unsigned thread_rank() { return details::__rank_in_block(); }
    static __KCC_DEVICE unsigned num_threads() { return details::__block_size(); }
    static __KCC_DEVICE unsigned size() { return num_threads(); }
    static __KCC_DEVICE dim3 group_index() { return blockIdx; }
    static __KCC_DEVICE dim3 thread_index() { return threadIdx; }
    static __KCC_DEVICE dim3 dim_threads() { return blockDim; }
    static __KCC_DEVICE dim3 group_dim() { return blockDim; }
};

namespace details {

/* One of the groups into which a parent was divided. */
class __part : public thread_group {
public:
    __KCC_DEVICE unsigned meta_group_rank() const { return __place_; }
    __KCC_DEVICE unsigned meta_group_size() const { return __parts_; }
    __KCC_DEVICE unsigned thread_rank() const { return __rank_; }
    __KCC_DEVICE unsigned __mask() const { return __mask_; }

protected:
    __KCC_DEVICE __part(__kind __what, unsigned __rank, unsigned __size, unsigned __lane_mask, unsigned __place,
                        unsigned __parts)
        : thread_group(__what, __rank, __size, __lane_mask), __place_(__place), __parts_(__parts) {}

    unsigned __place_, __parts_;
};

/* What groups within a warp share. `_Group::__by_rank` turns a mask of lanes into one of ranks. */
template <class _Group> class __lanes : public __part {
public:
    __KCC_DEVICE void sync() const { __syncwarp(__members()); }
    __KCC_DEVICE int any(int __predicate) const { return __any_sync(__members(), __predicate); }
    __KCC_DEVICE int all(int __predicate) const { return __all_sync(__members(), __predicate); }
    __KCC_DEVICE unsigned ballot(int __predicate) const {
        return __self().__by_rank(__ballot_sync(__members(), __predicate));
    }
    template <class _Tp> __KCC_DEVICE unsigned match_any(_Tp __value) const {
        return __self().__by_rank(__match_any_sync(__members(), __value));
    }
    template <class _Tp> __KCC_DEVICE unsigned match_all(_Tp __value, int &__same) const {
        return __self().__by_rank(__match_all_sync(__members(), __value, &__same));
    }

protected:
    __KCC_DEVICE __lanes(unsigned __rank, unsigned __size, unsigned __lane_mask, unsigned __place, unsigned __parts)
        : __part(__of_lanes, __rank, __size, __lane_mask, __place, __parts) {}

private:
    __KCC_DEVICE const _Group &__self() const { return static_cast<const _Group &>(*this); }
    __KCC_DEVICE unsigned __members() const { return __self().__mask(); }
};

template <unsigned _Size, bool __spans_warps = (_Size > 32)> class __tile : public __lanes<__tile<_Size>> {
public:
    /* Computed afresh, so that it is a constant wherever the tile is a whole warp. */
    static __KCC_DEVICE unsigned __mask() { return __tile_mask(_Size); }
    static __KCC_DEVICE unsigned thread_rank() { return __lane() % _Size; }

    template <class _Tp> __KCC_DEVICE _Tp shfl(_Tp __value, int __rank) const {
        return __kcc::__shuffle<__kcc::__by_index>(__mask(), __value, __rank, _Size);
    }
    template <class _Tp> __KCC_DEVICE _Tp shfl_up(_Tp __value, unsigned __distance) const {
        return __kcc::__shuffle<__kcc::__upward>(__mask(), __value, __distance, _Size);
    }
    template <class _Tp> __KCC_DEVICE _Tp shfl_down(_Tp __value, unsigned __distance) const {
        return __kcc::__shuffle<__kcc::__downward>(__mask(), __value, __distance, _Size);
    }
    template <class _Tp> __KCC_DEVICE _Tp shfl_xor(_Tp __value, unsigned __bits) const {
        return __kcc::__shuffle<__kcc::__by_xor>(__mask(), __value, __bits, _Size);
    }

protected:
    template <class _Parent>
    __KCC_DEVICE __tile(const _Parent &, unsigned __place, unsigned __parts)
        : __lanes<__tile>(thread_rank(), _Size, __mask(), __place, __parts) {}

private:
    friend class __lanes<__tile>;
    static __KCC_DEVICE unsigned __by_rank(unsigned __lane_mask) { return __lane_mask >> (__lane() & -_Size); }
};

/* A tile of several warps, which meet in shared memory. */
template <unsigned _Size> class __tile<_Size, true> : public __part {
public:
    static __KCC_DEVICE unsigned thread_rank() { return __rank_in_block() % _Size; }
    __KCC_DEVICE void sync() const { __sync_warps(__counter_, _Size / 32); }
    __KCC_DEVICE int any(int __predicate) const { return !all(!__predicate); }
    __KCC_DEVICE int all(int __predicate) const {
        int __holds = __all_sync(~0u, __predicate);
        return __fold_warps(__holds, __lane() == 0, _Size / 32, [](int __a, int __b) { return __a && __b; });
    }
    template <class _Tp> __KCC_DEVICE _Tp shfl(_Tp __value, unsigned __rank) const {
        _Tp *__slots = __publish(__value, __rank_ == __rank % _Size);
        __value = __slots[__rank % _Size / 32];
        sync();
        return __value;
    }

    /* Combines the values of the tile's first `__warps` warps, each of which has one thread that `__speaks`. */
    template <class _Tp, class _Op>
    __KCC_DEVICE _Tp __fold_warps(_Tp __value, bool __speaks, unsigned __warps, _Op &&__op) const {
        _Tp *__slots = __publish(__value, __speaks);
        __value = __slots[0];
        for (unsigned __warp = 1; __warp < __warps; __warp++) __value = __op(__value, __slots[__warp]);
        sync();
        return __value;
    }

protected:
    template <class _Parent>
    __KCC_DEVICE __tile(const _Parent &__parent, unsigned __place, unsigned __parts)
        : __part(__of_warps, thread_rank(), _Size, ~0u, __place, __parts) {
        __shared__ unsigned __counters[1024 / _Size];
        __counter_ = __counters + __rank_in_block() / _Size;
        __parent.sync();
        if (__rank_ == 0) *__counter_ = 0;
        __parent.sync();
    }

private:
    /* Returns the tile's slots, one for each warp. */
    template <class _Tp> __KCC_DEVICE _Tp *__publish(const _Tp &__value, bool __speaks) const {
        __shared__ __align__(alignof(_Tp)) char __slots[32 * sizeof(_Tp)];
        if (__speaks) memcpy(__slots + __rank_in_block() / 32 * sizeof(_Tp), &__value, sizeof(_Tp));
        sync();
        return (_Tp *)__slots + __rank_in_block() / _Size * (_Size / 32);
    }
};

} // namespace details

class coalesced_group : public details::__lanes<coalesced_group> {
public:
    explicit __KCC_DEVICE coalesced_group(unsigned __lane_mask, unsigned __place = 0, unsigned __parts = 1)
        : __lanes(__popc(__lane_mask & ((1u << details::__lane()) - 1)), __popc(__lane_mask), __lane_mask, __place,
                  __parts) {}

    __KCC_DEVICE unsigned num_threads() const { return __size_; }
    __KCC_DEVICE unsigned size() const { return __size_; }

    template <class _Tp> __KCC_DEVICE _Tp shfl(_Tp __value, unsigned __rank) const {
        return __kcc::__shuffle<__kcc::__by_index>(__mask_, __value, __lane_of(__rank % size()), 32);
    }
    template <class _Tp> __KCC_DEVICE _Tp shfl_up(_Tp __value, unsigned __distance) const {
        return shfl(__value, __distance <= __rank_ ? __rank_ - __distance : __rank_);
    }
    template <class _Tp> __KCC_DEVICE _Tp shfl_down(_Tp __value, unsigned __distance) const {
        return shfl(__value, __rank_ + __distance < __size_ ? __rank_ + __distance : __rank_);
    }

private:
    friend class __lanes;
    __KCC_DEVICE unsigned __lane_of(unsigned __rank) const { return __fns(__mask_, 0, __rank + 1); }
    __KCC_DEVICE unsigned __by_rank(unsigned __lane_mask) const {
        unsigned __ranks = 0, __rank = 0;
        for (unsigned __rest = __mask_; __rest; __rest &= __rest - 1, __rank++)
            __ranks |= unsigned((__lane_mask & __rest & -__rest) != 0) << __rank;
        return __ranks;
    }
};

template <unsigned _Size> class thread_block_tile<_Size, void> : public details::__tile<_Size> {
    static_assert(_Size > 0 && _Size <= 1024 && (_Size & (_Size - 1)) == 0,
                  "a tile's size is a power of two up to 1024");

public:
    template <class _Group, class = decltype(((const _Group *)nullptr)->num_threads())>
    __KCC_DEVICE thread_block_tile(const _Group &__parent, int)
        : details::__tile<_Size>(__parent, __parent.thread_rank() / _Size,
                                 (__parent.num_threads() + _Size - 1) / _Size) {}

    static __KCC_DEVICE constexpr unsigned num_threads() { return _Size; }
    static __KCC_DEVICE constexpr unsigned size() { return _Size; }
};

namespace details {

/* A tile's place in its parent. Where the parent's type tells its ranks, these need no object. */
template <unsigned _Size, class _Parent, class = void> class __placed_tile : public thread_block_tile<_Size> {
protected:
    explicit __KCC_DEVICE __placed_tile(const _Parent &__parent) : thread_block_tile<_Size>(__parent, 0) {}
};
template <unsigned _Size, class _Parent>
class __placed_tile<_Size, _Parent, decltype((void)*&_Parent::thread_rank)> : public thread_block_tile<_Size> {
public:
    static __KCC_DEVICE unsigned meta_group_rank() { return _Parent::thread_rank() / _Size; }
    static __KCC_DEVICE unsigned meta_group_size() { return (_Parent::num_threads() + _Size - 1) / _Size; }

protected:
    explicit __KCC_DEVICE __placed_tile(const _Parent &__parent) : thread_block_tile<_Size>(__parent, 0) {}
};

} // namespace details

template <unsigned _Size, class _Parent> class thread_block_tile : public details::__placed_tile<_Size, _Parent> {
public:
    explicit __KCC_DEVICE thread_block_tile(const _Parent &__parent)
        : details::__placed_tile<_Size, _Parent>(__parent) {}
};

/* Tiles of several warps need no memory of the caller's. */
template <unsigned _MaxBlockSize = 1024> struct block_tile_memory {};

__KCC_DEVICE grid_group this_grid() { return {}; }
__KCC_DEVICE multi_grid_group this_multi_grid() { return {}; }
__KCC_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _Size> __KCC_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) { return {}; }
__KCC_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned _Size, class _Parent> __KCC_DEVICE thread_block_tile<_Size, _Parent>
tiled_partition(const _Parent &__parent) {
    return thread_block_tile<_Size, _Parent>(__parent);
}
__KCC_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

/* `__size` is a power of two up to 32. */
__KCC_DEVICE coalesced_group tiled_partition(const thread_group &__parent, unsigned __size) {
    unsigned __lane_mask = details::__tile_mask(__size), __place = __parent.__rank_ / __size;
    if (__parent.__mask_ != ~0u) {
        /* The parent may have gaps. */
        unsigned __first = __fns(__parent.__mask_, 0, __place * __size + 1),
                 __next = __fns(__parent.__mask_, __first, __size + 1);
        __lane_mask = __parent.__mask_ & ~0u << __first & (__next < 32 ? (1u << __next) - 1 : ~0u);
    }
    return coalesced_group(__lane_mask, __place, (__parent.__size_ + __size - 1) / __size);
}

namespace details {

/* Divides the lanes of `__parent` by their labels. The parts are ranked by their first lanes. */
template <class _Label> __KCC_DEVICE coalesced_group __divide(unsigned __parent, _Label __label) {
    unsigned __lane_mask = __kcc::__match_value(__parent, __label), __first = __ffs(__lane_mask) - 1;
    unsigned __leaders = __ballot_sync(__parent, __lane() == __first);
    return coalesced_group(__lane_mask, __popc(__leaders & ((1u << __first) - 1)), __popc(__leaders));
}
/* Here the part for `true` comes second. */
__KCC_DEVICE coalesced_group __divide(unsigned __parent, bool __label) {
    unsigned __chosen = __ballot_sync(__parent, __label), __rest = __ballot_sync(__parent, !__label);
    return __chosen && __rest ? coalesced_group(__label ? __chosen : __rest, __label, 2)
                              : coalesced_group(__chosen | __rest);
}

} // namespace details

template <class _Label>
__KCC_DEVICE coalesced_group labeled_partition(const coalesced_group &__parent, _Label __label) {
    return details::__divide(__parent.__mask(), __label);
}
template <class _Label, unsigned _Size, class _Parent>
__KCC_DEVICE coalesced_group labeled_partition(const thread_block_tile<_Size, _Parent> &__parent, _Label __label) {
    static_assert(_Size <= 32, "only a tile within a warp can be partitioned by a value");
    return details::__divide(__parent.__mask(), __label);
}
__KCC_DEVICE coalesced_group binary_partition(const coalesced_group &__parent, bool __predicate) {
    return labeled_partition(__parent, __predicate);
}
template <unsigned _Size, class _Parent>
__KCC_DEVICE coalesced_group binary_partition(const thread_block_tile<_Size, _Parent> &__parent, bool __predicate) {
    return labeled_partition(__parent, __predicate);
}

template <class _Group> __KCC_DEVICE void sync(const _Group &__group) { __group.sync(); }
template <class _Group> __KCC_DEVICE void synchronize(const _Group &__group) { __group.sync(); }
template <class _Group> __KCC_DEVICE auto thread_rank(const _Group &__group) -> decltype(__group.thread_rank()) {
    return __group.thread_rank();
}
template <class _Group> __KCC_DEVICE auto group_size(const _Group &__group) -> decltype(__group.num_threads()) {
    return __group.num_threads();
}

template <class _Group, class _Function, class... _Args>
__KCC_DEVICE void invoke_one(const _Group &__group, _Function &&__function, _Args &&...__args) {
    if (__group.thread_rank() == 0) __function(static_cast<_Args &&>(__args)...);
}
template <class _Group, class _Function, class... _Args>
__KCC_DEVICE auto invoke_one_broadcast(const _Group &__group, _Function &&__function, _Args &&...__args) ->
    decltype(__kcc::__copy_of(__function(static_cast<_Args &&>(__args)...))) {
    decltype(__kcc::__copy_of(__function(static_cast<_Args &&>(__args)...))) __result{};
    if (__group.thread_rank() == 0) __result = __function(static_cast<_Args &&>(__args)...);
    return __group.shfl(__result, 0);
}

namespace experimental {
using cooperative_groups::block_tile_memory;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
} // namespace experimental

} // namespace cooperative_groups

#endif
#endif
