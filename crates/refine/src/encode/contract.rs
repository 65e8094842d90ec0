//! Attributes and metadata as promises that do not depend on a module, and what they do to values.

use llvet_ir::{
    Access, Attachments, Attribute, AttributeKind, AttributeList, AttributeSet, CaptureComponents, Captures, Constant,
    MemoryEffects, MemoryLocation, Module, Type,
};
use llvet_semantics::Bits;

use super::floats::format_of;
use super::value::{Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::Term;

/// What is promised of one argument or result.
#[derive(Clone, PartialEq)]
pub struct Contract {
    pub no_undef: bool,
    non_null: bool,
    pub align: u64,
    dereferenceable: u64,
    dereferenceable_or_null: u64,
    /// The value is in one of the ranges of each list.
    ranges: Vec<Vec<(Bits, Bits)>>,
    no_fp_class: u32,
    /// The size and the alignment of the type.
    pub by_value: Option<(u64, u64)>,
    pub access: Access,
    pub captures: Captures,
    pub no_alias: bool,
    pub no_free: bool,
    pub is_returned: bool,
    is_writable: bool,
    pub is_dead_on_return: bool,
    pub is_dead_on_unwind: bool,
    pub initializes: Vec<(i64, i64)>,
    unmodelled: Option<AttributeKind>,
}

impl Default for Contract {
    fn default() -> Self {
        Self {
            no_undef: false,
            non_null: false,
            align: 1,
            dereferenceable: 0,
            dereferenceable_or_null: 0,
            ranges: Vec::new(),
            no_fp_class: 0,
            by_value: None,
            access: Access::ReadWrite,
            captures: Captures::ALL,
            no_alias: false,
            no_free: false,
            is_returned: false,
            is_writable: false,
            is_dead_on_return: false,
            is_dead_on_unwind: false,
            initializes: Vec::new(),
            unmodelled: None,
        }
    }
}

fn bits_of(module: &Module, constant: Constant) -> Bits {
    let width = module.types.primitive_bits(module[constant].ty).unwrap_or(1);
    Bits::from_big(width, module.int_bits(constant).unwrap_or_default())
}

fn common(a: CaptureComponents, b: CaptureComponents) -> CaptureComponents {
    CaptureComponents {
        address_is_null: a.address_is_null && b.address_is_null,
        address: a.address && b.address,
        read_provenance: a.read_provenance && b.read_provenance,
        provenance: a.provenance && b.provenance,
    }
}

impl Contract {
    fn add(&mut self, module: &Module, set: AttributeSet) {
        let measure = |ty| module.layout_of(ty).map_or((0, 1), |layout| (layout.size, layout.align.bytes()));
        for attribute in module[set].iter() {
            match (attribute, attribute.kind()) {
                (Attribute::Align(align), _) => self.align = self.align.max(align.bytes()),
                (Attribute::Dereferenceable(size), _) => self.dereferenceable = self.dereferenceable.max(*size),
                (Attribute::DereferenceableOrNull(size), _) => {
                    self.dereferenceable_or_null = self.dereferenceable_or_null.max(*size)
                }
                (Attribute::Range { lower, upper }, _) => {
                    self.ranges.push(vec![(bits_of(module, *lower), bits_of(module, *upper))])
                }
                (Attribute::NoFpClass(mask), _) => self.no_fp_class |= u32::from(*mask),
                (Attribute::Captures(new), _) => {
                    self.captures = Captures {
                        other: common(self.captures.other, new.other),
                        ret: common(self.captures.ret, new.ret),
                    };
                }
                (Attribute::Initializes(ranges), _) => self.initializes.extend(ranges),
                (Attribute::Typed(_, ty), AttributeKind::ByVal) => self.by_value = Some(measure(*ty)),
                (Attribute::Typed(_, ty), AttributeKind::Sret | AttributeKind::ByRef) => {
                    self.dereferenceable = self.dereferenceable.max(measure(*ty).0);
                }
                (_, AttributeKind::NoUndef) => self.no_undef = true,
                (_, AttributeKind::NonNull) => self.non_null = true,
                (_, AttributeKind::ReadNone) => self.access = Access::None,
                (_, AttributeKind::ReadOnly) => self.access = self.access.intersect(Access::Read),
                (_, AttributeKind::WriteOnly) => self.access = self.access.intersect(Access::Write),
                (_, AttributeKind::NoAlias) => self.no_alias = true,
                (_, AttributeKind::NoFree) => self.no_free = true,
                (_, AttributeKind::Returned) => self.is_returned = true,
                (_, AttributeKind::Writable) => self.is_writable = true,
                (Attribute::Flag(_), AttributeKind::DeadOnReturn) => self.is_dead_on_return = true,
                (_, AttributeKind::DeadOnUnwind) => self.is_dead_on_unwind = true,
                (
                    _,
                    kind @ (AttributeKind::InAlloca
                    | AttributeKind::Preallocated
                    | AttributeKind::SwiftError
                    | AttributeKind::DeadOnReturn),
                ) => {
                    self.unmodelled = Some(kind);
                }
                _ => {}
            }
        }
        self.no_undef |= self.dereferenceable > 0 || self.dereferenceable_or_null > 0 || self.by_value.is_some();
    }

    /// Adds what the metadata of a load or a call promises of its result.
    pub fn add_metadata(&mut self, module: &Module, attachments: &Attachments) {
        let find = |kind| module.attachment(attachments, kind);
        let number = |kind| find(kind).and_then(|node| node.int_operand(0)).unwrap_or(0);
        self.non_null |= find("nonnull").is_some();
        self.align = self.align.max(number("align"));
        self.no_fp_class |= number("nofpclass") as u32;
        self.dereferenceable = self.dereferenceable.max(number("dereferenceable"));
        self.dereferenceable_or_null = self.dereferenceable_or_null.max(number("dereferenceable_or_null"));
        self.no_undef |= find("noundef").is_some() || self.dereferenceable > 0 || self.dereferenceable_or_null > 0;
        self.ranges.extend(find("range").map(|node| {
            let limits: Vec<Bits> =
                node.operands.iter().filter_map(|limit| Some(bits_of(module, limit.as_constant()?))).collect();
            limits.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()
        }));
    }

    /// Whether it promises something of the pointers that are based on the argument.
    pub fn follows_pointer(&self) -> bool {
        self.access != Access::ReadWrite
            || self.captures != Captures::ALL
            || self.no_alias
            || self.no_free
            || self.is_dead_on_return
            || self.is_dead_on_unwind
            || !self.initializes.is_empty()
    }
}

/// What is promised of a call as a whole.
#[derive(Clone, Copy, PartialEq)]
pub struct Promises {
    pub memory: MemoryEffects,
    pub no_return: bool,
    pub will_return: bool,
    pub no_unwind: bool,
    pub no_free: bool,
    pub no_sync: bool,
    pub no_recurse: bool,
    pub must_progress: bool,
    pub is_speculatable: bool,
    pub no_builtin: bool,
    pub returns_twice: bool,
    /// It does not touch its caller's stack.
    pub is_tail: bool,
    /// It is seen to happen whatever its callers promise about memory.
    pub is_marker: bool,
}

impl Promises {
    /// What may be done to memory that is neither an argument's nor inaccessible. `errno` is such memory.
    pub fn other(self) -> Access {
        let [other, errno] =
            [MemoryLocation::Other, MemoryLocation::Errno].map(|location| self.memory.get(location) as usize);
        Access::ALL[other | errno]
    }
}

/// All that is promised of a function or a call.
#[derive(Clone, PartialEq)]
pub struct Contracts {
    pub function: Promises,
    pub result: Contract,
    pub params: Vec<Contract>,
}

impl Contracts {
    /// No promises.
    pub fn new(params: usize) -> Self {
        let function = Promises {
            memory: MemoryEffects::ANY,
            no_return: false,
            will_return: false,
            no_unwind: false,
            no_free: false,
            no_sync: false,
            no_recurse: false,
            must_progress: false,
            is_speculatable: false,
            no_builtin: false,
            returns_twice: false,
            is_tail: false,
            is_marker: false,
        };
        Self { function, result: Contract::default(), params: vec![Contract::default(); params] }
    }

    /// Those of something that is only seen to happen: a trap, `llvm.sideeffect` or a volatile access.
    pub fn of_marker(stem: &str) -> Self {
        let mut contracts = Self::new(2);
        contracts.params.iter_mut().for_each(|param| param.captures = Captures::NONE);
        contracts.function = Promises {
            memory: MemoryEffects::uniform(Access::None).with(MemoryLocation::Inaccessible, Access::ReadWrite),
            no_return: matches!(stem, "trap" | "ubsantrap"),
            no_unwind: true,
            no_free: true,
            no_sync: true,
            no_recurse: true,
            is_marker: true,
            ..contracts.function
        };
        contracts
    }

    pub fn add(&mut self, module: &Module, attributes: &AttributeList) {
        let (own, set) = (&mut self.function, &module[attributes.function]);
        own.memory = own.memory.intersect(set.memory());
        for (promise, kind) in [
            (&mut own.no_return, AttributeKind::NoReturn),
            (&mut own.will_return, AttributeKind::WillReturn),
            (&mut own.no_unwind, AttributeKind::NoUnwind),
            (&mut own.no_free, AttributeKind::NoFree),
            (&mut own.no_sync, AttributeKind::NoSync),
            (&mut own.no_recurse, AttributeKind::NoRecurse),
            (&mut own.must_progress, AttributeKind::MustProgress),
            (&mut own.is_speculatable, AttributeKind::Speculatable),
            (&mut own.no_builtin, AttributeKind::NoBuiltin),
            (&mut own.returns_twice, AttributeKind::ReturnsTwice),
        ] {
            *promise |= set.has(kind);
        }
        own.no_recurse |= set.has(AttributeKind::NoCallback);
        self.result.add(module, attributes.result);
        self.params.iter_mut().enumerate().for_each(|(index, param)| param.add(module, attributes.param(index)));
    }
}

impl Encoder<'_, '_> {
    /// `value` as it is once the promises about the value itself are applied. `role` names it.
    pub(super) fn enforce(
        &mut self,
        contract: &Contract,
        ty: Type,
        value: Value,
        role: &str,
    ) -> Result<Value, Unmodelled> {
        if let Some(kind) = contract.unmodelled {
            return Err(Unmodelled(format!("this `{kind}` attribute")));
        }
        let mut lanes = Value::new();
        for (mut scalar, kind) in value.into_iter().zip(kinds(self.module, ty)?) {
            for ranges in
                contract.ranges.iter().filter(|ranges| ranges.iter().all(|(low, _)| low.width() == kind.width()))
            {
                let is_within = |(low, high): &(Bits, Bits)| {
                    (scalar.bits - Term::constant(low.clone())).ult(Term::constant(high - low))
                };
                scalar = scalar.poisoned_if(!Term::any(ranges.iter().map(is_within)));
            }
            if contract.no_fp_class != 0 {
                scalar = scalar.poisoned_if(format_of(kind)?.is_in_classes(scalar.bits, contract.no_fp_class));
            }
            if kind.is_pointer() {
                let is_null = self.world.is_null(scalar).only_if(contract.non_null);
                scalar = scalar.poisoned_if(is_null | !self.world.is_aligned(scalar, contract.align));
            }
            if contract.no_undef {
                scalar = self.require_defined(scalar, role);
            }
            let needed = contract.dereferenceable.max(contract.by_value.map_or(0, |(size, _)| size));
            for (size, may_be_null) in [(needed, false), (contract.dereferenceable_or_null, true)] {
                if size > 0 && kind.is_pointer() {
                    let length = self.length(super::value::Scalar::plain(Term::number(64, size)), role);
                    let is_excused = self.world.is_null(scalar).only_if(may_be_null);
                    let is_writable = self.world.is_writable(scalar.object()) | Term::truth(!contract.is_writable);
                    let holds = self.is_dereferenceable(scalar, length) & is_writable;
                    self.undefined_if(!holds & !is_excused, &format!("{role} is not dereferenceable for {size} bytes"));
                }
            }
            lanes.push(scalar);
        }
        Ok(lanes)
    }
}
