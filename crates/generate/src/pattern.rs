//! The expression patterns of `idioms.txt`, which describes their syntax, and how they combine into larger ones.

use std::iter::Peekable;
use std::sync::LazyLock;

use llvet_ir::Flags;

use crate::random::Random;

/// Operators that can stand for each other. A family's name in a pattern means any member.
#[rustfmt::skip]
const FAMILIES: &[(&str, &[&str])] = &[
    ("bit", &["and", "or", "xor"]),
    ("arith", &["add", "sub", "mul"]),
    ("shift", &["shl", "lshr", "ashr"]),
    ("div", &["udiv", "sdiv", "urem", "srem"]),
    ("minmax", &["smin", "smax", "umin", "umax"]),
    ("sat", &["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]),
    ("shlsat", &["ushl.sat", "sshl.sat"]),
    ("wrapped", &["uadd", "sadd", "usub", "ssub", "umul", "smul"]),
    ("overflows", &["uadd?", "sadd?", "usub?", "ssub?", "umul?", "smul?"]),
    ("count", &["ctpop", "ctlz", "cttz"]),
    ("permute", &["bswap", "bitreverse"]),
    ("funnel", &["fshl", "fshr"]),
    ("order", &["scmp", "ucmp"]),
    ("mulfix", &["smul.fix.sat", "umul.fix.sat"]),
    ("ext", &["zext", "sext"]),
    ("logic", &["andthen", "orelse"]),
    ("cmp", &["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]),
    ("fcmp", &["foeq", "fone", "folt", "fole", "fogt", "foge", "ford", "funo", "fueq", "fune", "fult", "fule", "fugt", "fuge"]),
    ("farith", &["fadd", "fsub", "fmul", "fdiv"]),
    ("fminmax", &["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"]),
    ("fsign", &["fneg", "fabs"]),
    ("rounding", &["floor", "ceil", "ftrunc", "round", "rint", "nearbyint", "roundeven"]),
    ("fused", &["fma", "fmuladd"]),
    ("clamped", &["fptosi.sat", "fptoui.sat"]),
    ("op", &["add", "add", "sub", "sub", "mul", "and", "and", "or", "or", "xor", "xor"]),
];

/// What kind of value an expression has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Integer,
    Boolean,
    Float,
}

/// An operator with its operands, or with none, a variable, constant or type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub head: &'static str,
    pub flags: Flags,
    pub operands: Vec<Pattern>,
}

/// The patterns of one heading of the file.
struct Section {
    sort: Sort,
    is_basic: bool,
    patterns: Vec<Pattern>,
}

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let mut sections: Vec<Section> = Vec::new();
    for line in include_str!("idioms.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix("= ") {
            let (kind, sort) = heading.split_once(' ').expect("a heading has two words");
            let sort = match sort {
                "integers" => Sort::Integer,
                "booleans" => Sort::Boolean,
                _ => Sort::Float,
            };
            sections.push(Section { sort, is_basic: kind == "basic", patterns: Vec::new() });
        } else {
            let pieces = line.split_inclusive(['(', ')', ' ']).flat_map(|piece| match piece.strip_suffix(')') {
                Some(word) => [word, ")"],
                None => [piece.trim_end(), ""],
            });
            let mut tokens = pieces.filter(|token| !token.is_empty()).peekable();
            sections.last_mut().expect("a heading comes first").patterns.push(parse(&mut tokens));
            assert!(tokens.next().is_none(), "text follows the pattern in {line}");
        }
    }
    sections
});

fn parse(tokens: &mut Peekable<impl Iterator<Item = &'static str>>) -> Pattern {
    let is_call = tokens.next_if_eq(&"(").is_some();
    let mut words = tokens.next().expect("parentheses are balanced").split(':');
    let head = words.next().unwrap_or_default();
    let flags = words.fold(Flags::NONE, |flags, word| flags | Flags::from_keyword(word).expect("the flag exists"));
    let mut operands = Vec::new();
    while is_call && tokens.next_if_eq(&")").is_none() {
        operands.push(parse(tokens));
    }
    Pattern { head, flags, operands }
}

/// The sort of the variable called `name`, if it is one.
pub fn variable_sort(name: &str) -> Option<Sort> {
    match name {
        "a" | "b" | "c" | "d" | "m" | "n" | "s" | "t" => Some(Sort::Integer),
        "p" | "q" | "r" => Some(Sort::Boolean),
        "x" | "y" | "z" => Some(Sort::Float),
        _ => None,
    }
}

/// Any member of the family called `name`.
pub fn member(random: &Random, name: &str) -> Option<&'static str> {
    FAMILIES.iter().find(|family| family.0 == name).map(|family| random.pick(family.1))
}

/// An operator that can stand for `operator`.
pub fn sibling(random: &Random, operator: &'static str) -> &'static str {
    let mut families = FAMILIES.iter().filter(|family| family.1.contains(&operator));
    let family = if random.chance(70) { families.next() } else { families.next_back() };
    family.map_or(operator, |family| random.pick(family.1))
}

impl Pattern {
    /// A pattern of `sort` without alternatives, nested up to `depth` times, whose heads are all `allowed`.
    /// `idioms` is the share in percent that is not basic. Some basic pattern of `sort` must be allowed.
    pub fn compose(random: &Random, sort: Sort, depth: u32, idioms: u32, allowed: &impl Fn(&str) -> bool) -> Self {
        let mut pattern = loop {
            let is_basic = !random.chance(idioms);
            let section = SECTIONS.iter().find(|section| (section.sort, section.is_basic) == (sort, is_basic));
            let Some(pattern) = section.and_then(|section| random.any(&section.patterns)) else { continue };
            let pattern = pattern.decided(random, &mut Vec::new());
            if pattern.all(&|part| allowed(part.head)) {
                break pattern;
            }
        };
        if depth > 0 {
            let mut inner = Vec::new();
            for name in ["a", "b", "c", "p", "q", "x", "y"] {
                let Some(sort) = variable_sort(name) else { continue };
                let percent = if sort == Sort::Boolean { 65 } else { 45 };
                if !pattern.all(&|part| part.head != name) && random.chance(percent) {
                    inner.push((name, Self::compose(random, sort, depth - 1, idioms / 3, allowed)));
                }
            }
            pattern.substitute(&inner);
        }
        pattern
    }

    /// Whether this and all its parts pass `test`.
    pub fn all(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) && self.operands.iter().all(|operand| operand.all(test))
    }

    /// Settles every family and list of alternatives; one spelling gets the same answer throughout.
    fn decided(&self, random: &Random, answers: &mut Vec<(&'static str, &'static str)>) -> Self {
        let head = answers.iter().find(|answer| answer.0 == self.head).map(|answer| answer.1).unwrap_or_else(|| {
            let options: Vec<_> = self.head.trim_end_matches('\'').split('|').collect();
            let option = random.pick(&options);
            let answer = member(random, option).unwrap_or(option);
            answers.push((self.head, answer));
            answer
        });
        let operands = self.operands.iter().map(|operand| operand.decided(random, answers)).collect();
        Self { head, flags: self.flags, operands }
    }

    fn substitute(&mut self, replacements: &[(&str, Self)]) {
        match replacements.iter().find(|(name, _)| *name == self.head) {
            Some((_, replacement)) => *self = replacement.clone(),
            None => self.operands.iter_mut().for_each(|operand| operand.substitute(replacements)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A misspelt operator would otherwise only show on the rare seed that draws it.
    #[test]
    fn every_operator_in_the_file_exists() {
        let loners = "select freeze trunc abs bits float frem sqrt copysign ldexp is.fpclass";
        let exists = |head| loners.split(' ').any(|it| it == head) || FAMILIES.iter().any(|it| it.1.contains(&head));
        let random = Random::new(0);
        for pattern in SECTIONS.iter().flat_map(|section| &section.patterns) {
            for decided in (0..30).map(|_| pattern.decided(&random, &mut Vec::new())) {
                assert!(decided.all(&|part| part.operands.is_empty() || exists(part.head)), "{decided:?}");
            }
        }
    }
}
