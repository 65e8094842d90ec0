//! What is promised of one argument or result (LangRef, "Parameter Attributes").
//!
//! These hold no entity of a module, so contracts from two modules can be compared and combined.

use std::ops::Range;

use llvet_ir::{Access, Align, AttributeKind, CaptureComponents, Captures, Constant, Module};

use crate::Bits;

/// The integers that one `range` attribute or `!range` node allows: those in any of some half-open ranges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranges {
    /// The lower and upper bound of each. A range may wrap, and is empty if they are equal.
    pub bounds: Vec<(Bits, Bits)>,
}

impl Ranges {
    pub(super) fn new(module: &Module, bounds: impl IntoIterator<Item = (Constant, Constant)>) -> Self {
        let bits = |bound: Constant| {
            let width = module.types.primitive_bits(module[bound].ty).unwrap_or(1);
            Bits::from_big(width, module.int_bits(bound).unwrap_or_default())
        };
        Self { bounds: bounds.into_iter().map(|(lower, upper)| (bits(lower), bits(upper))).collect() }
    }

    /// Whether they speak of integers of this width. A call at another type than its callee's may pass others.
    pub fn applies_to(&self, width: u32) -> bool {
        self.bounds.iter().all(|(lower, _)| lower.width() == width)
    }

    /// Whether `value` is allowed, as it is when they do not apply to it.
    pub fn allows(&self, value: &Bits) -> bool {
        let holds = |(lower, upper): &(Bits, Bits)| (value - lower).cmp_unsigned(&(upper - lower)).is_lt();
        !self.applies_to(value.width()) || self.bounds.iter().any(holds)
    }
}

/// Promises about a value itself, from attributes or from the metadata of the instruction that gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValueContract {
    /// `noundef`, as written; see [`Self::requires_defined`].
    pub noundef: bool,
    /// `nonnull`
    pub nonnull: bool,
    /// `align`
    pub align: Option<Align>,
    /// `dereferenceable`, or the size that `sret`, `byref`, `inalloca` or `preallocated` implies. Zero promises nothing.
    pub dereferenceable: u64,
    /// `dereferenceable_or_null`
    pub dereferenceable_or_null: u64,
    /// Whether the dereferenceable bytes are writable too.
    pub writable: bool,
    /// Each of these must allow the value.
    pub ranges: Vec<Ranges>,
    /// The classes that `nofpclass` excludes, with the bits of `llvm.is.fpclass`.
    pub nofpclass: u16,
}

impl ValueContract {
    /// Whether it promises nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether poison or undef breaks it at once. Being dereferenceable implies `noundef`.
    pub fn requires_defined(&self) -> bool {
        self.noundef || self.dereferenceable != 0 || self.dereferenceable_or_null != 0
    }

    /// Whether every defined value keeps it.
    pub fn allows_any_defined_value(&self) -> bool {
        !self.nonnull
            && self.align_bytes() == 1
            && self.dereferenceable == 0
            && self.dereferenceable_or_null == 0
            && self.ranges.is_empty()
            && self.nofpclass == 0
    }

    /// The alignment that is promised, which is 1 without `align`.
    pub fn align_bytes(&self) -> u64 {
        self.align.map_or(1, Align::bytes)
    }

    /// Adds the promises of `other`.
    pub fn add(&mut self, other: &Self) {
        self.noundef |= other.noundef;
        self.nonnull |= other.nonnull;
        self.align = self.align.max(other.align);
        self.dereferenceable = self.dereferenceable.max(other.dereferenceable);
        self.dereferenceable_or_null = self.dereferenceable_or_null.max(other.dereferenceable_or_null);
        self.writable |= other.writable;
        add_new(&mut self.ranges, &other.ranges);
        self.nofpclass |= other.nofpclass;
    }
}

fn add_new<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

/// The bytes that `dead_on_return` speaks of. A later one in the order says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeadBytes {
    /// This many from the pointer on.
    First(u64),
    /// All that are written through the pointer.
    All,
}

/// Promises about what a call does through a pointer argument, and through the pointers that are based on it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub struct PointerContract {
    /// On a result, this says that it points to a new object.
    pub noalias: bool,
    pub readnone: bool,
    pub readonly: bool,
    pub writeonly: bool,
    pub nofree: bool,
    /// The object is not freed by any pointer: during the call or, on a result, ever after. It implies `nofree`.
    pub nofreeobj: bool,
    pub captures: Captures,
    /// Offsets from the pointer. The ranges of a call and of its callee may overlap.
    pub initializes: Vec<Range<i64>>,
    /// These bytes are dead on unwinding too.
    pub dead_on_return: Option<DeadBytes>,
    pub dead_on_unwind: bool,
}

impl Default for PointerContract {
    fn default() -> Self {
        Self {
            noalias: false,
            readnone: false,
            readonly: false,
            writeonly: false,
            nofree: false,
            nofreeobj: false,
            captures: Captures::ALL,
            initializes: Vec::new(),
            dead_on_return: None,
            dead_on_unwind: false,
        }
    }
}

impl PointerContract {
    /// Whether it promises nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What `readnone`, `readonly` and `writeonly` leave allowed.
    pub fn access(&self) -> Access {
        match (self.readnone || self.writeonly, self.readnone || self.readonly) {
            (true, true) => Access::None,
            (true, false) => Access::Write,
            (false, true) => Access::Read,
            (false, false) => Access::ReadWrite,
        }
    }

    /// Adds the promises of `other`.
    pub fn add(&mut self, other: &Self) {
        self.noalias |= other.noalias;
        self.readnone |= other.readnone;
        self.readonly |= other.readonly;
        self.writeonly |= other.writeonly;
        self.nofree |= other.nofree;
        self.nofreeobj |= other.nofreeobj;
        self.captures.other = captured_by_both(self.captures.other, other.captures.other);
        self.captures.ret = captured_by_both(self.captures.ret, other.captures.ret);
        add_new(&mut self.initializes, &other.initializes);
        self.dead_on_return = self.dead_on_return.max(other.dead_on_return);
        self.dead_on_unwind |= other.dead_on_unwind;
    }
}

fn captured_by_both(a: CaptureComponents, b: CaptureComponents) -> CaptureComponents {
    CaptureComponents {
        address_is_null: a.address_is_null && b.address_is_null,
        address: a.address && b.address,
        read_provenance: a.read_provenance && b.read_provenance,
        provenance: a.provenance && b.provenance,
    }
}

/// The type that `byval` copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByVal {
    /// Its allocation size.
    pub size: u64,
    /// Its ABI alignment. The copy's is [`ParamContract::byval_align`].
    pub type_align: Align,
}

/// All that is promised of one argument or result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParamContract {
    /// Of the value.
    pub value: ValueContract,
    /// Of what is done through it.
    pub pointer: PointerContract,
    /// The callee gets a copy of what it points to.
    pub byval: Option<ByVal>,
    /// The call's result is this argument.
    pub returned: bool,
    /// It is the block that an allocator frees or resizes.
    pub allocptr: bool,
    /// It is the alignment of the block that an allocator returns.
    pub allocalign: bool,
    /// `inalloca`, `preallocated` or `swifterror`, which tie the argument to a special kind of stack slot.
    pub special_slot: Option<AttributeKind>,
}

impl ParamContract {
    /// The alignment of the copy that `byval` makes: the argument's `align`, or else its type's.
    pub fn byval_align(&self) -> Option<Align> {
        self.byval.map(|byval| self.value.align.unwrap_or(byval.type_align))
    }

    /// Adds the promises of `other`. Where both have `byval`, this one's type stays.
    pub fn add(&mut self, other: &Self) {
        self.value.add(&other.value);
        self.pointer.add(&other.pointer);
        self.byval = self.byval.or(other.byval);
        self.returned |= other.returned;
        self.allocptr |= other.allocptr;
        self.allocalign |= other.allocalign;
        self.special_slot = self.special_slot.or(other.special_slot);
    }
}
