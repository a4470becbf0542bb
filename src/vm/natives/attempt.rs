//! Natives that make system calls: how they fail, and how they wait.
//!
//! Every system call is made inside a closure that the host is given, so a replay repeats none. None of them blocks.

use rustix::event::PollFlags;

use super::{Args, Name, Native, files, management, net, process};
use crate::vm::Vm;
use crate::vm::host::{Errno, File, Interest};
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::Slot;

/// A native whose system calls may fail.
pub type Call = fn(&mut Vm, &Args) -> Attempt;

pub type Attempt<T = Slot> = Result<T, Failure>;

pub enum Failure {
    /// Becomes the exception that the native's package reports an `errno` with.
    Os(Errno),
    /// The thread waits until one of these files is ready or closed, and the native is then called again.
    Blocked(Vec<Interest>),
    Stop(Stop),
}

/// For a native that has nothing to do in this VM. Its result, if it has one, is zero or false.
pub const NOTHING: Call = |_, _| Ok(Slot::VOID);

pub const IO_EXCEPTION: &str = "java/io/IOException";

pub fn find(name: Name) -> Option<Native> {
    find_call(name).map(|_| run as Native)
}

fn find_call(name: Name) -> Option<Call> {
    [files::find, net::find, process::find, management::find].iter().find_map(|find| find(name))
}

fn run(vm: &mut Vm, args: &Args) -> Flow {
    if vm.host.is_recording_full() {
        let limit = vm.host.recording_limit >> 20;
        return Err(vm.fail(format!("the program has read and printed more than --recording-limit, {limit} MiB")));
    }
    let attempt = find_call(name_of(vm, args)).expect("`find` has found it")(vm, args);
    conclude(vm, args, attempt)
}

fn conclude(vm: &mut Vm, args: &Args, attempt: Attempt) -> Flow {
    attempt.or_else(|failure| {
        let name = name_of(vm, args);
        Err(match failure {
            Failure::Stop(stop) => stop,
            Failure::Blocked(interests) => vm.block_on(interests, None),
            // The system call has had no effect, so it may be made again once the exception's class is ready.
            Failure::Os(Errno(number)) if name.class.starts_with("sun/nio/fs/") => {
                vm.throw_new("sun/nio/fs/UnixException", "(I)V", &[number.into()])?
            }
            Failure::Os(errno) => {
                net::exception(vm, name, errno).unwrap_or_else(|| vm.error(IO_EXCEPTION, errno.to_string()))
            }
        })
    })
}

/// The rest of a native, with what it has done so far.
pub trait Retry: FnMut(&mut Vm, &Args) -> Attempt + Clone + Send + 'static {}
impl<F: FnMut(&mut Vm, &Args) -> Attempt + Clone + Send + 'static> Retry for F {}

/// Tries until it is not blocked.
pub fn persist(vm: &mut Vm, args: &Args, retry: impl Retry) -> Attempt {
    persist_until(vm, args, None, retry, NOTHING)
}

/// As `persist`, but finishes with `late` after this long. A negative time has no end.
pub fn persist_for(vm: &mut Vm, args: &Args, millis: i64, retry: impl Retry, late: Call) -> Attempt {
    let deadline = u64::try_from(millis).ok().map(|millis| vm.now().saturating_add(millis.saturating_mul(1_000_000)));
    persist_until(vm, args, deadline, retry, late)
}

fn persist_until(vm: &mut Vm, args: &Args, deadline: Option<u64>, mut retry: impl Retry, late: Call) -> Attempt {
    match (retry(vm, args), deadline.map(|deadline| deadline.saturating_sub(vm.now()))) {
        (Err(Failure::Blocked(_)), Some(0)) => late(vm, args),
        (Err(Failure::Blocked(interests)), nanos) => {
            let args = *args;
            Err(Failure::Stop(vm.block_on(interests, nanos).then(move |vm, outcome| {
                outcome?;
                let attempt = persist_until(vm, &args, deadline, retry.clone(), late);
                conclude(vm, &args, attempt)
            })))
        }
        (attempt, _) => attempt,
    }
}

pub fn name_of(vm: &Vm, args: &Args) -> Name<'static> {
    let method = &vm.methods[args.method];
    let class = vm.classes[method.class].name.as_str();
    Name { class, method: method.name.as_str(), descriptor: method.descriptor.as_str() }
}

/// The method's name without the `0` that JDKs add to it when they wrap it in Java code.
pub fn stem(name: Name<'_>) -> &str {
    name.method.strip_suffix('0').unwrap_or(name.method)
}

pub fn void<T>(result: Result<T, impl Into<Failure>>) -> Attempt {
    result.map(|_| Slot::VOID).map_err(Into::into)
}

/// A size, a position or an id, as a Java `long`.
pub fn long(value: u64) -> Slot {
    value.cast_signed().into()
}

/// Initialises the classes that the JDK's C code looks up with `FindClass`.
pub fn find_classes(vm: &mut Vm, names: &[&str]) -> Attempt {
    void(names.iter().try_for_each(|name| vm.initialized_boot_class(name).map(drop)))
}

impl Failure {
    pub fn blocked(file: File, wanted: PollFlags) -> Failure {
        Failure::Blocked(vec![Interest(file, wanted)])
    }

    /// For the `errno` of a call that needs the file to be ready.
    pub fn of(file: File, wanted: PollFlags) -> impl Fn(Errno) -> Failure {
        move |errno| if errno == Errno::WOULD_BLOCK { Failure::blocked(file, wanted) } else { errno.into() }
    }
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Failure {
        Failure::Os(errno)
    }
}

impl From<rustix::io::Errno> for Failure {
    fn from(errno: rustix::io::Errno) -> Failure {
        Failure::Os(errno.into())
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure::Stop(stop)
    }
}
