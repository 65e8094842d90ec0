//! The statements that compute.

use super::Body;
use super::types::{Ty, pick};

const WRAPS: &[&str] = &["nuw", "nsw"];
const INTEGER_OPERATIONS: [(&str, &[&str]); 15] = [
    ("add", WRAPS),
    ("sub", WRAPS),
    ("mul", WRAPS),
    ("shl", WRAPS),
    ("lshr", &["exact"]),
    ("ashr", &["exact"]),
    ("udiv", &["exact"]),
    ("sdiv", &["exact"]),
    ("urem", &[]),
    ("srem", &[]),
    ("or", &["disjoint"]),
    ("or", &[]),
    ("and", &[]),
    ("and", &[]),
    ("xor", &[]),
];

impl Body<'_> {
    fn lanes(&mut self) -> Option<u32> {
        pick(self.rng, &[None, None, None, Some(1), Some(2), Some(4), Some(4), Some(8)])
    }

    pub(super) fn word_among(&mut self, words: &'static str) -> &'static str {
        pick(self.rng, &Vec::from_iter(words.split(' ')))
    }

    fn fast_math(&mut self) -> String {
        if self.rng.u8(..3) == 0 { self.flags(&["nnan", "ninf", "nsz"]) } else { String::new() }
    }

    fn binary(&mut self, name: &str, ty: &Ty, result: &Ty) {
        let (a, b) = (self.operand(ty), self.value(ty));
        self.result(result, &format!("{name} {a}, {b}"));
    }

    pub(super) fn integers(&mut self) {
        let (lanes, scalar) = (self.lanes(), Ty::int(self.rng));
        let (ty, truth) = (&scalar.with_lanes(lanes), Ty::Int(1).with_lanes(lanes));
        match self.rng.u8(..8) {
            0..4 => {
                let (name, flags) = pick(self.rng, &INTEGER_OPERATIONS);
                let flags = self.flags(flags);
                self.binary(&format!("{name} {flags}"), ty, ty);
            }
            4 => {
                let (flags, predicate) =
                    (self.flags(&["samesign"]), self.word_among("eq ne ult ule ugt uge slt sle sgt sge"));
                self.binary(&format!("icmp {flags} {predicate}"), ty, &truth);
            }
            5 => {
                let name =
                    format!("{}.with.overflow.{}", self.word_among("sadd uadd ssub usub smul umul"), ty.suffix());
                self.intrinsic(&name, "", &Ty::Struct(vec![ty.clone(), truth]), &[ty, ty], "");
            }
            _ => {
                let groups = [
                    ("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat", 2, ""),
                    ("ctpop bitreverse", 1, ""),
                    ("abs ctlz cttz", 1, pick(self.rng, &["i1 true", "i1 false"])),
                    ("fshl fshr", 3, ""),
                ];
                let (names, count, literal) = pick(self.rng, &groups);
                let name = format!("{}.{}", self.word_among(names), ty.suffix());
                self.intrinsic(&name, "", ty, &[ty; 3][..count], literal);
            }
        }
    }

    pub(super) fn floats(&mut self) {
        let (lanes, flags) = (self.lanes(), self.fast_math());
        let (ty, truth) = (&Ty::float(self.rng).with_lanes(lanes), Ty::Int(1).with_lanes(lanes));
        match self.rng.u8(..12) {
            0..4 => {
                let name = self.word_among("fadd fadd fsub fmul fdiv frem");
                self.binary(&format!("{name} {flags}"), ty, ty);
            }
            4 => {
                let predicate = self.word_among("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true");
                self.binary(&format!("fcmp {flags} {predicate}"), ty, &truth);
            }
            5 => {
                let operand = self.operand(ty);
                self.result(ty, &format!("fneg {flags} {operand}"));
            }
            6 => {
                let mask = format!("i32 {}", self.rng.u32(..1024));
                self.intrinsic(&format!("is.fpclass.{}", ty.suffix()), "", &truth, &[ty], &mask);
            }
            _ => {
                let groups = [
                    ("fabs sqrt floor ceil trunc round roundeven rint nearbyint sin exp2", 1),
                    ("copysign minnum maxnum minimum maximum minimumnum maximumnum pow", 2),
                    ("fma fmuladd fmuladd", 3),
                ];
                let (names, count) = pick(self.rng, &groups);
                let name = format!("{}.{}", self.word_among(names), ty.suffix());
                self.intrinsic(&name, &flags, ty, &[ty; 3][..count], "");
            }
        }
    }

    pub(super) fn conversion(&mut self) {
        let lanes = self.lanes();
        let [from, to] = [(); 2].map(|()| if self.rng.bool() { Ty::int(self.rng) } else { Ty::float(self.rng) });
        let (name, flags) = match (&from, &to, from.width().cmp(&to.width())) {
            (_, _, std::cmp::Ordering::Equal) if self.rng.bool() => ("bitcast", String::new()),
            (Ty::Int(_), Ty::Float(_), _) if self.rng.bool() => ("sitofp", String::new()),
            (Ty::Int(_), Ty::Float(_), _) => ("uitofp", self.flags(&["nneg"])),
            (Ty::Float(_), Ty::Int(_), _) => {
                (self.word_among("fptosi fptoui fptosi.sat fptoui.sat lrint"), String::new())
            }
            (_, _, std::cmp::Ordering::Equal) => ("bitcast", String::new()),
            (Ty::Int(_), _, std::cmp::Ordering::Less) if self.rng.bool() => ("sext", String::new()),
            (Ty::Int(_), _, std::cmp::Ordering::Less) => ("zext", self.flags(&["nneg"])),
            (Ty::Int(_), ..) => ("trunc", self.flags(WRAPS)),
            (_, _, order) => (if order.is_lt() { "fpext" } else { "fptrunc" }, self.fast_math()),
        };
        let (from, to) = (from.with_lanes(lanes), to.with_lanes(lanes));
        if name.ends_with(".sat") || name == "lrint" {
            return self.intrinsic(&format!("{name}.{}.{}", to.suffix(), from.suffix()), "", &to, &[&from], "");
        }
        let operand = self.operand(&from);
        self.result(&to, &format!("{name} {flags} {operand} to {to}"));
    }

    pub(super) fn across_lanes(&mut self) {
        let (count, lane) = (pick(self.rng, &[1, 2, 4, 8]), Ty::word(self.rng));
        let ty = &lane.clone().with_lanes(Some(count));
        let operand = self.operand(ty);
        match (self.rng.u8(..5), &lane) {
            (0, _) => {
                let index = self.rng.u32(..=count);
                let index = self.assign(&format!("select i1 %turn, i32 {index}, i32 0"));
                self.result(&lane, &format!("extractelement {operand}, i32 {index}"));
            }
            (1, _) => {
                let lanes = self.rng.bool().then_some(count);
                let (condition, other) = (self.operand(&Ty::Int(1).with_lanes(lanes)), self.operand(ty));
                self.result(ty, &format!("select {condition}, {operand}, {other}"));
            }
            (_, Ty::Pointer) => {
                let to = Ty::Int(64).with_lanes(Some(count));
                self.result(&to, &format!("ptrtoint {operand} to {to}"));
            }
            (2, _) => {
                let total = count * lane.width();
                let width = pick(self.rng, &[total.div_ceil(16), 8, 32, 128]).min(total);
                let to = Ty::Int(width).with_lanes((width < total).then_some(total / width));
                let cast = self.assign(&format!("bitcast {operand} to {to}"));
                self.show(&to, &cast);
                self.result(ty, &format!("bitcast {to} {cast} to {ty}"));
            }
            (_, Ty::Int(_)) => {
                let name = format!(
                    "vector.reduce.{}.{}",
                    self.word_among("add mul and or xor smin smax umin umax"),
                    ty.suffix()
                );
                self.intrinsic(&name, "", &lane, &[ty], "");
            }
            _ => {
                let (name, flags) = (self.word_among("fadd fmul fmin fmax fminimum fmaximum"), self.fast_math());
                let types = &[&lane, ty][usize::from(!matches!(name, "fadd" | "fmul"))..];
                self.intrinsic(&format!("vector.reduce.{name}.{}", ty.suffix()), &flags, &lane, types, "");
            }
        }
    }
}
