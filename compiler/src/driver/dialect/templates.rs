//! Errors in the body of a template, which nvcc does not read before it is instantiated.
//!
//! Clang's `-fdelayed-template-parsing` would do the same, but it also binds the names in every
//! template to whatever is declared by the end of the file, which changes valid programs.

use super::diagnostics::Diagnostic;
use super::launches::operand_start;
use super::outline::body_around;
use super::text::{Edit, Text, is_word};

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
