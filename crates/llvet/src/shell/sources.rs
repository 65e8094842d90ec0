//! The texts that diagnostics quote, by file name.

use std::cell::OnceCell;
use std::collections::HashMap;

/// Every text that a command has read.
#[derive(Default)]
pub struct Sources {
    files: HashMap<String, Source>,
}

struct Source {
    text: String,
    /// Found on first use, so that a clean input never pays for it.
    line_starts: OnceCell<Vec<usize>>,
}

impl Sources {
    /// Keeps `text` as the content of the file `name`.
    pub fn add(&mut self, name: impl Into<String>, text: String) {
        self.files.insert(name.into(), Source { text, line_starts: OnceCell::new() });
    }

    /// Frees the text of a file that nothing will quote again.
    pub fn remove(&mut self, name: &str) {
        self.files.remove(name);
    }

    /// Whether it has the file `name`.
    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// The whole of a file.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|source| source.text.as_str())
    }

    /// A line of a file, counted from 1, without its ending.
    pub fn line(&self, name: &str, line: u32) -> Option<&str> {
        let Source { text, line_starts } = self.files.get(name)?;
        let starts = line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1)).collect()
        });
        let start = *starts.get((line as usize).checked_sub(1)?)?;
        let end = starts.get(line as usize).copied().unwrap_or(text.len());
        Some(text[start..end].trim_end_matches(['\n', '\r']))
    }
}
