//! Guesses from the tokens alone where declarations and the bodies of functions start.

use super::text::{Edit, Text, is_word};
use std::iter::successors;

pub(super) fn declaration_start(text: &Text, token: usize) -> usize {
    let ends_something = |&earlier: &usize| match text.word(earlier) {
        b";" | b"{" | b"}" => true,
        b":" => matches!(
            text.word(earlier.wrapping_sub(1)),
            b"public" | b"protected" | b"private"
        ),
        _ => text.directive_around(earlier).is_some(),
    };
    let start = (0..token).rfind(ends_something).map_or(0, |end| end + 1);
    // Braces may lie within a declaration, as in `P(int x) : v{x} {` and `struct { int n; } s`.
    let follows_braces = start > 0 && text.word(start - 1) == b"}";
    let goes_on = matches!(text.word(start), b"," | b"{")
        || start == token && matches!(text.word(token + 1), b";" | b"[");
    match text.brace_around(start.saturating_sub(1)) {
        Some(brace) if follows_braces && goes_on => declaration_start(text, brace),
        _ => start,
    }
}

/// The next semicolon.
pub(super) fn statement_end(text: &Text, token: usize) -> Option<usize> {
    (token..text.tokens.len()).find(|&later| text.word(later) == b";")
}

/// The brace that opens the body of the outermost function that holds `token`.
pub(super) fn body_around(text: &Text, token: usize) -> Option<usize> {
    let braces = successors(text.brace_around(token), |&brace| text.brace_around(brace));
    braces.filter(|&brace| opens_function(text, brace)).last()
}

fn opens_function(text: &Text, brace: usize) -> bool {
    let head = first_specifier(text, brace)..brace;
    let has = |word: &[u8]| head.clone().any(|it| text.word(it) == word);
    // `struct alignas(8) Pair {` has parentheses too, and `void f(struct Pair p) {` the keyword.
    let mut leading = head
        .clone()
        .map(|it| text.word(it))
        .take_while(|&word| word != b"(");
    let names_type = leading.any(|word| matches!(word, b"struct" | b"class" | b"union" | b"enum"));
    has(b"(") && !has(b"namespace") && !names_type
}

/// The first token of the declaration that `token` is part of, after any `template <...>`, linkage
/// and `[[...]]`.
fn first_specifier(text: &Text, token: usize) -> usize {
    let mut start = declaration_start(text, token);
    while start < token {
        start = match (text.word(start), text.word(start + 1)) {
            (b"template", b"<") => partner(text, start + 1..token).map_or(token, |it| it + 1),
            (b"[", b"[") => partner(text, start..token).map_or(token, |it| it + 1),
            (b"extern", [b'"', ..]) => start + 2,
            _ => break,
        };
    }
    start
}

/// The token before the first parenthesis of the declaration that `token` is part of.
pub(super) fn function_name(text: &Text, token: usize) -> usize {
    let mut head = first_specifier(text, token)..token;
    head.find(|&it| text.word(it + 1) == b"(").unwrap_or(token)
}

/// Whether `name` is that of a function which is declared here, outside any other.
pub(super) fn declares_function(text: &Text, name: usize) -> bool {
    let is_named = text.word(name + 1) == b"(" && is_word(text.word(name)[0]);
    if !is_named || text.directive_around(name).is_some() || body_around(text, name).is_some() {
        return false;
    }
    // Only specifiers and a type come before it, and it is in none of their brackets.
    let start = first_specifier(text, name);
    let mut token = start;
    while token < name && !matches!(text.word(token), b"=" | b"typedef") {
        if matches!(text.word(token), b"(" | b"<") {
            token = partner(text, token..name).unwrap_or(name);
        }
        token += 1;
    }
    start < name && token == name
}

/// Whether the function that `token` is part of is neither a template nor defined in a class.
pub(super) fn may_be_external(text: &Text, token: usize) -> bool {
    let start = declaration_start(text, token);
    let is_template = text.word(start) == b"template" && text.word(start + 2) != b">";
    let opens_namespace = |brace| {
        (declaration_start(text, brace)..brace)
            .any(|it| matches!(text.word(it), b"namespace" | b"extern"))
    };
    !is_template && text.brace_around(token).is_none_or(opens_namespace)
}

/// Whether the function that `token` is in, or whose head it is part of, is a kernel or is only for
/// the device.
pub(super) fn is_device_only(text: &Text, token: usize) -> bool {
    let end = body_around(text, token).unwrap_or(token);
    let has = |word: &[u8]| (declaration_start(text, end)..end).any(|it| text.word(it) == word);
    has(b"__global__") || (has(b"__device__") && !has(b"__host__"))
}

/// Puts `specifier` before the type of the declaration that `token` is part of.
pub(super) fn add_specifier(text: &Text, token: usize, specifier: &str) -> Vec<Edit> {
    vec![Edit::prefix(first_specifier(text, token), specifier)]
}

/// The bracket that matches the first of `tokens`, which may run either way. Angle brackets count
/// only if it is one, and then only outside other brackets.
pub(super) fn partner(text: &Text, mut tokens: impl Iterator<Item = usize>) -> Option<usize> {
    let (mut brackets, mut angles) = (0, 0);
    let mut is_angle = None;
    tokens.find(|&token| {
        let word = text.word(token);
        let counts_angles = *is_angle.get_or_insert(matches!(word, b"<" | b">")) && brackets == 0;
        match word {
            b"(" | b"[" | b"{" => brackets += 1,
            b")" | b"]" | b"}" => brackets -= 1,
            b"<" if counts_angles => angles += 1,
            b">" if counts_angles => angles -= 1,
            _ => {}
        }
        brackets == 0 && angles == 0
    })
}
