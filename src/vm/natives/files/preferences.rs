//! `java.util.prefs`, which locks its files and reports errors as numbers.

use rustix::fs::{self, Mode, OFlags};

use super::{Args, Attempt, Call, Failure, Name, channels, descriptors, paths, stem};
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::host::{Errno, File};
use crate::vm::ids::ClassId;

pub fn find(name: Name) -> Option<Call> {
    Some(match stem(name) {
        "chmod" => |vm, args| {
            let path = paths::encode(vm, args.get(0))?;
            let changed = vm.host.on_disk(|| fs::chmod(path, Mode::from_raw_mode(args.get(1))));
            Ok(changed.err().map_or(0, |errno| errno.0).into())
        },
        "lockFile" => |vm, args| {
            let handle_and_error = match lock(vm, args) {
                Err(Failure::Os(errno)) => [0, errno.0.cast_unsigned()],
                locked => [locked?.cast_unsigned(), 0],
            };
            Ok(vm.array_of(ClassId::primitive(Kind::Int), &handle_and_error).into())
        },
        "unlockFile" => |vm, args| Ok(descriptors::close(vm, args.get(0)).map_or(libc::EBADF, |()| 0).into()),
        _ => return None,
    })
}

fn lock(vm: &mut Vm, args: &Args) -> Attempt<i32> {
    let (path, mode, is_shared): (_, u32, bool) = (paths::encode(vm, args.get(0))?, args.get(1), args.get(2));
    let (flags, kind) =
        if is_shared { (OFlags::RDONLY, libc::F_RDLCK) } else { (OFlags::WRONLY | OFlags::CREATE, libc::F_WRLCK) };
    let file = descriptors::open(vm, File::WorkingDirectory, &path, flags, mode)?;
    match channels::set_lock(vm, file, kind, 0, i64::MAX) {
        Ok(true) => Ok(descriptors::add(vm, file)),
        refused => {
            vm.host.close(file);
            refused.and(Err(Errno::WOULD_BLOCK.into()))
        }
    }
}
