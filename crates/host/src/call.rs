//! One call of a library function: its checked arguments, its result, and the ways in which it steps aside.

use std::any::Any;
use std::fmt;

use llvet_machine::{Continuation, Guest, HostCall, Kind, Pointer, Reply, Wakeup};
use llvet_semantics::{Bits, Rule, Scalar, Stop, Value};

use crate::System;
use crate::cxx::readable_name;
use crate::errno::Errno;

/// How a library function ends.
pub(crate) type Outcome = Result<Reply, Failure>;

/// An early end of a library function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The run is over.
    Stop,
    /// The function sets `errno` and returns -1, or null if its result is a pointer.
    Errno(Errno),
    /// Nobody reads the standard output any more.
    ClosedPipe,
    /// The C++ library has set aside the reply: it throws, say.
    Diverted,
}

impl From<Stop> for Failure {
    fn from(_: Stop) -> Self {
        Self::Stop
    }
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Self {
        Self::Errno(errno)
    }
}

/// What a shell reports for a process that `SIGPIPE` ended.
const CLOSED_PIPE_STATUS: i32 = 141;

/// All that a library function can reach.
pub(crate) struct Call<'a> {
    pub(crate) system: &'a mut System,
    pub(crate) guest: &'a mut dyn Guest,
    /// The name that the function was called by.
    pub(crate) name: &'static str,
    args: &'a [Value],
    kinds: &'a [Kind],
    /// The type that the caller expects back; `Other` also if the caller is the library itself.
    pub(crate) result: Kind,
}

impl<'a> Call<'a> {
    #[inline]
    pub(crate) fn new(
        system: &'a mut System,
        guest: &'a mut dyn Guest,
        name: &'static str,
        call: HostCall<'a>,
    ) -> Self {
        Self { system, guest, name, args: call.args, kinds: call.kinds, result: call.result }
    }

    /// The context of a continuation, or of work that no call asked for.
    pub(crate) fn without_arguments(
        system: &'a mut System,
        guest: &'a mut dyn Guest,
        name: &'static str,
        result: Kind,
    ) -> Self {
        Self { system, guest, name, args: &[], kinds: &[], result }
    }

    /// Runs `body`, and turns its failure into what C returns.
    #[inline]
    pub(crate) fn run(mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Result<Reply, Stop> {
        body(&mut self).or_else(|failure| self.fail(failure))
    }

    #[cold]
    fn fail(&mut self, failure: Failure) -> Result<Reply, Stop> {
        match failure {
            Failure::Stop => Err(Stop),
            Failure::ClosedPipe => Ok(Reply::Exit(CLOSED_PIPE_STATUS)),
            Failure::Diverted => Ok(self.system.cxx.take_diversion()),
            Failure::Errno(errno) => {
                self.set_errno(errno)?;
                self.give(if self.result == Kind::Pointer { 0 } else { -1 }).map_err(|_| Stop)
            }
        }
    }

    /// The types of the arguments that the caller passed.
    pub(crate) fn kinds(&self) -> &'a [Kind] {
        self.kinds
    }

    /// The arguments as they were passed, for a function that hands them on.
    pub(crate) fn args(&self) -> &'a [Value] {
        self.args
    }

    /// An argument as it was passed, for a function that checks it against a format.
    pub(crate) fn unchecked_argument(&self, index: usize) -> Option<(Kind, &'a Scalar)> {
        static PLACEHOLDER: std::sync::LazyLock<Scalar> = std::sync::LazyLock::new(|| Scalar::int(64, 0));
        let scalar = if let Value::Scalar(scalar) = self.args.get(index)? { scalar } else { &PLACEHOLDER };
        Some((self.kinds[index], scalar))
    }

    /// The type of `long`, `size_t` and their kin.
    #[inline]
    pub(crate) fn long_kind(&self) -> Kind {
        Kind::Int(self.guest.pointer_width())
    }

    /// An argument of this type, which must be defined.
    #[inline]
    pub(crate) fn argument(&mut self, index: usize, kind: Kind) -> Result<&'a Scalar, Stop> {
        match (self.kinds.get(index), self.args.get(index)) {
            (Some(&passed), Some(Value::Scalar(scalar))) if passed == kind && scalar.origin().is_none() => Ok(scalar),
            _ => self.unusual_argument(index, kind),
        }
    }

    #[cold]
    fn unusual_argument(&mut self, index: usize, kind: Kind) -> Result<&'a Scalar, Stop> {
        let (name, position) = (self.name, index + 1);
        let Some(Value::Scalar(scalar)) = self.args.get(index) else {
            let why = format_args!("`{name}` takes {} as argument {position}, but gets none", KindName(kind));
            return Err(self.guest.fatal(Rule::CallSignature, why));
        };
        // Merged functions pass pointers as integers of the same width, and the reverse.
        let long = self.long_kind();
        let flatten = |kind| if kind == Kind::Pointer { long } else { kind };
        if flatten(self.kinds[index]) != flatten(kind) {
            let (wanted, passed) = (KindName(kind), KindName(self.kinds[index]));
            let why = format_args!("`{name}` takes {wanted} as argument {position}, but gets {passed}");
            self.guest.undefined(Rule::CallSignature, why)?;
        }
        if scalar.origin().is_some() {
            self.guest.require_defined(Rule::LibraryInput, &format!("argument {position} of `{name}`"), scalar)?;
        }
        Ok(scalar)
    }

    /// An `int` argument.
    #[inline]
    pub(crate) fn int(&mut self, index: usize) -> Result<i32, Stop> {
        Ok(self.argument(index, Kind::Int(32))?.bits.low_u64() as i32)
    }

    /// A `long` argument.
    pub(crate) fn long(&mut self, index: usize) -> Result<i64, Stop> {
        Ok(signed(self.argument(index, self.long_kind())?))
    }

    /// A `size_t` argument.
    #[inline]
    pub(crate) fn size(&mut self, index: usize) -> Result<u64, Stop> {
        Ok(self.argument(index, self.long_kind())?.bits.low_u64())
    }

    /// A signed argument whose width varies between calls or targets, as those of `syscall` and `off_t` do.
    pub(crate) fn integer(&mut self, index: usize) -> Result<i64, Stop> {
        let kind = if self.kinds.get(index) == Some(&Kind::Int(32)) { Kind::Int(32) } else { Kind::Int(64) };
        Ok(signed(self.argument(index, kind)?))
    }

    /// A pointer argument.
    #[inline]
    pub(crate) fn pointer(&mut self, index: usize) -> Result<Pointer, Stop> {
        Ok(Pointer::of(self.argument(index, Kind::Pointer)?))
    }

    /// A `double` argument.
    #[inline]
    pub(crate) fn double(&mut self, index: usize) -> Result<f64, Stop> {
        Ok(f64::from_bits(self.argument(index, Kind::Float(64))?.bits.low_u64()))
    }

    /// An argument that is a vector of two.
    pub(crate) fn pair(&mut self, index: usize) -> Result<[&'a Scalar; 2], Stop> {
        let role = format!("argument {} of `{}`", index + 1, self.name);
        let Some([Value::Scalar(first), Value::Scalar(second)]) = self.args.get(index).map(Value::parts) else {
            return Err(self.guest.fatal(Rule::CallSignature, format_args!("{role} must be a vector of two")));
        };
        [first, second].into_iter().try_for_each(|part| self.guest.require_defined(Rule::LibraryInput, &role, part))?;
        Ok([first, second])
    }

    /// The text of a string argument, without its NUL.
    pub(crate) fn string(&mut self, index: usize) -> Result<Vec<u8>, Stop> {
        let pointer = self.pointer(index)?;
        Ok(self.text(pointer)?.to_vec())
    }

    /// Returns an integer, pointer, float or `()`.
    #[inline]
    pub(crate) fn give(&mut self, value: impl Returnable) -> Outcome {
        value.returned(self).map(Reply::Return).map_err(Failure::from)
    }

    /// A pointer as an argument of a callback.
    #[inline]
    pub(crate) fn pointer_value(&self, pointer: Pointer) -> Value {
        pointer.to_scalar(self.guest.pointer_width()).into()
    }

    /// The rest of this function. It has no arguments: move into it what it needs.
    pub(crate) fn then(&self, rest: impl FnOnce(&mut Call<'_>, Wakeup) -> Outcome + 'static) -> Continuation {
        let (name, result) = (self.name, self.result);
        Box::new(move |host, guest, wakeup| {
            let system = (host as &mut dyn Any).downcast_mut().expect("a continuation goes back to its own host");
            Call::without_arguments(system, guest, name, result).run(|call| rest(call, wakeup))
        })
    }

    /// Calls a function pointer, and goes on with its result.
    pub(crate) fn call_back(
        &self,
        callee: Pointer,
        args: Vec<Value>,
        rest: impl FnOnce(&mut Call<'_>, Value) -> Outcome + 'static,
    ) -> Outcome {
        let then = self.then(|call, wakeup| match wakeup {
            Wakeup::Returned(value) => rest(call, value),
            _ => rest(call, Value::VOID),
        });
        Ok(Reply::Call { callee, args, then })
    }

    /// The address of one of the library's own functions.
    ///
    /// # Panics
    /// If no table has it.
    pub(crate) fn function_pointer(&mut self, name: &str) -> Result<Pointer, Stop> {
        let function = self.system.functions.find(name).expect("the library names only functions that it has");
        self.guest.function_pointer(name, function)
    }

    /// Ends the run at a use of this function that its standard forbids. `why` follows the function's name.
    pub(crate) fn misuse(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.guest.fatal(Rule::LibraryContract, format_args!("`{}` {why}", readable_name(self.name)))
    }

    /// Ends the run at a use of this function that is not modelled. `what` follows the function's name.
    pub(crate) fn unsupported(&mut self, what: fmt::Arguments<'_>) -> Stop {
        self.guest.unsupported(format_args!("`{}` {what}", readable_name(self.name)))
    }

    #[cold]
    pub(crate) fn wrong_result(&mut self, given: &str) -> Stop {
        let (name, expected) = (self.name, KindName(self.result));
        self.guest.fatal(Rule::CallSignature, format_args!("`{name}` returns {given}, but the call expects {expected}"))
    }
}

/// The value of a scalar of at most 64 bits, read as signed.
pub(crate) fn signed(scalar: &Scalar) -> i64 {
    let spare = 64u32.saturating_sub(scalar.bits.width().max(1));
    (scalar.bits.low_u64() as i64) << spare >> spare
}

/// Prints a [`Kind`] as IR spells it.
pub(crate) struct KindName(pub(crate) Kind);

impl fmt::Display for KindName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            Kind::Int(width) => return write!(out, "i{width}"),
            Kind::Void => "void",
            Kind::Pointer => "ptr",
            Kind::Float(32) => "float",
            Kind::Float(64) => "double",
            Kind::Float(80) => "x86_fp80",
            Kind::Float(_) => "fp128",
            Kind::Other => "a type that C cannot pass",
        })
    }
}

/// What a library function can return.
pub(crate) trait Returnable {
    /// As the value that the call expects, which must be of the same class.
    fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop>;
}

impl Returnable for () {
    #[inline]
    fn returned(self, _: &mut Call<'_>) -> Result<Value, Stop> {
        Ok(Value::VOID)
    }
}

impl Returnable for Pointer {
    #[inline]
    fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop> {
        match call.result {
            Kind::Float(_) => Err(call.wrong_result("a pointer")),
            _ => Ok(call.pointer_value(self)),
        }
    }
}

impl Returnable for i64 {
    #[inline]
    fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop> {
        match call.result {
            Kind::Float(_) => Err(call.wrong_result("an integer")),
            Kind::Int(width) => Ok(Scalar::int(width, self as u64).into()),
            _ => Ok(Scalar::int(64, self as u64).into()),
        }
    }
}

macro_rules! returnable_as_i64 {
    ($($type:ty)*) => {$(
        impl Returnable for $type {
            #[inline]
            fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop> {
                (self as i64).returned(call)
            }
        }
    )*};
}

returnable_as_i64!(bool i32 u32 u64 usize);

/// A float of any format, as its bits.
pub(crate) struct FloatBits(pub(crate) Bits);

impl Returnable for FloatBits {
    #[inline]
    fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop> {
        let kind = Kind::Float(self.0.width());
        if call.result != kind && !matches!(call.result, Kind::Void | Kind::Other) {
            return Err(call.wrong_result(&KindName(kind).to_string()));
        }
        Ok(Scalar::defined(self.0).into())
    }
}

impl Returnable for f64 {
    #[inline]
    fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop> {
        FloatBits(Bits::new(64, self.to_bits().into())).returned(call)
    }
}

impl Returnable for f32 {
    #[inline]
    fn returned(self, call: &mut Call<'_>) -> Result<Value, Stop> {
        FloatBits(Bits::new(32, self.to_bits().into())).returned(call)
    }
}
