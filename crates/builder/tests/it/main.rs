//! The text that the builder makes, and the mistakes that it refuses. What it makes is run by the tests of the `llvet` crate.

mod building;
mod editing;
mod mistakes;
mod random;
mod walking;

use std::io::Write;
use std::process::{Command, Stdio};

use llvet_builder::{Block, Builder, Diagnostic, Function, Linkage, Module, Signature, Type, Value};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A builder in the entry block of `i32 @f(i32 %x)`.
struct Site {
    b: Builder,
    f: Function,
    entry: Block,
    x: Value,
}

fn site() -> Site {
    let mut b = Builder::new();
    let f = b.function("f", &Signature::new(Type::I32, &[Type::I32]), Linkage::External).unwrap();
    let (entry, x) = (b.block(f, "entry").unwrap(), b.params(f).unwrap()[0]);
    b.switch_to(entry).unwrap();
    Site { b, f, entry, x }
}

impl Site {
    fn declare(&mut self, signature: &Signature) -> Function {
        self.b.function("g", signature, Linkage::External).unwrap()
    }
}

/// Checks that the text of `module` has each of `parts`, and that it reads back as itself.
#[track_caller]
fn assert_has(module: &Module, parts: &[&str]) {
    let text = module.to_string();
    for part in parts {
        assert!(text.contains(part), "there is no `{part}` in\n{text}");
    }
    let again = Module::parse(&text).unwrap();
    again.verify().unwrap();
    assert_eq!(again.to_string(), text);
}

#[test]
#[ignore = "needs opt 22"]
fn llvm_accepts_all_that_is_built_and_edited_with_its_debug_info() -> Result {
    for sample in building::SAMPLES.iter().chain(editing::SAMPLES) {
        let text = sample()?.to_string();
        let mut opt = Command::new("opt-22");
        opt.args(["-passes=verify", "-S"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut opt = opt.spawn().unwrap();
        opt.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = opt.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}\n{text}", output.stderr.escape_ascii());
        let kept = String::from_utf8(output.stdout).unwrap();
        for mark in ["!dbg", "#dbg_"] {
            assert_eq!(kept.matches(mark).count(), text.matches(mark).count(), "{text}");
        }
    }
    Ok(())
}
