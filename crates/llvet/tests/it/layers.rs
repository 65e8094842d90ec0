//! The folders of the crates that run a program depend on each other in no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type ModulePath = Vec<String>;

/// A source file, without its comments and its own tests.
struct Source {
    module: ModulePath,
    code: String,
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn sources_of(name: &str) -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let own = text.split("#[cfg(test)]\nmod tests").next().unwrap_or_default();
        let code = own.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        let parts = path.strip_prefix(&root).unwrap().with_extension("");
        let module = parts.iter().map(|part| part.to_str().unwrap().to_owned());
        Source { module: module.filter(|part| part != "mod" && part != "lib").collect(), code }
    };
    files_under(&root).into_iter().filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read).collect()
}

fn identifier(text: &str) -> &str {
    &text[..text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len())]
}

/// Adds each path of a `use` tree, or of a plain path, at the start of `text`. Gives the text after it.
fn add_paths<'a>(mut prefix: ModulePath, text: &'a str, paths: &mut Vec<ModulePath>) -> &'a str {
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            rest = add_paths(prefix.clone(), rest.trim_start(), paths);
            rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let name = identifier(text);
    match name {
        "crate" => prefix.clear(),
        "super" => _ = prefix.pop(),
        _ => prefix.push(name.to_owned()),
    }
    let rest = &text[name.len()..];
    rest.strip_prefix("::").map(|rest| add_paths(prefix.clone(), rest, paths)).unwrap_or_else(|| {
        paths.push(prefix);
        rest
    })
}

/// What a file names by `crate::` or `super::`.
fn imports(source: &Source) -> Vec<ModulePath> {
    let mut paths = Vec::new();
    for (index, _) in source.code.match_indices("crate::").chain(source.code.match_indices("super::")) {
        if !source.code[..index].ends_with("::") {
            add_paths(source.module.clone(), &source.code[index..], &mut paths);
        }
    }
    paths
}

/// A method needs no import. This gives the modules that add to `type_name` a method that a file calls.
fn method_owners(source: &Source, all: &[Source], type_name: &str, receivers: &[&str]) -> Vec<ModulePath> {
    let extends = |block: &&str| {
        block.lines().any(|line| line.starts_with("impl") && !line.contains(" for ") && line.contains(type_name))
    };
    let calls = |name: &str| {
        let is_receiver = |receiver: &&&str| **receiver != "self" || source.code.contains(type_name);
        receivers.iter().filter(is_receiver).any(|receiver| source.code.contains(&format!("{receiver}.{name}(")))
    };
    let defines = |source: &Source, name: &str| source.code.contains(&format!("fn {name}("));
    let is_used = |owner: &&Source| {
        let blocks = owner.code.split("\n}").filter(extends);
        let visible = blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("    pub")?.split_once("fn "));
        visible.map(|(_, rest)| identifier(rest)).any(|name| calls(name) && !defines(source, name))
    };
    all.iter().filter(is_used).map(|owner| owner.module.clone()).collect()
}

/// A chain of sibling modules, at least one of them a folder, that leads back to its first.
fn circle(edges: &BTreeMap<ModulePath, BTreeSet<ModulePath>>, chain: &mut Vec<ModulePath>) -> bool {
    let next = edges.get(chain.last().unwrap()).into_iter().flatten();
    next.into_iter().any(|module| {
        if *module == chain[0] || chain.contains(module) {
            return *module == chain[0];
        }
        chain.push(module.clone());
        circle(edges, chain) || chain.pop().is_none()
    })
}

fn find_circle(sources: &[Source], type_name: &str, receivers: &[&str]) -> Option<Vec<ModulePath>> {
    let is_module = |path: &[String]| sources.iter().any(|source| source.module == path);
    let mut edges = BTreeMap::<ModulePath, BTreeSet<ModulePath>>::new();
    for source in sources {
        for target in imports(source).into_iter().chain(method_owners(source, sources, type_name, receivers)) {
            let shared = source.module.iter().zip(&target).take_while(|(a, b)| a == b).count();
            let (Some(from), Some(to)) = (source.module.get(..=shared), target.get(..=shared)) else { continue };
            // What the root of the crate passes on would hide where it comes from.
            assert!(shared > 0 || is_module(to), "{from:?} takes {to:?} from the root");
            edges.entry(from.to_vec()).or_default().insert(to.to_vec());
        }
    }
    let is_folder =
        |path: &&ModulePath| sources.iter().any(|it| it.module.len() > path.len() && it.module.starts_with(path));
    edges.keys().filter(is_folder).find_map(|folder| {
        let mut chain = vec![folder.clone()];
        circle(&edges, &mut chain).then_some(chain)
    })
}

#[test]
fn folders_form_no_circle() {
    let crates: [(&str, &str, &[&str]); 5] = [
        ("memory", " Memory<", &["self"]),
        ("machine", " Machine<", &["self", "machine"]),
        ("fast", " Core<", &["core"]),
        ("jit", " Emitter<", &["self", "this"]),
        ("host", " Call<", &["self", "call"]),
    ];
    for (name, type_name, receivers) in crates {
        assert_eq!(find_circle(&sources_of(name), type_name, receivers), None, "in {name}");
    }
}

#[test]
fn a_circle_is_found_through_imports_and_through_methods() {
    let source =
        |path: &str, code: &str| Source { module: path.split('/').map(Into::into).collect(), code: code.into() };
    let with = |low: &str| {
        let high = "use crate::{low::{A, B}, other};\nimpl Machine<'_> {\n    pub fn step() {}\n}";
        let sources = [source("low", ""), source("low/a", low), source("high", high), source("other", "")];
        find_circle(&sources, " Machine<", &["machine"]).is_some()
    };
    assert_eq!(
        [with("use crate::other;"), with("use super::super::high;"), with("machine.step();")],
        [false, true, true]
    );
}
