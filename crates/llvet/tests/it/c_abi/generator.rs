//! Random structures, unions and argument lists, as a C program and a Rust library that call each other.
//!
//! C fills some values and passes them to Rust, which passes them back to C in another order and returns what it gets. C
//! prints every value that arrives. Padding and the other members of a union stay uninitialised.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

const SHAPES: usize = 200;
const CALLS: usize = 120;

/// As C and Rust name them. A variadic call passes those from [`FIRST_PROMOTED`] on.
const SCALARS: [(&str, &str); 10] = [
    ("_Bool", "bool"),
    ("signed char", "i8"),
    ("unsigned short", "u16"),
    ("float", "f32"),
    ("float", "f32"),
    ("__int128", "i128"),
    ("int", "i32"),
    ("long", "i64"),
    ("double", "f64"),
    ("int *", "*const i32"),
];
const FIRST_PROMOTED: usize = 6;

/// Rust's side only moves values, so it needs no library, and compiles for a target that is not installed.
const RUST_PRELUDE: &str = r#"#![feature(no_core, lang_items)]
#![no_core]
#![allow(warnings)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
#[lang = "bikeshed_guaranteed_no_drop"] trait NoDrop {}
macro_rules! copy { ($($t:ty)*) => { $(impl Copy for $t {})* } }
copy!(bool i8 u16 i32 i64 i128 f32 f64 *const i32);
impl<T: Copy, const N: usize> Copy for [T; N] {}
"#;

const C_PRELUDE: &str = "#include <stdarg.h>\n#include <stdio.h>\nstatic int cells[4] = {11, 22, 33, 44};\n";

/// A type, as each language names it.
#[derive(Clone)]
struct Shape {
    c: String,
    rust: String,
    /// The way to each scalar that gets a value, such as `.m0[1]`, with its type in C.
    scalars: Vec<(String, &'static str)>,
    /// Clang's `va_arg` of such a type claims an alignment that a saved register lacks, which is UB of its own.
    is_over_aligned: bool,
}

pub struct Sources {
    pub c: String,
    pub rust: String,
}

struct Generator {
    random: Xoshiro256PlusPlus,
    shapes: Vec<Shape>,
    sources: Sources,
}

pub fn generate(seed: u64) -> Sources {
    let sources = Sources { c: C_PRELUDE.to_owned(), rust: RUST_PRELUDE.to_owned() };
    let mut generator = Generator { random: Xoshiro256PlusPlus::seed_from_u64(seed), shapes: Vec::new(), sources };
    (0..SHAPES).for_each(|_| generator.add_shape());
    (0..CALLS).for_each(|number| generator.add_call(number));
    let calls: String = (0..CALLS).map(|number| format!("call{number}();\n")).collect();
    generator.sources.c += &format!("int main(void) {{\n{calls}}}\n");
    generator.sources
}

fn scalar(index: usize) -> Shape {
    let (c, rust) = SCALARS[index];
    Shape { c: c.to_owned(), rust: rust.to_owned(), scalars: vec![(String::new(), c)], is_over_aligned: false }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

/// Statements that print the variable `name`.
fn print(name: &str, shape: &Shape) -> String {
    let print_scalar = |(path, ty): &(String, &str)| match *ty {
        "float" | "double" => format!("printf(\" %d\", (int)({name}{path} * 4));\n"),
        "int *" => format!("printf(\" %d\", *{name}{path});\n"),
        "__int128" => format!("printf(\" %ld:%ld\", (long)({name}{path} >> 64), (long){name}{path});\n"),
        _ => format!("printf(\" %ld\", (long){name}{path});\n"),
    };
    shape.scalars.iter().map(print_scalar).collect()
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn any_shape(&mut self) -> Shape {
        let index = self.below(self.shapes.len());
        self.shapes[index].clone()
    }

    /// Mostly small, since only those go in registers. Rust allows nothing aligned inside what is packed.
    fn member(&mut self, is_packed: bool) -> Shape {
        let nested = (!is_packed && !self.shapes.is_empty() && self.one_in(5)).then(|| self.any_shape());
        nested.filter(|shape| shape.scalars.len() <= 2).unwrap_or_else(|| scalar(self.below(SCALARS.len())))
    }

    fn add_shape(&mut self) {
        let (name, is_union) = (format!("S{}", self.shapes.len()), self.one_in(5));
        let (c_layout, rust_layout) = match self.below(16) {
            0 => ("__attribute__((packed))", ", packed"),
            1 => ("__attribute__((aligned(8)))", ", align(8)"),
            2 => ("__attribute__((aligned(16)))", ", align(16)"),
            _ => ("", ""),
        };
        let mut is_over_aligned = rust_layout == ", align(16)";
        let count = 1 + self.below(3);
        let active = self.below(count);
        let (mut c_members, mut rust_members, mut scalars) = (String::new(), String::new(), Vec::new());
        for index in 0..count {
            let member = self.member(rust_layout == ", packed");
            is_over_aligned |= member.is_over_aligned;
            let Shape { c, rust, scalars: inner, .. } = member;
            let length = self.one_in(5).then(|| 1 + self.below(3));
            let elements = length.map_or(vec![String::new()], |it| (0..it).map(|at| format!("[{at}]")).collect());
            c_members += &length.map_or(format!("{c} m{index}; "), |length| format!("{c} m{index}[{length}]; "));
            rust_members += &length.map_or(format!("m{index}: {rust}, "), |it| format!("m{index}: [{rust}; {it}], "));
            for element in elements.iter().filter(|_| !is_union || index == active) {
                scalars.extend(inner.iter().map(|(path, ty)| (format!(".m{index}{element}{path}"), *ty)));
            }
        }
        let keyword = if is_union { "union" } else { "struct" };
        self.sources.c += &format!("typedef {keyword} {c_layout} {{ {c_members}}} {name};\n");
        self.sources.rust += &format!("#[repr(C{rust_layout})] {keyword} {name} {{ {rust_members}}} copy!({name});\n");
        self.shapes.push(Shape { c: name.clone(), rust: name, scalars, is_over_aligned });
    }

    /// Statements that declare the variable `name`, and give it a value.
    fn define(&mut self, name: &str, shape: &Shape) -> String {
        let mut text = format!("{} {name};\n", shape.c);
        for (path, ty) in &shape.scalars {
            let number = self.below(1 << 20) as i64 - (1 << 19);
            let value = match *ty {
                "_Bool" => format!("{}", number & 1),
                "float" | "double" => format!("{number} / 4.0"),
                "int *" => format!("&cells[{}]", number & 3),
                "__int128" => format!("((__int128){} << 70) + {number}", number.abs()),
                "long" => format!("{number} * 1234567891L"),
                _ => format!("({ty}){number}"),
            };
            text += &format!("{name}{path} = {value};\n");
        }
        text
    }

    fn add_call(&mut self, number: usize) {
        let (count, is_variadic, is_indirect) = (1 + self.below(10), self.one_in(4), self.one_in(3));
        let first_scalar = if is_variadic { FIRST_PROMOTED } else { 0 };
        let mut pick = || match self.any_shape() {
            shape if self.one_in(3) || (is_variadic && shape.is_over_aligned) => {
                scalar(first_scalar + self.below(SCALARS.len() - first_scalar))
            }
            shape => shape,
        };
        let (args, result): (Vec<_>, _) = ((0..count).map(|index| (format!("a{index}"), pick())).collect(), pick());
        let mut reordered = args.clone();
        reordered.rotate_left(self.below(count));
        let (fixed, variadic) = reordered.split_at(if is_variadic { 1 + self.below(count) } else { count });

        let dots = if is_variadic { ", ..." } else { "" };
        let in_c = |args: &[(String, Shape)]| list(args.iter().map(|(name, shape)| format!("{} {name}", shape.c)));
        let in_rust = |args: &[(String, Shape)]| list(args.iter().map(|(name, it)| format!("{name}: {}", it.rust)));
        let names = |args: &[(String, Shape)]| list(args.iter().map(|(name, _)| name.clone()));

        let sink_type = format!("({}{dots}) -> {}", in_rust(fixed), result.rust);
        let callee = if is_indirect { "callback".to_owned() } else { format!("sink{number}") };
        self.sources.rust += &format!(
            "extern \"C\" {{ fn sink{number}{sink_type}; }}\n#[no_mangle] pub unsafe extern \"C\" \
             fn relay{number}({}, callback: unsafe extern \"C\" fn{sink_type}) -> {} {{ {callee}({}) }}\n",
            in_rust(&args),
            result.rust,
            names(&reordered)
        );

        let mut c = format!("{} sink{number}({}{dots}) {{\n", result.c, in_c(fixed));
        if is_variadic {
            c += &format!("va_list list;\nva_start(list, {});\n", fixed[fixed.len() - 1].0);
            c.extend(variadic.iter().map(|(name, Shape { c, .. })| format!("{c} {name} = va_arg(list, {c});\n")));
            c += "va_end(list);\n";
        }
        c.extend(args.iter().map(|(name, shape)| print(name, shape)));
        c += &format!("{}return result;\n}}\n", self.define("result", &result));
        c += &format!("{} relay{number}({}, void *callback);\nvoid call{number}(void) {{\n", result.c, in_c(&args));
        c.extend(args.iter().map(|(name, shape)| self.define(name, shape)));
        c += &format!("__typeof__(relay{number}) *volatile pointer = relay{number};\nprintf(\"call {number}:\");\n");
        let callee = if self.one_in(3) { "pointer".to_owned() } else { format!("relay{number}") };
        c += &format!("{} result = {callee}({}, sink{number});\n", result.c, names(&args));
        self.sources.c += &format!("{c}{}puts(\"\");\n}}\n", print("result", &result));
    }
}
