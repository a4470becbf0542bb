//! Making objects, and reaching their fields by name.

use super::{ELEMENTS, LENGTH, SoftReferences, Stored, array_size};

use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::class::{Field, Shape};
use crate::vm::ids::ClassId;
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, Slot, size_of_kind};

const ARENA_HAS_ROOM: &str = "the arena has a gigabyte more than the largest heap";

impl Vm {
    /// Collects first if that is due, so call it before making anything that only Rust holds. Fails with an
    /// `OutOfMemoryError`.
    pub(crate) fn reserve(&mut self, size: u64) -> Flow<()> {
        if self.heap.is_due(size) {
            self.collect(SoftReferences::Keep);
            if !self.heap.has_room(size) {
                self.collect(SoftReferences::Clear);
            }
            // A heap this full would be collected again and again for next to nothing.
            if !self.heap.has_room(size + self.heap.limit() / 50) {
                return Err(self.out_of_memory("Java heap space"));
            }
        }
        Ok(())
    }

    /// For the VM's own small objects, which `-Xmx` does not refuse.
    pub(crate) fn allocate(&mut self, class: ClassId, size: u64) -> Ref {
        self.heap.allocate(class, size).expect(ARENA_HAS_ROOM)
    }

    pub(crate) fn new_object(&mut self, class: ClassId) -> Ref {
        self.allocate(class, self.classes[class].instance_size.into())
    }

    /// For an object that is cloned, or ends `Object`'s constructor (JLS 12.6.1). Gives it, once the JDK knows whether it
    /// must be finalized.
    pub(crate) fn finish_new_object(&mut self, object: Ref) -> Flow {
        if !self.classes[self.class_of(object)].has_finalizer {
            return Ok(object.into());
        }
        let register = self.static_call("java/lang/ref/Finalizer", "register", &[object.into()])?;
        Err(register.then_keeping(object, move |_, outcome| Ok(outcome.map(|_| object.into())?)))
    }

    /// As `allocate`.
    pub(crate) fn new_array(&mut self, array_class: ClassId, length: u32) -> Ref {
        self.try_new_array(array_class, length).expect(ARENA_HAS_ROOM)
    }

    /// `None` if no gap is wide enough.
    fn try_new_array(&mut self, array_class: ClassId, length: u32) -> Option<Ref> {
        let array = self.heap.allocate(array_class, self.size_of_array(array_class, length))?;
        self.heap.set(array, LENGTH, length);
        Some(array)
    }

    /// For an array whose length the program chose. It may collect, as `reserve` does.
    pub(crate) fn new_array_checked(&mut self, array_class: ClassId, length: i32) -> Flow<Ref> {
        self.new_multi_array(array_class, &[length])
    }

    pub(crate) fn check_array_length(&mut self, length: i32) -> Flow<u32> {
        match length {
            ..0 => {
                Err(self
                    .raise("java/lang/NegativeArraySizeException", (self.version() >= 11).then(|| length.to_string())))
            }
            0x7FFF_FFFE.. => Err(self.out_of_memory("Requested array size exceeds VM limit")),
            _ => Ok(length as u32),
        }
    }

    pub(crate) fn new_multi_array(&mut self, array_class: ClassId, lengths: &[i32]) -> Flow<Ref> {
        let (mut class, mut arrays, mut size) = (array_class, 1u64, 0u64);
        for &length in lengths {
            let length = self.check_array_length(length)?;
            size = size.saturating_add(arrays.saturating_mul(self.size_of_array(class, length)));
            arrays = arrays.saturating_mul(length.into());
            class = self.classes[class].component().unwrap_or(class);
        }
        self.reserve(size.min(u64::MAX / 2))?;
        self.new_nested_arrays(array_class, lengths).ok_or_else(|| self.out_of_memory("Java heap space"))
    }

    fn new_nested_arrays(&mut self, array_class: ClassId, lengths: &[i32]) -> Option<Ref> {
        let [length, inner @ ..] = lengths else { return Some(Ref::NULL) };
        let array = self.try_new_array(array_class, *length as u32)?;
        if let (Some(component), [_, ..]) = (self.classes[array_class].component(), inner) {
            for index in 0..*length as u32 {
                let element = self.new_nested_arrays(component, inner)?;
                self.heap.set_element(array, index, element);
            }
        }
        Some(array)
    }

    fn size_of_array(&self, array_class: ClassId, length: u32) -> u64 {
        array_size(self.classes[array_class].element_kind().map_or(8, size_of_kind), length)
    }

    /// An array of these values, whose elements are of class `component`.
    pub(crate) fn array_of<T: Stored>(&mut self, component: ClassId, values: &[T]) -> Ref {
        let array_class = self.array_class(component);
        let array = self.new_array(array_class, values.len() as u32);
        for (index, &value) in values.iter().enumerate() {
            self.heap.set_element(array, index as u32, value);
        }
        array
    }

    pub(crate) fn new_byte_array(&mut self, bytes: &[u8]) -> Ref {
        let array_class = self.array_class(ClassId::primitive(Kind::Byte));
        let array = self.new_array(array_class, bytes.len() as u32);
        self.heap.bytes_mut(array.at(ELEMENTS), bytes.len()).copy_from_slice(bytes);
        array
    }

    /// Only unverified code or `Unsafe` can make a reference to something that has no class. It counts as an `Object`.
    #[inline]
    pub fn class_of(&self, object: Ref) -> ClassId {
        Some(self.heap.class_of(object)).filter(|&class| class < self.classes.next_idx()).unwrap_or(self.known.object)
    }

    #[inline]
    pub(crate) fn size_of(&self, object: Ref) -> u64 {
        let class = self.class_of(object);
        match self.classes[class].shape {
            Shape::Array { element, .. } => array_size(size_of_kind(element), self.heap.length(object)),
            _ if class == self.known.class => self.classes[self.mirrored(object)].mirror_size.into(),
            _ => self.classes[class].instance_size.into(),
        }
    }

    pub(crate) fn is_instance(&self, object: Ref, class: ClassId) -> bool {
        !object.is_null() && self.is_subtype(self.class_of(object), class)
    }

    /// Whether the object's class is, or extends, the bootstrap loader's class of this name.
    pub(crate) fn is_a(&self, object: Ref, name: &str) -> bool {
        self.loaded_boot_class(name).is_some_and(|class| self.is_instance(object, class))
    }

    /// Searches from `Object` down, so that a program's subclass cannot hide a field of the JDK's.
    pub(crate) fn field_named(&self, class: ClassId, name: &str) -> Option<&Field> {
        let declared = |&ancestor: &ClassId| self.classes[ancestor].fields().map(|field| &self.fields[field]);
        self.classes[class].ancestors.iter().flat_map(declared).find(|field| !field.is_static() && field.name == name)
    }

    /// Zero if the object is null, or if this JDK has no such field.
    pub(crate) fn get<T: From<Slot>>(&self, object: Ref, name: &str) -> T {
        let field = object.non_null().and_then(|object| self.field_named(self.class_of(object), name));
        field.map_or(Slot(0), |field| self.heap.load(object.at(field.offset), field.kind)).into()
    }

    /// Does nothing if the object is null, or if this JDK has no such field.
    pub(crate) fn set(&mut self, object: Ref, name: &str, value: impl Into<Slot>) {
        if let Some(&field) = object.non_null().and_then(|object| self.field_named(self.class_of(object), name)) {
            self.heap.store(object.at(field.offset), field.kind, value.into());
        }
    }

    fn static_named(&self, class: ClassId, name: &str) -> Option<Field> {
        self.classes[class].fields().map(|id| self.fields[id]).find(|field| field.name == name && field.is_static())
    }

    pub(crate) fn get_static<T: From<Slot>>(&self, class: ClassId, name: &str) -> Option<T> {
        self.static_named(class, name).map(|field| self.heap.load(self.static_address(&field), field.kind).into())
    }

    pub(crate) fn set_static(&mut self, class: ClassId, name: &str, value: impl Into<Slot>) {
        if let Some(field) = self.static_named(class, name) {
            self.heap.store(self.static_address(&field), field.kind, value.into());
        }
    }

    /// Static fields lie in their class's mirror, as in HotSpot.
    pub(crate) fn static_address(&self, field: &Field) -> u32 {
        self.classes[field.class].mirror.at(field.offset)
    }

    pub(crate) fn boxed(&mut self, kind: Kind, value: Slot) -> Flow<Ref> {
        let Some(&name) = BOXES.get(kind as usize) else {
            return Ok(if kind == Kind::Void { Ref::NULL } else { value.to() });
        };
        let class = self.initialized_boot_class(name)?;
        let object = self.new_object(class);
        self.set(object, "value", value);
        Ok(object)
    }

    pub(crate) fn unboxed(&self, object: Ref) -> Option<(Kind, Slot)> {
        let name = self.classes[self.class_of(object.non_null()?)].name;
        BOXES.iter().position(|&class| name == class).map(|index| (Kind::PRIMITIVES[index], self.get(object, "value")))
    }
}

/// In the order of `Kind`.
const BOXES: [&str; 8] = [
    "java/lang/Boolean",
    "java/lang/Byte",
    "java/lang/Character",
    "java/lang/Short",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/Float",
    "java/lang/Double",
];
