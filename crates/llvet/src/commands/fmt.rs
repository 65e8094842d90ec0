//! `llvet fmt`

use std::path::PathBuf;

use llvet_diagnostic::{Ending, Failure, Reporter};
use llvet_ir::Release;

use crate::terminal::output::{Kind, Outputs};

/// Print IR as LLVM 22 text, which also upgrades older files
///
/// The module is verified first. Comments are dropped, and unnamed values are numbered afresh.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode, from LLVM 10 to 23 (`-` for standard input)
    pub(super) file: PathBuf,
    /// Print for this release of LLVM, from 14 to 22, dropping the promises and hints that it lacks
    ///
    /// LLVM 14's tools read the result under `-opaque-pointers`.
    #[arg(long, value_name = "VERSION")]
    llvm: Option<Release>,
    /// Where to write the text; it may be FILE itself
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::RewrittenIr)?;
    let module = llvet_input::load(&args.file, reporter)?;
    let text = args.llvm.map_or_else(|| Ok(llvet_ir::print(&module)), |release| llvet_ir::print_for(&module, release));
    let text = text.map_err(|error| reporter.refuse_ir(error))?;
    output.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Ending::OK)
}
