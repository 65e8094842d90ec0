//! The quick slice of the cross-checks. The long form is the crate's command.

use std::ops::Range;
use std::process::Command;

use fastrand::Rng;
use llvet_crosscheck::pointers::{Action, Origin, Route, Trip, probe};
use llvet_crosscheck::{Checker, Settings, Specimen, Summary, function_promises, parameter_promises, read};
use llvet_ir::{Access, Attribute, AttributeKind, MemoryEffects, MemoryLocation};

fn check_seeds(seeds: Range<u64>, llvm_opt: Option<&str>) -> Summary {
    let mut checker = Checker::new(0);
    checker.llvm_opt = llvm_opt.map(str::to_owned);
    for seed in seeds {
        checker.compiles = seed % 16 == 0;
        checker.check_seed(seed).unwrap();
    }
    checker.summary
}

#[track_caller]
fn assert_agreement(summary: &Summary) {
    if let Some(first) = summary.disagreements.first() {
        panic!("{}\n{summary}", first.module);
    }
}

/// Mutants that break nothing would agree too.
#[track_caller]
fn assert_broken(summary: &Summary, rules: &[&str]) {
    for rule in rules {
        assert!(summary.endings.contains_key(*rule), "no mutant breaks `{rule}`:\n{summary}");
    }
}

/// Checks probes, each with promises on its function `@f0`.
struct Sweep {
    checker: Checker,
    rng: Rng,
}

impl Sweep {
    fn new() -> Self {
        Self { checker: Checker::new(0), rng: Rng::with_seed(0) }
    }

    /// `of_parameter` goes on the first parameter. Promises that make the module invalid are left out.
    fn check(&mut self, trips: &[Trip], of_function: Option<Attribute>, of_parameter: Option<Attribute>) {
        let mut module = read(&probe(trips, &mut self.rng)).unwrap();
        module.edit_function(module.find_global("f0").unwrap(), |module, function| {
            let attributes = &mut function.attributes;
            attributes.function = module.attribute_set(of_function);
            if let Some(promise) = of_parameter {
                attributes.set_param(0, module.with_attribute(attributes.param(0), promise));
            }
        });
        if !llvet_ir::verify::verify(&module).iter().any(|finding| finding.is_error()) {
            let name = &format!("{trips:?}");
            self.checker.compiles = self.rng.u8(..8) == 0;
            self.checker.check_mutant(Specimen { name, module: &module, settings: &Settings::default() });
        }
    }

    #[track_caller]
    fn finish(self, broken: &[&str]) {
        assert_agreement(&self.checker.summary);
        assert_broken(&self.checker.summary, broken);
    }
}

fn direct(origin: Origin, action: Action) -> Trip {
    Trip { origin, route: Route::Direct, action }
}

fn only_through_arguments(access: Access) -> Attribute {
    Attribute::Memory(MemoryEffects::uniform(Access::None).with(MemoryLocation::Argument, access))
}

#[test]
fn engines_and_shapes_agree_on_random_programs_and_their_mutants() {
    let summary = check_seeds(0..100, None);
    assert_agreement(&summary);
    assert!(summary.warnings.contains_key("data-race") || summary.endings.contains_key("data-race"), "{summary}");
    assert_broken(
        &summary,
        &["memory-effects", "readonly", "noalias", "alias-scope", "invariant", "misaligned", "range"],
    );
}

#[test]
fn engines_agree_on_rare_operations() {
    let mut checker = Checker::new(0);
    for seed in 100..700 {
        checker.compiles = seed % 8 == 0;
        checker.check_operations(seed).unwrap();
    }
    assert_agreement(&checker.summary);
}

#[test]
fn engines_agree_on_a_function_s_promises_wherever_its_pointer_comes_from() {
    let mut sweep = Sweep::new();
    for &origin in Origin::ALL {
        for action in [Action::Load, Action::Store] {
            for promise in function_promises() {
                sweep.check(&[direct(origin, action)], Some(promise), None);
            }
        }
        for &route in Route::ALL {
            let trip = Trip { origin, route, action: Action::Store };
            sweep.check(&[trip], Some(only_through_arguments(Access::None)), None);
        }
    }
    sweep.finish(&["memory-effects"]);
}

#[test]
fn engines_agree_on_a_parameter_s_promises_whatever_its_route_and_use() {
    let mut sweep = Sweep::new();
    let by_route = Route::ALL.iter().flat_map(|&route| [(route, Action::Store), (route, Action::Keep)]);
    for (route, action) in by_route.chain(Action::ALL.iter().map(|&action| (Route::Direct, action))) {
        for promise in parameter_promises() {
            sweep.check(&[Trip { origin: Origin::Parameter, route, action }], None, Some(promise));
        }
    }
    sweep.finish(&["readonly", "readnone", "writeonly", "captures", "initializes", "dead-on-exit"]);
}

#[test]
fn engines_agree_on_noalias_wherever_the_other_pointer_comes_from() {
    let mut sweep = Sweep::new();
    let by_origin = Origin::ALL.iter().map(|&origin| (origin, Route::Direct));
    for (origin, route) in by_origin.chain(Route::ALL.iter().map(|&route| (Origin::Parameter, route))) {
        for [first, action] in [[Action::Store, Action::Load], [Action::Load, Action::Store]] {
            let trips = [direct(Origin::Parameter, first), Trip { origin, route, action }];
            // A proof of `noalias` may lean on the function's other promises.
            for effects in [None, Some(only_through_arguments(Access::ReadWrite))] {
                sweep.check(&trips, effects, Some(Attribute::Flag(AttributeKind::NoAlias)));
            }
        }
    }
    sweep.finish(&["noalias"]);
}

#[test]
#[ignore = "needs opt-22"]
fn engines_agree_after_single_passes_of_llvm() {
    let summary = check_seeds(1000..1060, Some("opt-22"));
    assert_agreement(&summary);
    // LLVM 22 gets these seeds right, so a changed result is a misreading that the engines share.
    assert!(summary.changed_by_llvm.is_empty(), "{summary}");
}

#[test]
fn the_command_checks_a_file_up_to_a_step_and_refuses_one_that_does_not_exit() {
    let folder = tempfile::tempdir().unwrap();
    let check = |text: &str| {
        std::fs::write(folder.path().join("p.ll"), text).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_llvet-crosscheck"));
        command.current_dir(&folder).args(["p.ll", "--max-steps", "20", "--", "argument"]).output().unwrap()
    };
    let checked = check(&llvet_crosscheck::pointers::program(&mut Rng::with_seed(1)));
    assert_eq!(checked.status.code(), Some(0), "{checked:?}");
    assert!(checked.stdout.starts_with(b"1 programs, 0 mutants and 3 other shapes: 0 disagreements"), "{checked:?}");
    assert_eq!(check("define i32 @main() {\n  unreachable\n}").status.code(), Some(2));
}
