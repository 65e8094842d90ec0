//! `llvet graph`

use std::path::PathBuf;

use llvet::Graph;

use crate::terminal::output::{Kind, Outputs};
use crate::terminal::{Ending, Failure, Reporter};

/// Draw control flow or dominator trees as Graphviz DOT
///
/// For a picture, pipe the output through `dot -Tsvg`. IR that parses is drawn even if it does not verify.
#[derive(clap::Args)]
pub struct Args {
    /// IR text or bitcode (`-` for standard input)
    pub(super) file: PathBuf,
    /// The function to draw [default: every function that is defined]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Draw the dominator tree instead of the control flow
    #[arg(long)]
    dominators: bool,
    /// Leave the instructions out of the boxes
    #[arg(long)]
    labels_only: bool,
    /// Where to write the graphs
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::Graph)?;
    let loader = reporter.loader();
    let module = loader.parse(loader.read(&args.file)?)?;
    let mut graph = Graph::new().dominators(args.dominators).labels_only(args.labels_only).watch(reporter.watcher());
    if let Some(name) = &args.function {
        graph = graph.function(name);
    }
    let text = graph.draw(&module)?;
    output.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Ending::OK)
}
