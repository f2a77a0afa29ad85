//! `cublasLtMatrixTransform`: a sum of two matrices, in another type or order.

use std::ffi::c_int;

use common::argument::{AnyFactor, Factor, Shared};
use common::device::{Stream, for_batch};
use common::pointer::{Object, Pointer};
use common::scalar::{DataType, Scalar};
use common::view::Buffer;
use common::{Error, Status, export, require, require_support, with_scalar};
use dense::elementwise;

use crate::Handle;
use crate::attribute::{Attributes, Field, initialize};
use crate::descriptor::pointer_mode;
use crate::layout::{Layout, Matrices};

#[derive(Clone, Copy, Default)]
pub(crate) struct Transform {
    scale_type: c_int,
    pointer_mode: c_int,
    /// For A and B.
    operations: [c_int; 2],
}

impl Attributes for Transform {
    fn field(&mut self, attribute: c_int) -> Status<&mut dyn Field> {
        Ok(match attribute {
            0 => &mut self.scale_type,
            1 => &mut self.pointer_mode,
            2 | 3 => &mut self.operations[attribute as usize - 2],
            _ => return Err(Error::InvalidValue),
        })
    }
}

export!(
    #[names(cublasLtMatrixTransformDescCreate)]
    fn create(result: Pointer<Object<Transform>>, scale_type: c_int) -> Status {
        Object::create(
            result,
            Transform {
                scale_type,
                ..Transform::default()
            },
        )
    }
);

export!(
    #[names(cublasLtMatrixTransformDescInit_internal)]
    fn create_in(place: Pointer<Transform>, size: u64, scale_type: c_int) -> Status {
        initialize(
            place,
            size,
            Transform {
                scale_type,
                ..Transform::default()
            },
        )
    }
);

/// A term of the sum, as the call gives it. Its pointers may be null if its factor is 0.
struct Term {
    factor: Pointer<u8>,
    start: Pointer<u8>,
    layout: Pointer<Layout>,
}

fn submit<T: Scalar>(
    transform: &Transform,
    terms: [Term; 2],
    c: Matrices,
    is_to_int: bool,
    count: usize,
    stream: Stream,
) -> Status {
    let (mode, scale_type) = (
        pointer_mode(transform.pointer_mode)?,
        DataType::from_number(transform.scale_type)?,
    );
    let mut checked = Vec::new();
    for (term, operation) in terms.into_iter().zip(transform.operations) {
        let factor = term
            .factor
            .optional()
            .map_or(Factor::Known(T::zero()), |address| {
                AnyFactor { address, mode }.stored_as(scale_type)
            });
        if term.start.is_null() && !factor.is_known_nonzero() {
            continue;
        }
        let layout = term.layout.required()?.get(0);
        let matrices = layout.matrices(term.start, operation.try_into()?, count)?;
        require(matrices.shape() == c.shape())?;
        require_support(layout.data_type()?.is_complex() == T::IS_COMPLEX)?;
        checked.push((factor, matrices));
    }
    let (rows, columns) = c.shape();
    stream.submit(move || {
        for_batch(count, rows * columns, &|index| {
            let sum = Buffer::zeros(rows, columns);
            for (factor, matrices) in &checked {
                elementwise::add(factor.get(), matrices.get(index).load().view(), sum.view());
            }
            if !is_to_int {
                return c.get(index).store(sum.view());
            }
            // Storing is meant for sums of integers, which wrap.
            let nearest = |row, column| {
                let value = sum.view().get(row, column).re();
                f64::from(value.round_ties_even() as i32)
            };
            c.get(index)
                .store(Buffer::from_fn(rows, columns, nearest).view());
        })
    })
}

export!(
    #[names(cublasLtMatrixTransform)]
    fn add_matrices(
        _handle: Handle,
        transform: Shared<Transform>,
        alpha: Pointer<u8>,
        a: Pointer<u8>,
        a_layout: Pointer<Layout>,
        beta: Pointer<u8>,
        b: Pointer<u8>,
        b_layout: Pointer<Layout>,
        c: Pointer<u8>,
        c_layout: Shared<Layout>,
        stream: Stream,
    ) -> Status {
        let terms =
            [(alpha, a, a_layout), (beta, b, b_layout)].map(|(factor, start, layout)| Term {
                factor,
                start,
                layout,
            });
        let (c, count) = (c_layout.results(c)?, c_layout.count()?);
        let scale_type = DataType::from_number(transform.scale_type)?;
        let is_to_int = c_layout.data_type()? == DataType::I32;
        with_scalar!(scale_type, T => submit::<T>(&transform, terms, c, is_to_int, count, stream))
    }
);
