//! Reads the instructions that end a block, other than the calls among them.

use rustc_hash::FxHashSet;

use super::operation::Operation;
use super::{Parser, Step, invalid};
use crate::{Block, ConstantKind, InstKind, Type};

fn terminator(kind: InstKind) -> Step<Operation> {
    Ok(Operation::new(kind, Type::VOID))
}

impl Parser<'_> {
    /// `label %name`
    #[inline]
    pub(super) fn label(&mut self) -> Step<Block> {
        self.expect_word("label")?;
        self.block_name()
    }

    fn next_label(&mut self) -> Step<Block> {
        self.expect(b',')?;
        self.label()
    }

    pub(super) fn ret(&mut self) -> Step<Operation> {
        let (location, ty) = (self.here(), self.type_or_void()?);
        let wanted = self.body().function.result;
        if ty != wanted {
            let [found, wanted] = [ty, wanted].map(|ty| self.module.display_type(ty));
            let message = format!("this returns '{found}', but the function's result type is '{wanted}'");
            return invalid(location, message);
        }
        terminator(InstKind::Ret { value: (ty != Type::VOID).then(|| self.value(ty)).transpose()? })
    }

    pub(super) fn branch(&mut self) -> Step<Operation> {
        if self.word() == "label" {
            return terminator(InstKind::Br { target: self.label()? });
        }
        let condition = self.operand()?;
        self.require(condition.ty == Type::I1, condition, "a branch condition must have type 'i1'")?;
        terminator(InstKind::CondBr {
            condition: condition.value,
            if_true: self.next_label()?,
            if_false: self.next_label()?,
        })
    }

    pub(super) fn switch(&mut self) -> Step<Operation> {
        let subject = self.operand()?;
        self.require(self.module.types.int_width(subject.ty).is_some(), subject, "'switch' needs an integer")?;
        let (default, mut cases, mut seen) = (self.next_label()?, Vec::new(), FxHashSet::default());
        self.expect(b'[')?;
        while !self.eat(b']') {
            let case = self.operand()?;
            self.same_type("this case", case.ty, subject.ty, case.location)?;
            let is_integer = |&value: &_| {
                matches!(self.module.constants[value].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_))
            };
            let Some(value) = case.value.as_constant().filter(is_integer) else {
                return invalid(case.location, "a case value must be a constant integer");
            };
            if !seen.insert(value) {
                return invalid(case.location, "duplicate case value in 'switch'");
            }
            cases.push((value, self.next_label()?));
        }
        terminator(InstKind::Switch { value: subject.value, default, cases })
    }

    pub(super) fn indirect_branch(&mut self) -> Step<Operation> {
        let address = self.pointer_operand()?;
        self.expect(b',')?;
        terminator(InstKind::IndirectBr { address, targets: self.list(b'[', b']', Self::label)? })
    }

    /// `unwind label %name` or `unwind to caller`
    fn unwind_target(&mut self) -> Step<Option<Block>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.label().map(Some) }
    }

    pub(super) fn catch_switch(&mut self) -> Step<Operation> {
        self.expect_word("within")?;
        let (parent, location, handlers) = (self.value(Type::TOKEN)?, self.here(), self.list(b'[', b']', Self::label)?);
        if handlers.is_empty() {
            return invalid(location, "'catchswitch' needs at least one handler");
        }
        let kind = InstKind::CatchSwitch { parent, handlers: handlers.into(), unwind: self.unwind_target()? };
        Ok(Operation::new(kind, Type::TOKEN))
    }

    pub(super) fn catch_return(&mut self) -> Step<Operation> {
        self.expect_word("from")?;
        let pad = self.value(Type::TOKEN)?;
        self.expect_word("to")?;
        terminator(InstKind::CatchRet { pad, target: self.label()? })
    }

    pub(super) fn cleanup_return(&mut self) -> Step<Operation> {
        self.expect_word("from")?;
        terminator(InstKind::CleanupRet { pad: self.value(Type::TOKEN)?, unwind: self.unwind_target()? })
    }
}
