//! The natives of files and archives: `java.io`, `sun.nio.fs`, `sun.nio.ch` and `java.util.zip`.
//!
//! Every system call is made inside a closure that the host is given, so a replay repeats none.

mod attributes;
mod channels;
mod compression;
mod descriptors;
mod file_system;
mod listings;
mod maps;
mod paths;
mod streams;
mod unix_calls;
mod zip_directory;
mod zip_file;
mod zlib;

use slab::Slab;

use super::{Args, Name, Native};
use crate::vm::Vm;
use crate::vm::host::{Errno, File};
use crate::vm::procedure::{Flow, Stop};
use crate::vm::value::Slot;

#[derive(Default, Clone)]
pub struct State {
    /// The descriptors after the three standard ones.
    descriptors: Slab<File>,
    /// Of file names. The host is asked once.
    encoding: Option<paths::Encoding>,
    listings: Handles<listings::Listing>,
    maps: maps::Maps,
    streams: Handles<zlib::Stream>,
    zip_files: Handles<zip_file::ZipFile>,
}

/// A native whose system calls may fail.
type Call = fn(&mut Vm, &Args) -> Attempt;

type Attempt<T = Slot> = Result<T, Failure>;

enum Failure {
    /// Becomes the exception that the native's package reports an `errno` with.
    Os(Errno),
    Stop(Stop),
}

/// For a native that has nothing to do in this VM. Its result, if it has one, is zero or false.
const NOTHING: Call = |_, _| Ok(Slot::VOID);

const IO_EXCEPTION: &str = "java/io/IOException";

pub fn find(name: Name) -> Option<Native> {
    find_call(name).map(|_| run as Native)
}

fn find_call(name: Name) -> Option<Call> {
    match name.class.rsplit_once('/')? {
        ("java/io", "UnixFileSystem") => file_system::find(name),
        ("java/io", _) => streams::find(name),
        ("java/util/zip", "ZipFile") | ("java/util/jar", "JarFile") => zip_file::find(name),
        ("java/util/zip", _) => compression::find(name),
        ("sun/nio/fs", _) => attributes::find(name).or_else(|| unix_calls::find(name)).or_else(|| listings::find(name)),
        ("sun/nio/ch" | "java/net", _) => channels::find(name).or_else(|| maps::find(name)),
        ("java/nio" | "jdk/internal/jimage", _) => maps::find(name),
        _ => None,
    }
}

fn run(vm: &mut Vm, args: &Args) -> Flow {
    let name = name_of(vm, args);
    find_call(name).expect("`find` has found it")(vm, args).or_else(|failure| {
        Err(match failure {
            Failure::Stop(stop) => stop,
            // The system call has had no effect, so it may be made again once the exception's class is ready.
            Failure::Os(Errno(number)) if name.class.starts_with("sun/nio/fs/") => {
                vm.throw_new("sun/nio/fs/UnixException", "(I)V", &[number.into()])?
            }
            Failure::Os(errno) => vm.error(IO_EXCEPTION, errno.to_string()),
        })
    })
}

fn name_of(vm: &Vm, args: &Args) -> Name<'static> {
    let method = &vm.methods[args.method];
    let class = vm.classes[method.class].name.as_str();
    Name { class, method: method.name.as_str(), descriptor: method.descriptor.as_str() }
}

/// The method's name without the `0` that JDKs add to it when they wrap it in Java code.
fn stem(name: Name<'_>) -> &str {
    name.method.strip_suffix('0').unwrap_or(name.method)
}

fn void<T>(result: Result<T, impl Into<Failure>>) -> Attempt {
    result.map(|_| Slot::VOID).map_err(Into::into)
}

/// A size, a position or an id, as a Java `long`.
fn long(value: u64) -> Slot {
    value.cast_signed().into()
}

/// Initialises the classes that the JDK's C code looks up with `FindClass`.
fn find_classes(vm: &mut Vm, names: &[&str]) -> Attempt {
    void(names.iter().try_for_each(|name| vm.initialized_boot_class(name).map(drop)))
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

/// What C code would keep behind pointers. Java holds a handle instead, which is never zero.
#[derive(Clone)]
struct Handles<T>(Slab<T>);

impl<T> Default for Handles<T> {
    fn default() -> Handles<T> {
        Handles(Slab::new())
    }
}

impl<T> Handles<T> {
    fn add(&mut self, value: T) -> Slot {
        long(self.0.insert(value) as u64 + 1)
    }

    fn get(&mut self, handle: i64) -> Attempt<&mut T> {
        Ok(self.0.get_mut((handle as usize).wrapping_sub(1)).ok_or(rustix::io::Errno::BADF)?)
    }

    fn remove(&mut self, handle: i64) -> Attempt<T> {
        Ok(self.0.try_remove((handle as usize).wrapping_sub(1)).ok_or(rustix::io::Errno::BADF)?)
    }
}
