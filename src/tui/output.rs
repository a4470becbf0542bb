//! The program's output, wrapped for its pane.

use crate::debugger::{Listing, Row, Session};

#[derive(Default)]
pub struct Output {
    rows: Vec<Row>,
    /// The extent of the output and the width that they were made for.
    made_for: ((u64, usize), usize),
}

impl Output {
    pub fn listing(&mut self, session: &Session, width: usize) -> Listing<'_> {
        let (transcript, vm) = (session.transcript(), &session.vm);
        let wanted = (transcript.extent(vm), width);
        if std::mem::replace(&mut self.made_for, wanted) != wanted {
            self.rows = transcript.lines(vm).iter().flat_map(|line| line.wrapped(width)).collect();
        }
        Listing::new(self.rows.len(), |index| self.rows[index].clone())
    }
}
