//! `init-failed`: a static initialiser has thrown, for a reason that is no fault of another kind.

use super::exceptions::{Case, Fate};
use super::finding::{Diagnosis, Draft, Kind};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::event::Site;
use crate::vm::ids::{ClassId, ThreadId};
use crate::vm::value::Ref;

/// An exception as it was, since the object may be collected.
pub struct Failure {
    /// Whose initialiser it ended.
    pub class: Option<ClassId>,
    /// It and its causes, each with its class and message, and its stack.
    pub chain: Vec<(String, Vec<Site>)>,
    pub is_null_pointer: bool,
}

impl Failure {
    pub fn of(vm: &Vm, exception: Ref) -> Failure {
        let chain = vm.causes(exception).map(|exception| (vm.summary(exception), vm.trace_of(exception))).collect();
        let is_null_pointer =
            vm.causes(exception).any(|exception| vm.is_a(exception, "java/lang/NullPointerException"));
        Failure { class: None, chain, is_null_pointer }
    }
}

pub fn explain(draft: &Draft, failure: &Failure, case: &Case) -> Diagnosis {
    let (vm, class) = (draft.vm, failure.class.unwrap_or_default());
    let (name, (exception, stack)) = (draft.class(class), &failure.chain[failure.chain.len() - 1]);
    draft.say(draft.origin(class));
    let mut summary =
        format!("the static initialiser of {name} threw {}", exception.lines().next().unwrap_or_default());
    let thrower = stack.iter().find(|site| vm.owner(site.method).is_application);
    let mut fix = match thrower {
        _ if exception.starts_with("java.lang.StackOverflowError") => {
            format!("use {name} once where the stack is shallow, unless its initialiser itself recurses without end")
        }
        Some(&site) => {
            format!("mend what {} throws, or move that work out of the static initialiser", draft.site(site))
        }
        None => "mend what it throws".to_owned(),
    };
    if let (Fate::Caught { handler, .. }, true) =
        (case.attempts[0].fate, case.attempts.iter().any(|it| it.refused.is_some()))
    {
        summary += &format!(
            ", which {} caught, so later uses only say \"Could not initialize class\"",
            words::method(vm, handler.method)
        );
        fix += ", and do not drop the first error";
    }
    Diagnosis { kind: Kind::InitFailed, summary, fix }
}

pub fn tell_exception(draft: &Draft, failure: &Failure, thread: ThreadId) {
    for (index, (exception, stack)) in failure.chain.iter().enumerate() {
        let start = if index == 0 { format!("{} threw", draft.thread(thread)) } else { "caused by".to_owned() };
        draft.with_stack(format!("{start} {exception}"), stack.iter().copied());
    }
}
