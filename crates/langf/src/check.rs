//! Resolves names and finds the static errors, in unreachable fragments too.
//!
//! After an error it goes on with a stand-in, so that one reading shows them all.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::lexer::{Token, TokenClass, decode};
use crate::primitive::{Primop, Runtime};
use crate::program::{Atom, CheckedExit, CheckedFunction, CheckedProgram, Fragment, Jump, Operation};
use crate::{Error, ErrorKind, Position, syntax};

/// The name that binds nothing.
const WILDCARD: &str = "_";
const STAND_IN: Atom = Atom::Integer(0);

/// What a name that is visible everywhere stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Primop(Primop),
    Runtime(Runtime),
    Function(usize),
}

impl Meaning {
    fn noun(self) -> &'static str {
        match self {
            Self::Primop(_) => "a primop",
            Self::Runtime(_) => "a runtime function",
            Self::Function(_) => "a function",
        }
    }
}

#[derive(Clone, Copy)]
struct Global {
    meaning: Meaning,
    arity: usize,
    at: Option<Position>,
}

/// The index and the position of each name.
type Scope<'a> = FxHashMap<&'a str, (usize, Position)>;

#[derive(Default)]
struct Checker<'a> {
    globals: FxHashMap<&'a str, Global>,
    fragments: Scope<'a>,
    variables: Scope<'a>,
    strings: FxHashMap<Vec<u8>, usize>,
    is_label: Vec<bool>,
    errors: Vec<Error>,
}

pub(crate) fn check(source: &[syntax::ParsedFunction<'_>]) -> Result<CheckedProgram, Vec<Error>> {
    let mut checker = Checker { is_label: vec![false; source.len()], ..Checker::default() };
    let primops = Primop::ALL.iter().map(|&(primop, name, arity)| (name, Meaning::Primop(primop), arity));
    let runtime = Runtime::ALL.iter().map(|&(function, name, arity)| (name, Meaning::Runtime(function), arity));
    checker
        .globals
        .extend(primops.chain(runtime).map(|(name, meaning, arity)| (name, Global { meaning, arity, at: None })));
    for (index, function) in source.iter().enumerate() {
        let (name, arity) = (function[0].name, function[0].params.len());
        if name.text != WILDCARD && checker.is_not_global(name) {
            checker.globals.insert(name.text, Global { meaning: Meaning::Function(index), arity, at: Some(name.at) });
        }
    }
    let bodies: Vec<_> = source.iter().map(|function| checker.function(function)).collect();

    let Checker { globals, strings, is_label, mut errors, .. } = checker;
    errors.sort_by_key(|error| error.at);
    match globals.get("main") {
        Some(&Global { meaning: Meaning::Function(main), arity: 0, .. }) if errors.is_empty() => {
            let mut strings = Vec::from_iter(strings);
            strings.sort_by_key(|&(_, index)| index);
            let functions =
                bodies.into_iter().zip(is_label).map(|(fragments, is_label)| CheckedFunction { fragments, is_label });
            return Ok(CheckedProgram {
                functions: functions.collect(),
                main,
                strings: strings.into_iter().map(|it| it.0).collect(),
            });
        }
        Some(Global { arity: 0, .. }) => {}
        other => errors.push(Error {
            definition: other.and_then(|main| main.at),
            ..Error::new(
                ErrorKind::Main,
                Position { line: 1, column: 1 },
                "there is no function `main` without parameters",
            )
        }),
    }
    Err(errors)
}

/// Adds a name to a scope, or gives the error of its being there already.
fn define<'a>(scope: &mut Scope<'a>, name: Token<'a>, index: usize, within: &str) -> Option<Error> {
    match scope.entry(name.text) {
        Entry::Occupied(first) => {
            let message = format!("`{}` is defined twice in one {within}", name.text);
            return Some(Error {
                definition: Some(first.get().1),
                ..Error::new(ErrorKind::Duplicate, name.at, message)
            });
        }
        Entry::Vacant(_) if name.text == WILDCARD => {}
        Entry::Vacant(entry) => _ = entry.insert((index, name.at)),
    }
    None
}

impl<'a> Checker<'a> {
    fn refuse(&mut self, kind: ErrorKind, token: Token<'_>, message: String, definition: Option<Position>) {
        self.errors.push(Error { definition, ..Error::new(kind, token.at, message) });
    }

    fn is_not_global(&mut self, name: Token<'a>) -> bool {
        let Some(&Global { meaning, at, .. }) = self.globals.get(name.text) else { return true };
        self.refuse(
            ErrorKind::Duplicate,
            name,
            format!("`{}` is already the name of {}", name.text, meaning.noun()),
            at,
        );
        false
    }

    fn function(&mut self, fragments: &[syntax::Fragment<'a>]) -> Vec<Fragment> {
        self.fragments = Scope::default();
        for (index, fragment) in fragments.iter().enumerate() {
            self.errors.extend(define(&mut self.fragments, fragment.name, index, "function"));
        }
        fragments.iter().map(|fragment| self.fragment(fragment, fragments)).collect()
    }

    fn bind(&mut self, name: Token<'a>, variables: &mut Vec<String>) {
        self.is_not_global(name);
        self.errors.extend(define(&mut self.variables, name, variables.len(), "fragment"));
        variables.push(name.text.to_owned());
    }

    fn fragment(&mut self, source: &syntax::Fragment<'a>, siblings: &[syntax::Fragment<'a>]) -> Fragment {
        self.variables = Scope::default();
        let (mut variables, mut lets) = (Vec::new(), Vec::new());
        source.params.iter().for_each(|&param| self.bind(param, &mut variables));
        for (name, rhs) in &source.lets {
            lets.push(self.operation(rhs));
            self.bind(*name, &mut variables);
        }
        let exit = match &source.exit.1 {
            syntax::ParsedExit::Goto(jump) => CheckedExit::Goto(self.jump(jump, siblings)),
            syntax::ParsedExit::If(test, arms) => {
                CheckedExit::If(self.atom(*test), arms.each_ref().map(|arm| self.jump(arm, siblings)))
            }
            syntax::ParsedExit::Ret(value) => CheckedExit::Ret(self.atom(*value)),
            syntax::ParsedExit::Apply(call) => {
                let callee = self.callee(call).unwrap_or_else(|primitive| self.not_a_value(call.name, primitive));
                CheckedExit::Apply(callee, self.atoms(&call.args))
            }
        };
        let (name, at) = (source.name.text.to_owned(), source.name.at);
        Fragment { name, at, variables, params: source.params.len(), lets, exit: (source.exit.0, exit) }
    }

    fn operation(&mut self, rhs: &syntax::Rhs<'a>) -> (Position, Operation) {
        match rhs {
            syntax::Rhs::Value(value) => (value.at, Operation::Copy(self.atom(*value))),
            syntax::Rhs::Alloc(at, fields) => (*at, Operation::Alloc(self.atoms(fields))),
            syntax::Rhs::Select { index, tuple } => {
                let field = self.integer(*index, 0, i32::MAX.into(), "the index of a field");
                (index.at, Operation::Select(field as u32, self.atom(*tuple)))
            }
            syntax::Rhs::Call(call) => {
                let (callee, args) = (self.callee(call), self.atoms(&call.args));
                if let Err(Global { arity, .. }) = callee {
                    self.check_arity(call, arity, None);
                }
                let operation = match callee.map_err(|global| global.meaning) {
                    Err(Meaning::Primop(primop)) => Operation::Primop(primop, args),
                    Err(Meaning::Runtime(function)) => Operation::Runtime(function, args),
                    callee => Operation::Call(callee.unwrap_or(STAND_IN), args),
                };
                (call.name.at, operation)
            }
        }
    }

    /// The function or variable that a call names, or else the primop or runtime function.
    fn callee(&mut self, call: &syntax::Call<'a>) -> Result<Atom, Global> {
        match self.globals.get(call.name.text).copied().filter(|_| !self.variables.contains_key(call.name.text)) {
            Some(Global { meaning: Meaning::Function(index), arity, at }) => {
                self.check_arity(call, arity, at);
                Ok(Atom::Label(index))
            }
            Some(primitive) => Err(primitive),
            None => Ok(self.atom(call.name)),
        }
    }

    fn check_arity(&mut self, call: &syntax::Call<'a>, wanted: usize, definition: Option<Position>) {
        let (name, given, plural) = (call.name.text, call.args.len(), if wanted == 1 { "" } else { "s" });
        if given != wanted {
            let message = format!("`{name}` takes {wanted} argument{plural}, but is given {given}");
            self.refuse(ErrorKind::Arity, call.name, message, definition);
        }
    }

    fn jump(&mut self, jump: &syntax::Call<'a>, fragments: &[syntax::Fragment<'a>]) -> Jump {
        let (name, target) = (jump.name.text, self.fragments.get(jump.name.text).copied());
        match target {
            None => self.refuse(ErrorKind::Label, jump.name, format!("this function has no fragment `{name}`"), None),
            Some((0, _)) => {
                let message = format!("`goto` cannot go to the entry fragment `{name}`; `apply` calls it again");
                self.refuse(ErrorKind::Label, jump.name, message, None);
            }
            Some((index, at)) => self.check_arity(jump, fragments[index].params.len(), Some(at)),
        }
        Jump { fragment: target.map_or(0, |(index, _)| index), args: self.atoms(&jump.args) }
    }

    fn integer(&mut self, token: Token<'a>, least: i64, most: i64, what: &str) -> i64 {
        token.text.parse().ok().filter(|value| (least..=most).contains(value)).unwrap_or_else(|| {
            self.refuse(ErrorKind::Range, token, format!("{what} must be from {least} to {most}"), None);
            0
        })
    }

    fn not_a_value(&mut self, name: Token<'a>, global: Global) -> Atom {
        let message = format!("`{}` is {}, which only a `let` can call", name.text, global.meaning.noun());
        self.refuse(ErrorKind::Unbound, name, message, None);
        STAND_IN
    }

    fn atoms(&mut self, tokens: &[Token<'a>]) -> Vec<Atom> {
        tokens.iter().map(|&token| self.atom(token)).collect()
    }

    fn atom(&mut self, token: Token<'a>) -> Atom {
        match (token.class, self.variables.get(token.text), self.globals.get(token.text).copied()) {
            (TokenClass::Integer, ..) => Atom::Integer(self.integer(token, i64::MIN >> 1, i64::MAX >> 1, "an integer")),
            (TokenClass::String, ..) => {
                let ((bytes, _), next) = (decode(token.text, token.at).expect("the lexer read it"), self.strings.len());
                Atom::String(*self.strings.entry(bytes).or_insert(next))
            }
            (_, Some(&(index, _)), _) => Atom::Variable(index),
            (_, _, Some(Global { meaning: Meaning::Function(index), .. })) => {
                self.is_label[index] = true;
                Atom::Label(index)
            }
            (_, _, Some(primitive)) => self.not_a_value(token, primitive),
            (_, None, None) => {
                let why = match token.text {
                    WILDCARD => "binds nothing, so it has no value",
                    _ => "is not a function, a parameter of this fragment or an earlier `let` in it",
                };
                self.refuse(ErrorKind::Unbound, token, format!("`{}` {why}", token.text), None);
                STAND_IN
            }
        }
    }
}
