//! Sparse triangular systems. An analysis copies the triangle by rows, and a solve substitutes.

use std::any::Any;
use std::ffi::c_int;
use std::sync::{Arc, PoisonError, RwLock};

use common::argument::{AnyFactor, Shared};
use common::device::{crash, for_ranges};
use common::pointer::{Object, Pointer};
use common::scalar::{DataType, Scalar};
use common::view::{Buffer, Matrix, Operation};
use common::{Status, export, require, require_support, with_scalar};
use dense::{Diagonal, Fill};

use crate::dense_operand::Dense;
use crate::handle::Handle;
use crate::put_buffer_size;
use crate::sparse_operand::{Operand, Sparse};
use crate::vector::update;

/// A `cusparseSpSVDescr_t` or a `cusparseSpSMDescr_t`.
#[derive(Default)]
struct Descriptor {
    /// The order and the type of the latest analysis that was submitted.
    analyzed: Option<(usize, DataType)>,
    /// The [`Triangle`] of the latest one that has run.
    triangle: Arc<RwLock<Option<Box<dyn Any + Send + Sync>>>>,
}

struct Triangle<T> {
    fill: Fill,
    diagonal: Vec<T>,
    /// Where each row starts in `others`.
    offsets: Vec<usize>,
    /// The column and the value of each entry that is off the diagonal.
    others: Vec<(usize, T)>,
}

impl<T: Scalar> Triangle<T> {
    /// Entries in the other triangle are ignored.
    fn new(a: Operand, fill: Fill, diagonal: Diagonal) -> Self {
        let (rows, values, n) = (a.pattern.rows(), a.values.load::<T>(), a.pattern.lines);
        let is_unit = diagonal == Diagonal::Unit;
        let diagonal = vec![if is_unit { T::one() } else { T::zero() }; n];
        let mut triangle = Triangle {
            fill,
            diagonal,
            offsets: vec![0],
            others: Vec::new(),
        };
        for row in 0..n {
            for entry in rows.row(row) {
                let value = values.view().get(entry.position, 0);
                if entry.column != row && fill.rows(entry.column, n).contains(&row) {
                    triangle.others.push((entry.column, value));
                } else if entry.column == row && !is_unit {
                    triangle.diagonal[row] += value;
                }
            }
            triangle.offsets.push(triangle.others.len());
        }
        triangle
    }

    /// `C = alpha A^-1 B`, where C may be B.
    fn solve(&self, alpha: T, b: Matrix<T>, c: Matrix<T>) {
        let n = self.diagonal.len();
        // Solving in place works only if each element of B is the same one of C.
        let copy = (b.start() == c.start() && !b.is(c)).then(|| Buffer::copy_of(b));
        let b = copy.as_ref().map_or(b, Buffer::view);
        for_ranges(c.columns(), self.others.len() + n, &|columns| {
            for (b, x) in columns.map(|column| (b.column(column), c.column(column))) {
                for step in 0..n {
                    let row = if self.fill == Fill::Lower {
                        step
                    } else {
                        n - 1 - step
                    };
                    let others = self.others[self.offsets[row]..self.offsets[row + 1]].iter();
                    let rest = others.fold(alpha * b.get(row), |rest, &(j, a)| rest - a * x.get(j));
                    x.set(row, rest.over(self.diagonal[row]));
                }
            }
        });
    }
}

type Unread = Pointer<u8>;

export!(
    #[names(cusparseSpSV_createDescr, cusparseSpSM_createDescr)]
    fn create(result: Pointer<Object<Descriptor>>) -> Status {
        Object::create(result, Descriptor::default())
    }
);

export!(
    #[names(cusparseSpSV_destroyDescr, cusparseSpSM_destroyDescr)]
    fn destroy(_descriptor: Object<Descriptor>) -> Status {
        Ok(())
    }
);

export!(
    #[names(cusparseSpSV_bufferSize)]
    fn vector_buffer_size(
        _handle: &Handle,
        _op_a: Operation,
        _alpha: Unread,
        _a: Unread,
        _x: Unread,
        _y: Unread,
        _compute_type: DataType,
        _algorithm: c_int,
        _descriptor: Unread,
        size: Pointer<usize>,
    ) -> Status {
        put_buffer_size(size)
    }
);

export!(
    #[names(cusparseSpSM_bufferSize)]
    fn matrix_buffer_size(
        _handle: &Handle,
        _op_a: Operation,
        _op_b: Operation,
        _alpha: Unread,
        _a: Unread,
        _b: Unread,
        _c: Unread,
        _compute_type: DataType,
        _algorithm: c_int,
        _descriptor: Unread,
        size: Pointer<usize>,
    ) -> Status {
        put_buffer_size(size)
    }
);

export!(
    #[names(cusparseSpSV_analysis)]
    fn analyze(
        handle: &Handle,
        op_a: Operation,
        _alpha: Unread,
        a: Shared<Sparse>,
        _x: Unread,
        _y: Unread,
        compute_type: DataType,
        _algorithm: c_int,
        descriptor: &mut Descriptor,
        _buffer: Unread,
    ) -> Status {
        require(a.pattern.lines == a.pattern.line_length)?;
        require_support(a.data_type == compute_type)?;
        let fill = if op_a == Operation::None {
            a.fill
        } else {
            a.fill.transpose()
        };
        let (diagonal, a, place) = (a.diagonal, a.operand(op_a)?, descriptor.triangle.clone());
        handle.submit(move || {
            let triangle: Box<dyn Any + Send + Sync> =
                with_scalar!(compute_type, T => Box::new(Triangle::<T>::new(a, fill, diagonal)));
            *place.write().unwrap_or_else(PoisonError::into_inner) = Some(triangle);
        })?;
        descriptor.analyzed = Some((a.pattern.lines, compute_type));
        Ok(())
    }
);

export!(
    #[names(cusparseSpSM_analysis)]
    fn analyze_for_matrix(
        handle: &Handle,
        op_a: Operation,
        _op_b: Operation,
        alpha: Unread,
        a: Shared<Sparse>,
        b: Unread,
        c: Unread,
        compute_type: DataType,
        algorithm: c_int,
        descriptor: &mut Descriptor,
        buffer: Unread,
    ) -> Status {
        analyze(
            handle,
            op_a,
            alpha,
            a,
            b,
            c,
            compute_type,
            algorithm,
            descriptor,
            buffer,
        )
    }
);

export!(
    #[names(cusparseSpSM_solve)]
    fn solve(
        handle: &Handle,
        _op_a: Operation,
        op_b: Operation,
        alpha: AnyFactor,
        _a: Shared<Sparse>,
        b: Shared<Dense>,
        c: Shared<Dense>,
        compute_type: DataType,
        _algorithm: c_int,
        descriptor: Shared<Descriptor>,
    ) -> Status {
        require_support(b.data_type == compute_type && c.data_type == compute_type)?;
        require(descriptor.analyzed == Some((c.rows, compute_type)))?;
        let (b, c, place) = (b.operand(op_b)?, c.matrix()?, descriptor.triangle.clone());
        require((b.rows(), b.columns()) == (c.rows(), c.columns()))?;
        with_scalar!(compute_type, T => {
            let alpha = alpha.stored_as::<T>(compute_type);
            handle.submit(move || {
                let analysis = place.read().unwrap_or_else(PoisonError::into_inner);
                let triangle = analysis.as_ref().and_then(|it| it.downcast_ref::<Triangle<T>>());
                let Some(triangle) = triangle else {
                    crash("a solve of cuSPARSE has run before its analysis");
                };
                update(c, |c| triangle.solve(alpha.get(), b.load().view(), c));
            })
        })
    }
);

export!(
    #[names(cusparseSpSV_solve)]
    fn solve_for_vector(
        handle: &Handle,
        op_a: Operation,
        alpha: AnyFactor,
        a: Shared<Sparse>,
        x: Shared<Dense>,
        y: Shared<Dense>,
        compute_type: DataType,
        algorithm: c_int,
        descriptor: Shared<Descriptor>,
    ) -> Status {
        solve(
            handle,
            op_a,
            Operation::None,
            alpha,
            a,
            x,
            y,
            compute_type,
            algorithm,
            descriptor,
        )
    }
);
