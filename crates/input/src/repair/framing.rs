//! What surrounds pasted IR: Markdown fences, quotation marks, line numbers, shell prompts and pass-dump headers.
//!
//! Lines that go are left empty, so that the rest keep their numbers.

use llvet_ir::findings::{Finding, Rule};

use super::{Refusable, on_line};

/// Rebuilds `text` from what `edit` keeps of each line, which it gets with its index and without its line feed.
fn edit_lines<'a, Kept: AsRef<str>>(text: &'a str, mut edit: impl FnMut(usize, &'a str) -> Kept) -> String {
    let mut edited = String::with_capacity(text.len());
    for (index, line) in text.split('\n').enumerate() {
        edited += if index > 0 { "\n" } else { "" };
        edited += edit(index, line).as_ref();
    }
    edited
}

/// Whether a line starts something at the top level of a module.
pub(super) fn starts_entity(line: &str) -> bool {
    let line = line.trim_start();
    ["define ", "declare ", "target ", "source_filename", "attributes #"].iter().any(|word| line.starts_with(word))
        || (line.starts_with(['@', '%', '!']) && line.contains(" = "))
}

/// Keeps the one fenced block that holds IR.
pub(super) fn remove_markdown(text: &str) -> Refusable<Option<(String, Finding)>> {
    let mut blocks = Vec::new();
    let mut open = None;
    let mut holds_ir = false;
    // The extra fence closes a block whose own was not copied.
    for (index, line) in text.split('\n').chain(["```"]).enumerate() {
        if !["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
            holds_ir |= starts_entity(line);
        } else if let Some(start) = open.take() {
            blocks.extend(holds_ir.then_some(start + 1..index));
        } else {
            (open, holds_ir) = (Some(index), false);
        }
    }
    match blocks.as_slice() {
        // Only the closing fence was copied.
        [] => Ok(text.trim_end().strip_suffix("\n```").map(|kept| {
            (kept.to_owned(), on_line(Rule::Repaired, kept.lines().count() + 1, "ignored the Markdown fence"))
        })),
        [block] => {
            let kept = edit_lines(text, |index, line| if block.contains(&index) { line } else { "" });
            Ok(Some((kept, on_line(Rule::Repaired, block.start, "read only what is inside the Markdown fence"))))
        }
        [_, second, ..] => {
            let message = format!("the file is Markdown with {} fenced blocks of IR, not one module", blocks.len());
            Err(on_line(Rule::NotIr, second.start, message).with_help("keep the block that you mean").into())
        }
    }
}

/// Removes the `>` that mail and Markdown put before every quoted line.
pub(super) fn remove_quotation(text: &str) -> Option<(String, Finding)> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    (lines.peek().is_some() && lines.all(|line| line.starts_with('>'))).then(|| {
        let unquoted = edit_lines(text, |_, line| line.trim_start_matches('>'));
        (unquoted, on_line(Rule::Repaired, 0, "removed the `>` before each line"))
    })
}

/// Removes the numbers of `cat -n`, `grep -n` or an editor's margin, if every line has one and they rise.
pub(super) fn remove_line_numbers(text: &str) -> Option<(String, Finding)> {
    fn split(line: &str) -> Option<(u64, &str)> {
        let line = line.trim_start();
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = line[..line.len() - rest.len()].parse().ok()?;
        Some((number, rest.trim_start().strip_prefix([':', '|', '.', '\u{2502}']).unwrap_or(rest)))
    }
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let numbers: Vec<u64> = lines.map(|line| Some(split(line)?.0)).collect::<Option<_>>()?;
    (numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b)).then(|| {
        let bare = edit_lines(text, |_, line| split(line).map_or(line, |(_, rest)| rest));
        (bare, on_line(Rule::Repaired, 0, "removed the line number before each line"))
    })
}

/// Removes the command above copied terminal output, and the empty prompt below it.
pub(super) fn remove_prompts(text: &str) -> Option<(String, Finding)> {
    let is_prompt = |line: &str| {
        let prompt = line.split_whitespace().next().unwrap_or_default();
        let names_a_host = prompt.starts_with(char::is_alphanumeric) && prompt.contains('@');
        matches!(prompt, "$" | "%" | "\u{276F}") || (names_a_host && prompt.ends_with(['$', '#']))
    };
    let (first, _) =
        text.lines().enumerate().find(|(_, line)| !line.trim().is_empty()).filter(|(_, l)| is_prompt(l))?;
    let last = text.trim_end().matches('\n').count();
    let bare =
        edit_lines(text, |index, line| if (index == first || index == last) && is_prompt(line) { "" } else { line });
    Some((bare, on_line(Rule::Repaired, first + 1, "ignored the shell command above the IR")))
}

/// Whether a line is one of those that `-print-after` and `-print-changed` write around the IR.
pub(super) fn is_dump_header(line: &str) -> bool {
    let line = line.trim().trim_start_matches([';', '#', ' ']);
    line.starts_with("*** IR ") && line.trim_end_matches(':').ends_with("***")
}

/// Removes the headers of a pass dump that holds one snapshot. Of several, nobody can tell which is meant.
pub(super) fn remove_dump_headers(text: &str) -> Refusable<Option<(String, Finding)>> {
    let mut header = None;
    let mut snapshots = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if is_dump_header(line) {
            header = Some(index + 1);
        } else if starts_entity(line) {
            snapshots.extend(header.take());
        }
    }
    if let [_, second, ..] = snapshots[..] {
        let message = format!("the file is a pass dump with {} snapshots of the IR, not one module", snapshots.len());
        let help =
            "keep one snapshot, printed with `-print-module-scope`; `-ir-dump-directory` gives each its own file";
        return Err(on_line(Rule::PassDump, second, message).with_help(help).into());
    }
    let is_bare_header = |line: &str| is_dump_header(line) && !line.trim_start().starts_with(';');
    Ok(text.lines().position(is_bare_header).map(|first| {
        let bare = edit_lines(text, |_, line| if is_dump_header(line) { "" } else { line });
        (bare, on_line(Rule::Repaired, first + 1, "ignored the headers of a pass dump"))
    }))
}
