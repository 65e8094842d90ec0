//! `llvet explain`

use llvet_diagnostic::{Ending, Failure, Reporter, suggestion};

use crate::manual;
use crate::terminal::output;

/// Describe a rule or a group of rules, or list them all
#[derive(clap::Args)]
pub struct Args {
    /// The name in the brackets of a diagnostic, or a group that `--skip` or `--check` takes
    #[arg(value_name = "RULE")]
    name: Option<String>,
    /// Print the manual's page on the rules of execution
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

pub fn run(args: Args, _: &mut Reporter) -> Result<Ending, Failure> {
    let text = match args.name {
        None if args.markdown => manual::page(),
        None => manual::index(),
        Some(name) => {
            // A name is often copied with its brackets.
            let name = name.rsplit('[').next().unwrap_or_default().trim_end_matches([']', ':']).to_lowercase();
            manual::describe(&name).ok_or_else(|| {
                let near = suggestion(&name, manual::names());
                Failure::usage(format!("there is no rule `{name}`{near}\n`llvet explain` lists them all"))
            })?
        }
    };
    output::line(text.trim_end()).map(|()| Ending::OK)
}
