//! A checked program, in which every name has become an index, and the liveness of its variables.

use crate::Position;
use crate::primitive::{Primop, Runtime};

/// A program that has no static errors.
#[derive(Debug)]
pub struct CheckedProgram {
    pub(crate) functions: Vec<CheckedFunction>,
    pub(crate) main: usize,
    /// The distinct string literals.
    pub(crate) strings: Vec<Vec<u8>>,
}

#[derive(Debug)]
pub(crate) struct CheckedFunction {
    /// The first is the entry.
    pub fragments: Vec<Fragment>,
    /// Whether its name is used as a value.
    pub is_label: bool,
}

#[derive(Debug)]
pub(crate) struct Fragment {
    pub name: String,
    pub at: Position,
    /// The names of its parameters, and then of its `let`s.
    pub variables: Vec<String>,
    pub params: usize,
    pub lets: Vec<(Position, Operation)>,
    pub exit: (Position, CheckedExit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atom {
    Variable(usize),
    Integer(i64),
    String(usize),
    /// A function.
    Label(usize),
}

#[derive(Debug)]
pub(crate) enum Operation {
    Copy(Atom),
    Primop(Primop, Vec<Atom>),
    Runtime(Runtime, Vec<Atom>),
    /// Of a label, or of a variable that holds one.
    Call(Atom, Vec<Atom>),
    Select(u32, Atom),
    Alloc(Vec<Atom>),
}

#[derive(Debug)]
pub(crate) struct Jump {
    pub fragment: usize,
    pub args: Vec<Atom>,
}

#[derive(Debug)]
pub(crate) enum CheckedExit {
    Goto(Jump),
    If(Atom, [Jump; 2]),
    Ret(Atom),
    Apply(Atom, Vec<Atom>),
}

impl Operation {
    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        let (first, rest) = match self {
            Self::Copy(atom) | Self::Select(_, atom) => (Some(atom), &[][..]),
            Self::Primop(_, args) | Self::Runtime(_, args) | Self::Alloc(args) => (None, &args[..]),
            Self::Call(callee, args) => (Some(callee), &args[..]),
        };
        first.into_iter().chain(rest)
    }
}

impl CheckedExit {
    fn jumps(&self) -> &[Jump] {
        match self {
            Self::Goto(jump) => std::slice::from_ref(jump),
            Self::If(_, arms) => arms,
            Self::Ret(_) | Self::Apply(..) => &[],
        }
    }

    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        let (first, rest) = match self {
            Self::Goto(_) => (None, &[][..]),
            Self::If(atom, _) | Self::Ret(atom) => (Some(atom), &[][..]),
            Self::Apply(callee, args) => (Some(callee), &args[..]),
        };
        first.into_iter().chain(rest).chain(self.jumps().iter().flat_map(|jump| &jump.args))
    }
}

impl Fragment {
    /// For each variable, the last step that uses it. The steps are the `let`s, from 0, and then the exit. Fragments
    /// are closed, so that is all there is to liveness.
    pub fn last_uses(&self) -> Vec<Option<usize>> {
        let in_lets =
            self.lets.iter().enumerate().flat_map(|(index, (_, it))| it.atoms().map(move |atom| (index, atom)));
        let mut last_uses = vec![None; self.variables.len()];
        for (index, atom) in in_lets.chain(self.exit.1.atoms().map(|atom| (self.lets.len(), atom))) {
            if let Atom::Variable(variable) = *atom {
                last_uses[variable] = Some(index);
            }
        }
        last_uses
    }
}

impl CheckedFunction {
    pub fn entry(&self) -> &Fragment {
        &self.fragments[0]
    }

    /// For each fragment, whether the entry leads to it.
    pub fn reachable(&self) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.fragments.len()], vec![0]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(self.fragments[index].exit.1.jumps().iter().map(|jump| jump.fragment));
            }
        }
        reached
    }
}
