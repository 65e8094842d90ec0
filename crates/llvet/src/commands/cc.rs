//! `llvet cc` and `llvet c++`

use std::ffi::OsString;
use std::path::PathBuf;

use llvet::project::Compiler;

use crate::terminal::{Ending, Failure, Reporter};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// clang's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// `compiler` is [`Compiler::c`] or [`Compiler::cpp`].
pub fn run(args: Args, compiler: fn(PathBuf) -> Compiler, reporter: &Reporter) -> Result<Ending, Failure> {
    Ok(match compiler(super::own_path()?).watch(reporter.watcher()).run(args.arguments)? {
        0 => Ending::OK,
        status => Ending { status, ..Ending::INVALID },
    })
}
