//! Typed indices into the VM's arenas. An index is never used again, so an event's ids stay good for the whole run.

index_vec::define_index_type! { pub struct ClassId = u32; MAX_INDEX = u32::MAX as usize; DEFAULT = ClassId::from_raw(0); }
index_vec::define_index_type! { pub struct MethodId = u32; MAX_INDEX = u32::MAX as usize; }
index_vec::define_index_type! { pub struct FieldId = u32; MAX_INDEX = u32::MAX as usize; }
index_vec::define_index_type! { pub struct LoaderId = u32; MAX_INDEX = u32::MAX as usize; }
index_vec::define_index_type! { pub struct ModuleId = u32; MAX_INDEX = u32::MAX as usize; }
index_vec::define_index_type! { pub struct ThreadId = u32; MAX_INDEX = u32::MAX as usize; }
index_vec::define_index_type! { pub struct StackId = u32; MAX_INDEX = u32::MAX as usize; }

impl LoaderId {
    pub const BOOTSTRAP: LoaderId = LoaderId::from_raw_unchecked(0);
}

impl ModuleId {
    pub const JAVA_BASE: ModuleId = ModuleId::from_raw_unchecked(0);
}

impl ThreadId {
    pub const MAIN: ThreadId = ThreadId::from_raw_unchecked(0);
}
