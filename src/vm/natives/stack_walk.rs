//! `StackWalker`, which fetches the stack in batches while its own call is on it.

use rustc_hash::FxHashMap;

use super::invoke::HIDDEN_MEMBER;
use super::{Args, Name, Native};
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::{MethodId, ThreadId};
use crate::vm::jdk::VM_ID;
use crate::vm::linking::Dispatch;
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::{Ref, Slot};

const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";
const SHOW_HIDDEN_FRAMES: u32 = 0x20;

/// For each walk under way, by its thread and its anchor, the frames that it has yet to get, outermost first.
#[derive(Default, Clone)]
pub struct State(FxHashMap<(ThreadId, u32), Vec<Site>>);

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        ("java/lang/StackStreamFactory", "checkStackWalkModes") => |_, _| Ok(true.into()),
        (WALKER, "callStackWalk") => begin,
        (WALKER, "fetchStackFrames") => |vm, args| {
            let count = fill(vm, args, args.get(1))?;
            Ok(if gives_counts(vm, args) { count } else { args.counted_back::<u32>(1) + count }.into())
        },
        ("java/lang/StackFrameInfo", "expandStackFrameInfo") => |vm, args| {
            let method = &vm.methods[site_of(vm, args.this)?.method];
            for (field, text) in [("name", method.name), ("type", method.descriptor)] {
                let string = vm.intern_name(&text);
                vm.set(args.this, field, string);
            }
            Ok(Slot::VOID)
        },
        ("java/lang/StackTraceElement", "initStackTraceElement") => |vm, args| {
            vm.describe_site(args.get(0), site_of(vm, args.get(1))?);
            Ok(Slot::VOID)
        },
        _ => return None,
    })
}

/// From JDK 22 on the mode is an int, and batches are told by their size and not by where they end.
fn gives_counts(vm: &Vm, args: &Args) -> bool {
    vm.methods[args.method].descriptor.starts_with("(I")
}

fn site_of(vm: &Vm, frame: Ref) -> Flow<Site> {
    let method = vm
        .get::<u32>(frame, VM_ID)
        .checked_sub(1)
        .map(MethodId::from_raw)
        .filter(|&method| method < vm.methods.next_idx());
    Ok(Site { method: method.ok_or_else(|| vm.null_pointer())?, offset: vm.get(frame, "bci") })
}

fn begin(vm: &mut Vm, args: &Args) -> Flow {
    let (walker, anchor, skipped) = (vm.methods[args.method].class, vm.thread().depth(), args.get::<u32>(1));
    // The fourth of seven arguments may name a continuation that is not running.
    let thread = vm.fiber_of(if args.count == 7 { args.get(3) } else { Ref::NULL }).unwrap_or(vm.current);
    let is_own = |site: &Site| {
        let method = &vm.methods[site.method];
        vm.is_subtype(method.class, walker)
            || vm.owner(site.method).name == "java/lang/StackWalker"
            || (method.is_native() && method.name == "doYield")
    };
    let is_shown = |site: &Site| args.get::<u32>(0) & SHOW_HIDDEN_FRAMES != 0 || !vm.is_hidden_frame(site.method);
    let mut sites = Vec::from_iter(vm.sites_of(thread).skip_while(is_own).skip(skipped as usize).filter(is_shown));
    sites.reverse();
    vm.natives.stack_walks.0.insert((vm.current, anchor), sites);
    let (count, start) = (fill(vm, args, anchor)?, args.counted_back::<u32>(1));
    let size = if gives_counts(vm, args) { count } else { args.counted_back(2) };
    let arguments =
        vec![args.this.into(), anchor.into(), skipped.into(), size.into(), start.into(), (start + count).into()];
    Err(Stop::Call(vm.method_named(walker, "doStackWalk", "(JIIII)Ljava/lang/Object;")?, arguments).then(
        move |vm, outcome| {
            vm.natives.stack_walks.0.remove(&(vm.current, anchor));
            Ok(outcome?)
        },
    ))
}

/// The last arguments are the batch's size, its start, and the array. Gives how many frames it has put there.
fn fill(vm: &mut Vm, args: &Args, anchor: u32) -> Flow<u32> {
    let (array, start) = (args.counted_back::<Ref>(0), args.counted_back::<u32>(1));

    let room = vm.heap.length(array).saturating_sub(start).min(args.counted_back(2));
    let Some(left) = vm.natives.stack_walks.0.get_mut(&(vm.current, anchor)) else {
        return Err(vm.error("java/lang/InternalError", "doStackWalk: corrupted buffers"));
    };
    let batch = left.split_off(left.len().saturating_sub(room as usize));
    for (&Site { method, offset }, index) in batch.iter().rev().zip(start..) {
        let (frame, class): (Ref, _) = (vm.heap.element(array, index), vm.methods[method].class);
        if vm.classes[vm.class_of(array)].component() == Some(vm.known.class) {
            vm.heap.set_element(array, index, vm.classes[class].mirror);
            continue;
        }
        vm.set(frame, VM_ID, method.raw() + 1);
        vm.set(frame, "bci", offset);
        if let Some(member) = vm.get::<Ref>(frame, "memberName").non_null() {
            vm.name_method(member, method, class, Dispatch::Direct);
            continue;
        }
        let resolved_method = vm.loaded_boot_class("java/lang/invoke/ResolvedMethodName");
        let name = resolved_method.map_or(Ref::NULL, |class| vm.new_object(class));
        vm.set(name, "vmholder", vm.mirror_of(class));
        vm.set(
            frame,
            "classOrMemberName",
            if vm.is_a(frame, "java/lang/StackFrameInfo") { name } else { vm.classes[class].mirror },
        );
        let hidden = if vm.is_hidden_frame(method) { HIDDEN_MEMBER } else { 0 };
        vm.set(frame, "flags", vm.get::<u32>(frame, "flags") & 0xFF00_0000 | vm.method_flags(method) | hidden);
    }
    Ok(batch.len() as u32)
}
