//! Constants that belong to a module: aggregates, wide integers and expressions.

use llvet_ir::{self as ir, ConstantKind, TypeData};
use num_bigint::BigUint;

use super::Builder;
use crate::misuse::{NOT_APPLICABLE, NOT_CONSTANT, OUT_OF_RANGE, STALE_HANDLE, WRONG_COUNT, WRONG_TYPE};
use crate::number::{checked_int, float_bits};
use crate::value::Source;
use crate::{BinaryOp, Block, CastOp, Diagnostic, Type, Value};

/// How deep constants may nest, so that the text of one can be read back.
const DEEPEST: u32 = ir::MAX_NESTING / 4;

impl Builder {
    /// The constant struct, array or vector of type `ty` that has these constant members.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Result<Value, Diagnostic> {
        let ty = self.value_type(ty)?;
        let count = match &self.module[ty] {
            TypeData::Struct(data) if !data.opaque => data.fields.len() as u64,
            TypeData::Array { length, .. } => *length,
            TypeData::Vector { lanes, scalable: false, .. } => u64::from(*lanes),
            _ => return Err(self.misuse(WRONG_TYPE, format!("{} has no members", self.show(ty)))),
        };
        let given = members.len();
        require!(self, given as u64 == count, WRONG_COUNT, "{} has {count} members, not {given}", self.show(ty));
        let members = members.iter().map(|&member| self.constant(member)).collect::<Result<Vec<_>, _>>()?;
        for (index, (&member, &wanted)) in members.iter().zip(self.module.types.parts(ty).iter().cycle()).enumerate() {
            self.require_type(self.module[member].ty, wanted, format_args!("member {index}"))?;
        }
        let constant = self.module.aggregate(ty, members);
        self.nested(constant)
    }

    /// The constant `[N x i8]` that holds exactly these bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> Value {
        let ty = self.module.types.array(ir::Type::I8, bytes.len() as u64);
        self.depths.insert(ty, 1);
        let kind = if bytes.is_empty() { ConstantKind::Zero } else { ConstantKind::Data(bytes.into()) };
        let constant = self.module.constants.intern(ty, kind);
        self.walk().public_constant(constant)
    }

    /// The integer constant of any width whose bits are `words`, from the least significant. Missing bits are zero.
    pub fn wide_int(&mut self, ty: Type, words: &[u64]) -> Result<Value, Diagnostic> {
        let ty = self.value_type(ty)?;
        let Some(width) = self.module.types.int_width(ty) else {
            return Err(self.misuse(WRONG_TYPE, format!("an integer cannot be {}", self.show(ty))));
        };
        let number = BigUint::from_bytes_le(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
        require!(self, number.bits() <= width.into(), OUT_OF_RANGE, "{} bits do not fit in i{width}", number.bits());
        let constant = self.module.big_int(ty, number.into());
        Ok(self.walk().public_constant(constant))
    }

    /// The constant that [`gep`](Self::gep) would compute from these constants.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Linkage, Type, Value, Variable};
    ///
    /// let mut b = Builder::new();
    /// let pair = b.array_type(Type::PTR, 2)?;
    /// let ring = b.variable("ring", &Variable::new(Value::zero(pair), Linkage::Internal))?;
    /// let second = b.const_gep(Type::PTR, ring, &[Value::int(Type::I64, 1)])?;
    /// let links = b.aggregate(pair, &[second, ring])?;
    /// b.set_initializer(ring, links)?;
    /// assert!(b.finish()?.to_string().contains("[ptr getelementptr (ptr, ptr @ring, i64 1), ptr @ring]"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn const_gep(&mut self, ty: Type, pointer: Value, indices: &[Value]) -> Result<Value, Diagnostic> {
        let (source, base) = (self.sized_type(ty)?, self.constant(pointer)?);
        let indices = indices.iter().map(|&index| self.constant(index)).collect::<Result<Box<[_]>, _>>()?;
        let typed: Vec<_> = indices.iter().map(|&index| (index.into(), self.module[index].ty)).collect();
        self.check_gep(source, self.module[base].ty, &typed)?;
        let gep = ir::ConstantGep { flags: ir::Flags::NONE, in_range: None, source, base, indices };
        self.expression(self.module[base].ty, ConstantKind::Gep(Box::new(gep)))
    }

    /// The constant `trunc`, `bitcast`, `ptrtoint`, `ptrtoaddr`, `inttoptr` or `addrspacecast` of a constant.
    pub fn const_cast(&mut self, op: CastOp, value: Value, to: Type) -> Result<Value, Diagnostic> {
        use CastOp::{AddrSpaceCast, BitCast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
        let is_allowed = matches!(op, Trunc | BitCast | PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast);
        require!(self, is_allowed, NOT_APPLICABLE, "LLVM has no constant `{}`", op.internal());
        let (to, value) = (self.check_cast(op, value.ty, to)?, self.constant(value)?);
        self.expression(to, ConstantKind::Cast { op: op.internal(), value })
    }

    /// The constant `add`, `sub` or `xor` of two integer constants, such as the distance between two globals.
    pub fn const_binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Result<Value, Diagnostic> {
        let is_allowed = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor);
        require!(self, is_allowed, NOT_APPLICABLE, "LLVM has no constant `{}`", op.internal());
        let (op, lhs, rhs) = (op.internal(), self.constant(lhs)?, self.constant(rhs)?);
        let ty = self.module[lhs].ty;
        self.require_class(ty, super::Class::Integers, format_args!("the first operand of `{op}`"))?;
        self.require_type(self.module[rhs].ty, ty, format_args!("the second operand of `{op}`"))?;
        self.expression(ty, ConstantKind::Binary { op, flags: ir::Flags::NONE, lhs, rhs })
    }

    /// `blockaddress`: a constant for [`indirect_br`](Self::indirect_br) to jump to.
    pub fn block_address(&mut self, block: Block) -> Result<Value, Diagnostic> {
        let is_entry = self.walk().own_block(block)?.layout.entry() == Some(block.id);
        require!(self, !is_entry, NOT_APPLICABLE, "a function's entry block has no address");
        let ty = self.value_type(block.function.address().ty)?;
        self.expression(ty, ConstantKind::BlockAddress { function: block.function.global, block: block.id })
    }

    fn expression(&mut self, ty: ir::Type, kind: ConstantKind) -> Result<Value, Diagnostic> {
        let constant = self.module.constants.intern(ty, kind);
        self.nested(constant)
    }

    fn nested(&mut self, constant: ir::Constant) -> Result<Value, Diagnostic> {
        let mut depth = 1;
        let depth_of = |part| self.constant_depths.get(&part).copied().unwrap_or(0);
        self.module[constant].kind.for_each_operand(|part| depth = depth.max(1 + depth_of(part)));
        require!(self, depth <= DEEPEST, OUT_OF_RANGE, "constants nest more than {DEEPEST} deep");
        self.constant_depths.insert(constant, depth);
        Ok(self.walk().public_constant(constant))
    }

    pub(super) fn constant(&mut self, value: Value) -> Result<ir::Constant, Diagnostic> {
        let ty = self.first_class_type(value.ty)?;
        self.walk().require_value(value)?;
        let has_none = ty == ir::Type::METADATA || (ty == ir::Type::TOKEN && value.source == Source::Undef);
        require!(self, !has_none, WRONG_TYPE, "that constant cannot be {}", self.show(ty));
        Ok(match value.source {
            Source::Constant(_, constant) => constant,
            Source::Global(_, global) => self.module.address_of(global),
            Source::Zero => self.module.zero(ty),
            Source::Undef => self.module.constants.intern(ty, ConstantKind::Undef),
            Source::Poison => self.module.poison(ty),
            Source::Int(number) => self.module.int(ty, checked_int(self.walk(), value.ty, number)?),
            Source::Float(float) => {
                let bits = float_bits(self.walk(), value.ty, float)?;
                self.module.constants.intern(ty, ConstantKind::Float(bits))
            }
            Source::Local(..) | Source::Metadata(_) => {
                return Err(self.misuse(NOT_CONSTANT, "a constant is needed, not a parameter or a result".to_owned()));
            }
        })
    }

    /// Checks a constant for metadata or debug info, where the verifier does not look for what was removed.
    pub(super) fn require_intact(&self, constant: ir::Constant) -> Result<(), Diagnostic> {
        let walk = self.walk();
        let is_assembly = matches!(self.module[constant].kind, ConstantKind::InlineAsm(_));
        require!(self, !is_assembly, NOT_APPLICABLE, "inline assembly can only be called");
        let is_stale = self.module.any_part(constant, |part| match *part {
            ConstantKind::BlockAddress { function, block } if !walk.body(function).layout.contains_block(block) => true,
            _ => part.global().is_some_and(|global| !walk.has_global(global)),
        });
        require!(self, !is_stale, STALE_HANDLE, "the constant holds the address of something that was removed");
        Ok(())
    }
}
