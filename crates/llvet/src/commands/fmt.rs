//! `llvet fmt`

use std::path::PathBuf;

use llvet_ir::Release;

use crate::shell::{Failure, Outcome, Shell, output};

/// Print IR as LLVM 22 text, which also upgrades older files
///
/// The module is verified first. Comments are dropped, and unnamed values are numbered afresh.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode, from LLVM 10 to 23 (`-` for standard input)
    file: PathBuf,
    /// Print for this release of LLVM, from 14 to 22, dropping the promises and hints that it lacks
    ///
    /// LLVM 14's tools read the result under `-opaque-pointers`.
    #[arg(long, value_name = "VERSION")]
    llvm: Option<Release>,
    /// Where to write the text; it may be FILE itself
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let module = shell.load(&[args.file])?;
    let text = args.llvm.map_or_else(|| Ok(llvet_ir::print(&module)), |release| llvet_ir::print_for(&module, release));
    let text = text.map_err(|error| shell.refuse(&shell.diagnostic(&error.into())))?;
    output::write(&args.output, |out| out.write_all(text.as_bytes()))?;
    Ok(Outcome::OK)
}
