//! What the text of an `asm` statement says, once its operands have been written into it.

use super::Result;
use logos::Logos;

/// How deep parentheses may nest.
const MAX_DEPTH: u32 = 64;

#[derive(Debug, PartialEq)]
pub enum Statement<'t> {
    Open,
    Close,
    Label(&'t str),
    /// `.reg`, with its type's words. A name with a count, as in `r<4>`, stands for `r0` to `r3`.
    Declare(Vec<&'t str>, Vec<(&'t str, Option<u64>)>),
    Instruction(Instruction<'t>),
}

#[derive(Debug, PartialEq)]
pub struct Instruction<'t> {
    pub guard: Option<Operand<'t>>,
    /// The opcode and its modifiers, without the dots.
    pub words: Vec<&'t str>,
    pub operands: Vec<Operand<'t>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'t> {
    /// A register, a special register or a label.
    Name(&'t str),
    /// `!p`
    Not(&'t str),
    Int(i64),
    /// `0f` and eight digits.
    Single(u32),
    Double(f64),
    /// `[base + offset]`
    Address(Option<&'t str>, i64),
    /// `{a, b}`
    Vector(Vec<Operand<'t>>),
    /// `d|p`
    Pair(&'t str, &'t str),
}

#[derive(Logos, Clone, Copy, PartialEq, Debug)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
enum Token<'t> {
    #[regex(r"[A-Za-z_$%.]([A-Za-z0-9_$.]|::)*")]
    Word(&'t str),
    #[regex(r"[0-9][0-9A-Za-z]*|[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|[0-9]+[eE][-+][0-9]+")]
    Number(&'t str),
    #[regex(r#""[^"]*""#)]
    Text,
    #[regex(r"[-+*/&|^~!@,;:<>(){}\[\]]|<<|>>")]
    Mark(&'t str),
}

pub fn parse(text: &str) -> Result<Vec<Statement<'_>>> {
    let mut tokens = Vec::new();
    for (token, span) in Token::lexer(text).spanned() {
        let spelling = text.get(span).unwrap_or_default();
        tokens.push((token.map_err(|()| format!("unexpected `{}`", spelling.escape_debug()))?, spelling));
    }
    tokens.reverse();
    let mut parser = Parser { tokens };
    let mut statements = Vec::new();
    while parser.peek().is_some() {
        statements.extend(parser.statement()?);
    }
    Ok(statements)
}

struct Parser<'t> {
    /// With their spellings. The next one is last.
    tokens: Vec<(Token<'t>, &'t str)>,
}

impl<'t> Parser<'t> {
    fn peek(&self) -> Option<Token<'t>> {
        self.tokens.last().map(|&(token, _)| token)
    }

    fn accept(&mut self, mark: &str) -> bool {
        self.tokens.pop_if(|(token, _)| *token == Token::Mark(mark)).is_some()
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found =
            self.tokens.last().map_or("the end".into(), |(_, spelling)| format!("`{}`", spelling.escape_debug()));
        Err(format!("expected {what}, found {found}"))
    }

    fn expect(&mut self, mark: &str) -> Result<()> {
        if self.accept(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    fn word(&mut self) -> Result<&'t str> {
        let word = self.tokens.pop_if(|(token, _)| matches!(token, Token::Word(_)));
        word.map_or_else(|| self.expected("a name"), |(_, spelling)| Ok(spelling))
    }

    /// Items between commas, up to `end`.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(end) {
            if !items.is_empty() && !self.accept(",") {
                return self.expected(&format!("`,` or `{end}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn statement(&mut self) -> Result<Option<Statement<'t>>> {
        for (mark, statement) in [(";", None), ("{", Some(Statement::Open)), ("}", Some(Statement::Close))] {
            if self.accept(mark) {
                return Ok(statement);
            }
        }
        let guard = if self.accept("@") { Some(self.element()?) } else { None };
        let first = self.word()?;
        if guard.is_none() && self.accept(":") {
            return Ok(Some(Statement::Label(first)));
        }
        let mut words: Vec<&str> = first.split('.').collect();
        while matches!(self.peek(), Some(Token::Word(word)) if word.starts_with('.')) {
            words.extend(self.word()?.split('.').skip(1));
        }
        Ok(match words[..] {
            ["", "reg", ..] => Some(Statement::Declare(words.split_off(2), self.list(";", Self::declarator)?)),
            ["", "pragma"] => {
                while self.tokens.pop().is_some_and(|(token, _)| token != Token::Mark(";")) {}
                None
            }
            ["", ..] => return Err(format!("the directive `{first}` is not supported")),
            _ => {
                let operands = self.list(";", Self::operand);
                let operands =
                    operands.map_err(|message| format!("`{first}` is not supported in this form: {message}"))?;
                Some(Statement::Instruction(Instruction { guard, words, operands }))
            }
        })
    }

    fn declarator(&mut self) -> Result<(&'t str, Option<u64>)> {
        let name = self.word()?;
        if !self.accept("<") {
            return Ok((name, None));
        }
        let count = self.integer(0, 0)?;
        self.expect(">")?;
        Ok((name, Some(count as u64)))
    }

    fn operand(&mut self) -> Result<Operand<'t>> {
        if self.accept("{") {
            return Ok(Operand::Vector(self.list("}", Self::element)?));
        }
        if self.accept("[") {
            let base = if matches!(self.peek(), Some(Token::Word(_))) { Some(self.word()?) } else { None };
            let has_offset = base.is_none() || matches!(self.peek(), Some(Token::Mark("+" | "-")));
            let offset = if has_offset { self.integer(0, 0)? } else { 0 };
            self.expect("]")?;
            return Ok(Operand::Address(base, offset));
        }
        match self.element()? {
            Operand::Name(first) if self.accept("|") => Ok(Operand::Pair(first, self.word()?)),
            operand => Ok(operand),
        }
    }

    fn element(&mut self) -> Result<Operand<'t>> {
        let (operand, length) = match self.tokens[..] {
            [.., (Token::Word(name), _)] => (Operand::Name(name), 1),
            [.., (Token::Word(name), _), (Token::Mark("!"), _)] => (Operand::Not(name), 2),
            [.., (Token::Number(digits), _)] if let Some(float) = float(digits, false) => (float, 1),
            [.., (Token::Number(digits), _), (Token::Mark("-"), _)] if let Some(float) = float(digits, true) => {
                (float, 2)
            }
            _ => (Operand::Int(self.integer(0, 0)?), 0),
        };
        self.tokens.truncate(self.tokens.len() - length);
        Ok(operand)
    }

    /// A constant expression whose operators bind at least as tightly as `level`.
    fn integer(&mut self, level: usize, depth: u32) -> Result<i64> {
        const LEVELS: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/"]];
        let Some(marks) = LEVELS.get(level) else { return self.factor(depth) };
        let mut left = self.integer(level + 1, depth)?;
        while let Some(&mark) = marks.iter().find(|mark| self.accept(mark)) {
            let right = self.integer(level + 1, depth)?;
            left = match mark {
                "|" => left | right,
                "^" => left ^ right,
                "&" => left & right,
                "<<" => left.unbounded_shl(right as u32),
                ">>" => left.unbounded_shr(right as u32),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                _ => left.checked_div(right).ok_or("a constant is divided by 0")?,
            };
        }
        Ok(left)
    }

    fn factor(&mut self, depth: u32) -> Result<i64> {
        if depth > MAX_DEPTH {
            return Err(format!("an expression nests more than {MAX_DEPTH} deep"));
        }
        if let Some(mark) = ["(", "+", "-", "~"].into_iter().find(|mark| self.accept(mark)) {
            let value = if mark == "(" { self.integer(0, depth + 1)? } else { self.factor(depth + 1)? };
            return match mark {
                "(" => self.expect(")").map(|()| value),
                "-" => Ok(value.wrapping_neg()),
                "~" => Ok(!value),
                _ => Ok(value),
            };
        }
        let Some(Token::Number(digits)) = self.peek() else { return self.expected("an operand") };
        self.tokens.pop();
        let number = digits.trim_end_matches('U');
        let (radix, number) = match number.split_at_checked(2) {
            Some(("0x" | "0X", rest)) => (16, rest),
            Some(("0b" | "0B", rest)) => (2, rest),
            _ => (if number.starts_with('0') { 8 } else { 10 }, number),
        };
        u64::from_str_radix(number, radix).map(|bits| bits as i64).map_err(|_| format!("`{digits}` is not an integer"))
    }
}

fn float(digits: &str, negative: bool) -> Option<Operand<'static>> {
    let double = |value: f64| Operand::Double(if negative { -value } else { value });
    match digits.split_at_checked(2)? {
        ("0f" | "0F", bits) => Some(Operand::Single(u32::from_str_radix(bits, 16).ok()? ^ u32::from(negative) << 31)),
        ("0d" | "0D", bits) => Some(double(f64::from_bits(u64::from_str_radix(bits, 16).ok()?))),
        _ if digits.contains(['.', 'e', 'E']) => digits.parse().ok().map(double),
        _ => None,
    }
}
