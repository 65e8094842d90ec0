//! `llvet completions`

use clap::CommandFactory;

use crate::terminal::output;
use crate::terminal::{Ending, Failure, Reporter};

/// Print a script that completes llvet's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "To load it:
  bash:  source <(llvet completions bash)
  zsh:   llvet completions zsh > \"${fpath[1]}/_llvet\"
  fish:  llvet completions fish | source")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, _: &Reporter) -> Result<Ending, Failure> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Arguments::command(), "llvet", &mut script);
    output::print(|out| out.write_all(&script)).map(|()| Ending::OK)
}
