//! A campaign's `index.html`: one static file, with no script and nothing to fetch.

use std::fmt::{self, Display};

use super::finding::{Finding, ORIGINAL, REDUCED, REPORT, State};
use super::folder::{FINDINGS, Folder, Progress, Summary};

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>llvet campaign</title>
<style>
:root { color-scheme: light dark; --line: #8884; --shade: #8881; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h3 { margin-bottom: .25rem; }
section { border-top: 1px solid var(--line); margin-top: 1.5rem; }
table { border-collapse: collapse; width: 100%; }
th, td { border-bottom: 1px solid var(--line); padding: .3rem .6rem .3rem 0; text-align: left; vertical-align: top; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
code, pre { font: 13px/1.4 ui-monospace, monospace; }
p, td, h3 { overflow-wrap: anywhere; }
pre { background: var(--shade); padding: .6rem; overflow: auto; max-height: 32rem; }
summary { cursor: pointer; }
</style>
<h1>llvet campaign</h1>
"#;
/// How many of a group's duplicates are linked.
const MOST_LINKS: usize = 200;

/// Text that stays text. Everything on the page but numbers and this file's own words goes through it.
struct Text<T>(T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' => write!(out, "&#{};", u32::from(c)),
            _ => write!(out, "{c}"),
        })
    }
}

pub(super) fn write(folder: &Folder) -> String {
    fmt::from_fn(|out| page(out, folder)).to_string()
}

fn page(out: &mut fmt::Formatter<'_>, folder: &Folder) -> fmt::Result {
    let Summary { programs, undecided, findings, groups, .. } = folder.summary();
    write!(out, "{HEAD}<p>Programs tested: <b>{programs}</b> ({undecided} undecided). ")?;
    writeln!(out, "Findings: <b>{findings}</b>. Groups of duplicates: <b>{groups}</b>.</p>")?;
    let groups = folder.groups();
    if !groups.is_empty() {
        writeln!(out, "<table>\n<tr><th>Group<th class=number>Instructions<th class=number>Findings")?;
        for group in &groups {
            let (id, title, size) = (Text(group[0].id()), Text(group[0].title()), group[0].instructions);
            writeln!(
                out,
                "<tr><td><a href=\"#{id}\">{title}</a><td class=number>{size}<td class=number>{}",
                group.len()
            )?;
        }
        writeln!(out, "</table>")?;
    }
    writeln!(out, "<h2>What was tested</h2>\n<table>\n<tr><th>Programs<th>Compilers<th class=number>Seeds")?;
    folder.plans().iter().try_for_each(|progress| plan(out, progress))?;
    writeln!(out, "</table>")?;
    groups.iter().try_for_each(|group| section(out, folder, group))
}

fn plan(out: &mut fmt::Formatter<'_>, Progress { settings, tested, .. }: &Progress) -> fmt::Result {
    write!(out, "<tr><td><code>{}</code><td>", Text(&settings.source))?;
    settings.opt.iter().chain(&settings.llc).try_for_each(|it| write!(out, "<code>{}</code><br>", Text(it)))?;
    if settings.single_passes > 0 {
        write!(out, "single passes for each program: {}", settings.single_passes)?;
    }
    writeln!(out, "<td class=number>{}", tested.count())
}

fn section(out: &mut fmt::Formatter<'_>, folder: &Folder, group: &[&Finding]) -> fmt::Result {
    let first = group[0];
    writeln!(out, "<section id=\"{}\">\n<h3>{}</h3>", Text(first.id()), Text(first.title()))?;
    writeln!(out, "<p>{}</p>\n<p>{}</p>", Text(&first.summary), links(first))?;
    writeln!(out, "<pre>cd {FINDINGS}/{} &amp;&amp; {}</pre>", Text(first.id()), Text(&first.reproduce))?;
    if let Some(Ok(text)) = first.is_shrunk.then(|| folder.read_file(first, REDUCED)) {
        writeln!(out, "<pre>{}</pre>", Text(text))?;
    }
    if group.len() > 1 {
        writeln!(out, "<details><summary>Duplicates: {}</summary><ul>", group.len() - 1)?;
        group[1..].iter().take(MOST_LINKS).try_for_each(|finding| writeln!(out, "<li>{}", links(finding)))?;
        writeln!(out, "</ul></details>")?;
    }
    writeln!(out, "</section>")
}

fn links(finding: &Finding) -> impl Display {
    fmt::from_fn(move |out| {
        let state = match finding.state {
            State::Reduced => "",
            State::Pending if finding.is_shrunk => ", partly reduced",
            State::Pending | State::Unreduced => ", not reduced",
        };
        write!(out, "Seed {} with <code>{}</code>{state}:", finding.seed, Text(&finding.found_with))?;
        let files = [REPORT].into_iter().chain(finding.is_shrunk.then_some(REDUCED)).chain([ORIGINAL]);
        files.into_iter().try_for_each(|it| write!(out, " <a href=\"{FINDINGS}/{}/{it}\">{it}</a>", Text(finding.id())))
    })
}
