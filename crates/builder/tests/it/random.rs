//! Random edits with handles of any age. None may panic, lose a use, or leave text that does not read back.

use llvet_builder::{Block, Builder, ConstantForm, Function, Module, Position, Slot, Value, Walk};

use crate::{Result, assert_has, building, walking};

/// A builder, and every handle that it ever gave.
struct Session {
    b: Builder,
    values: Vec<Value>,
    blocks: Vec<Block>,
    state: u64,
}

impl Session {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn edit(&mut self) -> Result {
        let [x, y] = [0; 2].map(|_| self.below(self.values.len())).map(|index| self.values[index]);
        let [from, to] = [0; 2].map(|_| self.below(self.blocks.len())).map(|index| self.blocks[index]);
        let (choice, index, b) = (self.below(17), self.below(3), &mut self.b);
        match choice {
            0..=2 => b.replace_uses(x, y),
            3 => b.replace_uses(x, Value::poison(x.ty())),
            4 => b.set_operand(x, index, y),
            5 | 6 => b.remove(&[x, y][index.min(1)..]),
            7 => b.remove_blocks(&[from, to][index.min(1)..]),
            8 => b.split_block(x, "split").map(|block| self.blocks.push(block)),
            9 => b.set_successor(from, index, to),
            10 => b.move_to([Position::Before(x), Position::After(x), Position::Start(to)][index]),
            11 => b.freeze(x).map(|value| self.values.push(value)),
            12 => b.switch_to(from).and_then(|()| b.br(to)),
            13 => b.add_incoming(x, y, from),
            14 => b.add_attribute(x, Slot::Param(index), "inreg"),
            15 => b.set_initializer(x, y),
            _ => b.call(from.function(), &[x, y][..index]).map(|value| self.values.push(value)),
        }
    }
}

fn code_of(walk: Walk<'_>, function: Function) -> Vec<Value> {
    walk.blocks(function).unwrap().into_iter().flat_map(|block| walk.instructions(block).unwrap()).collect()
}

/// Checks the index of uses against the operands of every instruction.
fn check_users(walk: Walk<'_>) -> Result {
    for inst in walk.functions().into_iter().flat_map(|function| code_of(walk, function)) {
        for operand in walk.operands(inst)? {
            if matches!(walk.constant(operand)?, None | Some(ConstantForm::Global)) && walk.as_item(operand)?.is_none()
            {
                assert!(walk.users(operand)?.contains(&inst));
            }
        }
    }
    Ok(())
}

#[test]
fn random_edits_give_a_diagnostic_or_a_valid_module() -> Result {
    let mut modules = building::SAMPLES.iter().map(|sample| sample()).collect::<Result<Vec<_>>>()?;
    modules.retain(|module| !module.walk().functions().is_empty());
    modules.push(Module::parse(walking::TEXT)?);
    let mut valid = 0;
    for (state, module) in (0..300).zip(modules.iter().cycle()) {
        let b = Builder::edit(module.clone())?;
        let (mut values, mut blocks) = (b.walk().globals(), Vec::new());
        for function in b.walk().functions() {
            values.extend([b.params(function)?, code_of(b.walk(), function)].concat());
            blocks.extend(b.walk().blocks(function)?);
        }
        let mut session = Session { b, values, blocks, state };
        for _ in 0..state % 40 {
            let _ = session.edit();
            check_users(session.b.walk())?;
        }
        if let Ok(module) = session.b.finish() {
            assert_has(&module, &[]);
            valid += 1;
        }
    }
    assert!(valid > 50, "only {valid} were valid");
    Ok(())
}
