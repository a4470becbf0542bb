//! `System.arraycopy` and `java.lang.reflect.Array`.

use super::{Args, Name, Native};
use crate::classfile::descriptor::{self, Kind};
use crate::vm::Vm;
use crate::vm::class::{Classes, Shape, is_subtype};
use crate::vm::heap::Heap;
use crate::vm::ids::ClassId;
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, Slot, size_of_kind};

const OUT_OF_BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";
const BAD_STORE: &str = "java/lang/ArrayStoreException";
const MOST_DIMENSIONS: usize = 255;

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        ("java/lang/System", "arraycopy") => fail_to_copy,
        ("java/lang/reflect/Array", "getLength") => {
            |vm, args| element_kind(vm, args).map(|_| vm.heap.length(args.get(0)).into())
        }
        ("java/lang/reflect/Array", "newArray") => |vm, args| new_array(vm, args, &[args.get(1)]),
        ("java/lang/reflect/Array", "multiNewArray") => {
            |vm, args| new_array(vm, args, &Vec::from_iter(vm.heap.elements(vm.non_null(args, 1)?)))
        }
        ("java/lang/reflect/Array", method) if method.starts_with("get") => get,
        ("java/lang/reflect/Array", method) if method.starts_with("set") => set,
        ("java/io/ObjectInputStream", "bytesToFloats" | "bytesToDoubles") => {
            |vm, args| swap_floats(vm, args, args.get(2))
        }
        ("java/io/ObjectOutputStream", "floatsToBytes" | "doublesToBytes") => {
            |vm, args| swap_floats(vm, args, args.get(0))
        }
        _ => return None,
    })
}

/// Copies all the elements, or none if an exception is due.
#[inline]
pub fn copy_elements(
    heap: &mut Heap,
    classes: &Classes,
    (from, start): (Ref, i32),
    (to, target): (Ref, i32),
    count: i32,
) -> bool {
    let shape = |array: Ref| Some(classes.get(heap.class_of(array))?.shape);
    let (
        Some(Shape::Array { component: source_type, element }),
        Some(Shape::Array { component: target_type, element: other }),
    ) = (shape(from), shape(to))
    else {
        return false;
    };
    let (Some(source), Some(destination)) =
        (heap.range(from, element, start, count), heap.range(to, element, target, count))
    else {
        return false;
    };
    let fits = |index: i32| {
        heap.element::<Ref>(from, index as u32)
            .non_null()
            .is_none_or(|value| is_subtype(classes, heap.class_of(value), target_type))
    };
    let is_allowed =
        element == other && (is_subtype(classes, source_type, target_type) || (start..start + count).all(fits));
    if is_allowed {
        heap.copy(source, destination, count as usize * size_of_kind(element) as usize);
    }
    is_allowed
}

/// Runs only when the intrinsic has refused.
fn fail_to_copy(vm: &mut Vm, args: &Args) -> Flow {
    let (from, to, [start, target, count]) =
        (vm.non_null(args, 0)?, vm.non_null(args, 2)?, [1, 3, 4].map(|index| args.get::<i32>(index)));
    let classes = [from, to].map(|array| vm.class_of(array));
    let refuse = |vm: &Vm, error, message: String| {
        Err(vm.raise(error, (vm.version() >= 11).then(|| format!("arraycopy: {message}"))))
    };
    let (kind, target_type) = match classes.map(|class| vm.classes[class].shape) {
        [Shape::Array { element, .. }, Shape::Array { element: other, component }] if element == other => {
            (element, component)
        }
        [Shape::Array { element, .. }, Shape::Array { element: other, .. }] => {
            return refuse(
                vm,
                BAD_STORE,
                format!("type mismatch: can not copy {}[] into {}[]", elements(element), elements(other)),
            );
        }
        [Shape::Array { .. }, _] => {
            return refuse(
                vm,
                BAD_STORE,
                format!("destination type {} is not an array", vm.classes[classes[1]].binary_name()),
            );
        }
        _ => {
            return refuse(
                vm,
                BAD_STORE,
                format!("source type {} is not an array", vm.classes[classes[0]].binary_name()),
            );
        }
    };
    let sides = [("source", start, from), ("destination", target, to)];
    let outside = |array: Ref| format!("out of bounds for {}[{}]", elements(kind), vm.heap.length(array));
    if let Some((side, index, array)) = sides.into_iter().find(|&(_, index, _)| index < 0) {
        return refuse(vm, OUT_OF_BOUNDS, format!("{side} index {index} {}", outside(array)));
    } else if count < 0 {
        return refuse(vm, OUT_OF_BOUNDS, format!("length {count} is negative"));
    } else if let Some((side, index, array)) =
        sides.into_iter().find(|&(_, index, array)| vm.heap.range(array, kind, index, count).is_none())
    {
        return refuse(
            vm,
            OUT_OF_BOUNDS,
            format!("last {side} index {} {}", index as u32 + count as u32, outside(array)),
        );
    }
    // The elements before the first that does not fit are copied.
    (0..count).find(|&index| !copy_elements(&mut vm.heap, &vm.classes, (from, start + index), (to, target + index), 1));
    let source_type = vm.classes[classes[0]].component().unwrap_or(target_type);
    let [source, destination] = [source_type, target_type].map(|class| vm.classes[class].binary_name());
    refuse(
        vm,
        BAD_STORE,
        match vm.is_subtype(target_type, source_type) {
            true => format!(
                "element type mismatch: can not cast one of the elements of {source}[] to the type of the destination array, {destination}"
            ),
            false => format!("type mismatch: can not copy {source}[] into {destination}[]"),
        },
    )
}

fn elements(kind: Kind) -> &'static str {
    if kind == Kind::Reference { "object array" } else { kind.keyword() }
}

fn new_array(vm: &mut Vm, args: &Args, lengths: &[i32]) -> Flow {
    let component = vm.class_argument(args, 0)?;
    let dimensions = vm.classes[component].name.bytes().take_while(|&byte| byte == b'[').count() + lengths.len();
    lengths.iter().try_for_each(|&length| vm.check_array_length(length).map(drop))?;
    if lengths.is_empty() || dimensions > MOST_DIMENSIONS || component == ClassId::primitive(Kind::Void) {
        return Err(vm.raise("java/lang/IllegalArgumentException", None));
    }
    let class = lengths.iter().fold(component, |class, _| vm.array_class(class));
    Ok(vm.new_multi_array(class, lengths)?.into())
}

fn element_kind(vm: &Vm, args: &Args) -> Flow<Kind> {
    vm.classes[vm.class_of(vm.non_null(args, 0)?)]
        .element_kind()
        .ok_or_else(|| vm.illegal_argument("Argument is not an array"))
}

/// The kind of the array's elements, if it suits a native that takes or gives `wanted`, and the element's address.
fn element(vm: &Vm, args: &Args, wanted: Kind) -> Flow<(Kind, u32)> {
    let kind = element_kind(vm, args)?;
    if kind == Kind::Reference && wanted != Kind::Reference {
        let sort = if vm.version() == 8 { "" } else { " of primitive type" };
        return Err(vm.illegal_argument(&format!("Argument is not an array{sort}")));
    }
    Ok((kind, vm.heap.range(args.get(0), kind, args.get(1), 1).ok_or_else(|| vm.raise(OUT_OF_BOUNDS, None))?))
}

fn get(vm: &mut Vm, args: &Args) -> Flow {
    let wanted = vm.methods[args.method].result_kind();
    let (kind, address) = element(vm, args, wanted)?;
    let value = vm.heap.load(address, kind);
    if wanted == Kind::Reference { vm.boxed(kind, value).map(Slot::from) } else { vm.widen(value, kind, wanted) }
}

fn set(vm: &mut Vm, args: &Args) -> Flow {
    let given = descriptor::parameters(&vm.methods[args.method].descriptor).last().map_or(Kind::Void, Kind::of);
    let (kind, address) = element(vm, args, given)?;
    let component = vm.classes[vm.class_of(args.get(0))].component().unwrap_or(vm.known.object);
    let value = match given {
        Kind::Reference
            if kind == given && !args.get::<Ref>(2).is_null() && !vm.is_instance(args.get(2), component) =>
        {
            return Err(vm.illegal_argument("array element type mismatch"));
        }
        Kind::Reference => vm.unbox_as(args.get(2), component)?,
        _ => vm.widen(args.get(2), given, kind)?,
    };
    vm.heap.store(address, kind, value);
    Ok(Slot::VOID)
}

/// Between an array of floats or doubles and big-endian bytes, in either direction.
fn swap_floats(vm: &mut Vm, args: &Args, numbers: Ref) -> Flow {
    let kind = |array: Ref| vm.classes[vm.class_of(array)].element_kind().unwrap_or(Kind::Byte);
    let (size, count) = (size_of_kind(kind(numbers)) as i32, args.get::<i32>(4));
    let [from, to] = [0, 2].map(|index| {
        let array: Ref = args.get(index);
        vm.heap.range(
            array,
            kind(array),
            args.get(index + 1),
            if array == numbers { count } else { count.saturating_mul(size) },
        )
    });
    let ((from, to), length) =
        (from.zip(to).ok_or_else(|| vm.raise(OUT_OF_BOUNDS, None))?, count as usize * size as usize);
    vm.heap.copy(from, to, length);
    if cfg!(target_endian = "little") {
        vm.heap.bytes_mut(to, length).chunks_exact_mut(size as usize).for_each(<[u8]>::reverse);
    }
    Ok(Slot::VOID)
}
