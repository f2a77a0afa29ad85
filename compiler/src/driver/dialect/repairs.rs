//! The forms that only clang's errors show to be nvcc's, and what makes clang take each.
//!
//! An edit happens only where clang has refused the file, so none changes a program that it
//! accepts. Where a guess about the tokens is wrong, the second attempt fails like the first.

use super::diagnostics::{Diagnostic, Message, Place};
use super::launches;
use super::outline::{
    add_specifier, body_around, declaration_start, function_name, is_device_only, may_be_external,
    partner, statement_end,
};
use super::overloads;
use super::shared::{self, Shared};
use super::spelling::name_class_for_this;
use super::templates;
use super::text::{Edit, Text, is_word};
use crate::driver::clang::Side;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

/// What a second attempt at one side of a file does differently.
#[derive(Default)]
pub(in crate::driver) struct Repairs {
    pub(in crate::driver) flags: BTreeSet<String>,
    pub(super) device_constexpr: DeviceConstexpr,
    /// The files that errors have named, by their real paths.
    pub(super) files: BTreeMap<PathBuf, File>,
}

/// Whether [`constexpr_for_both_sides`] applies, to every file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum DeviceConstexpr {
    /// Only with `--expt-relaxed-constexpr`.
    #[default]
    AsAsked,
    Shared,
    KeptApart,
}

pub(super) struct File {
    /// The path by which clang has met it.
    pub(super) path: PathBuf,
    pub(super) text: Text,
    pub(super) edits: Vec<Edit>,
}

/// The body of a function, by its opening brace.
#[derive(Clone, PartialEq)]
struct Body {
    file: PathBuf,
    brace: usize,
}

impl Repairs {
    pub(super) fn of(errors: &[Diagnostic], side: Side) -> Repairs {
        let mut repairs = Repairs::default();
        let (warnings, errors): (Vec<_>, Vec<_>) =
            errors.iter().partition(|it| it.warning_name().is_some());
        repairs.silence_device_code(&warnings);

        let (mut unrepaired, mut mended_bodies) = (Vec::new(), Vec::new());
        for error in errors {
            // The spelling of any such file is mended, even if it lies outside the project's
            // folders.
            repairs.file(error.spelling());
            let body = repairs.body_of(error);
            if repairs.repair(error, side).is_some() {
                mended_bodies.extend(body);
                continue;
            }
            let option = option_for(error);
            repairs.flags.extend(option.map(String::from));
            if option.is_some() || may_be_about_sides(error) {
                mended_bodies.extend(body.clone());
            }
            unrepaired.push((error, body));
        }
        for (error, body) in &unrepaired {
            // Beside a mended error, another may only follow from that one.
            if let Some(body) = body
                && !mended_bodies.contains(body)
                && error.note("in instantiation of").is_none()
            {
                repairs.edit(&error.error.place, |text, _| {
                    templates::refuse_if_used(text, body.brace)
                });
            }
        }
        // With this option, clang reports a call that it cannot resolve only if it compiles the
        // function around it. Outside a function it would drop the error, and the code with it.
        // The host's side never gets the option, and so still checks all that both sides see.
        if side == Side::Device
            && unrepaired
                .iter()
                .any(|(error, _)| may_be_about_sides(error))
            && unrepaired.iter().all(|(_, body)| body.is_some())
        {
            repairs.flags.insert("-fgpu-defer-diag".into());
        }
        repairs
    }

    /// Of the function that has the error.
    fn body_of(&mut self, error: &Diagnostic) -> Option<Body> {
        let place = &error.error.place;
        let File { path, text, .. } = self.file(place)?;
        Some(Body {
            brace: body_around(text, text.token_at(place.line, place.column)?)?,
            file: path.clone(),
        })
    }

    /// Under nvcc the host's compiler never sees device code, so `-Werror` finds nothing there. This
    /// turns off each warning that host code does not have as well.
    fn silence_device_code(&mut self, warnings: &[&Diagnostic]) {
        let mut is_only_in_device_code = BTreeMap::new();
        for warning in warnings {
            let Place { line, column, .. } = warning.error.place;
            let is_in_device_code = self.file(&warning.error.place).is_some_and(|file| {
                let token = file.text.token_at(line, column);
                token.is_some_and(|token| is_device_only(&file.text, token))
            });
            *is_only_in_device_code
                .entry(warning.warning_name())
                .or_insert(true) &= is_in_device_code;
        }
        is_only_in_device_code.retain(|_, holds| *holds);
        let names = is_only_in_device_code.into_keys().flatten();
        self.flags.extend(names.map(|name| format!("-Wno-{name}")));
    }

    fn repair(&mut self, error: &Diagnostic, side: Side) -> Option<()> {
        let place = error.spelling();
        if error.says("use 'template' keyword") || error.says("missing 'template' keyword") {
            self.edit(place, add_template_keyword)
        } else if error.says("missing 'typename'") {
            self.edit(place, |_, ty| Some(vec![Edit::prefix(ty, "typename ")]))
        } else if error.says("static") && error.note("field of null pointer").is_some() {
            // nvcc folds the old spelling of `offsetof`, which libcu++ uses under NVRTC.
            self.edit(&error.error.place, skip_assertion)
        } else if side == Side::Host && error.says("static") && error.says("assert") {
            self.edit(&error.error.place, skip_assertion_of_device)
        } else if error.says("non-static member function must be called") {
            self.edit(place, name_member_as_template)
        } else if error.says("explicit qualification required to use member") {
            self.edit(place, |_, name| Some(vec![Edit::prefix(name, "this->")]))
        } else if launches::is_refused_use(error) {
            self.edit(place, launches::repair)
        } else if let Some(note) = error.note("use of 'this' pointer is only allowed") {
            self.edit(&note.place, name_class_for_this)
        } else if error.says("initialization is not supported for __shared__") {
            self.edit(place, |text, name| {
                shared::alias(text, name, Shared::Static)
            })
        } else if error.says("__shared__ variable") && error.says("cannot be 'extern'") {
            self.edit_extern_shared(error)
        } else if error.says("an attribute list cannot appear here") {
            self.edit(place, move_space_behind_attributes)
        } else if error.says("dynamic initialization is not supported for __device__") {
            self.edit(place, leave_constant_to_host)
        } else if error.says("incomplete type '") && error.note("in instantiation of").is_none() {
            self.edit(&error.error.place, |text, token| {
                templates::postpone(text, token, error)
            })
        } else if error.says("loop to follow '#pragma") {
            self.edit(&error.error.place, drop_pragmas_before)
        } else if (error.says("cannot overload") || error.says("conflicting types"))
            && redeclares_runtime_api(error)
        {
            self.flags.insert("-D__KCC_HOST_ONLY_API".into());
            Some(())
        } else if error.says("cannot overload") && error.says("__ function") {
            // Code that is written for clang may have a `constexpr` function for each side.
            if self.device_constexpr == DeviceConstexpr::AsAsked {
                self.device_constexpr = DeviceConstexpr::KeptApart;
            }
            self.share_spaces(error, "previous declaration", "__host__ __device__ ")
        } else if error.says("out-of-line definition") {
            self.share_spaces(error, "member declaration nearly matches", "__device__ ")
        } else if let Some(candidate) = overloads::candidate_without_pack(error) {
            self.edit(candidate, overloads::prefer)
        } else if error.says("reference to __host__") && error.says("__host__ __device__ function")
        {
            self.make_caller_inline(error)
        } else if side == Side::Host
            && let Some(callee) = error.note("call to __host__ function from __")
        {
            // No device code is compiled on this side, and the other checks the call.
            self.edit(&callee.place, |text, name| {
                Some(add_specifier(text, name, "__host__ __device__ "))
            })
        } else if let Some(callee) = device_callee_of_host(error) {
            self.edit(&callee.place, |text, name| {
                let mut specifiers = declaration_start(text, name)..name;
                specifiers
                    .any(|it| text.word(it) == b"constexpr")
                    .then(Vec::new)
            })?;
            self.device_constexpr = DeviceConstexpr::Shared;
            Some(())
        } else if error.note("is a builtin with").is_some()
            || error.note("previous implicit declaration").is_some()
            || error.says("builtin function")
        {
            let name = quoted_name(error)?;
            self.flags.insert(format!("-D{name}=__kcc_own_{name}"));
            Some(())
        } else {
            // nvcc warns of a hint that it cannot follow.
            self.edit(&error.error.place, drop_unroll_pragma)
        }
    }

    fn file(&mut self, place: &Place) -> Option<&mut File> {
        let real = fs::canonicalize(&place.file)
            .ok()
            .filter(|it| it.is_file())?;
        if !self.files.contains_key(&real) {
            let file = File {
                path: place.file.clone(),
                text: Text::new(fs::read(&real).ok()?),
                edits: Vec::new(),
            };
            self.files.insert(real.clone(), file);
        }
        self.files.get_mut(&real)
    }

    /// Makes the edits that `plan` finds for the token at `place`.
    fn edit(
        &mut self,
        place: &Place,
        plan: impl FnOnce(&Text, usize) -> Option<Vec<Edit>>,
    ) -> Option<()> {
        let File { text, edits, .. } = self.file(place)?;
        edits.extend(plan(text, text.token_at(place.line, place.column)?)?);
        Some(())
    }

    /// This error is placed at `__shared__`, and only its text names the variable.
    fn edit_extern_shared(&mut self, error: &Diagnostic) -> Option<()> {
        let name = quoted_name(error)?.as_bytes();
        self.edit(&error.error.place, |text, specifier| {
            let declaration = specifier..statement_end(text, specifier)?;
            let name = declaration.rev().find(|&token| text.word(token) == name)?;
            shared::alias(text, name, Shared::Dynamic)
        })
    }

    /// To nvcc, declarations that differ only in `__host__` and `__device__` are one function.
    fn share_spaces(&mut self, error: &Diagnostic, note: &str, spaces: &str) -> Option<()> {
        for place in [&error.note(note)?.place, &error.error.place] {
            self.edit(place, |text, name| Some(add_specifier(text, name, spaces)))?;
        }
        Some(())
    }

    /// Clang compiles each external `__host__ __device__` function for the device, and so refuses
    /// one that calls host code. It leaves an inline one alone unless a kernel reaches it.
    fn make_caller_inline(&mut self, error: &Diagnostic) -> Option<()> {
        let callers = error
            .notes
            .iter()
            .filter(|it| it.text.contains("called by"));
        callers.chain([&error.error]).try_for_each(|caller| {
            self.edit(&caller.place, |text, call| {
                // A note may point at the function's name, and not into its body.
                let function = body_around(text, call).unwrap_or(call);
                Some(inline_with_callers(text, function))
            })
        })
    }
}

/// Clang names only one caller of a function, so this takes all that mention its name.
fn inline_with_callers(text: &Text, function: usize) -> Vec<Edit> {
    let (mut edits, mut pending, mut seen) = (Vec::new(), vec![function], BTreeSet::new());
    while let Some(function) = pending.pop() {
        let name = text.word(function_name(text, function));
        if name == b"main" || is_device_only(text, function) {
            continue;
        }
        if may_be_external(text, function) {
            edits.extend(add_specifier(text, function, "inline "));
        }
        if seen.insert(name) {
            let mentions = (0..text.tokens.len()).filter(|&it| text.word(it) == name);
            pending.extend(mentions.filter_map(|it| body_around(text, it)));
        }
    }
    edits
}

/// Whether the earlier declaration is in a header that makes its functions `__host__ __device__`.
/// A program may declare or wrap such a function for the host alone.
fn redeclares_runtime_api(error: &Diagnostic) -> bool {
    let header = error.note("previous declaration").map(|it| &it.place.file);
    let text = header.and_then(|path| fs::read_to_string(path).ok());
    text.is_some_and(|text| text.contains("both_sides.inc\""))
}

/// The option that may help with an error for which there is no edit.
fn option_for(error: &Diagnostic) -> Option<&'static str> {
    let needs_constant = ["constant expression", "variable length", "variable-length"]
        .iter()
        .any(|words| error.says(words));
    // `device_launch_parameters.h` says why `warpSize` is no constant at first.
    (needs_constant || error.says("reference to __host__ variable"))
        .then_some("-D__KCC_CONSTANT_WARP_SIZE")
}

/// Whether clang may have passed over a function for its `__host__` or `__device__`, which nvcc
/// does not.
fn may_be_about_sides(error: &Diagnostic) -> bool {
    error.says("ambiguous") || error.note("call to __").is_some()
}

/// Where the device function is declared that host code has called.
fn device_callee_of_host(error: &Diagnostic) -> Option<&Message> {
    if error.says("reference to __device__ function") && error.says("in __host__ function") {
        return error.note("declared here");
    }
    error.note("call to __device__ function from __host__")
}

/// Under nvcc, host code may call a `__device__ constexpr` function. All its declarations must
/// agree, and an error names only one. On a variable, `__host__` has no effect.
pub(super) fn constexpr_for_both_sides(text: &Text) -> Vec<Edit> {
    let needs_host = |&device: &usize| {
        let scope = match text.directive_around(device) {
            Some(directive) => device - 1..directive.end,
            None => declaration_start(text, device)..text.tokens.len(),
        };
        let words = scope.map(|it| text.word(it));
        let specifiers = words.take_while(|&word| !matches!(word, b"(" | b";" | b"{"));
        let has = |wanted: &[u8]| specifiers.clone().any(|word| word == wanted);
        has(b"constexpr") && !has(b"__host__")
    };
    let tokens = (0..text.tokens.len()).filter(|&it| text.word(it) == b"__device__");
    // This word is as long as `__device__`, so no column moves even in a macro.
    let edit = |device| Edit::replace(device, "__KCC_DUAL");
    tokens.filter(needs_host).map(edit).collect()
}

/// The first name that the error has in quotes.
fn quoted_name(error: &Diagnostic) -> Option<&str> {
    let name = error.error.text.split('\'').nth(1)?;
    (!name.is_empty() && name.bytes().all(is_word)).then_some(name)
}

/// `typename T::pair<int>` becomes `typename T::template pair<int>`. Some clangs point at the
/// operator or the scope before the name.
fn add_template_keyword(text: &Text, near: usize) -> Option<Vec<Edit>> {
    let is_member_template = |&name: &usize| {
        text.word(name + 1) == b"<" && matches!(text.word(name - 1), b":" | b"." | b">")
    };
    let name = (near.max(1)..statement_end(text, near)?).find(is_member_template)?;
    let mut edits = name_member_as_template(text, name).unwrap_or_default();
    edits.push(Edit::prefix(name, "template "));
    Some(edits)
}

/// `object.member<N>(x)` becomes `object.template member<N>(x)`. Clang may report only the first
/// such call, so this edits all of that member, and all on an object of that name.
fn name_member_as_template(text: &Text, member: usize) -> Option<Vec<Edit>> {
    let object_of = |name: usize| match [2, 1].map(|back| text.word(name.wrapping_sub(back))) {
        [object, b"."] => Some(object),
        [b"-", b">"] => Some(text.word(name.wrapping_sub(3))),
        _ => None,
    };
    let is_called = |name: usize| {
        let end = statement_end(text, name).unwrap_or(name);
        partner(text, name + 1..end).is_some_and(|last| text.word(last + 1) == b"(")
    };
    let is_call = |&name: &usize| {
        object_of(name).is_some()
            && text.word(name + 1) == b"<"
            && (text.word(name) == text.word(member)
                || (object_of(name) == object_of(member) && is_called(name)))
    };
    let calls = (0..text.tokens.len()).filter(is_call);
    let edits = Vec::from_iter(calls.map(|name| Edit::prefix(name, "template ")));
    (!edits.is_empty()).then_some(edits)
}

/// nvcc instantiates a device function only for the device, so an assertion in one need not hold
/// where `__CUDA_ARCH__` is undefined.
fn skip_assertion_of_device(text: &Text, token: usize) -> Option<Vec<Edit>> {
    skip_assertion(text, token).filter(|_| is_device_only(text, token))
}

fn skip_assertion(text: &Text, token: usize) -> Option<Vec<Edit>> {
    let assertion =
        (declaration_start(text, token)..=token).rfind(|&it| text.word(it) == b"static_assert")?;
    Some(vec![Edit::replace(assertion, "__KCC_SKIP")])
}

/// Before version 22, clang takes no `alignas(16)` or `[[...]]` after `__shared__` and its kin.
fn move_space_behind_attributes(text: &Text, attribute: usize) -> Option<Vec<Edit>> {
    let is_space = |&it: &usize| {
        matches!(
            text.word(it),
            b"__shared__"
                | b"__constant__"
                | b"__device__"
                | b"__managed__"
                | b"__host__"
                | b"__global__"
        )
    };
    let mut next = attribute;
    while let (b"alignas", b"(") | (b"[", b"[") = (text.word(next), text.word(next + 1)) {
        let bracket = next + usize::from(text.word(next) == b"alignas");
        next = partner(text, bracket..text.tokens.len())? + 1;
    }
    let spaces = (0..attribute).rev().take_while(is_space);
    let moved = |space| {
        [
            Edit::remove(space),
            Edit::prefix(next, [text.word(space), b" "].concat()),
        ]
    };
    Some(spaces.flat_map(moved).collect())
}

/// Clang 14 gives the device every `constexpr` variable, and then refuses one that points to the
/// host's data.
fn leave_constant_to_host(text: &Text, name: usize) -> Option<Vec<Edit>> {
    let find =
        |word: &[u8]| (declaration_start(text, name)..name).find(|&it| text.word(it) == word);
    let is_for_device = find(b"__device__").or(find(b"__constant__")).is_some();
    (!is_for_device).then_some(vec![Edit::replace(find(b"constexpr")?, "inline")])
}

fn is_unroll_pragma(text: &Text, directive: &Range<usize>) -> bool {
    text.directive_name(directive) == b"pragma"
        && matches!(text.word(directive.start + 2), b"unroll" | b"nounroll")
}

fn drop_unroll_pragma(text: &Text, token: usize) -> Option<Vec<Edit>> {
    let directive = text.directive_around(token)?;
    is_unroll_pragma(text, &directive).then(|| directive.map(Edit::remove).collect())
}

/// Drops the hints before a statement that is no loop. A macro may hold more than a hint, so it
/// stays, and gets an empty loop.
fn drop_pragmas_before(text: &Text, statement: usize) -> Option<Vec<Edit>> {
    let (mut edits, mut previous) = (Vec::new(), statement.checked_sub(1)?);
    while let Some(directive) = text.directive_around(previous) {
        edits.extend(drop_unroll_pragma(text, previous).unwrap_or_default());
        previous = directive.start.checked_sub(1)?;
    }
    if edits.is_empty() {
        if text.word(previous) == b")" {
            previous = partner(text, (0..=previous).rev())?.checked_sub(1)?;
        }
        // After `if (c)`, the loop would take the statement's place.
        (declaration_start(text, previous) == previous).then_some(())?;
        edits.push(Edit::prefix(statement, "while (0) {} "));
    }
    Some(edits)
}
