//! `cargo llvet`. Cargo finds this by its name, and it hands over to the `llvet` command that is installed beside it.

use std::env;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

const STATUS_MISSING_TOOL: u8 = 2;

fn main() -> ExitCode {
    let own_path = env::current_exe().unwrap_or_default();
    let llvet = own_path.with_file_name(format!("llvet{}", env::consts::EXE_SUFFIX));
    // Cargo passes the name of the subcommand first. Someone who starts this directly does not.
    let mut arguments = env::args_os().skip(1).peekable();
    arguments.next_if(|first| first == "llvet");
    let mut command = Command::new(&llvet);
    command.args(["cargo", "--"]).args(arguments);

    #[cfg(unix)]
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    let error = io::Error::from(io::ErrorKind::Unsupported);
    let help = "`cargo-llvet` and `llvet` must be in one folder, where `cargo install llvet` puts them";
    let _ = writeln!(io::stderr(), "error: cannot start {}: {error}\n  = help: {help}", llvet.display());
    ExitCode::from(STATUS_MISSING_TOOL)
}
