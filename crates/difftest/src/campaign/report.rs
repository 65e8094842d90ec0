//! A finding as a bug report in Markdown, for a reader who does not have llvet.

use super::finding::Finding;
use crate::{Fault, Stage, Symptom};

pub(super) fn write(finding: &Finding, fault: &Fault) -> String {
    let Finding { command, source, seed, reproduce, .. } = finding;
    let file = finding.file();
    let commands = match finding.stage {
        Stage::Opt => format!("{command} {file} -S"),
        Stage::Llc if finding.symptom == Symptom::Crash => format!("{command} {file} -o program.s"),
        Stage::Llc => format!("{command} {file} -o program.s && cc -no-pie program.s -o program -lm && ./program"),
    };
    let mut parts = vec![
        format!("# {}", plain(&finding.title())),
        block("sh", &commands),
        block("text", &format!("{}\n{}", finding.summary, fault.difference.evidence)),
        "## Input".to_owned(),
    ];
    if !matches!(finding.symptom, Symptom::Crash | Symptom::InvalidOutput) {
        parts.push("Run from `main`, it has no undefined behaviour.".to_owned());
    }
    parts.push(block("llvm", &fault.input.text));
    if let Some(output) = &fault.difference.output {
        parts.extend(["## Output".to_owned(), block("llvm", &output.text)]);
    }
    parts.push(format!("Found by llvet, in seed {seed} of {}. To check it again:", plain(source)));
    parts.push(block("sh", reproduce));
    parts.join("\n\n") + "\n"
}

/// `text` in a fence longer than any run of backticks in it.
fn block(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// `text` on one line, with no markup.
fn plain(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '~' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_block_or_line() {
        assert_eq!(block("text", "a\n```\nb"), "````text\na\n```\nb\n````");
        assert_eq!(plain("<b>\n[x]"), r"\<b\> \[x\]");
    }
}
