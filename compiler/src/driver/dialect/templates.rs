//! Errors in the body of a template, which nvcc does not read before it is instantiated.
//!
//! Clang's `-fdelayed-template-parsing` would do the same, but it also binds the names in every
//! template to whatever is declared by the end of the file, which changes valid programs.

use super::diagnostics::{Diagnostic, Place};
use super::launches::operand_start;
use super::outline::{body_around, partner};
use super::text::{Edit, Text, is_word};
use std::collections::BTreeMap;

/// Part of the message of `__KCC_REFUSE_IF_USED`.
pub(super) const BODY_IS_NEEDED: &str = "this function has an error, and is used";

/// Makes a use of a type that is not yet complete depend on the template, by way of a local class.
///
/// ```text
/// { return p->bias; }    =>    { struct __kcc_local {}; return __KCC_LATE(p)->bias; }
/// ```
pub(super) fn postpone(text: &Text, token: usize, error: &Diagnostic) -> Option<Vec<Edit>> {
    let body = body_around(text, token)?;
    let mut edits = vec![Edit::suffix(body, " struct __kcc_local {};")];
    if error.says("member access into") || error.says("pointer to") {
        // The error is at the operator, or else at the pointer.
        let last = token.checked_sub(usize::from(!is_word(text.word(token)[0])))?;
        edits.push(Edit::prefix(operand_start(text, last)?, " __KCC_LATE("));
        edits.push(Edit::suffix(last, ")"));
    } else {
        let ty = error
            .error
            .text
            .split("incomplete type '")
            .nth(1)?
            .split('\'')
            .next()?;
        let ty = ty
            .rsplit([' ', ':'])
            .next()
            .filter(|it| it.bytes().all(is_word))?;
        let alias = format!(
            " typedef ::__kcc::__dependent<{ty}, __kcc_local> __kcc_{ty}; typedef typename __kcc_{ty}::__type {ty};"
        );
        edits.push(Edit::suffix(body, alias));
    }
    Some(edits)
}

/// Replaces the body that this brace opens by one that is an error once it is instantiated.
pub(super) fn refuse_if_used(text: &Text, body: usize) -> Option<Vec<Edit>> {
    let end = text.closing_brace(body)?;
    // Later code must see the same macros, and the new `#if` must meet its own `#endif`.
    let mut depth = 0_u32;
    for directive in text
        .directives
        .iter()
        .filter(|it| (body..end).contains(&it.start))
    {
        match text.directive_name(directive) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" => depth = depth.checked_sub(1)?,
            b"else" | b"elif" if depth > 0 => {}
            b"pragma" if !text.word(directive.start + 2).ends_with(b"_macro") => {}
            _ => return None,
        }
    }
    (depth == 0).then(|| {
        vec![
            Edit::suffix(body, " __KCC_REFUSE_IF_USED\n#if 0\n"),
            Edit::prefix(end, "\n#endif\n"),
        ]
    })
}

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
