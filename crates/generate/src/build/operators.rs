//! The instructions and intrinsics behind the operators of patterns.

use llvet_ir::{BinaryOp, CastOp, FloatPredicate, InstKind, IntPredicate, Type, Value};

use super::Builder;
use super::conversions::Sign;
use super::expressions::Bindings;
use crate::Feature;
use crate::numbers::{ones, width_of};

const INTEGER_INTRINSICS: &[&str] = &[
    "smin",
    "smax",
    "umin",
    "umax",
    "uadd.sat",
    "usub.sat",
    "sadd.sat",
    "ssub.sat",
    "ushl.sat",
    "sshl.sat",
    "abs",
    "ctpop",
    "ctlz",
    "cttz",
    "bswap",
    "bitreverse",
    "fshl",
    "fshr",
    "scmp",
    "ucmp",
    "smul.fix.sat",
    "umul.fix.sat",
    "uadd",
    "sadd",
    "usub",
    "ssub",
    "umul",
    "smul",
];
const FLOAT_INTRINSICS: &[&str] = &[
    "fabs",
    "copysign",
    "sqrt",
    "fma",
    "fmuladd",
    "ldexp",
    "minnum",
    "maxnum",
    "minimum",
    "maximum",
    "minimumnum",
    "maximumnum",
    "floor",
    "ceil",
    "ftrunc",
    "round",
    "rint",
    "nearbyint",
    "roundeven",
    "is.fpclass",
    "fptosi.sat",
    "fptoui.sat",
];

fn float_predicate(operator: &str) -> Option<FloatPredicate> {
    operator.strip_prefix('f').and_then(FloatPredicate::from_keyword)
}

impl Builder {
    /// Whether the features and the release have what `head` stands for.
    pub(super) fn allows(&self, head: &str) -> bool {
        let is_intrinsic = INTEGER_INTRINSICS.contains(&head.trim_end_matches('?')) || FLOAT_INTRINSICS.contains(&head);
        match head {
            "freeze" => self.has(Feature::Poison),
            _ => !is_intrinsic || self.has(Feature::Intrinsics) && self.release.has_intrinsic(head),
        }
    }

    /// The type at which `operator` takes operands that would otherwise have the type `natural`.
    pub(super) fn operand_type(&mut self, operator: &str, natural: Type, bindings: &Bindings) -> Type {
        let takes_floats = FLOAT_INTRINSICS.contains(&operator)
            || matches!(operator, "fneg" | "bits")
            || float_predicate(operator).is_some()
            || BinaryOp::from_keyword(operator).is_some_and(BinaryOp::is_float);
        match operator {
            "select" | "freeze" | "zext" | "sext" | "trunc" => natural,
            "andthen" | "orelse" => bindings.boolean,
            "float" => self.with_width(natural, width_of(&self.module, bindings.float)),
            _ if takes_floats == self.is_float(natural) => natural,
            _ if takes_floats => bindings.float,
            _ => bindings.integer,
        }
    }

    /// Applies `operator` to `operands` of its [`Self::operand_type`]. A conversion has a `target`.
    pub(super) fn apply(
        &mut self,
        operator: &str,
        operands: &[Value],
        target: Option<Type>,
        bindings: &Bindings,
    ) -> Value {
        let (first, last, ty) = (operands[0], operands[operands.len() - 1], self.type_of(operands[0]));
        let width = width_of(&self.module, ty);
        if let Some(op) = BinaryOp::from_keyword(operator) {
            let value = self.binary(op, first, last);
            return self.folded(value);
        }
        if let Some(predicate) = IntPredicate::from_keyword(operator) {
            return self.compare(predicate, first, last);
        }
        if let Some(predicate) = float_predicate(operator) {
            return self.emit(InstKind::FCmp { predicate, lhs: first, rhs: last }, bindings.boolean);
        }
        match operator {
            "zext" => self.cast_number(first, target.unwrap_or(ty), Sign::Unsigned),
            "sext" | "trunc" => self.cast_number(first, target.unwrap_or(ty), Sign::Signed),
            "fneg" => self.emit(InstKind::FNeg { value: first }, ty),
            "freeze" => self.emit(InstKind::Freeze { value: first }, ty),
            "float" => self.cast(CastOp::BitCast, first, bindings.float),
            "bits" => {
                let integer = self.with_width(ty, width);
                self.cast(CastOp::BitCast, first, integer)
            }
            "andthen" => {
                let no = self.number(ty, 0);
                self.select(first, last, no)
            }
            "orelse" => {
                let yes = self.number(ty, 1);
                self.select(first, yes, last)
            }
            _ => self.apply_intrinsic(operator, operands, target.unwrap_or(bindings.integer)),
        }
    }

    /// `integer` is the result of the intrinsics that are overloaded on theirs.
    fn apply_intrinsic(&mut self, operator: &str, operands: &[Value], integer: Type) -> Value {
        let (first, ty) = (operands[0], self.type_of(operands[0]));
        let (width, boolean) = (width_of(&self.module, ty), self.shaped_like(first, Type::I1));
        let with = |this: &mut Self, ty, number: u32| [operands, &[this.number(ty, number.into())]].concat();
        let value = match operator {
            "abs" | "ctlz" | "cttz" => {
                let arguments = with(self, Type::I1, self.random.chance(40).into());
                self.intrinsic(operator, &[ty], ty, &arguments)
            }
            // With a scale of zero nothing is rounded, in a direction that LangRef leaves open.
            "smul.fix.sat" | "umul.fix.sat" => {
                let arguments = with(self, Type::I32, 0);
                self.intrinsic(operator, &[ty], ty, &arguments)
            }
            "is.fpclass" => {
                let classes = [3, 0x204, 0x60, 0x90, 0x108, 0x3c, 0x3c0, 1 << self.random.between(2, 9)];
                let mask = self.random.pick(&classes) | self.random.pick(&classes);
                let arguments = with(self, Type::I32, mask ^ self.random.pick(&[0, 0x3ff]));
                self.intrinsic(operator, &[ty], boolean, &arguments)
            }
            "scmp" | "ucmp" => {
                let result = self.with_width(ty, width_of(&self.module, integer).max(2));
                self.intrinsic(operator, &[result, ty], result, operands)
            }
            "fptosi.sat" | "fptoui.sat" => self.intrinsic(operator, &[integer, ty], integer, operands),
            "ldexp" => self.intrinsic(operator, &[ty, self.type_of(operands[1])], ty, operands),
            "ftrunc" => self.intrinsic("trunc", &[ty], ty, operands),
            "bswap" if width % 16 != 0 => self.intrinsic("bitreverse", &[ty], ty, operands),
            _ if matches!(operator.trim_end_matches('?'), "uadd" | "sadd" | "usub" | "ssub" | "umul" | "smul") => {
                let aggregate = self.with_overflow(operator.trim_end_matches('?'), operands, boolean);
                let (index, ty) = if operator.ends_with('?') { (1, boolean) } else { (0, ty) };
                return self.emit(InstKind::ExtractValue { aggregate, indices: [index].into() }, ty);
            }
            _ => self.intrinsic(operator, &[ty], ty, operands),
        };
        self.dare_range(value);
        value
    }

    /// The pair from `llvm.OPERATOR.with.overflow`, mostly shared with an earlier call in the block.
    fn with_overflow(&mut self, operator: &str, operands: &[Value], boolean: Type) -> Value {
        let (ty, f) = (self.type_of(operands[0]), &self.frame.function);
        let stem = format!("{operator}.with.overflow");
        let earlier = f.layout.block_insts(self.frame.block).find(|&inst| {
            let call = f[inst].kind.as_call().filter(|call| call.args == operands);
            call.and_then(|call| self.module.direct_callee(call))
                .is_some_and(|it| self.module.global_name(it).contains(&stem))
        });
        earlier.filter(|_| self.random.chance(85)).map(Value::from).unwrap_or_else(|| {
            let pair = self.module.types.literal_struct(&[ty, boolean], false);
            self.intrinsic(&stem, &[ty], pair, operands)
        })
    }

    /// Now and then promises that a call's result avoids some boundary, which may be false.
    fn dare_range(&mut self, value: Value) {
        let ty = self.type_of(value);
        let width = width_of(&self.module, ty);
        let is_wanted = self.has(Feature::Facts)
            && self.release.range_makes_poison()
            && self.random.chance(self.style.boldness / 2);
        if let Some(inst) = value.as_inst().filter(|_| is_wanted && width > 2 && !self.is_float(ty)) {
            let (count, sign) = (u128::from(width), 1 << (width - 1));
            let range = self.random.pick(&[(1, 0), (0, count), (1, count + 1), (0, sign), (0, ones(width))]);
            self.frame.ranges.insert(inst, range);
        }
    }
}
