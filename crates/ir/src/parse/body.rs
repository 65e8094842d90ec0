//! Reads a function's body, and resolves its local names.
//!
//! A name used before its definition gets its id at once, with a stand-in that the definition overwrites.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::lexer::Kind;
use super::operation::Operation;
use super::{Parser, Step, fail, fail_with_related, invalid, redefinition};
use crate::{
    Block, BlockData, ErrorKind, Function, Global, Inst, InstData, InstKind, Location, Name, Type, TypeData, Value,
};

#[derive(Clone, Copy)]
enum Local {
    Param(u32),
    Inst(Inst),
    Block(Block),
}

pub(super) struct ParsedBody {
    pub global: Global,
    pub function: Function,
    header: Location,
    locals: FxHashMap<Name, Local>,
    next_number: u32,
}

impl ParsedBody {
    fn type_of(&self, local: Local) -> Type {
        match local {
            Local::Param(index) => self.function.params[index as usize].ty,
            Local::Inst(inst) => self.function[inst].ty,
            Local::Block(_) => Type::LABEL,
        }
    }

    fn is_defined(&self, local: Local) -> bool {
        match local {
            Local::Param(_) => true,
            Local::Inst(inst) => self.function.layout.inst_block(inst).is_some(),
            Local::Block(block) => self.function.layout.contains_block(block),
        }
    }

    /// The definition, or until then the first use.
    fn location(&self, local: Local) -> Location {
        match local {
            Local::Param(_) => self.header,
            Local::Inst(inst) => self.function[inst].location,
            Local::Block(block) => self.function[block].location,
        }
    }

    #[inline]
    fn find_or_reserve(&mut self, name: Name, ty: Type, location: Location) -> Local {
        match self.locals.entry(name) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) if ty == Type::LABEL => {
                *entry.insert(Local::Block(self.function.blocks.push(BlockData { name, location })))
            }
            Entry::Vacant(entry) => {
                let stand_in = InstData { name, location, ..InstData::new(InstKind::Unreachable, ty) };
                *entry.insert(Local::Inst(self.function.insts.push(stand_in)))
            }
        }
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

    #[inline]
    fn use_local(&mut self, name: Name, ty: Type, location: Location) -> Step<Local> {
        let Some(body) = &mut self.body else { return invalid(location, "a local value is used outside a function") };
        let local = body.find_or_reserve(name, ty, location);
        if body.type_of(local) == ty { Ok(local) } else { self.conflicting_types(name, local, ty, location) }
    }

    #[cold]
    fn conflicting_types<T>(&self, name: Name, local: Local, ty: Type, location: Location) -> Step<T> {
        let body = self.body.as_ref().expect("a function is being read");
        let (earlier, verb) = (body.location(local), if body.is_defined(local) { "defined" } else { "used" });
        let [here, there] = [ty, body.type_of(local)].map(|ty| self.module.display_type(ty));
        let name = self.module.display_name('%', name);
        let message =
            format!("'{name}' has type '{here}' here, but is {verb} with type '{there}' on line {}", earlier.line);
        fail_with_related(ErrorKind::Invalid, location, earlier, message)
    }

    #[inline]
    pub(super) fn local_value(&mut self, ty: Type) -> Step<Value> {
        let (location, name) = (self.here(), self.token_name()?);
        match self.use_local(name, ty, location)? {
            Local::Param(index) => Ok(Value::Param(index)),
            Local::Inst(inst) => Ok(Value::Inst(inst)),
            Local::Block(_) => invalid(location, "a label cannot be used as a value"),
        }
    }

    /// `%name`, as a block.
    #[inline]
    pub(super) fn block_name(&mut self) -> Step<Block> {
        if !matches!(self.token.kind, Kind::LocalName | Kind::LocalNumber) {
            return self.expected("the name of a block");
        }
        let (location, name) = (self.here(), self.token_name()?);
        self.use_block(name, location)
    }

    #[inline]
    pub(super) fn use_block(&mut self, name: Name, location: Location) -> Step<Block> {
        match self.use_local(name, Type::LABEL, location)? {
            Local::Block(block) => Ok(block),
            _ => invalid(location, "expected the name of a block"),
        }
    }

    /// Finds or makes the entity that a definition of `name` fills in.
    #[inline]
    fn define_local(&mut self, name: Name, ty: Type, location: Location) -> Step<(Name, Local)> {
        let body = self.body();
        let name = Self::assign_number(name, &mut body.next_number, '%', location)?;
        let local = body.find_or_reserve(name, ty, location);
        if body.is_defined(local) {
            let earlier = body.location(local);
            return redefinition(location, earlier, format!("'{}'", self.module.display_name('%', name)));
        }
        if body.type_of(local) == ty { Ok((name, local)) } else { self.conflicting_types(name, local, ty, location) }
    }

    /// Reads `{ ... }` into `function`, whose parameters have taken the numbers below `next_number`.
    pub(super) fn function_body(&mut self, global: Global, function: Function, next_number: u32) -> Step<Function> {
        let params = function.params.iter().zip(0..).map(|(param, index)| (param.name, Local::Param(index)));
        let (locals, header) = (params.collect(), self.module[global].location);
        self.body = Some(ParsedBody { global, function, header, locals, next_number });
        for (name, location) in self.globals.take_promised_blocks(global) {
            self.use_block(name, location)?;
        }
        self.expect(b'{')?;
        if self.at(b'}') {
            return invalid(self.here(), "a function body needs at least one block");
        }
        while !self.at(b'}') {
            if matches!(self.word(), "uselistorder" | "uselistorder_bb") {
                self.use_list_order()?;
            } else {
                self.block()?;
            }
        }
        let body = self.body.take().expect("a function is being read");
        let undefined = body.locals.iter().filter(|&(_, &local)| !body.is_defined(local));
        if let Some((&name, &local)) = undefined.min_by_key(|&(_, &local)| body.location(local)) {
            let what = if matches!(local, Local::Block(_)) { "label" } else { "value" };
            let message = format!("use of undefined {what} '{}'", self.module.display_name('%', name));
            return fail(ErrorKind::UndefinedLocal, body.location(local), message);
        }
        if body.function.is_declaration() {
            return invalid(self.here(), "a function body needs at least one block");
        }
        self.advance();
        let mut function = body.function;
        function.insts.shrink_to_fit();
        Ok(function)
    }

    fn block(&mut self) -> Step {
        let location = self.here();
        let name =
            if matches!(self.token.kind, Kind::Label | Kind::LabelNumber) { self.token_name()? } else { Name::None };
        let (name, Local::Block(block)) = self.define_local(name, Type::LABEL, location)? else {
            unreachable!("only blocks have type 'label'")
        };
        let function = &mut self.body().function;
        function[block].location = location;
        function.layout.append_block(block);
        while !self.instruction(block)? {
            if matches!(self.token.kind, Kind::Label | Kind::LabelNumber | Kind::Mark(b'}')) {
                break;
            }
        }
        if self.body().function.terminator(block).is_none() {
            let message = format!("block '{}' does not end in a terminator", self.module.display_name('%', name));
            return fail_with_related(ErrorKind::Invalid, self.here(), location, message);
        }
        Ok(())
    }

    /// Reads an instruction with the debug records before it, and says whether it ends the block.
    fn instruction(&mut self, block: Block) -> Step<bool> {
        let mut debug_records = Vec::new();
        while self.token.kind == Kind::Record {
            debug_records.push(self.debug_record()?);
        }
        debug_records.shrink_to_fit();
        let (location, mut name) = (self.here(), Name::None);
        if matches!(self.token.kind, Kind::LocalName | Kind::LocalNumber) {
            name = self.token_name()?;
            self.expect(b'=')?;
        }
        let Operation { kind, ty, flags } = self.operation()?;
        let (ends_block, attachments) = (kind.is_terminator(), self.instruction_attachments()?);
        let mut data = InstData { kind, ty, flags, name, location, attachments, debug_records };
        let inst = if ty != Type::VOID {
            self.check_value_type(ty, location)?;
            let (name, Local::Inst(inst)) = self.define_local(name, ty, location)? else {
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
