//! Makes one module of an executable and its libraries, in which each name means what the dynamic loader would bind.
//!
//! Each image is first linked alone. A name that a library does not export then becomes internal. Of several images that
//! export a name, the first in the loader's order has it, and the others yield.

use std::collections::{BTreeMap, BTreeSet};

use llvet_diagnostic::{Failure, Reporter};
use llvet_ir::{Candidate, Global, GlobalData, GlobalKind, Linkage, Module, Name, Type, Variable, Visibility};

use super::elf::Names;
use super::exports::{self, Exports};
use super::search::start_order;
use super::{Image, WRAP_SECTION, constructors, native, refuse, start_files, startup, wrap};
use crate::load::require_valid;
use crate::{Input, binary, candidates, clang};

/// Who has a name.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Executable,
    /// A library with IR.
    Library {
        has_versions: bool,
        is_plugin: bool,
    },
    /// A library that has no IR for it.
    NativeCode,
}

type Owners = BTreeMap<Vec<u8>, Owner>;

/// Links `libraries`, which are in the loader's order, with a main image made of `executable` and `others`.
pub(super) fn link(
    executable: Option<&Image>,
    others: Vec<Input>,
    libraries: &[Image],
    entry: Option<&str>,
    reporter: &mut Reporter,
) -> Result<Module, Failure> {
    // The machine runs constructors of one priority in the order in which their modules were read.
    let order = start_order(libraries);
    let mut modules = vec![Module::default(); libraries.len()];
    for &index in &order {
        modules[index] = link_image(Some(&libraries[index]), Vec::new(), None, reporter)?;
    }
    let loader = libraries.iter().any(Image::has_ir).then(|| start_files::of_loader(reporter)).transpose()?;
    let exported_by_main = executable.filter(|_| others.is_empty()).map(Image::exports);
    let mut main = link_image(executable, others, entry, reporter)?;

    let has_ir = |name: &[u8]| modules.iter().chain([&main]).any(|module| has_own_definition(module, name));
    let missing_constructors = libraries.iter().chain(executable).find_map(|it| constructors::reaching(it, has_ir));

    let mut owners = claim_for_main(&mut main, exported_by_main.as_ref(), libraries, &modules);
    let of_main = owners.keys().cloned().collect();
    let mut of_libraries = Vec::new();
    for (library, module) in libraries.iter().zip(&mut modules) {
        of_libraries.push(claim_for_library(library, module, &mut owners, reporter)?);
    }

    let mut started: Vec<_> = order.iter().map(|&index| std::mem::take(&mut modules[index])).collect();
    startup::keep_apart(&mut started);
    started.extend(loader);
    started.extend(missing_constructors.map(|it| constructors::stand_in(&it, reporter)).transpose()?);
    started.push(main);
    if !libraries.is_empty() {
        // Each image has settled its own comdats, and the loader knows of none.
        started.iter_mut().for_each(|module| edit_globals(module, |_, data| data.comdat = None));
    }
    let mut program = llvet_ir::link(started).map_err(|error| reporter.refuse_ir(error))?;
    edit_globals(&mut program, |name, data| {
        if data.linkage == Linkage::ExternWeak && owners.get(name) == Some(&Owner::NativeCode) {
            data.linkage = Linkage::External;
        }
    });
    clang::finish_functions(&mut program);
    exports::record(&mut program, of_main, libraries, &of_libraries);
    Ok(program)
}

/// Links the modules of one image, as the static linker did its objects.
fn link_image(
    image: Option<&Image>,
    others: Vec<Input>,
    entry: Option<&str>,
    reporter: &mut Reporter,
) -> Result<Module, Failure> {
    let mut all = Vec::new();
    if let Some((image, bitcode)) = image.and_then(|image| Some((image, image.ir()?))) {
        if !image.is_executable() {
            all.push(Candidate { module: start_files::of_library(reporter)?, is_member: false });
        }
        let parsed = binary::read_bitcode(&image.path.display().to_string(), bitcode, reporter)?;
        all.extend(parsed.into_iter().map(|it| Candidate { module: it.module, is_member: false }));
    }
    let_first_definitions_win(&mut all);
    for input in others {
        all.extend(candidates(input, reporter)?);
    }
    let mut modules = llvet_ir::needed_modules(all, entry);
    for module in &mut modules {
        require_valid(module, reporter)?;
        image.into_iter().flat_map(|it| it.names_in(WRAP_SECTION)).for_each(|name| wrap::apply(module, name));
    }
    let mut linked = llvet_ir::link(modules).map_err(|error| reporter.refuse_ir(error))?;
    if let Some(image) = image {
        native::yield_to_native_code(&mut linked, image);
    }
    Ok(linked)
}

/// The linker has accepted these objects, so if two define a name, it was told to take the first (`-z muldefs`).
fn let_first_definitions_win(objects: &mut [Candidate]) {
    let mut defined = BTreeSet::new();
    for object in objects {
        edit_globals(&mut object.module, |name, data| {
            if data.linkage == Linkage::External && !data.is_declaration() && !defined.insert(name.to_vec()) {
                data.linkage = Linkage::Weak;
            }
        });
    }
}

/// Without a table of `exports`, the main image exports all that is not hidden.
fn claim_for_main(main: &mut Module, exports: Option<&Names<'_>>, libraries: &[Image], modules: &[Module]) -> Owners {
    let looked_up: Names<'_> = libraries.iter().flat_map(Image::relocated_names).collect();
    let mut owners = Owners::new();
    edit_globals(main, |name, data| {
        if !is_shared_definition(data) {
            return;
        }
        let is_hidden = data.visibility == Visibility::Hidden;
        // A use that only a library's IR has gave the linker no reason to export the name.
        let is_withheld = is_hidden || looked_up.contains(name);
        let binds_otherwise = |library: &Module| {
            find(library, name).is_some_and(|global| is_withheld || is_shared_definition(&library[global]))
        };
        if name == b"main" || exports.map_or(!is_hidden, |exports| exports.contains(name)) {
            owners.insert(name.to_vec(), Owner::Executable);
            make_prevail(data);
        } else if modules.iter().any(binds_otherwise) {
            make_internal(data);
        }
    });
    owners
}

fn claim_for_library(
    library: &Image,
    module: &mut Module,
    owners: &mut Owners,
    reporter: &mut Reporter,
) -> Result<Exports, Failure> {
    let (exported, relocated) = (library.exports(), library.relocated_names());
    let (has_versions, is_symbolic) = (library.has_section(".gnu.version_d"), library.is_symbolic());
    let this = Owner::Library { has_versions, is_plugin: library.is_plugin };
    let (mut exports, mut contested) = (Exports::default(), None);
    edit_globals(module, |name, data| {
        if !is_shared_definition(data) {
            return;
        }
        if !exported.contains(name) {
            return make_internal(data);
        }
        let Some(&owner) = owners.get(name) else {
            owners.insert(name.to_vec(), this);
            make_prevail(data);
            return exports.own.push(name.to_vec());
        };
        let is_equivalent = matches!(data.linkage, Linkage::LinkOnceOdr | Linkage::WeakOdr);
        if is_equivalent { &mut exports.own } else { &mut exports.shadowed }.push(name.to_vec());
        // Any reference may ask for either version. What binds a plugin's own references is a flag of `dlopen`.
        let is_contested = match owner {
            Owner::Library { has_versions: true, .. } if has_versions => true,
            Owner::Library { is_plugin: true, .. } => relocated.contains(name),
            _ => false,
        };
        if is_contested && !is_equivalent {
            contested = Some(String::from_utf8_lossy(name).into_owned());
        }
        // `-Bsymbolic-functions` leaves no relocation, so the library keeps using its own. Nor does inlining, but then one
        // copy of an inline function or of a constant serves as well as another.
        let is_mutable = data.as_variable().is_some_and(|variable| !variable.constant);
        let is_bound_early = (!is_equivalent || is_mutable) && !relocated.contains(name);
        match owner {
            _ if is_bound_early || is_symbolic || data.visibility == Visibility::Protected => make_internal(data),
            Owner::NativeCode if is_equivalent && !is_mutable => {}
            Owner::NativeCode => make_declaration(data),
            _ => data.linkage = Linkage::LinkOnce,
        }
    });
    if let Some(name) = contested {
        let message = format!("this and another library export `{name}`, and llvet cannot tell which is meant where");
        return Err(refuse(&library.path, &message, reporter));
    }
    for name in exported {
        owners.entry(name.to_vec()).or_insert_with(|| {
            exports.shadowed.push(name.to_vec());
            Owner::NativeCode
        });
    }
    Ok(exports)
}

/// Calls `edit` with each global that has a name, and its symbol.
pub(super) fn edit_globals(module: &mut Module, mut edit: impl FnMut(&[u8], &mut GlobalData)) {
    for global in module.globals.ids().to_vec() {
        if let Name::Text(name) = module[global].name {
            // A first byte of 1 only turns the target's mangling off.
            let name = module.symbols.bytes(name);
            edit(name.strip_prefix(&[1]).unwrap_or(name), &mut module.globals[global]);
        }
    }
}

/// The global that other modules know as `name`.
pub(super) fn find(module: &Module, name: &[u8]) -> Option<Global> {
    module.globals.find(module.symbols.find(name)?).filter(|&global| !module[global].linkage.is_local())
}

/// Not a copy of an inline function, which stands for the same function of a library.
fn has_own_definition(module: &Module, name: &[u8]) -> bool {
    find(module, name).map(|global| &module[global]).is_some_and(|data| {
        is_shared_definition(data) && !matches!(data.linkage, Linkage::LinkOnceOdr | Linkage::WeakOdr)
    })
}

fn is_shared_definition(data: &GlobalData) -> bool {
    let is_symbol = !matches!(data.linkage, Linkage::AvailableExternally | Linkage::Appending);
    is_symbol && !data.linkage.is_local() && !data.is_declaration()
}

/// The definitions that yield become `linkonce`, so an owner's must be stronger than that.
fn make_prevail(data: &mut GlobalData) {
    data.linkage = match data.linkage {
        Linkage::LinkOnce => Linkage::Weak,
        Linkage::LinkOnceOdr => Linkage::WeakOdr,
        stronger => stronger,
    };
}

pub(super) fn make_internal(data: &mut GlobalData) {
    (data.linkage, data.visibility, data.dso_local) = (Linkage::Internal, Visibility::Default, true);
}

pub(super) fn make_declaration(data: &mut GlobalData) {
    (data.linkage, data.comdat, data.section, data.attachments) = (Linkage::External, None, None, Default::default());
    match &mut data.kind {
        GlobalKind::Variable(variable) => variable.initializer = None,
        GlobalKind::Function(function) => function.clear_body(),
        // Any declaration will do, since no use of it is supported.
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {
            data.kind = GlobalKind::Variable(Variable::new(Type::I8, None));
        }
    }
}
