//! CFG programs as the generator makes them and the evaluator reads them. They share nothing with the back end.

use std::fmt::{self, Display, Formatter};

/// Function n is called `fn`, and function 0 `main`. Each is a list of fragments, of which fragment n is called `bn`.
pub struct Tree(pub Vec<Vec<Fragment>>);

/// Variable n is called `vn`. The parameters come first, and then one for each `let`.
pub struct Fragment {
    pub params: usize,
    pub lets: Vec<(Operator, Vec<Atom>)>,
    pub exit: Exit,
}

#[derive(Clone)]
pub enum Atom {
    Variable(usize),
    Integer(i64),
    String(Vec<u8>),
    Label(usize),
}

pub enum Operator {
    Copy,
    Alloc,
    Select(usize),
    /// A primop or a runtime function.
    Named(&'static str),
    Call(Atom),
}

pub struct Jump(pub usize, pub Vec<Atom>);

pub enum Exit {
    Goto(Jump),
    If(Atom, Jump, Jump),
    Ret(Atom),
    Apply(Atom, Vec<Atom>),
}

fn list(atoms: &[Atom]) -> String {
    atoms.iter().map(Atom::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Atom {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(index) => write!(out, "v{index}"),
            Self::Integer(number) => write!(out, "{number}"),
            Self::String(bytes) => {
                write!(out, "\"{}\"", bytes.iter().map(|it| format!("\\x{it:02x}")).collect::<String>())
            }
            Self::Label(0) => write!(out, "main"),
            Self::Label(index) => write!(out, "f{index}"),
        }
    }
}

impl Display for Jump {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "goto b{} ({})", self.0, list(&self.1))
    }
}

impl Display for Fragment {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "({}) {{", list(&Vec::from_iter((0..self.params).map(Atom::Variable))))?;
        for (index, (operator, args)) in (self.params..).zip(&self.lets) {
            let rhs = match (operator, list(args)) {
                (Operator::Copy, value) => value,
                (Operator::Alloc, fields) => format!("alloc [{fields}]"),
                (Operator::Select(field), tuple) => format!("#{field}({tuple})"),
                (Operator::Named(name), args) => format!("{name}({args})"),
                (Operator::Call(callee), args) => format!("{callee}({args})"),
            };
            writeln!(out, "  let v{index} = {rhs}")?;
        }
        match &self.exit {
            Exit::Goto(jump) => writeln!(out, "  {jump}\n}}"),
            Exit::If(test, yes, no) => writeln!(out, "  if {test} then {yes} else {no}\n}}"),
            Exit::Ret(value) => writeln!(out, "  ret {value}\n}}"),
            Exit::Apply(callee, args) => writeln!(out, "  apply {callee} ({})\n}}", list(args)),
        }
    }
}

impl Display for Tree {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (index, function) in self.0.iter().enumerate() {
            write!(out, "fun {} {}", Atom::Label(index), function[0])?;
            (1..).zip(&function[1..]).try_for_each(|(number, fragment)| write!(out, "and b{number} {fragment}"))?;
        }
        Ok(())
    }
}
