//! `llvet graph`

use std::path::PathBuf;

use llvet_diagnostic::{Diagnostic, Ending, Failure, Reporter, Severity};
use llvet_ir::dot::{self, Contents, Edges};
use llvet_ir::{Global, Module, verify};

use crate::terminal::output::{Kind, Outputs};

/// How many functions are named when the one asked for is not there.
const SUGGESTIONS: usize = 10;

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

pub fn run(args: Args, outputs: &mut Outputs, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let output = outputs.claim(&args.output, Kind::Graph)?;
    let input = llvet_input::read(&args.file, reporter)?;
    let module = llvet_input::parse(input, reporter)?.module;
    let functions = choose_functions(&module, args.function.as_deref())?;
    // A picture helps most when the function is wrong, so the verifier's errors do not stop it.
    if let Some(error) = verify::verify(&module).iter().find(|finding| finding.is_error()) {
        let diagnostic = Diagnostic { severity: Severity::Warning, ..reporter.sources.diagnostic(error) };
        reporter
            .emit(&diagnostic.note("the module is drawn although it is invalid; `llvet verify` lists all its errors"));
    }
    let edges = if args.dominators { Edges::Dominators } else { Edges::ControlFlow };
    let contents = if args.labels_only { Contents::Label } else { Contents::Instructions };
    output.write(|out| functions.iter().try_for_each(|&global| dot::write(out, &module, global, edges, contents)))?;
    Ok(Ending::OK)
}

fn choose_functions(module: &Module, name: Option<&str>) -> Result<Vec<Global>, Failure> {
    let defined = || module.functions().filter(|(_, function)| !function.is_declaration()).map(|(global, _)| global);
    let name = name.map(|name| name.strip_prefix('@').unwrap_or(name));
    let chosen: Vec<Global> =
        defined().filter(|&global| name.is_none_or(|name| module.global_name(global) == name)).collect();
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let others: Vec<_> = defined().take(SUGGESTIONS).map(|global| module.global_name(global)).collect();
    Err(Failure::usage(match name.filter(|_| !others.is_empty()) {
        Some(name) => format!("the module does not define `@{name}`; its functions include {}", others.join(", ")),
        None => "the module defines no function".to_owned(),
    }))
}
