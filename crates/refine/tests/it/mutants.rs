//! Random functions with pointers, calls, globals, attributes and loops, each with a mutant that may or may not refine it.

use std::ops::Range;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Each callee's header and body. `@log` stands for what only the outside sees.
const CALLEES: [(&str, &str); 12] = [
    ("void @poke()", "%p = load ptr, ptr @slot; store i8 77, ptr %p; ret void"),
    ("i8 @spy()", "%p = load ptr, ptr @slot; %v = load i8, ptr %p; call void @note(i8 %v); ret i8 %v"),
    ("void @keep(ptr %p)", "store ptr %p, ptr @slot; ret void"),
    ("void @reach(ptr %box)", "%p = load ptr, ptr %box; call void @bump(ptr %p); ret void"),
    ("void @open(ptr %box)", "%p = load ptr, ptr %box; store ptr %p, ptr @slot; ret void"),
    (
        "void @bump(ptr captures(none) %p) memory(argmem: readwrite)",
        "%v = load i8, ptr %p; %w = add i8 %v, 3; store i8 %w, ptr %p; ret void",
    ),
    (
        "i8 @peek(ptr readonly captures(none) %p) memory(argmem: read) nounwind willreturn",
        "%v = load i8, ptr %p; ret i8 %v",
    ),
    ("i64 @number(ptr %p) memory(none) nounwind willreturn", "%n = ptrtoint ptr %p to i64; ret i64 %n"),
    ("ptr @same(ptr %p) memory(none) nounwind willreturn", "ret ptr %p"),
    ("i8 @pick() memory(none) nounwind willreturn", "%b = freeze i1 poison; %v = zext i1 %b to i8; ret i8 %v"),
    ("void @relay(ptr %p)", "tail call void @bump(ptr %p); ret void"),
    (
        "void @note(i8 %v)",
        "%old = load i8, ptr @log; %more = mul i8 %old, 5; %new = add i8 %more, %v; store i8 %new, ptr @log; ret void",
    ),
];

/// `P` and `Q` stand for pointers, `V` for a byte, `%r` for the result and `#` for the statement's number. `A` is where
/// an argument's attribute goes, `F` a call's and `M` metadata.
const STATEMENTS: [&str; 23] = [
    "store i8 V, ptr PM",
    "store i8 V, ptr PM",
    "%r = load i8, ptr PM",
    "%r = load i8, ptr PM",
    "store ptr P, ptr %box",
    "store ptr P, ptr @slot",
    "%t# = load i64, ptr %box; store i64 %t#, ptr @slot; call void @poke()",
    "call void @llvm.memcpy.p0.p0.i64(ptr @slot, ptr %box, i64 8, i1 false); call void @poke()",
    "%t# = load ptr, ptr %box; store i8 V, ptr %t#M",
    "%t# = call i64 @number(ptr A P) F; store i64 %t#, ptr @slot; call void @poke()",
    "%t# = call ptr @same(ptr A P) F; store i8 V, ptr %t#",
    "call void @poke() F",
    "call void @poke() F",
    "%r = call i8 @spy() F",
    "%t# = ptrtoint ptr P to i64; %u# = inttoptr i64 %t# to ptr; store i8 V, ptr %u#",
    "call void @keep(ptr A P) F",
    "call void @reach(ptr A %box) F; %r = load i8, ptr P",
    "call void @open(ptr A %box) F",
    "call void @bump(ptr A P) F",
    "call void @relay(ptr A P) F",
    "%r = call i8 @peek(ptr A P) F",
    "%r = call i8 @pick() F",
    "%t# = icmp eq i8 %x, 0; %u# = select i1 %t#, ptr P, ptr Q; store i8 V, ptr %u#",
];
const POINTERS: [&str; 6] = ["%a", "%a", "%b", "%p", "%q", "@global"];
const ON_ARGUMENTS: [&str; 7] = [
    "readonly",
    "writeonly",
    "readnone",
    "captures(none)",
    "captures(address)",
    "noalias",
    "captures(address, read_provenance)",
];
const ON_CALLS: [&str; 5] =
    ["memory(none)", "memory(read)", "memory(argmem: readwrite)", "memory(write)", "memory(readwrite, argmem: none)"];
const TAGS: [&str; 2] = [", !tbaa !3", ", !tbaa !4"];

#[derive(Clone)]
struct Statement {
    template: &'static str,
    pointers: [&'static str; 2],
    /// Its byte is this constant, or else the result of the statement before.
    constant: Option<usize>,
    on_argument: &'static str,
    on_call: &'static str,
    tag: &'static str,
}

/// A loop around some statements. It goes round at most four times.
#[derive(Clone)]
struct Loop {
    statements: Range<usize>,
    /// It counts up to this, or to one more if `%x` is odd.
    limit: usize,
    /// Whether its variables are phis, or else allocas.
    has_phis: bool,
}

#[derive(Clone)]
struct Function {
    cycle: Option<Loop>,
    on_params: [&'static str; 2],
    on_function: &'static str,
    statements: Vec<Statement>,
    /// The statements whose results are summed, so that a mutant may use one twice in the place of another.
    summed: [usize; 2],
}

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.below(options.len())]
    }

    fn statement(&mut self) -> Statement {
        Statement {
            template: self.pick(&STATEMENTS),
            pointers: [self.pick(&POINTERS), self.pick(&POINTERS)],
            constant: Some(self.below(4)).filter(|&number| number > 0),
            on_argument: "",
            on_call: "",
            tag: "",
        }
    }

    fn mutate(&mut self, function: &mut Function) {
        let (count, statements) = (function.statements.len(), &mut function.statements);
        let (at, other) = (self.below(count), self.below(count));
        if let Some(cycle) = function.cycle.as_mut().filter(|_| self.below(3) == 0) {
            match self.below(3) {
                0 => cycle.limit = self.below(4),
                1 => cycle.statements.start = at.min(cycle.statements.end - 1),
                _ => cycle.statements.end = at.max(cycle.statements.start) + 1,
            }
            return;
        }
        match self.below(12) {
            0 | 1 => statements[at].template = "%r = add i8 V, 0",
            2 | 3 => statements.swap(at, (at + 1) % count),
            4 => statements[at] = statements[other].clone(),
            5 => statements[at].pointers[0] = self.pick(&POINTERS),
            6 => statements[at].on_argument = self.pick(&ON_ARGUMENTS),
            7 => statements[at].on_call = self.pick(&ON_CALLS),
            8 => statements.iter_mut().for_each(|statement| statement.tag = self.pick(&TAGS)),
            9 => function.on_params[at % 2] = self.pick(&ON_ARGUMENTS),
            10 => function.on_function = self.pick(&ON_CALLS),
            _ => function.summed[0] = at,
        }
    }
}

/// `@src` and `@tgt`, without their callees.
pub fn pair(seed: u64) -> String {
    let mut random = Random(Xoshiro256PlusPlus::seed_from_u64(seed));
    let count = 2 + random.below(4);
    let mut statements: Vec<_> = (0..count).map(|_| random.statement()).collect();
    // What the others did to a local shows only if it is read.
    if random.below(2) == 0 {
        statements[count - 1].template = "%r = load i8, ptr PM";
    }
    let (first, is_looping) = (random.below(count), random.below(3) == 0);
    let statements_in_loop = first..first + 1 + random.below(count - first);
    let cycle = is_looping.then(|| Loop {
        statements: statements_in_loop,
        limit: random.below(4),
        has_phis: random.below(2) == 0,
    });
    let mut source =
        Function { cycle, on_params: [""; 2], on_function: "", statements, summed: [random.below(count), count - 1] };
    if random.below(3) == 0 {
        random.mutate(&mut source);
    }
    let mut target = source.clone();
    random.mutate(&mut target);
    target.cycle.iter_mut().for_each(|cycle| cycle.has_phis = true);
    source.text("src") + &target.text("tgt")
}

impl Loop {
    /// The name of each variable, its first value, and the name of its next.
    fn variables(&self) -> Vec<[String; 3]> {
        let first = format!("%v{}", self.statements.start);
        let results =
            self.statements.clone().map(|at| [format!("%v{}", at + 1), first.clone(), format!("%w{}", at + 1)]);
        results.chain([["%turn", "0", "%next"].map(String::from)]).collect()
    }

    fn head(&self) -> String {
        let (mut before, mut after) = (String::new(), String::new());
        for [name, first, next] in self.variables() {
            if self.has_phis {
                after += &format!("{name} = phi i8 [ {first}, %entry ], [ {next}, %body ]; ");
            } else {
                before += &format!("{name}.slot = alloca i8; store i8 {first}, ptr {name}.slot; ");
                after += &format!("{name} = load i8, ptr {name}.slot; ");
            }
        }
        format!(
            "%odd = and i8 %x, 1; %limit = add i8 %odd, {}; {before}br label %head; head:; {after}\
             %more = icmp ult i8 %turn, %limit; br i1 %more, label %body, label %done; body:; %next = add i8 %turn, 1; ",
            self.limit
        )
    }

    fn latch(&self) -> String {
        let slots = self.variables().into_iter().filter(|_| !self.has_phis);
        let stores: String = slots.map(|[name, _, next]| format!("store i8 {next}, ptr {name}.slot; ")).collect();
        stores + "br label %head; done:; "
    }
}

impl Function {
    fn text(&self, name: &str) -> String {
        let [first, second] = self.on_params;
        let mut text = format!(
            "define i8 @{name}(ptr noundef {first} %p, ptr noundef {second} %q, i8 noundef %x) {} {{; entry:; \
             %a = alloca i8; %b = alloca i8; %box = alloca ptr; store i8 10, ptr %a; store i8 20, ptr %b; store ptr %a, ptr %box; \
             %v0 = add i8 %x, 0; ",
            self.on_function
        );
        for (number, statement) in (1..).zip(&self.statements) {
            let cycle = self.cycle.as_ref().filter(|cycle| cycle.statements.contains(&(number - 1)));
            // In a loop, `%w` is a result of this turn and `%v` one of the turn before.
            let (before, result) = match cycle {
                Some(cycle) if cycle.statements.start + 1 == number => {
                    text += &cycle.head();
                    (format!("%v{}", cycle.statements.end), format!("%w{number} "))
                }
                Some(_) => (format!("%w{}", number - 1), format!("%w{number} ")),
                None => (format!("%v{}", number - 1), format!("%v{number} ")),
            };
            let byte = statement.constant.map_or(before, |constant| constant.to_string());
            let has_result = statement.template.contains("%r ");
            let whole = statement.template.to_owned() + if has_result { "" } else { "; %r = add i8 %x, 0" };
            let filled = whole.chars().map(|letter| match letter {
                'P' => statement.pointers[0].to_owned(),
                'Q' => statement.pointers[1].to_owned(),
                'V' => byte.clone(),
                'A' => statement.on_argument.to_owned(),
                'F' => statement.on_call.to_owned(),
                'M' => statement.tag.to_owned(),
                '#' => number.to_string(),
                other => other.to_string(),
            });
            text += &(filled.collect::<String>().replace("%r ", &result) + "; ");
            text.extend(cycle.filter(|cycle| cycle.statements.end == number).map(Loop::latch));
        }
        let [a, b] = self.summed.map(|index| index + 1);
        (text + &format!("%sum = sub i8 %v{a}, %v{b}; ret i8 %sum; }}; ")).replace("; ", "\n")
    }
}

/// What the functions use, with or without the callees' bodies.
pub fn surroundings(has_bodies: bool) -> String {
    let callees = CALLEES.map(|(header, body)| match has_bodies {
        true => format!("define {header} {{\n{}\n}}\n", body.replace("; ", "\n")),
        false => format!("declare {header}\n"),
    });
    callees.concat()
        + "@global = global i8 30\n@other = global i8 40\n@slot = global ptr @other\n@log = global i8 1\n\
           !0 = !{!\"root\"}\n!1 = !{!\"one\", !0, i64 0}\n!2 = !{!\"two\", !0, i64 0}\n\
           !3 = !{!1, !1, i64 0}\n!4 = !{!2, !2, i64 0}\n"
}

/// The arguments that the functions are called with.
pub const CALLS: [&str; 4] = [
    "ptr %one, ptr %two, i8 0",
    "ptr %one, ptr %one, i8 9",
    "ptr @global, ptr @other, i8 0",
    "ptr @other, ptr @global, i8 9",
];

/// A function `@NAME.INDEX` that makes one of [`CALLS`], and returns the result with all the memory that it can see.
pub fn driver(name: &str, index: usize) -> String {
    let mut text = format!(
        "define i64 @{name}.{index}() {{\n%one = alloca i8\n%two = alloca i8\nstore i8 50, ptr %one\nstore i8 60, ptr %two\n\
         %result = call i8 @{name}({})\n%all0 = zext i8 %result to i64\n",
        CALLS[index]
    );
    for (done, place) in ["%one", "%two", "@global", "@other", "@log"].into_iter().enumerate() {
        text += &format!(
            "%byte{done} = load i8, ptr {place}\n%wide{done} = zext i8 %byte{done} to i64\n\
             %room{done} = shl i64 %all{done}, 8\n%all{} = or i64 %room{done}, %wide{done}\n",
            done + 1
        );
    }
    text + "ret i64 %all5\n}\n"
}
