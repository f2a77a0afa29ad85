//! Shared variables that clang refuses: those with a constructor, and `extern` ones of any type.
//!
//! The declaration becomes one of a type. A macro of `kcc/dialect.h` then declares storage that
//! clang accepts, and the name as a reference to that.
//!
//! ```text
//! __shared__ Best best[64];    =>    typedef Best TYPE[64]; __KCC_STATIC_SHARED(TYPE, best)
//! ```

use super::outline::{declaration_start, partner, statement_end};
use super::text::{Edit, Text, is_word};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Shared {
    /// Of a type with a constructor, which nvcc skips.
    Static,
    /// `extern`, and no array without a bound.
    Dynamic,
}

/// The edits for each object whose constructor the program itself points out, by silencing nvcc's
/// warning on the line before. In a template, another error could hide clang's until the last
/// attempt.
pub(super) fn announced_objects(text: &Text) -> Vec<Edit> {
    let mut edits = Vec::new();
    for directive in &text.directives {
        let start = directive.end;
        if silences_constructor_warning(text, directive)
            && text.word(start) == b"__shared__"
            && let Some(end) = statement_end(text, start)
            && (start..end).all(|token| text.word(token) != b"extern")
            && let name = end - 1
            && text.word(name).first().is_some_and(|&byte| is_word(byte))
        {
            edits.extend(alias(text, name, Shared::Static).unwrap_or_default());
        }
    }
    edits
}

/// `#pragma nv_diag_suppress static_var_with_dynamic_init`, with or without the `nv_`.
fn silences_constructor_warning(text: &Text, directive: &Range<usize>) -> bool {
    text.directive_name(directive) == b"pragma"
        && text.word(directive.start + 2).ends_with(b"diag_suppress")
        && text.word(directive.end - 1) == b"static_var_with_dynamic_init"
}

/// The edits for all the variables that are declared together with `name`.
pub(super) fn alias(text: &Text, name: usize, kind: Shared) -> Option<Vec<Edit>> {
    // A value that the program gives would be lost.
    if !matches!(text.word(name + 1), b"[" | b"," | b";") {
        return None;
    }
    let (start, end) = (declaration_start(text, name), statement_end(text, name)?);
    // `__shared__` may be hidden in a macro. On a typedef, clang ignores it.
    let mut edits = vec![Edit::prefix(start, "typedef ")];
    let (mut token, mut is_past_type) = (start, false);
    while token < end {
        match text.word(token) {
            b"static" | b"extern" | b"__device__" | b"__shared__" => {
                edits.push(Edit::remove(token))
            }
            b"alignas" => edits.push(Edit::replace(token, "__KCC_A")),
            b"=" => return None,
            b"(" | b"{" if is_past_type => return None,
            b"(" | b"[" | b"{" | b"<" => token = partner(text, token..end)?,
            [first, ..]
                if is_word(*first) && matches!(text.word(token + 1), b"[" | b"," | b";") =>
            {
                edits.extend(alias_one(text, token, end, kind));
                is_past_type = true;
            }
            _ => {}
        }
        token += 1;
    }
    Some(edits)
}

fn alias_one(text: &Text, name: usize, semicolon: usize, kind: Shared) -> Vec<Edit> {
    let variable = String::from_utf8_lossy(text.word(name));
    let ty = format!("__kcc_{variable}_{name}");
    let declarer = match kind {
        Shared::Static => "__KCC_STATIC_SHARED",
        Shared::Dynamic => "__KCC_DYNAMIC_SHARED",
    };
    let storage = format!(" {declarer}({ty}, {variable})");
    let mut edits = vec![Edit::suffix(semicolon, storage), Edit::replace(name, ty)];

    // The name's declared type must be no reference, or a copy of that type would be an alias.
    let scope_end = text
        .brace_around(name)
        .and_then(|it| text.closing_brace(it));
    for token in semicolon..scope_end.unwrap_or(text.tokens.len()) {
        if [0, 1, 2, 3].map(|it| text.word(token + it))
            == [b"decltype", &b"("[..], text.word(name), b")"]
        {
            edits.push(Edit::replace(token, "__KCC_TY"));
        }
    }
    edits
}
