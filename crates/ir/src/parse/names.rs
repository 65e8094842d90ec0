//! Resolves the names that span the module: globals, comdats, and the blocks that `blockaddress` takes.
//!
//! A name used before its definition gets its id at once, with a stand-in that the definition overwrites.

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Kind;
use super::{Parser, Step, fail, fail_with_related, invalid, redefinition};
use crate::{
    Block, Comdat, ComdatData, ComdatKind, Constant, ConstantKind, ErrorKind, Global, GlobalData, GlobalKind, Location,
    Name, Symbol, Type, Variable, upgrade,
};

#[derive(Default)]
pub(super) struct GlobalNames {
    pub ids: FxHashMap<Name, Global>,
    pub defined: EntitySet<Global>,
    /// Intrinsics whose typed-pointer names were shortened, so that several declarations may now be one.
    pub renamed: EntitySet<Global>,
    /// The long names of those that have been declared.
    long_names: FxHashSet<Name>,
    /// The names whose definitions had an error, and were skipped.
    pub skipped: FxHashSet<Name>,
    next_number: u32,
    comdats: FxHashMap<Symbol, Comdat>,
    pub defined_comdats: EntitySet<Comdat>,
    /// For a function not yet read, the blocks that it must have; their ids count up from 0.
    pub promised_blocks: FxHashMap<Global, FxHashMap<Name, (Block, Location)>>,
    /// For a function already read, its blocks by name.
    known_blocks: FxHashMap<Global, FxHashMap<Name, Block>>,
    /// The operands of `dso_local_equivalent`, which must turn out to be code.
    pub need_code: Vec<(Global, Location)>,
}

impl GlobalNames {
    /// The names promised for `function`, in the order of their ids.
    pub fn take_promised_blocks(&mut self, function: Global) -> Vec<(Name, Location)> {
        let mut blocks: Vec<_> = self.promised_blocks.remove(&function).into_iter().flatten().collect();
        blocks.sort_unstable_by_key(|(_, (block, _))| *block);
        blocks.into_iter().map(|(name, (_, location))| (name, location)).collect()
    }
}

/// A global's name as it stands in the text.
#[derive(Clone, Copy)]
pub(super) struct GlobalName {
    pub name: Name,
    location: Location,
    /// The name as it was written, if that has been shortened.
    long_name: Option<Name>,
}

impl Parser<'_> {
    pub(super) fn global_name(&mut self) -> Step<GlobalName> {
        if !matches!(self.token.kind, Kind::GlobalName | Kind::GlobalNumber) {
            return self.expected("a global name such as '@f'");
        }
        let location = self.here();
        if self.token.text.starts_with("llvm.")
            && let Some(short) = upgrade::without_pointees(&self.token.unescaped(), &|name| self.knows_struct(name))
        {
            let long_name = Some(self.token_name()?);
            return Ok(GlobalName { name: Name::Text(self.module.symbols.intern(short)), location, long_name });
        }
        Ok(GlobalName { name: self.token_name()?, location, long_name: None })
    }

    fn find_or_reserve_global(&mut self, name: GlobalName, address_space: u32) -> Step<Global> {
        let GlobalName { name, location, long_name } = name;
        let global = *self.globals.ids.entry(name).or_insert_with(|| {
            let stand_in = GlobalData::new(name, GlobalKind::Variable(Variable::new(Type::I8, None)));
            self.module.globals.reserve(GlobalData { address_space, location, ..stand_in })
        });
        if long_name.is_some() {
            self.globals.renamed.insert(global);
        }
        let known = &self.module[global];
        if known.address_space != address_space {
            let (name, space, line) = (self.module.display_global(global), known.address_space, known.location.line);
            let message = format!("'{name}' is in address space {address_space} here, but in {space} on line {line}");
            return fail_with_related(ErrorKind::Invalid, location, known.location, message);
        }
        Ok(global)
    }

    /// `@name`, where a value of type `ty` is wanted.
    pub(super) fn global_reference(&mut self, ty: Type) -> Step<Global> {
        let name = self.global_name()?;
        let Some(space) = self.module.types.address_space(ty) else {
            let (global, ty) = (self.module.display_name('@', name.name), self.module.display_type(ty));
            return invalid(name.location, format!("'{global}' is a pointer, but '{ty}' is expected"));
        };
        self.find_or_reserve_global(name, space)
    }

    pub(super) fn global_address(&mut self, ty: Type) -> Step<Constant> {
        match self.global_reference(ty) {
            Ok(global) => Ok(self.module.constants.intern(ty, ConstantKind::Global(global))),
            // The name has been taken, unless it is malformed in itself.
            Err(error) if error.location != self.here() => Ok(self.poison_for(*error, ty)),
            Err(error) => Err(error),
        }
    }

    /// Adds `data` to the module under `name`.
    pub(super) fn define_global(&mut self, mut name: GlobalName, mut data: GlobalData) -> Step<Global> {
        name.name = Self::assign_number(name.name, &mut self.globals.next_number, '@', name.location)?;
        let known = self.globals.ids.get(&name.name).copied().filter(|&global| self.globals.defined.contains(global));
        let is_new_spelling = name.long_name.map(|long_name| self.globals.long_names.insert(long_name));
        if let Some(global) = known {
            let earlier = &self.module[global];
            let same =
                earlier.is_declaration() && earlier.value_type() == data.value_type() && data.as_function().is_some();
            if same && is_new_spelling.unwrap_or(self.globals.renamed.contains(global)) {
                return Ok(global);
            }
            return redefinition(name.location, earlier.location, format!("'{}'", self.module.display_global(global)));
        }
        let global = self.find_or_reserve_global(name, data.address_space)?;
        data.name = name.name;
        self.module[global] = data;
        self.module.globals.list(global);
        self.globals.defined.insert(global);
        Ok(global)
    }

    fn find_or_reserve_comdat(&mut self, name: Symbol, location: Location) -> Comdat {
        let reserve = || self.module.comdats.push(ComdatData { name, kind: ComdatKind::Any, location });
        *self.globals.comdats.entry(name).or_insert_with(reserve)
    }

    /// What follows `comdat` on the global called `owner`.
    pub(super) fn comdat_reference(&mut self, owner: Name, location: Location) -> Step<Comdat> {
        let name = match owner {
            _ if self.at(b'(') => self.parenthesised(|parser| match parser.token.kind {
                Kind::ComdatName => Ok(parser.token_symbol()),
                _ => parser.expected("a comdat name such as '$c'"),
            })?,
            Name::Text(name) => name,
            _ => return invalid(location, "an unnamed global must name its comdat"),
        };
        Ok(self.find_or_reserve_comdat(name, location))
    }

    /// `$name = comdat kind`
    pub(super) fn comdat_definition(&mut self) -> Step {
        let (location, name) = (self.here(), self.token_symbol());
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let kind = self.keyword("a selection kind such as 'any'", |word| {
            ComdatKind::from_keyword(if word == "noduplicates" { "nodeduplicate" } else { word })
        })?;
        let comdat = self.find_or_reserve_comdat(name, location);
        if !self.globals.defined_comdats.insert(comdat) {
            let what = format!("comdat '{}'", self.module.display_name('$', Name::Text(name)));
            return redefinition(location, self.module[comdat].location, what);
        }
        self.module.comdats[comdat] = ComdatData { name, kind, location };
        Ok(())
    }

    /// `@function, %block`
    pub(super) fn block_address(&mut self, ty: Type) -> Step<ConstantKind> {
        let function = self.global_reference(ty)?;
        self.expect(b',')?;
        if !matches!(self.token.kind, Kind::LocalName | Kind::LocalNumber) {
            return self.expected("the name of a block");
        }
        let (location, name) = (self.here(), self.token_name()?);
        let block = if self.body.as_ref().is_some_and(|body| body.global == function) {
            self.use_block(name, location)?
        } else if let Some(read) = self.module.function(function).filter(|read| !read.is_declaration()) {
            let index = || read.blocks.iter().map(|(block, data)| (data.name, block)).collect();
            let Some(&block) = self.globals.known_blocks.entry(function).or_insert_with(index).get(&name) else {
                let (function, name) = (self.module.display_global(function), self.module.display_name('%', name));
                return fail(ErrorKind::UndefinedLocal, location, format!("'{function}' has no block '{name}'"));
            };
            block
        } else {
            let promised = self.globals.promised_blocks.entry(function).or_default();
            let next = Block::new(promised.len());
            promised.entry(name).or_insert((next, location)).0
        };
        Ok(ConstantKind::BlockAddress { function, block })
    }
}
