//! The findings, and each one's evidence. Every row leads to the cause.

use crate::debugger::findings::cause_of;
use crate::debugger::{Link, Row, Session, Tone};
use crate::findings::{Finding, Severity};

impl Session {
    /// One row each.
    pub fn finding_rows(&self) -> Vec<Row> {
        let numbered = self
            .findings()
            .iter()
            .zip(1..)
            .map(|(finding, number)| Row::of(Tone::Faint, format!("{number:>2} ")).then(heading(finding)));
        let remark = if self.latest().end().is_some() {
            "The run had no class-loading fault."
        } else {
            "There are no findings so far."
        };
        if self.findings().is_empty() { vec![Row::of(Tone::Faint, remark)] } else { numbered.collect() }
    }

    pub fn evidence(&self, index: usize) -> Vec<Row> {
        let Some(finding) = self.findings().get(index) else { return Vec::new() };
        let mut rows =
            vec![heading(finding), Row::of(Tone::Done, "Fix: ").and(Tone::Plain, &finding.fix), Row::default()];
        for evidence in &finding.evidence {
            rows.push(Row::of(Tone::Plain, format!("- {}", evidence.text)));
            rows.extend(evidence.details.iter().map(|detail| Row::of(Tone::Faint, format!("    {detail}"))));
        }
        rows.into_iter().map(|row| row.to(Link::Event(cause_of(finding).into()))).collect()
    }
}

pub fn tone(severity: Severity) -> Tone {
    [Tone::Faint, Tone::Busy, Tone::Failed][severity as usize]
}

pub(super) fn heading(finding: &Finding) -> Row {
    Row::of(tone(finding.severity), format!("{}[{}]", finding.severity, finding.kind))
        .and(Tone::Plain, format!(": {}", finding.summary))
        .to(Link::Event(cause_of(finding).into()))
}
