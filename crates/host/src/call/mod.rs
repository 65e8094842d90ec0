//! One call of a library function. This is the bottom layer, and knows of no particular function.

mod arguments;
mod check;
mod declaration;
mod errno;
mod memory;
mod own_allocator;
mod result;
mod rounding;
mod signature;
mod state;
mod statics;
mod structures;
mod target;

use std::fmt;

use llvet_machine::{Continuation, Guest, Host, HostCall, Kind, Pointer, Reply, Wakeup};
use llvet_semantics::{Rule, Stop, Value};

pub(crate) use self::arguments::signed;
pub(crate) use self::check::KindName;
pub(crate) use self::declaration::{
    Declaration, FunctionName, Implementation, Library, LibraryFunction, Table, Variable, Variables, on_linux,
    on_linux64, on_posix, on_unix, on_x86_64, portable,
};
pub(crate) use self::errno::Errno;
pub(crate) use self::memory::FIRST_RUN;
pub(crate) use self::result::{Failure, FloatBits, LibraryResult, give_pair};
pub(crate) use self::signature::{Signature, Type, sig};
pub(crate) use self::state::{Part, State};
pub(crate) use self::target::{ByteOrder, ListPassing, Target, Targets};

/// All that a library function can reach.
pub(crate) struct Call<'a> {
    pub(crate) state: &'a mut State,
    pub(crate) guest: &'a mut dyn Guest,
    function: &'static LibraryFunction,
    args: &'a [Value],
    kinds: &'a [Kind],
    /// The type that the caller expects back; `Other` also if the caller is the library itself.
    pub(crate) result: Kind,
}

impl<'a> Call<'a> {
    #[inline]
    pub(crate) fn new(
        state: &'a mut State,
        guest: &'a mut dyn Guest,
        function: &'static LibraryFunction,
        call: HostCall<'a>,
    ) -> Self {
        Self { state, guest, function, args: call.args, kinds: call.kinds, result: call.result }
    }

    /// The context of work that no call asked for.
    pub(crate) fn internal(state: &'a mut State, guest: &'a mut dyn Guest, function: &'static LibraryFunction) -> Self {
        Self { state, guest, function, args: &[], kinds: &[], result: Kind::Void }
    }

    /// Runs `work`, and turns its failure into what C returns.
    #[inline]
    pub(crate) fn run(mut self, work: impl FnOnce(&mut Self) -> LibraryResult) -> Result<Reply, Stop> {
        let reply = work(&mut self).or_else(|failure| self.fail(failure));
        // The fast engine's proofs rely on this.
        debug_assert!(
            self.function.declaration.may_call_back
                || !matches!(reply, Ok(Reply::Call { .. } | Reply::Try { .. }))
                || self.has_own_allocator(),
            "`{}` calls the program, but is not declared to",
            self.name()
        );
        match self.state.deferred.take() {
            None => reply,
            Some(deferred) => self.finish_deferred(deferred, reply?),
        }
    }

    /// Checks the call, and runs the function's body.
    #[inline]
    pub(crate) fn enter(&mut self) -> LibraryResult {
        if self.is_usual() { (self.function.declaration.body)(self) } else { self.enter_unusual() }
    }

    /// Runs the body that the running one [wraps](Declaration::wrapped).
    pub(crate) fn run_wrapped(&mut self) -> LibraryResult {
        (self.function.declaration.inner)(self)
    }

    /// Gives what lets a continuation run `work` with this call's arguments; `None` in a continuation, which has none.
    pub(crate) fn repeatable(
        &self,
        work: Implementation,
    ) -> Option<impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + use<>> {
        let (args, kinds) = (self.args.to_vec(), self.kinds.to_vec());
        (!args.is_empty()).then_some(move |c: &mut Call<'_>| {
            let call = HostCall { args: &args, kinds: &kinds, result: c.result };
            work(&mut Call::new(c.state, c.guest, c.function, call))
        })
    }

    /// The function's name, for a report.
    pub(crate) fn name(&self) -> FunctionName {
        self.function.name()
    }

    #[inline]
    pub(crate) fn signature(&self) -> &'static Signature {
        &self.function.declaration.signature
    }

    /// The class that the function is a member of, for a C++ member that is declared for several.
    pub(crate) fn class(&self) -> &'static str {
        self.function.class
    }

    #[inline]
    pub(crate) fn target(&self) -> &Target {
        &self.state.target
    }

    /// A pointer as an argument of a callback.
    #[inline]
    pub(crate) fn pointer_value(&self, pointer: Pointer) -> Value {
        pointer.to_scalar(self.guest.pointer_width()).into()
    }

    /// The rest of this function. It has no arguments: move into it what it needs.
    pub(crate) fn then(
        &self,
        rest: impl FnOnce(&mut Call<'_>, Wakeup) -> LibraryResult + Clone + 'static,
    ) -> Continuation {
        let (function, result, state_in) = (self.function, self.result, self.state.in_host);
        Box::new(move |host: &mut dyn Host, guest: &mut dyn Guest, wakeup| {
            let call = HostCall { args: &[], kinds: &[], result };
            Call::new(state_in(host), guest, function, call).run(|call| rest(call, wakeup))
        })
    }

    /// Calls a function pointer, and goes on with its result.
    pub(crate) fn call_back(
        &self,
        callee: Pointer,
        args: Vec<Value>,
        rest: impl FnOnce(&mut Call<'_>, Value) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        let then = self.then(|call, wakeup| match wakeup {
            Wakeup::Returned(value) => rest(call, value),
            _ => rest(call, Value::VOID),
        });
        Ok(Reply::Call { callee, args, then })
    }

    /// Ends the run at a use of this function that its standard forbids. `why` follows the function's name.
    pub(crate) fn misuse(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.guest.fatal(Rule::LibraryContract, format_args!("`{}` {why}", self.function.name().readable()))
    }

    /// Ends the run at a use of this function that is not modelled. `what` follows the function's name.
    pub(crate) fn unsupported(&mut self, what: fmt::Arguments<'_>) -> Stop {
        self.guest.unsupported(format_args!("`{}` {what}", self.function.name().readable()))
    }
}
