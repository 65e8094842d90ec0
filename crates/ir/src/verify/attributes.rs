//! The attributes of parameters and results, on functions and on calls.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use super::function_attributes::{check_against_parameters, check_function_set};
use super::types::{TypeFacts, has_ints, has_pointers, is_int, is_pointer};
use super::{BodyContext, Check, show_type};
use crate::AttributeKind as Kind;
use crate::{Attribute, AttributeList, AttributeSet, Attributes, Call, FunctionType, GlobalData, Module, Type};

/// Where a set of attributes stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Position {
    /// On a function or a call as a whole.
    Function,
    /// On its result.
    Result,
    /// On a parameter or an argument.
    Parameter,
}

/// The attributes that at most one parameter may have.
const UNIQUE: [Kind; 6] = [Kind::Nest, Kind::Returned, Kind::Sret, Kind::SwiftSelf, Kind::SwiftAsync, Kind::SwiftError];

/// Groups of which a value may have one.
pub(super) const EXCLUSIVE: &[&[Kind]] = &[
    &[Kind::ByVal, Kind::InAlloca, Kind::Preallocated, Kind::Nest, Kind::ByRef, Kind::Sret],
    &[Kind::ByVal, Kind::InAlloca, Kind::Preallocated, Kind::Nest, Kind::ByRef, Kind::InReg],
    &[Kind::ZeroExt, Kind::SignExt, Kind::NoExt],
    &[Kind::ReadNone, Kind::ReadOnly, Kind::WriteOnly],
    &[Kind::ReadNone, Kind::ReadOnly, Kind::Writable],
    &[Kind::InAlloca, Kind::ReadOnly],
    &[Kind::Sret, Kind::Returned],
];

/// The sets that have passed. Real modules repeat a few of them at every call.
#[derive(Default)]
pub(super) struct Checked {
    on_values: FxHashSet<(AttributeSet, Type, Position)>,
    on_functions: EntitySet<AttributeSet>,
}

impl Checked {
    pub fn check_function(
        &mut self,
        body: BodyContext<'_>,
        facts: &TypeFacts,
        data: &GlobalData,
        intrinsic: bool,
    ) -> Check {
        let BodyContext { module, function } = body;
        let list = &function.attributes;
        let Some(signature) = module.types.as_function(function.ty) else { return Ok(()) };
        self.check_list(module, facts, list, signature, signature.params.iter().copied())?;
        let own = &module[list.function];
        ensure!(!own.has(Kind::Builtin), AttributePosition, "`builtin` applies only to calls");
        let any_parameter = |kind| list.params.iter().any(|&set| module[set].has(kind));
        if let Some(kind) = [Kind::ImmArg, Kind::ElementType].into_iter().find(|&kind| any_parameter(kind)) {
            ensure!(intrinsic, AttributePosition, "`{kind}` applies only to intrinsics");
            ensure!(kind != Kind::ElementType, AttributePosition, "`elementtype` applies only to calls");
        }
        ensure!(!module[list.result].has(Kind::ElementType), AttributePosition, "`elementtype` applies only to calls");
        let returns_nothing = function.result == Type::VOID || !any_parameter(Kind::Sret);
        ensure!(returns_nothing, AttributeType, "a function with an `sret` parameter must return `void`");
        let is_unnamed = data.unnamed_addr == Some(crate::UnnamedAddr::Global);
        ensure!(!own.has(Kind::JumpTable) || is_unnamed, AttributeConflict, "`jumptable` needs `unnamed_addr`");
        Ok(())
    }

    pub fn check_call(
        &mut self,
        body: BodyContext<'_>,
        facts: &TypeFacts,
        call: &Call,
        signature: &FunctionType,
    ) -> Check {
        self.check_list(body.module, facts, &call.attributes, signature, call.args.iter().map(|&arg| body.ty(arg)))
    }

    fn check_list(
        &mut self,
        module: &Module,
        facts: &TypeFacts,
        list: &AttributeList,
        signature: &FunctionType,
        values: impl ExactSizeIterator<Item = Type>,
    ) -> Check {
        let count = values.len();
        let in_range = list.params.iter().skip(count).all(|&set| set == AttributeSet::EMPTY);
        ensure!(in_range, AttributePosition, "there are attributes after the last parameter");
        self.check_value(module, facts, list.result, signature.result, Position::Result)?;
        let mut seen = [false; UNIQUE.len()];
        for (index, (&set, ty)) in list.params.iter().zip(values).enumerate() {
            self.check_value(module, facts, set, ty, Position::Parameter)?;
            let attributes = &module[set];
            for (kind, seen) in UNIQUE.into_iter().zip(&mut seen).filter(|(kind, _)| attributes.has(*kind)) {
                ensure!(!std::mem::replace(seen, true), AttributeConflict, "only one parameter can be `{kind}`");
            }
            if attributes.has(Kind::Sret) {
                let is_early = index < 2 || index >= signature.params.len();
                ensure!(is_early, AttributePosition, "`sret` applies only to the first or second parameter");
            }
            if attributes.has(Kind::InAlloca) {
                let is_last = index + 1 == signature.params.len() || index + 1 == count;
                ensure!(is_last, AttributePosition, "`inalloca` applies only to the last parameter");
            }
            if attributes.has(Kind::Returned) {
                let show = |ty| show_type(module, ty);
                let (holds, result) = (is_same_value(module, ty, signature.result), signature.result);
                ensure!(
                    holds,
                    AttributeType,
                    "a `returned` parameter is {}, but the result is {}",
                    show(ty),
                    show(result)
                );
            }
        }
        if list.function != AttributeSet::EMPTY {
            if !self.on_functions.contains(list.function) {
                check_positions(&module[list.function], Position::Function)?;
                check_function_set(module, list.function)?;
                self.on_functions.insert(list.function);
            }
            check_against_parameters(module, list, signature)?;
        }
        Ok(())
    }

    #[inline]
    fn check_value(
        &mut self,
        module: &Module,
        facts: &TypeFacts,
        set: AttributeSet,
        ty: Type,
        position: Position,
    ) -> Check {
        if set == AttributeSet::EMPTY || self.on_values.contains(&(set, ty, position)) {
            return Ok(());
        }
        let attributes = &module[set];
        check_positions(attributes, position)?;
        EXCLUSIVE.iter().try_for_each(|group| check_exclusive(attributes, group))?;
        if attributes.has(Kind::ImmArg) {
            let is_alone = attributes.iter().all(|other| matches!(other.kind(), Kind::ImmArg | Kind::Range));
            ensure!(is_alone, AttributeConflict, "`immarg` goes with no other attribute but `range`");
        }
        for attribute in attributes.iter() {
            let kind = attribute.kind();
            ensure!(
                suits_type(module, kind, ty),
                AttributeType,
                "`{kind}` does not apply to {}",
                show_type(module, ty)
            );
            check_payload(module, facts, attribute, ty)?;
        }
        self.on_values.insert((set, ty, position));
        Ok(())
    }
}

/// Whether a value of one type can be returned as the other with no bit changed.
fn is_same_value(module: &Module, a: Type, b: Type) -> bool {
    let vector_bits =
        |ty| module.types.lanes(ty).and(module.layout_of(ty)).map(|layout| (layout.bits, layout.scalable));
    a == b || vector_bits(a).is_some_and(|bits| Some(bits) == vector_bits(b))
}

pub(super) fn check_exclusive(attributes: &Attributes, group: &[Kind]) -> Check {
    let mut present = group.iter().filter(|&&kind| attributes.has(kind));
    match (present.next(), present.next()) {
        (Some(first), Some(second)) => Err(fault!(AttributeConflict, "`{first}` and `{second}` contradict each other")),
        _ => Ok(()),
    }
}

pub(super) fn check_positions(attributes: &Attributes, position: Position) -> Check {
    let Some(kind) = attributes.iter().map(Attribute::kind).find(|&kind| !applies_at(kind, position)) else {
        return Ok(());
    };
    let place = match position {
        Position::Function => "a function",
        Position::Result => "a result",
        Position::Parameter => "a parameter",
    };
    Err(fault!(AttributePosition, "`{kind}` does not apply to {place}"))
}

#[rustfmt::skip]
fn applies_at(kind: Kind, position: Position) -> bool {
    match kind {
        Kind::String | Kind::AlignStack => true,
        Kind::NoFree | Kind::Preallocated => position != Position::Result,
        Kind::Align | Kind::Dereferenceable | Kind::DereferenceableOrNull | Kind::InReg | Kind::NoAlias | Kind::NoExt
        | Kind::NoFpClass | Kind::NonNull | Kind::NoUndef | Kind::Range | Kind::SignExt | Kind::ZeroExt
        | Kind::ElementType | Kind::NoFreeObj => {
            position != Position::Function
        }
        Kind::AllocAlign | Kind::AllocPtr | Kind::ByRef | Kind::ByVal | Kind::Captures | Kind::DeadOnReturn
        | Kind::DeadOnUnwind | Kind::ImmArg | Kind::InAlloca | Kind::Initializes | Kind::Nest
        | Kind::ReadNone | Kind::ReadOnly | Kind::Returned | Kind::Sret | Kind::SwiftAsync | Kind::SwiftError
        | Kind::SwiftSelf | Kind::Writable | Kind::WriteOnly => position == Position::Parameter,
        _ => position == Position::Function,
    }
}

#[rustfmt::skip]
pub(super) fn suits_type(module: &Module, kind: Kind, ty: Type) -> bool {
    match kind {
        Kind::AllocAlign | Kind::SignExt | Kind::ZeroExt => is_int(module, ty),
        Kind::Range => has_ints(module, ty),
        Kind::Align => has_pointers(module, ty),
        Kind::NoFpClass => module.takes_fast_math(ty),
        Kind::NoUndef => ty != Type::VOID,
        Kind::AllocPtr | Kind::ByRef | Kind::ByVal | Kind::Captures | Kind::DeadOnReturn | Kind::DeadOnUnwind
        | Kind::Dereferenceable | Kind::DereferenceableOrNull | Kind::ElementType | Kind::InAlloca | Kind::Initializes
        | Kind::Nest | Kind::NoAlias | Kind::NonNull | Kind::Preallocated | Kind::ReadNone | Kind::ReadOnly
        | Kind::NoFreeObj | Kind::Sret | Kind::SwiftError | Kind::Writable => is_pointer(module, ty),
        _ => true,
    }
}

fn check_payload(module: &Module, facts: &TypeFacts, attribute: &Attribute, ty: Type) -> Check {
    match *attribute {
        Attribute::Typed(kind, pointee) if kind != Kind::ElementType && kind != Kind::Sret => {
            let show = || show_type(module, pointee);
            let layout = module.layout_of(pointee);
            let size =
                layout.ok_or_else(|| fault!(AttributeType, "`{kind}` needs a type with a size, not {}", show()))?.size;
            ensure!(size < 1 << 32, AttributeType, "`{kind}` cannot pass {}, which takes 4 GiB or more", show());
            let on_stack = kind != Kind::ByVal || !facts.contents(pointee).not_local;
            ensure!(on_stack, AttributeType, "`byval` cannot copy {} to the stack", show());
        }
        Attribute::Range { lower, upper } => {
            let lane = module.types.scalar(ty);
            let fits = [lower, upper].iter().all(|&bound| module[bound].ty == lane);
            let show = |ty| show_type(module, ty);
            ensure!(fits, AttributeType, "a `range` of {} does not apply to {}", show(module[lower].ty), show(ty));
            let is_proper = lower != upper || module.is_zero(lower);
            ensure!(is_proper, AttributeValue, "the bounds of a `range` can be equal only if both are zero");
        }
        Attribute::Initializes(ref ranges) => {
            let rising = ranges.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|a, b| a < b);
            ensure!(
                rising && !ranges.is_empty(),
                AttributeValue,
                "`initializes` needs rising ranges with gaps between them"
            );
        }
        Attribute::NoFpClass(classes) => {
            ensure!((1..=0x3ff).contains(&classes), AttributeValue, "`nofpclass` needs one or more known classes");
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn applies_to_parameters(kind: Kind) -> bool {
    applies_at(kind, Position::Parameter)
}
