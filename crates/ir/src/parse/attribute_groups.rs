//! Reads lists of attributes, and merges in the `#N` groups, which are usually defined last.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lexer::Kind;
use super::{Parser, Step, invalid};
use crate::upgrade::FunctionAttributes;
use crate::{Attribute, AttributeKind, AttributeSet, Error, ErrorKind, Global, GlobalKind, Inst, Location, Type};

type Groups = SmallVec<[u32; 2]>;

#[derive(Default)]
pub(super) struct AttributeState {
    groups: FxHashMap<u32, Vec<Attribute>>,
    /// Whether a group's definition is being read, which spells alignments in its own way.
    pub is_in_group: bool,
    /// The groups of the list just read, until its owner has an id.
    unclaimed: Groups,
    uses: Vec<(Global, Option<Inst>, Groups)>,
    /// Spares sorting the same few lists, such as `noundef`, again and again.
    sets: FxHashMap<SmallVec<[Attribute; 4]>, AttributeSet>,
}

impl AttributeState {
    /// Drops the groups of a list whose owner has been skipped.
    pub fn forget_unclaimed(&mut self) {
        self.unclaimed.clear();
    }

    /// Records that the last function attributes belong to this global, or to this call within it.
    #[inline]
    pub fn claim_groups(&mut self, global: Global, inst: Option<Inst>) {
        if !self.unclaimed.is_empty() {
            self.uses.push((global, inst, std::mem::take(&mut self.unclaimed)));
        }
    }
}

impl Parser<'_> {
    fn cached_set(&mut self, list: SmallVec<[Attribute; 4]>) -> AttributeSet {
        if list.is_empty() {
            return AttributeSet::EMPTY;
        }
        *self.attributes.sets.entry(list).or_insert_with_key(|list| self.module.attribute_set(list.iter().cloned()))
    }

    /// The attributes of a parameter or result. `pointee` is the type that an old `byval` or `sret` leaves unsaid.
    #[inline]
    pub(super) fn value_attributes(&mut self, pointee: Option<Type>) -> Step<AttributeSet> {
        if !matches!(self.token.kind, Kind::Word | Kind::String) {
            return Ok(AttributeSet::EMPTY);
        }
        let mut list = SmallVec::new();
        while let Some(attribute) = self.attribute(pointee)? {
            list.push(attribute);
        }
        Ok(self.cached_set(list))
    }

    /// The attributes of a function, call or variable. The caller must then claim the groups among them.
    pub(super) fn function_attributes(&mut self) -> Step<AttributeSet> {
        let list = self.function_attribute_list()?;
        Ok(self.cached_set(list))
    }

    fn function_attribute_list(&mut self) -> Step<SmallVec<[Attribute; 4]>> {
        let mut list = FunctionAttributes::default();
        loop {
            if self.token.kind == Kind::AttributeGroup {
                let group = self.token_number()?;
                self.attributes.unclaimed.push(group);
            } else if list.add_old_keyword(self.word()) {
                self.advance();
            } else if let Some(attribute) = self.attribute(None)? {
                list.add(&mut self.module, attribute);
            } else {
                return Ok(list.finish());
            }
        }
    }

    /// `attributes #N = { ... }`
    pub(super) fn attribute_group(&mut self) -> Step {
        let location = self.here();
        self.advance();
        if self.token.kind != Kind::AttributeGroup {
            return self.expected("a group number such as '#0'");
        }
        let number = self.token_number()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let empty = self.at(b'}');
        self.attributes.is_in_group = true;
        let list = self.function_attribute_list()?;
        self.attributes.is_in_group = false;
        if !self.eat(b'}') {
            return self.expected("an attribute or '}'");
        }
        if empty || !self.attributes.unclaimed.is_empty() {
            return invalid(location, "an attribute group needs attributes, and cannot name another group");
        }
        self.attributes.groups.entry(number).or_default().extend(list);
        Ok(())
    }

    pub(super) fn finish_attributes(&mut self) {
        let (mut merged, mut missing) = (FxHashMap::default(), FxHashSet::default());
        for (global, inst, groups) in std::mem::take(&mut self.attributes.uses) {
            let (&mut own, location) = self.attributes_of(global, inst);
            let set = *merged.entry((own, groups)).or_insert_with_key(|(own, groups)| {
                let mut list: Vec<Attribute> = self.module[*own].iter().cloned().collect();
                for number in groups {
                    match self.attributes.groups.get(number) {
                        Some(group) => list.extend_from_slice(group),
                        None if missing.insert(*number) => {
                            let message = format!("attribute group #{number} is not defined, and is taken to be empty");
                            self.notes.push(Error::new(ErrorKind::UndefinedAttributes, location, message));
                        }
                        None => {}
                    }
                }
                self.module.attribute_set(list)
            });
            *self.attributes_of(global, inst).0 = set;
        }
        // A function's `align` is written among its attributes, but is a property of the global.
        for global in self.module.globals.ids().to_vec() {
            let Some(set) = self.module.function(global).map(|function| function.attributes.function) else { continue };
            if let Some(align) = self.module[set].align() {
                self.module[global].align = Some(align);
                *self.attributes_of(global, None).0 =
                    self.module.filter_attributes(set, |it| it.kind() != AttributeKind::Align);
            }
        }
    }

    fn attributes_of(&mut self, global: Global, inst: Option<Inst>) -> (&mut AttributeSet, Location) {
        let data = &mut self.module[global];
        match (&mut data.kind, inst) {
            (GlobalKind::Function(function), Some(inst)) => {
                let data = &mut function[inst];
                (&mut data.kind.as_call_mut().expect("only calls have groups").attributes.function, data.location)
            }
            (GlobalKind::Function(function), None) => (&mut function.attributes.function, data.location),
            (GlobalKind::Variable(variable), _) => (&mut variable.attributes, data.location),
            _ => unreachable!("aliases and ifuncs have no attributes"),
        }
    }
}
