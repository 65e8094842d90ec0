//! How a library function ends: with a value, or with a failure that its declaration says how to report.

use llvet_machine::{Kind, Pointer, Reply};
use llvet_semantics::{Bits, Scalar, Stop, Value};

use super::Call;
use super::errno::Errno;
use super::signature::Type;

/// How a library function ends.
pub(crate) type LibraryResult = Result<Reply, Failure>;

/// An early end of a library function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The run is over.
    Stop,
    /// The function fails. Unless its result is an error code, it sets `errno` and returns -1 or null.
    Errno(Errno),
    /// Nobody reads the standard output any more.
    ClosedPipe,
    /// [`Call::divert`] has set aside the reply: a C++ function throws, say.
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

/// The reply that [`Failure::Diverted`] stands for.
#[derive(Clone, Default)]
struct Diversion(Option<Reply>);

impl Call<'_> {
    /// Returns an integer, pointer, float or `()`.
    #[inline]
    pub(crate) fn give(&self, value: impl Returnable) -> LibraryResult {
        Ok(Reply::Return(value.returned(self)))
    }

    /// Makes `outcome` the end of the running function, from however deep in it.
    pub(crate) fn divert(&mut self, outcome: LibraryResult) -> Failure {
        match outcome {
            Ok(reply) => {
                self.state.set(Diversion(Some(reply)));
                Failure::Diverted
            }
            Err(failure) => failure,
        }
    }

    /// The reply that [`divert`](Self::divert) set aside.
    pub(crate) fn take_diversion(&mut self) -> Reply {
        self.state.get_mut::<Diversion>().0.take().expect("a function that is diverted says where to")
    }

    /// Turns a failure into what C returns.
    #[cold]
    pub(super) fn fail(&mut self, failure: Failure) -> Result<Reply, Stop> {
        let errno = match failure {
            Failure::Stop => return Err(Stop),
            Failure::ClosedPipe => return Ok(Reply::Exit(CLOSED_PIPE_STATUS)),
            Failure::Diverted => return Ok(self.take_diversion()),
            Failure::Errno(errno) => errno,
        };
        let result = match self.signature().result {
            Type::ErrorNumber => errno.0,
            Type::NegatedError => -errno.0,
            Type::ThreadCode => errno.thread_code(),
            ty => {
                self.set_errno(errno)?;
                if ty == Type::Ptr { 0 } else { -1 }
            }
        };
        Ok(Reply::Return(result.returned(self)))
    }
}

/// Returns a structure of two members, which x86-64 passes in registers.
pub(crate) fn give_pair(members: [Scalar; 2]) -> LibraryResult {
    Ok(Reply::Return(Value::List(members.map(Value::from).into())))
}

/// What a library function can return.
pub(crate) trait Returnable {
    /// As the value that the call expects.
    fn returned(self, call: &Call<'_>) -> Value;
}

impl Returnable for () {
    #[inline]
    fn returned(self, _: &Call<'_>) -> Value {
        Value::VOID
    }
}

impl Returnable for Pointer {
    #[inline]
    fn returned(self, call: &Call<'_>) -> Value {
        call.pointer_value(self)
    }
}

macro_rules! returnable_integers {
    ($($type:ty)*) => {$(
        impl Returnable for $type {
            #[inline]
            fn returned(self, call: &Call<'_>) -> Value {
                let width = if let Kind::Int(width) = call.result { width } else { 64 };
                Scalar::int(width, self as i64 as u64).into()
            }
        }
    )*};
}
returnable_integers!(bool i32 u32 i64 u64 usize);

/// A float of any format, as its bits.
pub(crate) struct FloatBits(pub(crate) Bits);

impl Returnable for FloatBits {
    #[inline]
    fn returned(self, _: &Call<'_>) -> Value {
        Scalar::defined(self.0).into()
    }
}

impl Returnable for f64 {
    #[inline]
    fn returned(self, _: &Call<'_>) -> Value {
        Scalar::int(64, self.to_bits()).into()
    }
}

impl Returnable for f32 {
    #[inline]
    fn returned(self, _: &Call<'_>) -> Value {
        Scalar::int(32, self.to_bits().into()).into()
    }
}
