//! Writes constants. Recursion follows their nesting, which reading limits.

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::Writer;
use crate::{Constant, ConstantKind, Flags, FloatKind, InlineAsm, Type, TypeData};

/// Integers beyond this many bits are written in hexadecimal, which takes linear time.
const MAX_DECIMAL_BITS: u64 = 4096;

impl Writer<'_> {
    pub(super) fn typed_constant(&mut self, constant: Constant) {
        self.ty(self.module[constant].ty);
        self.text(" ");
        self.constant(constant);
    }

    fn constant_list(&mut self, open: &str, constants: &[Constant], close: &str) {
        self.list(open, constants.iter().copied(), close, Self::typed_constant);
    }

    pub(super) fn constant(&mut self, constant: Constant) {
        let ty = self.module[constant].ty;
        match &self.module[constant].kind {
            &ConstantKind::Int(bits) if ty == Type::I1 => put!(self, "{}", bits != 0),
            &ConstantKind::Int(bits) | &ConstantKind::Float(bits) => self.number(ty, bits),
            ConstantKind::WideInt(value) => self.wide_int(value),
            ConstantKind::Null if ty == Type::TOKEN => self.text("none"),
            ConstantKind::Null if self.module.types.address_space(ty).is_some() => self.text("null"),
            ConstantKind::Null | ConstantKind::Zero => self.text("zeroinitializer"),
            ConstantKind::Undef => self.text("undef"),
            ConstantKind::Poison => self.text(self.poison()),
            ConstantKind::Global(global) => self.global(*global),
            ConstantKind::Aggregate(members) => self.aggregate(ty, members),
            ConstantKind::Data(bytes) => self.data(self.module.types.parts(ty)[0], bytes),
            ConstantKind::Splat(lane) if self.release.before(18) => self.old_splat(ty, *lane),
            ConstantKind::Splat(lane) => self.constant_list("splat (", &[*lane], ")"),
            &ConstantKind::BlockAddress { function, block } => {
                self.text("blockaddress(");
                self.global(function);
                self.text(", ");
                self.block_in(function, block);
                self.text(")");
            }
            kind @ (ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global)) => {
                self.text(if matches!(kind, ConstantKind::NoCfi(_)) { "no_cfi " } else { "dso_local_equivalent " });
                self.global(*global);
            }
            ConstantKind::PtrAuth(operands) => self.constant_list("ptrauth (", operands, ")"),
            ConstantKind::InlineAsm(asm) => self.inline_asm(asm),
            ConstantKind::Cast { op, value } => {
                self.text(op.keyword());
                self.constant_list(" (", &[*value], " to ");
                self.ty(ty);
                self.text(")");
            }
            &ConstantKind::Binary { op, flags, lhs, rhs } => {
                self.opcode(op.keyword(), flags);
                self.constant_list("(", &[lhs, rhs], ")");
            }
            ConstantKind::Gep(gep) => {
                self.opcode("getelementptr", self.release.gep_flags(gep.flags));
                if let Some((start, end)) = gep.in_range.filter(|_| !self.release.before(19)) {
                    put!(self, "inrange({start}, {end}) ");
                }
                self.text("(");
                self.ty(gep.source);
                self.list(", ", std::iter::once(&gep.base).chain(&gep.indices).copied(), ")", Self::typed_constant);
            }
            &ConstantKind::ExtractElement { vector, index } => {
                self.constant_list("extractelement (", &[vector, index], ")")
            }
            &ConstantKind::InsertElement { vector, element, index } => {
                self.constant_list("insertelement (", &[vector, element, index], ")");
            }
            &ConstantKind::ShuffleVector { lhs, rhs, mask } => {
                self.constant_list("shufflevector (", &[lhs, rhs, mask], ")")
            }
        }
    }

    /// An opcode and its flags, each followed by a space.
    pub(super) fn opcode(&mut self, opcode: &str, mut flags: Flags) {
        put!(self, "{opcode} ");
        if flags.contains(Flags::FAST) {
            self.text("fast ");
            flags = flags.without(Flags::FAST);
        }
        if flags.contains(Flags::INBOUNDS) {
            flags = flags.without(Flags::NUSW);
        }
        for (_, keyword) in Flags::KEYWORDS.iter().filter(|(flag, _)| flags.contains(*flag)) {
            put!(self, "{keyword} ");
        }
    }

    fn aggregate(&mut self, ty: Type, members: &[Constant]) {
        let (open, close) = match &self.module[ty] {
            TypeData::Struct(data) if members.is_empty() => (if data.packed { "<{}>" } else { "{}" }, ""),
            TypeData::Struct(data) if data.packed => ("<{ ", " }>"),
            TypeData::Struct(_) => ("{ ", " }"),
            TypeData::Vector { .. } => ("<", ">"),
            _ => ("[", "]"),
        };
        self.constant_list(open, members, close);
    }

    /// Any value may stand for poison, so `undef` does where there is no word for it.
    fn poison(&self) -> &'static str {
        if self.release.before(12) { "undef" } else { "poison" }
    }

    fn old_splat(&mut self, ty: Type, lane: Constant) {
        let Some((lanes, scalable)) = self.module.types.lanes(ty) else { return };
        if !scalable {
            return self.constant_list("<", &vec![lane; lanes as usize], ">");
        }
        self.list("shufflevector (", [ty], " insertelement (", Self::ty);
        self.ty(ty);
        let poison = self.poison();
        self.constant_list(&format!(" {poison}, "), &[lane], ", i32 0), ");
        self.ty(ty);
        put!(self, " {poison}, <vscale x {lanes} x i32> zeroinitializer)");
    }

    fn data(&mut self, element: Type, bytes: &[u8]) {
        if element == Type::I8 {
            self.text("c");
            return self.quoted(bytes);
        }
        self.list("[", self.module.data_elements(element, bytes), "]", |writer, bits| {
            writer.ty(element);
            writer.text(" ");
            writer.number(element, bits.into());
        });
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.text("asm ");
        self.text_if(asm.side_effect, "sideeffect ");
        self.text_if(asm.align_stack, "alignstack ");
        self.text_if(asm.intel_dialect, "inteldialect ");
        self.text_if(asm.unwind, "unwind ");
        self.separated([asm.text, asm.constraints], Self::string);
    }

    /// An integer, as its signed value, or a float.
    pub(super) fn number(&mut self, ty: Type, bits: u128) {
        let (high, low) = ((bits >> 64) as u64, bits as u64);
        match self.module.types.float_kind(ty) {
            None => {
                let unused = 128 - self.module.types.primitive_bits(ty).unwrap_or(128);
                put!(self, "{}", (bits as i128) << unused >> unused);
            }
            Some(FloatKind::Half) => put!(self, "0xH{bits:04X}"),
            Some(FloatKind::BFloat) => put!(self, "0xR{bits:04X}"),
            Some(FloatKind::Float) => self.double(widen_float(bits as u32)),
            Some(FloatKind::Double) => self.double(low),
            Some(FloatKind::X86Fp80) => put!(self, "0xK{bits:020X}"),
            Some(FloatKind::Fp128) => put!(self, "0xL{low:016X}{high:016X}"),
            Some(FloatKind::PpcFp128) => put!(self, "0xM{low:016X}{high:016X}"),
        }
    }

    /// Seven decimal digits if they are exact, and otherwise the bits.
    fn double(&mut self, bits: u64) {
        let decimal = format!("{:.6e}", f64::from_bits(bits));
        let exact = decimal.parse::<f64>().is_ok_and(|read| read.to_bits() == bits);
        match decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
            Some((digits, exponent)) if exact => put!(self, "{digits}e{exponent:+03}"),
            _ => put!(self, "0x{bits:016X}"),
        }
    }

    fn wide_int(&mut self, value: &BigInt) {
        if value.bits() <= MAX_DECIMAL_BITS {
            put!(self, "{value}");
        } else if value.is_negative() {
            // `s0x` takes the highest set bit as the sign.
            put!(self, "s0x{:X}", value + (BigInt::one() << (value.bits() + 1)));
        } else {
            put!(self, "u0x{value:X}");
        }
    }
}

/// The `double` with the value of a `float`. A NaN keeps its payload, and stays signalling if it was.
fn widen_float(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
    } else {
        f64::from(value).to_bits()
    }
}
