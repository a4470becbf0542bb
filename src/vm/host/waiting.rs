//! Waiting for whatever comes from outside: a descriptor that is ready, a signal, or the end of a time.

use std::io::Write;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::FileType;
use serde::{Deserialize, Serialize};

use super::{Console, Errno, File, Host, Os, os_error};

/// A file, and what it should be ready for. Its end and its errors always count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Interest(pub File, pub PollFlags);

/// How a wait ended.
#[derive(Serialize, Deserialize)]
pub(crate) struct News {
    /// How long it took.
    pub nanos: u64,
    /// Indices of interests.
    pub ready: Vec<usize>,
    pub signals: Vec<i32>,
}

impl Host {
    /// What each file is ready for now.
    pub(crate) fn poll(&mut self, interests: &[Interest]) -> Vec<PollFlags> {
        let console = self.console;
        let bits: Vec<u16> =
            self.ask(|os| os.poll(interests, console, Duration::ZERO).iter().map(PollFlags::bits).collect());
        bits.into_iter().map(PollFlags::from_bits_retain).collect()
    }

    /// Waits for news, or for `nanos`. Gives `None` if `patience` ran out first: the next call then goes on with the
    /// same wait.
    pub(crate) fn wait(&mut self, interests: &[Interest], nanos: Option<u64>, patience: Duration) -> Option<News> {
        let (console, limit) = (self.console, nanos.unwrap_or(u64::MAX));
        let interests_of_all = Vec::from_iter(interests.iter().copied().chain(self.relay_interests()));
        let news = self.ask_patiently(|os| {
            let is_ready = |events: &PollFlags| !events.is_empty();
            let signals = os.signals.take();
            // What is ready at once takes no time, so a program that talks to itself runs the same way each time.
            let mut events = os.poll(&interests_of_all, console, Duration::ZERO);
            if signals.is_empty() && !events.iter().any(is_ready) && os.waited < limit {
                let start = Instant::now();
                events = os.poll(&interests_of_all, console, Duration::from_nanos(limit - os.waited).min(patience));
                os.waited += start.elapsed().as_nanos() as u64;
            }
            (!signals.is_empty() || events.iter().any(is_ready) || os.waited >= limit).then(|| News {
                nanos: std::mem::take(&mut os.waited).min(limit),
                ready: (0..interests.len()).filter(|&index| is_ready(&events[index])).collect(),
                signals,
            })
        })?;
        self.relay_output();
        Some(news)
    }

    /// For a call that has no form that does not block. Its answer goes into a pipe, which then reports its end.
    pub(crate) fn in_background<T: Serialize>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<File, Errno> {
        // An answer that comes this soon leaves no mark on the schedule.
        const GRACE: Timespec = Timespec { tv_sec: 0, tv_nsec: 40_000_000 };
        let [answer] = self.create(FileType::Fifo, || {
            let (reader, mut writer) = std::io::pipe().map_err(os_error)?;
            let answer = move || writer.write_all(&postcard::to_vec(&work()).expect("an answer is plain data"));
            std::thread::Builder::new().spawn(answer).map_err(os_error)?;
            rustix::io::retry_on_intr(|| {
                rustix::event::poll(&mut [PollFd::new(&reader, PollFlags::empty())], Some(&GRACE))
            })?;
            Ok([reader.into()])
        })?;
        Ok(answer)
    }
}

impl Os {
    fn poll(&mut self, interests: &[Interest], console: Console, timeout: Duration) -> Vec<PollFlags> {
        let mut events = vec![PollFlags::empty(); interests.len()];
        let (mut places, mut polled) = (Vec::new(), Vec::new());
        for (place, &Interest(file, wanted)) in interests.iter().enumerate() {
            if (file, console) == (File::Input, Console::Captured) {
                events[place].set(PollFlags::IN, self.input.is_typed());
            } else if let Ok(descriptor) = self.files.descriptor(file, console) {
                places.push(place);
                polled.push(PollFd::from_borrowed_fd(descriptor, wanted));
            } else {
                events[place] = PollFlags::NVAL;
            }
        }
        let timeout = if events.iter().all(PollFlags::is_empty) { timeout } else { Duration::ZERO };
        if !(polled.is_empty() && timeout.is_zero())
            && rustix::event::poll(&mut polled, Timespec::try_from(timeout).ok().as_ref()).is_ok()
        {
            places.into_iter().zip(polled).for_each(|(place, polled)| events[place] = polled.revents());
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_millis(1);

    #[test]
    fn a_clone_hears_the_same_news_however_often_patience_ran_out() {
        let mut first = Host::new(Console::Captured);
        let [reader, writer] = first.pipe().unwrap();
        let interests = [Interest(File::Input, PollFlags::IN), Interest(reader, PollFlags::IN)];
        let mut second = first.clone();
        for _ in 0..3 {
            assert!(first.wait(&interests, None, PATIENCE).is_none());
        }
        first.send_signal(15);
        let signalled = first.wait(&interests, None, PATIENCE).unwrap();
        assert_eq!((&signalled.ready[..], &signalled.signals[..]), (&[][..], &[15][..]));
        first.write(writer, b"x", None).unwrap();
        assert_eq!(first.wait(&interests, None, PATIENCE).unwrap().ready, [1]);
        first.read(reader, &mut [0], None).unwrap();

        let replayed = second.wait(&interests, None, PATIENCE).unwrap();
        assert_eq!((replayed.nanos, replayed.signals), (signalled.nanos, signalled.signals));
        second.write(writer, b"x", None).unwrap();
        assert_eq!(second.wait(&interests, None, PATIENCE).unwrap().ready, [1]);
        second.read(reader, &mut [0], None).unwrap();
        // The journal ends here, and the pipe was written only once.
        assert!(second.wait(&interests, None, PATIENCE).is_none());
        second.type_input(b"y");
        assert_eq!(second.wait(&interests, None, PATIENCE).unwrap().ready, [0]);
    }
}
