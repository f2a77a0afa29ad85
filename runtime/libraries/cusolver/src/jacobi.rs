//! The settings of the routines that use Jacobi's method on a GPU.
//!
//! Here those routines share the direct methods of the others, which have no tolerance and always
//! sort. So the settings change nothing, and no sweep is made, and no residual is left.

use std::ffi::c_int;

use common::pointer::{Object, Pointer};
use common::{Status, export};

use crate::handle::Handle;

/// A `syevjInfo_t` or a `gesvdjInfo_t`. It is never read.
pub(crate) type Jacobi = Pointer<u8>;

export!(
    #[names(cusolverDnCreateSyevjInfo, cusolverDnCreateGesvdjInfo)]
    fn create(result: Pointer<Object<u8>>) -> Status {
        Object::create(result, 0)
    }
);

export!(
    #[names(cusolverDnDestroySyevjInfo, cusolverDnDestroyGesvdjInfo)]
    fn destroy(_settings: Object<u8>) -> Status {
        Ok(())
    }
);

export!(
    #[names(
        cusolverDnXsyevjSetTolerance<f64>, cusolverDnXsyevjSetMaxSweeps<c_int>,
        cusolverDnXsyevjSetSortEig<c_int>, cusolverDnXgesvdjSetTolerance<f64>,
        cusolverDnXgesvdjSetMaxSweeps<c_int>, cusolverDnXgesvdjSetSortEig<c_int>,
    )]
    fn set<T: Copy>(settings: Jacobi, _value: T) -> Status {
        settings.required().map(drop)
    }
);

export!(
    #[names(
        cusolverDnXsyevjGetResidual<f64>, cusolverDnXsyevjGetSweeps<c_int>,
        cusolverDnXgesvdjGetResidual<f64>, cusolverDnXgesvdjGetSweeps<c_int>,
    )]
    fn get<T: Default>(_handle: &Handle, settings: Jacobi, result: Pointer<T>) -> Status {
        settings.required()?;
        result.put(T::default())
    }
);
