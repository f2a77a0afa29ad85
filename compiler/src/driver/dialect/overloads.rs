//! Overloads among which clang would choose otherwise than nvcc.

use super::diagnostics::{Diagnostic, Place};
use super::outline::{add_specifier, declaration_start, declares_function, partner};
use super::text::{Edit, Text, is_word};
use std::collections::BTreeMap;

/// Of two templates that clang finds equally good, nvcc takes the one without a parameter pack. This
/// is where the name of that one is written.
pub(super) fn candidate_without_pack(error: &Diagnostic) -> Option<&Place> {
    let candidates = Vec::from_iter(error.spelled_notes("candidate function [with "));
    let has_pack = |note: &str| note.contains(" = <");
    match candidates[..] {
        [(first, _), (second, place)] | [(second, place), (first, _)]
            if error.says("is ambiguous") && has_pack(first) && !has_pack(second) =>
        {
            Some(place)
        }
        _ => None,
    }
}

/// Makes the function `name` win a tie. Clang looks at this attribute only when all else is equal.
pub(super) fn prefer(_: &Text, name: usize) -> Option<Vec<Edit>> {
    Some(vec![Edit::prefix(
        name,
        r#"__attribute__((enable_if(true, ""))) "#,
    )])
}

/// A `constexpr` function template without parameters.
struct Nullary {
    name: usize,
    has_pack: bool,
    /// Whether this is a definition under its plain name, so that no other needs the same edit.
    stands_alone: bool,
}

/// Settles such ties before clang runs, where the tokens show them: nothing but its template
/// parameters can order a function that takes no arguments. These functions compute types, so an
/// error in a call would keep clang from instantiating, and from showing the errors in there.
pub(super) fn ties_with_packs(text: &Text) -> Vec<Edit> {
    let mut overloads = BTreeMap::<_, Vec<_>>::new();
    for function in (0..text.tokens.len()).filter_map(|token| nullary_template(text, token)) {
        let name = text.word(function.name);
        overloads.entry(name).or_default().push(function);
    }
    overloads
        .retain(|_, all| all.iter().any(|it| it.has_pack) && all.iter().all(|it| it.stands_alone));
    let preferred = overloads.values().flatten().filter(|it| !it.has_pack);
    preferred
        .filter_map(|it| prefer(text, it.name))
        .flatten()
        .collect()
}

/// The one whose declaration starts at `keyword`, if any.
fn nullary_template(text: &Text, keyword: usize) -> Option<Nullary> {
    let next = |from: usize, words: &[&[u8]]| {
        (from..text.tokens.len()).find(|&it| words.contains(&text.word(it)))
    };
    if text.word(keyword) != b"template" || text.word(keyword + 1) != b"<" {
        return None;
    }
    let head_end = partner(text, keyword + 1..next(keyword, &[b";", b"{"])?)?;
    let open = next(head_end, &[b"(", b";", b"{", b"template"])?;
    let name = open - 1;
    let is_nullary = [text.word(open), text.word(open + 1)] == [b"(", b")"];
    let is_constexpr = (head_end..name).any(|it| text.word(it) == b"constexpr");
    (is_nullary && is_constexpr && is_word(text.word(name)[0])).then_some(())?;
    Some(Nullary {
        name,
        has_pack: (keyword..head_end).any(|it| text.word(it) == b"."),
        stands_alone: !matches!(text.word(name - 1), b":" | b"operator")
            && text.word(next(open, &[b";", b"{"])?) == b"{",
    })
}

/// Lets the overloads of a hand-written trait see device functions.
///
/// ```text
/// template <class F> static auto test(int) -> decltype(declval<F>()(0), true_type());
/// template <class F> static false_type test(...);
/// ```
///
/// To clang these are host functions, so the first fails for a `__device__` operator, and the trait
/// is false without a word. They are known by the fallback, which takes `...` or an unnamed `long`.
pub(super) fn traits_for_both_sides(text: &Text) -> Vec<Edit> {
    let is_declared = |&name: &usize| declares_function(text, name);
    let is_fallback = |&name: &usize| {
        matches!(
            [1, 2, 3, 4].map(|next| text.word(name + next)),
            [b"(", b".", b".", b"."] | [b"(", b"long", b")", _]
        )
    };
    let scoped = |name: usize| (text.brace_around(name), text.word(name));
    let fallbacks = (0..text.tokens.len())
        .filter(is_fallback)
        .filter(is_declared);
    let mut overloads = BTreeMap::from_iter(fallbacks.map(|name| (scoped(name), Vec::new())));
    for name in 0..text.tokens.len() {
        if let Some(all) = overloads.get_mut(&scoped(name))
            && is_declared(&name)
        {
            all.push(name);
        }
    }
    let is_template = |&name: &usize| text.word(declaration_start(text, name)) == b"template";
    let is_trait = |all: &Vec<usize>| {
        all.iter()
            .any(|name| is_template(name) && tries_expression(text, *name))
            && all
                .iter()
                .all(|&name| text.word(name - 1) != b":" && has_trivial_body(text, name))
    };
    let names = overloads.into_values().filter(is_trait).flatten();
    names
        .flat_map(|name| add_specifier(text, name, "__host__ __device__ "))
        .collect()
}

/// The semicolon or the brace that ends the signature of the function `name`.
fn signature_end(text: &Text, name: usize) -> usize {
    let mut token = name;
    while token < text.tokens.len() && !matches!(text.word(token), b";" | b"{") {
        if text.word(token) == b"(" {
            token = partner(text, token..text.tokens.len()).unwrap_or(text.tokens.len());
        }
        token += 1;
    }
    token
}

fn tries_expression(text: &Text, name: usize) -> bool {
    let mut signature = declaration_start(text, name)..signature_end(text, name);
    signature.any(|token| matches!(text.word(token), b"decltype" | b"sizeof"))
}

/// Whether the function has no body, or one such as `{ return {}; }` that any side can compile.
fn has_trivial_body(text: &Text, name: usize) -> bool {
    let end = signature_end(text, name);
    matches!(
        [0, 1, 2, 3].map(|next| text.word(end + next)),
        [b";", ..] | [b"{", b"return", b"true" | b"false", b";"] | [b"{", b"return", b"{", b"}"]
    )
}
