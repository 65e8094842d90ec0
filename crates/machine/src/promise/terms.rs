//! What a set of parameter or result attributes promises (LangRef, "Parameter Attributes").

use llvet_ir::{AttributeKind, AttributeSet, CaptureComponents, Constant, Module, Type};
use llvet_semantics::Rule;
use smallvec::SmallVec;

use crate::Checks;
use crate::memory::Permission;

/// Promises about a value itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ValueTerms {
    pub noundef: bool,
    pub nonnull: bool,
    /// Zero if none is promised.
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// Whether the dereferenceable bytes are writable too.
    pub writable: bool,
    /// Half-open and possibly wrapping. The value must be in one of them.
    pub ranges: SmallVec<[(Constant, Constant); 1]>,
    pub no_fp_class: u16,
}

impl ValueTerms {
    /// Whether a defined value keeps them, whatever it is.
    pub fn any_defined_value_fits(&self) -> bool {
        !self.nonnull
            && self.align <= 1
            && self.dereferenceable == 0
            && self.dereferenceable_or_null == 0
            && self.ranges.is_empty()
            && self.no_fp_class == 0
    }

    pub fn needs_defined(&self) -> bool {
        self.noundef || self.dereferenceable != 0 || self.dereferenceable_or_null != 0
    }
}

/// Promises about what a call does through a pointer argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PointerTerms {
    pub noalias: bool,
    pub readonly: bool,
    pub readnone: bool,
    pub writeonly: bool,
    pub nofree: bool,
    pub dead_on_return: bool,
    pub dead_on_unwind: bool,
    /// The set whose `initializes` applies, or the empty one.
    pub initializes: AttributeSet,
    /// What a copy of the pointer may do after the call.
    pub kept: Permission,
    /// The same for a copy that is returned.
    pub returned: Permission,
    /// Whether a region must tell this argument's memory from the rest.
    pub marks_argument: bool,
}

impl PointerTerms {
    /// Both sets of promises at once.
    pub fn and(self, other: Self) -> Self {
        Self {
            noalias: self.noalias | other.noalias,
            readonly: self.readonly | other.readonly,
            readnone: self.readnone | other.readnone,
            writeonly: self.writeonly | other.writeonly,
            nofree: self.nofree | other.nofree,
            dead_on_return: self.dead_on_return | other.dead_on_return,
            dead_on_unwind: self.dead_on_unwind | other.dead_on_unwind,
            initializes: if other.initializes == AttributeSet::EMPTY { self.initializes } else { other.initializes },
            kept: self.kept.min(other.kept),
            returned: self.returned.min(other.returned),
            marks_argument: self.marks_argument | other.marks_argument,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn forbids_writing(&self) -> bool {
        self.readonly || self.readnone
    }
}

/// One set of attributes, without those whose rules are off.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    pub value: ValueTerms,
    pub pointer: PointerTerms,
    pub byval: Option<Type>,
    pub returned: bool,
    pub allocptr: bool,
}

impl Terms {
    pub fn new(module: &Module, set: AttributeSet, checks: Checks) -> Self {
        let attributes = &module[set];
        let has = |kind, rule| attributes.has(kind) && checks.has(rule);
        let size_of = |kind| Some(module.layout_of(attributes.type_of(kind)?)?.store_size);
        let typed = [AttributeKind::Sret, AttributeKind::ByRef, AttributeKind::InAlloca, AttributeKind::Preallocated];
        let dereferenceable = typed.into_iter().filter_map(size_of).chain(attributes.dereferenceable()).max();
        let if_checked = |rule, number: Option<u64>| number.filter(|_| checks.has(rule)).unwrap_or(0);
        let permission = |captured: CaptureComponents| match (captured.provenance, captured.read_provenance) {
            _ if !checks.has(Rule::Captures) => Permission::Full,
            (true, _) => Permission::Full,
            (false, true) => Permission::Read,
            (false, false) => Permission::Nothing,
        };
        let dead_on_return = has(AttributeKind::DeadOnReturn, Rule::DeadOnExit);
        Self {
            value: ValueTerms {
                noundef: has(AttributeKind::NoUndef, Rule::NoUndef),
                nonnull: has(AttributeKind::NonNull, Rule::NonNull),
                align: if_checked(Rule::Align, attributes.align().map(|align| align.bytes())),
                dereferenceable: if_checked(Rule::Dereferenceable, dereferenceable),
                dereferenceable_or_null: if_checked(Rule::Dereferenceable, attributes.dereferenceable_or_null()),
                writable: has(AttributeKind::Writable, Rule::Writable),
                ranges: attributes.range().filter(|_| checks.has(Rule::Range)).into_iter().collect(),
                no_fp_class: if checks.has(Rule::NoFpClass) { attributes.no_fp_class() } else { 0 },
            },
            pointer: PointerTerms {
                noalias: has(AttributeKind::NoAlias, Rule::NoAlias),
                readonly: has(AttributeKind::ReadOnly, Rule::ReadOnly),
                readnone: has(AttributeKind::ReadNone, Rule::ReadNone),
                writeonly: has(AttributeKind::WriteOnly, Rule::WriteOnly),
                nofree: has(AttributeKind::NoFree, Rule::NoFree),
                // A byte count narrows `dead_on_return` to a range, which is not tracked.
                dead_on_return: dead_on_return
                    && matches!(attributes.get(AttributeKind::DeadOnReturn), Some(llvet_ir::Attribute::Flag(_))),
                dead_on_unwind: has(AttributeKind::DeadOnUnwind, Rule::DeadOnExit),
                initializes: if has(AttributeKind::Initializes, Rule::Initializes) { set } else { AttributeSet::EMPTY },
                kept: permission(attributes.captures().other),
                returned: permission(attributes.captures().ret),
                marks_argument: false,
            },
            byval: attributes.type_of(AttributeKind::ByVal),
            returned: has(AttributeKind::Returned, Rule::Returned),
            allocptr: attributes.has(AttributeKind::AllocPtr),
        }
    }
}
