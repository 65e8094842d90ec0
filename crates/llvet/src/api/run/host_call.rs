//! One call of a host function that the library's user supplied.

use std::fmt;

use llvet_machine::{Family, Guest, Kind, Reply};
use llvet_semantics::{Rule, Scalar, Stop, Value};

use super::datum::RunId;
use super::{Datum, Pointer};

pub(super) type HostClosure = dyn FnMut(&mut HostCall<'_>) -> Result<Datum, Halt>;

/// Ends the run, when a host function returns it.
#[derive(Debug)]
pub struct Halt(Reason);

#[derive(Debug)]
enum Reason {
    /// The machine has recorded why.
    Stopped,
    Exit(i32),
    Abort(String),
}

impl Halt {
    /// Ends the run as [`Outcome::Exit`](crate::Outcome::Exit). Output is flushed, but `atexit` handlers do not run.
    pub fn exit(status: i32) -> Self {
        Self(Reason::Exit(status))
    }

    /// Ends the run as [`Outcome::Abort`](crate::Outcome::Abort), at the call and with this message.
    pub fn abort(message: impl Into<String>) -> Self {
        Self(Reason::Abort(message.into()))
    }
}

/// What a host function sees: its arguments, and the program's memory.
///
/// Everything is checked as the program's own code is. A missing, mistyped or undefined argument, or a bad access, is
/// undefined behaviour at the call, and gives a [`Halt`] to pass on with `?`. The run ends even if that is dropped.
pub struct HostCall<'a> {
    guest: &'a mut dyn Guest,
    call: llvet_machine::HostCall<'a>,
    name: &'a str,
    run: RunId,
    has_stopped: bool,
}

impl fmt::Debug for HostCall<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("HostCall").field("name", &self.name).finish_non_exhaustive()
    }
}

pub(super) fn serve(
    (name, run): (&str, RunId),
    body: &mut HostClosure,
    guest: &mut dyn Guest,
    call: llvet_machine::HostCall<'_>,
) -> Result<Reply, Stop> {
    let wanted = call.result;
    let mut call = HostCall { guest, call, name, run, has_stopped: false };
    let (ending, guest) = (body(&mut call).map_err(|halt| halt.0), call.guest);
    match ending {
        _ if call.has_stopped => Err(Stop),
        Err(Reason::Exit(status)) => Ok(Reply::Exit(status)),
        Err(Reason::Abort(message)) => Err(guest.abort(format_args!("{message}"))),
        Err(Reason::Stopped) => Err(guest.abort(format_args!("the host function @{name} gave another run's `Halt`"))),
        Ok(_) if wanted == Kind::Void => Ok(Reply::Return(Value::VOID)),
        Ok(datum) => {
            // The C library, calling back, says nothing of what it expects.
            let kind = match (wanted, datum) {
                (Kind::Other, Datum::Void) => return Ok(Reply::Return(Value::VOID)),
                (Kind::Other, _) => natural_kind(datum),
                _ => wanted,
            };
            let why = format_args!("the host function @{name} returns {datum:?}, but the call expects another type");
            let scalar = run.scalar(datum, kind, guest.pointer_width());
            scalar.map(|scalar| Reply::Return(scalar.into())).ok_or_else(|| guest.fatal(Rule::CallSignature, why))
        }
    }
}

fn natural_kind(datum: Datum) -> Kind {
    match datum {
        Datum::Void => Kind::Void,
        Datum::Int(_) => Kind::Int(64),
        Datum::Float(_) => Kind::Float(64),
        Datum::Pointer(_) => Kind::Pointer,
        Datum::Other => Kind::Other,
    }
}

impl HostCall<'_> {
    /// Does something to the program, unless the run is over.
    fn attempt<T>(&mut self, action: impl FnOnce(&mut dyn Guest) -> Result<T, Stop>) -> Result<T, Halt> {
        let result = if self.has_stopped { Err(Stop) } else { action(self.guest) };
        self.has_stopped = result.is_err();
        result.map_err(|Stop| Halt(Reason::Stopped))
    }

    fn argument<T>(&mut self, index: usize, wanted: &str, pick: fn(Datum) -> Option<T>) -> Result<T, Halt> {
        let (name, position) = (self.name, index.saturating_add(1));
        let picked = match self.call.args.get(index) {
            Some(Value::Scalar(scalar)) => {
                self.run.datum(scalar, self.call.kinds[index]).and_then(pick).map(|picked| (scalar, picked))
            }
            _ => None,
        };
        self.attempt(|guest| {
            let why = format_args!("the host function @{name} takes {wanted} as argument {position}");
            let (scalar, picked) = picked.ok_or_else(|| guest.fatal(Rule::CallSignature, why))?;
            if scalar.origin().is_some() {
                guest.require_defined(Rule::LibraryInput, &format!("argument {position} of @{name}"), scalar)?;
            }
            Ok(picked)
        })
    }

    /// How many arguments the call passes, variadic ones included.
    pub fn argument_count(&self) -> usize {
        self.call.args.len()
    }

    /// The integer argument at `index`, from 0. See [`Datum::Int`].
    pub fn int(&mut self, index: usize) -> Result<i64, Halt> {
        self.argument(index, "an integer", |datum| if let Datum::Int(number) = datum { Some(number) } else { None })
    }

    /// The `float` or `double` argument at `index`.
    pub fn float(&mut self, index: usize) -> Result<f64, Halt> {
        self.argument(index, "a float", |datum| if let Datum::Float(number) = datum { Some(number) } else { None })
    }

    /// The pointer argument at `index`.
    pub fn pointer(&mut self, index: usize) -> Result<Pointer, Halt> {
        self.argument(
            index,
            "a pointer",
            |datum| if let Datum::Pointer(pointer) = datum { Some(pointer) } else { None },
        )
    }

    /// Reads `length` bytes, which must be initialised.
    pub fn read(&mut self, at: Pointer, length: u64) -> Result<Vec<u8>, Halt> {
        let at = self.run.import(at);
        self.attempt(|guest| guest.inspect(at, length).map(<[u8]>::to_vec))
    }

    /// Reads a C string, and gives it without its zero.
    pub fn read_string(&mut self, at: Pointer) -> Result<Vec<u8>, Halt> {
        let at = self.run.import(at);
        self.attempt(|guest| {
            guest.inspect_until(at, 0, u64::MAX).map(|text| text.strip_suffix(&[0]).unwrap_or(text).to_vec())
        })
    }

    /// Reads a pointer. Unlike one put together from [`read`](Self::read)'s bytes, it keeps the right to its object.
    pub fn read_pointer(&mut self, at: Pointer) -> Result<Pointer, Halt> {
        let (run, at) = (self.run, self.run.import(at));
        self.attempt(|guest| {
            let scalar = guest.load(at, Kind::Pointer)?;
            guest.require_defined(Rule::LibraryInput, "the pointer that a host function reads", &scalar)?;
            Ok(run.export(llvet_machine::Pointer::of(&scalar)))
        })
    }

    /// Writes bytes.
    pub fn write(&mut self, at: Pointer, bytes: &[u8]) -> Result<(), Halt> {
        let at = self.run.import(at);
        self.attempt(|guest| guest.write(at, bytes))
    }

    /// Writes a pointer, with the right to its object.
    pub fn write_pointer(&mut self, at: Pointer, pointer: Pointer) -> Result<(), Halt> {
        let scalar: Scalar = self.run.import(pointer).to_scalar(self.guest.pointer_width());
        let at = self.run.import(at);
        self.attempt(|guest| guest.store(at, &scalar))
    }

    /// Makes `size` uninitialised bytes, as `malloc` does. The program may `free` them.
    pub fn allocate(&mut self, size: u64) -> Result<Pointer, Halt> {
        self.allocate_in(Family::Malloc, size, 16)
    }

    /// Makes an uninitialised object of `size` bytes, as a moving collector does.
    ///
    /// Its words are its fields, and must all be initialised by the next statepoint. After a statepoint it can be reached
    /// only through relocated pointers and through the fields of other such objects. It lasts for as long as it can be.
    pub fn allocate_collected(&mut self, size: u64) -> Result<Pointer, Halt> {
        self.allocate_in(Family::Collected { scanned: true }, size, 8)
    }

    fn allocate_in(&mut self, family: Family, size: u64, align: u64) -> Result<Pointer, Halt> {
        let (run, why) = (self.run, format_args!("no address space holds an object of {size} bytes"));
        self.attempt(|guest| {
            guest.allocate(family, size, align, false)?.map(|it| run.export(it)).ok_or_else(|| guest.limit(why))
        })
    }
}
