//! Reads a function's body: its blocks, and the instructions in them.

use super::lexer::Kind;
use super::locals::{Local, Locals};
use super::operation::Operation;
use super::refusal::DamagedBody;
use super::{Parser, Step, fail_with_related, invalid};
use crate::{Block, ErrorKind, Function, Global, InstData, InstKind, Location, MdValue, Name, Type, TypeData, Value};

pub(super) struct ParsedBody {
    pub global: Global,
    pub function: Function,
    pub header: Location,
    pub locals: Locals,
    /// Whether no error has cost it an edge, or left it unclear where one leads.
    pub has_its_edges: bool,
}

impl ParsedBody {
    /// Ends `block`, whose real end is not known.
    fn close(&mut self, block: Block) {
        self.has_its_edges = false;
        let location = self.function[block].location;
        self.function.append_inst(block, InstData { location, ..InstData::new(InstKind::Unreachable, Type::VOID) });
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn body(&mut self) -> &mut ParsedBody {
        self.body.as_mut().expect("a function is being read")
    }

    pub(super) fn check_value_type(&self, ty: Type, location: Location) -> Step {
        self.check_type(ty, "be the type of a value here", location, |data| {
            !matches!(data, TypeData::Function(_) | TypeData::Label | TypeData::Metadata)
        })
    }

    /// Reads `{ ... }` into `function`, whose parameters have taken the numbers below `next_number`.
    pub(super) fn function_body(&mut self, global: Global, function: Function, next_number: u32) -> Step<Function> {
        let (locals, header) = (Locals::new(&function, next_number), self.module[global].location);
        let (start, errors_before, nodes_before) =
            (self.here(), self.damage.errors.len(), self.module.metadata.ids().len());
        self.body = Some(ParsedBody { global, function, header, locals, has_its_edges: true });
        for (name, location) in self.globals.take_promised_blocks(global) {
            self.use_block(name, location)?;
        }
        self.expect(b'{')?;
        let mut has_use_lists = false;
        while !self.at(b'}') {
            if self.word() == "uselistorder" {
                self.use_list_order()?;
                has_use_lists = true;
            } else if has_use_lists {
                return self.expected("'uselistorder' or '}'");
            } else {
                self.block()?;
            }
        }
        if self.body().function.is_declaration() {
            return invalid(self.here(), "a function body needs at least one block");
        }
        self.finish_locals();
        let mut body = self.body.take().expect("a function is being read");
        if self.damage.errors.len() > errors_before {
            self.mend(&mut body, nodes_before);
            self.damage.bodies.push(DamagedBody { span: start..self.here(), has_its_edges: body.has_its_edges });
        }
        self.advance();
        body.function.insts.shrink_to_fit();
        Ok(body.function)
    }

    /// Leaves a body that had errors with no reference to what was never defined. `first_node` is the first that it made.
    #[cold]
    fn mend(&mut self, body: &mut ParsedBody, first_node: usize) {
        for block in body.function.blocks.keys() {
            if !body.function.layout.contains_block(block) {
                body.function.layout.append_block(block);
                body.close(block);
            }
        }
        let function = &mut body.function;
        let missing = function.insts.iter().filter(|&(inst, _)| function.layout.inst_block(inst).is_none());
        let poisons: rustc_hash::FxHashMap<Value, Value> =
            missing.map(|(inst, data)| (inst.into(), self.module.poison(data.ty).into())).collect();
        function.map_values(|value| poisons.get(&value).copied().unwrap_or(value));
        for node in (first_node..self.module.metadata.ids().len()).map(crate::EntityRef::new) {
            for operand in self.module.metadata.operands_mut(node) {
                let poison = operand.as_value().and_then(|value| poisons.get(&value));
                *operand = poison.map_or(*operand, |&poison| MdValue::from(poison));
            }
        }
    }

    fn block(&mut self) -> Step {
        let location = self.here();
        let name =
            if matches!(self.token.kind, Kind::Label | Kind::LabelNumber) { self.token_name()? } else { Name::None };
        let (name, Local::Block(block)) = self.define_local(name, Type::LABEL, location) else {
            unreachable!("only blocks have type 'label'")
        };
        let function = &mut self.body().function;
        function[block].location = location;
        function.layout.append_block(block);
        loop {
            let start = self.checkpoint();
            let ends_block = match self.instruction(block) {
                Ok(ends_block) => ends_block,
                Err(error) => self.skip_instruction(start, error, block)?,
            };
            if ends_block {
                return Ok(());
            }
            if matches!(self.token.kind, Kind::Label | Kind::LabelNumber | Kind::Mark(b'}')) {
                let message = format!("block '{}' does not end in a terminator", self.module.display_name('%', name));
                self.passes(fail_with_related(ErrorKind::Invalid, self.here(), location, message));
                self.body().close(block);
                return Ok(());
            }
        }
    }

    /// `%name =`, if it is next.
    #[inline]
    pub(super) fn result_name(&mut self) -> Step<Name> {
        if !matches!(self.token.kind, Kind::LocalName | Kind::LocalNumber) {
            return Ok(Name::None);
        }
        let name = self.token_name()?;
        self.expect(b'=').map(|()| name)
    }

    /// Reads an instruction with the debug records before it, and says whether it ends the block.
    fn instruction(&mut self, block: Block) -> Step<bool> {
        let mut debug_records = Vec::new();
        while self.token.kind == Kind::Record {
            debug_records.push(self.debug_record()?);
        }
        debug_records.shrink_to_fit();
        let (location, name) = (self.here(), self.result_name()?);
        let Operation { kind, ty, flags } = self.operation()?;
        let (ends_block, attachments) = (kind.is_terminator(), self.instruction_attachments()?);
        let mut data = InstData { kind, ty, flags, name, location, attachments, debug_records };
        let inst = if ty != Type::VOID {
            self.check_value_type(ty, location)?;
            let (name, Local::Inst(inst)) = self.define_local(name, ty, location) else {
                unreachable!("an undefined value is an instruction")
            };
            data.name = name;
            self.body().function[inst] = data;
            inst
        } else if name == Name::None {
            self.body().function.insts.push(data)
        } else {
            return invalid(location, "an instruction that gives no value cannot have a name");
        };
        let body = self.body();
        body.function.layout.append_inst(inst, block);
        let global = body.global;
        self.attributes.claim_groups(global, Some(inst));
        Ok(ends_block)
    }
}
