//! Asynchronous copies, and the `mbarrier` objects through which threads wait for them and for each
//! other.
//!
//! Every copy is done at once, so a wait for one has nothing to do.

use super::Result;
use super::kind::Kind;
use super::memory::{address, is_cache_hint, space};
use super::parse::Operand;
use super::step::{Claim, Step};
use crate::front::gpu::async_copy::AsyncCopy;
use crate::front::gpu::mbarrier::{self, Barrier};
use crate::front::library::expr::Expr;
use crate::ir::{Convert, Function, Op, Space, Type, Value};

pub fn lower(step: &mut Step) -> Result<Claim> {
    let opcode = step.opcode;
    match opcode {
        "mbarrier" => barrier_operation(step)?,
        "cp" if step.take("async") => {
            if let Some(word) = step.take_one_of(&["commit_group", "wait_all", "wait_group"]) {
                step.ignore(|word| matches!(word, "bulk" | "read"));
                if word == "wait_group" {
                    step.operand()?;
                }
            } else if step.take("mbarrier") {
                arrive_after_copies(step)?;
            } else if step.take("bulk") {
                bulk_copy(step)?;
            } else {
                copy(step)?;
            }
        }
        _ => return Ok(Claim::Declined),
    }
    Ok(Claim::Lowered)
}

/// The next operand, as an address in the space that the next modifier names.
fn next_address<'a>(step: &mut Step<'a, '_>) -> Result<Expr<'a>> {
    let space = step.need(space)?;
    let operand = step.operand()?;
    address(step, operand, Some(space))
}

/// The next operand, which is a generic address unless a modifier names shared memory.
fn next_barrier<'a>(step: &mut Step<'a, '_>) -> Result<Barrier<'a>> {
    let space = step.take_as(|word| space(word).filter(|&space| space == Space::Shared));
    let operand = step.operand()?;
    address(step, operand, space).map(Barrier)
}

/// Takes the cache policy, if the instruction says that it has one.
fn skip_cache_policy(step: &mut Step) -> Result<()> {
    if step.take("L2::cache_hint") {
        step.operand().map(drop)
    } else {
        Ok(())
    }
}

/// `cp.async`. What the source does not supply is filled with zeros.
fn copy(step: &mut Step) -> Result<()> {
    let to = next_address(step)?;
    let from = next_address(step)?;
    let size_in_bytes = step.source(Kind::U32)?;
    let size = size_in_bytes.to(Type::I64);
    let hinted = step.take("L2::cache_hint");
    step.ignore(|word| word == "cg" || is_cache_hint(word));
    let mut supplied = size;
    if step.operands_left() > usize::from(hinted) {
        supplied = match step.operand()? {
            skip @ (Operand::Name(name) | Operand::Not(name))
                if step.register(name).is_some_and(|r| r.bits == 1) =>
            {
                size.unless(step.read(skip, Kind::Predicate)?, 0)
            }
            bytes => step.read(bytes, Kind::U32)?.to(Type::I64),
        };
    }
    // The size is a constant of 4, 8 or 16, and both addresses are multiples of it.
    let align = match immediate(step.code.builder().func, size_in_bytes.value) {
        Some(size @ (8 | 16)) => size as u32,
        _ => 4,
    };
    let copy = AsyncCopy {
        to: to.value,
        from: from.value,
        size: size.value,
        supplied: supplied.value,
        align,
    };
    copy.emit(&mut step.code.builder());
    if hinted {
        step.operand().map(drop)
    } else {
        Ok(())
    }
}

/// The constant that an operand is, before it was cut to the instruction's width.
fn immediate(func: &Function, value: Value) -> Option<u64> {
    match func[value].op {
        Op::Convert(Convert::Truncate) => func.as_const(func[value].args[0]),
        _ => func.as_const(value),
    }
}

/// `cp.async.bulk`, without a tensor map.
fn bulk_copy(step: &mut Step) -> Result<()> {
    if step.take("tensor") {
        return step.unsupported();
    }
    if step.take("prefetch") && step.take("L2") {
        next_address(step)?;
        step.source(Kind::U32)?;
        return skip_cache_policy(step);
    }
    let to = next_address(step)?;
    let from = next_address(step)?;
    let size = step.source(Kind::U32)?;
    step.code.push(
        Op::MemCopy { align: 16 },
        Type::VOID,
        &[to, from, size.to(Type::I64)],
    );
    if step.take("mbarrier::complete_tx::bytes") {
        let operand = step.operand()?;
        Barrier(address(step, operand, Some(Space::Shared))?).complete_bytes(size);
    } else if !step.take("bulk_group") {
        return step.unsupported();
    }
    if step.take("multicast::cluster") {
        return step.unsupported();
    }
    skip_cache_policy(step)
}

/// `cp.async.mbarrier.arrive`. Without `.noinc` it first expects one more arrival, so the two
/// cancel.
fn arrive_after_copies(step: &mut Step) -> Result<()> {
    step.need(|word| (word == "arrive").then_some(()))?;
    step.int_kind(&[64])?;
    let barrier = next_barrier(step)?;
    if step.take("noinc") {
        barrier.arrive(step.code.int(Type::I32, 1));
    }
    Ok(())
}

/// `mbarrier.*`. Each block is a cluster of its own, so the scopes are one.
fn barrier_operation(step: &mut Step) -> Result<()> {
    let operation = step.need(Some)?;
    step.int_kind(&[64])?;
    step.ignore(|word| matches!(word, "cta" | "cluster" | "relaxed" | "acquire" | "release"));
    match operation {
        "init" => next_barrier(step)?.init(step.source(Kind::U32)?),
        "inval" => _ = next_barrier(step)?,
        "expect_tx" => next_barrier(step)?.expect_bytes(step.source(Kind::U32)?),
        "complete_tx" => next_barrier(step)?.complete_bytes(step.source(Kind::U32)?),
        "arrive" | "arrive_drop" => {
            let to = step.operand()?;
            let barrier = next_barrier(step)?;
            // This only promises that the phase will not complete.
            step.take("noComplete");
            let mut count = step.code.int(Type::I32, 1);
            if step.take("expect_tx") {
                barrier.expect_bytes(step.source(Kind::U32)?);
            } else if step.operands_left() > 0 {
                count = step.source(Kind::U32)?;
            }
            let state = if operation == "arrive" {
                barrier.arrive(count)
            } else {
                barrier.arrive_and_drop(count)
            };
            step.write(to, Kind::U64, state)?;
        }
        "test_wait" | "try_wait" => {
            let to = step.operand()?;
            let barrier = next_barrier(step)?;
            let has_passed = if step.take("parity") {
                barrier.has_passed_parity(step.source(Kind::U32)?)
            } else {
                barrier.has_passed(step.source(Kind::U64)?)
            };
            // A hint of how long to wait. It may also give up at once.
            if operation == "try_wait" && step.operands_left() > 0 {
                step.source(Kind::U32)?;
            }
            step.write(to, Kind::Predicate, has_passed)?;
        }
        "pending_count" => {
            let to = step.operand()?;
            let state = step.source(Kind::U64)?;
            step.write(to, Kind::U32, mbarrier::pending_count(state))?;
        }
        _ => return step.unsupported(),
    }
    Ok(())
}
