//! The events that operations raise, and that whoever runs them must handle.

use std::fmt;

use crate::float::Environment;
use crate::{Denormals, Origin, Provenance, Rule, Scalar};

/// The run is over. Whoever returned this has recorded why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;

/// A point where the semantics allows several behaviours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// Up to 32 bits of a frozen poison or undef value.
    Freeze,
    /// The sign and payload of a NaN result. Option 0 is what x86-64 hardware gives.
    Nan,
    /// Any other freedom in a float result: a zero's sign, a fused `fmuladd`, a flushed denormal. Option 0 is what
    /// x86-64 hardware gives, when it is set up as the function's attributes say.
    Float,
    /// Where objects lie in the address space.
    Placement,
    /// Whether an allocation fails. Option 0 succeeds.
    Allocation,
    /// Which thread runs next.
    Schedule,
    /// How long a thread runs before it is preempted.
    Quantum,
    /// Which process runs next. Option 0 keeps the running one if it can go on.
    Process,
}

/// The addresses that an object takes, or took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The first address.
    pub base: u64,
    /// The number of bytes.
    pub size: u64,
}

/// What operations need from whoever runs them.
pub trait Context {
    /// Records that breaking `rule` made poison, and why ("2147483647 + 1 overflows i32").
    /// Gives `None` if the rule is turned off: the result is then defined, with the bits that hardware would give.
    fn poison(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Option<Origin>;

    /// Reports immediate UB. `Ok` means that the run goes on regardless, with whatever result is natural.
    fn undefined(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Result<(), Stop>;

    /// Reports UB if `value` is poison or has undef bits. `role` completes "... is poison": "the divisor".
    /// On `Ok`, go on with the value's bits.
    fn require_defined(&mut self, rule: Rule, role: &str, value: &Scalar) -> Result<(), Stop>;

    /// Reports something that may be UB, but that llvet cannot be sure of.
    fn warn(&mut self, rule: Rule, why: fmt::Arguments<'_>, culprit: Option<Origin>) -> Result<(), Stop>;

    /// Ends the run at something that llvet does not model.
    fn unsupported(&mut self, what: fmt::Arguments<'_>) -> Stop;

    /// Picks one of `0..options`.
    fn choose(&mut self, choice: Choice, options: u64) -> u64;

    /// Picks one of `0..options` processors, which differ in their approximations. A whole run keeps to one.
    fn choose_processor(&mut self, options: u64) -> u64 {
        self.choose(Choice::Float, options)
    }

    /// Notes that the choices offered so far leave out some behaviours, so that no search can be exhaustive.
    fn choices_incomplete(&mut self, why: &'static str);

    /// The object that `inbounds` is judged against, if it is known. Without provenance it is the one at `address`.
    fn extent(&mut self, provenance: Option<Provenance>, address: u64) -> Option<Extent>;

    /// Lets `inttoptr` reach the object from now on.
    fn expose(&mut self, provenance: Provenance);

    /// The multiplier of scalable vectors.
    fn vscale(&self) -> u32;

    /// How the running function treats denormal floats: the `denormals` of its [`crate::decoded::FunctionContract`].
    fn denormals(&self) -> Denormals {
        Denormals::IEEE
    }

    /// The running thread's floating-point environment. `None` stands for the default one, with flags that nothing reads.
    fn float_environment(&mut self) -> Option<&mut Environment> {
        None
    }

    /// Whether the target's compiler fuses `llvm.fmuladd`, which makes that the first option.
    fn fuses_multiply_add(&self) -> bool {
        false
    }
}
