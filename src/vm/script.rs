//! A procedure that is a list of things to do, one after the other.

use crate::vm::Vm;
use crate::vm::procedure::{Activity, Flow, Outcome, Procedure, Stop};
use crate::vm::value::{Ref, Slot};

/// A line that stops is run again. One that gives a `Stop` is done, and the next line gets that one's outcome.
pub type Line = fn(&mut Vm, &mut Script) -> Flow<Option<Stop>>;

#[derive(Clone)]
pub struct Script {
    activity: Activity,
    lines: &'static [Line],
    /// What becomes of an exception. If it gives a `Stop`, the script does that and goes on at its next line.
    on_exception: fn(&mut Vm, &mut Script, Ref) -> Flow<Stop>,
    has_advanced: bool,
    /// Of what the last line asked for.
    pub result: Slot,
    /// For the lines' own use.
    pub kept: [Ref; 3],
    /// How many have reached the script.
    pub exceptions: u32,
}

impl Script {
    pub fn new(
        activity: Activity,
        lines: &'static [Line],
        on_exception: fn(&mut Vm, &mut Script, Ref) -> Flow<Stop>,
    ) -> Script {
        let kept = Default::default();
        Script { activity, lines, on_exception, has_advanced: false, result: Slot::VOID, kept, exceptions: 0 }
    }

    /// Goes on with other lines.
    pub fn switch_to(&mut self, lines: &'static [Line]) {
        self.lines = lines;
    }
}

impl Procedure for Script {
    fn resume(&mut self, vm: &mut Vm, outcome: Outcome) -> Flow {
        let has_advanced = std::mem::take(&mut self.has_advanced);
        match outcome {
            Ok(result) if has_advanced => self.result = result,
            Ok(_) => {}
            Err(thrown) => {
                self.exceptions += 1;
                return Err((self.on_exception)(vm, self, thrown.0)?);
            }
        }
        while let lines @ [line, rest @ ..] = self.lines {
            self.lines = rest;
            let next = line(vm, self).inspect_err(|_| self.lines = lines).map_err(Stop::nested)?;
            if let Some(stop) = next {
                self.has_advanced = true;
                return Err(stop.nested());
            }
        }
        Ok(self.result)
    }

    fn activity(&self) -> Activity {
        self.activity
    }

    fn roots(&self) -> Vec<Ref> {
        self.kept.to_vec()
    }
}
