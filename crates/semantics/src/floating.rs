//! Floating-point operations on scalars: [`crate::float`] with poison, undef, fast-math flags and the choice of NaN.

use std::cmp::Ordering;

use llvet_ir::{BinaryOp, Flags, FloatKind, FloatPredicate, Module, Type};
use smallvec::{SmallVec, smallvec};

use crate::float::{Exact, Exceptions, Extremum, FloatClass, Format, NanPolicy, Round, Unit, Wide};
use crate::undef::{Operation, Spread};
use crate::{Bits, Choice, Context, Denormals, Rule, Scalar, Stop, Value, integer};

/// The flags that allow rewriting an expression, which no choice within one instruction can cover.
const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN).union(Flags::NSZ);

/// The format of a float type, or of the lanes of a vector of floats.
pub(crate) fn format_of(cx: &mut dyn Context, m: &Module, ty: Type) -> Result<Format, Stop> {
    let format = m.types.float_kind(m.types.scalar(ty)).and_then(Format::of);
    format.ok_or_else(|| cx.unsupported(format_args!("arithmetic on ppc_fp128")))
}

/// Whether `bits`, a float of type `ty` or a lane of it, is in one of the classes of a `nofpclass` mask.
pub fn float_class_matches(m: &Module, ty: Type, bits: &Bits, mask: u32) -> bool {
    match m.types.float_kind(m.types.scalar(ty)) {
        // Its class is that of its leading double.
        Some(FloatKind::PpcFp128) => Format::Double.is_in_classes(bits.low_u64().into(), mask),
        kind => kind.and_then(Format::of).is_some_and(|format| format.is_in_classes(bits.low_u128(), mask)),
    }
}

/// Applies `nnan`, `ninf` and `nsz` to `value`, the result of a `phi`, `select` or call of type `ty`.
pub fn apply_fast_math(
    cx: &mut dyn Context,
    m: &Module,
    flags: Flags,
    ty: Type,
    value: &mut Value,
) -> Result<(), Stop> {
    if !flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
        return Ok(());
    }
    // Only homogeneous aggregates may carry the flags.
    let mut element = ty;
    while let Some(&part) = m.types.parts(element).first() {
        element = part;
    }
    if m.types.float_kind(element).is_some() {
        let math = Math::new(cx, m, element, flags)?;
        value.for_each_scalar_mut(&mut |scalar| *scalar = math.check_result(cx, scalar.clone()));
    }
    Ok(())
}

/// The format of an operation's float operands, its flags, and its function's treatment of denormals.
#[derive(Clone, Copy)]
pub(crate) struct Math {
    pub format: Format,
    pub flags: Flags,
    pub denormals: Denormals,
    /// Whether the context keeps an environment.
    has_environment: bool,
}

impl Math {
    /// For an operation on `ty`, a float or a vector of floats.
    pub fn new(cx: &mut dyn Context, m: &Module, ty: Type, flags: Flags) -> Result<Self, Stop> {
        let (format, mut denormals) = (format_of(cx, m, ty)?, cx.denormals());
        let flushes_operands = cx.float_environment().map(|environment| environment.main.flushes_operands);
        if flushes_operands.is_some() {
            cx.choices_incomplete("a compiler may move, fold or drop an operation that the float environment affects");
        }
        if flushes_operands == Some(true) && matches!(format, Format::Single | Format::Double) {
            denormals = denormals.flushing_operands();
        }
        Ok(Self { format, flags, denormals, has_environment: flushes_operands.is_some() })
    }

    /// The same for operands of another format.
    pub fn in_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The part of the environment that the operation uses, if there is one.
    #[inline]
    pub fn unit(self, cx: &mut dyn Context) -> Option<&mut Unit> {
        self.has_environment.then(|| cx.float_environment()).flatten().map(|environment| environment.unit(self.format))
    }

    /// The current direction of rounding.
    pub fn rounding(self, cx: &mut dyn Context) -> Round {
        self.unit(cx).map_or(Round::NearestTiesToEven, |unit| unit.rounding)
    }

    /// Sets flags, and notes those that depend on the instructions that a compiler picks.
    pub fn raise(self, cx: &mut dyn Context, raised: Exceptions, unknown: Exceptions) {
        if let Some(unit) = self.unit(cx) {
            unit.raised |= raised;
            unit.unknown |= unknown;
        }
    }

    /// The bits of `operation` in the current environment.
    #[inline]
    pub fn round(self, cx: &mut dyn Context, operation: Exact, to: Format) -> u128 {
        match if to == Format::X87 { self.in_format(to) } else { self }.unit(cx) {
            Some(unit) => unit.compute(operation, self.format, to),
            None => operation.by_default(self.format, to),
        }
    }

    /// An operation that is rounded once, whose operands and result all have this format.
    #[inline]
    pub fn exactly<const N: usize>(
        self,
        cx: &mut dyn Context,
        operands: [&Scalar; N],
        operation: impl FnOnce([u128; N]) -> Exact,
    ) -> Scalar {
        let result = self.round(cx, operation(operands.map(|operand| self.input(&operand.bits))), self.format);
        self.conclude(cx, operands, N, self.format, result)
    }

    /// `fptrunc` and `fpext`
    pub fn convert(self, cx: &mut dyn Context, a: &Scalar, to: Format) -> Scalar {
        let result = self.round(cx, Exact::Convert(self.input(&a.bits)), to);
        self.conclude(cx, [a], 1, to, result)
    }

    /// The bits of an integer as a float.
    pub fn round_integer(self, cx: &mut dyn Context, a: &Bits, signed: bool) -> u128 {
        match self.unit(cx) {
            Some(unit) if signed => {
                unit.round(Wide::new(a.magnitude().to_big(), 0).with_sign(a.is_negative()), self.format)
            }
            Some(unit) => unit.round(Wide::new(a.to_big(), 0), self.format),
            None if signed => self.format.round_signed(a),
            None => self.format.round_unsigned(a),
        }
    }

    /// Whether rounding `a` to a whole number is inexact, as far as any flag shows.
    pub fn inexactness(self, a: &Scalar) -> Exceptions {
        let has_fraction = |a| !self.format.is_nan(a) && self.format.round(a, Round::TowardZero) != a;
        Exceptions::INEXACT.when(self.has_environment && has_fraction(self.input(&a.bits)))
    }

    /// The invalid exception if an operand is a NaN.
    pub fn invalid_for_nan(self, operands: [&Scalar; 2]) -> Exceptions {
        Exceptions::INVALID.when(self.has_environment && operands.iter().any(|a| self.format.is_nan(a.bits.low_u128())))
    }

    fn note_operands(self, cx: &mut dyn Context, operands: &[&Scalar], makes_nan: bool) {
        if let Some(unit) = self.unit(cx) {
            let inputs: SmallVec<[u128; 3]> = operands.iter().map(|operand| self.input(&operand.bits)).collect();
            unit.note_operands(self.format, &inputs, makes_nan);
        }
    }

    /// The number that arithmetic takes an operand for. Operations on its sign or its class look at its bits instead.
    pub fn input(self, operand: &Bits) -> u128 {
        self.denormals.input(self.format, operand.low_u128())
    }

    fn bits(self, value: u128) -> Bits {
        Bits::new(self.format.width(), value)
    }

    /// Starts an operation, which is poison if one of the first `floats` operands breaks `nnan` or `ninf`.
    pub fn start<'a, const N: usize>(
        self,
        cx: &mut dyn Context,
        role: &str,
        operands: [&'a Scalar; N],
        floats: usize,
    ) -> Operation<'a, N> {
        let mut operation = Operation::on(operands).probing(self.bits(self.format.infinity()));
        if self.flags.intersects(Flags::NNAN | Flags::NINF) {
            let excluded = |values: [&Bits; N]| {
                values[..floats].iter().map(|bits| bits.low_u128()).find_map(|value| match self.format.class(value) {
                    FloatClass::QuietNan | FloatClass::SignalingNan if self.flags.contains(Flags::NNAN) => {
                        Some((value, "nnan"))
                    }
                    FloatClass::Infinite if self.flags.contains(Flags::NINF) => Some((value, "ninf")),
                    _ => None,
                })
            };
            operation.poison_if(
                cx,
                Rule::FastMath,
                |values| excluded(values).is_some(),
                |values, out| match excluded(values) {
                    Some((value, flag)) => {
                        write!(out, "{role} is {}, which `{flag}` excludes", self.format.decimal(value))
                    }
                    None => Ok(()),
                },
            );
        }
        operation
    }

    /// `value`, or poison if it breaks `nnan` or `ninf`.
    fn check(self, cx: &mut dyn Context, role: &str, value: Scalar) -> Scalar {
        if !self.flags.intersects(Flags::NNAN | Flags::NINF) {
            return value;
        }
        let checked =
            self.start(cx, role, [&value], 1).finish(value.bits.clone(), |[cube]| Spread::exact(cube.clone()));
        if checked.origin().is_some() { checked } else { value }
    }

    /// Applies the flags to a result.
    pub fn check_result(self, cx: &mut dyn Context, mut result: Scalar) -> Scalar {
        if self.flags.intersects(REWRITES) {
            cx.choices_incomplete("fast-math flags allow results that llvet does not enumerate");
        }
        let is_zero = result.origin().is_none() && self.format.class(result.bits.low_u128()) == FloatClass::Zero;
        if self.flags.contains(Flags::NSZ) && is_zero && cx.choose(Choice::Float, 2) == 1 {
            result.bits = &result.bits ^ &self.bits(self.format.sign());
        }
        self.check(cx, "the result", result)
    }

    /// Any of the NaNs that LangRef allows ("Behavior of Floating-Point NaN values"), with `natural` as option 0.
    fn choose_nan(self, cx: &mut dyn Context, natural: u128, operands: impl Iterator<Item = u128>) -> u128 {
        let format = self.format;
        let mut options: SmallVec<[u128; 16]> = smallvec![natural];
        let propagated = operands.flat_map(|nan| [nan | format.quiet_bit(), nan]).filter(|&nan| format.is_nan(nan));
        for nan in propagated.chain([format.nan(&[])]).flat_map(|nan| [nan, nan ^ format.sign()]) {
            if !options.contains(&nan) {
                options.push(nan);
            }
        }
        options[cx.choose(Choice::Nan, options.len() as u64) as usize]
    }

    /// An operation whose first `floats` operands have this format, and whose `result` has format `to`.
    pub fn conclude<const N: usize>(
        self,
        cx: &mut dyn Context,
        operands: [&Scalar; N],
        floats: usize,
        to: Format,
        mut result: u128,
    ) -> Scalar {
        let operation = self.start(cx, "an operand", operands, floats);
        let target = self.in_format(to);
        self.note_operands(cx, &operands[..floats], to.is_nan(result));
        if to.is_nan(result) && operation.is_defined() {
            let nans =
                operands[..floats].iter().map(|operand| operand.bits.low_u128()).filter(|&a| self.format.is_nan(a));
            result = target.choose_nan(cx, result, nans.map(|nan| self.format.carry_nan(nan, to)));
        }
        if operation.is_defined() {
            result = self.denormals.output(cx, to, result);
        }
        target.check_result(cx, operation.finish_opaque(target.bits(result)))
    }

    /// An operation whose operands and result all have this format.
    pub fn compute<const N: usize>(
        self,
        cx: &mut dyn Context,
        operands: [&Scalar; N],
        function: impl FnOnce(Format, [u128; N]) -> u128,
    ) -> Scalar {
        let result = function(self.format, operands.map(|operand| self.input(&operand.bits)));
        self.conclude(cx, operands, N, self.format, result)
    }

    /// An operation that LangRef lets give `other` as well as `usual`.
    fn either<const N: usize>(self, cx: &mut dyn Context, operands: [&Scalar; N], usual: u128, other: u128) -> Scalar {
        let result = if self.takes_first(cx, usual, other) { usual } else { other };
        self.conclude(cx, operands, N, self.format, result)
    }

    /// Chooses between two results, if they differ.
    pub fn takes_first(self, cx: &mut dyn Context, first: u128, second: u128) -> bool {
        let alike = first == second || self.format.is_nan(first) && self.format.is_nan(second);
        alike || cx.choose(Choice::Float, 2) == 0
    }

    /// `fadd` to `frem`
    pub fn binary(self, cx: &mut dyn Context, op: BinaryOp, a: &Scalar, b: &Scalar) -> Scalar {
        let operation = match op {
            BinaryOp::FAdd => Exact::Sum,
            BinaryOp::FSub => Exact::Difference,
            BinaryOp::FMul => Exact::Product,
            BinaryOp::FDiv => Exact::Quotient,
            _ => return self.compute(cx, [a, b], |format, [a, b]| format.fmod(a, b)),
        };
        self.exactly(cx, [a, b], |[a, b]| operation(a, b))
    }

    /// `llvm.minnum` and its kin. Any operation may treat a signaling NaN as quiet, and on x86-64 these do.
    pub fn extremum(self, cx: &mut dyn Context, which: Extremum, policy: NanPolicy, a: &Scalar, b: &Scalar) -> Scalar {
        let under = |policy| self.format.extremum(which, policy, self.input(&a.bits), self.input(&b.bits));
        let usual = if policy == NanPolicy::IgnoreQuiet { NanPolicy::Ignore } else { policy };
        self.raise(cx, Exceptions::NONE, self.invalid_for_nan([a, b]));
        self.either(cx, [a, b], under(usual), under(policy))
    }

    fn with_constant(self, op: BinaryOp, a: &Scalar, constant: u128) -> Scalar {
        integer::wrapping(op, a, &Scalar::defined(self.bits(constant)))
    }

    /// `fneg`
    pub fn negate(self, cx: &mut dyn Context, a: &Scalar) -> Scalar {
        self.check_result(cx, self.with_constant(BinaryOp::Xor, a, self.format.sign()))
    }

    /// `llvm.fabs`
    pub fn absolute(self, cx: &mut dyn Context, a: &Scalar) -> Scalar {
        self.check_result(cx, self.with_constant(BinaryOp::And, a, self.format.sign() - 1))
    }

    /// `llvm.copysign`
    pub fn copy_sign(self, cx: &mut dyn Context, a: &Scalar, b: &Scalar) -> Scalar {
        let magnitude = self.with_constant(BinaryOp::And, a, self.format.sign() - 1);
        let sign = self.with_constant(BinaryOp::And, &self.check(cx, "an operand", b.clone()), self.format.sign());
        self.check_result(cx, integer::wrapping(BinaryOp::Or, &magnitude, &sign))
    }

    /// `fcmp`. A compiler may test an order by an instruction that any NaN is invalid for.
    pub fn compare(self, cx: &mut dyn Context, predicate: FloatPredicate, a: &Scalar, b: &Scalar) -> Scalar {
        let tests_order = (predicate as u8 >> 1 ^ predicate as u8 >> 2) & 1 == 1;
        self.raise(cx, Exceptions::NONE, self.invalid_for_nan([a, b]).when(tests_order));
        self.compare_quietly(cx, predicate, a, b)
    }

    /// A comparison for which only a signaling NaN is invalid.
    pub fn compare_quietly(self, cx: &mut dyn Context, predicate: FloatPredicate, a: &Scalar, b: &Scalar) -> Scalar {
        self.note_operands(cx, &[a, b], false);
        let operation = self.start(cx, "an operand", [a, b], 2);
        if matches!(predicate, FloatPredicate::False | FloatPredicate::True) {
            let answer = predicate == FloatPredicate::True;
            return operation.finish(Bits::new(1, answer.into()), |_| Spread::truth(answer, false));
        }
        let holds = |[a, b]: [&Bits; 2]| {
            let bit = match self.format.compare(self.input(a), self.input(b)) {
                Some(Ordering::Equal) => 0,
                Some(Ordering::Greater) => 1,
                Some(Ordering::Less) => 2,
                None => 3,
            };
            predicate as u8 >> bit & 1 == 1
        };
        // The corners are zeros and NaNs. Beside them, the answer changes at the other operand or towards an infinity.
        let fixed = if a.origin().is_none() { a } else { b };
        let probe = match predicate {
            FloatPredicate::Ogt | FloatPredicate::Olt | FloatPredicate::Ule | FloatPredicate::Uge => {
                let below = matches!(predicate, FloatPredicate::Olt | FloatPredicate::Uge) == a.origin().is_some();
                self.bits(self.format.infinity() | (u128::from(below) * self.format.sign()))
            }
            _ => fixed.bits.clone(),
        };
        operation.probing(probe).finish_question(holds)
    }

    /// `fptoui` and `fptosi`. Out of range, the bits are the least signed integer, as on x86-64.
    pub fn truncate(self, cx: &mut dyn Context, a: &Scalar, width: u32, signed: bool) -> Scalar {
        let convert = |bits: &Bits| self.format.to_integer(bits.low_u128(), width, signed);
        let mut operation = Operation::on([a]);
        let kind = if signed { "" } else { "unsigned " };
        operation.poison_if(
            cx,
            Rule::FloatToInt,
            |[a]| convert(a).is_none(),
            |[a], out| write!(out, "{} does not fit in {kind}i{width}", self.format.decimal(a.low_u128())),
        );
        let converted = convert(&a.bits);
        // No instruction converts to just any type, so a compiler may take several.
        match (&converted, signed && matches!(width, 32 | 64)) {
            (Some(_), true) => self.raise(cx, self.inexactness(a), Exceptions::NONE),
            (Some(bits), false) => {
                let is_high = width >= 64 && bits.is_negative();
                self.raise(cx, self.inexactness(a), (Exceptions::INVALID | Exceptions::INEXACT).when(is_high));
            }
            (None, true) => self.raise(cx, Exceptions::INVALID, Exceptions::NONE),
            (None, false) => self.raise(cx, Exceptions::NONE, Exceptions::INVALID | Exceptions::INEXACT),
        }
        operation.finish_opaque(converted.unwrap_or_else(|| Bits::sign_bit(width)))
    }

    /// The signed integer that `a` rounds to, if it fits, with the flags of an instruction that converts so.
    pub fn to_integer(self, cx: &mut dyn Context, a: &Scalar, direction: Round, width: u32) -> Option<Bits> {
        let rounded = self.format.round_to_integer(self.input(&a.bits), direction, width);
        self.raise(cx, if rounded.is_some() { self.inexactness(a) } else { Exceptions::INVALID }, Exceptions::NONE);
        rounded
    }
}
