//! What llvet adds to the start of a small program: a Rust file, and a C test that `llvet cc` built.

use std::fs;
use std::path::{self, Path};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::measure::{Timer, output};

const RUST: &str = "fn main() {\n    println!(\"hello\");\n}\n";

const C: &str = r#"#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right) { return strcmp(*(char **)left, *(char **)right); }

int main(void) {
  char *words[] = {"world", "hello"};
  qsort(words, 2, sizeof *words, compare);
  assert(strcmp(words[1], "world") == 0);
  puts(words[0]);
}
"#;

const GREETING: &[u8] = b"hello\n";

/// `llvet run hello.rs` may take this many times as long as `rustc hello.rs`, and then [`RUST_ALLOWANCE`] more.
const RUST_FACTOR: f64 = 1.5;
const RUST_ALLOWANCE: Duration = Duration::from_millis(500);
/// How much longer than its native build a C test may take.
const C_ALLOWANCE: Duration = Duration::from_millis(50);

/// Prints the table, and fails if a start is over its limit.
pub fn print(timer: &Timer) -> Result<()> {
    let (llvet, scratch) = (path::absolute(&timer.llvet)?, tempfile::tempdir()?);
    let folder = scratch.path();
    let command = |program: &Path, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).env("XDG_CACHE_HOME", folder.join("cache"));
        command
    };
    fs::write(folder.join("hello.rs"), RUST)?;
    fs::write(folder.join("test.c"), C)?;
    output(&mut command(Path::new("clang-22"), &["test.c", "-o", "native"]))?;
    output(&mut command(&llvet, &["cc", "test.c", "-o", "checked"]))?;

    let rustc = shortest(command(Path::new("rustc"), &["hello.rs"]), b"", timer.runs)?;
    let first = shortest(command(&llvet, &["run", "hello.rs"]), GREETING, 1)?;
    let later = shortest(command(&llvet, &["run", "hello.rs"]), GREETING, timer.runs)?;
    let native = shortest(command(&folder.join("native"), &[]), GREETING, timer.runs)?;
    let checked = shortest(command(&folder.join("checked"), &[]), GREETING, timer.runs)?;

    crate::heading(&["start", "llvet, ms", "natively, ms", "limit, ms"]);
    let rows = [
        ("the first `llvet run hello.rs`, beside `rustc hello.rs`", first, rustc, None),
        ("a later one", later, rustc, Some(rustc.mul_f64(RUST_FACTOR) + RUST_ALLOWANCE)),
        ("a C test from `llvet cc`, beside clang's", checked, native, Some(native + C_ALLOWANCE)),
    ];
    let in_milliseconds = |time: Duration| format!("{:.1}", time.as_secs_f64() * 1e3);
    for (name, ours, theirs, limit) in rows {
        let limit = limit.map(in_milliseconds).unwrap_or_default();
        println!("| {name} | {} | {} | {limit} |", in_milliseconds(ours), in_milliseconds(theirs));
    }
    ensure!(rows.iter().all(|&(_, ours, _, limit)| limit.is_none_or(|it| ours < it)), "a start is over its limit");
    Ok(())
}

/// The least time on the clock, which is what someone who waits for a start feels.
fn shortest(mut command: Command, expected: &[u8], runs: u32) -> Result<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..runs {
        let started = Instant::now();
        let printed = output(&mut command)?;
        best = best.min(started.elapsed());
        ensure!(printed == expected, "{command:?} gave a wrong result");
    }
    Ok(best)
}
