//! Mutates valid input. The front end must refuse each mutant with a message that names its file, or give valid IR.

use super::{Finding, comment};
use crate::files;
use crate::front::{VERSIONS, samples, source, version};
use kcc::front::{self, Source};
use kcc::interpret::Random;
use kcc::ir::verify;
use std::panic::catch_unwind;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Language {
    Text,
    Bitcode,
    Ptx,
}

/// Groups of words that can stand for each other, so that many mutants get past the parser.
const KIN: [&str; 12] = [
    "i1 i2 i8 i13 i16 i24 i32 i33 i64 i65 i128 i200 i1024 ptr",
    "half bfloat float double fp128 i16 i32 i64",
    "0 1 2 3 -1 31 32 63 64 255 4095 4096 65536 2147483648 4294967295 281474976710656 18446744073709551615",
    "undef poison zeroinitializer null 0 true",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor min max umin xchg nand uinc_wrap usub_sat",
    "fadd fsub fmul fdiv frem fmin fmaximum",
    "trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast addrspacecast",
    "internal weak common linkonce_odr appending extern_weak external available_externally",
    "uadd smul ssub sshl umul abs ctlz cttz ctpop bswap bitreverse fshl fshr smin scmp ptrmask objectsize sat with",
    "fma fmuladd frexp modf ldexp powi sincos lround lrint sqrt copysign minimum maxnum canonicalize expect va_copy",
    "shfl vote match redux barrier barrier0 bar atomic ldg isspacep prmt membar cp reflect exit activemask",
    "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64 pred u16x2 v2 v4",
];

static TEXTS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let values = samples("values.ll").into_iter().map(|sample| sample.with_kernel());
    let whole = VERSIONS.map(|number| vec![String::from_utf8_lossy(&version(number, "ll").bytes).into_owned()]);
    values.chain(samples("errors.ll")).map(|sample| sample.modules).chain(whole).collect()
});

static BITCODES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    files::find("front", &["bc"]).iter().map(|(_, path)| std::fs::read(path).expect("the file can be read")).collect()
});

static STATEMENTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let text = std::fs::read_to_string(files::testsuite("front/statements.ptx")).expect("the file can be read");
    text.lines().map(String::from).collect()
});

/// Gives whether the mutant of that seed was accepted.
pub fn check_parser(language: Language, seed: u64) -> Result<bool, Finding> {
    let sources = mutant(language, seed);
    let names_its_file = |message: &str| sources.iter().any(|source| message.contains(&source.name));
    let problem = match catch_unwind(|| front::read(&sources).map(|module| verify::module(&module))) {
        Ok(Ok(Ok(()))) => return Ok(true),
        Ok(Err(refusal)) if names_its_file(&refusal.to_string()) => return Ok(false),
        Ok(Err(refusal)) => format!("the message does not name the file: {refusal}"),
        Ok(Ok(Err(error))) => format!("the IR is not valid: {error}"),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("a panic: {}", message.unwrap_or_default())
        }
    };
    let modules: Vec<_> = sources.iter().map(|source| String::from_utf8_lossy(&source.bytes)).collect();
    let input = if language == Language::Bitcode { String::new() } else { modules.join("; ---\n") };
    Err(Finding { seed, text: comment("; ", &problem) + &input })
}

/// The input that a seed gives.
pub fn mutant(language: Language, seed: u64) -> Vec<Source> {
    let random = &mut Random::new(seed);
    match language {
        Language::Text => {
            let mut modules = pick(random, &TEXTS).clone();
            for _ in 0..=random.below(3) {
                let (index, donor) = (random.below(modules.len()), &pick(random, &TEXTS)[0]);
                modules[index] = mutate_text(random, &modules[index], donor, '\n');
            }
            let mut sources = crate::front::Sample { name: String::new(), modules }.sources();
            if random.below(10) == 0 {
                mutate_bytes(random, &mut sources[0].bytes);
            }
            sources
        }
        Language::Bitcode => {
            let mut bytes = pick(random, &BITCODES).clone();
            for _ in 0..=random.below(3) {
                mutate_bytes(random, &mut bytes);
            }
            vec![source("a.bc", bytes)]
        }
        Language::Ptx => {
            let mut text = pick(random, &STATEMENTS).clone();
            for _ in 0..=random.below(3) {
                let donor = pick(random, &STATEMENTS);
                text = mutate_text(random, &text, donor, ';');
            }
            let call = format!(
                "call {{ i32, i64, float }} asm \"{text}\", \"=r,=l,=f,r,l,f,n\"(i32 %a, i64 %b, float %c, i32 5)"
            );
            vec![source(
                "a.ll",
                format!("define ptx_kernel void @k(i32 %a, i64 %b, float %c) {{\n  {call}\n  ret void\n}}\n"),
            )]
        }
    }
}

fn pick<'a, T>(random: &mut Random, items: &'a [T]) -> &'a T {
    &items[random.below(items.len())]
}

/// Words, and each other character on its own.
fn tokens(text: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '%' | '@' | '$' | '!');
    let pieces = text.split_inclusive(move |c| !in_word(c));
    let parts =
        pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !in_word(c)).len())));
    parts.filter(|part| !part.is_empty()).collect()
}

fn mutate_text(random: &mut Random, text: &str, donor: &str, statement_end: char) -> String {
    let by_statement = random.below(6) == 0;
    let split = |text| if by_statement { str::split_inclusive(text, statement_end).collect() } else { tokens(text) };
    let (mut parts, others) = (split(text), split(donor));
    if parts.is_empty() || others.is_empty() {
        return donor.into();
    }
    let kin =
        |word: &str| -> Vec<&str> { KIN.into_iter().filter(|group| group.split(' ').any(|it| it == word)).collect() };
    let places: Vec<_> = (0..8).map(|_| random.below(parts.len())).collect();
    let (at, other) = (places[0], places[1]);
    match (random.below(12), places.iter().map(|&at| (at, kin(parts[at]))).find(|(_, groups)| !groups.is_empty())) {
        (0, _) => _ = parts.remove(at),
        (1, _) => parts.swap(at, other),
        (2, _) => parts.insert(at, parts[other]),
        (3, _) => parts.insert(at, *pick(random, &others)),
        (choice @ 6.., Some((at, groups))) => {
            let (old, group): (_, Vec<_>) = (parts[at], pick(random, &groups).split(' ').collect());
            parts[at] = *pick(random, &group);
            // Changed everywhere, a type often leaves the program well typed.
            let new = parts[at];
            parts.iter_mut().filter(|part| choice >= 9 && **part == old).for_each(|part| *part = new);
        }
        _ => {
            let pool = if random.below(2) == 0 { &parts } else { &others };
            let candidates = [(); 16].map(|()| *pick(random, pool));
            let is_alike = |word: &&str| *word != parts[at] && word.chars().next() == parts[at].chars().next();
            parts[at] = candidates.into_iter().find(is_alike).unwrap_or(candidates[0]);
        }
    }
    parts.concat()
}

fn mutate_bytes(random: &mut Random, bytes: &mut Vec<u8>) {
    if bytes.is_empty() {
        return;
    }
    let [at, from] = [(); 2].map(|()| random.below(bytes.len()));
    match random.below(32) {
        0 => bytes.truncate(at),
        1 | 2 => {
            let length = random.below(16).min(bytes.len() - at.max(from));
            bytes.copy_within(from..from + length, at);
        }
        3..8 => bytes[at] = random.next() as u8,
        _ => bytes[at] ^= 1 << random.below(8),
    }
}
