//! Reads constant expressions, including those that LLVM 22 no longer has.

use super::operation::Operation;
use super::{Operand, Parser, Step, invalid};
use crate::{BinaryOp, CastOp, Constant, Flags, InstData, Value};

impl Parser<'_> {
    pub(super) fn constant_expression(&mut self) -> Step<Constant> {
        let (location, opcode) = (self.here(), self.word());
        let mut in_range = None;
        let Operation { kind, ty, flags } = if opcode == "getelementptr" {
            self.advance();
            let flags = self.flags(opcode, Flags::GEP)?;
            in_range = self.eat_word("inrange").then(|| self.byte_range()).transpose()?;
            // `inrange` left the indices in the release that brought `nuw` and `nusw`.
            let may_be_old = in_range.is_none() && (flags.is_empty() || flags == Flags::INBOUNDS | Flags::NUSW);
            self.parenthesised(|parser| parser.constant_gep(may_be_old))?.with_flags(flags)
        } else if let Some(op) = self.eat_keyword(CastOp::from_keyword) {
            self.parenthesised(|parser| parser.constant_operand().and_then(|operand| parser.cast(op, operand)))?
        } else if let Some(op) = self.eat_keyword(BinaryOp::from_keyword) {
            let flags = self.flags(opcode, op.allowed_flags().without(Flags::FAST | Flags::DISJOINT))?;
            let [lhs, rhs] = self.parenthesised(Self::constant_operands)?;
            self.binary(op, lhs, rhs)?.with_flags(flags)
        } else {
            self.rarer_expression(opcode)?
        };
        let data = InstData { flags, location, ..InstData::new(kind, ty) };
        Ok(self.deferred.constant_for(&mut self.module, data, in_range))
    }

    fn rarer_expression(&mut self, opcode: &str) -> Step<Operation> {
        let read: fn(&mut Self) -> Step<Operation> = match opcode {
            "icmp" | "fcmp" => {
                self.advance();
                let predicate = self.predicate(opcode)?;
                let [lhs, rhs] = self.parenthesised(Self::constant_operands)?;
                return self.comparison(predicate, lhs, rhs);
            }
            "fneg" => |parser| parser.constant_operand().and_then(|operand| parser.negation(operand)),
            "select" => |parser| parser.constant_operands().and_then(|operands| parser.select(operands)),
            "extractelement" => {
                |parser| parser.constant_operands().and_then(|operands| parser.extract_element(operands))
            }
            "insertelement" => |parser| parser.constant_operands().and_then(|operands| parser.insert_element(operands)),
            "shufflevector" => |parser| parser.constant_operands().and_then(|operands| parser.shuffle_vector(operands)),
            "extractvalue" => |parser| parser.constant_operand().and_then(|operand| parser.extract_value(operand)),
            "insertvalue" => |parser| parser.constant_operands().and_then(|operands| parser.insert_value(operands)),
            _ => return self.expected("a value"),
        };
        self.advance();
        self.parenthesised(read)
    }

    fn constant_operand(&mut self) -> Step<Operand> {
        let (location, constant) = (self.here(), self.typed_constant()?);
        Ok(Operand { ty: self.module[constant].ty, value: Value::Constant(constant), location })
    }

    fn constant_operands<const N: usize>(&mut self) -> Step<[Operand; N]> {
        let mut operands = [self.constant_operand()?; N];
        for operand in &mut operands[1..] {
            self.expect(b',')?;
            *operand = self.constant_operand()?;
        }
        Ok(operands)
    }

    fn constant_gep(&mut self, mut may_mark_index: bool) -> Step<Operation> {
        let source = self.ty()?;
        self.expect(b',')?;
        let (base, mut indices) = (self.constant_operand()?, Vec::new());
        while self.eat(b',') {
            // Before LLVM 19, `inrange` marked an index. Dropping it, as LLVM does, only allows more.
            may_mark_index = may_mark_index && !self.eat_word("inrange");
            indices.push(self.constant_operand()?);
        }
        self.gep(source, base, &indices)
    }

    /// `(start, end)`, which must not be empty.
    pub(super) fn byte_range(&mut self) -> Step<(i64, i64)> {
        let location = self.here();
        let range: (i64, i64) = self.parenthesised(|parser| {
            let start = parser.number()?;
            parser.expect(b',')?;
            Ok((start, parser.number()?))
        })?;
        if range.0 < range.1 { Ok(range) } else { invalid(location, "the end of this range must be above its start") }
    }
}
