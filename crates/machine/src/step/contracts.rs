//! Holds a value that is passed, returned or loaded to what attributes or metadata promise of it.

use llvet_ir::{AttributeSet, Inst, InstKind, Module, Type};
use llvet_memory::{Mode, Pointer, Promise, Routine};
use llvet_report::{BrokenValue, Bytes, Fault, Hop, NotDereferenceable, Note, Problem, Remark, Role};
use llvet_semantics::decoded::ValueContract;
use llvet_semantics::{Bits, Context, Rule, Scalar, State, Stop, Value, float_class_matches};
use smallvec::SmallVec;

use crate::program::{CallSite, Callee};
use crate::state::{Cleanup, Engine, Machine};

/// What a value is to the instruction that checks it. It is named only if something is wrong.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    Argument(Routine, usize),
    Result(Routine),
    Loaded,
    /// The result of `inttoptr`.
    Converted,
}

/// A contract, with the function whose header states it; `None` if the running instruction does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stated<'a> {
    pub contract: &'a ValueContract,
    pub header: Option<Routine>,
}

fn as_signed(bits: &Bits) -> i128 {
    let spare = 128u32.saturating_sub(bits.width());
    ((bits.low_u128() << spare) as i128) >> spare
}

/// The first promise that a defined scalar of type `ty` breaks, among those that make it poison.
fn first_broken(module: &Module, contract: &ValueContract, ty: Type, bits: &Bits) -> Option<BrokenValue> {
    let low = bits.low_u64();
    if contract.nonnull && low == 0 {
        return Some(BrokenValue::Null);
    }
    if !low.is_multiple_of(contract.align_bytes()) {
        return Some(BrokenValue::Misaligned { promised: contract.align_bytes(), actual: 1 << low.trailing_zeros() });
    }
    if let Some(ranges) = contract.ranges.iter().find(|ranges| !ranges.allows(bits)) {
        let shown = |bound: &Bits| (bound.width() <= 128).then(|| as_signed(bound));
        let bounds = ranges.bounds.iter().map(|(lower, upper)| [shown(lower), shown(upper)]);
        return Some(BrokenValue::OutOfRange(as_signed(bits), bounds.collect()));
    }
    let is_excluded = contract.nofpclass != 0
        && float_class_matches(module, element_type(module, ty), bits, contract.nofpclass.into());
    is_excluded.then(|| BrokenValue::FloatClass(bits.low_u128()))
}

/// The type of the scalars in a vector or a homogeneous aggregate.
fn element_type(module: &Module, ty: Type) -> Type {
    let member = |&ty: &Type| module.types.is_aggregate(ty).then(|| module.types.member(ty, 0)).flatten();
    module.types.scalar(std::iter::successors(Some(ty), member).last().unwrap_or(ty))
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Holds the result of the running load or `inttoptr` to its metadata.
    pub fn hold_to_metadata(&mut self, inst: Inst, ty: Type, value: &mut Value) -> Result<(), Stop> {
        let outline = self.running_outline().clone();
        let Some(contract) = outline.annotations.result(inst) else { return Ok(()) };
        let is_load = matches!(self.program.function(self.thread.top().routine)[inst].kind, InstKind::Load { .. });
        let subject = if is_load { Subject::Loaded } else { Subject::Converted };
        self.hold(value, ty, &[Stated { contract, header: None }], subject)
    }

    /// Holds the arguments of a call to its attributes and its callee's. A call by the host has no site.
    pub(super) fn hold_arguments(
        &mut self,
        site: Option<CallSite<'m>>,
        callee: Routine,
        args: &mut [Value],
    ) -> Result<(), Stop> {
        let lists = self.program.attribute_lists(site, callee);
        let params = self.program.declaration(callee).map_or(&[][..], |callee| &callee.params);
        for (index, arg) in args.iter_mut().enumerate() {
            let sets = lists.map(|list| list.param(index));
            if sets != [AttributeSet::EMPTY; 2] {
                let declared = params.get(index).map_or(Type::VOID, |param| param.ty);
                let ty = site.map_or(declared, |site| site.arg_type(self.module, index));
                let [ours, theirs] = sets.map(|set| &self.program.param_contract(set).value);
                let stated =
                    [Stated { contract: theirs, header: Some(callee) }, Stated { contract: ours, header: None }];
                self.hold(arg, ty, &stated, Subject::Argument(callee, index))?;
            }
            if self.program.callee(callee).has_frame() {
                self.follow(arg, Hop::Passed);
            }
        }
        Ok(())
    }

    /// Holds the result of the running call to its attributes and metadata. A definition has been held to its own
    /// attributes as it returned, so only a declaration's are added.
    pub fn hold_result(&mut self, site: CallSite<'m>, callee: Routine, value: &mut Value) -> Result<(), Stop> {
        let outline = self.running_outline().clone();
        let lists = self.program.attribute_lists(Some(site), callee);
        let [ours, theirs] = lists.map(|list| &self.program.param_contract(list.result).value);
        let mut stated = SmallVec::<[_; 3]>::new();
        if !matches!(self.program.callee(callee), Callee::Defined) {
            stated.push(Stated { contract: theirs, header: Some(callee) });
        }
        stated.extend(outline.annotations.result(site.inst).map(|contract| Stated { contract, header: None }));
        stated.push(Stated { contract: ours, header: None });
        self.hold(value, site.result(), &stated, Subject::Result(callee))?;
        self.check_allocation_size(site, callee, value)?;
        if self.program.has_nofreeobj_result(site) {
            self.forbid_freeing(value, Problem::NoFreeResult);
        }
        self.track_noalias_result(site, callee, value)
    }

    /// Follows what is based on a `noalias` result, for as long as the caller runs.
    fn track_noalias_result(&mut self, site: CallSite<'m>, callee: Routine, value: &mut Value) -> Result<(), Stop> {
        let Value::Scalar(scalar) = value else { return Ok(()) };
        let result = Pointer::of(scalar);
        if result.provenance.is_none() || !self.program.has_noalias_result(site) {
            return Ok(());
        }
        let (depth, call) = (self.thread.depth(), self.point());
        if self.program.trusts_fresh_result(site) && self.memory.receive_new_block(result, depth, call) {
            return Ok(());
        }
        let promise = Promise { call, callee, argument: None };
        let key = self.memory.noalias_result(depth, result, promise);
        let key = key.map_err(|limit| self.end_at_limit(limit))?;
        scalar.state = key.provenance().map_or(State::Defined, State::Pointer);
        self.thread.top_mut().needs(Cleanup::Everything);
        Ok(())
    }

    /// Turns into poison what breaks a contract, and reports what is UB. The first of `stated` is the first to be blamed.
    pub(super) fn hold(
        &mut self,
        value: &mut Value,
        ty: Type,
        stated: &[Stated<'_>],
        subject: Subject,
    ) -> Result<(), Stop> {
        match value {
            Value::Scalar(scalar) => self.hold_scalar(scalar, ty, stated, subject),
            Value::List(parts) => parts.iter_mut().try_for_each(|part| self.hold(part, ty, stated, subject)),
        }
    }

    fn hold_scalar(
        &mut self,
        scalar: &mut Scalar,
        ty: Type,
        stated: &[Stated<'_>],
        subject: Subject,
    ) -> Result<(), Stop> {
        let must_be_defined = stated.iter().find(|stated| stated.contract.requires_defined());
        if scalar.origin().is_some() {
            // An undef value might keep the contract or not. Leaving it undef claims less than poison would.
            let Some(&Stated { header, .. }) = must_be_defined else { return Ok(()) };
            if self.excuses_undefined(scalar) {
                return Ok(());
            }
            let remarks = self.stated_remark(header, Note::DefinedPromised);
            return self.undefined_use(Rule::NoUndef, self.role_of(subject), scalar, remarks);
        }
        for &Stated { contract, header } in stated.iter().filter(|stated| !stated.contract.allows_any_defined_value()) {
            match first_broken(self.module, contract, ty, &scalar.bits) {
                Some(broken) if must_be_defined.is_some() => {
                    let remarks = self.stated_remark(header, Note::Promised(broken.rule().name()));
                    let fault = Fault::Value(self.role_of(subject), broken);
                    return self.breach_by_value(scalar, contract.dereferenceable, fault, remarks);
                }
                Some(broken) => {
                    self.make_poison(scalar, subject, &broken, header);
                    return Ok(());
                }
                None => {}
            }
            let pointer = Pointer::of(scalar);
            let length =
                contract.dereferenceable.max(if pointer.is_null() { 0 } else { contract.dereferenceable_or_null });
            let mode = if contract.writable { Mode::Write } else { Mode::Read };
            if let Some((why, object_remarks)) = self.not_dereferenceable(pointer, length, mode)? {
                let fault = Fault::NotDereferenceable(self.role_of(subject), Bytes(length), why);
                let promised = Note::Promised(fault.rule().map_or("dereferenceable", Rule::name));
                let remarks = [self.stated_remark(header, promised), object_remarks].concat();
                return self.breach_by_value(scalar, length, fault, remarks);
            }
        }
        Ok(())
    }

    #[cold]
    fn make_poison(&mut self, scalar: &mut Scalar, subject: Subject, broken: &BrokenValue, header: Option<Routine>) {
        let role = self.role_of(subject);
        let line = header.map(|header| format!(" (promised at line {})", self.module[header.global()].location.line));
        if let Some(origin) = self.poison(broken.rule(), format_args!("{role} {broken}{}", line.unwrap_or_default())) {
            scalar.state = State::Poison(origin);
        }
    }

    /// Why `length` bytes at `pointer` could not be accessed in this way, with remarks on their object.
    pub(super) fn not_dereferenceable(
        &mut self,
        pointer: Pointer,
        length: u64,
        mode: Mode,
    ) -> Result<Option<(NotDereferenceable, Vec<Remark>)>, Stop> {
        if length == 0 {
            return Ok(None);
        }
        let Err(why) = self.memory.check_dereferenceable(pointer, length, mode) else { return Ok(None) };
        if pointer.provenance.is_none() && self.memory.object_of(pointer).is_none() && self.null_may_be_valid() {
            return Err(
                self.unsupported(format_args!("memory at address {:#x}, outside every object", pointer.address))
            );
        }
        let (place, remarks) = self.describe_pointer(pointer);
        Ok(Some((why(place), remarks)))
    }

    fn stated_remark(&self, header: Option<Routine>, note: Note) -> Vec<Remark> {
        Vec::from_iter(header.map(|header| self.header_remark(header, note)))
    }

    fn role_of(&self, subject: Subject) -> Role {
        match subject {
            Subject::Argument(callee, index) => Role::Argument(self.program.name_of(callee), index),
            Subject::Result(callee) => Role::Result(self.program.name_of(callee)),
            Subject::Loaded => Role::Loaded,
            Subject::Converted => Role::Operand("the pointer".to_owned()),
        }
    }
}
