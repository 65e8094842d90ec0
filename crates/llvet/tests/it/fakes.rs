//! Stand-ins for `opt` and `llc`, with faults that the tests choose.

use crate::command::Scratch;

/// `sh opt.sh SCRIPT` is an optimiser that applies a `sed` script. llvet appends `IN -o OUT -S`.
const OPT: &str = r#"[ "$3" = -o ] && sed -e "$1" "$2" > "$4""#;

/// A scratch folder with these files and `opt.sh`.
pub fn with_opt(files: &[(&str, &str)]) -> Scratch {
    Scratch::with(&[files, &[("opt.sh", OPT)]].concat())
}

/// The command of an optimiser that applies `script`.
pub fn sed(script: &str) -> String {
    format!("sh opt.sh {}", shlex::try_quote(script).unwrap())
}

/// A module whose `main` has this body.
pub fn main_of(body: &str) -> String {
    format!("define i32 @main() {{\n{body}\n}}\n")
}
