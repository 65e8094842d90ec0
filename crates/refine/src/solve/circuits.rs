//! Gates and the arithmetic built from them. Equal gates are shared and constants are folded.

use rustc_hash::FxHashMap;

/// A gate's output; the lowest bit says that it is inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

pub const LOW: Wire = Wire(0);
pub const HIGH: Wire = Wire(1);

impl Wire {
    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    fn inverted_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }
}

impl std::ops::Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    Low,
    Input,
    And(Wire, Wire),
    Xor(Wire, Wire),
    Select(Wire, Wire, Wire),
    Majority(Wire, Wire, Wire),
}

/// Words are slices of wires, least significant first.
pub struct Circuit {
    pub gates: Vec<Gate>,
    shared: FxHashMap<Gate, Wire>,
}

impl Circuit {
    pub fn new() -> Self {
        Self { gates: vec![Gate::Low], shared: FxHashMap::default() }
    }

    pub fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        Wire(2 * (self.gates.len() as u32 - 1))
    }

    fn gate(&mut self, gate: Gate) -> Wire {
        *self.shared.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Wire(2 * (self.gates.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (a, b) if a == LOW || a == !b => LOW,
            (a, b) if a == HIGH || a == b => b,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let upright = |wire: Wire| wire.inverted_if(wire.is_inverted());
        let output = match (upright(a.min(b)), upright(a.max(b))) {
            (a, b) if a == b => LOW,
            (LOW, b) => b,
            (a, b) => self.gate(Gate::Xor(a, b)),
        };
        output.inverted_if(a.is_inverted() != b.is_inverted())
    }

    pub fn select(&mut self, c: Wire, a: Wire, b: Wire) -> Wire {
        match () {
            () if c.is_inverted() => self.select(!c, b, a),
            () if c == LOW || a == b => b,
            () if a == HIGH || a == c => self.or(c, b),
            () if a == LOW || a == !c => self.and(!c, b),
            () if b == LOW || b == c => self.and(c, a),
            () if b == HIGH || b == !c => self.or(!c, a),
            () if a.is_inverted() => !self.select(c, !a, !b),
            () => self.gate(Gate::Select(c, a, b)),
        }
    }

    fn majority(&mut self, mut wires: [Wire; 3]) -> Wire {
        wires.sort_unstable();
        match wires {
            [LOW, b, c] => self.and(b, c),
            [HIGH, b, c] => self.or(b, c),
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [a, b, c] if a.is_inverted() => !self.gate(Gate::Majority(!a, !b, !c)),
            [a, b, c] => self.gate(Gate::Majority(a, b, c)),
        }
    }

    pub fn select_word(&mut self, c: Wire, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        a.iter().zip(b).map(|(&a, &b)| self.select(c, a, b)).collect()
    }

    /// The sum and the carry out.
    pub fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Vec<Wire>, Wire) {
        let mut sum = Vec::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.xor(a, b);
            sum.push(self.xor(half, carry));
            carry = self.majority([a, b, carry]);
        }
        (sum, carry)
    }

    /// The difference, and whether `a` is at least `b`.
    pub fn subtract(&mut self, a: &[Wire], b: &[Wire]) -> (Vec<Wire>, Wire) {
        self.add(a, &b.iter().map(|&wire| !wire).collect::<Vec<_>>(), HIGH)
    }

    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        !a.iter().zip(b).fold(HIGH, |carry, (&a, &b)| self.majority([a, !b, carry]))
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).rev().fold(HIGH, |all, (&a, &b)| {
            let differs = self.xor(a, b);
            self.and(all, !differs)
        })
    }

    pub fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
        let mut product = vec![LOW; a.len()];
        for (place, &digit) in b.iter().enumerate().filter(|&(_, &digit)| digit != LOW) {
            let row: Vec<Wire> = a[..a.len() - place].iter().map(|&wire| self.and(wire, digit)).collect();
            let (sum, _) = self.add(&product[place..], &row, LOW);
            product[place..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and the remainder, by long division.
    pub fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Vec<Wire>, Vec<Wire>) {
        let (mut quotient, mut rest) = (vec![LOW; a.len()], Vec::new());
        for place in (0..a.len()).rev() {
            rest.insert(0, a[place]);
            let (difference, covers) = self.subtract(&rest, &b[..rest.len()]);
            quotient[place] = b[rest.len()..].iter().rev().fold(covers, |fits, &wire| self.and(fits, !wire));
            rest = self.select_word(quotient[place], &difference, &rest);
        }
        (quotient, rest)
    }

    /// Shifts towards the least significant end, bringing in `fill`.
    pub fn shift_down(&mut self, a: &[Wire], amount: &[Wire], fill: Wire) -> Vec<Wire> {
        let (mut word, mut too_far) = (a.to_vec(), LOW);
        for (stage, &wire) in amount.iter().enumerate() {
            if stage >= 31 || 1 << stage >= a.len() {
                too_far = self.or(too_far, wire);
                continue;
            }
            let moved: Vec<Wire> =
                (0..a.len()).map(|at| word.get(at + (1 << stage)).copied().unwrap_or(fill)).collect();
            word = self.select_word(wire, &moved, &word);
        }
        self.select_word(too_far, &vec![fill; a.len()], &word)
    }
}
