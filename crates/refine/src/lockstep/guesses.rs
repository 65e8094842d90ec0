//! Which of the source's values each of the target's loop variables and allocas stands for. A wrong guess makes a
//! later step fail, and never a wrong proof.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Node};
use super::steps::{Action, Occasion, Trace};

struct Guess {
    symbol: Node,
    /// The index of the candidate to take.
    taken: usize,
    candidates: usize,
}

pub struct Guesses {
    /// For both sides, the order in which the symbols that matter are first used. It is seldom changed much.
    ranks: FxHashMap<Node, usize>,
    /// In the order in which they were made.
    made: Vec<Guess>,
}

impl Guesses {
    pub fn new(graph: &Graph, source: &Trace, target: &Trace) -> Self {
        let used = [source, target].into_iter().flat_map(|trace| {
            let inputs =
                trace.steps.iter().filter(|step| !is_at_head(&step.action)).flat_map(|step| step.action.inputs());
            reach(graph, trace, inputs.collect())
        });
        let mut ranks = FxHashMap::default();
        for (rank, node) in used.enumerate() {
            ranks.entry(node).or_insert(rank);
        }
        Self { ranks, made: Vec::new() }
    }

    /// Those of `symbols` that matter, in the order of their first use.
    pub fn in_order(&self, symbols: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut symbols: Vec<Node> = symbols.into_iter().filter(|symbol| self.ranks.contains_key(symbol)).collect();
        symbols.sort_by_key(|symbol| self.ranks[symbol]);
        symbols
    }

    /// The one of `candidates` to try for `symbol`. They have the likeliest first.
    pub fn pick(&mut self, symbol: Node, candidates: &[Node]) -> Option<Node> {
        let index = self.made.iter().position(|guess| guess.symbol == symbol).unwrap_or_else(|| {
            self.made.push(Guess { symbol, taken: 0, candidates: 0 });
            self.made.len() - 1
        });
        self.made[index].candidates = candidates.len();
        candidates.get(self.made[index].taken).copied()
    }

    /// Changes the latest guess that the failure of a step may be due to, if that has another candidate.
    pub fn revise(&mut self, graph: &Graph, target: &Trace, inputs: Vec<Node>) -> bool {
        let suspects: FxHashSet<Node> = reach(graph, target, inputs).into_iter().collect();
        let can_change = |guess: &Guess| suspects.contains(&guess.symbol) && guess.taken + 1 < guess.candidates;
        let Some(index) = self.made.iter().rposition(can_change) else { return false };
        self.made[index].taken += 1;
        self.made.truncate(index + 1);
        true
    }
}

fn is_at_head(action: &Action) -> bool {
    matches!(action, Action::Event(event) if !matches!(event.occasion, Occasion::Instruction(_)))
}

/// `roots` and all that they are computed from, also through loads, picks and the heads of loops, as it is first met.
fn reach(graph: &Graph, trace: &Trace, roots: Vec<Node>) -> Vec<Node> {
    let mut sources: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    for step in &trace.steps {
        match &step.action {
            Action::Load(load) => sources.entry(load.result).or_default().push(load.pointer),
            Action::Pick(pick) => sources.entry(pick.result).or_default().extend(&pick.operands),
            Action::Event(event) if let Occasion::Enter(cycle) | Occasion::Repeat(cycle) = event.occasion => {
                for (&variable, &value) in trace.cycles[cycle].variables.iter().zip(&event.operands) {
                    sources.entry(variable).or_default().push(value);
                }
            }
            _ => {}
        }
    }
    let (mut found, mut seen, mut queue) = (Vec::new(), FxHashSet::default(), std::collections::VecDeque::from(roots));
    while let Some(root) = queue.pop_front() {
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                found.push(node);
                pending.extend(graph.operands(node).into_iter().rev());
                queue.extend(sources.get(&node).into_iter().flatten());
            }
        }
    }
    found
}
