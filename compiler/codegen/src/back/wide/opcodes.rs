//! The table of instructions. `form.rs` explains its columns, and a test decodes every row.
//!
//! An entry with one row is an [`Opcode`]. One with two is a [`BySize`], and one with four a
//! [`ByType`], whose rows are those for `ps`, `pd`, `ss` and `sd`. A `_` in place of a mnemonic
//! means that code for that instruction set cannot use the row.

use super::form::{BySize, ByType, FmaOrders, Form, Lengths, Map, Opcode, Operands, Prefix, W};
use super::form::{Direction::*, Rm::*, Size::*};

macro_rules! mnemonic {
    (_) => {
        None
    };
    ($name:ident) => {
        Some(stringify!($name))
    };
}

macro_rules! extension {
    () => {
        None
    };
    ($digit:literal) => {
        Some($digit)
    };
}

/// Defines the constant for an entry, with the type that its number of rows calls for.
macro_rules! entry {
    ($(#[$doc:meta])* $name:ident = $only:expr) => {
        $(#[$doc])* pub const $name: Opcode = $only;
    };
    ($(#[$doc:meta])* $name:ident = $bits32:expr, $bits64:expr) => {
        $(#[$doc])* pub const $name: BySize = BySize { bits32: $bits32, bits64: $bits64 };
    };
    ($(#[$doc:meta])* $name:ident = $ps:expr, $pd:expr, $ss:expr, $sd:expr) => {
        $(#[$doc])* pub const $name: ByType = ByType {
            packed: BySize { bits32: $ps, bits64: $pd },
            scalar: BySize { bits32: $ss, bits64: $sd },
        };
    };
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident {$(
        $avx2:tt $avx512:tt $operands:ident $lengths:ident
        $prefix:ident $map:ident $byte:literal $(/ $digit:literal)? $w:ident $rm:expr;
    )+})*) => {
        $(entry! { $(#[$doc])* $name = $(&Form {
            in_avx2: mnemonic!($avx2),
            in_avx512: mnemonic!($avx512),
            operands: Operands::$operands,
            lengths: Lengths::$lengths,
            prefix: Prefix::$prefix,
            map: Map::$map,
            byte: $byte,
            extension: extension!($($digit)?),
            w: W::$w,
            rm: $rm,
        }),+ })*

        #[cfg(test)]
        pub fn table() -> Vec<Opcode> {
            [$(super::form::Entry::forms($name)),*].concat()
        }
    };
}

opcodes! {
    // The columns: the mnemonics in AVX2 and in AVX-512, `Operands`, `Lengths`, `Prefix`, `Map`,
    // the opcode and its extension, `W` and `Rm`.

    // Arithmetic on floats.
    VADD {
        vaddps         vaddps         RVM  XYZ    NP  M0F   0x58   W0 Any(Lanes);
        vaddpd         vaddpd         RVM  XYZ    P66 M0F   0x58   WE Any(Lanes);
        vaddss         vaddss         RVM  X      PF3 M0F   0x58   W0 Any(Bytes(4));
        vaddsd         vaddsd         RVM  X      PF2 M0F   0x58   WE Any(Bytes(8));
    }
    VADD_DOWN {
        _              vaddps         RVM  Z      NP  M0F   0x58   W0 Rounded(Down);
        _              vaddpd         RVM  Z      P66 M0F   0x58   W1 Rounded(Down);
    }
    VADD_UP {
        _              vaddps         RVM  Z      NP  M0F   0x58   W0 Rounded(Up);
        _              vaddpd         RVM  Z      P66 M0F   0x58   W1 Rounded(Up);
    }
    VSUB {
        vsubps         vsubps         RVM  XYZ    NP  M0F   0x5c   W0 Any(Lanes);
        vsubpd         vsubpd         RVM  XYZ    P66 M0F   0x5c   WE Any(Lanes);
        vsubss         vsubss         RVM  X      PF3 M0F   0x5c   W0 Any(Bytes(4));
        vsubsd         vsubsd         RVM  X      PF2 M0F   0x5c   WE Any(Bytes(8));
    }
    VMUL {
        vmulps         vmulps         RVM  XYZ    NP  M0F   0x59   W0 Any(Lanes);
        vmulpd         vmulpd         RVM  XYZ    P66 M0F   0x59   WE Any(Lanes);
        vmulss         vmulss         RVM  X      PF3 M0F   0x59   W0 Any(Bytes(4));
        vmulsd         vmulsd         RVM  X      PF2 M0F   0x59   WE Any(Bytes(8));
    }
    VDIV {
        vdivps         vdivps         RVM  XYZ    NP  M0F   0x5e   W0 Any(Lanes);
        vdivpd         vdivpd         RVM  XYZ    P66 M0F   0x5e   WE Any(Lanes);
        vdivss         vdivss         RVM  X      PF3 M0F   0x5e   W0 Any(Bytes(4));
        vdivsd         vdivsd         RVM  X      PF2 M0F   0x5e   WE Any(Bytes(8));
    }
    /// `if a < b { a } else { b }`
    VMIN {
        vminps         vminps         RVM  XYZ    NP  M0F   0x5d   W0 Any(Lanes);
        vminpd         vminpd         RVM  XYZ    P66 M0F   0x5d   WE Any(Lanes);
        vminss         vminss         RVM  X      PF3 M0F   0x5d   W0 Any(Bytes(4));
        vminsd         vminsd         RVM  X      PF2 M0F   0x5d   WE Any(Bytes(8));
    }
    /// `if b < a { a } else { b }`
    VMAX {
        vmaxps         vmaxps         RVM  XYZ    NP  M0F   0x5f   W0 Any(Lanes);
        vmaxpd         vmaxpd         RVM  XYZ    P66 M0F   0x5f   WE Any(Lanes);
        vmaxss         vmaxss         RVM  X      PF3 M0F   0x5f   W0 Any(Bytes(4));
        vmaxsd         vmaxsd         RVM  X      PF2 M0F   0x5f   WE Any(Bytes(8));
    }
    VSQRT {
        vsqrtps        vsqrtps        RM   XYZ    NP  M0F   0x51   W0 Any(Lanes);
        vsqrtpd        vsqrtpd        RM   XYZ    P66 M0F   0x51   WE Any(Lanes);
        vsqrtss        vsqrtss        RVM  X      PF3 M0F   0x51   W0 Any(Bytes(4));
        vsqrtsd        vsqrtsd        RVM  X      PF2 M0F   0x51   WE Any(Bytes(8));
    }
    /// Classifies the first input, and looks up what to make of it in the second, which has four
    /// bits for each class: 0 keeps the result's register, and 1 copies the input.
    VFIXUPIMM {
        _              vfixupimmps    RVMI XYZ    P66 M0F3A 0x54   W0 Any(Lanes);
    }
    /// An estimate of `1 / sqrt`, good to 14 bits.
    VRSQRT14 {
        _              vrsqrt14ps     RM   XYZ    P66 M0F38 0x4e   W0 Any(Lanes);
        _              vrsqrt14pd     RM   XYZ    P66 M0F38 0x4e   W1 Any(Lanes);
        _              vrsqrt14ss     RVM  X      P66 M0F38 0x4f   W0 Any(Bytes(4));
        _              vrsqrt14sd     RVM  X      P66 M0F38 0x4f   W1 Any(Bytes(8));
    }
    /// The immediate is one of [`rounding`].
    VROUND {
        vroundps       vrndscaleps    RMI  XYZ    P66 M0F3A 0x08   W0 Any(Lanes);
        vroundpd       vrndscalepd    RMI  XYZ    P66 M0F3A 0x09   WE Any(Lanes);
        vroundss       vrndscaless    RVMI X      P66 M0F3A 0x0a   W0 Any(Bytes(4));
        vroundsd       vrndscalesd    RVMI X      P66 M0F3A 0x0b   WE Any(Bytes(8));
    }

    // Arithmetic on integers.
    VPADD {
        vpaddd         vpaddd         RVM  XYZ    P66 M0F   0xfe   W0 Any(Lanes);
        vpaddq         vpaddq         RVM  XYZ    P66 M0F   0xd4   WE Any(Lanes);
    }
    VPSUB {
        vpsubd         vpsubd         RVM  XYZ    P66 M0F   0xfa   W0 Any(Lanes);
        vpsubq         vpsubq         RVM  XYZ    P66 M0F   0xfb   WE Any(Lanes);
    }
    VPMULL {
        vpmulld        vpmulld        RVM  XYZ    P66 M0F38 0x40   W0 Any(Lanes);
        _              vpmullq        RVM  XYZ    P66 M0F38 0x40   W1 Any(Lanes);
    }
    /// The signed 64-bit products of the even 32-bit lanes.
    VPMULDQ {
        vpmuldq        vpmuldq        RVM  XYZ    P66 M0F38 0x28   WE Any(Lanes);
    }
    /// The unsigned 64-bit products of the even 32-bit lanes.
    VPMULUDQ {
        vpmuludq       vpmuludq       RVM  XYZ    P66 M0F   0xf4   WE Any(Lanes);
    }
    VPMINS {
        vpminsd        vpminsd        RVM  XYZ    P66 M0F38 0x39   W0 Any(Lanes);
        _              vpminsq        RVM  XYZ    P66 M0F38 0x39   W1 Any(Lanes);
    }
    VPMINU {
        vpminud        vpminud        RVM  XYZ    P66 M0F38 0x3b   W0 Any(Lanes);
        _              vpminuq        RVM  XYZ    P66 M0F38 0x3b   W1 Any(Lanes);
    }
    VPMAXS {
        vpmaxsd        vpmaxsd        RVM  XYZ    P66 M0F38 0x3d   W0 Any(Lanes);
        _              vpmaxsq        RVM  XYZ    P66 M0F38 0x3d   W1 Any(Lanes);
    }
    VPMAXU {
        vpmaxud        vpmaxud        RVM  XYZ    P66 M0F38 0x3f   W0 Any(Lanes);
        _              vpmaxuq        RVM  XYZ    P66 M0F38 0x3f   W1 Any(Lanes);
    }
    VPABS {
        vpabsd         vpabsd         RM   XYZ    P66 M0F38 0x1e   W0 Any(Lanes);
        _              vpabsq         RM   XYZ    P66 M0F38 0x1f   W1 Any(Lanes);
    }
    VPLZCNT {
        _              vplzcntd       RM   XYZ    P66 M0F38 0x44   W0 Any(Lanes);
        _              vplzcntq       RM   XYZ    P66 M0F38 0x44   W1 Any(Lanes);
    }

    // Arithmetic on lanes of 16 bits.
    VPADDW {
        vpaddw         vpaddw         RVM  XYZ    P66 M0F   0xfd   W0 Any(Whole);
    }
    VPSUBW {
        vpsubw         vpsubw         RVM  XYZ    P66 M0F   0xf9   W0 Any(Whole);
    }
    VPMULLW {
        vpmullw        vpmullw        RVM  XYZ    P66 M0F   0xd5   W0 Any(Whole);
    }
    VPMINSW {
        vpminsw        vpminsw        RVM  XYZ    P66 M0F   0xea   W0 Any(Whole);
    }
    VPMAXSW {
        vpmaxsw        vpmaxsw        RVM  XYZ    P66 M0F   0xee   W0 Any(Whole);
    }
    VPSLLW {
        vpsllw         vpsllw         VMI  XYZ    P66 M0F   0x71/6 W0 AnyInEvex(Whole);
    }
    VPSRLW {
        vpsrlw         vpsrlw         VMI  XYZ    P66 M0F   0x71/2 W0 AnyInEvex(Whole);
    }
    VPSRAW {
        vpsraw         vpsraw         VMI  XYZ    P66 M0F   0x71/4 W0 AnyInEvex(Whole);
    }
    VPMOVZXBW {
        vpmovzxbw      vpmovzxbw      RM   XYZ    P66 M0F38 0x30   W0 Any(Half);
    }
    VPMOVWB {
        _              vpmovwb        MR   XYZ    PF3 M0F38 0x30   W0 Any(Half);
    }
    VPBROADCASTW {
        vpbroadcastw   vpbroadcastw   RM   XYZ    P66 M0F38 0x79   W0 Reg;
    }

    // Logic and shifts.
    VPAND {
        vpand          vpandd         RVM  XYZ    P66 M0F   0xdb   W0 Any(Lanes);
        vpand          vpandq         RVM  XYZ    P66 M0F   0xdb   WE Any(Lanes);
    }
    /// `!a & b`
    VPANDN {
        vpandn         vpandnd        RVM  XYZ    P66 M0F   0xdf   W0 Any(Lanes);
        vpandn         vpandnq        RVM  XYZ    P66 M0F   0xdf   WE Any(Lanes);
    }
    VPOR {
        vpor           vpord          RVM  XYZ    P66 M0F   0xeb   W0 Any(Lanes);
        vpor           vporq          RVM  XYZ    P66 M0F   0xeb   WE Any(Lanes);
    }
    VPXOR {
        vpxor          vpxord         RVM  XYZ    P66 M0F   0xef   W0 Any(Lanes);
        vpxor          vpxorq         RVM  XYZ    P66 M0F   0xef   WE Any(Lanes);
    }
    /// The immediate is a truth table. The result's register is the first of three inputs.
    VPTERNLOG {
        _              vpternlogd     RVMI XYZ    P66 M0F3A 0x25   W0 Any(Lanes);
        _              vpternlogq     RVMI XYZ    P66 M0F3A 0x25   W1 Any(Lanes);
    }
    VPSLLV {
        vpsllvd        vpsllvd        RVM  XYZ    P66 M0F38 0x47   W0 Any(Lanes);
        vpsllvq        vpsllvq        RVM  XYZ    P66 M0F38 0x47   W1 Any(Lanes);
    }
    VPSRLV {
        vpsrlvd        vpsrlvd        RVM  XYZ    P66 M0F38 0x45   W0 Any(Lanes);
        vpsrlvq        vpsrlvq        RVM  XYZ    P66 M0F38 0x45   W1 Any(Lanes);
    }
    VPSRAV {
        vpsravd        vpsravd        RVM  XYZ    P66 M0F38 0x46   W0 Any(Lanes);
        _              vpsravq        RVM  XYZ    P66 M0F38 0x46   W1 Any(Lanes);
    }
    VPSLL {
        vpslld         vpslld         VMI  XYZ    P66 M0F   0x72/6 W0 AnyInEvex(Lanes);
        vpsllq         vpsllq         VMI  XYZ    P66 M0F   0x73/6 WE AnyInEvex(Lanes);
    }
    VPSRL {
        vpsrld         vpsrld         VMI  XYZ    P66 M0F   0x72/2 W0 AnyInEvex(Lanes);
        vpsrlq         vpsrlq         VMI  XYZ    P66 M0F   0x73/2 WE AnyInEvex(Lanes);
    }
    VPSRA {
        vpsrad         vpsrad         VMI  XYZ    P66 M0F   0x72/4 W0 AnyInEvex(Lanes);
        _              vpsraq         VMI  XYZ    P66 M0F   0x72/4 W1 AnyInEvex(Lanes);
    }
    VPROL {
        _              vprold         VMI  XYZ    P66 M0F   0x72/1 W0 AnyInEvex(Lanes);
        _              vprolq         VMI  XYZ    P66 M0F   0x72/1 W1 AnyInEvex(Lanes);
    }

    // Comparisons and blends.
    /// The immediate is one of [`predicate`].
    VCMP {
        vcmpps         vcmpps         RVMI XYZ    NP  M0F   0xc2   W0 Any(Lanes);
        vcmppd         vcmppd         RVMI XYZ    P66 M0F   0xc2   WE Any(Lanes);
        vcmpss         vcmpss         RVMI X      PF3 M0F   0xc2   W0 Any(Bytes(4));
        vcmpsd         vcmpsd         RVMI X      PF2 M0F   0xc2   WE Any(Bytes(8));
    }
    VPCMP {
        _              vpcmpd         RVMI XYZ    P66 M0F3A 0x1f   W0 Any(Lanes);
        _              vpcmpq         RVMI XYZ    P66 M0F3A 0x1f   W1 Any(Lanes);
    }
    VPCMPU {
        _              vpcmpud        RVMI XYZ    P66 M0F3A 0x1e   W0 Any(Lanes);
        _              vpcmpuq        RVMI XYZ    P66 M0F3A 0x1e   W1 Any(Lanes);
    }
    /// Tests whether the inputs have a bit in common.
    VPTESTM {
        _              vptestmd       RVM  XYZ    P66 M0F38 0x27   W0 Any(Lanes);
        _              vptestmq       RVM  XYZ    P66 M0F38 0x27   W1 Any(Lanes);
    }
    VPCMPEQ {
        vpcmpeqd       _              RVM  XY     P66 M0F   0x76   W0 Any(Whole);
        vpcmpeqq       _              RVM  XY     P66 M0F38 0x29   W0 Any(Whole);
    }
    VPCMPGT {
        vpcmpgtd       _              RVM  XY     P66 M0F   0x66   W0 Any(Whole);
        vpcmpgtq       _              RVM  XY     P66 M0F38 0x37   W0 Any(Whole);
    }
    /// Takes the second input where the top bit of the mask's lane is set.
    VBLENDV {
        vblendvps      _              RVMR XY     P66 M0F3A 0x4a   W0 Any(Whole);
        vblendvpd      _              RVMR XY     P66 M0F3A 0x4b   W0 Any(Whole);
    }
    /// Takes the second input where the mask is set.
    VBLENDM {
        _              vblendmps      RVM  XYZ    P66 M0F38 0x65   W0 Any(Lanes);
        _              vblendmpd      RVM  XYZ    P66 M0F38 0x65   W1 Any(Lanes);
    }
    /// Takes the second input where the immediate's bit is set.
    VPBLENDD {
        vpblendd       _              RVMI XY     P66 M0F3A 0x02   W0 Any(Whole);
    }
    VMOVMSKPS {
        vmovmskps      _              RM   XY     NP  M0F   0x50   W0 Reg;
    }

    // Conversions of vectors. Where the size of a lane changes, the length is that of the wider
    // side.
    VCVTDQ2PS {
        vcvtdq2ps      vcvtdq2ps      RM   XYZ    NP  M0F   0x5b   W0 Any(Lanes);
    }
    VCVTUDQ2PS {
        _              vcvtudq2ps     RM   XYZ    PF2 M0F   0x7a   W0 Any(Lanes);
    }
    VCVTDQ2PD {
        vcvtdq2pd      vcvtdq2pd      RM   XYZ    PF3 M0F   0xe6   W0 Any(Half);
    }
    VCVTUDQ2PD {
        _              vcvtudq2pd     RM   XYZ    PF3 M0F   0x7a   W0 Any(Half);
    }
    VCVTQQ2PS {
        _              vcvtqq2ps      RM   XYZ    NP  M0F   0x5b   W1 Any(Whole);
    }
    VCVTUQQ2PS {
        _              vcvtuqq2ps     RM   XYZ    PF2 M0F   0x7a   W1 Any(Whole);
    }
    VCVTQQ2PD {
        _              vcvtqq2pd      RM   XYZ    PF3 M0F   0xe6   W1 Any(Lanes);
    }
    VCVTUQQ2PD {
        _              vcvtuqq2pd     RM   XYZ    PF3 M0F   0x7a   W1 Any(Lanes);
    }
    VCVTTPS2DQ {
        vcvttps2dq     vcvttps2dq     RM   XYZ    PF3 M0F   0x5b   W0 Any(Lanes);
    }
    VCVTTPS2UDQ {
        _              vcvttps2udq    RM   XYZ    NP  M0F   0x78   W0 Any(Lanes);
    }
    VCVTTPS2QQ {
        _              vcvttps2qq     RM   XYZ    P66 M0F   0x7a   W0 Any(Half);
    }
    VCVTTPS2UQQ {
        _              vcvttps2uqq    RM   XYZ    P66 M0F   0x78   W0 Any(Half);
    }
    VCVTTPD2DQ {
        vcvttpd2dq     vcvttpd2dq     RM   XYZ    P66 M0F   0xe6   WE Any(Whole);
    }
    VCVTTPD2UDQ {
        _              vcvttpd2udq    RM   XYZ    NP  M0F   0x78   W1 Any(Whole);
    }
    VCVTTPD2QQ {
        _              vcvttpd2qq     RM   XYZ    P66 M0F   0x7a   W1 Any(Lanes);
    }
    VCVTTPD2UQQ {
        _              vcvttpd2uqq    RM   XYZ    P66 M0F   0x78   W1 Any(Lanes);
    }
    VCVTPS2PD {
        vcvtps2pd      vcvtps2pd      RM   XYZ    NP  M0F   0x5a   W0 Any(Half);
    }
    VCVTPD2PS {
        vcvtpd2ps      vcvtpd2ps      RM   XYZ    P66 M0F   0x5a   WE Any(Whole);
    }
    VCVTPH2PS {
        vcvtph2ps      vcvtph2ps      RM   XYZ    P66 M0F38 0x13   W0 Any(Half);
    }
    VCVTPS2PH {
        vcvtps2ph      vcvtps2ph      MRI  XYZ    P66 M0F3A 0x1d   W0 Any(Half);
    }
    VPMOVSXDQ {
        vpmovsxdq      vpmovsxdq      RM   XYZ    P66 M0F38 0x25   W0 Any(Half);
    }
    VPMOVZXDQ {
        vpmovzxdq      vpmovzxdq      RM   XYZ    P66 M0F38 0x35   W0 Any(Half);
    }
    VPMOVZXBD {
        vpmovzxbd      vpmovzxbd      RM   XYZ    P66 M0F38 0x31   W0 Any(Quarter);
    }
    VPMOVZXWD {
        vpmovzxwd      vpmovzxwd      RM   XYZ    P66 M0F38 0x33   W0 Any(Half);
    }
    VPMOVDB {
        _              vpmovdb        MR   XYZ    PF3 M0F38 0x31   W0 Any(Quarter);
    }
    VPMOVDW {
        _              vpmovdw        MR   XYZ    PF3 M0F38 0x33   W0 Any(Half);
    }

    // Conversions of scalars. Where there are two forms, they go by the size of the integer.
    VCVTSS2SD {
        vcvtss2sd      vcvtss2sd      RVM  X      PF3 M0F   0x5a   W0 Any(Bytes(4));
    }
    VCVTSD2SS {
        vcvtsd2ss      vcvtsd2ss      RVM  X      PF2 M0F   0x5a   WE Any(Bytes(8));
    }
    VCVTSI2SS {
        vcvtsi2ss      vcvtsi2ss      RVM  X      PF3 M0F   0x2a   W0 Reg;
        vcvtsi2ss      vcvtsi2ss      RVM  X      PF3 M0F   0x2a   W1 Reg;
    }
    VCVTSI2SD {
        vcvtsi2sd      vcvtsi2sd      RVM  X      PF2 M0F   0x2a   W0 Reg;
        vcvtsi2sd      vcvtsi2sd      RVM  X      PF2 M0F   0x2a   W1 Reg;
    }
    VCVTUSI2SS {
        _              vcvtusi2ss     RVM  X      PF3 M0F   0x7b   W0 Reg;
        _              vcvtusi2ss     RVM  X      PF3 M0F   0x7b   W1 Reg;
    }
    VCVTUSI2SD {
        _              vcvtusi2sd     RVM  X      PF2 M0F   0x7b   W0 Reg;
        _              vcvtusi2sd     RVM  X      PF2 M0F   0x7b   W1 Reg;
    }
    VCVTTSS2SI {
        vcvttss2si     vcvttss2si     RM   X      PF3 M0F   0x2c   W0 Reg;
        vcvttss2si     vcvttss2si     RM   X      PF3 M0F   0x2c   W1 Reg;
    }
    VCVTTSD2SI {
        vcvttsd2si     vcvttsd2si     RM   X      PF2 M0F   0x2c   W0 Reg;
        vcvttsd2si     vcvttsd2si     RM   X      PF2 M0F   0x2c   W1 Reg;
    }
    VCVTTSS2USI {
        _              vcvttss2usi    RM   X      PF3 M0F   0x78   W0 Reg;
        _              vcvttss2usi    RM   X      PF3 M0F   0x78   W1 Reg;
    }
    VCVTTSD2USI {
        _              vcvttsd2usi    RM   X      PF2 M0F   0x78   W0 Reg;
        _              vcvttsd2usi    RM   X      PF2 M0F   0x78   W1 Reg;
    }

    // Moves to and from integer registers.
    VMOV_FROM_GPR {
        vmovd          vmovd          RM   X      P66 M0F   0x6e   W0 Reg;
        vmovq          vmovq          RM   X      P66 M0F   0x6e   W1 Reg;
    }
    VMOV_TO_GPR {
        vmovd          vmovd          MR   X      P66 M0F   0x7e   W0 Reg;
        vmovq          vmovq          MR   X      P66 M0F   0x7e   W1 Reg;
    }
    VPEXTR {
        vpextrd        vpextrd        MRI  X      P66 M0F3A 0x16   W0 Reg;
        vpextrq        vpextrq        MRI  X      P66 M0F3A 0x16   W1 Reg;
    }
    VPBROADCAST {
        _              vpbroadcastd   RM   XYZ    P66 M0F38 0x7c   W0 Reg;
        _              vpbroadcastq   RM   XYZ    P66 M0F38 0x7c   W1 Reg;
    }

    // Moves between lanes.
    VBROADCAST {
        vbroadcastss   vbroadcastss   RM   XYZ    P66 M0F38 0x18   W0 Any(Bytes(4));
        vbroadcastsd   vbroadcastsd   RM   YZ     P66 M0F38 0x19   WE Any(Bytes(8));
    }
    VINSERT128 {
        vinsertf128    vinsertf32x4   RVMI YZ     P66 M0F3A 0x18   W0 Any(Bytes(16));
    }
    VINSERT256 {
        _              vinsertf64x4   RVMI Z      P66 M0F3A 0x1a   W1 Any(Bytes(32));
    }
    VEXTRACT128 {
        vextractf128   vextractf32x4  MRI  YZ     P66 M0F3A 0x19   W0 Any(Bytes(16));
    }
    VEXTRACT256 {
        _              vextractf64x4  MRI  Z      P66 M0F3A 0x1b   W1 Any(Bytes(32));
    }
    /// Permutes the bytes of its first input within each 128 bits.
    VPSHUFB {
        vpshufb        vpshufb        RVM  XYZ    P66 M0F38 0x00   W0 Any(Whole);
    }
    /// Permutes 32-bit lanes within each 128 bits.
    VPSHUFD {
        vpshufd        vpshufd        RMI  XYZ    P66 M0F   0x70   W0 Any(Lanes);
    }
    /// Within each 128 bits, takes two lanes of the first input and then two of the second.
    VSHUFPS {
        vshufps        vshufps        RVMI XYZ    NP  M0F   0xc6   W0 Any(Lanes);
    }
    /// Permutes 64-bit lanes within each 256 bits.
    VPERMQ {
        vpermq         vpermq         RMI  YZ     P66 M0F3A 0x00   W1 Any(Lanes);
    }
    /// Permutes the 32-bit lanes of its second input by the indices in its first.
    VPERMD {
        vpermd         vpermd         RVM  YZ     P66 M0F38 0x36   W0 Any(Whole);
    }
    /// Picks 32-bit lanes from both inputs, by the indices in the result's register.
    VPERMI2D {
        _              vpermi2d       RVM  XYZ    P66 M0F38 0x76   W0 Any(Whole);
    }

    // Loads and stores. Those of floats serve for integers too.
    VMOVAPS {
        vmovaps        vmovaps        RM   XYZ    NP  M0F   0x28   W0 Reg;
    }
    VLOAD {
        vmovups        vmovups        RM   XYZ    NP  M0F   0x10   W0 Any(Whole);
        vmovupd        vmovupd        RM   XYZ    P66 M0F   0x10   WE Any(Whole);
        vmovss         vmovss         RM   X      PF3 M0F   0x10   W0 Mem(Bytes(4));
        vmovsd         vmovsd         RM   X      PF2 M0F   0x10   WE Mem(Bytes(8));
    }
    VSTORE {
        vmovups        vmovups        MR   XYZ    NP  M0F   0x11   W0 Any(Whole);
        vmovupd        vmovupd        MR   XYZ    P66 M0F   0x11   WE Any(Whole);
        vmovss         vmovss         MR   X      PF3 M0F   0x11   W0 Mem(Bytes(4));
        vmovsd         vmovsd         MR   X      PF2 M0F   0x11   WE Mem(Bytes(8));
    }
    VMASKLOAD {
        vmaskmovps     _              RVM  XY     P66 M0F38 0x2c   W0 Mem(Whole);
        vmaskmovpd     _              RVM  XY     P66 M0F38 0x2d   W0 Mem(Whole);
    }
    VMASKSTORE {
        vmaskmovps     _              MVR  XY     P66 M0F38 0x2e   W0 Mem(Whole);
        vmaskmovpd     _              MVR  XY     P66 M0F38 0x2f   W0 Mem(Whole);
    }
    VPINSRB {
        vpinsrb        vpinsrb        RVMI X      P66 M0F3A 0x20   W0 Mem(Bytes(1));
    }
    VPINSRW {
        vpinsrw        vpinsrw        RVMI X      P66 M0F   0xc4   W0 Mem(Bytes(2));
    }
    VPINSR {
        vpinsrd        vpinsrd        RVMI X      P66 M0F3A 0x22   W0 Mem(Bytes(4));
        vpinsrq        vpinsrq        RVMI X      P66 M0F3A 0x22   W1 Mem(Bytes(8));
    }
    /// With 32-bit indices.
    VPGATHERD {
        vpgatherdd     vpgatherdd     RM   XYZ    P66 M0F38 0x90   W0 Vsib(4);
        vpgatherdq     vpgatherdq     RM   XYZ    P66 M0F38 0x90   W1 Vsib(8);
    }
    /// With 64-bit indices.
    VPGATHERQ {
        vpgatherqd     vpgatherqd     RM   XYZ    P66 M0F38 0x91   W0 Vsib(4);
        vpgatherqq     vpgatherqq     RM   XYZ    P66 M0F38 0x91   W1 Vsib(8);
    }
    /// With 32-bit indices.
    VPSCATTERD {
        _              vpscatterdd    MR   XYZ    P66 M0F38 0xa0   W0 Vsib(4);
        _              vpscatterdq    MR   XYZ    P66 M0F38 0xa0   W1 Vsib(8);
    }
    /// With 64-bit indices.
    VPSCATTERQ {
        _              vpscatterqd    MR   XYZ    P66 M0F38 0xa1   W0 Vsib(4);
        _              vpscatterqq    MR   XYZ    P66 M0F38 0xa1   W1 Vsib(8);
    }

    // Instructions on mask registers.
    KANDW {
        _              kandw          RVM  L1     NP  M0F   0x41   W0 Reg;
    }
    /// `!a & b`
    KANDNW {
        _              kandnw         RVM  L1     NP  M0F   0x42   W0 Reg;
    }
    KNOTW {
        _              knotw          RM   L0     NP  M0F   0x44   W0 Reg;
    }
    KORW {
        _              korw           RVM  L1     NP  M0F   0x45   W0 Reg;
    }
    KXNORW {
        _              kxnorw         RVM  L1     NP  M0F   0x46   W0 Reg;
    }
    KXORW {
        _              kxorw          RVM  L1     NP  M0F   0x47   W0 Reg;
    }
    /// Joins two masks of 8 bits. The first input is the high half.
    KUNPCKBW {
        _              kunpckbw       RVM  L1     P66 M0F   0x4b   W0 Reg;
    }
    /// Joins two masks of 16 bits. The first input is the high half.
    KUNPCKWD {
        _              kunpckwd       RVM  L1     NP  M0F   0x4b   W0 Reg;
    }
    KSHIFTRW {
        _              kshiftrw       RMI  L0     P66 M0F3A 0x30   W1 Reg;
    }
    KMOV {
        _              kmovd          RM   L0     P66 M0F   0x90   W1 Any(Bytes(4));
    }
    KSTORE {
        _              kmovd          MR   L0     P66 M0F   0x91   W1 Mem(Bytes(4));
    }
    KMOV_FROM_GPR {
        _              kmovw          RM   L0     NP  M0F   0x92   W0 Reg;
    }
    KMOV_TO_GPR {
        _              kmovd          RM   L0     PF2 M0F   0x93   W0 Reg;
    }

    // Instructions without a result.
    PREFETCH {
        prefetcht0     prefetcht0     M    Legacy NP  M0F   0x18/1 W0 Mem(Bytes(1));
    }
    VZEROUPPER {
        vzeroupper     vzeroupper     ZO   L0     NP  M0F   0x77   W0 Reg;
    }
}

/// The twelve forms of an FMA, from the opcode of `132ps`. Those of the scalars are one higher, and
/// each further order is 0x10 higher.
macro_rules! fma {
    ($stem:literal, $byte:literal) => {
        FmaOrders {
            order132: fma!(@order $stem, "132", $byte),
            order213: fma!(@order $stem, "213", $byte + 0x10),
            order231: fma!(@order $stem, "231", $byte + 0x20),
        }
    };
    (@order $stem:literal, $order:literal, $byte:expr) => {
        ByType {
            packed: BySize {
                bits32: fma!(@form concat!($stem, $order, "ps"), $byte, XYZ, W0, Lanes),
                bits64: fma!(@form concat!($stem, $order, "pd"), $byte, XYZ, W1, Lanes),
            },
            scalar: BySize {
                bits32: fma!(@form concat!($stem, $order, "ss"), $byte + 1, X, W0, Bytes(4)),
                bits64: fma!(@form concat!($stem, $order, "sd"), $byte + 1, X, W1, Bytes(8)),
            },
        }
    };
    (@form $mnemonic:expr, $byte:expr, $lengths:ident, $w:ident, $size:expr) => {
        &Form {
            in_avx2: Some($mnemonic),
            in_avx512: Some($mnemonic),
            operands: Operands::RVM,
            lengths: Lengths::$lengths,
            prefix: Prefix::P66,
            map: Map::M0F38,
            byte: $byte,
            extension: None,
            w: W::$w,
            rm: Any($size),
        }
    };
}

/// `a * b + c`
pub const VFMADD: FmaOrders<ByType> = fma!("vfmadd", 0x98);
/// `a * b - c`
pub const VFMSUB: FmaOrders<ByType> = fma!("vfmsub", 0x9a);
/// `-(a * b) + c`
pub const VFNMADD: FmaOrders<ByType> = fma!("vfnmadd", 0x9c);
/// `-(a * b) - c`
pub const VFNMSUB: FmaOrders<ByType> = fma!("vfnmsub", 0x9e);

/// Loads a whole register, whatever its lanes are.
pub const VLOAD_WHOLE: Opcode = VLOAD.packed.bits32;
/// Stores a whole register, whatever its lanes are.
pub const VSTORE_WHOLE: Opcode = VSTORE.packed.bits32;

/// Immediates of `VCMP`, `VPCMP` and `VPCMPU`.
pub mod predicate {
    pub const EQ: u8 = 0;
    pub const LT: u8 = 1;
    pub const LE: u8 = 2;
    /// Only for floats.
    pub const UNORDERED: u8 = 3;
    /// Toggles between a predicate and its negation.
    pub const NOT: u8 = 4;
    /// Only for floats. Unlike the negation of `LT`, it is false for NaN.
    pub const FLOAT_GE: u8 = 13;
    /// Only for floats. Unlike the negation of `LE`, it is false for NaN.
    pub const FLOAT_GT: u8 = 14;
}

/// Immediates of `VROUND`.
pub mod rounding {
    /// An inexact result raises no exception.
    const QUIET: u8 = 8;
    pub const NEAREST: u8 = QUIET;
    pub const DOWN: u8 = QUIET | 1;
    pub const UP: u8 = QUIET | 2;
    pub const TOWARD_ZERO: u8 = QUIET | 3;
}
