//! The tools as a library. The command's tests cover what it can reach; these cover modules that come from no file.

use std::ops::ControlFlow;

use llvet::difftest::{Differ, Stage, Symptom, Trial};
use llvet::explore::Explorer;
use llvet::generate::Generator;
use llvet::opt::Optimizer;
use llvet::refine::{Refiner, Verdict};
use llvet::{Category, Data, Diagnostic, Input, Loader, Module, Outcome, Replay, Runner, difftest};

use crate::fakes::{self, main_of};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

#[test]
fn a_refutation_quotes_the_right_one_of_two_texts() -> Result {
    let before = Module::parse("define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}")?;
    let after = Module::parse("define i8 @f(i8 %x) {\n  %y = udiv i8 1, %x\n  ret i8 %y\n}")?;
    let refinement = Refiner::new().modules(&before, &after)?;
    let reason = refinement.judgements[0].reason.as_ref().unwrap();
    assert_eq!((refinement.verdict, reason.file()), (Verdict::Refuted, Some("<text> (2)")), "{}", reason.rendered());
    assert!(!reason.rendered().contains("add i8"), "{}", reason.rendered());
    Ok(())
}

#[test]
fn a_refiner_that_is_stopped_gives_no_verdict() -> Result {
    let module = Module::parse("define void @f() { ret void }")?;
    let error = Refiner::new().watch(|_| ControlFlow::Break(())).modules(&module, &module).unwrap_err();
    assert_eq!(error.category(), Category::Interrupted);
    Ok(())
}

#[test]
fn no_tool_takes_an_invalid_module() -> Result {
    let module = Module::parse(&main_of("%x = add i32 %x, 1\nret i32 %x"))?;
    let errors = [
        Refiner::new().modules(&module, &module).err(),
        Optimizer::new().optimize(module.clone()).err(),
        Explorer::new(Runner::new(), &module).err(),
        Differ::new(&Trial::new().opt("true"))?.diff(&module).err(),
        difftest::Reducer::with_test(&Trial::new(), "true")?.reduce(&module).err(),
    ];
    assert_eq!(errors, [(); 5].map(|()| Some(module.verify().unwrap_err())));
    Ok(())
}

#[test]
fn a_generated_program_keeps_its_output_when_optimised() -> Result {
    let program = Generator::new().size(30).generate(3)?.module;
    let optimised = Optimizer::new().optimize(program.clone())?.result.unwrap();
    assert_ne!(optimised.to_string(), program.to_string());
    let (before, after) = (Runner::new().run(&program)?, Runner::new().run(&optimised)?);
    assert!(!before.stdout.is_empty() && before.stdout == after.stdout);
    Ok(())
}

#[test]
fn a_call_is_explored_and_what_cannot_be_repeated_is_refused() -> Result {
    let module = Module::parse("define { i1 } @f({ i1 } %x) { %y = freeze { i1 } %x ret { i1 } %y }")?;
    let runner = || Runner::new().call("f", &[Data::List(vec![Data::Poison])]);
    let found = Explorer::new(runner(), &module)?.explore()?;
    let values: Vec<_> = found.behaviours.iter().map(|behaviour| behaviour.run.value.clone()).collect();
    assert_eq!(values, [0, 1].map(|bit| Some(Data::List(vec![Data::Int(bit)]))));
    assert_eq!(runner().replay(&found.behaviours[1].replay).run(&module)?.value, values[1]);
    assert_eq!(Explorer::new(runner().keep_going(true), &module).unwrap_err().category(), Category::Usage);
    Ok(())
}

#[test]
fn a_module_is_printed_for_the_compiler_that_it_is_put_through() -> Result {
    let scratch = fakes::with_opt(&[]);
    let module = Module::parse(&main_of("%x = add i32 5, 1\nret i32 %x"))?;
    let diff = |script| {
        let command = format!("sh {} {script}", scratch.path("opt.sh").display());
        Differ::new(&Trial::new().opt(&command))?.diff(&module)
    };
    assert!(matches!(diff("s/add/xor/;s/5/7/")?, difftest::Verdict::Agrees));
    let difftest::Verdict::Bug(bug) = diff("s/add/sub/")? else { panic!("5 - 1 is not 5 + 1") };
    assert_eq!((bug.stage, bug.symptom, bug.fault.rule()), (Stage::Opt, Symptom::WrongValue, "miscompiled"));
    assert_eq!(Differ::new(&Trial::new().opt("no-such-optimiser")).unwrap_err().category(), Category::MissingTool);
    Ok(())
}

#[test]
fn linked_inputs_keep_their_own_names_and_an_invalid_one_gives_all_its_errors() -> Result {
    let main = Input::new("main.ll", format!("declare i32 @f()\n{}", main_of("%r = call i32 @f()\nret i32 %r")));
    let callee = Input::new("f.ll", "define i32 @f() {\n  unreachable\n}");
    let Outcome::Undefined(fault) = Runner::new().run(&Loader::new().link([main, callee])?)?.outcome else { panic!() };
    let places: Vec<_> = fault.stack().iter().map(|frame| frame.place.as_ref().unwrap().to_string()).collect();
    assert_eq!(places, ["f.ll:2:3", "main.ll:3:1"]);

    let invalid = Input::new("bad.ll", main_of("%x = add i32 %x, 1\n%y = add i32 %y, 1\nret i32 0"));
    let error = Loader::new().link([invalid]).unwrap_err();
    assert_eq!((error.file(), error.line()), (Some("bad.ll"), Some(2)));
    assert!(error.related().iter().any(|other| other.rule() == error.rule() && other.line() == Some(3)));
    assert_eq!(Loader::new().link([]).unwrap_err().category(), Category::Usage);
    Ok(())
}

#[test]
fn a_replay_keeps_an_argument_that_is_not_utf_8() -> Result {
    let module = Module::parse(
        "define i32 @main(i32 %argc, ptr %argv) {
          %slot = getelementptr ptr, ptr %argv, i64 1
          %word = load ptr, ptr %slot
          %byte = load i8, ptr %word
          %status = zext i8 %byte to i32
          ret i32 %status
        }",
    )?;
    let found = Explorer::new(Runner::new().arg([200]).arg("é"), &module)?.max_runs(1).explore()?;
    let file = found.behaviours[0].replay.to_string();
    assert!(file.contains(r#""arguments":[[200],"é"]"#), "{file}");
    assert_eq!(Runner::new().replay(&Replay::parse(file.as_bytes())?).run(&module)?.outcome, Outcome::Exit(200));
    Ok(())
}
