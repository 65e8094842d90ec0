//! Writes out, as plain instructions, the simple intrinsics that a release lacks and compilers often emit.

use crate::{
    BinaryOp, CastOp, ConstantKind, Flags, FloatKind, Function, Inst, InstData, InstKind, IntPredicate, Module, Symbol,
    Type, Value,
};

/// Replaces the call `inst` of `llvm.{base}`. Gives `None`, and changes nothing, if there is no such form of it.
pub(super) fn expand(module: &mut Module, function: &mut Function, inst: Inst, base: &str) -> Option<()> {
    let (args, ty) = (function[inst].kind.as_call()?.args.clone(), function[inst].ty);
    let mut expansion = Expansion { module, function, inst };
    let last = match base {
        "threadlocal.address" | "expect.with.probability" => InstKind::Cast { op: CastOp::BitCast, value: args[0] },
        "smax" => expansion.choose(IntPredicate::Sgt, args[0], args[1]),
        "smin" => expansion.choose(IntPredicate::Slt, args[0], args[1]),
        "umax" => expansion.choose(IntPredicate::Ugt, args[0], args[1]),
        "umin" => expansion.choose(IntPredicate::Ult, args[0], args[1]),
        "abs" => expansion.absolute(args[0], ty),
        "scmp" => expansion.three_way([IntPredicate::Sgt, IntPredicate::Slt], args[0], args[1], ty),
        "ucmp" => expansion.three_way([IntPredicate::Ugt, IntPredicate::Ult], args[0], args[1], ty),
        "is.fpclass" => expansion.classify(args[0], args[1], ty)?,
        _ => return None,
    };
    let data = &mut function[inst];
    (data.kind, data.flags) = (last, Flags::NONE);
    data.attachments.0.retain(|entry| entry.0 == Symbol::DBG);
    Some(())
}

/// Adds instructions before a call. Each method that gives an [`InstKind`] gives what the call itself becomes.
struct Expansion<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    inst: Inst,
}

impl Expansion<'_> {
    fn add(&mut self, kind: InstKind, ty: Type) -> Value {
        let mut data = InstData::new(kind, ty);
        data.location = self.function[self.inst].location;
        data.attachments.0.extend(self.function[self.inst].attachments.iter().filter(|entry| entry.0 == Symbol::DBG));
        self.function.insert_before(self.inst, data).into()
    }

    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    /// An integer, or a vector with it in every lane.
    fn number(&mut self, ty: Type, value: u128) -> Value {
        let lane = self.module.int(self.module.types.scalar(ty), value as i128);
        let is_vector = self.module.types.lanes(ty).is_some();
        if is_vector { self.module.constants.intern(ty, ConstantKind::Splat(lane)) } else { lane }.into()
    }

    /// The intrinsic reads its operand once. An undef that is read twice could differ each time.
    fn frozen(&mut self, value: Value) -> Value {
        let is_number = value.as_constant().is_some_and(|it| matches!(self.module[it].kind, ConstantKind::Int(_)));
        if is_number { value } else { self.add(InstKind::Freeze { value }, self.type_of(value)) }
    }

    fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.add(InstKind::Binary { op, lhs, rhs }, self.type_of(lhs))
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = self.module.types.with_shape_of(self.module.type_of(self.function, lhs), Type::I1);
        self.add(InstKind::ICmp { predicate, lhs, rhs }, ty)
    }

    fn choose(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> InstKind {
        let (if_true, if_false) = (self.frozen(lhs), self.frozen(rhs));
        InstKind::Select { condition: self.compare(predicate, if_true, if_false), if_true, if_false }
    }

    fn absolute(&mut self, value: Value, ty: Type) -> InstKind {
        let (value, zero) = (self.frozen(value), self.module.zero(ty).into());
        let condition = self.compare(IntPredicate::Slt, value, zero);
        InstKind::Select { condition, if_true: self.binary(BinaryOp::Sub, zero, value), if_false: value }
    }

    fn three_way(&mut self, predicates: [IntPredicate; 2], lhs: Value, rhs: Value, ty: Type) -> InstKind {
        let (lhs, rhs) = (self.frozen(lhs), self.frozen(rhs));
        let [greater, less] = predicates.map(|predicate| {
            let value = self.compare(predicate, lhs, rhs);
            self.add(InstKind::Cast { op: CastOp::ZExt, value }, ty)
        });
        InstKind::Binary { op: BinaryOp::Sub, lhs: greater, rhs: less }
    }

    /// Each class of an IEEE format is one range of its bits, or for a NaN, of the bits without the sign.
    fn classify(&mut self, value: Value, mask: Value, ty: Type) -> Option<InstKind> {
        let mask = self.module.as_u64(mask.as_constant()?)?;
        let float = self.type_of(value);
        let format = self.module.types.float_kind(self.module.types.scalar(float))?;
        let fraction_bits = match format {
            FloatKind::Half => 10,
            FloatKind::BFloat => 7,
            FloatKind::Float => 23,
            FloatKind::Double => 52,
            FloatKind::Fp128 => 112,
            FloatKind::X86Fp80 | FloatKind::PpcFp128 => return None,
        };
        let (sign, normal) = (1_u128 << (format.bits() - 1), 1_u128 << fraction_bits);
        let infinity = sign - normal;
        let quiet = infinity + normal / 2;

        let lane = self.module.types.int(format.bits());
        let int = self.module.types.with_shape_of(float, lane);
        let value = self.frozen(value);
        let bits = self.add(InstKind::Cast { op: CastOp::BitCast, value }, int);
        let all_but_sign = self.number(int, sign - 1);
        let magnitude = self.binary(BinaryOp::And, bits, all_but_sign);

        // In the order of the mask's bits.
        let positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
        let nans = [(infinity + 1, quiet), (quiet, sign)].map(|range| (magnitude, range));
        let negative = positive.into_iter().rev().map(|(start, end)| (bits, (sign + start, sign + end)));
        let classes = nans.into_iter().chain(negative).chain(positive.map(|range| (bits, range)));

        let mut found = self.module.zero(ty).into();
        for (_, (tested, (start, end))) in classes.enumerate().filter(|(bit, _)| mask >> bit & 1 != 0) {
            let (first, count) = (self.number(int, start), self.number(int, end - start));
            let offset = self.binary(BinaryOp::Sub, tested, first);
            let is_inside = self.compare(IntPredicate::Ult, offset, count);
            found = self.binary(BinaryOp::Or, found, is_inside);
        }
        Some(InstKind::Cast { op: CastOp::BitCast, value: found })
    }
}
