//! Seeded random functions that are dense in what the optimizer looks for. It must keep their meaning.

mod arithmetic;
mod control;

use kcc::interpret::Random;
use kcc_testsuite::Result;
use libtest_mimic::Trial;

pub fn tests() -> Vec<Trial> {
    vec![
        crate::test("optimizer/arithmetic", || seeds(1500, arithmetic::folding_keeps_values)),
        crate::test("optimizer/division", || seeds(600, arithmetic::division_is_exact)),
        crate::test("optimizer/control", || seeds(150, control::passes_keep_memory)),
    ]
}

fn seeds(count: u64, check: fn(&mut Random) -> Result) -> Result {
    (0..count).try_for_each(|seed| check(&mut Random::new(seed)).map_err(|it| format!("seed {seed}: {}", it.0).into()))
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.below(items.len())]
}
