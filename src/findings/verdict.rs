//! How grave a case is, by what became of its exceptions, and the evidence for that.

use super::exceptions::{Attempt, Case, Exceptions, Fate, Trouble};
use super::finding::{Draft, Severity, enumerate};
use super::{code, init_failed};
use crate::explorer::text::counted;
use crate::report::words;
use crate::vm::Vm;
use crate::vm::clue::{Fault, Flaw};
use crate::vm::event::{Site, Trigger};

/// A fault that was swallowed at most this many ticks before an unexplained failure is suspected of it.
const SHORTLY_BEFORE: u64 = 1_000_000;
const MOST_ATTEMPTS_TOLD: usize = 3;

/// A handler for one of these expects nothing in particular.
const CATCH_ALLS: [&str; 8] = [
    "java/lang/Throwable",
    "java/lang/Exception",
    "java/lang/Error",
    "java/lang/RuntimeException",
    "java/lang/reflect/InvocationTargetException",
    "java/util/ServiceConfigurationError",
    "java/util/concurrent/ExecutionException",
    "java/util/concurrent/CompletionException",
];

/// What it means when a program runs into a fault and goes on.
#[derive(PartialEq, Eq)]
enum Nature {
    /// It has asked a question, and got its answer.
    Question,
    /// It may have tried something optional.
    Trial,
    /// Unless it has a handler for just that, something is broken.
    Breakage,
    /// No program wants it.
    Defect,
}

/// For each case. `None` for one that is not worth a word.
pub fn judge(
    vm: &Vm,
    exceptions: &Exceptions,
    has_failed: bool,
    is_explained: bool,
    includes_jdk: bool,
) -> Vec<Option<Severity>> {
    let cases = &exceptions.cases;
    let has_cause = is_explained || cases.iter().flat_map(|case| &case.attempts).any(is_fatal);
    let is_unexplained = has_failed && !has_cause;
    let mut severities = Vec::from_iter(cases.iter().map(|case| {
        let severity = severity(vm, case, is_unexplained && exceptions.crashes.is_empty());
        let is_worth_a_note =
            || nature(vm, case) != Nature::Question && (includes_jdk || concerns_application(vm, case));
        (severity > Severity::Note || is_worth_a_note()).then_some(severity)
    }));
    if is_unexplained && !severities.contains(&Some(Severity::Error)) {
        let failed_at = exceptions.failed_at.unwrap_or(vm.tick);
        let could_be_null = exceptions.crashes.iter().all(|crash| crash.failure.is_null_pointer);
        let last_swallowed = |case: &Case| {
            let attempts = case.attempts.iter().filter(|_| could_be_null || nature(vm, case) != Nature::Question);
            attempts
                .filter_map(|attempt| match attempt.fate {
                    Fate::Caught { handler, tick } if vm.owner(handler.method).is_application => {
                        failed_at.checked_sub(tick)
                    }
                    _ => None,
                })
                .min()
        };
        let ages = cases.iter().enumerate().filter_map(|(index, case)| Some((last_swallowed(case)?, index)));
        if let Some((..SHORTLY_BEFORE, index)) = ages.min() {
            severities[index] = Some(Severity::Warning);
        }
    }
    severities
}

fn is_fatal(attempt: &Attempt) -> bool {
    matches!(attempt.fate, Fate::Uncaught(_) | Fate::Exit { .. })
}

/// `has_failed` if the run has, and nothing else accounts for it.
pub fn severity(vm: &Vm, case: &Case, has_failed: bool) -> Severity {
    let nature = nature(vm, case);
    let of = |attempt: &Attempt| match attempt.fate {
        Fate::Uncaught(_) | Fate::Exit { .. } => Severity::Error,
        _ if attempt.is_reported && has_failed => Severity::Error,
        _ if attempt.is_reported || nature == Nature::Defect => Severity::Warning,
        Fate::Caught { handler, .. } if !is_expected(vm, handler) => {
            let is_lost = vm.owner(handler.method).package == "java/util/concurrent";
            if is_lost || nature == Nature::Breakage || attempt.refused.is_some() {
                Severity::Warning
            } else {
                Severity::Note
            }
        }
        // The first to catch it was not looking for it, so it is not a trial that is being repeated.
        Fate::Caught { .. } if attempt.refused.is_some() && !was_expected(vm, &case.attempts[0]) => Severity::Warning,
        Fate::Caught { .. } | Fate::Open => Severity::Note,
    };
    case.attempts.iter().map(of).max().unwrap_or(Severity::Note)
}

fn nature(vm: &Vm, case: &Case) -> Nature {
    let is_reflective = || case.cause.cause.site.is_some_and(|site| !vm.owner(site.method).is_application);
    match &case.trouble {
        Trouble::Missing(_) if matches!(case.cause.cause.trigger, Trigger::Call(_)) => Nature::Question,
        Trouble::Twins(twins) if twins.is_guess => Nature::Question,
        Trouble::Fault(Fault::BadName(_)) => Nature::Question,
        Trouble::Fault(Fault::NoMember { .. } | Fault::NoAccess { .. } | Fault::Changed(..)) if is_reflective() => {
            Nature::Question
        }
        Trouble::Missing(_) | Trouble::Initializer(_) | Trouble::Reflective(_) => Nature::Trial,
        Trouble::Fault(Fault::Refused { flaw: Flaw::Version { .. } | Flaw::Name(_) | Flaw::Duplicate, .. }) => {
            Nature::Trial
        }
        Trouble::Fault(Fault::Constraint { .. }) => Nature::Defect,
        Trouble::Fault(_) | Trouble::Twins(_) => Nature::Breakage,
    }
}

fn is_expected(vm: &Vm, handler: Site) -> bool {
    code::caught_types(vm, handler).iter().any(|name| !CATCH_ALLS.contains(&name.as_str()))
}

fn was_expected(vm: &Vm, attempt: &Attempt) -> bool {
    matches!(attempt.fate, Fate::Caught { handler, .. } if is_expected(vm, handler))
}

fn concerns_application(vm: &Vm, case: &Case) -> bool {
    case.attempts.iter().any(|attempt| match attempt.fate {
        Fate::Caught { handler, .. } => vm.owner(handler.method).is_application,
        _ => code::own_site(vm, &attempt.event).is_some(),
    })
}

/// The exceptions that came of a fault, and what became of them.
pub fn tell_consequences(draft: &Draft, case: &Case, severity: Severity) {
    let Some((first, later)) = case.attempts.split_first() else { return };
    match &case.trouble {
        Trouble::Initializer(failure) => init_failed::tell_exception(draft, failure, case.cause.thread),
        _ => draft.with_stack_of(
            format!("{} got {}", draft.thread(first.event.thread), first_line(&first.exception)),
            &first.event,
        ),
    }
    if !case.erroneous.is_empty() {
        let names = enumerate(case.erroneous.iter().map(|&class| draft.class(class)));
        draft.say(format!("that left {names} erroneous: initialisation is never tried again"));
    }
    tell_fate(draft, first);
    let mut told =
        Vec::from_iter(later.iter().filter(|it| is_fatal(it) || it.refused.is_some() && severity > Severity::Note));
    told.sort_by_key(|attempt| !is_fatal(attempt));
    told.truncate(MOST_ATTEMPTS_TOLD);
    told.sort_by_key(|attempt| attempt.event.tick);
    for attempt in &told {
        let thread = draft.thread(attempt.event.thread);
        draft.with_stack_of(format!("later, {thread} got {}", first_line(&attempt.exception)), &attempt.event);
        tell_fate(draft, attempt);
    }
    if let more @ 1.. = case.count - 1 - told.len() {
        draft.say(format!("the program ran into it {}", counted(more, "more time")));
    }
}

fn tell_fate(draft: &Draft, attempt: &Attempt) {
    let (Fate::Caught { handler, .. } | Fate::Exit { handler }) = attempt.fate else {
        if let Fate::Uncaught(thread) = attempt.fate {
            draft.say(format!("nothing caught it, and {} died", draft.thread(thread)));
        }
        return;
    };
    let types = enumerate(code::caught_types(draft.vm, handler).iter().map(|name| words::dotted(name)));
    let types = if types.is_empty() { "anything".to_owned() } else { types };
    let end = match attempt.fate {
        Fate::Exit { .. } => "ended the program",
        _ if attempt.is_reported => "it was reported",
        _ => "swallowed it",
    };
    draft.say_at(format!("{} caught it as {types}, and {end}", words::method(draft.vm, handler.method)), handler);
}

/// Its first line, without the modules and loaders that HotSpot adds and that the evidence has told.
pub fn first_line(exception: &str) -> &str {
    let line = exception.lines().next().unwrap_or_default();
    let end = [" the class loader ", " (", ". A different "].iter().filter_map(|start| line.find(start)).min();
    end.filter(|_| line.contains("loader")).map_or(line, |end| &line[..end])
}
