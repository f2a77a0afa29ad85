//! Barriers, warp operations and atomics.

use super::arrays::{Access, Array, Space};
use super::types::Type;
use super::{Company, Generator, Habit, Scope};
use crate::fuzz::choices::{Chooser, Kind};

pub const FULL_MASK: &str = "~0u";

/// A call of a shuffle, but for the value.
pub struct Shuffle {
    function: &'static str,
    mask: String,
    /// The arguments that choose the source lane.
    source: String,
}

impl Shuffle {
    pub fn of(&self, value: &str) -> String {
        format!("{}({}, {value}, {})", self.function, self.mask, self.source)
    }
}

impl Generator<'_> {
    pub(super) fn may_sync_block(&self) -> bool {
        self.has(Habit::Barriers) && self.scope.company == Company::Block
    }

    /// Whether the whole warp may take part in an operation.
    pub(super) fn may_sync_warp(&self) -> bool {
        self.has(Habit::Warps) && matches!(self.scope.company, Company::Block | Company::Warp)
    }

    /// The lanes that would take part in a warp operation, if there may be one.
    pub(super) fn warp_mask(&self) -> Option<String> {
        match &self.scope.company {
            Company::Lanes(mask) => Some(mask.clone()),
            _ => self.may_sync_warp().then(|| FULL_MASK.into()),
        }
    }

    pub(super) fn barrier(&mut self) {
        if !self.one_in(2) {
            return self.line("__syncthreads();");
        }
        let forms = [
            "__syncthreads_count($C)",
            "__syncthreads_or($C)",
            "__syncthreads_and($C)",
        ];
        let (call, name) = (self.fill_one_of(&forms, Type::I32, 1), self.name("count"));
        self.line(format!("const int {name} = {call};"));
        self.observe(Type::I32, &name);
        self.scope.uniforms.push(name);
    }

    pub(super) fn arrays_to_exchange(&self) -> Vec<Array> {
        self.arrays_where(|array| array.space != Space::Local && array.access == Access::OwnCell)
    }

    /// Threads write their own cells, wait, use each other's, and wait again.
    pub(super) fn exchange(&mut self) {
        let array = self.pick(&self.arrays_to_exchange());
        let may_accumulate =
            self.has(Habit::Atomics) && (array.element == Type::U32 || self.has(Habit::Punning));
        let access = if !self.may_sync_block() || (self.may_sync_warp() && self.one_in(4)) {
            Access::ReadWarp
        } else if may_accumulate && self.one_in(2) {
            Access::Accumulate
        } else {
            Access::ReadBlock
        };
        let wait = if access == Access::ReadWarp {
            "__syncwarp(~0u);"
        } else {
            "__syncthreads();"
        };

        for _ in 0..=self.below(2) {
            self.node(Kind::Expression, |this| this.store_to(&array));
            self.line(wait);
            let mut opened = array;
            opened.access = access;
            self.node(Kind::Expression, |this| this.use_others_cells(&opened));
            self.line(wait);
        }
    }

    /// Every thread reads one element, before and after the first thread writes it. An optimizer
    /// that takes a barrier to leave the array alone reuses the first value in the other threads.
    pub(super) fn broadcast(&mut self) {
        let array = self.pick(&self.arrays_to_exchange());
        let (element, value) = (array.first_of_block(), self.stored_value(array.element));
        let read_between_barriers = |this: &mut Self| {
            this.line("__syncthreads();");
            this.observe(array.element, &element);
            this.line("__syncthreads();");
        };
        read_between_barriers(self);
        self.line(format!("if (t == 0) {element} = {value};"));
        read_between_barriers(self);
    }

    fn use_others_cells(&mut self, opened: &Array) {
        let closed_arrays = self.scope.arrays.clone();
        for array in &mut self.scope.arrays {
            if array.space == opened.space {
                *array = *opened;
            }
        }
        if opened.access == Access::Accumulate {
            let (element, amount) = (
                self.readable_element(opened, Type::U32),
                self.expression(Type::U32, 1),
            );
            self.line(format!("atomicAdd(&{element}, {amount});"));
        } else {
            self.observe_array(opened);
        }
        if self.one_in(3) {
            self.open("if (n > 0)");
            self.nested(self.scope.clone());
            self.close("");
        }
        self.scope.arrays = closed_arrays;
    }

    /// One in which every lane reads a lane that takes part.
    pub(super) fn shuffle(&mut self, mask: String) -> Shuffle {
        if mask != FULL_MASK {
            return Shuffle {
                function: "__shfl_sync",
                source: format!("__ffs({mask}) - 1"),
                mask,
            };
        }
        let (function, source) = self.pick(&[
            ("__shfl_sync", "0"),
            ("__shfl_sync", "(t + n) % 32"),
            ("__shfl_sync", "n, 8"),
            ("__shfl_down_sync", "1"),
            ("__shfl_down_sync", "n, 16"),
            ("__shfl_up_sync", "2"),
            ("__shfl_up_sync", "1, 4"),
            ("__shfl_xor_sync", "16"),
            ("__shfl_xor_sync", "n"),
        ]);
        Shuffle {
            function,
            mask,
            source: source.into(),
        }
    }

    pub(super) fn warp_operation(&mut self) {
        let mask = self
            .warp_mask()
            .expect("the statement has no weight otherwise");
        if self.one_in(3) {
            let votes = [
                "__ballot_sync(@, $C)",
                "__any_sync(@, $C)",
                "__all_sync(@, $C)",
                "__match_any_sync(@, $U & 3)",
            ];
            let vote = self.fill_one_of(&votes, Type::U32, 1).replace('@', &mask);
            return self.declare(Type::U32, &vote);
        }
        let (ty, shuffle) = (self.pick(&Type::WORDS), self.shuffle(mask));
        let value = self.expression(ty, 1);
        self.declare(ty, &shuffle.of(&value));
    }

    /// A branch whose lanes know each other from a ballot.
    pub(super) fn some_lanes(&mut self) {
        let (condition, mask) = (self.condition(1), self.name("mask"));
        self.line(format!(
            "const u32 {mask} = __ballot_sync({FULL_MASK}, {condition});"
        ));
        self.open(format!("if ({mask} >> t % 32 & 1)"));
        self.nested(Scope {
            company: Company::Lanes(mask),
            ..self.scope.clone()
        });
        self.close("");
    }

    pub(super) fn atomic(&mut self) {
        // What an atomic returns depends on the order of threads, unless no other thread has that
        // address.
        let own = self
            .arrays_to_exchange()
            .into_iter()
            .find(|array| array.element == Type::U32);
        if let Some(array) = own.filter(|_| self.one_in(2)) {
            let element = self.readable_element(&array, Type::U32);
            let forms = [
                "atomicAdd(&@, $A)",
                "atomicExch(&@, $A)",
                "atomicMax(&@, $A)",
                "atomicCAS(&@, $A, $A)",
            ];
            let call = self
                .fill_one_of(&forms, Type::U32, 0)
                .replace('@', &element);
            return self.declare(Type::U32, &call);
        }
        let updates = [
            "atomicAdd(&counters->sum, $U);",
            "atomicSub(&counters->sum, $U);",
            "atomicMax(&counters->highest, $U);",
            "atomicMin(&counters->lowest, $A);",
            "atomicXor(&counters->parity, $U);",
            "atomicInc(&counters->wrapping, 100u);",
            "if (t % 8 == 0) add_by_swapping(&counters->swapped, $U);",
            "atomicAdd(&counters->whole_numbers, float($U & 3));",
        ];
        let update = self.fill_one_of(&updates, Type::I32, 1);
        self.line(update);
    }
}
