//! The uses of an address that no layout can change. Whatever is not listed here counts as looking at it.

use llvet_ir::{
    Align, AttributeSet, BinaryOp, Call, CastOp, Flags, Function, InstData, InstKind, IntPredicate, Module, RmwOp,
    Type, Value as Operand,
};
use llvet_machine::Inspector;
use llvet_semantics::decoded::{Assumption, Effect, Intrinsic, Masked, ParamContract, ValueContract};
use llvet_semantics::{Arithmetic, Byte, Pure, Value};

use super::objects::{Address, GlobalMap};
use super::tracker::{Lanes, Tracker, Watched, is_pointer};

/// What a harmless use makes of the addresses that it is given.
pub enum Yield {
    /// Plain data, or copies that keep their provenance.
    Ordinary,
    /// Each lane of its result is a fixed distance from the address in that lane.
    Derived(Lanes),
    /// It reads this many bytes of pointers, which is harmless only if its result holds them all, with provenance.
    Reassembled(usize),
}

/// One instruction that is running.
pub struct AddressUse<'a, 'm> {
    pub module: &'m Module,
    pub function: &'m Function,
    pub inst: &'m InstData,
    pub tracker: &'a Tracker<'m>,
    pub globals: &'a GlobalMap<'m>,
    pub state: &'a mut dyn Inspector,
}

impl AddressUse<'_, '_> {
    /// `None` if the instruction, which is about to run, might do something else in another layout.
    pub fn judge(&mut self, watch: &dyn Fn(Operand, &mut dyn Inspector) -> Watched) -> Option<Yield> {
        let inst = self.inst;
        let operands: Vec<_> = inst.kind.operands().into_iter().map(|it| watch(it, self.state)).collect();
        if !operands.iter().any(Watched::has_address) {
            return Some(Yield::Ordinary);
        }
        let are_copied = |sources: &[Watched]| sources.iter().all(|it| !it.is_derived);
        let are_data = |sources: &[Watched]| !sources.iter().any(Watched::has_address);
        let is_harmless = match inst.kind {
            InstKind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), .. } => {
                return self.add_or_subtract(op, &operands[0], &operands[1]);
            }
            // A test of alignment, as clang's checks make it.
            InstKind::Binary { op: BinaryOp::And, rhs, .. } => {
                let mask = rhs.as_constant().and_then(|mask| self.module.as_u64(mask));
                let align = mask.and_then(|mask| mask.checked_add(1)).filter(|align| align.is_power_of_two());
                align.is_some_and(|align| operands[0].addresses().all(|address| address.is_aligned(align)))
            }
            InstKind::Cast { op, value } => return self.convert(op, value, &operands[0]),
            InstKind::Gep { .. } if operands[0].is_derived && are_data(&operands[1..]) => {
                return Some(Yield::Derived(operands[0].lanes.clone()));
            }
            InstKind::Load { align, .. } => return self.read(&operands[0], inst.ty, align).map(Yield::Reassembled),
            InstKind::CmpXchg { pointer, expected, align, .. } if are_copied(&operands[1..]) => {
                let (place, ty) = (watch(pointer, self.state), self.type_of(expected));
                return self.read(&place, ty, align).map(Yield::Reassembled);
            }
            InstKind::AtomicRmw { op, pointer, value, align, .. } => {
                let (place, value) = (watch(pointer, self.state), watch(value, self.state));
                let count = self.read(&place, inst.ty, align)?;
                let is_harmless =
                    if op == RmwOp::Xchg { !value.is_derived } else { count == 0 && !value.has_address() };
                return is_harmless.then_some(Yield::Reassembled(count));
            }
            InstKind::Store { value, pointer, align, .. } => {
                let place = watch(pointer, self.state);
                !watch(value, self.state).is_derived && self.may_access(&place, self.type_of(value), align)
            }
            InstKind::ICmp { predicate, lhs, rhs } => {
                let is_null = [lhs, rhs].map(|side| self.is_null(side));
                // The low bits of an address say nothing of whether it is null, or equal to another object's.
                self.is_whole(self.type_of(lhs))
                    && inst.flags.is_empty()
                    && pairs(&operands[0].lanes, &operands[1].lanes)
                        .all(|pair| self.is_settled(predicate, pair, is_null))
            }
            InstKind::Call { ref call } | InstKind::Invoke { ref call, .. } => {
                let args: Vec<_> = call.args.iter().map(|&arg| watch(arg, self.state)).collect();
                let callee = watch(call.callee, self.state);
                are_copied(&operands) && self.is_harmless_call(call, &callee, &args)
            }
            InstKind::Ret { value: Some(value) } => {
                // What the outermost call returns becomes the exit status.
                are_copied(&operands)
                    && self.keeps_attributes(self.function.attributes.result, &operands[0])
                    && (is_pointer(self.module, self.function, value) || self.state.stack(2).len() == 2)
            }
            InstKind::Gep { .. } | InstKind::ExtractElement { .. } => are_copied(&operands) && are_data(&operands[1..]),
            InstKind::InsertElement { .. } => are_copied(&operands) && are_data(&operands[2..]),
            InstKind::Select { .. }
            | InstKind::Freeze { .. }
            | InstKind::ShuffleVector { .. }
            | InstKind::ExtractValue { .. }
            | InstKind::InsertValue { .. }
            | InstKind::IndirectBr { .. }
            | InstKind::VaArg { .. }
            | InstKind::LandingPad { .. }
            | InstKind::Resume { .. } => are_copied(&operands) && inst.flags.is_empty(),
            _ => false,
        };
        is_harmless.then_some(Yield::Ordinary)
    }

    fn type_of(&self, operand: Operand) -> Type {
        self.module.type_of(self.function, operand)
    }

    fn pointer_bits(&self) -> u32 {
        self.module.data_layout().pointer(0).bits
    }

    /// Whether a value of this type, or each of its lanes, has just the bits of an address.
    fn is_whole(&self, ty: Type) -> bool {
        let types = &self.module.types;
        let lane = types.scalar(ty);
        types.address_space(lane).is_some() || types.primitive_bits(lane) == Some(self.pointer_bits())
    }

    pub fn is_null(&mut self, operand: Operand) -> bool {
        let is_zero = |value: Value| value.parts().iter().all(|lane| lane.scalar().bits.is_zero());
        match operand.as_constant() {
            Some(constant) => self.module.is_zero(constant),
            None => self.state.local(operand).is_some_and(is_zero),
        }
    }

    fn convert(&self, op: CastOp, value: Operand, source: &Watched) -> Option<Yield> {
        if !self.is_whole(self.type_of(value)) || !self.inst.flags.is_empty() {
            return None;
        }
        match op {
            CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => Some(Yield::Derived(source.lanes.clone())),
            CastOp::BitCast | CastOp::AddrSpaceCast if !source.is_derived && self.is_whole(self.inst.ty) => {
                Some(Yield::Reassembled(source.addresses().count() * self.pointer_bits().div_ceil(8) as usize))
            }
            _ => None,
        }
    }

    /// A step from an address, or a distance within one object. Whether either wraps may depend on the layout.
    fn add_or_subtract(&mut self, op: BinaryOp, left: &Watched, right: &Watched) -> Option<Yield> {
        let (flags, is_whole) = (self.inst.flags, self.is_whole(self.inst.ty));
        let lanes = pairs(&left.lanes, &right.lanes).map(|pair| match (pair, op) {
            ([None, None], _) => Some(None),
            ([Some(left), Some(right)], BinaryOp::Sub) => {
                let is_modular = is_whole && flags.is_empty();
                let may_wrap = flags.is_empty() || (is_whole && flags == Flags::NUW);
                let is_fixed = self.globals.share_object(left, right, self.state)
                    && (is_modular || (may_wrap && left.is_in_bounds(self.state) && right.is_in_bounds(self.state)));
                is_fixed.then_some(None)
            }
            ([only, None], _) | ([None, only], BinaryOp::Add) if is_whole && flags.is_empty() => Some(only),
            _ => None,
        });
        lanes.collect::<Option<_>>().map(Yield::Derived)
    }

    /// Whether a comparison has the same result in every layout. An object may straddle the point where the sign changes.
    pub fn is_settled(&mut self, predicate: IntPredicate, pair: [Option<Address>; 2], is_null: [bool; 2]) -> bool {
        use IntPredicate::*;
        let (globals, state) = (self.globals, &mut *self.state);
        let is_equality = matches!(predicate, Eq | Ne);
        match pair {
            [None, None] => true,
            _ if matches!(predicate, Slt | Sle | Sgt | Sge) => false,
            [Some(left), Some(right)] if globals.share_object(left, right, state) => {
                is_equality || (left.is_in_bounds(state) && right.is_in_bounds(state))
            }
            [Some(left), Some(right)] => is_equality && globals.always_differ(left, right, state),
            [Some(only), None] => is_null[1] && globals.is_never_null(only, state),
            [None, Some(only)] => is_null[0] && globals.is_never_null(only, state),
        }
    }

    fn size_of(&self, ty: Type) -> u64 {
        self.module.layout_of(ty).map_or(0, |layout| layout.store_size)
    }

    /// Whether an access is as aligned as it claims in every layout, and reaches the same object.
    fn may_access(&mut self, place: &Watched, ty: Type, align: Option<Align>) -> bool {
        let (size, align) = (self.size_of(ty), align.map_or(1, Align::bytes));
        place.addresses().all(|address| {
            // Without provenance, an access reaches whichever object lies there.
            let is_contained = !place.is_derived || self.state.bytes(address.pointer, size).len() as u64 == size;
            is_contained && (address.base.is_none() || address.is_aligned(align))
        })
    }

    /// How many bytes of pointers a read of `ty` meets.
    fn read(&mut self, place: &Watched, ty: Type, align: Option<Align>) -> Option<usize> {
        if !self.may_access(place, ty, align) || self.points_to_number(place) {
            return None;
        }
        let size = self.size_of(ty);
        let bytes = place.addresses().flat_map(|address| self.state.bytes(address.pointer, size));
        Some(bytes.filter(Byte::is_of_pointer).count())
    }

    fn points_to_number(&self, place: &Watched) -> bool {
        place.addresses().filter_map(|it| self.globals.global_at(it)).any(|it| self.tracker.starts_with_number(it))
    }

    /// Whether the addresses in a value keep a promise in every layout.
    pub fn keeps(&mut self, contract: &ValueContract, lanes: &Lanes) -> bool {
        lanes.iter().flatten().all(|&address| {
            contract.ranges.is_empty()
                && contract.nofpclass == 0
                && address.is_aligned(contract.align_bytes())
                && (!contract.nonnull || self.globals.is_never_null(address, self.state))
        })
    }

    fn keeps_attributes(&mut self, set: AttributeSet, value: &Watched) -> bool {
        !value.has_address() || self.keeps(&ParamContract::of(self.module, set).value, &value.lanes)
    }

    /// A function of the module is watched in its turn. The machine itself notes what the library reads.
    fn is_harmless_call(&mut self, call: &Call, callee: &Watched, args: &[Watched]) -> bool {
        let module = self.module;
        let reached = || self.globals.global_at(callee.addresses().next()?);
        let target = module.direct_callee(call).filter(|&it| module.function(it).is_some()).or_else(reached);
        let header = target.and_then(|global| module.function(global));
        let keeps_promises = args.iter().enumerate().all(|(index, arg)| {
            self.keeps_attributes(call.attributes.param(index), arg)
                && header.is_none_or(|header| self.keeps_attributes(header.attributes.param(index), arg))
        });
        if !keeps_promises || header.is_some_and(|header| !header.is_declaration()) {
            return keeps_promises;
        }
        let is_plain = |(&arg, watched): (&Operand, &Watched)| {
            (is_pointer(module, self.function, arg) || !watched.has_address()) && !self.points_to_number(watched)
        };
        call.args.iter().zip(args).all(is_plain)
            && match target.and_then(|global| Intrinsic::of(module, global)) {
                Some(Intrinsic::Effect(effect)) => self.is_harmless_effect(effect, call, args),
                Some(Intrinsic::Pure(pure)) => pure != Pure::Arithmetic(Arithmetic::PointerMask),
                // Assembly may hand an address back as anything.
                None => target.is_some() || callee.has_address() || !args.iter().any(Watched::has_address),
            }
    }

    fn is_harmless_effect(&mut self, effect: Effect, call: &Call, args: &[Watched]) -> bool {
        match effect {
            Effect::MemCopy(_) | Effect::MemMove(_) => self.copies_whole_pointers(&args[1], call.args[2]),
            Effect::Masked(Masked::Load | Masked::ExpandLoad | Masked::Gather) => {
                self.read(&args[0], self.inst.ty, None) == Some(0)
            }
            Effect::Assume => {
                !call.bundles.iter().any(|it| matches!(Assumption::of(self.module, it), Assumption::Align { .. }))
            }
            // These lie a distance apart that only a real compiler knows.
            Effect::FrameAddress | Effect::ReturnAddress | Effect::AddressOfReturnAddress => false,
            Effect::MemSet(_) | Effect::MemSetPattern | Effect::Masked(_) => true,
            Effect::VaStart | Effect::VaCopy | Effect::VaEnd | Effect::SetJmp | Effect::LongJmp | Effect::Gc(_) => true,
            _ => effect.only_informs(),
        }
    }

    fn copies_whole_pointers(&mut self, source: &Watched, length: Operand) -> bool {
        let length = match length.as_constant() {
            Some(literal) => self.module.as_u64(literal),
            None => self.state.local(length).map(|value| value.scalar().bits.low_u64()),
        };
        let (Some(length), Some(source)) = (length, source.addresses().next()) else { return true };
        let mut byte_at = |offset| self.state.bytes(source.pointer.offset(offset), 1).pop();
        let (Some(first), Some(last)) = (byte_at(0), length.checked_sub(1).and_then(&mut byte_at)) else { return true };
        !Byte::cut_pointer([first, last], self.pointer_bits())
    }
}

/// The lanes of two operands side by side. A constant has one entry, which stands for all its lanes.
fn pairs(left: &Lanes, right: &Lanes) -> impl Iterator<Item = [Option<Address>; 2]> {
    let both = left.iter().cycle().zip(right.iter().cycle());
    both.map(|(&left, &right)| [left, right]).take(left.len().max(right.len()))
}
