//! The optimiser on random input. `LLVET_SEEDS=A..B` runs more seeds than the usual few.

use std::ops::Range;

use llvet_ir::print;
use llvet_opt::Pass;
use llvet_refine::Verdict;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::harness::{assert_none, judge, read, run};

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("LLVET_SEEDS") else { return usual };
    let (first, end) = text.split_once("..").expect("LLVET_SEEDS is A..B");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn generated_programs_stay_valid_and_combine_settles() {
    for seed in seeds(0..100) {
        let mut module = llvet_generate::generate(seed, &Default::default()).module;
        let before = print(&module);
        run(&mut module, Pass::DEFAULT);
        assert_ne!(print(&module), before, "seed {seed}");
    }
}

/// Writes a function of a few narrow operations, on which rules meet each other and every corner is likely.
struct Writer {
    random: Xoshiro256PlusPlus,
    text: String,
    /// The width of each value so far, which is called `%v` and its position.
    widths: Vec<u32>,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn one_of(&mut self, words: &'static str) -> &'static str {
        words.split(',').nth(self.below(words.split(',').count())).unwrap()
    }

    /// Mostly a recent value, and in `literals` cases out of four a literal.
    fn operand(&mut self, width: u32, literals: usize) -> String {
        let fitting: Vec<usize> = (0..self.widths.len()).rev().filter(|&it| self.widths[it] == width).collect();
        if fitting.is_empty() || self.below(4) < literals {
            return (self.below(1 << width) >> self.below(3)).to_string();
        }
        format!("%v{}", fitting[self.below(fitting.len()).min(self.below(3))])
    }

    fn instruction(&mut self) {
        let age = self.below(3);
        let width = self.widths[self.widths.len() - 1 - age];
        let (a, b, other) = (self.operand(width, 0), self.operand(width, 2), [1, 3, 4, 6][self.below(4)]);
        let (text, result) = match self.below(9) {
            0..4 if width == 1 => (format!("{} i1 {a}, {b}", self.one_of("and,or,xor")), 1),
            0..2 => (
                format!("{} {} i{width} {a}, {b}", self.one_of("add,add,sub,mul,shl"), self.one_of(",nuw,nsw,nuw nsw")),
                width,
            ),
            2..4 => {
                let op = self.one_of(
                    "and,and,or,or disjoint,xor,lshr,ashr,lshr exact,ashr exact,udiv,sdiv,sdiv exact,urem,srem",
                );
                (format!("{op} i{width} {a}, {b}"), width)
            }
            4..6 if other < width => (format!("trunc {} i{width} {a} to i{other}", self.one_of(",nuw,nsw")), other),
            4..6 if other > width => {
                (format!("{} i{width} {a} to i{other}", self.one_of("zext,sext,zext nneg")), other)
            }
            6 => (format!("select i1 {}, i{width} {a}, i{width} {b}", self.operand(1, 0)), width),
            _ => {
                let (flag, order) =
                    (self.one_of(",,samesign"), self.one_of("eq,eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge"));
                (format!("icmp {flag} {order} i{width} {a}, {b}"), 1)
            }
        };
        self.text += &format!("  %v{} = {text}\n", self.widths.len());
        self.widths.push(result);
    }

    fn function(seed: u64) -> String {
        let mut writer =
            Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), text: String::new(), widths: vec![1, 4, 4] };
        (0..2 + writer.below(3)).for_each(|_| writer.instruction());
        if writer.below(2) == 0 {
            let (condition, targets) = (writer.operand(1, 0), ["on, label %off", "off, label %on"][writer.below(2)]);
            writer.text += &format!("  br i1 {condition}, label %{targets}\noff:\n  ret iR 0\non:\n");
        }
        (0..1 + writer.below(4)).for_each(|_| writer.instruction());
        let (defined, last) = (writer.one_of(",noundef,noundef"), writer.widths.len() - 1);
        let text = format!(
            "define iR @f(i1 noundef %v0, i4 noundef %v1, i4 {defined} %v2) {{\n{}  ret iR %v{last}\n}}",
            writer.text
        );
        text.replace("iR", &format!("i{}", writer.widths[last]))
    }
}

#[test]
fn random_narrow_functions_are_refined() {
    assert_none(seeds(0..300).filter_map(|seed| {
        let before = Writer::function(seed);
        let mut module = read(&before);
        run(&mut module, &[Pass::Combine, Pass::Cse, Pass::SimplifyCfg, Pass::Combine]);
        let Verdict::Refuted(counterexample) = judge(&before, &print(&module)) else { return None };
        Some(format!("seed {seed}: {}\n{counterexample}\n{before}\n{}", counterexample.fault.message, print(&module)))
    }));
}
