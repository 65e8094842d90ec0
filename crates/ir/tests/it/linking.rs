//! Linking.

use llvet_ir::{Error, ErrorKind, FileId, Module, link, parse, print, verify};

use crate::text::{cases, read, reprint};

fn link_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Module, Error> {
    link(texts.into_iter().zip(0..).map(|(text, file)| parse(text, FileId(file)).unwrap()))
}

#[test]
fn modules_link_by_their_linkage() {
    for (name, case) in cases(include_str!("../read/links.txt")) {
        let (inputs, expected) = case.split_once("-->\n").unwrap();
        match (link_texts(inputs.split("+++")), expected.trim().strip_prefix("error: ")) {
            (Ok(module), None) => {
                assert_eq!(print(&module), reprint(expected), "{name}");
                assert_eq!(verify::verify(&module).first().map(|finding| &finding.message), None, "{name}");
            }
            (Err(error), Some(message)) => {
                assert!(error.message.contains(message), "{name}: {error}");
                assert_eq!((error.kind, error.location.file), (ErrorKind::Link, FileId(1)), "{name}");
            }
            (result, _) => panic!("{name}: {:?}", result.map(|module| print(&module))),
        }
    }
}

#[test]
fn every_form_survives_being_moved_to_another_module() {
    let language = include_str!("../read/language.ll");
    // What the first module holds and never prints still shifts every id.
    let mut shifted =
        read("source_filename = \"x\" !0 = !{!\"s\", i7 1, [3 x i9] poison} declare void @f(i8 inreg) cold");
    shifted.globals.retain(|_, _| false);
    let linked = print(&link([shifted, read(language)]).unwrap());
    assert_eq!(linked.split_once('\n').unwrap().1, language.split_once('\n').unwrap().1);
}

#[test]
fn locations_name_the_file_that_won() {
    let module = link_texts(["declare void @f()", "\ndefine void @f() {\n  ret void\n}"]).unwrap();
    let (global, function) = module.functions().next().unwrap();
    let ret = function[function.layout.insts().next().unwrap()].location;
    assert_eq!((module[global].location.file, module[global].location.line), (FileId(1), 2));
    assert_eq!((ret.file, ret.line), (FileId(1), 3));
}
