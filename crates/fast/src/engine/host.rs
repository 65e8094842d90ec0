//! Calls the host with arguments that are all plain words, and takes its result.

use llvet_machine::{HostFunction, Kind, Shortcut};
use llvet_memory::{Key, Pointer};
use llvet_semantics::{Scalar, State, Stop, Value};

use super::{FastMachine, promises};
use crate::bytecode::registers::is_tainted;
use crate::bytecode::{Check, HostSite};

/// Makes the frame of the host function that a site calls, unless an argument needs the general path.
#[inline]
pub(super) fn call(machine: &mut FastMachine<'_>, index: u32) -> Result<Option<HostFunction>, Stop> {
    let code = &machine.engine.code;
    let site = &code.host_sites[index as usize];
    let frame = &machine.thread.registers[machine.thread.top().window.start as usize..];
    let objects = machine.memory.parts().objects;
    let passes = |check: &Check| {
        let (bits, tag) = code.read(frame, site.args[usize::from(check.register)].0);
        check.passes(objects, bits, Key(tag))
    };
    if site.args.iter().any(|&(arg, _)| is_tainted(code.read(frame, arg).1)) || !site.checks.iter().all(passes) {
        return Ok(None);
    }
    let args = site.args.iter().map(|&(arg, width)| {
        let (address, tag) = code.read(frame, arg);
        Value::Scalar(Pointer { address, provenance: Key(tag).provenance() }.to_scalar(width))
    });
    machine.library_call.prepare(args, &site.kinds, site.result_kind);

    let HostSite { routine, function, position, contract, is_tail, scoped, leaves_slowly, .. } = *site;
    let caller = machine.thread.top_mut();
    (caller.position, caller.pc) = (position, caller.pc + 1);
    machine.push_host_frame(routine, contract, is_tail)?;
    // The host's frame has no operations, so its `pc` is free to name the site.
    let frame = machine.thread.top_mut();
    (frame.pc, frame.leaves_slowly) = (index, leaves_slowly);
    if let Some(scoped) = scoped {
        promises::open_alias_scopes(machine, scoped);
    }
    Ok(Some(function))
}

/// Puts the result of the newest frame, which [`call`] made, in its caller's register. Says whether it could.
#[inline]
pub(super) fn take_result(machine: &mut FastMachine<'_>, value: &Value) -> bool {
    let [.., caller, callee] = &machine.thread.frames[..] else { return false };
    let site = &mut machine.engine.code.host_sites[callee.pc as usize];
    let (bits, tag) = match (site.result_kind, value) {
        (Kind::Void, _) => return true,
        (_, Value::Scalar(Scalar { bits, state: State::Defined })) => (bits, 0),
        (Kind::Pointer, Value::Scalar(Scalar { bits, state: State::Pointer(key) })) => (bits, key.0.get()),
        _ => return false,
    };
    let fits = site.result_width == Some(bits.width());
    if fits {
        let at = caller.window.start as usize + usize::from(site.result);
        (machine.thread.registers[at], machine.thread.registers[at + 1]) = (bits.low_u64(), tag);
        if site.shortcut == Some(Shortcut::SamePointer) {
            site.known = Some((machine.memory.parts().thread, (bits.low_u64(), tag)));
        }
    }
    fits
}
