//! Generators, their settings, and the functions that fill arrays.

use std::ffi::c_int;
use std::sync::{Arc, Mutex};

use common::argument::VersionPart;
use common::device::Stream;
use common::handle::Handle;
use common::pointer::{Object, Pointer};
use common::{enumeration, export};

use crate::distribution::{Bits, Distribution, LogNormal, Normal, Uniform, UniformDouble};
use crate::engine::{Mrg32k3a, Xorwow};
use crate::order::{PhiloxTurns, Turns, lock};
use crate::poisson::Poisson;
use crate::{Error, Status, require};

/// Major, minor and patch, as in the CUDA that kcc stands for.
const VERSION: [c_int; 3] = [10, 3, 7];

type Generator = Handle<Settings>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Xorwow,
    Mrg32k3a,
    Philox,
}

enumeration!(
    /// Those of `curandOrdering_t` that are for pseudorandom generators.
    #[derive(Default)]
    enum Ordering {
        Best = 100,
        #[default]
        Default = 101,
        Seeded = 102,
        Legacy = 103,
        Dynamic = 104,
    }
);

/// Where a generator has got to.
#[derive(Clone)]
enum Position {
    Xorwow(Arc<Turns<Xorwow>>),
    Mrg32k3a(Arc<Turns<Mrg32k3a>>),
    Philox(Arc<Mutex<PhiloxTurns>>),
}

#[derive(Default)]
struct Settings {
    kind: Kind,
    /// Its arrays are the host's, and are filled before a call returns.
    is_for_host: bool,
    seed: u64,
    /// It rises with each call. As in cuRAND, a new seed does not set it back.
    offset: u64,
    ordering: Ordering,
    /// `None` until it is used after a change of the settings.
    position: Option<Position>,
}

impl Settings {
    fn start(&self) -> Position {
        const SUBSEQUENCES: usize = 4096;
        const MRG_SUBSEQUENCES: usize = 81920;
        let Settings { seed, offset, .. } = *self;
        match (self.kind, self.ordering) {
            (Kind::Xorwow, _) => Position::Xorwow(Turns::new(seed, SUBSEQUENCES, offset).into()),
            (Kind::Mrg32k3a, Ordering::Legacy) => {
                Position::Mrg32k3a(Turns::new(seed, SUBSEQUENCES, offset).into())
            }
            (Kind::Mrg32k3a, _) => {
                Position::Mrg32k3a(Turns::new(seed, MRG_SUBSEQUENCES, offset).into())
            }
            (Kind::Philox, _) => Position::Philox(PhiloxTurns::new(seed, offset).into()),
        }
    }

    /// The position for a call, which moves the offset on by `turns`.
    fn take(&mut self, turns: usize) -> Position {
        let position = self.position.take().unwrap_or_else(|| self.start());
        self.offset = self.offset.wrapping_add(turns as u64);
        self.position.insert(position).clone()
    }
}

fn restart(generator: &Generator, change: impl FnOnce(&mut Settings)) -> Status {
    let settings = &mut generator.settings().own;
    change(settings);
    settings.position = None;
    Ok(())
}

fn generate<const N: usize, D: Distribution<N>>(
    generator: &Generator,
    out: Pointer<D::Number>,
    count: u64,
    distribution: D,
) -> Status {
    let count = count as usize;
    if count == 0 {
        return Ok(());
    }
    require(!out.is_null(), Error::OutOfRange)?;
    let (position, is_for_host) = {
        let settings = &mut generator.settings().own;
        // Philox can stop within a pair, and the others take one turn for each.
        let per_turn = if settings.kind == Kind::Philox { 1 } else { N };
        require(count.is_multiple_of(per_turn), Error::LengthNotMultiple)?;
        (settings.take(count / per_turn), settings.is_for_host)
    };
    let work = move || match &position {
        Position::Xorwow(turns) => turns.fill(out, count, &distribution),
        Position::Mrg32k3a(turns) => turns.fill(out, count, &distribution),
        Position::Philox(turns) => lock(turns).fill(out, count, &distribution),
    };
    if is_for_host {
        work();
    } else {
        generator.submit(work)?;
    }
    Ok(())
}

fn unsupported(name: &str) -> Error {
    eprintln!("kcc: error: cuRAND's {name} is not supported");
    Error::WrongType
}

fn create(result: Pointer<Object<Generator>>, rng_type: c_int, is_for_host: bool) -> Status {
    let kind = match rng_type {
        100 | 101 => Kind::Xorwow,
        121 => Kind::Mrg32k3a,
        161 => Kind::Philox,
        141 => return Err(unsupported("generator MTGP32")),
        142 => return Err(unsupported("generator MT19937")),
        200..=204 => return Err(unsupported("generator of Sobol sequences")),
        _ => return Err(Error::WrongType),
    };
    let generator = Generator::default();
    restart(&generator, |it| {
        (it.kind, it.is_for_host) = (kind, is_for_host)
    })?;
    Object::create(result, generator).or(Err(Error::NotInitialized))
}

export!(
    #[names(curandGetVersion)]
    fn version(result: Pointer<c_int>) -> Status {
        Ok(result.put(VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2])?)
    }
);

export!(
    #[names(curandGetProperty)]
    fn property(part: VersionPart, result: Pointer<c_int>) -> Status {
        Ok(result.put(VERSION[part as usize])?)
    }
);

export!(
    #[names(curandCreateGenerator)]
    fn create_for_device(result: Pointer<Object<Generator>>, rng_type: c_int) -> Status {
        create(result, rng_type, false)
    }
);

export!(
    #[names(curandCreateGeneratorHost)]
    fn create_for_host(result: Pointer<Object<Generator>>, rng_type: c_int) -> Status {
        create(result, rng_type, true)
    }
);

export!(
    #[names(curandDestroyGenerator)]
    fn destroy(generator: Object<Generator>) -> Status {
        require(generator.exists(), Error::NotInitialized)
    }
);

export!(
    #[names(curandSetStream)]
    fn set_stream(generator: &Generator, stream: Stream) -> Status {
        generator.settings().stream = stream;
        Ok(())
    }
);

export!(
    #[names(curandSetPseudoRandomGeneratorSeed)]
    fn set_seed(generator: &Generator, seed: u64) -> Status {
        restart(generator, |it| it.seed = seed)
    }
);

export!(
    #[names(curandSetGeneratorOffset)]
    fn set_offset(generator: &Generator, offset: u64) -> Status {
        restart(generator, |it| it.offset = offset)
    }
);

export!(
    #[names(curandSetGeneratorOrdering)]
    fn set_ordering(generator: &Generator, ordering: Ordering) -> Status {
        let is_valid = match (ordering, &generator.settings().own) {
            (Ordering::Seeded, settings) => settings.kind == Kind::Xorwow,
            (Ordering::Dynamic, settings) => !settings.is_for_host,
            _ => true,
        };
        require(is_valid, Error::OutOfRange)?;
        restart(generator, |it| it.ordering = ordering)
    }
);

export!(
    /// Each call that generates sets up what it needs, and one that has begun goes on where it is.
    #[names(curandGenerateSeeds)]
    fn generate_seeds(_generator: &Generator) -> Status {
        Ok(())
    }
);

export!(
    /// This and the next are for quasirandom generators.
    #[names(curandSetQuasiRandomGeneratorDimensions)]
    fn set_dimensions(_generator: &Generator, _dimensions: u32) -> Status {
        Err(Error::WrongType)
    }
);

export!(
    #[names(curandGenerateLongLong)]
    fn long_bits(_generator: &Generator, _out: Pointer<u64>, _count: u64) -> Status {
        Err(Error::WrongType)
    }
);

export!(
    #[names(curandGenerate)]
    fn bits(generator: &Generator, out: Pointer<u32>, count: u64) -> Status {
        generate(generator, out, count, Bits)
    }
);

export!(
    #[names(curandGenerateUniform)]
    fn uniform(generator: &Generator, out: Pointer<f32>, count: u64) -> Status {
        generate(generator, out, count, Uniform)
    }
);

export!(
    #[names(curandGenerateUniformDouble)]
    fn uniform_double(generator: &Generator, out: Pointer<f64>, count: u64) -> Status {
        generate(generator, out, count, UniformDouble)
    }
);

export!(
    #[names(curandGenerateNormal)]
    fn normal(
        generator: &Generator,
        out: Pointer<f32>,
        count: u64,
        mean: f32,
        deviation: f32,
    ) -> Status {
        generate(generator, out, count, Normal { mean, deviation })
    }
);

export!(
    #[names(curandGenerateNormalDouble)]
    fn normal_double(
        generator: &Generator,
        out: Pointer<f64>,
        count: u64,
        mean: f64,
        deviation: f64,
    ) -> Status {
        generate(generator, out, count, Normal { mean, deviation })
    }
);

export!(
    #[names(curandGenerateLogNormal)]
    fn log_normal(
        generator: &Generator,
        out: Pointer<f32>,
        count: u64,
        mean: f32,
        deviation: f32,
    ) -> Status {
        generate(generator, out, count, LogNormal(Normal { mean, deviation }))
    }
);

export!(
    #[names(curandGenerateLogNormalDouble)]
    fn log_normal_double(
        generator: &Generator,
        out: Pointer<f64>,
        count: u64,
        mean: f64,
        deviation: f64,
    ) -> Status {
        generate(generator, out, count, LogNormal(Normal { mean, deviation }))
    }
);

export!(
    #[names(curandGeneratePoisson)]
    fn poisson(generator: &Generator, out: Pointer<u32>, count: u64, mean: f64) -> Status {
        generate(generator, out, count, Poisson::new(mean)?)
    }
);
