//! What a program's IR imports and its native code does not, because the optimiser removed the use.
//!
//! The linker had no reason to take the member or the library that defines such a name, so it is asked to.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use llvet_input::image::Image;
use llvet_ir::{Linkage, Module};
use object::read::archive::ArchiveFile;

use super::trace::Trace;

/// The words to add to the link of `executable`, so that it defines more of what its pruned `program` lacks.
pub(super) fn words_to_regain(
    program: &Module,
    executable: &Image,
    libraries: &[Image],
    trace: &Trace,
) -> Vec<OsString> {
    let native = executable.native_names();
    let is_lost = |name: &[u8]| {
        let global = program.symbols.find(name).and_then(|name| program.globals.find(name)).map(|it| &program[it]);
        global.is_some_and(|data| data.is_declaration() && data.linkage == Linkage::External) && !native.contains(name)
    };
    let mut words = Vec::new();
    for (path, _) in trace.files().filter(|(path, _)| libraries.iter().all(|library| library.path != *path)) {
        match Image::parse(path, fs::read(path).unwrap_or_default()) {
            Ok(library) if library.has_ir() && library.exports().into_iter().any(is_lost) => {
                words.extend(["-Wl,--push-state,--no-as-needed".into(), path.into(), "-Wl,--pop-state".into()]);
            }
            Ok(_) => {}
            Err(bytes) => {
                let index = ArchiveFile::parse(&*bytes).ok().and_then(|archive| archive.symbols().ok().flatten());
                let names = index.into_iter().flatten().flatten().map(|symbol| symbol.name());
                for name in names.filter(|name| is_lost(name)) {
                    words.extend(["-u".into(), OsStr::from_bytes(name).to_owned()]);
                }
            }
        }
    }
    words
}
