//! `llvet explain`

use llvet::rules;

use crate::terminal::output;
use crate::terminal::{Ending, Failure, Reporter};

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

pub fn run(args: Args, _: &Reporter) -> Result<Ending, Failure> {
    let text = match args.name {
        None if args.markdown => rules::page(),
        None => rules::index(),
        Some(name) => {
            // A name is often copied with its brackets.
            let name = name.rsplit('[').next().unwrap_or_default().trim_end_matches([']', ':']).to_lowercase();
            rules::explain(&name)?
        }
    };
    output::line(text.trim_end()).map(|()| Ending::OK)
}
