//! Constructors and destructors that have no IR, and so do not run.
//!
//! That is harmless while their code cannot reach the program: a run ends anyway where it needs what they have prepared.
//! But one that can may register tests or set a variable. A run without it would be of another program, so none starts.

use llvet_diagnostic::demangle::demangle;
use llvet_diagnostic::{Failure, Reporter};
use llvet_ir::Module;

use super::{CONSTRUCTOR_SECTION, Image, start_files};

/// Names the constructors of `image` that have no IR, if their file imports a name for which `has_ir` holds.
pub(super) fn reaching(image: &Image, has_ir: impl Fn(&[u8]) -> bool) -> Option<String> {
    let describe = |name: &[u8], file: &[u8]| {
        let [name, file] = [name, file].map(String::from_utf8_lossy);
        has_ir(name.as_bytes())
            .then(|| format!("<constructors of {file}, which have no IR and may use `{}`>", demangle(&name)))
    };
    if !image.is_checked() && image.has_constructors() {
        let file = image.path.file_name().unwrap_or_default().as_encoded_bytes();
        return image.relocated_names().difference(&image.exports()).find_map(|name| describe(name, file));
    }
    image.names_in(CONSTRUCTOR_SECTION).find_map(|entry| {
        let space = entry.iter().position(|&byte| byte == b' ')?;
        describe(&entry[..space], &entry[space + 1..])
    })
}

/// A module whose constructor comes first and calls an unknown function called `description`, so that a run is unsupported.
pub(super) fn stand_in(description: &str, reporter: &mut Reporter) -> Result<Module, Failure> {
    let mut module = start_files::of_missing_constructors(reporter)?;
    let (missing, name) = (module.find_global("missing").expect("the text declares it"), module.name(description));
    module.globals.rename(missing, name);
    Ok(module)
}
