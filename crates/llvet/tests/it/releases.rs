//! What `llvet fmt --llvm` prints for an old release behaves as the module does.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use crate::command::Scratch;

/// What `p.ll` prints, as it is and once it has been printed for LLVM 10.
#[track_caller]
fn assert_runs_alike(text: &str) -> String {
    let scratch = Scratch::with(&[("p.ll", text)]);
    assert_eq!(scratch.run(&["fmt", "p.ll", "--llvm", "10", "-o", "old.ll"]).ending(), (0, "ok"));
    let [new, old] = ["p.ll", "old.ll"].map(|file| scratch.run(&["run", file]));
    assert_eq!((new.ending(), old.ending()), ((0, "exit"), (0, "exit")), "{}{}", new.stderr, old.stderr);
    assert_eq!(new.stdout, old.stdout);
    fs::read_to_string(scratch.path("old.ll")).unwrap()
}

/// A program that prints the result of each call, whose type is `result`.
fn printing(result: &str, calls: impl Iterator<Item = String>) -> String {
    let mut text = "@format = constant [4 x i8] c\"%d \\00\"\ndeclare i32 @printf(ptr, ...)\n".to_owned();
    text.push_str("define i32 @main() {\n");
    for (index, call) in calls.enumerate() {
        writeln!(text, "%r{index} = call {result} {call}\n%n{index} = zext {result} %r{index} to i32").unwrap();
        writeln!(text, "call i32 (ptr, ...) @printf(ptr @format, i32 %n{index})").unwrap();
    }
    text + "ret i32 0\n}"
}

#[test]
fn integer_intrinsics_are_written_out_rightly() {
    let values = [-128, -1, 0, 1, 127];
    let pairs = || values.into_iter().flat_map(|a| values.map(|b| (a, b)));
    let binary = ["smax.i8", "smin.i8", "umax.i8", "umin.i8", "scmp.i8.i8", "ucmp.i8.i8"]
        .into_iter()
        .flat_map(|name| pairs().map(move |(a, b)| format!("@llvm.{name}(i8 {a}, i8 {b})")));
    let unary = values.map(|value| format!("@llvm.abs.i8(i8 {value}, i1 false)"));
    assert!(!assert_runs_alike(&printing("i8", binary.chain(unary))).contains("@llvm."));
}

#[test]
fn each_class_of_float_is_told_at_both_its_ends() {
    for (ty, width, fraction) in [("half", 16, 10), ("float", 32, 23), ("double", 64, 52), ("fp128", 128, 112)] {
        let (sign, normal) = (1_u128 << (width - 1), 1_u128 << fraction);
        let starts = [1, normal, sign - normal, sign - normal + 1, sign - normal / 2, sign];
        let ends = starts.into_iter().flat_map(|start| [start - 1, start % sign]);
        let calls = ends.flat_map(|bits| [bits, bits + sign]).flat_map(|bits| {
            let value = format!("{ty} bitcast (i{width} {bits} to {ty})");
            let masks = (0..10).map(|bit| 1 << bit).chain([0, 0x207]);
            masks.map(move |mask| format!("@llvm.is.fpclass.f{width}({value}, i32 {mask})"))
        });
        assert!(!assert_runs_alike(&printing("i1", calls)).contains("@llvm."));
    }
}

#[test]
fn generated_programs_run_alike_with_typed_pointers() {
    for seed in ["1", "2", "3", "4", "5", "6"] {
        let scratch = Scratch::with(&[]);
        let typed = scratch.run(&["gen", "--seed", seed, "--llvm", "10"]);
        assert_eq!(typed.ending(), (0, "ok"));
        assert!(assert_runs_alike(&typed.stdout).contains("i8*"));
    }
}

const C_PROGRAM: &str = r#"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct big { long numbers[5]; const char *text; };
static int data[16], started;
static _Atomic long counter;
int *middle = &data[7];
__attribute__((constructor)) static void start(void) { started = 1; }
__attribute__((noinline)) struct big make(long x) { return (struct big){{x, x + 1, x + 2, x + 3, x + 4}, "abc"}; }
__attribute__((noinline)) long sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long total = 0;
  while (count--) {
    struct big it = va_arg(list, struct big);
    total += it.numbers[4] + strlen(it.text);
  }
  va_end(list);
  return total;
}
static int compare(const void *a, const void *b) { int x = *(int *)a, y = *(int *)b; return (x > y) - (x < y); }
int main(int count, char **arguments) {
  int most = 0;
  for (int i = 0; i < 16; i++) data[i] = (7 * i * count) % 16 - 9;
  qsort(data, 16, sizeof(int), compare);
  for (int i = 0; i < 16; i++) most = abs(data[i]) > most ? abs(data[i]) : most;
  counter += 5;
  printf("%d %d %d %ld %ld %d\n", started, *middle, most, sum(2, make(count), make(2)), counter, !isnan(most / 2.0));
}
"#;

const CXX_PROGRAM: &str = r#"
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>
struct Shape { static int made; virtual ~Shape() {} virtual int sides() const { throw std::runtime_error("none"); } };
struct Square : Shape { int sides() const override { using std::printf; return printf("four "); } };
int main() {
  std::vector<std::unique_ptr<Shape>> shapes;
  shapes.emplace_back(new Square);
  shapes.emplace_back(new Shape);
  try { for (auto &shape : shapes) shape->sides(); } catch (const std::exception &error) { std::puts(error.what()); }
}
"#;

#[test]
#[ignore = "needs clang-22, and opt, llc and lli 10 to 13, on x86-64 Linux"]
fn clang_s_output_runs_from_the_old_tools_with_its_debug_info() {
    let scratch = Scratch::with(&[("p.c", C_PROGRAM), ("p.cpp", CXX_PROGRAM)]);
    let tool = |name: &str, args: &[&str]| {
        let output = Command::new(name).args(args).current_dir(scratch.path(".")).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.is_empty(), "{name} {args:?}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    };
    for (source, expected) in [("p.c", "1 -2 9 17 5 1\n"), ("p.cpp", "four none\n")] {
        for level in ["-O0", "-O2"] {
            tool("clang-22", &[level, "-g", "-S", "-emit-llvm", source, "-o", "p.ll"]);
            for release in ["10", "11", "12", "13"] {
                assert_eq!(scratch.run(&["fmt", "p.ll", "--llvm", release, "-o", "old.ll"]).ending(), (0, "ok"));
                assert!(tool(&format!("opt-{release}"), &["-S", "-verify", "old.ll"]).contains("!DILocalVariable"));
                tool(&format!("llc-{release}"), &[level, "-relocation-model=pic", "-filetype=obj", "old.ll"]);
                tool("clang++-22", &["old.o", "-o", "p"]);
                assert_eq!(tool(scratch.path("p").to_str().unwrap(), &[]), expected, "{level}, LLVM {release}");
                assert_eq!(scratch.run(&["run", "old.ll"]).stdout, expected, "{level}, LLVM {release}");
                if source == "p.c" {
                    assert_eq!(tool(&format!("lli-{release}"), &["old.ll"]), expected, "{level}, LLVM {release}");
                }
            }
        }
    }
}
