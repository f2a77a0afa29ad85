//! A region in structured form, with every fact and decision that widening it for a gang needs.

use super::access::{GangFacts, StrideGuesses};
use super::flat::{self, FlatCode, Step};
use super::groups::{GroupId, Groups};
use super::half_pairs;
use super::mask_tests::MaskTests;
use super::pieces::{self, PiecewiseAccesses};
use super::prefetch::Prefetches;
use super::runs;
use super::structure::{Structure, structure};
use super::windows::{self, Windows};
use crate::analysis::{Among, Control, Shape, Shapes};
use crate::ir::*;
use crate::options::Transformations;
use crate::target::Tuning;
use crate::vector::LikelyRows;
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

/// What all bodies that are made from one region have in common.
#[derive(Clone)]
pub struct Environment<'m> {
    pub module: &'m Module,
    pub tuning: Tuning,
    /// The shapes of the region's parameters.
    pub param_shapes: Vec<Shape>,
    pub rows: LikelyRows,
    /// See [`Region::is_strip`](crate::vector::Region::is_strip).
    pub is_strip: bool,
}

/// The body of a loop over gangs.
pub struct GangBody {
    /// Still the code of one thread.
    pub func: Function,
    /// The threads that make up a gang.
    pub among: Among,
    pub lanes: u8,
    pub structure: Structure,
    pub control: Control,
    pub shapes: Shapes,
    /// The values that some instruction or terminator reads.
    pub used: EntitySet<Value>,
    pub guesses: StrideGuesses,
    pub groups: Groups,
    /// The groups of stores that need no transposition.
    pub flat: FxHashMap<GroupId, FlatCode>,
    pub windows: Windows,
    pub piecewise: PiecewiseAccesses,
    pub mask_tests: MaskTests,
    pub prefetches: Prefetches,
}

impl GangBody {
    pub fn new(env: &Environment, func: Function, among: Among) -> GangBody {
        if env.tuning.allows(Transformations::GROUPS)
            && let Some(split) = half_pairs::split(env.module, &func)
        {
            let body = GangBody::analyse(env, split, among);
            if body.is_all_flat() {
                return body;
            }
        }
        GangBody::analyse(env, func, among)
    }

    /// Whether every access of less than a word is in a group that needs no transposition.
    fn is_all_flat(&self) -> bool {
        let mut groups = FxHashSet::from_iter(self.flat.keys().copied());
        for step in self.flat.values().flatten() {
            if let Step::Loaded(id) = step {
                groups.insert(*id);
            }
        }
        self.func.insts().all(|inst| {
            let is_narrow = self.func[inst]
                .op
                .access()
                .is_some_and(|it| usize::from(it.bytes) < size_of::<u32>());
            !is_narrow || self.groups.of(inst).is_some_and(|id| groups.contains(&id))
        })
    }

    fn analyse(env: &Environment, mut func: Function, among: Among) -> GangBody {
        let structure = structure(&mut func);
        let control = Control::new(&func);
        let shapes = Shapes::new(env.module, &func, &control, among, &env.param_shapes);
        let prefetches = if env.tuning.allows(Transformations::PREFETCH) && !env.is_strip {
            Prefetches::choose(&func, &control, &shapes, env.rows, &env.tuning)
        } else {
            Prefetches::default()
        };
        let guesses = StrideGuesses::new(&func, &control.cfg, &shapes);
        let facts = GangFacts {
            module: env.module,
            func: &func,
            control: &control,
            shapes: &shapes,
            guesses: &guesses,
        };
        let mut groups = Groups::default();
        if env.tuning.allows(Transformations::GROUPS) {
            groups = Groups::find(facts);
        }
        let mut windows = Windows::default();
        if env.tuning.allows(Transformations::PIECES) {
            windows = windows::find(facts, &groups, among.lanes(), env.tuning.register_lanes);
        }
        if env.tuning.allows(Transformations::GROUPS) {
            runs::add_groups(facts, env.tuning.longest_run, &windows, &mut groups);
        }
        let mut piecewise = PiecewiseAccesses::default();
        if env.tuning.allows(Transformations::PIECES) {
            piecewise = pieces::find(facts, &groups, among, &env.param_shapes);
        }
        let flat = flat::choose(&func, &control.cfg.order, &shapes, &groups);
        GangBody {
            flat,
            among,
            lanes: among.lanes(),
            used: used_values(&func, &control),
            guesses,
            groups,
            windows,
            piecewise,
            mask_tests: MaskTests::choose(&func, &structure, &control, &shapes, &env.tuning),
            prefetches,
            func,
            structure,
            control,
            shapes,
        }
    }
}

fn used_values(func: &Function, control: &Control) -> EntitySet<Value> {
    let mut used = EntitySet::with_capacity(func.values.len());
    for &block in &control.cfg.order {
        for &inst in &func[block].insts {
            used.extend(func[inst].args.iter().copied());
        }
        used.extend(func[block].terminator.uses());
    }
    used
}
