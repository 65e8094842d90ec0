//! Reads one instruction: the choice by opcode, and those that only compute a value.

use smallvec::SmallVec;

use super::operation::Operation;
use super::{Operand, Parser, Step, invalid};
use crate::{BinaryOp, CastOp, Clause, Flags, InstKind, TailKind, Type, TypeData, Value};

impl Parser<'_> {
    /// Reads from the opcode up to the attachments.
    pub(super) fn operation(&mut self) -> Step<Operation> {
        let opcode = self.word();
        let read: fn(&mut Self) -> Step<Operation> = match opcode {
            "load" => Self::load,
            "store" => Self::store,
            "br" => Self::branch,
            "getelementptr" => Self::gep_instruction,
            "call" => |parser| parser.call_instruction(None),
            "icmp" => |parser| parser.comparison_instruction("icmp", Flags::SAMESIGN),
            "fcmp" => |parser| parser.comparison_instruction("fcmp", Flags::FAST),
            "alloca" => Self::alloca,
            "phi" => Self::phi,
            "ret" => Self::ret,
            "select" => Self::select_instruction,
            "switch" => Self::switch,
            "invoke" => Self::invoke,
            "callbr" => Self::call_branch,
            "indirectbr" => Self::indirect_branch,
            "unreachable" => |_| Ok(Operation::new(InstKind::Unreachable, Type::VOID)),
            "resume" => |parser| Ok(Operation::new(InstKind::Resume { value: parser.operand()?.value }, Type::VOID)),
            "catchswitch" => Self::catch_switch,
            "catchret" => Self::catch_return,
            "cleanupret" => Self::cleanup_return,
            "landingpad" => Self::landing_pad,
            "catchpad" => |parser| parser.funclet_pad(|parent, args| InstKind::CatchPad { parent, args }),
            "cleanuppad" => |parser| parser.funclet_pad(|parent, args| InstKind::CleanupPad { parent, args }),
            "fence" => Self::fence,
            "cmpxchg" => Self::compare_exchange,
            "atomicrmw" => Self::read_modify_write,
            "va_arg" => Self::va_arg,
            "fneg" => Self::negation_instruction,
            "freeze" => |parser| parser.operand().map(|it| Operation::new(InstKind::Freeze { value: it.value }, it.ty)),
            "extractelement" => |parser| parser.operands().and_then(|operands| parser.extract_element(operands)),
            "insertelement" => |parser| parser.operands().and_then(|operands| parser.insert_element(operands)),
            "shufflevector" => |parser| parser.operands().and_then(|operands| parser.shuffle_vector(operands)),
            "bitextract" => Self::bit_extract,
            "bitinsert" => Self::bit_insert,
            "extractvalue" => |parser| parser.operand().and_then(|operand| parser.extract_value(operand)),
            "insertvalue" => |parser| parser.operands().and_then(|operands| parser.insert_value(operands)),
            _ => return self.operation_by_table(opcode),
        };
        self.advance();
        read(self)
    }

    fn operation_by_table(&mut self, opcode: &str) -> Step<Operation> {
        if let Some(op) = self.eat_keyword(BinaryOp::from_keyword) {
            let flags = self.flags(opcode, op.allowed_flags())?;
            let (lhs, rhs) = self.operand_pair()?;
            Ok(self.binary(op, lhs, rhs)?.with_flags(flags))
        } else if let Some(op) = self.eat_keyword(CastOp::from_keyword) {
            let flags = self.flags(opcode, op.allowed_flags())?;
            let operand = self.operand()?;
            Ok(self.cast(op, operand)?.with_flags(flags))
        } else if let Some(tail) = self.eat_keyword(TailKind::from_keyword) {
            self.expect_word("call")?;
            self.call_instruction(Some(tail))
        } else {
            self.expected("an instruction")
        }
    }

    /// `T a, U b, ...`
    pub(super) fn operands<const N: usize>(&mut self) -> Step<[Operand; N]> {
        let mut operands = [self.operand()?; N];
        for operand in &mut operands[1..] {
            *operand = self.next_operand()?;
        }
        Ok(operands)
    }

    /// `T a, b`
    fn operand_pair(&mut self) -> Step<(Operand, Operand)> {
        let lhs = self.operand()?;
        self.expect(b',')?;
        Ok((lhs, Operand { location: self.here(), ty: lhs.ty, value: self.value(lhs.ty)? }))
    }

    fn comparison_instruction(&mut self, opcode: &str, allowed: Flags) -> Step<Operation> {
        let (flags, predicate) = (self.flags(opcode, allowed)?, self.predicate(opcode)?);
        let (lhs, rhs) = self.operand_pair()?;
        Ok(self.comparison(predicate, lhs, rhs)?.with_flags(flags))
    }

    fn negation_instruction(&mut self) -> Step<Operation> {
        let (flags, operand) = (self.flags("fneg", Flags::FAST)?, self.operand()?);
        Ok(self.negation(operand)?.with_flags(flags))
    }

    fn select_instruction(&mut self) -> Step<Operation> {
        let (location, flags, operands) = (self.here(), self.flags("select", Flags::FAST)?, self.operands()?);
        let select = self.select(operands)?;
        self.check_fast_math(flags, select.ty, location)?;
        Ok(select.with_flags(flags))
    }

    fn gep_instruction(&mut self) -> Step<Operation> {
        let (flags, source, base) = (self.flags("getelementptr", Flags::GEP)?, self.ty()?, self.next_operand()?);
        let mut indices = SmallVec::<[Operand; 4]>::new();
        while self.eat_operand_comma() {
            indices.push(self.operand()?);
        }
        Ok(self.gep(source, base, &indices)?.with_flags(flags))
    }

    /// The type of a value that an instruction gives.
    pub(super) fn result_type(&mut self) -> Step<Type> {
        let (location, ty) = (self.here(), self.ty()?);
        self.check_value_type(ty, location).map(|()| ty)
    }

    fn phi(&mut self) -> Step<Operation> {
        let (location, flags, ty) = (self.here(), self.flags("phi", Flags::FAST)?, self.result_type()?);
        self.check_fast_math(flags, ty, location)?;
        let mut incoming = Vec::with_capacity(2);
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            incoming.push((value, self.block_name()?));
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(Operation::new(InstKind::Phi { incoming }, ty).with_flags(flags))
    }

    fn bit_extract(&mut self) -> Step<Operation> {
        let (location, ty) = (self.here(), self.ty()?);
        let (source, offset) = (self.next_operand()?, self.next_operand()?);
        self.check_bit_field(source, Operand { ty, location, ..source }, offset)?;
        Ok(Operation::new(InstKind::BitExtract { source: source.value, offset: offset.value }, ty))
    }

    fn bit_insert(&mut self) -> Step<Operation> {
        let [base, field, offset] = self.operands()?;
        self.check_bit_field(base, field, offset)?;
        Ok(Operation::new(InstKind::BitInsert { base: base.value, value: field.value, offset: offset.value }, base.ty))
    }

    fn check_bit_field(&self, whole: Operand, field: Operand, offset: Operand) -> Step {
        self.require(matches!(self.module[whole.ty], TypeData::Byte(_)), whole, "this operand needs a byte type")?;
        self.require(self.module.is_bit_field(field.ty), field, "a field is an integer, byte, float or pointer")?;
        self.same_type("the offset", offset.ty, Type::I32, offset.location)
    }

    fn va_arg(&mut self) -> Step<Operation> {
        let list = self.operand()?.value;
        self.expect(b',')?;
        Ok(Operation::new(InstKind::VaArg { list }, self.result_type()?))
    }

    fn landing_pad(&mut self) -> Step<Operation> {
        let (ty, cleanup, mut clauses) = (self.result_type()?, self.eat_word("cleanup"), Vec::new());
        while let word @ ("catch" | "filter") = self.word() {
            self.advance();
            let (location, constant) = (self.here(), self.typed_constant()?);
            let is_array = matches!(self.module[self.module[constant].ty], TypeData::Array { .. });
            if is_array != (word == "filter") {
                return invalid(location, "a 'filter' clause takes an array, and a 'catch' clause does not");
            }
            clauses.push(if is_array { Clause::Filter(constant) } else { Clause::Catch(constant) });
        }
        Ok(Operation::new(InstKind::LandingPad { cleanup, clauses: clauses.into() }, ty))
    }

    fn funclet_pad(&mut self, make: fn(Value, Box<[Value]>) -> InstKind) -> Step<Operation> {
        self.expect_word("within")?;
        let parent = self.value(Type::TOKEN)?;
        let args = self.list(b'[', b']', |parser| parser.ty().and_then(|ty| parser.argument_value(ty)))?;
        Ok(Operation::new(make(parent, args.into()), Type::TOKEN))
    }
}
