//! Makes random kernels in our IR whose results do not depend on the order of threads.
//!
//! Two things are tracked to keep them so. [`Company`] says which threads are sure to reach the
//! code being made, and so whether a barrier or a warp operation may go there. [`memory::Use`] says
//! how threads may touch an array until the next barrier. Variables are allocas, as in `-O0` code,
//! and NaNs are made canonical before their bits can be seen.

mod atomics;
mod collective;
mod control;
mod expression;
mod memory;
mod product;
mod tuned;

pub use expression::interesting_bits;

use super::choices::{Choices, Chooser, Kind, Weighted};
use crate::differential::{Argument, Case, Launch};
use crate::interpret::Geometry;
use kcc_ir::*;
use memory::Array;

const NUMBER_TYPES: [Type; 6] = [
    Type::I32,
    Type::I32,
    Type::I32,
    Type::F32,
    Type::I64,
    Type::F64,
];

const BLOCKS: [(u32, [u32; 3]); 24] = [
    (2, [1, 1, 1]),
    (4, [2, 1, 1]),
    (6, [7, 1, 1]),
    (8, [8, 1, 1]),
    (10, [16, 1, 1]),
    (10, [19, 1, 1]),
    (16, [32, 1, 1]),
    (16, [33, 1, 1]),
    (6, [5, 3, 2]),
    (4, [1, 5, 3]),
    (6, [1, 32, 1]),
    (6, [1, 64, 1]),
    (6, [4, 4, 1]),
    (4, [8, 5, 1]),
    (4, [8, 4, 2]),
    (8, [16, 3, 1]),
    (8, [16, 4, 1]),
    (6, [17, 2, 1]),
    (4, [24, 3, 1]),
    (12, [64, 1, 1]),
    (3, [32, 2, 2]),
    (4, [100, 1, 1]),
    (2, [16, 16, 1]),
    (1, [1024, 1, 1]),
];
const GRIDS: [(u32, [u32; 3]); 5] = [
    (4, [1, 1, 1]),
    (6, [2, 1, 1]),
    (2, [3, 1, 1]),
    (1, [1, 2, 1]),
    (1, [2, 1, 2]),
];

/// Each kernel uses only some features, so that the fast paths, which a single one can rule out,
/// are reached often.
#[derive(Clone, Copy)]
struct Features {
    barriers: Barriers,
    warps: bool,
    atomics: bool,
    polling: bool,
    exits: bool,
    gotos: bool,
    floats: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Barriers {
    None,
    /// Where the whole block is together.
    Converged,
    /// Anywhere, so that threads meet at different ones. They all count, or none does.
    Anywhere {
        counting: bool,
    },
}

/// The threads that are sure to run a piece of code together, if they have not exited.
#[derive(Clone, Copy, PartialEq)]
enum Company {
    Block,
    /// The lanes in this mask.
    Warp(Value),
    Alone,
}

/// Code that the same threads reach. A branch on a value that differs between them starts another.
#[derive(Clone, Copy, PartialEq)]
struct Path {
    company: Company,
    id: u32,
}

#[derive(Clone, Copy)]
struct Variable {
    slot: Value,
    ty: Type,
    /// The path on which it has one value for all threads, and the only one that may assign it.
    uniform_on: Option<Path>,
    /// For a loop's counter, which nothing else assigns: it lies between 0 and this.
    counts_to: Option<i64>,
}

#[derive(Clone, Copy)]
struct Callee {
    id: FuncId,
    /// Whether the whole block must call it together.
    collective: bool,
}

/// What the functions of a kernel share.
struct Program<'c> {
    choices: &'c mut Choices,
    module: Module,
    geometry: Geometry,
    features: Features,
    callees: Vec<Callee>,
    shared: Vec<(GlobalId, memory::Element)>,
    /// The value of the kernel's last parameter, a small number that the compiler cannot see.
    hidden: u32,
    /// The bytes of the `arrays` parameter that are taken.
    arrays_size: u64,
    /// How many more statements may be made.
    budget: usize,
}

/// Values that every function has: a kernel from its parameters, a callee from its caller.
#[derive(Clone, Copy)]
struct Environment {
    input: Value,
    counters: Value,
    zeros: Value,
    /// A private `i32`: how many barriers the thread has passed.
    phase: Value,
    hidden: Value,
}

/// Makes one function.
struct Generator<'f, 'c> {
    program: &'f mut Program<'c>,
    b: Builder<'f>,
    environment: Environment,
    /// The callee being made, with its parameter that limits recursion.
    callee: Option<(Callee, Value)>,
    path: Path,
    paths: u32,
    variables: Vec<Variable>,
    arrays: Vec<Array>,
    /// Where `break`, `continue` and `return` can go.
    targets: Vec<control::Target>,
    depth: u32,
    /// About how often a thread runs the code being made.
    frequency: u32,
}

impl Chooser for Generator<'_, '_> {
    fn choices(&mut self) -> &mut Choices {
        self.program.choices
    }
}

pub fn generate(choices: &mut Choices) -> Case {
    let geometry = Geometry {
        block: choices.weighted(&BLOCKS),
        grid: choices.weighted(&GRIDS),
        dynamic_shared_size: 0,
    };
    let anywhere = |counting| Barriers::Anywhere { counting };
    let barriers = choices.weighted(&[
        (8, Barriers::None),
        (10, Barriers::Converged),
        (2, anywhere(false)),
        (1, anywhere(true)),
    ]);
    let features = Features {
        barriers,
        // Threads that wait at a barrier for others that wait for them at a warp operation would
        // never go on.
        warps: choices.one_in(3) && !matches!(barriers, Barriers::Anywhere { .. }),
        atomics: choices.one_in(3),
        polling: choices.one_in(10),
        exits: choices.one_in(3),
        gotos: choices.one_in(4),
        floats: choices.one_in(2),
    };
    let (hidden, budget) = (
        choices.below(6) as u32,
        choices.weighted(&[(16, 3), (12, 6), (5, 12), (1, 30)]),
    );
    let module = Module::default();
    let mut program = Program {
        choices,
        module,
        geometry,
        features,
        callees: Vec::new(),
        shared: Vec::new(),
        hidden,
        arrays_size: 0,
        budget,
    };

    let has_callees = program.choices.one_in(5);
    for _ in 0..2 {
        program.node(Kind::List, |program| {
            (has_callees && !program.choices.one_in(4)).then(|| program.add_callee())
        });
    }
    program.budget = budget;
    program.finish()
}

impl Chooser for Program<'_> {
    fn choices(&mut self) -> &mut Choices {
        self.choices
    }
}

impl Program<'_> {
    fn threads(&self) -> u32 {
        self.geometry.block.iter().product()
    }

    fn blocks(&self) -> u32 {
        self.geometry.grid.iter().product()
    }

    fn add_callee(&mut self) {
        let params = [
            Type::I32,
            Type::I32,
            Type::I64,
            Type::I64,
            Type::I64,
            Type::I64,
            Type::I32,
        ];
        let id = self.module.define(
            format!("callee{}", self.callees.len()),
            Function::new(&params),
            Type::I32,
        );
        let callee = Callee {
            id,
            collective: self.features.barriers == Barriers::Converged && self.one_in(2),
        };
        let mut body = Function::new(&params);
        let &[depth, argument, input, counters, zeros, phase, hidden] = body.params() else {
            unreachable!()
        };
        self.budget = 5;

        let company = if callee.collective {
            Company::Block
        } else {
            Company::Alone
        };
        let environment = Environment {
            input,
            counters,
            zeros,
            phase,
            hidden,
        };
        let mut generator =
            Generator::new(self, Builder::at_entry(&mut body), environment, company);
        generator.callee = Some((callee, depth));
        generator.declare(argument, false);
        generator.declare(depth, callee.collective);
        generator.declare_arrays(None);
        generator.function_body(|generator| {
            let result = generator.node(Kind::Expression, |generator| generator.value(Type::I32));
            let first = generator.read(generator.variables[0]);
            Some(generator.b.xor(result, first))
        });
        self.module.functions[id].body = Some(body);
        self.callees.push(callee);
    }

    fn finish(mut self) -> Case {
        const POINTERS: [&str; 5] = ["results", "arrays", "input", "counters", "zeros"];
        let param = |(index, name): (u32, &str)| {
            let (size, kind) = if index < 5 {
                (8, ParamKind::Pointer(None))
            } else {
                (4, ParamKind::Int { bytes: 4 })
            };
            KernelParam {
                name: Some(name.into()),
                offset: 8 * index,
                size,
                align: size,
                kind,
            }
        };
        let params: Vec<_> = (0..)
            .zip(POINTERS.into_iter().chain(["any", "hidden"]))
            .map(param)
            .collect();

        let mut body = Function::new(&[]);
        let mut b = Builder::at_entry(&mut body);
        let [results, arrays, input, counters, zeros, any, hidden] = std::array::from_fn(|index| {
            let KernelParam { offset, size, .. } = params[index];
            b.push(
                Op::Param {
                    offset,
                    bytes: size as u8,
                },
                if size == 8 { Type::I64 } else { Type::I32 },
                &[],
            )
        });
        let (phase, zero) = (b.alloca(4, 4), b.i32(0));
        b.store(phase, zero);

        let mut generator = Generator::new(
            &mut self,
            b,
            Environment {
                input,
                counters,
                zeros,
                phase,
                hidden,
            },
            Company::Block,
        );
        let rank = generator.b.special(Special::ThreadRank);
        generator.declare(rank, false);
        generator.declare(any, true);
        generator.list(3, Generator::declaration);
        generator.declare_arrays(Some(arrays));
        let outputs = generator.variables.len() as u64;
        generator.function_body(|generator| {
            generator.node(Kind::Statement, |generator| {
                generator.write_results(results)
            });
            None
        });

        let function = self.module.define("kernel", body, Type::VOID);
        let (name, resources) = ("kernel".into(), Resources::default());
        let max_threads = self.one_in(8).then_some(self.threads());
        self.module.kernels.push(Kernel {
            name,
            function,
            params,
            max_threads,
            weak: false,
            needs_one_worker: false,
            gpu: Default::default(),
            resources,
        });
        let arguments = vec![
            Argument::Zeros(8 * outputs * u64::from(self.threads() * self.blocks())),
            Argument::Noise(self.arrays_size),
            Argument::Noise(memory::INPUT_SIZE),
            Argument::Noise(atomics::COUNTERS_SIZE),
            Argument::Zeros(atomics::ZEROS_SIZE),
            Argument::Bits(interesting_bits(&mut self, Type::I32)),
            Argument::Bits(self.hidden.into()),
        ];
        Case {
            module: self.module,
            launches: vec![Launch {
                geometry: self.geometry,
                arguments,
            }],
        }
    }
}

impl<'f, 'c> Generator<'f, 'c> {
    fn new(
        program: &'f mut Program<'c>,
        b: Builder<'f>,
        environment: Environment,
        company: Company,
    ) -> Self {
        Generator {
            program,
            b,
            environment,
            callee: None,
            path: Path { company, id: 0 },
            paths: 0,
            variables: Vec::new(),
            arrays: Vec::new(),
            targets: Vec::new(),
            depth: 0,
            frequency: 1,
        }
    }

    fn statement(&mut self) {
        let Features {
            barriers,
            warps,
            atomics,
            polling,
            exits,
            gotos,
            ..
        } = self.program.features;
        let together = self.path.company == Company::Block && barriers == Barriers::Converged;
        let warps = warps && self.path.company != Company::Alone;
        let nests = self.depth < 4;
        let repeats = nests && self.frequency < 20;
        let calls = repeats && (self.callee.is_some() || !self.program.callees.is_empty());
        let when = |allowed: bool, weight: u32| if allowed { weight } else { 0 };
        let kinds: Weighted<fn(&mut Self)> = &[
            (12, Self::assignment),
            (2, Self::declaration),
            (12, Self::array_access),
            (3, Self::guarded_load),
            (1, Self::bulk_access),
            (
                when(self.callee.is_none() && self.frequency < 4, 8),
                Self::tuned_idiom,
            ),
            (when(nests, 12), Self::conditional),
            (when(repeats, 7), Self::counted_loop),
            (when(repeats, 2), Self::strided_loop),
            (when(self.frequency < 4, 1), Self::column_walk),
            (when(repeats && gotos, 8), Self::goto_graph),
            (when(self.depth > 0, 5), Self::leave),
            (when(exits, 3), Self::exit),
            (when(calls, 8), Self::call),
            (when(atomics, 8), Self::atomic),
            (when(polling && self.frequency < 4, 6), Self::polling_loop),
            (when(together, 12), Self::converged_barrier),
            (when(together && repeats, 3), Self::tree_reduction),
            (when(together, 2), Self::broadcast),
            (
                when(matches!(barriers, Barriers::Anywhere { .. }), 14),
                Self::barrier_anywhere,
            ),
            (when(warps, 16), Self::warp_operation),
            (when(warps && nests, 8), Self::warp_split),
            (when(warps && repeats, 3), Self::warp_loop),
        ];
        self.program.budget = self.program.budget.saturating_sub(1);
        self.weighted(kinds)(self);
    }

    fn declare(&mut self, value: Value, uniform: bool) -> Variable {
        let ty = self.b.ty(value);
        let slot = self.b.alloca(ty.bytes(), ty.bytes());
        self.b.store(slot, value);
        *self.variables.push_mut(Variable {
            slot,
            ty,
            uniform_on: uniform.then_some(self.path),
            counts_to: None,
        })
    }

    fn read(&mut self, variable: Variable) -> Value {
        self.b.load(variable.ty, variable.slot)
    }

    fn number_type(&mut self) -> Type {
        let ty = self.pick(&NUMBER_TYPES);
        if ty.is_float() && !self.program.features.floats {
            Type::I32
        } else {
            ty
        }
    }

    fn declaration(&mut self) {
        let (ty, uniform) = (
            if self.one_in(6) {
                Type::BOOL
            } else {
                self.number_type()
            },
            self.one_in(4),
        );
        let value = self.expression(ty, uniform, 2);
        self.declare(value, uniform);
    }

    fn assignment(&mut self) {
        let assignable = |variable: &Variable| {
            variable.counts_to.is_none() && variable.uniform_on.is_none_or(|on| on == self.path)
        };
        let variables: Vec<_> = self.variables.iter().copied().filter(assignable).collect();
        let variable = self.pick(&variables);
        let value = self.expression(variable.ty, variable.uniform_on.is_some(), 3);
        if self.one_in(3) {
            self.b.store(variable.slot, value);
        } else {
            self.accumulate(variable, value)
        }
    }

    fn accumulate(&mut self, variable: Variable, value: Value) {
        let mut old = self.read(variable);
        if variable.ty.is_int() {
            old = self.b.binary_imm(Binary::Mul, old, 3);
        }
        let op = match variable.ty {
            Type::BOOL => Binary::Xor,
            ty if ty.is_float() => Binary::FAdd,
            _ => Binary::Add,
        };
        let new = self.b.binary(op, old, value);
        self.b.store(variable.slot, new);
    }

    /// Makes a value count toward the results, through the first variable.
    fn observe(&mut self, value: Value) {
        let mut bits = self.bits_of(value);
        if self.b.ty(bits) == Type::I64 {
            let high = self.b.binary_imm(Binary::LShr, bits, 31);
            let folded = self.b.xor(bits, high);
            bits = self.b.convert(Convert::Truncate, Type::I32, folded);
        }
        self.accumulate(self.variables[0], bits);
    }
}
