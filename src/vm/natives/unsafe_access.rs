//! `Unsafe`. Its plain accesses to the heap are intrinsics, and come here only for other memory, or to be checked.

use super::memory::{PAGE_SIZE, heap_address};
use super::unsafe_guard::UNSAFE_CLASSES;
use super::{Args, Name, Native};
use crate::classfile::descriptor::{self, Kind};
use crate::vm::Vm;
use crate::vm::class::State;
use crate::vm::heap::ELEMENTS;
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, Slot, size_of_kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnsafeAccess {
    Get,
    Put,
    CompareAndSet,
    Exchange,
}

impl UnsafeAccess {
    /// What a native of `Unsafe` does to a value of which kind. One thread runs at a time, so orderings are all alike.
    pub fn of(name: &str, method: &str) -> Option<(UnsafeAccess, Kind)> {
        let verbs = [
            ("get", UnsafeAccess::Get),
            ("put", UnsafeAccess::Put),
            ("compareAndS", UnsafeAccess::CompareAndSet),
            ("compareAndExchange", UnsafeAccess::Exchange),
        ];
        let (_, access) = verbs.into_iter().find(|(verb, _)| name.starts_with(verb))?;
        let value = if access == UnsafeAccess::Get {
            descriptor::result(method)
        } else {
            descriptor::parameters(method).last()?
        };
        (!name.starts_with("getLoadAverage") && name != "getUncompressedObject").then_some((access, Kind::of(value)))
    }
}

pub fn find(name: Name) -> Option<Native> {
    if name.class == "java/nio/Bits" {
        return Some(if name.method == "copySwapMemory0" { copy } else { copy_swapping_array });
    }
    UNSAFE_CLASSES.contains(&name.class).then_some(())?;
    Some(match name.method.trim_end_matches(['0', '1']) {
        "addressSize" => |_, _| Ok(8.into()),
        "pageSize" => |_, _| Ok(PAGE_SIZE.into()),
        "isBigEndian" => |_, _| Ok(cfg!(target_endian = "big").into()),
        "unalignedAccess" => |_, _| Ok(true.into()),
        "arrayBaseOffset" => |vm, args| element_size(vm, args).map(|_| ELEMENTS.into()),
        "arrayIndexScale" => |vm, args| element_size(vm, args).map(Slot::from),
        "objectFieldOffset" if name.method.ends_with('1') => |vm, args| {
            let (class, name) = (vm.class_argument(args, 0)?, vm.string_argument(args, 1)?);
            let field = vm.classes[class].fields().map(|id| &vm.fields[id]).find(|field| field.name == name);
            Ok(field.ok_or_else(|| vm.raise("java/lang/InternalError", None))?.offset.into())
        },
        "objectFieldOffset" => |vm, args| field_offset(vm, args, false),
        "staticFieldOffset" => |vm, args| field_offset(vm, args, true),
        "staticFieldBase" => |vm, args| field_offset(vm, args, true).map(|_| vm.get(args.get(0), "clazz")),
        "shouldBeInitialized" => {
            |vm, args| Ok((vm.classes[vm.class_argument(args, 0)?].state != State::Initialized).into())
        }
        "ensureClassInitialized" => {
            |vm, args| vm.initialize(vm.class_argument(args, 0)?, Vm::call_cause).map(|()| Slot::VOID)
        }
        "allocateInstance" => |vm, args| {
            let class = vm.class_argument(args, 0)?;
            vm.check_instantiable(class, "java/lang/InstantiationException")?;
            vm.initialize(class, Vm::call_cause)?;
            vm.reserve(vm.classes[class].instance_size.into())?;
            Ok(vm.new_object(class).into())
        },
        "throwException" => |vm, args| Err(vm.throw(vm.non_null(args, 0)?)),
        "monitorEnter" => |vm, args| vm.enter_monitor(vm.non_null(args, 0)?).map(|()| Slot::VOID),
        "monitorExit" => |vm, args| vm.exit_monitor(vm.non_null(args, 0)?).map(|()| Slot::VOID),
        "allocateMemory" => |vm, args| allocate(vm, args.get(0)).map(Slot::from),
        "reallocateMemory" => |vm, args| {
            vm.check_block(args.get(0))?;
            let (size, address) = (args.get::<i64>(1), allocate(vm, args.get(1))?);
            if let Some(old) = vm.free_memory(args.get(0)) {
                vm.heap.copy(old.at(ELEMENTS), address as u32, (vm.heap.length(old) as usize).min(size as usize));
            }
            Ok(address.into())
        },
        "freeMemory" => |vm, args| {
            vm.check_block(args.get(0))?;
            vm.free_memory(args.get(0));
            Ok(Slot::VOID)
        },
        "setMemory" => |vm, args| {
            let length = length(vm, args.get(2))?;
            vm.check_write(args.get(0), args.get(1), length)?;
            vm.memory_mut(address(args.get(0), args.get(1)), length)?.fill(args.get::<i8>(3) as u8);
            Ok(Slot::VOID)
        },
        "copyMemory" | "copySwapMemory" => copy,
        "getLoadAverage" => super::management::load_averages,
        _ => match UnsafeAccess::of(name.method, name.descriptor)?.0 {
            UnsafeAccess::Get => get,
            UnsafeAccess::Put => put,
            UnsafeAccess::CompareAndSet => |vm, args| Ok(exchange(vm, args)?.1.into()),
            UnsafeAccess::Exchange => |vm, args| Ok(exchange(vm, args)?.0),
        },
    })
}

fn element_size(vm: &Vm, args: &Args) -> Flow<u32> {
    let kind = vm.classes[vm.class_argument(args, 0)?].element_kind();
    kind.map(size_of_kind).ok_or_else(|| vm.raise("java/lang/IllegalArgumentException", None))
}

fn field_offset(vm: &Vm, args: &Args, is_static: bool) -> Flow {
    let field =
        Some(vm.fields[vm.reflected_field(vm.non_null(args, 0)?)?]).filter(|field| field.is_static() == is_static);
    Ok(field.ok_or_else(|| vm.raise("java/lang/IllegalArgumentException", None))?.offset.into())
}

fn length(vm: &Vm, bytes: i64) -> Flow<usize> {
    bytes.try_into().map_err(|_| vm.raise("java/lang/IllegalArgumentException", None))
}

/// Later JDKs throw for themselves when they get zero.
fn allocate(vm: &mut Vm, size: i64) -> Flow<i64> {
    let address = if length(vm, size)? == 0 { 0 } else { vm.allocate_memory(size) };
    if address == 0 && size != 0 && vm.version() == 8 {
        Err(vm.raise("java/lang/OutOfMemoryError", None))
    } else {
        Ok(address)
    }
}

/// Of an object, which may be null, and an offset.
fn address(object: Ref, offset: i64) -> i64 {
    i64::from(object.0).wrapping_add(offset)
}

fn copy(vm: &mut Vm, args: &Args) -> Flow {
    let [from, to] = [0, 2].map(|index| (args.get(index), args.get(index + 1)));
    copy_swapping(vm, from, to, args.get(4), if args.count > 5 { args.get(5) } else { 1 })
}

/// `copyFromIntArray`, `copyToLongArray` and the like of JDK 8's early updates. Positions in the array are in bytes.
fn copy_swapping_array(vm: &mut Vm, args: &Args) -> Flow {
    let is_from_array = vm.methods[args.method].name.starts_with("copyFrom");
    let (first, address) = if is_from_array { (0, args.get(2)) } else { (1, args.get(0)) };
    let array = (vm.non_null(args, first)?, args.get::<i64>(first + 1) + i64::from(ELEMENTS));
    let size = vm.classes[vm.class_of(array.0)].element_kind().map_or(1, size_of_kind);
    let (from, to) = if is_from_array { (array, (Ref::NULL, address)) } else { ((Ref::NULL, address), array) };
    copy_swapping(vm, from, to, args.get(3), size)
}

/// Each side is an object and an offset. The bytes of each value of `size` are reversed.
fn copy_swapping(vm: &mut Vm, from: (Ref, i64), to: (Ref, i64), bytes: i64, size: u32) -> Flow {
    let length = length(vm, bytes)?;
    vm.check_write(to.0, to.1, length)?;
    let [from, to] = [from, to].map(|(object, offset)| address(object, offset));
    if let Some((from, to)) = heap_address(from, length).zip(heap_address(to, length)) {
        vm.heap.copy(from, to, length);
    } else {
        let bytes = vm.memory(from, length)?.to_vec();
        vm.memory_mut(to, length)?.copy_from_slice(&bytes);
    }
    if size > 1 {
        vm.memory_mut(to, length)?.chunks_exact_mut(size as usize).for_each(<[u8]>::reverse);
    }
    Ok(Slot::VOID)
}

/// The object, the offset and the kind of value. JDK 8 has forms that take a bare address.
fn place(vm: &Vm, args: &Args) -> (Ref, i64, Kind) {
    let method = &vm.methods[args.method];
    let kind = UnsafeAccess::of(&method.name, &method.descriptor).map_or(Kind::Long, |(_, kind)| kind);
    if method.descriptor.starts_with("(J") { (Ref::NULL, args.get(0), kind) } else { (args.get(0), args.get(1), kind) }
}

fn get(vm: &mut Vm, args: &Args) -> Flow {
    let ((object, offset, kind), mut bytes) = (place(vm, args), [0; 8]);
    let size = size_of_kind(kind) as usize;
    if kind == Kind::Reference {
        vm.check_reference(object, offset, Ref::NULL)?;
    }
    bytes[..size].copy_from_slice(vm.memory(address(object, offset), size)?);
    let bits = Slot(u64::from_le_bytes(bytes));
    Ok(if size < 4 { bits.convert(Kind::Int, kind) } else { bits })
}

/// The heap address that a write goes to. Mappings are read-only.
fn target(vm: &mut Vm, args: &Args) -> Flow<(u32, Kind)> {
    let (object, offset, kind) = place(vm, args);
    let size = size_of_kind(kind) as usize;
    match kind {
        Kind::Reference => vm.check_reference(object, offset, args.counted_back(0))?,
        _ => vm.check_write(object, offset, size)?,
    }
    let address = address(object, offset);
    vm.memory_mut(address, size)?;
    Ok((address as u32, kind))
}

fn put(vm: &mut Vm, args: &Args) -> Flow {
    let (address, kind) = target(vm, args)?;
    vm.heap.store(address, kind, args.counted_back(0));
    Ok(Slot::VOID)
}

/// Gives what was there, and whether that was expected.
fn exchange(vm: &mut Vm, args: &Args) -> Flow<(Slot, bool)> {
    let (address, kind) = target(vm, args)?;
    let (old, expected) = (vm.heap.load(address, kind), args.counted_back::<Slot>(1));
    let is_expected = if kind == Kind::Long { old == expected } else { old.to::<u32>() == expected.to::<u32>() };
    if is_expected {
        vm.heap.store(address, kind, args.counted_back(0));
    }
    Ok((old, is_expected))
}
