//! What the library says of a fault: the same as the command, for every kind of module.

use llvet::{BinaryOp, Builder, Diagnostic, Input, Linkage, Loader, Module, Outcome, Runner, Signature, Type, Value};

use crate::command::Scratch;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

const OVERFLOWS: &str = r#"define i32 @next(i32 %n) !dbg !4 {
  %sum = add nsw i32 %n, 1, !dbg !6
  %ratio = udiv i32 1, %sum, !dbg !7
  ret i32 %ratio, !dbg !7
}
define i32 @main() {
  %r = call i32 @next(i32 2147483647)
  ret i32 %r
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "next.toy", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "next", file: !1, line: 10, type: !3, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DILocation(line: 11, column: 4, scope: !4)
!7 = !DILocation(line: 12, column: 9, scope: !4)
"#;

fn fault_of(module: &Module) -> Result<Diagnostic> {
    let Outcome::Undefined(fault) = Runner::new().run(module)?.outcome else { panic!("the run is defined") };
    Ok(fault)
}

#[test]
fn a_parsed_module_s_fault_has_its_places_cause_and_stack() -> Result {
    let fault = fault_of(&Module::parse(OVERFLOWS)?)?;
    assert_eq!((fault.file(), fault.line(), fault.cause()), (Some("<text>"), Some(3), Some("nsw")));
    assert_eq!(fault.source_position().unwrap().to_string(), "next.toy:12:9");
    let stack: Vec<_> = fault.stack().iter().map(|it| (&*it.function, it.place.as_ref().unwrap().line())).collect();
    assert_eq!(stack, [("next", Some(3)), ("main", Some(7))]);
    assert_eq!(fault.related()[0].source_position().unwrap().line(), Some(11));
    assert!(fault.rendered().contains("3 |   %ratio = udiv i32 1, %sum"), "{}", fault.rendered());
    Ok(())
}

#[test]
fn a_built_module_s_fault_is_where_its_front_end_said() -> Result {
    let mut b = Builder::new();
    let main = b.function("main", &Signature::new(Type::I32, &[]), Linkage::External)?;
    let entry = b.block(main, "entry")?;
    b.switch_to(entry)?;
    b.set_location(4, 2);
    let mistake = b.binary(BinaryOp::Add, Value::zero(Type::I32), Value::zero(Type::I8)).unwrap_err();
    assert!(mistake.rendered().starts_with("error[wrong-type]") && mistake.rendered().contains("<built>:4:2"));
    let ratio = b.binary(BinaryOp::UDiv, Value::int(Type::I32, 1), Value::zero(Type::I32))?;
    b.ret(ratio)?;
    let fault = fault_of(&b.finish()?)?;
    assert_eq!((fault.file(), fault.line(), fault.source_position()), (Some("<built>"), Some(4), None));
    assert!(fault.rendered().contains("--> <built>:4:2"), "{}", fault.rendered());
    Ok(())
}

#[test]
fn a_loaded_module_s_fault_has_the_text_and_the_json_of_the_command() -> Result {
    let scratch = Scratch::with(&[("next.ll", OVERFLOWS)]);
    let path = scratch.path("next.ll");
    let (fault, command) = (fault_of(&Loader::new().load([&path])?)?, scratch.run(&["run", path.to_str().unwrap()]));
    assert_eq!(command.stderr, format!("{}\n`llvet explain nsw` describes the rule\n", fault.rendered()));
    assert_eq!(command.report["diagnostics"][0].to_string(), fault.json());
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_compiled_module_s_fault_is_in_its_source() -> Result {
    let scratch = Scratch::with(&[("main.c", "int main(void) {\n  int *none = 0;\n  return *none;\n}")]);
    let fault = fault_of(&Loader::new().load([scratch.path("main.c")])?)?;
    assert!(fault.file().unwrap().ends_with("main.c") && fault.rendered().contains("3 |   return *none;"));
    assert_eq!((fault.line(), fault.source_position().unwrap().line()), (Some(3), Some(3)));
    Ok(())
}

#[test]
fn a_built_module_s_debug_info_gives_the_source_position() -> Result {
    let mut b = Builder::new();
    let file = b.debug_file("halt.toy", "")?;
    b.compile_unit(file, "DW_LANG_C", "toyc")?;
    let main = b.function("main", &Signature::new(Type::I32, &[]), Linkage::External)?;
    b.set_location(1, 1);
    b.subprogram(main, "main", file, &[None])?;
    let entry = b.block(main, "entry")?;
    b.switch_to(entry)?;
    b.set_location(6, 3);
    b.unreachable()?;
    let built = b.finish()?;
    for module in [&built, &Module::parse(&built.to_string())?] {
        let fault = fault_of(module)?;
        assert_eq!(fault.source_position().unwrap().to_string(), "halt.toy:6:3");
        assert_eq!(fault.stack()[0].source_position.as_ref(), fault.source_position());
    }
    let text = fault_of(&built)?.rendered();
    assert!(text.contains("--> halt.toy:6:3") && text.matches(":6:3").count() == 1, "{text}");
    Ok(())
}

#[test]
fn a_mistake_in_building_is_in_the_source_file() -> Result {
    let start = || {
        let mut b = Builder::new();
        b.set_source_filename("main.toy");
        b.set_location(4, 2);
        let bodiless = b.function("f", &Signature::new(Type::VOID, &[]), Linkage::Internal).unwrap();
        (b, bodiless)
    };
    let (mut unfinished, function) = start();
    unfinished.block(function, "entry")?;
    for mistake in [start().0.unreachable().err(), start().0.finish().err(), unfinished.finish().err()] {
        let mistake = mistake.unwrap();
        assert_eq!(mistake.file(), Some("main.toy"));
        assert!(mistake.rendered().contains("--> main.toy:4:2"), "{}", mistake.rendered());
    }
    Ok(())
}

#[test]
fn a_fault_quotes_the_right_one_of_two_inputs_of_one_name() -> Result {
    let texts = ["define i32 @main() { unreachable }", "define i32 @other() { ret i32 0 }"];
    for (texts, file) in [(texts, "unit.ll"), ([texts[1], texts[0]], "unit.ll (2)")] {
        let fault = fault_of(&Loader::new().link(texts.map(|text| Input::new("unit.ll", text)))?)?;
        assert_eq!(fault.file(), Some(file));
        assert!(fault.rendered().contains("1 | define i32 @main()"), "{}", fault.rendered());
    }
    Ok(())
}

#[test]
fn the_same_fault_of_the_same_text_compares_equal() -> Result {
    let (unreadable, invalid) = ("@a = global i8 null", "define void @f() { %x = add i8 %x, 1  ret void }");
    assert_eq!(Module::parse(unreadable).unwrap_err(), Module::parse(unreadable).unwrap_err());
    assert_eq!(Module::parse(invalid)?.verify().unwrap_err(), Module::parse(invalid)?.verify().unwrap_err());
    assert_eq!(fault_of(&Module::parse(OVERFLOWS)?)?, fault_of(&Module::parse(OVERFLOWS)?)?);
    Ok(())
}
