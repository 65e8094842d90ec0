//! Random functions of two narrow integers, each of which can be written in two ways that mean the same.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

const BINARY: [&str; 24] = [
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "udiv",
    "sdiv exact",
    "urem",
    "srem",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "lshr exact",
    "ashr",
    "and",
    "or",
    "or disjoint",
    "xor",
    "sdiv",
];
const PREDICATES: [&str; 8] = ["eq", "ne", "ult", "sle", "sgt", "uge", "samesign ult", "slt"];
const INTRINSICS: [&str; 10] =
    ["smin", "umax", "sadd.sat", "usub.sat", "ssub.sat", "uadd.sat", "sshl.sat", "ushl.sat", "smax", "umin"];
const OVERFLOWS: [&str; 6] = ["sadd", "uadd", "ssub", "usub", "smul", "umul"];
const KINDS: usize = 15;

/// One value, made from earlier ones and constants.
#[derive(Clone, Copy)]
struct Statement {
    kind: usize,
    variant: usize,
    operands: [usize; 3],
    /// Whether it is written the other way.
    is_rewritten: bool,
}

#[derive(Clone)]
struct Program {
    width: u32,
    steps: Vec<Statement>,
}

/// The width, and a module with `@src` and `@tgt`. For odd seeds the target has a random change besides.
pub fn pair(seed: u64) -> (u32, String) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |bound: usize| random.next_u32() as usize % bound;
    let (width, length) = (2 + below(2) as u32, 2 + below(4));
    let step = |_| Statement {
        kind: below(KINDS),
        variant: below(240),
        operands: [below(3), below(9), below(9)],
        is_rewritten: false,
    };
    let source = Program { width, steps: (0..length).map(step).collect() };
    let mut target = source.clone();
    target.steps.iter_mut().for_each(|step| step.is_rewritten = below(3) > 0);
    if seed % 2 == 1 {
        let step = &mut target.steps[length - 1 - below(2)];
        match below(4) {
            0 => step.kind = below(KINDS),
            1 => step.operands[below(2)] += 1,
            _ => step.variant += 1,
        }
    }
    (width, source.text("src") + &target.text("tgt"))
}

impl Program {
    fn text(&self, name: &str) -> String {
        let mut text = format!("define T @{name}(T %v0, T %v1) {{\n");
        for (index, step) in (2..).zip(&self.steps) {
            let operand = |code: usize| match code {
                0..6 => format!("%v{}", index - 1 - code % index),
                _ => (code as i64 + step.variant as i64 / 24).rem_euclid(4).wrapping_sub(2).to_string(),
            };
            let [a, b, c] = step.operands.map(operand);
            let body = step.template().replace("$a", &a).replace("$b", &b).replace("$c", &c);
            text += &body.replace("%r ", &format!("%v{index} ")).replace('#', &index.to_string()).replace("; ", "\n");
            text += "\n";
        }
        let ty = format!("i{}", self.width);
        format!("{text}ret T %v{}\n}}\n", self.steps.len() + 1).replace('T', &ty)
    }
}

impl Statement {
    /// Instructions that define `%r`, with `T` for the type and `#` for the step's number.
    fn template(self) -> String {
        let pick = |names: &[&'static str]| names[self.variant % names.len()];
        let (op, predicate) = (pick(&BINARY), pick(&PREDICATES));
        let harmless = pick(&["add", "sub", "xor", "mul", "add nsw", "shl"]);
        match (self.kind, self.is_rewritten) {
            (0..3, false) => format!("%r = {op} T $a, $b"),
            (0, true) => format!("%r = {} T $a, $b", op.split(' ').next().unwrap()),
            (1 | 2, true) => format!(
                "%x# = insertelement <2 x T> <T 1, T 1>, T $a, i32 1; %y# = insertelement <2 x T> <T 1, T 1>, T $b, i32 1; \
                 %z# = {op} <2 x T> %x#, %y#; %r = extractelement <2 x T> %z#, i32 1"
            ),
            (3, _) | (4, true) => format!("%c# = icmp {predicate} T $a, $b; %r = select i1 %c#, T $c, T $a"),
            (4, false) => format!(
                "%c# = icmp {predicate} T $a, $b; br i1 %c#, label %yes#, label %no#; yes#:; br label %join#; no#:; \
                 br label %join#; join#:; %r = phi T [ $c, %yes# ], [ $a, %no# ]"
            ),
            (5, _) => format!("%r = call T @llvm.{}.T(T $a, T $b)", pick(&INTRINSICS)),
            (6, _) => format!(
                "%p# = call {{ T, i1 }} @llvm.{}.with.overflow.T(T $a, T $b); %x# = extractvalue {{ T, i1 }} %p#, 0; \
                 %c# = extractvalue {{ T, i1 }} %p#, 1; %r = select i1 %c#, T $c, T %x#",
                pick(&OVERFLOWS)
            ),
            (7, _) if !self.variant.is_multiple_of(4) => "%r = freeze T $a".to_owned(),
            (7, false) => "%r = add T $a, 0".to_owned(),
            (7, true) => "%r = freeze T $a".to_owned(),
            (8, _) => format!(
                "%x# = {} T $a to i8; %y# = sext T $b to i8; %z# = {harmless} i8 %x#, %y#; %r = {} i8 %z# to T",
                pick(&["zext", "sext", "zext nneg"]),
                pick(&["trunc", "trunc nuw", "trunc", "trunc nsw", "trunc"])
            ),
            (9, _) => format!(
                "%r = call T @llvm.{}",
                pick(&[
                    "ctpop.T(T $a)",
                    "ctlz.T(T $a, i1 false)",
                    "cttz.T(T $a, i1 true)",
                    "abs.T(T $a, i1 true)",
                    "bitreverse.T(T $a)",
                    "fshl.T(T $a, T $b, T $c)",
                    "fshr.T(T $a, T $b, T $c)"
                ])
            ),
            (10, false) => format!(
                "%m# = alloca [2 x T]; %n# = getelementptr T, ptr %m#, i32 1; store T $a, ptr %m#; store T $c, ptr %n#; \
                 %i# = {} T $b, 1; %p# = getelementptr inbounds T, ptr %m#, T %i#; %r = load T, ptr %p#",
                pick(&["and", "and", "lshr", "xor"])
            ),
            (10, true) => format!(
                "%i# = {} T $b, 1; %c# = icmp eq T %i#, 0; %r = select i1 %c#, T $a, T $c",
                pick(&["and", "and", "lshr", "xor"])
            ),
            (11, _) => format!(
                "%x# = insertelement <2 x T> <T 1, T -1>, T $a, T $b; %y# = shufflevector <2 x T> %x#, <2 x T> zeroinitializer, \
                 <2 x i32> <i32 1, i32 {}>; %r = call T @llvm.vector.reduce.{}.v2T(<2 x T> %y#)",
                pick(&["0", "2", "poison", "1", "0"]),
                pick(&["add", "mul", "smax", "xor"])
            ),
            (12, _) => format!(
                "%x# = sitofp T $a to half; %y# = uitofp T $b to half; %z# = {} half %x#, %y#; %r = fptosi half %z# to T",
                pick(&["fadd", "fsub", "fmul"])
            ),
            // A loop within a loop, whose value is used outside both, directly or through phis.
            (13, is_closed) => format!(
                "%n# = and T $b, 1; br label %pre#; pre#:; br label %outer#; \
                 outer#:; %j# = phi T [ 0, %pre# ], [ %j1.#, %latch# ]; %s# = phi T [ $a, %pre# ], [ %u#, %latch# ]; br label %inner#; \
                 inner#:; %i# = phi T [ 0, %outer# ], [ %i1.#, %inner# ]; %t# = phi T [ %s#, %outer# ], [ %u#, %inner# ]; \
                 %u# = {harmless} T %t#, $c; %i1.# = add T %i#, 1; %c# = icmp ult T %i#, %n#; br i1 %c#, label %inner#, label %latch#; \
                 latch#:; %j1.# = add T %j#, 1; %d# = icmp ult T %j#, %n#; br i1 %d#, label %outer#, label %out#; out#:; %r = {}",
                if is_closed { "phi T [ %u#, %latch# ]" } else { "add T %u#, 0" }
            ),
            // A loop with two entries.
            (_, is_swapped) => format!(
                "%c# = icmp {predicate} T $a, $b; br label %pre#; pre#:; {}; \
                 left#:; %x# = phi T [ $a, %pre# ], [ %w#, %right# ]; %f# = phi i1 [ false, %pre# ], [ true, %right# ]; \
                 %y# = {harmless} T %x#, $c; br i1 %f#, label %out#, label %right#; \
                 right#:; %z# = phi T [ $b, %pre# ], [ %y#, %left# ]; %w# = add T %z#, 1; br label %left#; out#:; %r = add T %y#, 0",
                if is_swapped {
                    "%e# = xor i1 %c#, true; br i1 %e#, label %right#, label %left#"
                } else {
                    "br i1 %c#, label %left#, label %right#"
                }
            ),
        }
    }
}
