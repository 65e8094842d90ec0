//! Deletes each relocation in turn from the IR of the sample programs.

use std::fs;

use super::{PROGRAMS, Program, scaled_down};

const RELOCATE: &str = "@llvm.experimental.gc.relocate.p1(token ";

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "%._".contains(character)
}

/// The module without the relocation on line `index`, whose uses get the pointer from before the statepoint instead.
fn without_relocation(lines: &[&str], index: usize) -> String {
    let (relocated, rest) = lines[index].trim().split_once(" = ").unwrap();
    let position: usize = rest.trim_end_matches(')').rsplit(' ').next().unwrap().parse().unwrap();
    let (_, bundle) = lines[..index].iter().rev().find_map(|line| line.split_once("\"gc-live\"(")).unwrap();
    let stale = bundle.trim_end_matches([')', ' ', ']']).split(", ").nth(position).unwrap().rsplit(' ').next().unwrap();
    let end = index + lines[index..].iter().position(|&line| line == "}").unwrap();
    let start = lines[..index].iter().rposition(|line| line.starts_with("define")).unwrap();
    let rename = |piece: &str| match piece.strip_prefix(relocated) {
        Some(rest) if !rest.starts_with(is_name_character) => format!("{stale}{rest}"),
        _ => piece.to_owned(),
    };
    let edit = |(at, line): (usize, &&str)| match at {
        _ if at == index => String::new(),
        _ if (start..end).contains(&at) => line.split_inclusive(|it| !is_name_character(it)).map(rename).collect(),
        _ => line.to_string(),
    };
    lines.iter().enumerate().map(edit).collect::<Vec<_>>().join("\n")
}

#[test]
fn deleting_any_one_relocation_is_reported() {
    let (mut deleted, mut missed) = (0, Vec::new());
    for (name, changes) in PROGRAMS {
        let scratch = Program::new(&scaled_down(name, changes)).0;
        let ir = scratch.run(&["langf", "p.cfg", "--emit", "ll"]).stdout;
        let run = |ir: &str, engine| {
            fs::write(scratch.path("p.ll"), ir).unwrap();
            scratch.run(&["run", "p.ll", "--engine", engine])
        };
        let intact = run(&ir, "fast");
        assert_eq!((intact.ending(), intact.stderr.as_str()), ((0, "exit"), ""), "{name}");
        let lines: Vec<_> = ir.lines().collect();
        for index in (0..lines.len()).filter(|&index| lines[index].contains(RELOCATE)) {
            let mutant = without_relocation(&lines, index);
            let [fast, reference] = ["fast", "reference"].map(|engine| run(&mutant, engine));
            assert_eq!(fast.report, reference.report, "{name}, line {}", index + 1);
            if (fast.ending(), fast.report["rule"].as_str()) != ((120, "ub"), Some("stale-pointer")) {
                missed.push(format!("{name}, line {}: {:?} {}", index + 1, fast.ending(), fast.stderr));
            }
            deleted += 1;
        }
    }
    println!("{deleted} relocations deleted");
    assert!(deleted > 200 && missed.is_empty(), "of {deleted}, these went unreported: {missed:#?}");
}
