//! Intrinsics. The pure ones are found by the interpreter's table, and the integer ones share its definitions.

use llvet_ir::verify::intrinsic_stem;
use llvet_ir::{Call, Flags, InstData};
use llvet_semantics::int::{self, IntOp};
use llvet_semantics::{Arithmetic, Hint, Intrinsic, VectorOp};

use super::contract::Contracts;
use super::operations::lane;
use super::value::{Kind, Scalar, Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::{Symbolic, Term};

/// What a lane of a pure intrinsic is computed at.
#[derive(Clone, Copy)]
pub struct Shape {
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
        contracts: Contracts,
    ) -> Result<Value, Unmodelled> {
        let unmodelled = || Unmodelled(format!("`@{name}`"));
        let stem = intrinsic_stem(name).ok_or_else(unmodelled)?;
        let is_set = |index: usize| args.get(index).is_some_and(|flag| !flag[0].bits.is_never());
        match stem {
            "assume" => self.assume(args[0][0], call)?,
            "lifetime.start" | "lifetime.end" => {
                self.mark_lifetime(args[args.len() - 1][0], stem == "lifetime.start")?
            }
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" if !is_set(3) => {
                self.transfer(stem, [args[0][0], args[1][0], args[2][0]], &contracts)?;
            }
            "trap" | "ubsantrap" | "debugtrap" | "sideeffect" => {
                return self.call_named(name, data.ty, &args, Contracts::of_marker(stem));
            }
            "threadlocal.address" => return Ok(args[0].clone()),
            "experimental.noalias.scope.decl" => {}
            _ if stem.starts_with("dbg.") => {}
            _ if stem.contains("constrained.") => return Err("constrained float intrinsics".into()),
            _ => {
                let intrinsic = Intrinsic::named(name).ok_or_else(unmodelled)?;
                if intrinsic == Intrinsic::Hint(Hint::Nothing) {
                    return Ok(Value::new());
                }
                let results = kinds(self.module, data.ty)?;
                let (&result, first) = results.first().zip(call.args.first()).ok_or_else(unmodelled)?;
                let shape = Shape { operand: Kind::of(self.module, self.type_of(*first))?, result, flags: data.flags };
                return self.pure_intrinsic(intrinsic, shape, &args, results.len())?.ok_or_else(unmodelled);
            }
        }
        Ok(Value::new())
    }

    fn pure_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        shape: Shape,
        args: &[Value],
        count: usize,
    ) -> Result<Option<Value>, Unmodelled> {
        Ok(match intrinsic {
            Intrinsic::Hint(Hint::Identity) => Some(args[0].clone()),
            Intrinsic::Vector(VectorOp::Reverse) => Some(args[0].iter().rev().copied().collect()),
            Intrinsic::Vector(VectorOp::Reduce(&combine)) => {
                let lanes = args.concat();
                let mut result = Some(lanes[0]);
                for &next in &lanes[1..] {
                    let Some(so_far) = result else { break };
                    result = self.intrinsic_lane(combine, shape, &[so_far, next])?;
                }
                result.map(|result| vec![result])
            }
            Intrinsic::WithOverflow(op) => {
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
        intrinsic: Intrinsic,
        shape: Shape,
        args: &[Scalar],
    ) -> Result<Option<Scalar>, Unmodelled> {
        let (a, width, poison) = (args[0], shape.result.width(), Term::any(args.iter().map(|arg| arg.poison)));
        let mut math = || self.math(shape.operand, shape.flags);
        Ok(Some(match intrinsic {
            Intrinsic::Int(op) => integer(op, args),
            Intrinsic::Binary(op) => self.binary(op, shape.flags, shape.operand, a, args[1])?,
            Intrinsic::Arithmetic(Arithmetic::ThreeWay(less)) => {
                let is_less = |a: Scalar, b: Scalar| int::holds(Symbolic::of(a.bits), less, &a.bits, &b.bits);
                Scalar::new(is_less(a, args[1]).ite(Term::ones(width), is_less(args[1], a).resize(width)), poison)
            }
            Intrinsic::Arithmetic(Arithmetic::PointerMask) if args[1].bits.width() == width => {
                self.behaviour.sees_addresses = true;
                Scalar { bits: a.bits - (self.world.address(a) & !args[1].bits), poison, ..a }
            }
            Intrinsic::Fabs => math().map(|math| self.change_sign(math, a, Term::truth(false)))?,
            Intrinsic::Sqrt => math().map(|math| self.sqrt(math, a))?,
            Intrinsic::FmulAdd => math().map(|math| self.multiply_add(math, [a, args[1], args[2]]))?,
            Intrinsic::Maths(op) => return math().map(|math| self.maths(math, op, args, width)),
            _ => return Ok(None),
        }))
    }

    fn assume(&mut self, condition: Scalar, call: &Call) -> Result<(), Unmodelled> {
        let holds = self.require_defined(condition, "the assumption").bits;
        self.undefined_if(!holds, "the assumption is false");
        for bundle in &call.bundles {
            let tag = self.module.symbols.text(bundle.tag);
            if tag == "ignore" || tag == "cold" {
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
            let holds = match (&*tag, first.small_value()) {
                ("noundef", _) => continue,
                ("nonnull", _) if is_pointer => !self.world.is_null(args[0]),
                ("align", Some(align)) if is_pointer && align.is_power_of_two() => {
                    self.world.is_aligned(Scalar { bits: args[0].bits - second, ..args[0] }, align)
                }
                ("dereferenceable", _) if is_pointer => first.is_zero() | self.is_dereferenceable(args[0], first),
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
