//! Intrinsics. The integer ones share the interpreter's definitions.

use llvet_ir::{Access, Call, Flags, InstData, MemoryLocation, Type};
use llvet_semantics::decoded::{Assumption, BulkForm, Effect, FunctionContract, Intrinsic};
use llvet_semantics::int::{self, IntOp};
use llvet_semantics::{Arithmetic, Hint, Pure, VectorOp};

use super::access::Transfer;
use super::markers::inert;
use super::objects::{WILD, is_object};
use super::operations::lane;
use super::value::{Kind, Scalar, Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::{Symbolic, Term};

/// What a lane of a pure intrinsic is computed at.
#[derive(Clone, Copy)]
pub struct LaneTypes {
    pub operand: Kind,
    pub result: Kind,
    pub flags: Flags,
}

impl Encoder<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        data: &InstData,
        call: &Call,
        args: Vec<Value>,
    ) -> Result<Value, Unmodelled> {
        let unmodelled = || Unmodelled(format!("`@{name}`"));
        let pure = match Intrinsic::named(name).ok_or_else(unmodelled)? {
            Intrinsic::Effect(Effect::VaStart | Effect::VaCopy | Effect::VaEnd) => return self.variadic(name, data),
            Intrinsic::Effect(effect) => return self.effect(effect, name, call, args),
            Intrinsic::Pure(Pure::Constrained(_) | Pure::ConstrainedCompare { .. }) => {
                return Err("constrained float intrinsics".into());
            }
            Intrinsic::Pure(pure) => pure,
        };
        if pure == Pure::Hint(Hint::Identity) {
            // `llvm.arithmetic.fence` is a float operation that allows no rewrite.
            self.note_rewrites_of_call(data);
        }
        let results = kinds(self.module, data.ty)?;
        let (&result, first) = results.first().zip(call.args.first()).ok_or_else(unmodelled)?;
        let shape = LaneTypes { operand: Kind::of(self.module, self.type_of(*first))?, result, flags: data.flags };
        self.pure_intrinsic(pure, shape, &args, results.len())?.ok_or_else(unmodelled)
    }

    fn effect(&mut self, effect: Effect, name: &str, call: &Call, args: Vec<Value>) -> Result<Value, Unmodelled> {
        match effect {
            Effect::MemCopy(form) | Effect::MemMove(form) | Effect::MemSet(form) => {
                let transfer = match effect {
                    Effect::MemCopy(_) => Transfer::Copy,
                    Effect::MemMove(_) => Transfer::Move,
                    _ => Transfer::Fill,
                };
                if form == BulkForm::ElementAtomic {
                    self.transfer_elements(transfer, [0, 1, 2, 3].map(|index| args[index][0]));
                    return Ok(Value::new());
                }
                self.transfer(transfer, [args[0][0], args[1][0], args[2][0]]);
                if form.is_volatile(self.module, call) {
                    // What it reads may be anything, so it is also a call that may write its destination.
                    let memory = inert().memory.with(MemoryLocation::Argument, Access::ReadWrite);
                    self.doubt_if(Term::truth(true), "what a volatile copy reads");
                    self.mark(name, Type::VOID, &args, FunctionContract { memory, ..inert() })?;
                }
            }
            Effect::Assume => self.assume(args[0][0], call)?,
            Effect::LifetimeStart | Effect::LifetimeEnd => {
                self.mark_lifetime(args[args.len() - 1][0], effect == Effect::LifetimeStart)?
            }
            Effect::Trap | Effect::DebugTrap | Effect::SideEffect => {
                let (noreturn, willreturn) = (effect == Effect::Trap, effect == Effect::SideEffect);
                return self.mark(name, Type::VOID, &args, FunctionContract { noreturn, willreturn, ..inert() });
            }
            Effect::ThreadLocalAddress => return Ok(args[0].clone()),
            Effect::ScopeDeclaration | Effect::Nothing => {}
            _ => return Err(Unmodelled(format!("`@{name}`"))),
        }
        Ok(Value::new())
    }

    fn pure_intrinsic(
        &mut self,
        intrinsic: Pure,
        shape: LaneTypes,
        args: &[Value],
        count: usize,
    ) -> Result<Option<Value>, Unmodelled> {
        Ok(match intrinsic {
            Pure::Hint(Hint::Identity) => Some(args[0].clone()),
            Pure::Hint(Hint::UnknownSize)
                if shape.result.width() == self.world.width && !self.world.has_other_spaces =>
            {
                Some(vec![self.object_size(args[0][0], args[1][0].bits, args[2][0].bits)])
            }
            Pure::Vector(VectorOp::Reverse) => Some(args[0].iter().rev().copied().collect()),
            Pure::Vector(VectorOp::Reduce(&combine)) => {
                let lanes = args.concat();
                let mut result = Some(lanes[0]);
                for &next in &lanes[1..] {
                    let Some(so_far) = result else { break };
                    result = self.intrinsic_lane(combine, shape, &[so_far, next])?;
                }
                result.map(|result| vec![result])
            }
            Pure::WithOverflow(op) => {
                let lanes = args[0].iter().zip(&args[1]).map(|(a, b)| {
                    let (bits, overflows) = int::with_overflow(Symbolic::of(a.bits), op, a.bits, b.bits);
                    (Scalar::new(bits, a.poison | b.poison), Scalar::new(overflows, a.poison | b.poison))
                });
                let (results, flags): (Value, Value) = lanes.unzip();
                Some([results, flags].concat())
            }
            _ if args.iter().any(|arg| arg.len() != 1 && arg.len() != count) => None,
            _ => (0..count)
                .map(|index| {
                    self.intrinsic_lane(intrinsic, shape, &args.iter().map(|arg| lane(arg, index)).collect::<Value>())
                })
                .collect::<Result<_, _>>()?,
        })
    }

    /// One lane of an intrinsic that works lane by lane. `None` if it is not modelled.
    pub(super) fn intrinsic_lane(
        &mut self,
        intrinsic: Pure,
        shape: LaneTypes,
        args: &[Scalar],
    ) -> Result<Option<Scalar>, Unmodelled> {
        let (a, width, poison) = (args[0], shape.result.width(), Term::any(args.iter().map(|arg| arg.poison)));
        let mut math = || self.math(shape.operand, shape.flags);
        Ok(Some(match intrinsic {
            Pure::Int(op) => integer(op, args),
            Pure::Binary(op) => self.binary(op, shape.flags, shape.operand, a, args[1])?,
            Pure::Arithmetic(Arithmetic::ThreeWay(less)) => {
                let is_less = |a: Scalar, b: Scalar| int::holds(Symbolic::of(a.bits), less, &a.bits, &b.bits);
                Scalar::new(is_less(a, args[1]).ite(Term::ones(width), is_less(args[1], a).resize(width)), poison)
            }
            Pure::Arithmetic(Arithmetic::PointerMask) if args[1].bits.width() == width => {
                self.behaviour.sees_addresses = true;
                Scalar { bits: a.bits - (self.world.address(a) & !args[1].bits), poison, ..a }
            }
            Pure::Fabs => math().map(|math| self.change_sign(math, a, Term::truth(false)))?,
            Pure::Sqrt => math().map(|math| self.sqrt(math, a))?,
            Pure::FmulAdd => math().map(|math| self.multiply_add(math, [a, args[1], args[2]]))?,
            Pure::Maths(op) => return math().map(|math| self.maths(math, op, args, width)),
            _ => return Ok(None),
        }))
    }

    /// `llvm.objectsize`, which may give any lower or any upper bound of the bytes from `pointer` on.
    fn object_size(&mut self, pointer: Scalar, is_lower: Term, null_is_unknown: Term) -> Scalar {
        self.cut_if(is_object(pointer.object(), WILD), "the size of an object that is reached from an integer");
        self.doubt_if(pointer.is_indefinite(), "the size of the object of poison or undef");
        let (size, none) = (self.world.size(pointer.object()), self.world.word(0));
        let is_unknown = null_is_unknown & !is_lower & self.world.is_null(pointer);
        let exact = is_unknown.ite(!none, pointer.bits.ule(size).ite(size - pointer.bits, none));
        let any = self.choice(self.world.width, "objectsize");
        Scalar::new((any.ult(exact) ^ is_lower).ite(exact, any), pointer.poison)
    }

    fn assume(&mut self, condition: Scalar, call: &Call) -> Result<(), Unmodelled> {
        let holds = self.require_defined(condition, "the assumption").bits;
        self.undefined_if(!holds, "the assumption is false");
        for bundle in &call.bundles {
            let tag = self.module.symbols.text(bundle.tag);
            let assumption = Assumption::of(self.module, bundle);
            if assumption == Assumption::Nothing {
                continue;
            }
            let mut args = Value::new();
            for &arg in &bundle.args {
                let value = self.operand(arg)?;
                args.extend(
                    value.into_iter().map(|scalar| self.require_defined(scalar, "the subject of an assumption")),
                );
            }
            let word = |index: usize| {
                args.get(index).map_or(Term::zero(self.world.width), |arg| arg.bits.resize(self.world.width))
            };
            let (is_pointer, first, second) =
                (args.first().is_some_and(|arg| arg.provenance.is_some()), word(1), word(2));
            let holds = match (assumption, first.small_value()) {
                (Assumption::NoUndef, _) => continue,
                (Assumption::NonNull { .. }, _) if is_pointer => !self.world.is_null(args[0]),
                (Assumption::Align { .. }, Some(align)) if is_pointer && align.is_power_of_two() => {
                    self.world.is_aligned(Scalar { bits: args[0].bits - second, ..args[0] }, align)
                }
                (Assumption::Dereferenceable { .. }, _) if is_pointer => {
                    first.is_zero() | self.is_dereferenceable(args[0], first)
                }
                _ => return Err(Unmodelled(format!("this \"{tag}\" assumption"))),
            };
            self.undefined_if(!holds, &format!("the \"{tag}\" assumption is false"));
        }
        Ok(())
    }
}

pub fn integer(op: IntOp, args: &[Scalar]) -> Scalar {
    let domain = Symbolic::of(args[0].bits);
    let operand = |index: usize| args.get(index).map_or(Term::zero(domain.0), |arg| arg.bits.resize(domain.0));
    let outcome = int::intrinsic(domain, op, std::array::from_fn(operand));
    Scalar::new(outcome.value, Term::any(args.iter().map(|arg| arg.poison)) | outcome.poison)
}
