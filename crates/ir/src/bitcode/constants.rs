//! A block of constants. They come in any order, so all are collected, and then each is made after its operands.

use num_bigint::BigInt;

use super::attributes::byte_range;
use super::error::{Step, damaged, unknown};
use super::record::{self, Fields};
use super::size::{self, Size};
use super::stream::BlockHeader;
use super::types::WrittenType;
use super::values::Operand;
use super::{Reader, operators};
use crate::{
    Block, Constant, ConstantKind, EntityRef, FloatKind, Global, InlineAsm, InstData, InstKind, MAX_NESTING, Type,
    TypeData, Value,
};

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const PLAIN_GEP: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARISON: u64 = 17;
const RESIZING_SHUFFLE: u64 = 19;
const INBOUNDS_GEP: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const DATA: u64 = 22;
const ASM_OF_LLVM_12: u64 = 23;
const GEP_WITH_MARKED_INDEX: u64 = 24;
const UNARY: u64 = 25;
const POISON: u64 = 26;
const DSO_LOCAL_EQUIVALENT: u64 = 27;
const ASM_OF_LLVM_13: u64 = 28;
const NO_CFI: u64 = 29;
const ASM: u64 = 30;
const GEP_WITH_RANGE: u64 = 31;
const GEP: u64 = 32;
const PTRAUTH: u64 = 33;
const PTRAUTH_WITH_SYMBOL: u64 = 34;

/// The first release whose text writes a vector of one repeated number as `splat`.
const FIRST_WITH_SPLAT: u32 = 20;

/// The record of a constant.
struct Collected {
    code: u64,
    ty: WrittenType,
    operands: std::ops::Range<usize>,
    position: usize,
}

#[derive(Clone, Copy)]
enum Progress {
    Waiting,
    Started,
    Made(Operand),
}

/// Makes the constants of one block.
struct Maker<'r, 'a> {
    reader: &'r mut Reader<'a>,
    collected: &'r [Collected],
    operands: &'r [u64],
    progress: Vec<Progress>,
    depth: u32,
    /// That of the operands of the constant being made.
    size: Size,
}

impl Reader<'_> {
    pub(super) fn constant_block(&mut self, header: BlockHeader) -> Step {
        let (mut collected, mut operands, mut current) = (Vec::new(), Vec::new(), self.types.default_for_constants());
        self.each_record(header, |reader, record| {
            if record.code == SET_TYPE {
                current = Some(reader.types.get(record.fields().next()?)?);
                return Ok(());
            }
            let Some(ty) = current else {
                return damaged("a constant has no type");
            };
            let range = operands.len()..operands.len() + record.operands.len();
            collected.push(Collected { code: record.code, ty, operands: range, position: record.position });
            operands.extend_from_slice(&record.operands);
            Ok(())
        })?;
        let progress = vec![Progress::Waiting; collected.len()];
        let mut maker =
            Maker { reader: self, collected: &collected, operands: &operands, progress, depth: 0, size: Size::WORD };
        let made = (0..collected.len()).map(|index| maker.make(index)).collect::<Step<Vec<Operand>>>()?;
        self.values.extend(made);
        Ok(())
    }

    /// The mask of a `shufflevector`, which the text spells out even if its lanes are equal.
    pub(super) fn shuffle_mask(&mut self, mask: Operand) -> Step<Constant> {
        let constant = mask.constant()?;
        match (&self.module[constant].kind, self.module.types.lanes(mask.ty)) {
            (&ConstantKind::Splat(lane), Some((lanes @ ..=0x1_0000, false))) => {
                self.budget.count_operands(lanes as usize / 16)?;
                Ok(self.module.aggregate(mask.ty, vec![lane; lanes as usize]))
            }
            _ => Ok(constant),
        }
    }
}

impl Maker<'_, '_> {
    /// Recursion follows the nesting of constants, up to the limit.
    fn make(&mut self, index: usize) -> Step<Operand> {
        match self.progress[index] {
            Progress::Made(operand) => return Ok(operand),
            Progress::Started => return damaged("a constant contains itself"),
            Progress::Waiting if self.depth > MAX_NESTING => return size::too_deep(),
            Progress::Waiting => self.progress[index] = Progress::Started,
        }
        let Collected { code, ty, ref operands, position } = self.collected[index];
        let outer = (std::mem::replace(&mut self.reader.position, position), std::mem::take(&mut self.size));
        self.depth += 1;
        let mut fields = Fields(&self.operands[operands.clone()]);
        let constant = self.constant(code, ty.ty, &mut fields)?;
        fields.finish("a constant")?;
        if self.reader.module[constant].ty != ty.ty {
            return self.wrong_type(ty.ty);
        }
        // The limits on the nesting of types and of constants are apart.
        let size = self.size.and(Size::WORD).and(ty.size.flattened());
        let operand = Operand { size, ..Operand::new(constant.into(), ty) };
        self.progress[index] = Progress::Made(operand);
        self.depth -= 1;
        (self.reader.position, self.size) = outer;
        Ok(operand)
    }

    /// The constant with this number, as an operand of the one being made.
    fn operand(&mut self, id: u64) -> Step<Operand> {
        let known = &self.reader.values;
        let operand = match (id as usize).checked_sub(known.len()) {
            None => known[id as usize],
            Some(index) if index < self.collected.len() => self.make(index)?,
            Some(_) => return damaged(format_args!("there is no constant {id}")),
        };
        self.size = self.size.and(operand.size.enclosed()?);
        operand.constant().map(|_| operand)
    }

    fn next(&mut self, fields: &mut Fields<'_>) -> Step<Value> {
        Ok(self.operand(fields.next()?)?.value)
    }

    /// An operand after its type, which adds nothing once all are collected.
    fn next_typed(&mut self, fields: &mut Fields<'_>) -> Step<Value> {
        fields.next().and_then(|_| self.next(fields))
    }

    fn wrong_type<T>(&self, ty: Type) -> Step<T> {
        damaged(format_args!("a constant does not fit its type '{}'", self.reader.module.display_type(ty)))
    }

    fn constant(&mut self, code: u64, ty: Type, fields: &mut Fields<'_>) -> Step<Constant> {
        let module = &mut self.reader.module;
        if matches!(module[ty], TypeData::Void | TypeData::Function(_) | TypeData::Label | TypeData::Metadata) {
            return self.wrong_type(ty);
        }
        let kind = match code {
            NULL => return Ok(module.zero(ty)),
            UNDEF => ConstantKind::Undef,
            POISON => ConstantKind::Poison,
            INTEGER | WIDE_INTEGER | FLOAT => return self.number(code, ty, fields),
            STRING | C_STRING | DATA => return self.data(code, ty, fields.rest()),
            AGGREGATE => {
                let members = fields.rest().iter().map(|&id| self.operand(id)?.constant()).collect::<Step<_>>()?;
                return self.aggregate(ty, members);
            }
            BLOCK_ADDRESS | DSO_LOCAL_EQUIVALENT | NO_CFI | PTRAUTH | PTRAUTH_WITH_SYMBOL => {
                self.special_address(code, fields)?
            }
            ASM | ASM_OF_LLVM_13 | ASM_OF_LLVM_12 => self.inline_asm(code, fields)?,
            _ => return self.expression(code, ty, fields),
        };
        Ok(self.reader.module.constants.intern(ty, kind))
    }

    /// An integer or a float, or a vector that repeats one.
    fn number(&mut self, code: u64, ty: Type, fields: &mut Fields<'_>) -> Step<Constant> {
        let module = &mut self.reader.module;
        let lane = module.types.scalar(ty);
        let number = match (code, &module[lane]) {
            (INTEGER, TypeData::Int(_)) => module.int(lane, record::signed(fields.next()?).into()),
            (WIDE_INTEGER, TypeData::Int(_)) => {
                self.size = Size::of_text(fields.0.len());
                let value: BigInt = record::wide(fields.rest());
                module.big_int(lane, value)
            }
            (FLOAT, &TypeData::Float(kind)) => {
                let first = u128::from(fields.next()?);
                let bits = match kind {
                    FloatKind::X86Fp80 => first << 16 | u128::from(fields.next()? & 0xffff),
                    FloatKind::Fp128 | FloatKind::PpcFp128 => first | u128::from(fields.next()?) << 64,
                    _ => first & (u128::MAX >> (128 - kind.bits())),
                };
                module.constants.intern(lane, ConstantKind::Float(bits))
            }
            _ => return self.wrong_type(ty),
        };
        Ok(if lane == ty { number } else { module.constants.intern(ty, ConstantKind::Splat(number)) })
    }

    /// An array or vector of plain numbers.
    fn data(&mut self, code: u64, ty: Type, numbers: &[u64]) -> Step<Constant> {
        let module = &mut self.reader.module;
        let &[element] = module.types.parts(ty) else { return self.wrong_type(ty) };
        let Some(width) = module.data_width(element) else { return self.wrong_type(ty) };
        let numbers = numbers.iter().chain((code == C_STRING).then_some(&0));
        let mut bytes = Vec::with_capacity(numbers.size_hint().0 * width);
        numbers.for_each(|number| bytes.extend_from_slice(&number.to_le_bytes()[..width]));
        let count = bytes.len() / width;
        self.size = Size::of_text(count);
        match module[ty] {
            TypeData::Array { length: length @ 1.., .. } if length == count as u64 => {
                Ok(module.constants.intern(ty, ConstantKind::Data(bytes.into())))
            }
            _ => {
                let members = module.unpack_data(element, &bytes);
                self.aggregate(ty, members)
            }
        }
    }

    fn aggregate(&mut self, ty: Type, members: Vec<Constant>) -> Step<Constant> {
        let module = &mut self.reader.module;
        let mut types = members.iter().map(|&member| module[member].ty);
        let fits = match module[ty] {
            TypeData::Struct(ref data) => !data.opaque && types.eq(data.fields.iter().copied()),
            TypeData::Array { element, length } => members.len() as u64 == length && types.all(|it| it == element),
            TypeData::Vector { element, lanes, scalable: false } => {
                members.len() == lanes as usize && types.all(|it| it == element)
            }
            _ => false,
        };
        if !fits {
            return self.wrong_type(ty);
        }
        if let (Some(_), Some(&first)) = (module.types.lanes(ty), members.first())
            && members.iter().all(|&member| member == first)
            && let Some(splat) = self.splat(ty, first)
        {
            return Ok(splat);
        }
        Ok(self.reader.module.aggregate(ty, members))
    }

    /// The vector with `lane` in every lane, if the producer's text writes that as `splat`.
    fn splat(&mut self, ty: Type, lane: Constant) -> Option<Constant> {
        let module = &mut self.reader.module;
        let is_number =
            matches!(module[lane].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_));
        let fits = module.types.lanes(ty).is_some() && module.types.scalar(ty) == module[lane].ty;
        (is_number && fits && !self.reader.producer.is_before(FIRST_WITH_SPLAT))
            .then(|| module.constants.intern(ty, ConstantKind::Splat(lane)))
    }

    /// The element that a shuffle puts in every lane, which is how a scalable vector repeats one.
    fn repeated_lane(&self, vector: Value, mask: Constant) -> Option<Constant> {
        let module = &self.reader.module;
        let ConstantKind::InsertElement { element, index, .. } = module[vector.as_constant()?].kind else {
            return None;
        };
        (module.is_zero(index) && module[mask].kind == ConstantKind::Zero).then_some(element)
    }

    fn global(&mut self, fields: &mut Fields<'_>) -> Step<Global> {
        let address = self.next_typed(fields)?;
        self.reader.module.as_global(address).map_or_else(|| damaged("a constant needs the name of a global"), Ok)
    }

    fn special_address(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<ConstantKind> {
        Ok(match code {
            DSO_LOCAL_EQUIVALENT => ConstantKind::DsoLocalEquivalent(self.global(fields)?),
            NO_CFI => ConstantKind::NoCfi(self.global(fields)?),
            BLOCK_ADDRESS => {
                // Blocks are made in their order, so a block's number is its id. The last id is reserved.
                let (function, block) = (self.global(fields)?, Block::new(fields.small()?.min(u32::MAX - 1) as usize));
                self.reader.globals.addressed_blocks.push((function, block, self.reader.position));
                ConstantKind::BlockAddress { function, block }
            }
            _ => {
                let ids = fields.take(if code == PTRAUTH { 4 } else { 5 })?;
                let mut operands = ids.iter().map(|&id| self.operand(id)?.constant()).collect::<Step<Vec<_>>>()?;
                // The text leaves out the optional operands that are zero.
                while operands.len() > 2 && operands.pop_if(|last| self.reader.module.is_zero(*last)).is_some() {}
                ConstantKind::PtrAuth(operands.into())
            }
        })
    }

    fn inline_asm(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<ConstantKind> {
        self.size = Size::of_text(fields.0.len());
        if code == ASM {
            // Its function type, which each call states too.
            fields.next()?;
        }
        let flags = fields.next()?;
        if flags >> 4 != 0 {
            return unknown("flag of inline assembly");
        }
        let [side_effect, align_stack, intel_dialect, unwind] = [0, 1, 2, 3].map(|bit| flags >> bit & 1 != 0);
        let (text, constraints) = (self.reader.symbol(fields.counted()?)?, self.reader.symbol(fields.counted()?)?);
        let asm = InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
        Ok(ConstantKind::InlineAsm(Box::new(asm)))
    }

    fn expression(&mut self, code: u64, ty: Type, fields: &mut Fields<'_>) -> Step<Constant> {
        let (mut flags, mut in_range) = (0, None);
        let kind = match code {
            BINARY => {
                let types = &self.reader.module.types;
                let op = operators::binary(fields.next()?, types.float_kind(types.scalar(ty)).is_some())?;
                let kind = InstKind::Binary { op, lhs: self.next(fields)?, rhs: self.next(fields)? };
                flags = fields.or_zero();
                kind
            }
            UNARY => operators::negation(fields.next()?, self.next(fields)?)?,
            CAST => InstKind::Cast { op: operators::cast(fields.next()?)?, value: self.next_typed(fields)? },
            COMPARISON => {
                let (lhs, rhs) = (self.next_typed(fields)?, self.next(fields)?);
                operators::comparison(fields.next()?, lhs, rhs)?
            }
            SELECT => InstKind::Select {
                condition: self.next(fields)?,
                if_true: self.next(fields)?,
                if_false: self.next(fields)?,
            },
            EXTRACT_ELEMENT => {
                InstKind::ExtractElement { vector: self.next_typed(fields)?, index: self.next_typed(fields)? }
            }
            INSERT_ELEMENT => InstKind::InsertElement {
                vector: self.next(fields)?,
                element: self.next(fields)?,
                index: self.next_typed(fields)?,
            },
            SHUFFLE | RESIZING_SHUFFLE => {
                let lhs = if code == SHUFFLE { self.next(fields)? } else { self.next_typed(fields)? };
                let (rhs, mask) = (self.next(fields)?, self.operand(fields.next()?)?);
                let mask = self.reader.shuffle_mask(mask)?;
                if let Some(splat) = self.repeated_lane(lhs, mask).and_then(|lane| self.splat(ty, lane)) {
                    return Ok(splat);
                }
                InstKind::ShuffleVector { lhs, rhs, mask }
            }
            GEP | GEP_WITH_RANGE | PLAIN_GEP | INBOUNDS_GEP | GEP_WITH_MARKED_INDEX => {
                let source = self.reader.types.get(fields.next()?)?;
                self.size = source.size.flattened();
                flags = match code {
                    PLAIN_GEP => 0,
                    INBOUNDS_GEP => 1,
                    // The rest names an `inrange` index, which is dropped as it is from text.
                    GEP_WITH_MARKED_INDEX => fields.next()? & 1,
                    _ => fields.next()?,
                };
                if code == GEP_WITH_RANGE {
                    in_range = Some(fields.next().and_then(|width| byte_range(fields, width))?);
                }
                let (base, mut indices) = (self.next_typed(fields)?, Vec::new());
                while !fields.is_empty() {
                    indices.push(self.next_typed(fields)?);
                }
                InstKind::Gep { source: source.ty, base, indices: indices.into() }
            }
            _ => return unknown(format_args!("kind of constant {code}")),
        };
        let (flags, location) = (operators::flags(&kind, flags)?, self.reader.here());
        let data = InstData { flags, location, ..InstData::new(kind, ty) };
        let constant = self.reader.deferred.constant_for(&mut self.reader.module, data, in_range);
        if self.reader.deferred.contains(constant) {
            self.size = self.size.with_operation();
        }
        Ok(constant)
    }
}
