//! Global variables, aliases and ifuncs, and the linkage of every global.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::body::{resolve_function, strip_casts};
use super::types::{TypeFacts, is_first_class, is_pointer};
use super::{Check, Verifier, show_global, show_type};
use crate::{
    Constant, ConstantKind, DllStorage, Global, GlobalData, GlobalKind, Linkage, Module, Name, Type, TypeData,
    Variable, Visibility,
};

const STRUCTOR_LISTS: [&[u8]; 2] = [b"llvm.global_ctors", b"llvm.global_dtors"];
const USED_LISTS: [&[u8]; 2] = [b"llvm.used", b"llvm.compiler.used"];

fn name_of<'m>(module: &'m Module, data: &GlobalData) -> &'m [u8] {
    if let Name::Text(name) = data.name { &module[name] } else { &[] }
}

/// Whether `global` is one of the lists that LLVM itself reads.
pub(super) fn is_special_list(module: &Module, global: Global) -> bool {
    let name = name_of(module, &module[global]);
    module[global].as_variable().is_some() && (STRUCTOR_LISTS.contains(&name) || USED_LISTS.contains(&name))
}

impl Verifier<'_> {
    pub(super) fn check_global(&mut self, global: Global) {
        let (module, data) = (self.module, &self.module[global]);
        self.global = Some(global);
        self.report(data.location, check_linkage(module, data).and_then(|()| check_comdat(module, data)));
        self.check_global_attachments(global);
        match &data.kind {
            GlobalKind::Function(function) => self.check_function(global, function),
            GlobalKind::Variable(variable) => {
                let check = check_variable(module, &self.types, data, variable);
                self.report(data.location, check.and_then(|()| check_special_list(module, data, variable)));
                if let Some(initializer) = variable.initializer {
                    self.check_initializer(data, initializer);
                }
            }
            GlobalKind::Alias { aliasee, .. } => self.check_constant(*aliasee, data.location),
            GlobalKind::IFunc { resolver, .. } => {
                self.check_constant(*resolver, data.location);
                self.report(data.location, check_ifunc(module, data, *resolver));
            }
        }
        self.global = None;
    }

    fn check_initializer(&mut self, data: &GlobalData, initializer: Constant) {
        let module = self.module;
        if !USED_LISTS.contains(&name_of(module, data)) {
            return self.check_constant(initializer, data.location);
        }
        // These lists keep their members alive without using them, so an intrinsic may be one.
        module[initializer].kind.for_each_operand(|member| {
            if module.as_global(member.into()).is_none_or(|global| !self.constants.is_listed(global)) {
                self.check_constant(member, data.location);
            }
        });
    }

    /// Checks where each alias leads. Each constant is walked once, however many aliases lead through it.
    pub(super) fn check_aliases(&mut self) {
        let module = self.module;
        let mut entered = EntitySet::new();
        let mut verdicts: SecondaryMap<Constant, Option<AliasTarget>> = SecondaryMap::new();
        for (_, data) in module.globals.iter() {
            let GlobalKind::Alias { aliasee, .. } = data.kind else { continue };
            let mut stack = vec![(aliasee, false)];
            while let Some((constant, parts_done)) = stack.pop() {
                if parts_done {
                    let part = |part: &Constant| verdicts[*part].unwrap_or(AliasTarget::Cycle);
                    let worst = alias_parts(module, constant).iter().map(part).max();
                    verdicts[constant] = worst.max(Some(AliasTarget::of(module, constant)));
                } else if entered.insert(constant) {
                    stack.push((constant, true));
                    stack.extend(alias_parts(module, constant).into_iter().map(|part| (part, false)));
                }
            }
            self.report(data.location, check_alias(module, data, aliasee, verdicts[aliasee]));
        }
    }
}

/// The worst thing that an aliasee mentions, through other aliases too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AliasTarget {
    Definition,
    Declaration(Global),
    ReplaceableAlias(Global),
    Cycle,
}

impl AliasTarget {
    fn of(module: &Module, constant: Constant) -> Self {
        let Some(global) = module.as_global(constant.into()) else { return Self::Definition };
        let data = &module[global];
        if matches!(data.kind, GlobalKind::Alias { .. }) && matches!(data.linkage, Linkage::Weak | Linkage::LinkOnce) {
            Self::ReplaceableAlias(global)
        } else if is_defined_elsewhere(data) {
            Self::Declaration(global)
        } else {
            Self::Definition
        }
    }
}

fn alias_parts(module: &Module, constant: Constant) -> Vec<Constant> {
    let mut parts = Vec::new();
    module[constant].kind.for_each_operand(|part| parts.push(part));
    if let Some(&GlobalKind::Alias { aliasee, .. }) =
        module.as_global(constant.into()).map(|global| &module[global].kind)
    {
        parts.push(aliasee);
    }
    parts
}

fn check_alias(module: &Module, data: &GlobalData, aliasee: Constant, target: Option<AliasTarget>) -> Check {
    let is_address = module.types.address_space(module[aliasee].ty) == Some(data.address_space)
        && matches!(module[aliasee].kind, ConstantKind::Global(_) | ConstantKind::Cast { .. } | ConstantKind::Gep(_));
    ensure!(is_address, Alias, "an alias must be of a global or of an expression, in its own address space");
    let is_copy = |data: &GlobalData| data.linkage == Linkage::AvailableExternally;
    if is_copy(data) {
        let holds = module.as_global(aliasee.into()).is_some_and(|global| is_copy(&module[global]));
        ensure!(holds, Alias, "an `available_externally` alias must be of an `available_externally` global");
    }
    match target {
        Some(AliasTarget::Cycle) => Err(fault!(Alias, "the alias leads to a cycle of aliases")),
        Some(AliasTarget::ReplaceableAlias(global)) => {
            Err(fault!(Alias, "the alias leads through {}, which the linker may replace", show_global(module, global)))
        }
        Some(AliasTarget::Declaration(global)) if !is_copy(data) => {
            Err(fault!(Alias, "the alias leads to {}, which this module does not define", show_global(module, global)))
        }
        _ => Ok(()),
    }
}

fn is_defined_elsewhere(data: &GlobalData) -> bool {
    data.is_declaration() || data.linkage == Linkage::AvailableExternally
}

fn check_ifunc(module: &Module, data: &GlobalData, resolver: Constant) -> Check {
    let global = resolve_function(module, resolver).ok_or_else(|| fault!(IFunc, "the resolver is not a function"))?;
    let name = || show_global(module, global);
    ensure!(!is_defined_elsewhere(&module[global]), IFunc, "the resolver {} is not defined in this module", name());
    let returns_pointer = module.function(global).is_some_and(|function| is_pointer(module, function.result));
    ensure!(returns_pointer, IFunc, "the resolver {} does not return a pointer", name());
    let same_space = module.types.address_space(module[resolver].ty) == Some(data.address_space);
    ensure!(same_space, IFunc, "the resolver is in another address space");
    Ok(())
}

fn check_linkage(module: &Module, data: &GlobalData) -> Check {
    let linkage = data.linkage;
    let suits = match (linkage, &data.kind) {
        (Linkage::External, _) => true,
        (Linkage::ExternWeak, GlobalKind::Variable(_)) => true,
        (Linkage::ExternWeak, _) => data.is_declaration(),
        _ if data.is_declaration() => false,
        (Linkage::Appending, GlobalKind::Variable(variable)) => matches!(module[variable.ty], TypeData::Array { .. }),
        (Linkage::Common, GlobalKind::Variable(_)) => true,
        (Linkage::Appending | Linkage::Common, _) | (Linkage::AvailableExternally, GlobalKind::IFunc { .. }) => false,
        _ => true,
    };
    let what = match &data.kind {
        _ if data.is_declaration() => "a declaration",
        GlobalKind::Variable(_) => "a variable that is not an array",
        GlobalKind::Function(_) => "a function definition",
        GlobalKind::Alias { .. } => "an alias",
        GlobalKind::IFunc { .. } => "an ifunc",
    };
    ensure!(suits, Linkage, "{what} cannot have `{linkage}` linkage");
    let visibility = data.visibility;
    if linkage.is_local() {
        ensure!(
            visibility == Visibility::Default,
            Linkage,
            "`{linkage}` linkage cannot be combined with `{visibility}`"
        );
        ensure!(data.dll_storage.is_none(), Linkage, "`{linkage}` linkage cannot be combined with a DLL storage class");
    }
    match data.dll_storage {
        Some(DllStorage::Export) => {
            ensure!(visibility != Visibility::Hidden, Linkage, "a `dllexport` global cannot be `hidden`");
        }
        Some(DllStorage::Import) => {
            let is_foreign = visibility == Visibility::Default && !data.dso_local && is_defined_elsewhere(data);
            ensure!(is_foreign, Linkage, "a `dllimport` global must be a declaration, visible and not `dso_local`");
        }
        None => {}
    }
    Ok(())
}

fn check_comdat(module: &Module, data: &GlobalData) -> Check {
    let Some(comdat) = data.comdat else { return Ok(()) };
    ensure!(!is_defined_elsewhere(data), Comdat, "only a definition can be in a comdat");
    let has_private_key =
        module.globals.find(module[comdat].name).is_some_and(|key| module[key].linkage == Linkage::Private);
    let is_coff = || {
        let triple = module.triple.map(|triple| module.symbols.text(triple)).unwrap_or_default();
        ["windows", "win32", "mingw", "cygwin", "uefi"].iter().any(|system| triple.contains(system))
            && !triple.ends_with("elf")
    };
    ensure!(!(has_private_key && is_coff()), Comdat, "on Windows, the global that names a comdat cannot be `private`");
    Ok(())
}

fn check_variable(module: &Module, facts: &TypeFacts, data: &GlobalData, variable: &Variable) -> Check {
    let (ty, contents) = (variable.ty, facts.contents(variable.ty));
    let allowed = is_first_class(module, ty)
        && !matches!(module[ty], TypeData::Label | TypeData::Metadata | TypeData::Token | TypeData::X86Amx)
        && !contents.scalable
        && !contents.not_global;
    ensure!(allowed, RestrictedType, "a global variable cannot hold {}", show_type(module, ty));
    let Some(initializer) = variable.initializer else { return Ok(()) };
    let found = module[initializer].ty;
    ensure!(found == ty, Constant, "the initializer is {}, not {}", show_type(module, found), show_type(module, ty));
    ensure!(
        module.is_sized(ty),
        UnsizedType,
        "cannot define a variable of {}, which has no size",
        show_type(module, ty)
    );
    if data.linkage == Linkage::Common {
        ensure!(module.is_zero(initializer), Linkage, "a `common` variable must start as zero");
        ensure!(!variable.constant, Linkage, "a `common` variable cannot be `constant`");
        ensure!(data.comdat.is_none(), Linkage, "a `common` variable cannot be in a comdat");
    }
    Ok(())
}

fn check_special_list(module: &Module, data: &GlobalData, variable: &Variable) -> Check {
    let name = name_of(module, data);
    let lists_structors = STRUCTOR_LISTS.contains(&name);
    if !lists_structors && !USED_LISTS.contains(&name) {
        return Ok(());
    }
    let name = module.name_text(data.name);
    let appends = variable.initializer.is_none() || data.linkage == Linkage::Appending;
    ensure!(appends, SpecialGlobal, "`@{name}` must have `appending` linkage");
    let TypeData::Array { element, length } = module[variable.ty] else { return Ok(()) };
    if lists_structors {
        let code = Some(module.data_layout().program_address_space);
        let is_entry = module.types.as_struct(element).is_some_and(|entry| {
            matches!(*entry.fields, [Type::I32, function, key]
                if module.types.address_space(function) == code && is_pointer(module, key))
        });
        ensure!(is_entry, SpecialGlobal, "`@{name}` must be an array of `{{ i32, ptr, ptr }}`");
        return Ok(());
    }
    let is_named = |&member: &Constant| {
        let global = module.as_global(strip_casts(module, member).into()).map(|global| &module[global]);
        global.is_some_and(|data| matches!(data.name, Name::Text(_)) && !matches!(data.kind, GlobalKind::IFunc { .. }))
    };
    let lists_globals = match variable.initializer.map(|list| &module[list].kind) {
        Some(ConstantKind::Aggregate(members)) => length > 0 && members.iter().all(is_named),
        other => other.is_none(),
    };
    ensure!(
        is_pointer(module, element) && lists_globals,
        SpecialGlobal,
        "`@{name}` must list one or more named globals"
    );
    Ok(())
}
