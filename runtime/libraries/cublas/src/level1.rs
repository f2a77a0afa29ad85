//! Level 1: vectors. A length below 1 is no error here, and means an empty vector.

use common::argument::{Argument, Call, Factor};
use common::device::map_ranges;
use common::pointer::Pointer;
use common::scalar::{C32, C64, Real, Scalar};
use common::view::Vector;
use common::{Status, export};
use dense::symmetric::{Hermitian, Symmetric, Symmetry};
use dense::{elementwise, vector};

use crate::handle::Handle;

pub(crate) fn length(n: isize) -> usize {
    n.max(0) as usize
}

/// The functions of one vector take it for empty unless its increment is positive.
pub(crate) fn forward_length(n: isize, increment: isize) -> usize {
    if increment > 0 { length(n) } else { 0 }
}

pub(crate) fn shared_dot<T: Scalar, S: Symmetry>(x: Vector<T>, y: Vector<T>) -> T {
    let x = if S::IS_HERMITIAN { x.conj() } else { x };
    map_ranges(x.len(), 1, &|part| {
        vector::dot(x.part(part.clone()), y.part(part))
    })
    .fold(T::zero(), T::add)
}

pub(crate) fn shared_norm<T: Scalar>(x: Vector<T>) -> f64 {
    map_ranges(x.len(), 1, &|part| vector::norm(x.part(part))).fold(0.0, f64::hypot)
}

/// Unlike an output that beta scales, a NaN stays one if alpha is 0.
pub(crate) fn shared_scale<T: Scalar>(alpha: T, x: Vector<T>) {
    elementwise::for_lines(x.as_column(), x.as_column(), &|x, _| {
        vector::scale_into(alpha, x, x)
    });
}

export!(
    #[names_with_64(
        cublasSaxpy_v2<f32>, cublasDaxpy_v2<f64>, cublasCaxpy_v2<C32>, cublasZaxpy_v2<C64>,
    )]
    fn axpy<T: Scalar>(
        handle: &Handle,
        n: isize,
        alpha: Factor<T>,
        x: Pointer<T>,
        incx: isize,
        y: Pointer<T>,
        incy: isize,
    ) -> Status {
        let (x, y) = (x.vector(length(n), incx)?, y.vector(length(n), incy)?);
        handle.submit(move || elementwise::add(alpha.get(), x.as_column(), y.as_column()))
    }
);

export!(
    #[names_with_64(
        cublasSscal_v2<f32, f32>, cublasDscal_v2<f64, f64>, cublasCscal_v2<C32, C32>,
        cublasZscal_v2<C64, C64>, cublasCsscal_v2<C32, f32>, cublasZdscal_v2<C64, f64>,
    )]
    fn scal<T: Scalar, Alpha: Scalar>(
        handle: &Handle,
        n: isize,
        alpha: Factor<Alpha>,
        x: Pointer<T>,
        incx: isize,
    ) -> Status {
        let x = x.vector(forward_length(n, incx), incx)?;
        if T::IS_COMPLEX == Alpha::IS_COMPLEX {
            return handle.submit(move || shared_scale(alpha.get().convert(), x));
        }
        // As a complex number, alpha would multiply an infinite part by its own zero.
        handle.submit(move || {
            let alpha = alpha.get().re();
            elementwise::for_lines(x.as_column(), x.as_column(), &|x, _| {
                x.fill_with(|index| T::narrow(x.get(index).widen().scale(alpha)))
            })
        })
    }
);

export!(
    #[names_with_64(
        cublasScopy_v2<f32>, cublasDcopy_v2<f64>, cublasCcopy_v2<C32>, cublasZcopy_v2<C64>,
    )]
    fn copy<T: Scalar>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        y: Pointer<T>,
        incy: isize,
    ) -> Status {
        let (x, y) = (x.vector(length(n), incx)?, y.vector(length(n), incy)?);
        handle.submit(move || elementwise::copy(x.as_column(), y.as_column()))
    }
);

export!(
    #[names_with_64(
        cublasSswap_v2<f32>, cublasDswap_v2<f64>, cublasCswap_v2<C32>, cublasZswap_v2<C64>,
    )]
    fn swap<T: Scalar>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        y: Pointer<T>,
        incy: isize,
    ) -> Status {
        let (x, y) = (x.vector(length(n), incx)?, y.vector(length(n), incy)?);
        handle
            .submit(move || elementwise::for_lines(x.as_column(), y.as_column(), &|x, y| x.swap(y)))
    }
);

export!(
    #[names_with_64(
        cublasSdot_v2<f32, Symmetric>, cublasDdot_v2<f64, Symmetric>,
        cublasCdotu_v2<C32, Symmetric>, cublasZdotu_v2<C64, Symmetric>,
        cublasCdotc_v2<C32, Hermitian>, cublasZdotc_v2<C64, Hermitian>,
    )]
    fn dot<T: Scalar, S: Symmetry>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        y: Pointer<T>,
        incy: isize,
        result: Pointer<T>,
    ) -> Status {
        let (x, y) = (x.vector(length(n), incx)?, y.vector(length(n), incy)?);
        let result = result.required()?;
        handle.submit_for_result(move || result.set(0, shared_dot::<T, S>(x, y)))
    }
);

export!(
    #[names_with_64(
        cublasSnrm2_v2<f32>, cublasDnrm2_v2<f64>, cublasScnrm2_v2<C32>, cublasDznrm2_v2<C64>,
    )]
    fn nrm2<T: Scalar>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        result: Pointer<Real<T>>,
    ) -> Status {
        let (x, result) = (x.vector(forward_length(n, incx), incx)?, result.required()?);
        handle.submit_for_result(move || result.set(0, Scalar::of(shared_norm(x))))
    }
);

export!(
    #[names_with_64(
        cublasSasum_v2<f32>, cublasDasum_v2<f64>, cublasScasum_v2<C32>, cublasDzasum_v2<C64>,
    )]
    fn asum<T: Scalar>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        result: Pointer<Real<T>>,
    ) -> Status {
        let (x, result) = (x.vector(forward_length(n, incx), incx)?, result.required()?);
        handle.submit_for_result(move || {
            let sums = map_ranges(x.len(), 1, &|part| {
                x.part(part).iter().map(T::abs1).sum::<f64>()
            });
            result.set(0, Scalar::of(sums.fold(0.0, |total, sum| total + sum)));
        })
    }
);

/// Where an index goes. It has as many bits as the function's sizes.
#[derive(Clone, Copy)]
enum IndexResult {
    Narrow(Pointer<i32>),
    Wide(Pointer<i64>),
}

impl Argument<i32> for IndexResult {
    type Raw = Pointer<i32>;

    fn check(result: Self::Raw, _: &mut Call) -> Status<Self> {
        result.required().map(IndexResult::Narrow)
    }
}

impl Argument<i64> for IndexResult {
    type Raw = Pointer<i64>;

    fn check(result: Self::Raw, _: &mut Call) -> Status<Self> {
        result.required().map(IndexResult::Wide)
    }
}

impl IndexResult {
    /// BLAS counts from 1, and gives 0 for an empty vector.
    fn set<T: Scalar>(self, x: Vector<T>, beats: impl Fn(f64, f64) -> bool) {
        let index = if x.is_empty() {
            0
        } else {
            vector::extreme(x, beats) + 1
        };
        match self {
            IndexResult::Narrow(result) => result.set(0, index as i32),
            IndexResult::Wide(result) => result.set(0, index as i64),
        }
    }
}

export!(
    #[names_with_64(
        cublasIsamax_v2<f32>, cublasIdamax_v2<f64>, cublasIcamax_v2<C32>, cublasIzamax_v2<C64>,
    )]
    fn amax<T: Scalar>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        result: IndexResult,
    ) -> Status {
        let x = x.vector(forward_length(n, incx), incx)?;
        handle.submit_for_result(move || result.set(x, |size, best| size > best))
    }
);

export!(
    #[names_with_64(
        cublasIsamin_v2<f32>, cublasIdamin_v2<f64>, cublasIcamin_v2<C32>, cublasIzamin_v2<C64>,
    )]
    fn amin<T: Scalar>(
        handle: &Handle,
        n: isize,
        x: Pointer<T>,
        incx: isize,
        result: IndexResult,
    ) -> Status {
        let x = x.vector(forward_length(n, incx), incx)?;
        handle.submit_for_result(move || result.set(x, |size, best| size < best))
    }
);
