//! Races and deadlocks, each beside a twin that every schedule runs cleanly.

use llvet_machine::Outcome;
use llvet_semantics::Rule;

use crate::harness::Program;

const SEEDS: std::ops::Range<u64> = 0..40;

/// `main` starts a thread that runs `other`, runs `own` itself, and joins it.
fn two_threads(other: &str, own: &str) -> Program {
    Program::new(&format!(
        "@data = global i32 0
        @ready = global i32 0
        @first = global [5 x i64] zeroinitializer
        @second = global [5 x i64] zeroinitializer
        declare i32 @pthread_create(ptr, ptr, ptr, ptr)
        declare i32 @pthread_join(i64, ptr)
        declare i32 @pthread_mutex_lock(ptr)
        declare i32 @pthread_mutex_unlock(ptr)
        define ptr @other(ptr %unused) {{
          {other}
          ret ptr null
        }}
        define i32 @main() {{
          %handle = alloca i64
          call i32 @pthread_create(ptr %handle, ptr null, ptr @other, ptr null)
          {own}
          %thread = load i64, ptr %handle
          call i32 @pthread_join(i64 %thread, ptr null)
          ret i32 0
        }}"
    ))
}

fn message_passing(store: &str, load: &str) -> Program {
    let other = format!("store i32 42, ptr @data\nstore atomic i32 1, ptr @ready {store}, align 4");
    let own = format!(
        "br label %wait
        wait:
          %flag = load atomic i32, ptr @ready {load}, align 4
          %is_ready = icmp eq i32 %flag, 1
          br i1 %is_ready, label %read, label %wait
        read:
          %value = load i32, ptr @data"
    );
    two_threads(&other, &own)
}

#[test]
fn relaxed_ordering_races_where_acquire_and_release_do_not() {
    let ordered = message_passing("release", "acquire");
    SEEDS.for_each(|seed| assert_eq!(ordered.run(seed).status(), 0));
    for (store, load) in [("monotonic", "monotonic"), ("release", "monotonic"), ("monotonic", "acquire")] {
        let mut racy = message_passing(store, load);
        for seed in SEEDS {
            let warnings = racy.run(seed).run.warnings;
            let [race] = &warnings[..] else { panic!("{store}, {load}: {warnings:?}") };
            assert_eq!(race.rule(), Some(Rule::DataRace));
            let writer = race.remarks.iter().filter_map(|remark| remark.site()).find(|site| site.inst.is_some());
            assert_ne!(writer.unwrap().global, race.site().unwrap().global, "both accesses are named");
        }
        racy.options.deny_warnings = true;
        racy.run(0).broke(Rule::DataRace);
    }
}

fn locking(mutexes: [&str; 2], body: &str) -> String {
    let each = |verb| mutexes.map(|mutex| format!("call i32 @pthread_mutex_{verb}(ptr {mutex})\n")).concat();
    format!("{}{body}\n{}", each("lock"), each("unlock"))
}

#[test]
fn opposite_lock_orders_deadlock_under_some_schedules() {
    let forwards = locking(["@first", "@second"], "store i32 1, ptr @data");
    let backwards = locking(["@second", "@first"], "store i32 2, ptr @data");
    let consistent = two_threads(&forwards, &forwards);
    SEEDS.for_each(|seed| assert_eq!(consistent.run(seed).status(), 0));

    let opposed = two_threads(&forwards, &backwards);
    let (clean, stuck): (Vec<_>, Vec<_>) =
        SEEDS.map(|seed| opposed.run(seed).run.outcome).partition(|outcome| *outcome == Outcome::Exit(0));
    assert!(!clean.is_empty() && !stuck.is_empty(), "{} schedules deadlock", stuck.len());
    for outcome in stuck {
        let Outcome::Abort(deadlock) = outcome else { panic!("{outcome:?}") };
        assert_eq!(deadlock.remarks.len(), 2);
        for (waiter, remark) in deadlock.remarks.iter().enumerate() {
            let (start, end) = (format!("thread {waiter} waits for the mutex"), format!("thread {} holds", 1 - waiter));
            assert!(remark.message().starts_with(&start) && remark.message().ends_with(&end), "{}", remark.message());
        }
    }
}

#[test]
fn ending_a_thread_does_not_skip_its_landing_pads() {
    let outcome = |call: &str| {
        let text = format!(
            "declare void @pthread_exit(ptr)
            define i32 @main() personality ptr null {{
              {call}
            never:
              unreachable
            cleanup:
              %exception = landingpad {{ ptr, i32 }} cleanup
              resume {{ ptr, i32 }} %exception
            }}"
        );
        Program::new(&text).run(0).run.outcome
    };
    assert_eq!(outcome("call void @pthread_exit(ptr null)\nunreachable"), Outcome::Exit(0));
    let unwinding = outcome("invoke void @pthread_exit(ptr null) to label %never unwind label %cleanup");
    assert!(matches!(unwinding, Outcome::Unsupported(_)), "{unwinding:?}");
}

#[test]
#[ignore = "needs clang"]
fn attributes_agree_with_native() {
    crate::native::builds_agree_with_native(&["clang-22"], "thread_kinds.c", &[&["-O0"], &["-O2"]], 3);
}
