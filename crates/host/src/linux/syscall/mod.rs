//! System calls by number: `syscall`, and the instruction in inline assembly.
//!
//! A system call runs the body of the library's function of its name. Only the report of a failure differs, and a
//! function's result type decides that. So each function has a twin for each [`Convention`], with another result type.

mod differences;
mod numbers;

use std::sync::OnceLock;

use llvet_machine::{HostCall, Kind, Reply, SYSTEM_CALL};
use llvet_semantics::decoded::Processor;
use llvet_semantics::{Scalar, Stop, Value};
use rustc_hash::FxHashMap;

use crate::call::{Call, Declaration, Errno, LibraryFunction, LibraryResult, Table, Type, on_linux64, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("syscall", sig!(fn(Long, ...) -> Long), by_number).calling_back(),
    on_linux64(SYSTEM_CALL, sig!(fn(...) -> NegatedError), by_number).calling_back(),
];

/// Finds any function of the library, also in the layers that this one cannot see.
#[derive(Clone, Copy)]
pub(crate) struct Functions(pub(crate) fn(&str) -> Option<Declaration>);

impl Default for Functions {
    fn default() -> Self {
        Self(|_| None)
    }
}

/// How the caller hears of a failure.
#[derive(Clone, Copy)]
enum Convention {
    /// The result is -1, and `errno` is set.
    Library,
    /// The result is the negated error number.
    Kernel,
}

impl Convention {
    /// That of the running call.
    fn of(c: &Call<'_>) -> Self {
        if c.signature().result == Type::NegatedError { Self::Kernel } else { Self::Library }
    }
}

/// Functions by name, each under both conventions.
struct Twins(FxHashMap<&'static str, [LibraryFunction; 2]>);

impl Twins {
    fn new(declarations: impl Iterator<Item = (&'static str, Declaration)>) -> Self {
        let twins = declarations.map(|(name, declaration)| {
            let twin = |result| {
                let mut declaration = declaration;
                declaration.signature.result = result;
                LibraryFunction::new(name, "", declaration)
            };
            (name, [twin(Type::Long), twin(Type::NegatedError)])
        });
        Self(twins.collect())
    }

    fn find(&self, name: &str, convention: Convention) -> Option<&LibraryFunction> {
        self.0.get(name).map(|twins| &twins[convention as usize])
    }
}

/// The system calls that have bodies of their own.
fn own_calls() -> &'static Twins {
    static TWINS: OnceLock<Twins> = OnceLock::new();
    let named = |&declaration: &Declaration| declaration.names().map(move |name| (name, declaration));
    TWINS.get_or_init(|| Twins::new(differences::CALLS.iter().flat_map(named)))
}

/// The library's functions that system calls run.
fn library_functions(c: &Call<'_>) -> &'static Twins {
    static TWINS: OnceLock<Twins> = OnceLock::new();
    TWINS.get_or_init(|| {
        let Functions(find) = c.state.get::<Functions>();
        let names = numbers::NUMBERS.iter().map(|&(name, ..)| name).chain(differences::USED.split_ascii_whitespace());
        Twins::new(names.filter_map(|name| Some((name, find(name)?))))
    })
}

fn by_number(c: &mut Call<'_>) -> LibraryResult {
    let (number, is_x86) = (c.integer(0)?, c.target().processor == Processor::X86_64);
    if !(0..=numbers::LAST).contains(&number) {
        return Err(Errno::NOSYS.into());
    }
    let row = numbers::NUMBERS.iter().find(|&&(_, x86, generic)| number == if is_x86 { x86 } else { generic });
    let Some(&(name, ..)) = row else { return Err(c.unsupported(format_args!("number {number}")).into()) };
    let function = match own_calls().find(name, Convention::of(c)) {
        Some(function) => function,
        None => library_function(c, name, Convention::of(c))?,
    };
    let arguments = passed_from(c, 1);
    run(c, function, arguments)
}

fn library_function(c: &mut Call<'_>, name: &str, convention: Convention) -> Result<&'static LibraryFunction, Stop> {
    let function = library_functions(c).find(name, convention);
    function.ok_or_else(|| c.unsupported(format_args!("needs `{name}`, which llvet does not provide")))
}

/// An argument, which may be poison or undef, and its type.
type Argument = (Kind, Scalar);

fn passed_from(c: &Call<'_>, first: usize) -> Vec<Argument> {
    let passed = (first..).map_while(|index| c.unchecked_argument(index));
    passed.map(|(kind, scalar)| (kind, scalar.clone())).collect()
}

/// Goes on with the library's function `name`, as the rest of the running system call.
fn forward(c: &mut Call<'_>, name: &str, arguments: Vec<Argument>) -> LibraryResult {
    let function = library_function(c, name, Convention::of(c))?;
    run(c, function, arguments)
}

/// Runs a function of the library that neither waits nor calls the program, and gives its result.
fn ask(c: &mut Call<'_>, name: &str, arguments: Vec<Argument>) -> Result<Result<Scalar, Errno>, Stop> {
    const ERRORS: std::ops::Range<i64> = -4095..0;
    let function = library_function(c, name, Convention::Kernel)?;
    let caller_expects = std::mem::replace(&mut c.result, Kind::Int(64));
    let reply = run(c, function, arguments);
    c.result = caller_expects;
    match reply {
        Ok(Reply::Return(Value::Scalar(result))) => {
            let number = result.bits.low_u64() as i64;
            Ok(if ERRORS.contains(&number) { Err(Errno(-number as i32)) } else { Ok(result) })
        }
        Ok(_) => Err(c.unsupported(format_args!("that cannot finish at once"))),
        Err(_) => Err(Stop),
    }
}

/// Every argument arrives in a whole register, of which the kernel reads as much as its parameter has.
fn run(c: &mut Call<'_>, function: &'static LibraryFunction, mut arguments: Vec<Argument>) -> LibraryResult {
    for ((kind, scalar), &ty) in arguments.iter_mut().zip(function.declaration.signature.parameters) {
        let wanted = c.target().kind_of(ty);
        let width = if let Kind::Int(width) = wanted { width } else { 64 };
        if matches!(kind, Kind::Int(_) | Kind::Pointer) {
            // The function's own check reports an argument that is undefined.
            if scalar.origin().is_none() && scalar.width() != width {
                *scalar = Scalar::int(width, crate::call::signed(scalar) as u64);
            }
            *kind = wanted;
        }
    }
    let (kinds, args): (Vec<_>, Vec<_>) = arguments.into_iter().map(|(kind, it)| (kind, Value::from(it))).unzip();
    let call = HostCall { args: &args, kinds: &kinds, result: c.result };
    let reply = Call::new(c.state, c.guest, function, call).run(Call::enter)?;
    c.take_withheld_errno().map_or(Ok(reply), |errno| c.give(-errno.0))
}
