//! Registers, and the scopes that name them. Each is an alloca of integer bits, which a later pass promotes.

use super::Result;
use crate::ir::{Type, Value};
use crate::library::expr::{Code, Expr};
use rustc_hash::FxHashMap;

/// How deep braces may nest.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub struct Register {
    address: Value,
    /// 1 for a predicate.
    pub bits: u32,
}

impl Register {
    pub fn new(code: &Code, bits: u32) -> Register {
        let bytes = if bits == 64 { 8 } else { 4 };
        Register { address: code.builder().alloca(bytes, bytes), bits }
    }

    fn ty(self) -> Type {
        if self.bits == 64 { Type::I64 } else { Type::I32 }
    }

    /// Its bits, zero-extended.
    pub fn get<'a>(self, code: &'a Code<'a>) -> Expr<'a> {
        code.build(|b| b.load(self.ty(), self.address))
    }

    /// Stores as many bits of `value` as fit, of which there may be too few.
    pub fn set(self, value: Expr) {
        let bits = if value.ty().is_bool() { value.as_int(Type::I32) } else { value.bits() };
        let kept = if value.ty().is_bool() { 32 } else { self.bits };
        bits.to(self.ty()).field(0, kept.into(), false).store_to(value.code.expr(self.address));
    }
}

#[derive(Default)]
struct Scope {
    registers: FxHashMap<String, Register>,
    /// The count and the width of each declaration such as `r<100>`, whose registers are made when first used.
    families: FxHashMap<String, (u64, u32)>,
}

/// What one `asm` statement leaves for the later ones of its function. Their texts are simply joined on a GPU, so one may
/// declare a register, open a scope or set the carry for the next.
#[derive(Default)]
pub struct Registers {
    outermost: Scope,
    inner: Vec<Scope>,
    pub(super) carry: Option<Register>,
}

impl Registers {
    pub(super) fn open(&mut self) -> Result<()> {
        self.inner.push(Scope::default());
        if self.inner.len() > MAX_DEPTH { Err(format!("scopes nest more than {MAX_DEPTH} deep")) } else { Ok(()) }
    }

    /// LLVM may have copied the statement that closes a scope, so one too many is no error.
    pub(super) fn close(&mut self) {
        self.inner.pop();
    }

    pub(super) fn declare(&mut self, code: &Code, name: &str, count: Option<u64>, bits: u32) {
        let scope = self.inner.last_mut().unwrap_or(&mut self.outermost);
        match count {
            Some(count) => _ = scope.families.insert(name.into(), (count, bits)),
            None => _ = scope.registers.insert(name.into(), Register::new(code, bits)),
        }
    }

    pub(super) fn find(&mut self, code: &Code, name: &str) -> Option<Register> {
        let (family, number) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        self.inner.iter_mut().rev().chain([&mut self.outermost]).find_map(|scope| {
            scope.registers.get(name).copied().or_else(|| {
                let &(_, bits) =
                    scope.families.get(family).filter(|(count, _)| number.parse().is_ok_and(|n: u64| n < *count))?;
                Some(*scope.registers.entry(name.into()).or_insert(Register::new(code, bits)))
            })
        })
    }
}
