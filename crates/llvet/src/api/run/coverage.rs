//! The lines that runs reached, and their form as a tracefile of LCOV.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use llvet_diagnostic::visible;
use llvet_run::coverage::{FileCounts, Files};

use crate::Diagnostic;
use crate::api::watcher::usage;

/// The name of the test, which tells a tracefile of llvet's from any other.
const FIRST_LINE: &str = "TN:llvet";

/// How often each line of the user's own code has run. It prints as `--lcov` writes it.
///
/// ```
/// use llvet::{Module, Runner};
///
/// let module = Module::parse("define i32 @main() {\n  ret i32 0\nunused:\n  ret i32 1\n}")?;
/// let coverage = Runner::new().coverage(true).run(&module)?.coverage.unwrap();
/// let lines: Vec<_> = coverage.lines().map(|(_, line, count)| (line, count)).collect();
/// assert_eq!(lines, [(2, 1), (4, 0)]);
/// assert!(coverage.to_string().contains("DA:4,0"));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage(pub(super) Files);

impl Coverage {
    /// Reads what it printed.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut lines = (1..).zip(text.lines());
        if lines.next() != Some((1, FIRST_LINE)) {
            return Err(usage("this is not coverage that llvet wrote"));
        }
        let mut reader = Reader::default();
        for (number, line) in lines {
            reader.read(line).ok_or_else(|| usage(format!("line {number} is not coverage as llvet writes it")))?;
        }
        Ok(reader.coverage)
    }

    /// Adds the counts of other runs.
    pub fn absorb(&mut self, other: &Self) {
        for (path, counts) in &other.0 {
            let file = self.0.entry(path.clone()).or_default();
            counts.lines.iter().for_each(|(&line, &count)| file.add_line(line, count));
            counts.functions.iter().for_each(|(symbol, &(line, calls))| file.add_function(symbol, line, calls));
        }
    }

    /// Each line that has code: its file, its number, and how often it ran.
    pub fn lines(&self) -> impl Iterator<Item = (&Path, u32, u64)> {
        self.0.iter().flat_map(|(path, file)| file.lines.iter().map(|(&line, &count)| (path.as_path(), line, count)))
    }
}

#[derive(Default)]
struct Reader<'a> {
    coverage: Coverage,
    path: Option<&'a str>,
    /// The first line of each function that has been named.
    headers: HashMap<&'a str, u32>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str) -> Option<()> {
        let (kind, fields) = line.split_once(':').unwrap_or((line, ""));
        let file = self.path.map(|path| self.coverage.0.entry(path.into()));
        match (kind, fields.split_once(',')) {
            ("SF", _) => self.path = Some(fields),
            ("FN", Some((line, symbol))) => _ = self.headers.insert(symbol, line.parse().ok()?),
            ("FNDA", Some((calls, symbol))) => {
                file?.or_default().add_function(symbol, *self.headers.get(symbol)?, calls.parse().ok()?);
            }
            ("DA", Some((line, count))) => file?.or_default().add_line(line.parse().ok()?, count.parse().ok()?),
            ("FNF" | "FNH" | "LF" | "LH" | "end_of_record", _) => {}
            _ => return None,
        }
        Some(())
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{FIRST_LINE}")?;
        // The format has no escapes, so a name must not hold what would end its field.
        let field = |symbol: &str| visible(symbol).replace(',', ";");
        for (path, FileCounts { lines, functions }) in &self.0 {
            writeln!(out, "SF:{}", visible(&path.to_string_lossy()))?;
            functions.iter().try_for_each(|(symbol, (line, _))| writeln!(out, "FN:{line},{}", field(symbol)))?;
            functions.iter().try_for_each(|(symbol, (_, calls))| writeln!(out, "FNDA:{calls},{}", field(symbol)))?;
            let called = functions.values().filter(|(_, calls)| *calls > 0).count();
            writeln!(out, "FNF:{}\nFNH:{called}", functions.len())?;
            lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
            let reached = lines.values().filter(|count| **count > 0).count();
            writeln!(out, "LF:{}\nLH:{reached}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}
