//! The QR factorization by Householder reflections, in LAPACK's form.
//!
//! Q is the product of the reflections `I - tau v v^H`. Each `v` starts with a 1 that is not
//! stored, and goes on below the diagonal of its column.

use std::cmp::Ordering;
use std::ops::Range;

use common::scalar::Scalar;
use common::view::{Buffer, Matrix, Operation, Vector};

use crate::triangular::Triangular;
use crate::{Diagonal, Fill, Side, product, vector};

/// This many reflections are applied at once, as matrix products.
const PANEL: usize = 32;

/// Finds the reflection whose adjoint turns `x` into a real multiple of the first unit vector.
/// Leaves that multiple in `x[0]` and the rest of `v` behind it, and returns tau.
///
/// In a matrix of low rank, the later columns are rounding errors that soon become subnormal. The
/// reflection must be orthogonal even so. Doubles have the range for any floats, and extreme doubles
/// are scaled by a power of two first, which changes neither `v` nor tau.
pub fn make_reflection<T: Scalar>(x: Vector<T>) -> T {
    const SAFE_NORMS: Range<f64> = 1e-280..1e280;
    /// Brings any finite norm into that range.
    const RESCALE: f64 = (1u128 << 127) as f64 * (1u128 << 127) as f64;
    let tail = x.part(1..x.len());
    let tail_norm = vector::norm(tail);
    if tail_norm == 0.0 && x.get(0).widen().im == 0.0 {
        return T::zero();
    }
    let (mut norm, mut scale) = (x.get(0).abs().hypot(tail_norm), 1.0);
    if !SAFE_NORMS.contains(&norm) {
        scale = if norm < 1.0 { RESCALE } else { RESCALE.recip() };
        x.fill_with(|index| T::narrow(x.get(index).widen().scale(scale)));
        norm = vector::norm(x);
    }
    let head = x.get(0).widen();
    // The opposite sign keeps `head - beta` from cancelling.
    let beta = -norm.copysign(head.re);
    tail.fill_with(|index| T::narrow(tail.get(index).widen().over(head - beta)));
    x.set(0, T::of(beta / scale));
    T::narrow((beta - head).unscale(beta))
}

/// Overwrites A with R and the reflections.
pub fn factor<T: Scalar>(a: Matrix<T>, tau: Vector<T>) {
    let (m, n) = (a.rows(), a.columns());
    for first in (0..tau.len()).step_by(PANEL) {
        let end = tau.len().min(first + PANEL);
        for j in first..end {
            tau.set(j, make_reflection(a.column(j).part(j..m)));
            let tail = a.column(j).part(j + 1..m);
            for column in j + 1..end {
                let rest = a.column(column).part(j + 1..m);
                let step = tau.get(j).conj() * (a.get(j, column) + vector::dot(tail.conj(), rest));
                a.set(j, column, a.get(j, column) - step);
                vector::add(-step, tail, rest);
            }
        }
        let (panel, trailing) = (a.block(first..m, first..end), a.block(first..m, end..n));
        reflect_by_panel(Operation::Adjoint, panel, tau.part(first..end), trailing);
    }
}

/// `C = op(Q) C`, where op is none or the adjoint.
pub fn multiply<T: Scalar>(operation: Operation, factors: Matrix<T>, tau: Vector<T>, c: Matrix<T>) {
    let (m, panels) = (c.rows(), tau.len().div_ceil(PANEL));
    for step in 0..panels {
        let panel = if operation == Operation::None {
            panels - 1 - step
        } else {
            step
        };
        let columns = panel * PANEL..tau.len().min((panel + 1) * PANEL);
        let rows = columns.start..m;
        let panel = factors.block(rows.clone(), columns.clone());
        reflect_by_panel(operation, panel, tau.part(columns), c.row_range(rows));
    }
}

/// Writes a panel's reflections as `I - V T V^H` with a triangular T, as Schreiber and Van Loan do.
fn reflect_by_panel<T: Scalar>(
    operation: Operation,
    panel: Matrix<T>,
    tau: Vector<T>,
    c: Matrix<T>,
) {
    if c.is_empty() {
        return;
    }
    let width = tau.len();
    let v = Buffer::from_fn(panel.rows(), width, |row, column| match row.cmp(&column) {
        Ordering::Less => T::zero(),
        Ordering::Equal => T::one(),
        Ordering::Greater => panel.get(row, column),
    });
    let (t, w) = (
        Buffer::zeros(width, width),
        Buffer::zeros(width, c.columns()),
    );
    let (v, t, w) = (v.view(), t.view(), w.view());
    product::multiply(T::one(), v.adjoint(), v, T::zero(), t);
    for j in 0..width {
        // Above the diagonal, column j becomes `-tau T V^H v`, with the T of the earlier columns.
        for i in 0..j {
            t.set(
                i,
                j,
                -tau.get(j) * vector::dot(t.row(i).part(i..j), t.column(j).part(i..j)),
            );
        }
        t.set(j, j, tau.get(j));
    }
    product::multiply(T::one(), v.adjoint(), c, T::zero(), w);
    let t = Triangular::new(t, Fill::Upper, Diagonal::Stored);
    t.apply(operation).multiply(Side::Left, w);
    product::multiply(-T::one(), v, w, T::one(), c);
}
