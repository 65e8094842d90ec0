//! What two modules do to their globals, apart from the bodies of functions.
//!
//! Such a change is right or wrong by what the whole program does, so it leaves the outcome undecided.

use llvet_ir::{
    Canonical, Constant, Global, GlobalData, GlobalKind, InstKind, Linkage, Metadata, Module, Name, UnnamedAddr, Value,
};
use llvet_semantics::decoded::{Contract, Effect, Intrinsic, TbaaTag, guaranteed_variable_align, underlying_object};
use rustc_hash::FxHashSet;

use crate::{Reason, library};

/// The global of `other` that has the name which `global` has in `module`.
pub fn namesake(module: &Module, global: Global, other: &Module) -> Option<Global> {
    match module[global].name {
        Name::Text(name) => other.globals.find(other.symbols.find(&module[name])?),
        // In a module that was never text, only the id tells one unnamed global from another.
        name => other
            .globals
            .ids()
            .iter()
            .copied()
            .find(|&twin| other[twin].name == name && (name != Name::None || twin == global)),
    }
}

/// LLVM knows what these do, whatever a module declares. Variables such as `@llvm.global_ctors` are not among them.
pub fn is_intrinsic_function(module: &Module, global: Global) -> bool {
    module.is_intrinsic(global) && module.function(global).is_some()
}

/// Whether the definition here is the one that the program will have.
pub fn is_final(module: &Module, global: Global) -> bool {
    !module[global].is_declaration()
        && !matches!(module[global].linkage, Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::Appending)
}

/// Each way in which `after` differs from `before` that no comparison of two functions covers, with the name of what
/// has changed.
pub fn module_changes(before: &Module, after: &Module) -> Vec<(String, Reason)> {
    let pair = Pair::new([before, after]);
    let mut changes = Vec::new();
    for (global, data) in before.globals.iter().filter(|&(global, _)| !is_intrinsic_function(before, global)) {
        let is_discardable = data.is_declaration()
            || data.linkage.is_local() && data.section.is_none()
            || matches!(data.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally);
        let change = match namesake(before, global, after) {
            None => (!is_discardable).then_some(("it is lost", data.location)),
            Some(twin) => pair.change_in_module([global, twin]).map(|change| (change, after[twin].location)),
        };
        changes.extend(change.map(|(change, location)| (before.display_global(global).to_string(), change, location)));
    }
    // The linker and the loader find these although nothing refers to them.
    let is_found = |data: &GlobalData| !data.is_declaration() && (!data.linkage.is_local() || data.section.is_some());
    let new =
        after.globals.iter().filter(|&(global, data)| is_found(data) && namesake(after, global, before).is_none());
    changes.extend(new.map(|(global, data)| (after.display_global(global).to_string(), "it is new", data.location)));
    if let Some(global) = pair.merged_global(after.globals.ids()) {
        changes.push((after.display_global(global).to_string(), MERGED, after[global].location));
    }
    let mut changes: Vec<_> = changes
        .into_iter()
        .map(|(name, change, location)| (name, Reason { message: change.to_owned(), location: Some(location) }))
        .collect();
    let [old, new] =
        [before, after].map(|module| module.assembly.iter().map(|&line| &module[line]).collect::<Vec<_>>());
    let triples = before.triple.zip(after.triple);
    if old != new || triples.is_some_and(|(old, new)| before[old] != after[new]) {
        changes.push(("the module".to_owned(), Reason::new("its assembly or its target has changed")));
    }
    changes
}

pub const MERGED: &str = "it may now share its address with another global, and that address is looked at";

/// A source and a target module.
pub struct Pair<'m> {
    pub modules: [&'m Module; 2],
    pub ids: [Canonical<'m>; 2],
}

impl<'m> Pair<'m> {
    pub fn new(modules: [&'m Module; 2]) -> Self {
        Self { modules, ids: Canonical::pair(modules) }
    }

    /// Whether the source's `!tbaa` tag `old` says all that the target's `new` does.
    pub fn tag_implies(&self, old: Metadata, new: Metadata) -> bool {
        let [before, after] = self.modules;
        let is_same = |a, b| self.ids[0].of_node(a) == self.ids[1].of_node(b);
        let read = TbaaTag::read(before, old).zip(TbaaTag::read(after, new));
        is_same(old, new) || read.is_some_and(|(old, new)| old.implies(before, new, is_same))
    }

    /// A change that a function which uses the global could notice.
    pub fn change_in_use(&self, globals: [Global; 2]) -> Option<&'static str> {
        let [before, after] = self.modules;
        let (old, new) = (&before[globals[0]], &after[globals[1]]);
        let shapes = [0, 1].map(|side| {
            let (data, ids) = (&self.modules[side][globals[side]], &self.ids[side]);
            let variable = data.as_variable().map(|it| (ids.of_type(it.ty), it.constant, it.externally_initialized));
            (std::mem::discriminant(&data.kind), variable, data.address_space, data.linkage == Linkage::ExternWeak)
        });
        let [old_metadata, new_metadata] = [(0, old), (1, new)].map(|(side, data)| {
            let module = self.modules[side];
            let promises = ["absolute_symbol", "callback"].map(|kind| module.attachment(&data.attachments, kind));
            promises.map(|node| node.map(|node| self.ids[side].of_node(node.id)))
        });
        let is_fixed = old.as_variable().is_none_or(|variable| variable.constant) && old.as_function().is_none();
        Some(match () {
            () if shapes[0] != shapes[1] || old_metadata != new_metadata => "its kind or its type has changed",
            () if old.thread_local.is_some() != new.thread_local.is_some() => "it is `thread_local` on one side only",
            () if self.loses_definition(globals) => return None,
            () if is_final(before, globals[0]) != is_final(after, globals[1]) => "its linkage has changed",
            () if is_fixed && self.contents_differ(globals) => "its value has changed",
            () if self.is_realigned(globals) => "its alignment has changed",
            () => return None,
        })
    }

    /// A change that the rest of the program could notice.
    fn change_in_module(&self, globals: [Global; 2]) -> Option<&'static str> {
        let [before, after] = self.modules;
        let (old, new) = (&before[globals[0]], &after[globals[1]]);
        let linking = [0, 1].map(|side| {
            let (module, data) = (self.modules[side], &self.modules[side][globals[side]]);
            let comdat = data.comdat.map(|comdat| (&module[module.comdats[comdat].name], module.comdats[comdat].kind));
            let place = [data.section, data.partition].map(|name| name.map(|name| &module[name]));
            let exposure = (!data.linkage.is_local()).then_some((data.linkage, data.visibility, data.dll_storage));
            (exposure, data.thread_local, place, comdat)
        });
        // Local and hidden symbols are `dso_local` whether or not that is written.
        let is_newly_local = new.dso_local && !old.dso_local && !old.linkage.is_local();
        let is_newly_local = is_newly_local && old.visibility == llvet_ir::Visibility::Default;
        self.change_in_use(globals).or_else(|| {
            Some(match () {
                () if self.promises_more(globals) => "its declaration promises more than it did",
                () if self.loses_definition(globals) => return None,
                () if linking[0] != linking[1] || is_newly_local => "its linkage or its section has changed",
                () if old.is_declaration() != new.is_declaration() => "it is defined on one side only",
                () if old.as_function().is_none() && self.contents_differ(globals) => "its first value has changed",
                () => return None,
            })
        })
    }

    /// Whether the target does without a definition that was only there to be looked at.
    fn loses_definition(&self, [old, new]: [Global; 2]) -> bool {
        self.modules[0][old].linkage == Linkage::AvailableExternally && self.modules[1][new].is_declaration()
    }

    fn contents_differ(&self, globals: [Global; 2]) -> bool {
        let contents = |side: usize| {
            self.modules[side][globals[side]].kind.constants().map(move |it| self.ids[side].of_constant(it))
        };
        !contents(0).eq(contents(1))
    }

    /// A definition may ask for more alignment than it had, and that is the only change that needs no proof.
    fn is_realigned(&self, globals: [Global; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| {
            let (module, global) = (self.modules[side], globals[side]);
            module[global].as_variable().map(|_| guaranteed_variable_align(module, global)).or(module[global].align)
        });
        let data = &self.modules[1][globals[1]];
        let decides = !data.is_declaration() && (data.linkage.is_local() || data.linkage == Linkage::External);
        new < old || new > old && !decides
    }

    fn promises_more(&self, [old, new]: [Global; 2]) -> bool {
        let [before, after] = self.modules;
        let Some((was, is)) = before.function(old).zip(after.function(new)).filter(|(_, is)| is.is_declaration())
        else {
            return false;
        };
        let (mut known, promised) = (Contract::of_function(before, was), Contract::of_function(after, is));
        library::add_facts(&mut known, before, old);
        was.convention != is.convention || !library::covers(&known, &promised)
    }

    /// Among `users`, all of the target, a global that has gained `unnamed_addr` although its address may matter.
    pub fn merged_global(&self, users: &[Global]) -> Option<Global> {
        let [before, after] = self.modules;
        let gains = |global: Global| {
            let old = namesake(after, global, before).map(|twin| before[twin].unnamed_addr);
            old.is_some_and(|old| old < after[global].unnamed_addr)
        };
        let suspects: Vec<Global> = users.iter().copied().filter(|&global| gains(global)).collect();
        let seen = if suspects.is_empty() { FxHashSet::default() } else { seen_addresses(after, users) };
        suspects.into_iter().find(|global| {
            let data = &after[*global];
            seen.contains(global) || data.unnamed_addr == Some(UnnamedAddr::Global) && !data.linkage.is_local()
        })
    }
}

/// The globals whose addresses `users` do more with than to call them, and to read and write through them.
fn seen_addresses(module: &Module, users: &[Global]) -> FxHashSet<Global> {
    let (mut seen, mut constants): (FxHashSet<Global>, Vec<Constant>) = Default::default();
    for &user in users {
        let GlobalKind::Function(function) = &module[user].kind else {
            constants.extend(module[user].kind.constants());
            continue;
        };
        for inst in function.layout.insts() {
            let values: Vec<Value> = match &function[inst].kind {
                InstKind::Load { .. } => Vec::new(),
                InstKind::Store { value, .. } | InstKind::AtomicRmw { value, .. } => vec![*value],
                InstKind::CmpXchg { expected, replacement, .. } => vec![*expected, *replacement],
                InstKind::Gep { indices, .. } => indices.to_vec(),
                other if let Some(call) = other.as_call() => match Intrinsic::called_by(module, call) {
                    Some(Intrinsic::Effect(Effect::MemCopy(_) | Effect::MemMove(_) | Effect::MemSet(_))) => Vec::new(),
                    _ => call.args.iter().chain(call.bundles.iter().flat_map(|it| &it.args)).copied().collect(),
                },
                other => other.operands().to_vec(),
            };
            let roots = values.into_iter().map(|value| underlying_object(function, value));
            constants.extend(roots.filter_map(Value::as_constant));
        }
    }
    let mut visited = FxHashSet::default();
    while let Some(constant) = constants.pop() {
        if visited.insert(constant) {
            seen.extend(module[constant].kind.global());
            module[constant].kind.for_each_operand(|part| constants.push(part));
        }
    }
    seen
}
