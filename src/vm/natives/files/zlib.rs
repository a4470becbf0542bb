//! A zlib stream that can be cloned, which only zlib's C interface allows.
//!
//! Invariant: `raw` has been initialised for its direction and not ended. Its buffer pointers are followed only inside
//! `process`, which sets them first.

use std::ffi::{CStr, c_int};

use libz_rs_sys as z;
pub use libz_rs_sys::{Z_BUF_ERROR, Z_DATA_ERROR, Z_FINISH, Z_NEED_DICT, Z_OK, Z_STREAM_END, Z_SYNC_FLUSH};

const WINDOW_BITS: c_int = 15;
const MEMORY_LEVEL: c_int = 8;
const SIZE: c_int = size_of::<z::z_stream>() as c_int;

pub struct Stream {
    raw: Box<z::z_stream>,
    inflates: bool,
}

// SAFETY: the stream owns all that it points to.
unsafe impl Send for Stream {}
// SAFETY: what takes `&self` only reads.
unsafe impl Sync for Stream {}

#[derive(Clone, Copy)]
pub enum Action {
    /// Inflates or deflates, with this flush mode.
    Run(c_int),
    /// Changes a deflater's settings, after deflating what it holds with the old ones.
    Configure { level: c_int, strategy: c_int },
}

pub struct Progress {
    pub code: c_int,
    pub consumed: usize,
    pub output: Vec<u8>,
}

impl Stream {
    pub fn inflater(is_raw: bool) -> Option<Stream> {
        let mut raw = blank();
        // SAFETY: the stream is blank, and the version and size are the library's own.
        let code = unsafe { z::inflateInit2_(&raw mut *raw, window_bits(is_raw), z::zlibVersion(), SIZE) };
        (code == Z_OK).then(|| Stream { raw, inflates: true })
    }

    /// `None` if there is no such level or strategy.
    pub fn deflater(level: c_int, strategy: c_int, is_raw: bool) -> Option<Stream> {
        let (mut raw, bits) = (blank(), window_bits(is_raw));
        // SAFETY: as for an inflater.
        let code = unsafe {
            z::deflateInit2_(&raw mut *raw, level, z::Z_DEFLATED, bits, MEMORY_LEVEL, strategy, z::zlibVersion(), SIZE)
        };
        (code == Z_OK).then(|| Stream { raw, inflates: false })
    }

    /// The output has a buffer of its own because the library scribbles past what it produces, where Java must not.
    pub fn process(&mut self, action: Action, input: &[u8], room: u32) -> Progress {
        let mut output = Vec::with_capacity(room as usize);
        let (raw, offered) = (&mut *self.raw, input.len().try_into().unwrap_or(u32::MAX));
        let first_message = raw.msg;
        (raw.next_in, raw.avail_in) = (input.as_ptr(), offered);
        (raw.next_out, raw.avail_out) = (output.as_mut_ptr(), room);
        // SAFETY: the invariant holds, and both buffers are as long as stated. The library has written what it counts.
        let code = unsafe {
            let code = match action {
                _ if self.inflates => z::inflate(raw, Z_SYNC_FLUSH),
                Action::Run(flush) => z::deflate(raw, flush),
                Action::Configure { level, strategy } => z::deflateParams(raw, level, strategy),
            };
            output.set_len((room - raw.avail_out) as usize);
            code
        };
        // The library answers a second try on bad data with a message of its own. The JDK's zlib repeats the first.
        if code == Z_DATA_ERROR && !first_message.is_null() {
            raw.msg = first_message;
        }
        let consumed = (offered - raw.avail_in) as usize;
        (raw.avail_in, raw.avail_out) = (0, 0);
        Progress { code, consumed, output }
    }

    /// False if the stream cannot take this dictionary now.
    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> bool {
        let set = if self.inflates { z::inflateSetDictionary } else { z::deflateSetDictionary };
        // SAFETY: the invariant holds, and the dictionary is at least as long as stated.
        unsafe { set(&raw mut *self.raw, dictionary.as_ptr(), dictionary.len() as u32) == Z_OK }
    }

    pub fn reset(&mut self) {
        let reset = if self.inflates { z::inflateReset } else { z::deflateReset };
        // SAFETY: the invariant.
        unsafe { reset(&raw mut *self.raw) };
    }

    pub fn adler(&self) -> u32 {
        self.raw.adler as u32
    }

    pub fn message(&self) -> Option<String> {
        // SAFETY: the library's messages are static C strings.
        (!self.raw.msg.is_null()).then(|| unsafe { CStr::from_ptr(self.raw.msg) }.to_string_lossy().into_owned())
    }
}

impl Clone for Stream {
    fn clone(&self) -> Stream {
        let (mut raw, mut source) = (blank(), *self.raw);
        // SAFETY: the invariant holds for `source`, whose state is only read. The copy gets a state of its own.
        let code = unsafe {
            if self.inflates {
                z::inflateCopy(&raw mut *raw, &source)
            } else {
                z::deflateCopy(&raw mut *raw, &mut source)
            }
        };
        assert_eq!(code, Z_OK, "there is memory for a copy of a zlib stream");
        Stream { raw, inflates: self.inflates }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let end = if self.inflates { z::inflateEnd } else { z::deflateEnd };
        // SAFETY: the invariant, and the stream is not used again.
        unsafe { end(&raw mut *self.raw) };
    }
}

/// `inflateCopy` refuses a stream that has never had an output buffer, so it gets an empty one.
fn blank() -> Box<z::z_stream> {
    Box::new(z::z_stream { next_out: std::ptr::dangling_mut(), ..z::z_stream::default() })
}

fn window_bits(is_raw: bool) -> c_int {
    if is_raw { -WINDOW_BITS } else { WINDOW_BITS }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Feeds the input in small steps, each to a clone of the stream that took the last.
    fn through_clones(mut stream: Stream, mut input: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
        let mut output = Vec::new();
        loop {
            stream = stream.clone();
            let part = &input[..random.usize(..=5000).min(input.len())];
            let flush = if part.len() == input.len() { Z_FINISH } else { z::Z_NO_FLUSH };
            let progress = stream.process(Action::Run(flush), part, random.u32(..5000));
            input = &input[progress.consumed..];
            output.extend(progress.output);
            match progress.code {
                Z_STREAM_END => return output,
                code => assert!(matches!(code, Z_OK | Z_BUF_ERROR), "{code}: {:?}", stream.message()),
            }
        }
    }

    #[test]
    fn a_clone_goes_on_where_its_original_stopped() {
        let mut random = fastrand::Rng::with_seed(1);
        for level in 0..=9 {
            let text: Vec<u8> = (0..random.usize(..150_000)).map(|_| random.u8(b'a'..b'e')).collect();
            let is_raw = random.bool();
            let packed = through_clones(Stream::deflater(level, 0, is_raw).unwrap(), &text, &mut random);
            assert!(through_clones(Stream::inflater(is_raw).unwrap(), &packed, &mut random) == text, "level {level}");
        }
    }
}
