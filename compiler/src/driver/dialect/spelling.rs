//! The forms that the tokens alone show to be nvcc's.
//!
//! | nvcc takes | clang is given |
//! | --- | --- |
//! | `k << <a, b >> > ()`, as editors format a launch | `k<<<a, b>>>()` |
//! | `k<<<{3, 2}, 32>>>()` | `k<<<dim3{3, 2}, 32>>>()` |
//! | `asm("mov.u32 %0, %laneid;" : ...)` | `%%laneid` |
//! | `f.operator()<N>(x)`, where the type of `f` is dependent | `f.template operator()<N>(x)` |
//! | `typename T::pair<int>`, where `T` is a parameter | `typename T::template pair<int>` |
//! | `if constexpr (this->wide)` | `if constexpr (Class::wide)` |
//! | `#define UNROLL #pragma unroll` | `_Pragma("unroll")` |
//! | `f<int>()`, where one `constexpr` template `f` has a parameter pack and another has none | see [`overloads`] |
//! | a trait that tries to call a `__device__` function | see [`overloads`] |
//! | a `__shared__` object after the pragma that silences nvcc's warning of its constructor | see [`shared`] |

use super::text::{Edit, Text};
use super::{overloads, shared};
use rustc_hash::FxHashSet;

pub(super) fn edits(text: &Text) -> Vec<Edit> {
    let rules = [
        launches,
        registers,
        call_operators,
        member_types,
        constant_conditions,
        pragmas_in_macros,
        shared::announced_objects,
        overloads::ties_with_packs,
        overloads::traits_for_both_sides,
    ];
    rules.iter().flat_map(|rule| rule(text)).collect()
}

/// A place between `<<<` and `>>>`.
#[derive(Clone, Copy, Default)]
struct InConfiguration {
    open_brackets: u32,
    argument: u32,
}

fn launches(text: &Text) -> Vec<Edit> {
    /// The grid and the block.
    const SHAPES: u32 = 2;
    // Of a longer run, the last three.
    let is_triple = |first: usize, sign: &[u8]| {
        (first..first + 3).all(|token| text.word(token) == sign) && text.word(first + 3) != sign
    };
    let gathered = |first: usize| {
        let is_spaced = text.tokens[first + 2].start - text.tokens[first].start > 2;
        let edits = [
            Edit::replace(first, text.word(first).repeat(3)),
            Edit::remove(first + 1),
            Edit::remove(first + 2),
        ];
        edits.into_iter().filter(move |_| is_spaced)
    };
    let mut edits = Vec::new();
    let mut place: Option<InConfiguration> = None;
    for token in 1..text.tokens.len() {
        let (previous, word) = (text.word(token - 1), text.word(token));
        if is_triple(token, b"<") && previous != b"operator" {
            edits.extend(gathered(token));
            place = Some(InConfiguration::default());
        }
        let Some(inside) = &mut place else { continue };
        let is_outermost = inside.open_brackets == 0;
        match word {
            b"(" | b"{" => {
                let starts_shape =
                    is_outermost && inside.argument < SHAPES && matches!(previous, b"<" | b",");
                edits.extend((word == b"{" && starts_shape).then(|| Edit::prefix(token, "dim3")));
                inside.open_brackets += 1;
            }
            b")" | b"}" if !is_outermost => inside.open_brackets -= 1,
            b"," if is_outermost => inside.argument += 1,
            b">" if is_outermost && is_triple(token, b">") => {
                edits.extend(gathered(token));
                place = None;
            }
            b")" | b"}" | b";" => place = None,
            _ => {}
        }
    }
    edits
}

/// In an `asm` with operands, clang reads `%laneid` as the operand `aneid` with a modifier.
fn registers(text: &Text) -> Vec<Edit> {
    let (mut edits, mut in_template) = (Vec::new(), None);
    for token in 0..text.tokens.len() {
        match (text.word(token), &mut in_template) {
            (b"asm" | b"__asm" | b"__asm__", _) => in_template = Some(Vec::new()),
            (b":", _) => edits.extend(escapes(text, &in_template.take().unwrap_or_default())),
            (b";" | b"{" | b"}", _) => in_template = None,
            ([b'"', ..], Some(literals)) => literals.push(token),
            _ => {}
        }
    }
    edits
}

fn escapes(text: &Text, literals: &[usize]) -> Vec<Edit> {
    let declares = |&literal: &usize| {
        text.word(literal)
            .windows(".reg".len())
            .any(|it| it == b".reg")
    };
    let declares_registers = literals.iter().any(declares);
    let escape = |&literal: &usize| {
        let escaped = with_registers_escaped(text.word(literal), declares_registers);
        (escaped != text.word(literal)).then(|| Edit::replace(literal, escaped))
    };
    literals.iter().filter_map(escape).collect()
}

fn with_registers_escaped(mut literal: &[u8], declares_registers: bool) -> Vec<u8> {
    let mut escaped = Vec::new();
    loop {
        let (written, length): (&[u8], _) = match literal {
            [] => return escaped,
            [b'%', b'%', ..] => (b"%%", 2),
            // Operands with a modifier, such as the host's `%q1`. PTX has only the modifier `n`.
            [b'%', b'n', b'0'..=b'9', ..] | [b'%', _, b'[', ..] => (b"%", 1),
            [b'%', _, b'0'..=b'9', ..] if !declares_registers => (b"%", 1),
            [b'%', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (b"%%", 1),
            _ => (&literal[..1], 1),
        };
        escaped.extend(written);
        literal = &literal[length..];
    }
}

/// Without `template`, clang objects only once it instantiates the code, which an earlier error
/// may prevent. Where the keyword is not needed, it does no harm.
fn call_operators(text: &Text) -> Vec<Edit> {
    let names_template = |&token: &usize| {
        text.word(token) == b"operator"
            && [1, 2, 3].map(|next| text.word(token + next)) == [b"(", b")", b"<"]
            && matches!(
                [text.word(token - 2), text.word(token - 1)],
                [_, b"."] | [b"-", b">"]
            )
    };
    let operators = (2..text.tokens.len()).filter(names_template);
    operators.map(|it| Edit::prefix(it, "template ")).collect()
}

/// Clang would report this, but then skip the code around it, and the errors in there.
fn member_types(text: &Text) -> Vec<Edit> {
    let (mut edits, mut parameters) = (Vec::new(), FxHashSet::default());
    for token in 0..text.tokens.len() {
        if !matches!(text.word(token), b"typename" | b"class") {
            continue;
        }
        match [1, 2, 3, 4, 5].map(|next| text.word(token + next)) {
            [name, b"," | b">" | b"=", ..] => _ = parameters.insert(name),
            [scope, b":", b":", _, b"<"] if parameters.contains(scope) => {
                edits.push(Edit::prefix(token + 4, "template "))
            }
            _ => {}
        }
    }
    edits
}

/// This is an error only once it is instantiated. Within further parentheses, `this` may be
/// the operand of `decltype`, and is left alone.
fn constant_conditions(text: &Text) -> Vec<Edit> {
    let (mut edits, mut depth) = (Vec::new(), 0);
    for token in 2..text.tokens.len() {
        let follows_if = [2, 1].map(|back| text.word(token - back)) == [&b"if"[..], b"constexpr"];
        match text.word(token) {
            b"(" if depth > 0 || follows_if => depth += 1,
            b")" if depth > 0 => depth -= 1,
            b"this" if depth == 1 && !has_statement(text, token) => {
                edits.extend(name_class_for_this(text, token).unwrap_or_default())
            }
            _ => {}
        }
    }
    edits
}

/// Whether a semicolon comes before the parenthesis around `token` closes, as it does in
/// `if constexpr (int n = this->size(); wide)`.
fn has_statement(text: &Text, token: usize) -> bool {
    let mut depth = 1;
    let end = (token..text.tokens.len()).find(|&later| {
        depth += i32::from(text.word(later) == b"(") - i32::from(text.word(later) == b")");
        depth == 0 || text.word(later) == b";"
    });
    end.is_some_and(|end| text.word(end) == b";")
}

/// `this->wide` is no constant expression, even if the member is static.
pub(super) fn name_class_for_this(text: &Text, this: usize) -> Option<Vec<Edit>> {
    let is_access = [0, 1, 2].map(|it| text.word(this + it)) == [&b"this"[..], b"-", b">"];
    is_access.then(|| {
        vec![
            Edit::replace(this, "::std::remove_pointer<decltype(this)>::type::"),
            Edit::remove(this + 1),
            Edit::remove(this + 2),
        ]
    })
}

/// nvcc parses what its preprocessor has written, in which such a macro has become a directive.
fn pragmas_in_macros(text: &Text) -> Vec<Edit> {
    let mut edits = Vec::new();
    for directive in &text.directives {
        let mut tokens = directive.clone().filter(|&token| text.word(token) != b"\\");
        if let [_, Some(define), _, Some(hash), Some(pragma)] = [(); 5].map(|()| tokens.next())
            && [define, hash, pragma].map(|it| text.word(it)) == [&b"define"[..], b"#", b"pragma"]
        {
            edits.extend([
                Edit::remove(hash),
                Edit::replace(pragma, "__KCC_PRAGMA("),
                Edit::suffix(tokens.next_back().unwrap_or(pragma), ")"),
            ]);
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    /// Without the lines that keep columns true.
    fn mend(text: &str) -> String {
        let text = super::Text::new(text.into());
        let mended = String::from_utf8(text.edited(super::edits(&text))).unwrap();
        let mut pieces = mended.split("\n#line 1\n");
        let first = pieces.next().unwrap().to_owned();
        pieces.fold(first, |whole, piece| whole + piece.trim_start())
    }

    #[test]
    fn the_signs_of_a_launch_are_gathered() {
        assert_eq!(
            mend("k<T> << <1'0, n >> 1 >> > (x);"),
            "k<T> <<<1'0, n >> 1 >>>(x);"
        );
        assert_eq!(
            mend("k<<<f(a<b<c<d> > >()), 1> > >();"),
            "k<<<f(a<b<c<d> > >()), 1>>>();"
        );
        assert_eq!(
            mend("k<< /* a < b */ <1, 1>>>();"),
            "k<<</* a < b */  1, 1>>>();"
        );
    }

    #[test]
    fn a_list_in_braces_is_a_shape() {
        assert_eq!(
            mend("k<<<{1, 2}, {f({3})}, {}>>>();"),
            "k<<<dim3{1, 2}, dim3{f({3})}, {}>>>();"
        );
    }

    #[test]
    fn a_macro_may_stand_for_a_pragma() {
        assert_eq!(
            mend("#define U #pragma unroll 2 // c\n#define S(pragma) #pragma"),
            "#define U  __KCC_PRAGMA( unroll 2) // c\n#define S(pragma) #pragma"
        );
    }

    #[test]
    fn registers_in_inline_ptx_are_escaped() {
        assert_eq!(
            mend(r#"asm volatile("mov.u32 %0, %laneid;""@%p add %1, %%smid, %n2;": "=r"(x));"#),
            r#"asm volatile("mov.u32 %0, %%laneid;""@%%p add %1, %%smid, %n2;": "=r"(x));"#
        );
        assert_eq!(
            mend(r#"asm(".reg .b32 %r1;""mov.b32 %0, %r1;": "=r"(x));"#),
            r#"asm(".reg .b32 %%r1;""mov.b32 %0, %%r1;": "=r"(x));"#
        );
        for text in [
            r#"asm("xchg %%rbx, %q1" : "=a"(x), "=r"(y));"#,
            r#"asm("mov.u32 r, %laneid;"); x: f("%s")"#,
            r#"asm("add %[a], %k[b]" : "%r"(x));"#,
        ] {
            assert_eq!(mend(text), text);
        }
    }

    #[test]
    fn lines_may_end_in_any_way() {
        let mended = mend("// a\r#error don't\rk<< <1, 1>>>();");
        assert!(mended.contains("\rk<<<\n#line 3\n"), "{mended:?}");
        assert_eq!(mend("f(\"a\\\r\n<< <\");"), "f(\"a\\\r\n<< <\");");
    }

    #[test]
    fn all_else_stays() {
        let texts = [
            "a<b<c<d> > > x;",
            "k< <<<1, 1>>>();",
            "operator<< <T>(a)",
            "f(\"\\\"<< <\") // << <",
            "R\"x(\"\n<< <)x\" /* << < */",
            "'\\",
        ];
        for text in texts {
            assert_eq!(mend(text), text);
        }
    }
}
