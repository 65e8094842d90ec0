//! The meaning of single operations, for proofs that take a function apart. Its values hold no undef, and every object
//! is an outer one.

use llvet_ir::{CastOp, Constant, Flags, Inst, InstKind, Type, TypeData};
use llvet_semantics::decoded::{Gep, GepStep, ParamContract, ValueContract};

use super::compare::Seen;
use super::control::Frame;
use super::memory::MemoryVersion;
use super::objects::{NOWHERE, OBJECT, WILD, is_object, outer_object};
use super::value::{Choose, MARKS, Provenance, Scalar, Value, kinds, pieces};
use super::{Depth, Encoder, Unmodelled, World, any_of};
use crate::solve::{Problem, Session};
use crate::term::{Role, SOURCE_ROLES, Term};
use crate::{FunctionRef, Side};

pub struct Calculator<'m> {
    world: World<'m>,
    subjects: [FunctionRef<'m>; 2],
}

impl<'m> Calculator<'m> {
    pub fn new(subjects: [FunctionRef<'m>; 2], session: Session<'_>) -> Result<Self, Unmodelled> {
        Ok(Self { world: World::new(subjects, false, session)?, subjects })
    }

    pub fn world(&self) -> &World<'m> {
        &self.world
    }

    pub fn has_values(&self, side: Side, ty: Type) -> bool {
        kinds(self.subjects[side as usize].0, ty).is_ok_and(|kinds| !kinds.is_empty())
    }

    pub fn may_hold_pointers(&self, side: Side, ty: Type) -> bool {
        let module = self.subjects[side as usize].0;
        !matches!(module[module.types.scalar(ty)], TypeData::Int(_) | TypeData::Float(_))
    }

    /// Any value of a type, or poison.
    pub fn unknown(&self, side: Side, ty: Type) -> Option<Value> {
        let kinds = kinds(self.subjects[side as usize].0, ty).ok().filter(|kinds| !kinds.is_empty())?;
        let lanes = kinds.into_iter().map(|kind| {
            let provenance =
                || Provenance { object: Term::input(OBJECT - 1).resize(OBJECT), marks: Term::input(MARKS) };
            Scalar {
                bits: Term::input(kind.width()),
                poison: Term::input(1),
                provenance: kind.is_pointer().then(provenance),
            }
        });
        Some(lanes.collect())
    }

    /// What `freeze` makes of `value`, if that is given, where it picks the bits of `any` for poison.
    pub fn frozen(&self, any: Value, value: Option<&Value>) -> Value {
        let defined = |lane: Scalar| Scalar { poison: Term::truth(false), ..lane };
        let lanes = any.into_iter().map(defined).enumerate();
        lanes.map(|(at, any)| value.map_or(any, |it| Scalar::choose(it[at].poison, &any, &defined(it[at])))).collect()
    }

    /// Makes the unknown `pointer` the start of an object. Gives it, and what that says of the object.
    pub fn start_of_object(&self, pointer: Scalar, size: u64, align: u64) -> (Scalar, Term) {
        let (world, object) = (&self.world, pointer.object());
        let start = Scalar { bits: world.word(0), poison: Term::truth(false), ..pointer };
        let is_own = !is_object(object, NOWHERE) & !world.is_global(object, |_| true);
        (start, is_own & world.size(object).equals(world.word(size)) & world.is_aligned(start, align))
    }

    /// With each pointer that was made from an integer pointing into some object, whichever lies at its address.
    pub fn tamed(&self, value: Value) -> Value {
        let lanes = value.into_iter().map(|lane| {
            let is_wild = is_object(lane.object(), WILD);
            if is_wild.is_never() {
                return lane;
            }
            let (object, marks) = (outer_object("at", &[lane.bits]), Term::ask("marks at", &[lane.bits], MARKS));
            let bits = lane.bits - self.world.base(object);
            Scalar::choose(is_wild, &Scalar { bits, provenance: Some(Provenance { object, marks }), ..lane }, &lane)
        });
        lanes.collect()
    }

    /// One member of a constant's set.
    pub fn constant(&self, side: Side, constant: Constant) -> Option<Value> {
        Some(self.world.constant(side, constant).ok()?.into_iter().map(|lane| lane.look(Role::Free)).collect())
    }

    /// What a constant global, whose contents are known, holds at `offset`.
    pub fn load_from_constant(
        &mut self,
        root: (Side, Constant),
        offset: i64,
        (side, ty): (Side, Type),
    ) -> Option<Value> {
        let start = *self.constant(root.0, root.1)?.first().filter(|start| start.bits.is_never())?;
        let (module, length) =
            (self.subjects[side as usize].0, self.world.global_of(start.object())?.contents.as_ref()?.len());
        let end = u64::try_from(offset).ok()?.checked_add(module.layout_of(ty)?.store_size)?;
        let (pointer, pieces) = (Scalar { bits: start.bits.plus(offset), ..start }, pieces(module, ty).ok()?);
        let loaded = (end <= length as u64).then(|| self.world.load(MemoryVersion::INITIAL, pointer, &pieces, 1))?;
        Some(loaded.value.into_iter().map(|lane| lane.look(Role::Free)).collect())
    }

    /// A `getelementptr` of one pointer. `operands` are that and the index of each element.
    pub fn step(&self, steps: Vec<GepStep>, flags: Flags, operands: &[Value]) -> Option<Value> {
        let mut elements = operands[1..].iter().map(|index| index[0]);
        let index = |step: &GepStep| if let GepStep::Field(_) = step { Some(operands[0][0]) } else { elements.next() };
        let indices: Value = steps.iter().map(index).collect::<Option<_>>()?;
        let gep = Gep { base: llvet_ir::Value::Param(0), flags, steps: steps.into(), in_range: None };
        let (pointer, is_vague) = self.world.step(&gep, operands[0][0], &indices).ok()?;
        is_vague.is_never().then(|| vec![pointer])
    }

    pub fn promised(&mut self, contract: &ValueContract, (side, ty): (Side, Type), value: Value) -> Option<Value> {
        let contract = ParamContract { value: contract.clone(), ..ParamContract::default() };
        Some(self.exactly(side, None, |encoder| encoder.enforce(&contract, ty, value, "it"))?.0)
    }

    /// The result of an instruction that only computes, and whether that is UB. A call's operands are its arguments.
    pub fn instruction(&mut self, (side, inst): (Side, Inst), operands: Vec<Value>) -> Option<(Value, Term)> {
        let (module, global) = self.subjects[side as usize];
        let data = &module.function(global)?[inst];
        self.exactly(side, Some(inst), |encoder| match &data.kind {
            // It has the value of `ptrtoint`, but cannot stand for that.
            InstKind::Cast { op: CastOp::PtrToAddr, .. } => Err("`ptrtoaddr`".into()),
            InstKind::Call { call } => {
                let name = module.global_name(module.direct_callee(call).ok_or("an indirect call")?);
                encoder.intrinsic(&name, data, call, operands)
            }
            _ => encoder.calculate(data, operands),
        })
    }

    /// What `work` gives and whether it has UB, unless it approximates or chooses.
    fn exactly(
        &mut self,
        side: Side,
        inst: Option<Inst>,
        work: impl FnOnce(&mut Encoder<'_, 'm>) -> Result<Value, Unmodelled>,
    ) -> Option<(Value, Term)> {
        let (subject @ (module, global), contract) = (self.subjects[side as usize], Default::default());
        self.world.doubts.clear();
        // As the source, it makes its choices with variables that can be told from inputs.
        let mut encoder = Encoder::new(&mut self.world, subject, None, &contract, Depth::default());
        encoder.frames.push(Frame::new(global, module.function(global)?, Default::default(), Vec::new(), Vec::new()));
        encoder.site.inst = inst;
        let (value, behaviour) = (work(&mut encoder).ok()?, encoder.behaviour);
        let chooses = |lane: &Scalar| (lane.bits.concat(lane.poison)).contains(SOURCE_ROLES | Role::Undef as u8);
        let is_exact = behaviour.cuts.is_empty() && self.world.doubts.is_empty() && !value.iter().any(chooses);
        is_exact.then(|| (value, any_of(&behaviour.undefined)))
    }

    /// Whether neither is poison, and they are the same.
    pub fn is_one_value(&self, a: &Value, b: &Value) -> Term {
        Term::all(a.iter().zip(b).map(|(a, b)| {
            let (x, y) = (a.based_on(), b.based_on());
            !a.poison & !b.poison & a.bits.equals(b.bits) & x.object.equals(y.object) & x.marks.equals(y.marks)
        }))
    }

    /// Whether the source's value allows the target's. If `is_strict`, even poison allows only a pointer that is based
    /// on the same as it is.
    pub fn allows(&mut self, source: &Value, target: &Value, is_strict: bool) -> Term {
        Term::all(source.iter().zip(target).map(|(&a, &b)| {
            let is_free = if is_strict { Term::truth(false) } else { a.poison | is_object(a.object(), NOWHERE) };
            let [old, new] = [a, b].map(|first| Seen { first, second: first });
            self.world.allows(Term::truth(false), old, new) & (is_free | a.based_on().marks.equals(b.based_on().marks))
        }))
    }

    /// Whether `formula` is shown to be false wherever the objects in it lie.
    pub fn is_impossible(&mut self, formula: Term, session: Session<'_>) -> bool {
        formula.is_never() || {
            let placement = self.world.place(&[formula], false);
            let problem = Problem { body: placement.facts & formula, lazy: &placement.lazy_facts, hints: &[] };
            self.world.history.check_limits().is_ok() && matches!(session.solve(problem), Ok(None))
        }
    }
}
