//! Turns a regular expression into the steps of a backtracking matcher, which tries its choices in glibc's order.

use std::rc::Rc;

use super::bracket::Set;
use super::expression::{Node, TOO_LARGE};
use super::syntax::{Anchor, Refusal};

const MAX_STEPS: usize = 1 << 20;

/// Jumps are relative, so that a run of steps can be copied. A match is to run off the end.
#[derive(Clone)]
pub(super) enum Step {
    Character(char),
    Set(Rc<Set>),
    At(Anchor),
    Open(usize),
    Close(usize),
    /// Matches what this group did.
    Again(usize),
    /// Goes on with the next step, and failing that with this one.
    Else(isize),
    Jump(isize),
}

pub(super) struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) groups: usize,
    pub(super) has_references: bool,
    pub(super) doubt: Option<Doubt>,
}

/// A shape of expression for which glibc's matcher does not keep to POSIX, nor to any simple rule.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    /// Whether only the groups are in doubt, and not the match.
    pub(super) is_about_groups: bool,
    pub(super) shape: &'static str,
}

impl Program {
    pub(super) fn new(expression: &Node, groups: usize) -> Result<Self, Refusal> {
        let has_references = expression.has(&is_reference);
        Ok(Self { steps: steps_of(expression)?, groups, has_references, doubt: doubt(expression) })
    }
}

fn is_reference(node: &Node) -> bool {
    matches!(node, Node::Reference(_))
}

fn is_anchor(node: &Node) -> bool {
    matches!(node, Node::Anchor(_))
}

fn is_group(node: &Node) -> bool {
    matches!(node, Node::Group(..))
}

/// glibc takes back an empty pass through a group if the group has matched before. The steps do the same only for a
/// lone `*` or `+` on a group that has no structure, such as `(a*)*`.
fn has_doubtful_empty_pass(item: &Node, least: usize, most: Option<usize>) -> bool {
    let is_empty_repeat =
        |node: &Node| matches!(node, Node::Repeat { item, .. } if item.has(&is_group) && item.may_be_empty());
    let has_structure =
        |node: &Node| is_group(node) || is_anchor(node) || is_reference(node) || matches!(node, Node::Choice(_));
    let is_plain = most.is_none() && least <= 1 && matches!(item, Node::Group(_, body) if !body.has(&has_structure));
    most != Some(1) && (item.has(&is_empty_repeat) || !is_plain && item.has(&is_group) && item.may_be_empty())
}

fn doubt(expression: &Node) -> Option<Doubt> {
    let repeats = |is_odd: &dyn Fn(&Node, usize, Option<usize>) -> bool| {
        expression.has(&|node| matches!(node, Node::Repeat { item, least, most } if is_odd(item, *least, *most)))
    };
    let is_named = |node: &Node| matches!(node, Node::Group(group, _) if expression.has(&|other| matches!(other, Node::Reference(named) if named == group)));
    let is_copied = |least, most: Option<usize>| most.map_or(least > 0, |most| most > 1);
    let (is_about_groups, shape) = if repeats(&|item, least, most| is_copied(least, most) && item.has(&is_anchor)) {
        (false, "an anchor under `+` or an interval")
    } else if expression.has(&is_reference) && repeats(&|item, _, most| most != Some(1) && item.has(&is_named)) {
        (false, "a reference to a repeated group")
    } else if repeats(&has_doubtful_empty_pass)
        || expression.has(&is_reference) && repeats(&|item, _, _| item.has(&is_group) && item.may_be_empty())
    {
        (true, "a repeated group that may be empty")
    } else {
        return None;
    };
    Some(Doubt { is_about_groups, shape })
}

fn steps_of(node: &Node) -> Result<Vec<Step>, Refusal> {
    let mut steps = Vec::new();
    match node {
        &Node::Character(character) => steps.push(Step::Character(character)),
        Node::Set(set) => steps.push(Step::Set(Rc::new(set.clone()))),
        &Node::Anchor(anchor) => steps.push(Step::At(anchor)),
        &Node::Reference(group) => steps.push(Step::Again(group)),
        Node::Group(group, body) => {
            steps = [vec![Step::Open(*group)], steps_of(body)?, vec![Step::Close(*group)]].concat()
        }
        Node::Sequence(items) => {
            for item in items {
                steps = within_limit(steps)?;
                steps.extend(steps_of(item)?);
            }
        }
        Node::Choice(branches) => steps = choice(branches)?,
        Node::Repeat { item, least, most } => steps = repeat(&steps_of(item)?, *least, *most)?,
    }
    within_limit(steps)
}

fn within_limit(steps: Vec<Step>) -> Result<Vec<Step>, Refusal> {
    if steps.len() > MAX_STEPS { Err(TOO_LARGE) } else { Ok(steps) }
}

fn choice(branches: &[Node]) -> Result<Vec<Step>, Refusal> {
    let (mut parts, mut left) = (Vec::new(), 0);
    for branch in branches {
        parts.push(steps_of(branch)?);
        left += parts[parts.len() - 1].len() + 2;
        if left > MAX_STEPS {
            return Err(TOO_LARGE);
        }
    }
    // glibc tries an empty first branch after the second.
    if parts[0].is_empty() {
        parts.swap(0, 1);
    }
    let (last, mut steps) = (parts.pop().unwrap_or_default(), Vec::new());
    for part in parts {
        left -= part.len() + 2;
        steps.push(Step::Else(part.len() as isize + 2));
        steps.extend(part);
        steps.push(Step::Jump(left as isize - 1));
    }
    steps.extend(last);
    Ok(steps)
}

fn repeat(item: &[Step], least: usize, most: Option<usize>) -> Result<Vec<Step>, Refusal> {
    if (item.len() + 2) * most.unwrap_or(least + 1) > MAX_STEPS {
        return Err(TOO_LARGE);
    }
    let (mut steps, length) = (vec![item; least].concat(), item.len() as isize);
    if most.is_none() && least > 0 {
        steps.extend([&[Step::Else(length + 2)], item, &[Step::Jump(-length - 1)]].concat());
        return Ok(steps);
    }
    let Some(most) = most else {
        // The second choice lets one empty pass through the item count, as `(a*)*` needs.
        steps.extend([&[Step::Else(length + 3)], item, &[Step::Else(2), Step::Jump(-length - 1)]].concat());
        return Ok(steps);
    };
    // `a{0,3}` is `((a?a)?a)?`, so the number of passes is settled before any of them.
    let optional = (most - least) as isize;
    steps.extend((1..=optional).rev().map(|passes| Step::Else(passes * (length + 1))));
    steps.extend(vec![item; most - least].concat());
    Ok(steps)
}
