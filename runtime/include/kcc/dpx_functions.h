/* The DPX functions: minima and maxima for dynamic programming, on a word or on each of its halves. */
#ifndef __KCC_DPX_FUNCTIONS_H__
#define __KCC_DPX_FUNCTIONS_H__

#include "specifiers.h"

namespace __kcc {

/* `Part` is the type of the numbers that a word holds. */
template <class Part> struct Dpx {
    template <class Op> static __KCC_BOTH unsigned each(unsigned a, unsigned b, Op op) {
        if (sizeof(Part) == 4) return op((Part)a, (Part)b);
        return (unsigned short)op((Part)a, (Part)b) | (unsigned)op((Part)(a >> 16), (Part)(b >> 16)) << 16;
    }
    struct Sum {
        __KCC_BOTH unsigned operator()(Part a, Part b) const { return (unsigned)a + (unsigned)b; }
    };
    struct Greater {
        __KCC_BOTH Part operator()(Part a, Part b) const { return a >= b ? a : b; }
    };
    struct Less {
        __KCC_BOTH Part operator()(Part a, Part b) const { return a <= b ? a : b; }
    };
    static __KCC_BOTH unsigned add(unsigned a, unsigned b) { return each(a, b, Sum()); }
    static __KCC_BOTH unsigned most(unsigned a, unsigned b) { return each(a, b, Greater()); }
    static __KCC_BOTH unsigned least(unsigned a, unsigned b) { return each(a, b, Less()); }
};

} // namespace __kcc

#define __KCC_DPX(op, pick, type, Word, Part)                                                        \
    static __KCC_BOTH Word __vi##op##3_##type(Word a, Word b, Word c) {                              \
        return __kcc::Dpx<Part>::pick(__kcc::Dpx<Part>::pick(a, b), c);                              \
    }                                                                                                \
    static __KCC_BOTH Word __viadd##op##_##type(Word a, Word b, Word c) {                            \
        return __kcc::Dpx<Part>::pick(__kcc::Dpx<Part>::add(a, b), c);                               \
    }
#define __KCC_DPX_RELU(op, pick, type, Word, Part)                                                   \
    static __KCC_BOTH Word __vi##op##_##type##_relu(Word a, Word b) {                                \
        return __kcc::Dpx<Part>::most(__kcc::Dpx<Part>::pick(a, b), 0);                              \
    }                                                                                                \
    static __KCC_BOTH Word __vi##op##3_##type##_relu(Word a, Word b, Word c) {                       \
        return __kcc::Dpx<Part>::most(__vi##op##3_##type(a, b, c), 0);                               \
    }                                                                                                \
    static __KCC_BOTH Word __viadd##op##_##type##_relu(Word a, Word b, Word c) {                     \
        return __kcc::Dpx<Part>::most(__viadd##op##_##type(a, b, c), 0);                             \
    }
/* These also tell where `a` was chosen, as it is in a tie. */
#define __KCC_DPX_WHOLE(op, pick, type, Word, Part)                                                  \
    __KCC_DPX(op, pick, type, Word, Part)                                                            \
    static __KCC_BOTH Word __vib##op##_##type(Word a, Word b, bool *is_a) {                          \
        Word chosen = __kcc::Dpx<Part>::pick(a, b);                                                  \
        *is_a = chosen == a;                                                                         \
        return chosen;                                                                               \
    }
#define __KCC_DPX_HALVES(op, pick, type, Word, Part)                                                 \
    __KCC_DPX(op, pick, type, Word, Part)                                                            \
    static __KCC_BOTH Word __vib##op##_##type(Word a, Word b, bool *high_is_a, bool *low_is_a) {     \
        Word chosen = __kcc::Dpx<Part>::pick(a, b);                                                  \
        *high_is_a = (chosen ^ a) >> 16 == 0;                                                        \
        *low_is_a = (chosen ^ a) << 16 == 0;                                                         \
        return chosen;                                                                               \
    }
#define __KCC_DPX_ALL(op, pick)                                                                      \
    __KCC_DPX_WHOLE(op, pick, s32, int, int)                                                         \
    __KCC_DPX_WHOLE(op, pick, u32, unsigned, unsigned)                                               \
    __KCC_DPX_HALVES(op, pick, s16x2, unsigned, short)                                               \
    __KCC_DPX_HALVES(op, pick, u16x2, unsigned, unsigned short)                                      \
    __KCC_DPX_RELU(op, pick, s32, int, int)                                                          \
    __KCC_DPX_RELU(op, pick, s16x2, unsigned, short)
__KCC_DPX_ALL(max, most)
__KCC_DPX_ALL(min, least)
#undef __KCC_DPX_ALL
#undef __KCC_DPX_HALVES
#undef __KCC_DPX_WHOLE
#undef __KCC_DPX_RELU
#undef __KCC_DPX

#endif
