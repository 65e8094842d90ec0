//! Tells of each function that is compiled, and names its code for `perf`. Only the `perf-map` feature builds it.

use std::fs::OpenOptions;
use std::io::Write;
use std::time::Instant;

use llvet_fast::tier::Function;

pub(crate) fn note(function: &Function, address: *const u8, code: &[u8], start: Instant) {
    let count = function.operations.iter().filter(|(_, meaning)| meaning.is_some()).count();
    eprintln!(
        "compiled {} us, {count} operations, {} bytes: {}",
        start.elapsed().as_micros(),
        code.len(),
        function.name
    );
    let map = OpenOptions::new().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
    let line = |mut map: std::fs::File| writeln!(map, "{:x} {:x} {}", address.addr(), code.len(), function.name);
    map.and_then(line).expect("perf's map can be written");
}
