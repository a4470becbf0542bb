//! Bytecode verification (JVMS 4.10), with HotSpot's class loads and HotSpot's words.
//!
//! There are two disciplines. Type *checking* (`checking`) makes one pass over a method and holds it to its stack maps.
//! Type *inference* (`inferring`) serves files older than stack maps, and computes the types by data flow. Both apply
//! the same instruction rules: `operands` for what the pool and the code alone decide, `rules` and `members` for the
//! effect on a frame.
//!
//! The verifier loads nothing itself. It names the class that it needs, and later goes on where it stopped.

mod checking;
mod decoding;
mod dumps;
mod fault;
mod frame;
mod guarded_calls;
mod inferring;
mod members;
mod method;
mod operands;
mod rules;
mod stack_maps;
mod subtyping;
mod symbols;
mod types;

use self::fault::{Outcome, Stop};
use self::method::{Discipline, Method, Workspace};
use super::format::{Rejection, method_flags};
use crate::classfile::{Access, ClassFile, Symbol};

/// The first class file version with stack maps, and the only one that may fall back on inference.
const FIRST_WITH_STACK_MAPS: u16 = 50;

/// All that the verifier knows of the VM.
pub trait Hierarchy {
    type Class: Copy + Eq;
    /// The class under verification.
    fn current(&self) -> Self::Class;
    /// The class that the current class's loader gives for this name (never an array), or `None` if the VM must load
    /// it first.
    fn find(&self, name: Symbol) -> Option<Self::Class>;
    fn name(&self, class: Self::Class) -> Symbol;
    fn superclass(&self, class: Self::Class) -> Option<Self::Class>;
    fn is_interface(&self, class: Self::Class) -> bool;
    /// The field or method (by the descriptor's form) that a look-up from `class` finds: who declares it, and its flags.
    fn member(&self, class: Self::Class, name: Symbol, descriptor: Symbol) -> Option<(Self::Class, Access)>;
    /// Whether it is in the current class's run-time package.
    fn in_current_package(&self, class: Self::Class) -> bool;
    /// The host, if `Unsafe.defineAnonymousClass` made the current class: it may use `invokespecial` as its host would.
    fn anonymous_host(&self) -> Option<Self::Class> {
        None
    }
}

#[derive(Debug, Clone)]
pub enum Interruption {
    /// Load this class through the current class's loader, and run again. `method` is an index into `file.methods`.
    Needs {
        class: Symbol,
        method: u16,
    },
    Rejected(Rejection),
}

/// What a refusal is about.
#[derive(Debug, Default, Clone, Copy)]
pub struct Objection {
    /// An index into `file.methods`.
    pub method: usize,
    pub offset: u16,
    /// A class, and one that it may not be used as.
    pub mismatch: Option<[Symbol; 2]>,
}

/// The verification of one class, which has passed the strict format checks.
#[derive(Clone)]
pub struct Verifier {
    java_version: u32,
    methods_done: usize,
    /// Why type checking refused a class that inference is now giving a second chance.
    first_refusal: Option<Rejection>,
    workspace: Workspace,
    checking: checking::Progress,
    inferring: inferring::Progress,
}

impl Verifier {
    pub fn new(java_version: u32) -> Verifier {
        Verifier {
            java_version,
            methods_done: 0,
            first_refusal: None,
            workspace: Workspace::default(),
            checking: checking::Progress::default(),
            inferring: inferring::Progress::default(),
        }
    }

    /// Verifies the class, or the part of it that is left. Every call must be given the same file.
    pub fn run(&mut self, file: &ClassFile, classes: &impl Hierarchy) -> Result<(), Interruption> {
        while self.methods_done < file.methods.len() {
            let (discipline, index) = if file.major_version < FIRST_WITH_STACK_MAPS || self.first_refusal.is_some() {
                (Discipline::Inferring, file.methods.len() - 1 - self.methods_done)
            } else {
                (Discipline::Checking, self.methods_done)
            };
            let may_fall_back = discipline == Discipline::Checking && file.major_version == FIRST_WITH_STACK_MAPS;
            match self.verify_method(file, classes, discipline, index).map_err(|stop| *stop) {
                Ok(()) => self.methods_done += 1,
                Err(Stop::Needs(class)) => return Err(Interruption::Needs { class, method: index as u16 }),
                Err(Stop::Refused(rejection)) if may_fall_back => {
                    self.first_refusal = Some(rejection);
                    self.methods_done = 0;
                }
                Err(Stop::Refused(rejection) | Stop::Unreadable(rejection)) => {
                    // After two refusals HotSpot throws the second one's class with the first one's message.
                    let message = self.first_refusal.as_ref().unwrap_or(&rejection).message.clone();
                    return Err(Interruption::Rejected(Rejection { error: rejection.error, message }));
                }
            }
        }
        Ok(())
    }

    /// Once `run` has refused the class.
    pub fn objection(&self) -> Objection {
        self.workspace.objection
    }

    fn verify_method(
        &mut self,
        file: &ClassFile,
        classes: &impl Hierarchy,
        discipline: Discipline,
        index: usize,
    ) -> Outcome {
        self.workspace.objection = Objection { method: index, ..Objection::default() };
        let member = &file.methods[index];
        let code = file.code(member)?;
        let mut method = Method::new(file, classes, self.java_version, discipline, member, &mut self.workspace)?;
        if discipline == Discipline::Inferring && self.methods_done == 0 {
            method.meet_superclasses()?;
        }
        let Some(code) = code.filter(|_| !method_flags(file, member).intersects(Access::NATIVE | Access::ABSTRACT))
        else {
            return Ok(());
        };
        method.set_code(&code);
        let outcome = match discipline {
            Discipline::Checking => method.check(&code, &mut self.checking),
            Discipline::Inferring => method.infer(&code, &mut self.inferring),
        };
        method.space.objection.offset = method.offset as u16;
        outcome
    }
}
