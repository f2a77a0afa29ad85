//! Takes the accesses of a `half2` apart, so that its halves are the fields of a group. If both are
//! treated alike (`flat.rs`), a gang then converts them straight from memory and back.
//!
//! ```text
//! w = load p;  a = from_half w;  b = from_half (w >> 16)   =>   a = from_half (load2 p)
//!                                                               b = from_half (load2 p + 2)
//! store q, to_half a + (to_half b << 16)                   =>   store2 q, to_half a
//!                                                               store2 q + 2, to_half b
//! ```

use crate::ir::*;
use crate::opt::{self, edit::count_uses};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

const HALF_BYTES: u8 = 2;
const HALF_BITS: u64 = 16;

/// Returns `region` with its pairs taken apart, unless it stores none.
pub fn split(module: &Module, region: &Function) -> Option<Function> {
    region
        .insts()
        .find_map(|inst| stored_halves(region, inst))?;
    let mut func = region.clone();
    let uses = count_uses(region, &region.reverse_postorder());
    let mut uses_as_halves = SecondaryMap::<Value, u32>::new();
    for inst in region.insts() {
        if region[inst].op == Op::Convert(Convert::HalfToFloat) || is_high_half(region, inst) {
            uses_as_halves[region[inst].args[0]] += 1;
        }
    }
    let mut high_halves = FxHashMap::default();
    func.rewrite(|b, inst| {
        let original = &region[inst];
        match original.op {
            Op::Load(access) if is_word(access) && uses_as_halves[inst] == uses[inst] => {
                let [low, high] = addresses(b, inst)
                    .map(|address| b.push(Op::Load(of_half(access)), Type::I32, &[address]));
                high_halves.insert(inst, high);
                Rewrite::Replace(low)
            }
            Op::Store(access) if let Some(halves) = stored_halves(region, inst) => {
                for (address, half) in addresses(b, inst).into_iter().zip(halves) {
                    b.push(Op::Store(of_half(access)), Type::VOID, &[address, half]);
                }
                Rewrite::Remove
            }
            _ if is_high_half(region, inst)
                && let Some(&high) = high_halves.get(&original.args[0]) =>
            {
                Rewrite::Replace(high)
            }
            _ => Rewrite::Keep,
        }
    });
    opt::remove_dead(module, &mut func);
    Some(func)
}

/// The two halves that `inst` stores as one word, the low one first.
fn stored_halves(func: &Function, inst: Value) -> Option<[Value; 2]> {
    if !matches!(func[inst].op, Op::Store(access) if is_word(access)) {
        return None;
    }
    let word = &func[func[inst].args[1]];
    let (Op::Binary(Binary::Add | Binary::Or), &[a, b]) = (word.op, &word.args[..]) else {
        return None;
    };
    let is_half = |&value: &Value| func[value].op == Op::Convert(Convert::FloatToHalf);
    let shifted_last = [(a, b), (b, a)].into_iter();
    shifted_last
        .filter(|&(_, shifted)| shifts_by_half(func, shifted, Binary::Shl))
        .map(|(low, shifted)| [low, func[shifted].args[0]])
        .find(|halves| halves.iter().all(is_half))
}

fn is_high_half(func: &Function, value: Value) -> bool {
    shifts_by_half(func, value, Binary::LShr)
}

fn shifts_by_half(func: &Function, value: Value, shift: Binary) -> bool {
    func[value].op == Op::Binary(shift) && func.as_const(func[value].args[1]) == Some(HALF_BITS)
}

fn is_word(access: Access) -> bool {
    access.bytes == 2 * HALF_BYTES && access.order <= Order::Plain
}

fn of_half(access: Access) -> Access {
    Access {
        bytes: HALF_BYTES,
        align_log2: 0,
        ..access
    }
}

fn addresses(b: &mut Builder, access: Value) -> [Value; 2] {
    let low = b.func[access].args[0];
    [low, b.offset(low, HALF_BYTES.into())]
}
