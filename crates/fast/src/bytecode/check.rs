//! Tests of the attributes and metadata that speak of one value.

use llvet_ir::{Module, Type};
use llvet_memory::{Key, Mode};
use llvet_semantics::decoded::ValueContract;
use llvet_semantics::float::Format;

use super::{Op, Reg, width_of};
use crate::backend::{ObjectTable, is_dereferenceable};

/// A test that one register keeps its attributes. A value that fails may keep them all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    /// For an argument, its place in the callee's frame.
    pub register: Reg,
    /// What the dereferenceable bytes must allow.
    pub mode: Mode,
    /// Whether null needs no such bytes.
    pub or_null: bool,
    is_float: bool,
    /// It passes if `(bits - lowest) & mask <= span`.
    pub lowest: u64,
    /// See `lowest`.
    pub span: u64,
    /// See `lowest`.
    pub mask: u64,
    /// The bits that must be clear.
    pub misalignment: u64,
    /// How many bytes it must point to.
    pub dereferenceable: u64,
}

impl Check {
    /// `None` if the contract takes more than one such test.
    pub(crate) fn new(module: &Module, ty: Type, contract: &ValueContract) -> Option<Self> {
        const NOT_FINITE: u32 = 0x207;
        let width = width_of(module, ty).filter(|&width| width <= 64)?;
        // A float is tested without its sign.
        let is_float = contract.nofpclass != 0;
        let mask = u64::MAX >> (64 - width) >> u8::from(is_float);
        let (lowest, span) = match &contract.ranges[..] {
            _ if u32::from(contract.nofpclass) & !NOT_FINITE != 0 => return None,
            _ if is_float => (0, module.types.float_kind(ty).and_then(Format::of)?.infinity() as u64 - 1),
            [] if contract.nonnull => (1, mask - 1),
            [] => (0, mask),
            // A value in the first of several ranges is allowed.
            [only] if !contract.nonnull && only.applies_to(width) => {
                let (lower, upper) = only.bounds.first().filter(|(lower, upper)| lower != upper)?;
                (lower.low_u64(), upper.low_u64().wrapping_sub(lower.low_u64()).wrapping_sub(1) & mask)
            }
            _ => return None,
        };
        Some(Self {
            register: 0,
            mode: if contract.writable { Mode::Write } else { Mode::Read },
            is_float,
            or_null: contract.dereferenceable == 0,
            lowest,
            span,
            mask,
            misalignment: contract.align_bytes() - 1,
            dereferenceable: contract.dereferenceable.max(contract.dereferenceable_or_null),
        })
    }

    /// The operation that does all of it with no table, if there is one.
    pub(crate) fn as_op(self, value: Reg) -> Option<Op> {
        let Self { lowest, span, mask, misalignment, .. } = self;
        match (self.dereferenceable, misalignment, lowest) {
            _ if self.is_float => None,
            (0, 0, 1) if span == mask - 1 => Some(Op::NonZero { value }),
            (0, 0, _) if span <= mask - lowest => Some(Op::InRange { value, lowest: lowest.try_into().ok()?, span }),
            (0, _, 0 | 1) if span == mask - lowest => {
                Some(Op::Aligned { may_be_null: lowest == 0, value, misalignment })
            }
            _ => None,
        }
    }

    /// A test of the bits alone.
    pub(crate) fn of_bits(lowest: u64, span: u64, misalignment: u64) -> Self {
        let (mode, mask) = (Mode::Read, u64::MAX);
        Self { register: 0, mode, or_null: true, is_float: false, lowest, span, mask, misalignment, dereferenceable: 0 }
    }

    /// Whether a value that has passed could fail later.
    pub(crate) fn depends_on_memory(self) -> bool {
        self.dereferenceable != 0
    }

    pub(crate) fn of_register(self, register: Reg) -> Self {
        Self { register, ..self }
    }

    /// The register is neither poison nor undef.
    #[inline(always)]
    pub(crate) fn passes(&self, objects: &mut ObjectTable, bits: u64, key: Key) -> bool {
        self.has_bits(bits)
            && (self.has_bytes_by_capability(objects, bits, key)
                || (self.or_null && bits == 0)
                || is_dereferenceable(objects, key, bits, self.dereferenceable, self.mode))
    }

    /// The same, but it fails wherever that would take a call.
    #[inline(always)]
    pub(crate) fn passes_at_once(&self, objects: &ObjectTable, bits: u64, key: Key) -> bool {
        self.has_bits(bits) && self.has_bytes_by_capability(objects, bits, key)
    }

    #[inline(always)]
    fn has_bits(&self, bits: u64) -> bool {
        bits.wrapping_sub(self.lowest) & self.mask <= self.span && bits & self.misalignment == 0
    }

    #[inline(always)]
    fn has_bytes_by_capability(&self, objects: &ObjectTable, bits: u64, key: Key) -> bool {
        self.dereferenceable == 0 || objects.observer.allow(key, bits, self.dereferenceable, self.mode)
    }
}
