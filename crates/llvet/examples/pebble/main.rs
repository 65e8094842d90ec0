//! A compiler for Pebble, a small language with structs and exceptions that calls C and can be called from it.
//!
//! ```text
//! cargo run --example pebble -- crates/llvet/examples/pebble/shares.pebble
//! cargo run --example pebble -- --emit PROGRAM > program.ll && clang -O2 program.ll library.c -lstdc++
//! ```
//!
//! The first runs the program and reports undefined behaviour at its own line. The second makes native code for x86-64
//! Linux, with debug info. `syntax.rs` has the grammar.

mod abi;
mod compile;
mod syntax;
mod types;

use std::io::Write;
use std::process::ExitCode;

use llvet::{Outcome, Runner};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (emits, path) = match &args[..] {
        [path] => (false, path),
        [flag, path] if flag == "--emit" => (true, path),
        _ => return Err("usage: pebble [--emit] PROGRAM".into()),
    };
    let module = match compile::compile(path, &std::fs::read_to_string(path)?) {
        Ok(module) => module,
        Err(error) => {
            eprintln!("{path}:{error}");
            return Ok(ExitCode::FAILURE);
        }
    };
    if emits {
        print!("{module}");
        return Ok(ExitCode::SUCCESS);
    }
    let run = Runner::new().run(&module)?;
    std::io::stdout().write_all(&run.stdout)?;
    match run.outcome {
        Outcome::Exit(status) => return Ok(ExitCode::from(status as u8)),
        Outcome::Undefined(fault) | Outcome::Abort(fault) => eprintln!("{}", fault.rendered()),
        other => eprintln!("{other:?}"),
    }
    Ok(ExitCode::FAILURE)
}
