//! `Inflater`, `Deflater` and the checksums.

use std::sync::Arc;

use zlib_rs::adler32::adler32;
use zlib_rs::crc32::crc32;

use super::descriptors::Buffer;
use super::zlib::{Action, Stream, Z_BUF_ERROR, Z_DATA_ERROR, Z_FINISH, Z_NEED_DICT, Z_OK, Z_STREAM_END, Z_SYNC_FLUSH};
use super::{Args, Attempt, Call, Name, long, name_of, stem, void};
use crate::vm::Vm;
use crate::vm::value::Slot;

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

/// What one call of the library did.
#[derive(Clone, Copy)]
struct Step {
    code: i32,
    consumed: u32,
    produced: u32,
}

pub fn find(name: Name) -> Option<Call> {
    Some(match (name.class.strip_prefix("java/util/zip/")?, stem(name)) {
        ("Inflater", "init") => |vm, args| add(vm, Stream::inflater(args.get(0))),
        ("Deflater", "init") => |vm, args| add(vm, Stream::deflater(args.get(0), args.get(1), args.get(2))),
        ("Inflater", "inflateBytes") => inflate_from_fields,
        ("Deflater", "deflateBytes") => deflate_from_fields,
        ("Inflater", "inflateBytesBytes" | "inflateBytesBuffer" | "inflateBufferBytes" | "inflateBufferBuffer") => {
            inflate
        }
        ("Deflater", "deflateBytesBytes" | "deflateBytesBuffer" | "deflateBufferBytes" | "deflateBufferBuffer") => {
            deflate
        }
        ("Inflater" | "Deflater", "setDictionary") => |vm, args| set_dictionary(vm, args, array(vm, args, 1)?),
        ("Inflater" | "Deflater", "setDictionaryBuffer") => |vm, args| set_dictionary(vm, args, direct(args, 1)),
        ("Inflater" | "Deflater", "getAdler") => |vm, args| Ok(stream(vm, args)?.adler().into()),
        ("Inflater" | "Deflater", "reset") => |vm, args| void(stream(vm, args).map(Stream::reset)),
        ("Inflater" | "Deflater", "end") => |vm, args| void(vm.natives.files.streams.remove(args.get(0))),
        ("CRC32", "update" | "updateBytes" | "updateByteBuffer") => |vm, args| checksum(vm, args, crc32),
        ("Adler32", "update" | "updateBytes" | "updateByteBuffer") => |vm, args| checksum(vm, args, adler32),
        _ => return None,
    })
}

fn add(vm: &mut Vm, stream: Option<Stream>) -> Attempt {
    let stream = stream.ok_or_else(|| vm.raise(ILLEGAL_ARGUMENT, None))?;
    Ok(vm.natives.files.streams.add(stream.into()))
}

fn stream<'a>(vm: &'a mut Vm, args: &Args) -> Attempt<&'a mut Stream> {
    vm.natives.files.streams.get(args.get(0)).map(Arc::make_mut)
}

/// From three arguments: a `byte[]`, an offset and a length.
fn array(vm: &Vm, args: &Args, first: usize) -> Attempt<Buffer> {
    Buffer::in_array(vm, args.get(first), args.get(first + 1), args.get(first + 2))
}

/// From two arguments: an address and a length.
fn direct(args: &Args, first: usize) -> Buffer {
    Buffer::new(args.get::<i64>(first), args.get(first + 1))
}

/// The input and the output of a native such as `inflateBufferBytes`, whose name tells how each is passed.
fn buffers(vm: &Vm, args: &Args) -> Attempt<(Buffer, Buffer)> {
    let method = name_of(vm, args).method;
    let (input, next) = if method.contains("flateBytes") { (array(vm, args, 1)?, 4) } else { (direct(args, 1), 3) };
    Ok((input, if method.ends_with("Bytes") { array(vm, args, next)? } else { direct(args, next) }))
}

/// Lends the stream of the first argument, and the bytes of `input`.
fn with_input<T>(vm: &mut Vm, args: &Args, input: Buffer, work: impl FnOnce(&mut Stream, &[u8]) -> T) -> Attempt<T> {
    let mut streams = std::mem::take(&mut vm.natives.files.streams);
    let result = streams
        .get(args.get(0))
        .map(Arc::make_mut)
        .and_then(|stream| Ok(work(stream, vm.memory(input.address, input.length)?)));
    vm.natives.files.streams = streams;
    result
}

fn set_dictionary(vm: &mut Vm, args: &Args, dictionary: Buffer) -> Attempt {
    if with_input(vm, args, dictionary, Stream::set_dictionary)? {
        return Ok(Slot::VOID);
    }
    Err(with_message(vm, args, ILLEGAL_ARGUMENT)?)
}

/// An exception with the stream's last message.
fn with_message(vm: &mut Vm, args: &Args, class: &'static str) -> Attempt<super::Failure> {
    let message = stream(vm, args)?.message();
    Ok(vm.raise(class, message).into())
}

fn step(vm: &mut Vm, args: &Args, action: Action, (input, output): (Buffer, Buffer)) -> Attempt<Step> {
    let progress = with_input(vm, args, input, |stream, input| stream.process(action, input, output.length as u32))?;
    vm.memory_mut(output.address, progress.output.len())?.copy_from_slice(&progress.output);
    let step = Step { code: progress.code, consumed: progress.consumed as u32, produced: progress.output.len() as u32 };
    match step.code {
        Z_OK | Z_STREAM_END | Z_NEED_DICT | Z_BUF_ERROR => Ok(step),
        Z_DATA_ERROR => {
            vm.set(args.this, "inputConsumed", step.consumed);
            vm.set(args.this, "outputConsumed", step.produced);
            Err(with_message(vm, args, "java/util/zip/DataFormatException")?)
        }
        _ => Err(with_message(vm, args, "java/lang/InternalError")?),
    }
}

impl Step {
    /// As JDK 11 and later want it. The top bit means something else to each class.
    fn packed(self, top_bit: bool) -> Slot {
        let is_finished = u64::from(self.code == Z_STREAM_END);
        long(u64::from(self.consumed) | u64::from(self.produced) << 31 | is_finished << 62 | u64::from(top_bit) << 63)
    }
}

fn inflate(vm: &mut Vm, args: &Args) -> Attempt {
    let step = step(vm, args, Action::Run(Z_SYNC_FLUSH), buffers(vm, args)?)?;
    Ok(step.packed(step.code == Z_NEED_DICT))
}

fn deflate(vm: &mut Vm, args: &Args) -> Attempt {
    let (flush, settings): (i32, i32) = (args.counted_back(1), args.counted_back(0));
    let configures = settings & 1 != 0;
    let action = if configures {
        Action::Configure { level: settings >> 3, strategy: settings >> 1 & 3 }
    } else {
        Action::Run(flush)
    };
    let step = step(vm, args, action, buffers(vm, args)?)?;
    Ok(step.packed(configures && step.code != Z_OK))
}

/// JDK 8 keeps the input and the stream's state in fields.
fn step_from_fields(vm: &mut Vm, args: &Args, action: Action) -> Attempt<Step> {
    let (offset, length): (i32, i32) = (vm.get(args.this, "off"), vm.get(args.this, "len"));
    let input = Buffer::in_array(vm, vm.get(args.this, "buf"), offset, length)?;
    let step = step(vm, args, action, (input, array(vm, args, 1)?))?;
    vm.set(args.this, "off", offset + step.consumed as i32);
    vm.set(args.this, "len", length - step.consumed as i32);
    match step.code {
        Z_STREAM_END => vm.set(args.this, "finished", true),
        Z_NEED_DICT => vm.set(args.this, "needDict", true),
        _ => {}
    }
    Ok(step)
}

fn inflate_from_fields(vm: &mut Vm, args: &Args) -> Attempt {
    Ok(step_from_fields(vm, args, Action::Run(Z_SYNC_FLUSH))?.produced.into())
}

fn deflate_from_fields(vm: &mut Vm, args: &Args) -> Attempt {
    let action = if vm.get(args.this, "setParams") {
        Action::Configure { level: vm.get(args.this, "level"), strategy: vm.get(args.this, "strategy") }
    } else {
        Action::Run(if vm.get(args.this, "finish") { Z_FINISH } else { args.get(4) })
    };
    let step = step_from_fields(vm, args, action)?;
    if step.code == Z_OK {
        vm.set(args.this, "setParams", false);
    }
    Ok(step.produced.into())
}

/// The first argument is the checksum so far. One byte follows, or an array or an address with an offset and a length.
fn checksum(vm: &mut Vm, args: &Args, update: fn(u32, &[u8]) -> u32) -> Attempt {
    let buffer = match name_of(vm, args).descriptor {
        "(II)I" => return Ok(update(args.get(0), &[args.get::<i32>(1) as u8]).into()),
        "(I[BII)I" => array(vm, args, 1)?,
        _ => Buffer::new(args.get::<i64>(1).wrapping_add(args.get::<i32>(2).into()), args.get(3)),
    };
    Ok(update(args.get(0), vm.memory(buffer.address, buffer.length)?).into())
}
