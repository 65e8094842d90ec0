//! Resolves the names within a function: its parameters, values and blocks.
//!
//! A name used before its definition gets its id at once, with a stand-in that the definition overwrites. A wrong use
//! or definition is recorded, and reading goes on.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::body::ParsedBody;
use super::lexer::Kind;
use super::{Parser, Step, invalid, redefinition};
use crate::{Block, BlockData, Error, ErrorKind, Function, Inst, InstData, InstKind, Location, Name, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Local {
    Param(u32),
    Inst(Inst),
    Block(Block),
    /// Its definition has an error, so no use can be blamed for its type.
    Faulty,
}

pub(super) struct Locals {
    names: FxHashMap<Name, Local>,
    next_number: u32,
    /// Whether a skipped instruction may have taken a number without stating it.
    has_lost_number: bool,
    /// The uses that came before the definition, at another type than the first of them.
    disputed: Vec<(Name, Type, Location)>,
    /// The stand-ins whose definitions turned out to have another type.
    mistyped: FxHashMap<Inst, Name>,
}

impl Locals {
    /// The parameters of `function` have taken the numbers below `next_number`.
    pub fn new(function: &Function, next_number: u32) -> Self {
        let names = function.params.iter().zip(0..).map(|(param, index)| (param.name, Local::Param(index))).collect();
        Self { names, next_number, has_lost_number: false, disputed: Vec::new(), mistyped: FxHashMap::default() }
    }

    /// Lets every use of `name` pass, since its definition is faulty.
    pub fn give_up_on(&mut self, name: Name) {
        match name {
            Name::None => return self.has_lost_number = true,
            Name::Number(number) => self.next_number = self.next_number.max(number.saturating_add(1)),
            Name::Text(_) => {}
        }
        self.names.insert(name, Local::Faulty);
    }
}

impl ParsedBody {
    fn type_of(&self, local: Local) -> Type {
        match local {
            Local::Param(index) => self.function.params[index as usize].ty,
            Local::Inst(inst) => self.function[inst].ty,
            Local::Block(_) => Type::LABEL,
            Local::Faulty => Type::VOID,
        }
    }

    fn is_defined(&self, local: Local) -> bool {
        match local {
            Local::Param(_) | Local::Faulty => true,
            Local::Inst(inst) => self.function.layout.inst_block(inst).is_some(),
            Local::Block(block) => self.function.layout.contains_block(block),
        }
    }

    /// The definition, or until then the first use.
    fn location(&self, local: Local) -> Location {
        match local {
            Local::Param(_) | Local::Faulty => self.header,
            Local::Inst(inst) => self.function[inst].location,
            Local::Block(block) => self.function[block].location,
        }
    }

    #[inline]
    fn find_or_reserve(&mut self, name: Name, ty: Type, location: Location) -> Local {
        match self.locals.names.entry(name) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(stand_in(&mut self.function, name, ty, location)),
        }
    }
}

#[inline]
fn stand_in(function: &mut Function, name: Name, ty: Type, location: Location) -> Local {
    if ty == Type::LABEL {
        return Local::Block(function.blocks.push(BlockData { name, location }));
    }
    Local::Inst(function.insts.push(InstData { name, location, ..InstData::new(InstKind::Unreachable, ty) }))
}

impl Parser<'_> {
    /// Gives [`Local::Faulty`] for a use at the wrong type.
    #[inline]
    fn use_local(&mut self, name: Name, ty: Type, location: Location) -> Step<Local> {
        let Some(body) = &mut self.body else { return invalid(location, "a local value is used outside a function") };
        let local = body.find_or_reserve(name, ty, location);
        if body.type_of(local) == ty {
            return Ok(local);
        }
        if body.is_defined(local) {
            self.report_conflict(name, local, ty, location);
        } else {
            body.locals.disputed.push((name, ty, location));
        }
        Ok(Local::Faulty)
    }

    /// Reports that `name`, which is `local`, has the type `ty` at `location`.
    #[cold]
    fn report_conflict(&mut self, name: Name, local: Local, ty: Type, location: Location) {
        if matches!(local, Local::Faulty) {
            return;
        }
        let body = self.body.as_ref().expect("a function is being read");
        let (other, verb) = (body.location(local), if body.is_defined(local) { "defined" } else { "used" });
        let [here, there] = [ty, body.type_of(local)].map(|ty| self.module.display_type(ty));
        let name = self.module.display_name('%', name);
        let message =
            format!("'{name}' has type '{here}' here, but is {verb} with type '{there}' on line {}", other.line);
        self.damage.errors.push(Error { kind: ErrorKind::Invalid, location, message, related: Some(other) });
    }

    #[inline]
    pub(super) fn local_value(&mut self, ty: Type) -> Step<Value> {
        let (location, name) = (self.here(), self.token_name()?);
        match self.use_local(name, ty, location)? {
            Local::Param(index) => Ok(Value::Param(index)),
            Local::Inst(inst) => Ok(Value::Inst(inst)),
            Local::Block(_) => invalid(location, "a label cannot be used as a value"),
            Local::Faulty => Ok(self.module.poison(ty).into()),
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
        Ok(match self.use_local(name, Type::LABEL, location)? {
            Local::Block(block) => block,
            _ => self.body().function.blocks.push(BlockData { name: Name::None, location }),
        })
    }

    /// Finds or makes the entity that a definition of `name` fills in: a block for `label`, or else an instruction.
    #[inline]
    pub(super) fn define_local(&mut self, written: Name, ty: Type, location: Location) -> (Name, Local) {
        let body = self.body();
        let name = match Self::assign_number(written, &mut body.locals.next_number, '%', location) {
            Ok(name) => name,
            Err(error) => return self.define_nameless(written, ty, location, Err(error)),
        };
        let local = body.find_or_reserve(name, ty, location);
        if body.is_defined(local) {
            let earlier = body.location(local);
            let check = match local {
                Local::Faulty => Ok(()),
                _ => redefinition(location, earlier, format!("'{}'", self.module.display_name('%', name))),
            };
            return self.define_nameless(name, ty, location, check);
        }
        if body.type_of(local) == ty { (name, local) } else { (name, self.retype(name, local, ty, location)) }
    }

    /// Makes an entity for a definition that cannot have its name.
    #[cold]
    fn define_nameless(&mut self, name: Name, ty: Type, location: Location, check: Step) -> (Name, Local) {
        self.passes(check);
        let body = self.body();
        body.locals.give_up_on(name);
        body.has_its_edges &= ty != Type::LABEL;
        (Name::None, stand_in(&mut body.function, Name::None, ty, location))
    }

    /// Gives `name` a new entity, since its definition has another type than its first use.
    #[cold]
    fn retype(&mut self, name: Name, used: Local, ty: Type, location: Location) -> Local {
        self.report_conflict(name, used, ty, location);
        let body = self.body();
        if let Local::Inst(inst) = used {
            body.locals.mistyped.insert(inst, name);
        }
        body.locals.names.remove(&name);
        body.find_or_reserve(name, ty, location)
    }

    /// Reports what shows only at the end of a function: undefined names, and wrong uses before a definition.
    pub(super) fn finish_locals(&mut self) {
        let body = self.body.as_mut().expect("a function is being read");
        let mut early_uses = std::mem::take(&mut body.locals.disputed);
        if !body.locals.mistyped.is_empty() {
            early_uses.extend(body.later_uses_of_mistyped());
        }
        for (name, ty, location) in early_uses {
            let body = self.body();
            let local = body.locals.names[&name];
            if body.is_defined(local) && body.type_of(local) != ty {
                self.report_conflict(name, local, ty, location);
            }
        }

        let body = self.body.as_ref().expect("a function is being read");
        for (&name, &local) in body.locals.names.iter().filter(|&(_, &local)| !body.is_defined(local)) {
            if !(body.locals.has_lost_number && matches!(name, Name::Number(_))) {
                let what = if matches!(local, Local::Block(_)) { "label" } else { "value" };
                let message = format!("use of undefined {what} '{}'", self.module.display_name('%', name));
                self.damage.errors.push(Error::new(ErrorKind::UndefinedLocal, body.location(local), message));
            }
        }
    }
}

impl ParsedBody {
    /// The uses of each mistyped stand-in but the first, which the error at its definition points to.
    fn later_uses_of_mistyped(&self) -> Vec<(Name, Type, Location)> {
        let mut uses = Vec::new();
        for user in self.function.layout.insts().map(|inst| &self.function[inst]) {
            for used in user.kind.operands().into_iter().filter_map(Value::as_inst) {
                let name = self.locals.mistyped.get(&used).filter(|_| self.function[used].location < user.location);
                uses.extend(name.map(|&name| (name, self.function[used].ty, user.location)));
            }
        }
        uses
    }
}
