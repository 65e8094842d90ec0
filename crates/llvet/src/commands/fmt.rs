//! `llvet fmt`

use std::path::PathBuf;

use crate::shell::{Failure, Outcome, Shell, output};

/// Print IR as LLVM 22 text, which also upgrades older files
///
/// The module is verified first. Comments are dropped, and unnamed values are numbered afresh.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode, from LLVM 10 to 23 (`-` for standard input)
    file: PathBuf,
    /// Where to write the text; it may be FILE itself
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let text = llvet_ir::print(&shell.load(&[args.file])?);
    output::write(&args.output, |out| out.write_all(text.as_bytes()))?;
    Ok(Outcome::OK)
}
