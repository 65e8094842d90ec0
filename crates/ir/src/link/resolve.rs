//! Decides which definition each name and comdat ends up with, and moves the winners.

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use super::link_error;
use super::prepare::{array_entries, drop_list_entries, live_entries, set_array_entries};
use super::renumber::Renumbering;
use crate::{
    Comdat, ComdatData, ComdatKind, Constant, ConstantKind, Error, Global, GlobalData, GlobalKind, Linkage, Module,
    Name, Type, TypeData, Variable, Visibility,
};

#[derive(Clone, Copy, PartialEq)]
enum GlobalFate {
    /// The source's global is new to the result.
    Add,
    /// The source's global replaces one of the same name.
    Replace,
    /// The result keeps the one that it has.
    Keep,
    /// Their arrays are joined.
    Append,
}

pub(super) struct Resolution {
    outcomes: Vec<(Global, GlobalFate)>,
    /// The source's definitions that lost to earlier ones.
    pub discarded: EntitySet<Global>,
    /// The source's comdats that lost to earlier ones.
    lost_comdats: EntitySet<Comdat>,
}

/// How strongly a global claims its name. Two of the greatest strength clash.
fn strength(data: &GlobalData) -> u8 {
    match data.linkage {
        Linkage::ExternWeak => 0,
        _ if data.is_declaration() => 1,
        Linkage::AvailableExternally => 2,
        Linkage::LinkOnce | Linkage::LinkOnceOdr => 3,
        Linkage::Weak | Linkage::WeakOdr => 4,
        Linkage::Common => 5,
        _ => STRONG,
    }
}

const STRONG: u8 = 6;

fn size_of(module: &Module, global: Global) -> Option<u64> {
    module.layout_of(module[global].as_variable()?.ty).map(|layout| layout.size)
}

/// A module for which `blockaddress` names a block of `function` cannot lose that function's body.
fn check_replaceable(
    linked: &Module,
    function: Global,
    addressed: &FxHashSet<Global>,
    by: &GlobalData,
) -> Result<(), Error> {
    if !addressed.contains(&function) {
        return Ok(());
    }
    let message =
        format!("this replaces '{}', whose blocks have their addresses taken", linked.display_global(function));
    Err(link_error(by.location, Some(linked[function].location), message))
}

/// Takes a global out of a comdat that lost. Others may still refer to it, so a local one keeps its definition.
/// It leaves its section, where it would be a second copy.
fn leave_comdat(data: &mut GlobalData) {
    (data.comdat, data.section) = (None, None);
    if data.linkage.is_local() {
        return;
    }
    (data.linkage, data.attachments) = (Linkage::External, Default::default());
    match &mut data.kind {
        GlobalKind::Variable(variable) => variable.initializer = None,
        GlobalKind::Function(function) => function.clear_body(),
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
    }
}

impl Resolution {
    /// Fills in the comdats and globals of `import`, reserving ids for those that are new.
    pub fn decide(linked: &mut Module, source: &Module, import: &mut Import) -> Result<Self, Error> {
        let mut resolution = Self { outcomes: Vec::new(), discarded: EntitySet::new(), lost_comdats: EntitySet::new() };
        resolution.decide_comdats(linked, source, import)?;
        let block_addresses =
            linked.constants.iter().filter(|(_, it)| matches!(it.kind, ConstantKind::BlockAddress { .. }));
        let addressed: FxHashSet<Global> = block_addresses.filter_map(|(_, data)| data.kind.global()).collect();
        for (global, data) in source.globals.iter() {
            let lost =
                data.comdat.is_some_and(|comdat| resolution.lost_comdats.contains(comdat)) && !data.linkage.is_local();
            let (target, outcome) = match namesake(linked, source, global, import) {
                None => {
                    let stand_in = GlobalData::new(Name::None, GlobalKind::Variable(Variable::new(Type::I8, None)));
                    (linked.globals.reserve(stand_in), GlobalFate::Add)
                }
                Some(target) => (target, choose(linked, target, source, global, lost)?),
            };
            if outcome == GlobalFate::Replace {
                check_replaceable(linked, target, &addressed, data)?;
            }
            if lost || outcome == GlobalFate::Keep && !data.is_declaration() {
                resolution.discarded.insert(global);
            }
            import.globals[global.index()] = Some(target);
            resolution.outcomes.push((global, outcome));
        }
        Ok(resolution)
    }

    fn decide_comdats(&mut self, linked: &mut Module, source: &Module, import: &mut Import) -> Result<(), Error> {
        let known: FxHashMap<_, _> = linked.comdats.iter().map(|(comdat, data)| (data.name, comdat)).collect();
        let mut beaten = EntitySet::new();
        for (comdat, data) in source.comdats.iter() {
            let name = import.symbol(data.name);
            let Some(&earlier) = known.get(&name) else {
                import.comdats.push(linked.comdats.push(ComdatData { name, ..*data }));
                continue;
            };
            import.comdats.push(earlier);
            let (ours, theirs) = (linked.globals.find(name), source.globals.find(data.name));
            // A comdat that is named after a local symbol is private to its module.
            if ours.is_some_and(|key| linked[key].linkage.is_local())
                || theirs.is_some_and(|key| source[key].linkage.is_local())
            {
                continue;
            }
            let sizes = (ours.and_then(|key| size_of(linked, key)), theirs.and_then(|key| size_of(source, key)));
            let refuse = |cause: &str| {
                let message = format!("comdat '{}' {cause}", linked.display_name('$', Name::Text(name)));
                Err(link_error(data.location, Some(linked[earlier].location), message))
            };
            use ComdatKind::{Any, ExactMatch, Largest, NoDeduplicate, SameSize};
            match (linked[earlier].kind, data.kind) {
                (NoDeduplicate, NoDeduplicate) => false,
                (Largest, Any | Largest) | (Any, Largest) if sizes.1 > sizes.0 => beaten.insert(earlier),
                (Any | Largest, Any | Largest) => self.lost_comdats.insert(comdat),
                (SameSize, SameSize) | (ExactMatch, ExactMatch) if sizes.0 == sizes.1 => {
                    self.lost_comdats.insert(comdat)
                }
                (SameSize, SameSize) | (ExactMatch, ExactMatch) => {
                    return refuse("has another size in an earlier module");
                }
                _ => return refuse("has another selection kind in an earlier module"),
            };
        }
        if !beaten.is_empty() {
            drop_list_entries(linked, |linked, key| linked[key].comdat.is_some_and(|comdat| beaten.contains(comdat)));
        }
        for global in linked.globals.ids().to_vec() {
            if linked[global].comdat.is_some_and(|comdat| beaten.contains(comdat)) {
                leave_comdat(&mut linked[global]);
            }
        }
        Ok(())
    }

    /// Moves the source's globals into the result.
    pub fn move_globals(&self, linked: &mut Module, source: &mut Module, import: &Import) -> Result<(), Error> {
        let mut lost = self.discarded.clone();
        let in_lost_comdat = |data: &GlobalData| data.comdat.is_some_and(|comdat| self.lost_comdats.contains(comdat));
        lost.extend(source.globals.iter().filter(|(_, data)| in_lost_comdat(data)).map(|(global, _)| global));
        // Public names go first, so that it is a local global that yields in a clash.
        let (mut added, mut local, mut overridden) = (Vec::new(), Vec::new(), Vec::new());
        for &(global, outcome) in &self.outcomes {
            let Some(target) = import.globals[global.index()] else { continue };
            let is_list = source[global].linkage == Linkage::Appending;
            let entries = is_list.then(|| live_entries(source, global, |_, key| lost.contains(key)));
            let stand_in = GlobalData::new(Name::None, GlobalKind::Variable(Variable::new(Type::I8, None)));
            let mut data = std::mem::replace(&mut source[global], stand_in);
            if in_lost_comdat(&data) {
                leave_comdat(&mut data);
            }
            let name = std::mem::take(&mut data.name);
            if outcome != GlobalFate::Keep || stays_in_section(&data) {
                import.update_global(&mut data);
            }
            match outcome {
                GlobalFate::Add => {
                    if data.linkage.is_local() { &mut local } else { &mut added }.push((target, import.name(name)));
                    linked[target] = data;
                    linked.globals.list(target);
                }
                GlobalFate::Replace => {
                    data.name = linked[target].name;
                    let loser = std::mem::replace(&mut linked[target], data);
                    merge_properties(&mut linked[target], &loser);
                    overridden.extend(Some(loser).filter(stays_in_section).map(|loser| (target, loser)));
                }
                GlobalFate::Keep => {
                    merge_properties(&mut linked[target], &data);
                    overridden.extend(Some(data).filter(stays_in_section).map(|loser| (target, loser)));
                }
                GlobalFate::Append => {
                    append(linked, target, &data, entries.into_iter().flatten().map(|it| import.constant(it)))?
                }
            }
        }
        for (global, name) in added.into_iter().chain(local) {
            let name = linked.unused_global_name(name);
            linked.globals.rename(global, name);
        }
        for (winner, loser) in overridden {
            let name = linked.unused_global_name(linked[winner].name);
            let (linkage, visibility) = (Linkage::Private, Visibility::Default);
            linked.globals.add(GlobalData { name, linkage, visibility, dll_storage: None, ..loser });
        }
        Ok(())
    }
}

/// The global of the result that the source's `global` is the same as. A local one of that name is moved aside.
fn namesake(linked: &mut Module, source: &Module, global: Global, import: &Import) -> Option<Global> {
    let data = Some(&source[global]).filter(|data| !data.linkage.is_local())?;
    let name @ Name::Text(symbol) = import.name(data.name) else { return None };
    let target = linked.globals.find(symbol)?;
    if linked[target].linkage.is_local() {
        let fresh = linked.unused_global_name(name);
        linked.globals.rename(target, fresh);
        return None;
    }
    let is_overload = source.is_intrinsic(global) && data.as_function().is_some();
    (!is_overload || linked[target].value_type() == import.ty(data.value_type())).then_some(target)
}

fn choose(
    linked: &Module,
    target: Global,
    source: &Module,
    global: Global,
    lost_comdat: bool,
) -> Result<GlobalFate, Error> {
    let (ours, theirs) = (&linked[target], &source[global]);
    let refuse = |cause: &str| {
        Err(link_error(theirs.location, Some(ours.location), format!("'{}' {cause}", linked.display_global(target))))
    };
    match (ours.linkage, theirs.linkage) {
        _ if ours.address_space != theirs.address_space => refuse("is in another address space in an earlier module"),
        (Linkage::Appending, Linkage::Appending) => Ok(GlobalFate::Append),
        _ if lost_comdat => Ok(GlobalFate::Keep),
        (Linkage::Appending, _) | (_, Linkage::Appending) if !ours.is_declaration() && !theirs.is_declaration() => {
            refuse("has 'appending' linkage in only one module")
        }
        (Linkage::Common, Linkage::Common) if size_of(source, global) > size_of(linked, target) => {
            Ok(GlobalFate::Replace)
        }
        _ if strength(ours) == STRONG && strength(theirs) == STRONG => refuse("is defined in two modules"),
        _ if strength(theirs) > strength(ours) => Ok(GlobalFate::Replace),
        _ => Ok(GlobalFate::Keep),
    }
}

/// Whether a variable that loses its name still has its bytes in a section, where a walk finds them. A linker discards
/// only what is in a comdat.
fn stays_in_section(data: &GlobalData) -> bool {
    let is_emitted =
        !data.is_declaration() && !matches!(data.linkage, Linkage::AvailableExternally | Linkage::Appending);
    is_emitted && data.as_variable().is_some() && data.section.is_some() && data.comdat.is_none()
}

/// What the loser's module assumed of the symbol must still hold.
fn merge_properties(winner: &mut GlobalData, loser: &GlobalData) {
    winner.unnamed_addr = winner.unnamed_addr.min(loser.unnamed_addr);
    if winner.dll_storage.is_none()
        && (loser.visibility == Visibility::Hidden || winner.visibility == Visibility::Default)
    {
        winner.visibility = loser.visibility;
    }
    if (winner.linkage, loser.linkage) == (Linkage::Common, Linkage::Common) {
        winner.align = winner.align.max(loser.align);
    }
    if let (GlobalKind::Variable(winner), Some(loser)) = (&mut winner.kind, loser.as_variable()) {
        winner.is_declared_constant |= loser.constant || loser.is_declared_constant;
    }
}

fn append(
    linked: &mut Module,
    target: Global,
    more: &GlobalData,
    entries: impl Iterator<Item = Constant>,
) -> Result<(), Error> {
    let mut joined = array_entries(linked, target);
    match (&linked[linked[target].value_type()], &linked[more.value_type()]) {
        (TypeData::Array { element, .. }, TypeData::Array { element: other, .. }) if element == other => {}
        _ => {
            let message = format!("'{}' has another element type in an earlier module", linked.display_global(target));
            return Err(link_error(more.location, Some(linked[target].location), message));
        }
    }
    joined.extend(entries);
    set_array_entries(linked, target, joined);
    Ok(())
}
