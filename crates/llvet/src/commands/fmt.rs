//! `llvet fmt`

use std::path::PathBuf;

use llvet::Release;

use crate::flags::parse_release;
use crate::terminal::output::{Kind, Outputs};
use crate::terminal::{Ending, Failure, Reporter};

/// Print IR as LLVM 22 text, which also upgrades older files
///
/// The module is verified first. Comments are dropped, and unnamed values are numbered afresh.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode, from LLVM 10 to 23 (`-` for standard input)
    pub(super) file: PathBuf,
    /// Print for this release of LLVM, from 10 to 22, dropping the promises and hints that it lacks
    ///
    /// Before LLVM 14, pointers are typed. LLVM 14's tools read `ptr` under `-opaque-pointers`.
    #[arg(long, value_name = "VERSION", value_parser = parse_release)]
    llvm: Option<Release>,
    /// Where to write the text; it may be FILE itself
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::RewrittenIr)?;
    let module = super::load(&args.file, reporter)?;
    let text = args.llvm.map_or_else(|| module.print_upgraded(), |release| module.print_for(release));
    let text = text.map_err(|error| reporter.refuse(error))?;
    output.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Ending::OK)
}
