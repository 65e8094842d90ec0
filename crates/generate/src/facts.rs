//! Adds flags, attributes, metadata and assumptions that hold on every input of a unit.
//!
//! None of them changes any value in any run, so each is judged alone.

use llvet_ir::{
    Access, Align, Attribute, AttributeKind, BinaryOp, Captures, CastOp, Flags, Function, Inst, InstData, InstKind,
    IntPredicate, MdValue, MemoryEffects, Type, Value,
};
use llvet_semantics::State;
use llvet_semantics::decoded::Intrinsic;
use rustc_hash::FxHashMap;

use crate::Feature;
use crate::build::Builder;
use crate::numbers::{format_of, ones, signed, width_of};
use crate::release::each_flag;
use crate::trial::{Site, Traffic, Trial, Watcher};
use crate::unit::{ARGUMENT_ROOM, Input, Role, Routine, Unit, Wish};

/// What one parameter or instruction has been.
#[derive(Default)]
struct History {
    /// The bits of every defined scalar in it.
    samples: Vec<u128>,
    was_poison: bool,
    was_undef: bool,
}

#[derive(Default)]
struct Record {
    histories: FxHashMap<(usize, Value), History>,
    flags: FxHashMap<Site, Flags>,
}

impl Watcher for Record {
    fn value(&mut self, routine: usize, name: Value, value: &llvet_semantics::Value) {
        let history = self.histories.entry((routine, name)).or_default();
        value.for_each_scalar(&mut |scalar| match scalar.state {
            State::Poison(_) => history.was_poison = true,
            State::Undef(_) => history.was_undef = true,
            _ => history.samples.push(scalar.bits.low_u128()),
        });
    }

    fn proposed_flags(&mut self, site: Site) -> Option<&mut Flags> {
        self.flags.get_mut(&site)
    }
}

pub fn add(builder: &mut Builder, unit: &mut Unit, inputs: &[Input]) {
    let mut record = Record::default();
    let eagerness = if builder.has(Feature::Flags) { builder.random.pick(&[0, 30, 70, 100]) } else { 0 };
    for (routine, Routine { function: f, .. }) in unit.routines.iter().enumerate() {
        for inst in f.layout.insts() {
            let wanted = each_flag(builder.possible_flags(f, inst)).filter(|_| builder.random.chance(eagerness));
            record.flags.insert(Site { routine, inst }, wanted.fold(Flags::NONE, Flags::union));
        }
    }
    let mut trial = Trial::new(builder.setting(), unit);
    let runs = inputs.iter().map(|input| trial.run(input, &mut record).expect("the input was defined before"));
    let traffic: Vec<_> = runs.collect();
    let eagerness = if builder.has(Feature::Facts) { builder.random.pick(&[0, 20, 50]) } else { 0 };
    let last = unit.routines.len() - 1;
    for (index, routine) in unit.routines.iter_mut().enumerate() {
        let mut writer = Writer { builder, record: &record, routine: index, eagerness };
        writer.instructions(routine);
        writer.signature(&mut routine.function);
        if index == last {
            writer.arguments_of_main(routine, if unit.captures { None } else { Some(&traffic) });
        }
    }
}

/// Nothing may be assumed of an address, since those of a trial are made up.
fn can_follow_with_assumption(f: &Function, inst: Inst) -> bool {
    let is_address = |inst: Inst| matches!(f[inst].kind, InstKind::Cast { op: CastOp::PtrToInt, .. });
    let mut operands = f[inst].kind.operands().into_iter().filter_map(Value::as_inst);
    !f[inst].kind.is_phi() && !is_address(inst) && !operands.any(is_address)
}

/// Writes the facts about one routine.
struct Writer<'a> {
    builder: &'a mut Builder,
    record: &'a Record,
    routine: usize,
    /// How many facts in a hundred are written.
    eagerness: u32,
}

impl<'a> Writer<'a> {
    fn wants(&self) -> bool {
        self.builder.random.chance(self.eagerness)
    }

    fn history(&self, name: Value) -> Option<&'a History> {
        self.record.histories.get(&(self.routine, name)).filter(|history| !history.was_undef)
    }

    fn instructions(&mut self, routine: &mut Routine) {
        let f = &mut routine.function;
        for inst in f.layout.insts().collect::<Vec<_>>() {
            f[inst].flags |= self.record.flags[&Site { routine: self.routine, inst }];
            let (ty, history) = (f[inst].ty, self.history(inst.into()));
            if let Some(&range) = routine.ranges.get(&inst) {
                self.attach_range(&mut f[inst], range);
                continue;
            }
            let is_tail = f[inst].kind.as_call().is_some_and(|call| call.tail.is_some());
            let Some(history) = history.filter(|_| !is_tail && !f[inst].kind.is_terminator()) else { continue };
            let is_load = matches!(f[inst].kind, InstKind::Load { .. });
            if (is_load || f[inst].kind.as_call().is_some())
                && (!history.was_poison || self.builder.release.range_makes_poison())
                && let Some(range) = self.range(ty, &history.samples).filter(|_| self.wants())
            {
                self.attach_range(&mut f[inst], range);
            }
            if is_load && !history.was_poison && !self.builder.module.types.is_aggregate(ty) && self.wants() {
                self.attach(&mut f[inst], "noundef", &[]);
            }
            if !history.was_poison
                && can_follow_with_assumption(f, inst)
                && self.wants()
                && self.builder.random.chance(10)
            {
                self.assume(f, inst, &history.samples);
            }
        }
    }

    /// A half-open range around `samples`, if `ty` is made of integers and the range says something.
    fn range(&self, ty: Type, samples: &[u128]) -> Option<(u128, u128)> {
        let types = &self.builder.module.types;
        let width = types.int_width(types.scalar(ty))?;
        let bias = self.builder.random.pick(&[0, 1 << (width - 1)]);
        let biased = samples.iter().map(|bits| bits ^ bias);
        let (lower, upper) = (biased.clone().min()? ^ bias, (biased.max()? ^ bias).wrapping_add(1) & ones(width));
        (lower != upper).then_some((lower, upper))
    }

    fn bounds(&mut self, ty: Type, (lower, upper): (u128, u128)) -> [llvet_ir::Constant; 2] {
        let m = &mut self.builder.module;
        [lower, upper].map(|bits| m.int(m.types.scalar(ty), bits as i128))
    }

    fn attach(&mut self, data: &mut InstData, kind: &str, operands: &[llvet_ir::Constant]) {
        let m = &mut self.builder.module;
        let node = m.metadata.add_tuple(operands.iter().copied().map(MdValue::Constant));
        data.attachments.set(m.symbols.intern(kind), node);
    }

    fn attach_range(&mut self, data: &mut InstData, range: (u128, u128)) {
        let [lower, upper] = self.bounds(data.ty, range);
        match data.kind.as_call_mut() {
            Some(call) if self.builder.release.has_range_attribute() => {
                call.attributes.result = self.builder.module.attribute_set([Attribute::Range { lower, upper }]);
            }
            _ if self.builder.module.types.lanes(data.ty).is_none() => self.attach(data, "range", &[lower, upper]),
            _ => {}
        }
    }

    /// Assumes a bound on the result of `inst`, or the bits that never vary.
    fn assume(&mut self, f: &mut Function, inst: Inst, samples: &[u128]) {
        let ty = f[inst].ty;
        let (Some(width), Some(&first)) = (self.builder.module.types.int_width(ty), samples.first()) else { return };
        let (all, by_sign) = (samples.iter().copied(), |&bits: &u128| signed(width, bits));
        let (mut lhs, mut last) = (inst.into(), inst);
        let (predicate, bound) = match self.builder.random.below(5) {
            0 => (IntPredicate::Ule, all.max()),
            1 => (IntPredicate::Uge, all.min()),
            2 => (IntPredicate::Sle, all.max_by_key(by_sign)),
            3 => (IntPredicate::Sge, all.min_by_key(by_sign)),
            _ => {
                let steady = all.fold(ones(width), |steady, bits| steady & !(bits ^ first));
                let rhs = self.builder.number(ty, steady as i128);
                last = f.insert_after(last, InstData::new(InstKind::Binary { op: BinaryOp::And, lhs, rhs }, ty));
                lhs = last.into();
                (IntPredicate::Eq, Some(first & steady))
            }
        };
        let rhs = self.builder.number(ty, bound.unwrap_or(first) as i128);
        last = f.insert_after(last, InstData::new(InstKind::ICmp { predicate, lhs, rhs }, Type::I1));
        let call = Box::new(self.builder.assumption(last.into()));
        f.insert_after(last, InstData::new(InstKind::Call { call }, Type::VOID));
    }

    /// What holds of a parameter or result that took the values in `histories`.
    fn value_attributes(&mut self, ty: Type, histories: &[&History]) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        if ty == Type::VOID || histories.iter().any(|history| history.was_undef) {
            return attributes;
        }
        if histories.iter().all(|history| !history.was_poison) && self.wants() {
            attributes.push(Attribute::Flag(AttributeKind::NoUndef));
        }
        let samples: Vec<_> = histories.iter().flat_map(|history| history.samples.iter().copied()).collect();
        if let Some(range) =
            self.range(ty, &samples).filter(|_| self.builder.release.has_range_attribute() && self.wants())
        {
            let [lower, upper] = self.bounds(ty, range);
            attributes.push(Attribute::Range { lower, upper });
        }
        if let Some(format) =
            format_of(&self.builder.module, ty).filter(|_| self.builder.release.has_float_class_attribute())
        {
            // The two kinds of NaN go together.
            let classes = [3].into_iter().chain((2..10).map(|bit| 1 << bit));
            let absent = classes.filter(|&class| !samples.iter().any(|&bits| format.is_in_classes(bits, class)));
            let mask: u32 = absent.filter(|_| self.builder.random.chance(80)).sum();
            if mask != 0 && self.wants() {
                attributes.push(Attribute::NoFpClass(mask as u16));
            }
        }
        attributes
    }

    fn extend_param(&mut self, f: &mut Function, position: usize, attributes: Vec<Attribute>) {
        let m = &mut self.builder.module;
        let set = attributes.into_iter().fold(f.attributes.param(position), |set, it| m.with_attribute(set, it));
        f.attributes.set_param(position, set);
    }

    fn signature(&mut self, f: &mut Function) {
        let histories = &self.record.histories;
        for position in 0..f.params.len() {
            let history = histories.get(&(self.routine, Value::Param(position as u32)));
            let attributes = self.value_attributes(f.params[position].ty, history.as_slice());
            self.extend_param(f, position, attributes);
        }
        let returns = f.layout.insts().filter(|&inst| matches!(f[inst].kind, InstKind::Ret { .. }));
        let returned: Vec<_> = returns.filter_map(|inst| histories.get(&(self.routine, inst.into()))).collect();
        let attributes = self.value_attributes(f.result, &returned);
        f.attributes.result = self.builder.module.attribute_set(attributes);

        let promises =
            [AttributeKind::NoUnwind, AttributeKind::WillReturn, AttributeKind::MustProgress, AttributeKind::NoFree];
        let mut attributes: Vec<_> = promises.into_iter().filter(|_| self.wants()).map(Attribute::Flag).collect();
        if f.params.iter().all(|param| param.ty != Type::PTR)
            && f.layout.insts().all(|inst| self.is_pure(&f[inst].kind))
            && self.wants()
        {
            attributes.push(Attribute::Memory(MemoryEffects::uniform(Access::None)));
        }
        let m = &mut self.builder.module;
        f.attributes.function = attributes.into_iter().fold(f.attributes.function, |set, it| m.with_attribute(set, it));
    }

    fn is_pure(&self, kind: &InstKind) -> bool {
        match kind {
            InstKind::Load { .. } | InstKind::Store { .. } | InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. } => {
                false
            }
            InstKind::Call { call } => {
                let callee = self.builder.module.direct_callee(call);
                matches!(
                    callee.and_then(|callee| self.builder.roles.get(&callee)),
                    Some(Role::Intrinsic(Intrinsic::Pure(_)))
                )
            }
            _ => true,
        }
    }

    /// What holds because of how `main` calls the function. `traffic` is absent if pointers cannot be followed.
    fn arguments_of_main(&mut self, routine: &mut Routine, traffic: Option<&[Traffic]>) {
        for (position, &wish) in routine.wishes.iter().enumerate() {
            let ty = routine.function.params[position].ty;
            let mut facts = Vec::new();
            if let Wish::Aligned(align) = wish {
                facts.push(Attribute::Flag(AttributeKind::NonNull));
                facts.push(Attribute::Align(Align::at_least(align.into())));
                facts.push(Attribute::Dereferenceable(self.builder.random.pick(&[8, 32, ARGUMENT_ROOM]).into()));
                if let Some(runs) = traffic {
                    facts.push(Attribute::Captures(Captures::NONE));
                    if !runs.iter().any(|run| run.writes_through(position)) {
                        facts.push(Attribute::Flag(AttributeKind::ReadOnly));
                    } else if !runs.iter().any(|run| run.reads_through(position)) {
                        facts.push(Attribute::Flag(AttributeKind::WriteOnly));
                    }
                    if runs.iter().all(|run| run.is_exclusive(position)) {
                        facts.push(Attribute::Flag(AttributeKind::NoAlias));
                    }
                }
            } else if self.builder.module.types.int_width(ty).is_some() && width_of(&self.builder.module, ty) < 32 {
                facts
                    .push(Attribute::Flag(self.builder.random.pick(&[AttributeKind::ZeroExt, AttributeKind::SignExt])));
            }
            facts.retain(|_| self.wants());
            self.extend_param(&mut routine.function, position, facts);
        }
    }
}
