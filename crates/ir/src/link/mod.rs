//! Links several modules into one, by the rules of LangRef's "Linkage Types" and "Comdats".
//!
//! The first module grows in place, and each later one is moved into it. Every entity keeps its source location.
//! Nothing is dropped for being unused, and a name that no module defines stays a declaration.

mod canonical;
mod extract;
mod flags;
mod front_ends;
mod import;
mod members;
mod prepare;
mod prune;
mod renumber;
mod resolve;
mod types;

pub use self::canonical::Canonical;
pub use self::extract::extract;
pub use self::front_ends::FrontEnds;
use self::import::Import;
pub use self::members::{Candidate, needed_modules};
use self::prepare::prepare;
pub use self::prune::prune;
use self::renumber::Renumbering;
use self::resolve::Resolution;
use self::types::StructIndex;
use crate::{Error, ErrorKind, Location, Module};

/// Links `modules`, in order. They should have been verified.
pub fn link(modules: impl IntoIterator<Item = Module>) -> Result<Module, Error> {
    let mut modules = Vec::from_iter(modules);
    front_ends::mark_if_mixed(&mut modules);
    let mut modules = modules.into_iter().peekable();
    let mut linked = modules.next().unwrap_or_default();
    if modules.peek().is_some() {
        prepare(&mut linked);
        let mut structs = StructIndex::of(&linked);
        for module in modules {
            add(&mut linked, module, &mut structs)?;
        }
    }
    Ok(linked)
}

fn add(linked: &mut Module, mut source: Module, structs: &mut StructIndex) -> Result<(), Error> {
    prepare(&mut source);
    let mut import = Import::new(linked, &source);
    import.types = structs.import(linked, &source, &import.symbols);
    merge_data_layout(linked, &source, &import)?;
    linked.triple = linked.triple.or(source.triple.map(|triple| import.symbol(triple)));
    linked.assembly.extend(source.assembly.iter().map(|&line| import.symbol(line)));
    let resolution = Resolution::decide(linked, &source, &mut import)?;
    import.tables(linked, &source, &resolution.discarded);
    flags::merge_named_metadata(linked, &source, &import)?;
    resolution.move_globals(linked, &mut source, &import)
}

/// A module with no layout takes the others'. Stated layouts may differ only where that moves nothing.
fn merge_data_layout(linked: &mut Module, source: &Module, import: &Import) -> Result<(), Error> {
    let location = source.globals.iter().next().map_or(Location::default(), |(_, data)| data.location);
    let (ours, theirs) = match (linked.data_layout_text(), source.data_layout_text()) {
        (None, Some(text)) => return linked.set_data_layout(text).map_err(|cause| link_error(location, None, cause)),
        (Some(ours), Some(theirs)) if linked.data_layout() != source.data_layout() => (ours, theirs),
        _ => return Ok(()),
    };
    let agrees = |ty| {
        let [here, there] =
            [linked.layout_of(import.ty(ty)), source.layout_of(ty)].map(|it| it.map(|it| (it.size, &it.offsets)));
        let index_bits =
            |module: &Module| source.types.address_space(ty).map(|it| module.data_layout().pointer(it).index_bits);
        here == there && index_bits(linked) == index_bits(source)
    };
    let cause = match source.types.iter().find(|&(ty, _)| !agrees(ty)) {
        _ if linked.data_layout().big_endian != source.data_layout().big_endian => "the byte order".to_owned(),
        Some((ty, _)) => format!("'{}'", source.display_type(ty)),
        None => return Ok(()),
    };
    Err(link_error(
        location,
        None,
        format!("this module's data layout \"{theirs}\" disagrees with \"{ours}\" on {cause}"),
    ))
}

fn link_error(location: Location, related: Option<Location>, message: String) -> Error {
    Error { kind: ErrorKind::Link, location, message, related }
}
