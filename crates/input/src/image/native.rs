//! The names of an image that the static linker did not settle by its IR alone.

use llvet_ir::{Linkage, Module, Name};

use super::bind::{edit_globals, find, make_declaration};
use super::elf::Names;
use super::startup::BOUNDS;
use super::{Image, NATIVE_SECTION};

/// What an object without IR or a library defines may have met a weak reference, or overridden a weak or common definition.
///
/// Such a name becomes an import, whose use is unsupported unless a library has IR for it.
pub(super) fn yield_to_native_code(module: &mut Module, image: &Image) {
    let listed: Names<'_> = image.names_in(NATIVE_SECTION).collect();
    // Only a link by `llvet cc` leaves that list.
    let strong = image.strong_definitions();
    let (relocated, exported, is_executable) = (image.relocated_names(), image.exports(), image.is_executable());
    edit_globals(module, |name, data| {
        let yields = match data.linkage {
            Linkage::ExternWeak | Linkage::Weak => listed.contains(name) || strong.contains(name),
            // An executable has a relocation for its own variable only to copy a library's.
            Linkage::Common => {
                listed.contains(name) || relocated.contains(name) && (is_executable || !exported.contains(name))
            }
            _ => false,
        };
        if yields {
            make_declaration(data);
        }
    });
    // A walk between these would miss the entries that have no IR. The bounds of an absent section are unsupported.
    for bound in listed.iter().filter(|name| BOUNDS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))) {
        if let Some(symbol) = find(module, bound).filter(|&symbol| module[symbol].is_declaration()) {
            let name = Name::Text(module.symbols.intern([bound, &b"_with_native_entries"[..]].concat()));
            module.globals.rename(symbol, name);
        }
    }
}
