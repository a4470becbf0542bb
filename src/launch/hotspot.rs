//! Asks the JDK's own `java` whether it takes some options.
//!
//! HotSpot has about a thousand flags, which differ by release, vendor and platform. Asking gives the exact verdict
//! and message for each of them. No program is run.

use super::error::{printable, transcript};
use super::{Error, tool_command};
use crate::classpath::Jdk;

/// Sizes in these ranges are accepted on every platform.
const SAFE_HEAP: std::ops::RangeFrom<u64> = 16 << 20..;
const SAFE_STACK: std::ops::RangeInclusive<u64> = 512 << 10..=1 << 30;

/// The warnings about these options. `-Xinternalversion` ends HotSpot as soon as it has parsed those before it.
pub fn check_options(jdk: &Jdk, options: &[String]) -> Result<Vec<String>, Error> {
    ask(jdk, options, "-Xinternalversion")
}

/// Whether a size is too small shows only when a VM starts.
pub fn check_sizes(jdk: &Jdk, initial: Option<u64>, max: Option<u64>, stack: Option<u64>) -> Result<(), Error> {
    let initial = initial.filter(|&initial| max.is_some_and(|max| initial > max));
    let max = max.filter(|max| initial.is_some() || !SAFE_HEAP.contains(max));
    let stack = stack.filter(|stack| !SAFE_STACK.contains(stack));
    let sizes = [("-Xms", initial), ("-Xmx", max), ("-Xss", stack)];
    let options: Vec<_> = sizes.into_iter().filter_map(|(name, size)| Some(format!("{name}{}", size?))).collect();
    ask(jdk, &options, "-version").map(drop)
}

fn ask(jdk: &Jdk, options: &[String], query: &str) -> Result<Vec<String>, Error> {
    if options.is_empty() {
        return Ok(Vec::new());
    }
    match tool_command(jdk, "java").args(options).arg(query).output() {
        Ok(output) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stderr).lines().map(str::to_owned).collect())
        }
        Ok(output) if output.stdout.is_empty() => Err(Error::refused(transcript(&output))),
        Ok(output) => {
            let [stdout, stderr] =
                [output.stdout, output.stderr].map(|bytes| printable(&String::from_utf8_lossy(&bytes)));
            Err(Error::RefusedAloud { stdout, stderr })
        }
        // An image from `jlink --strip-native-commands` has no launcher.
        Err(cause) => Ok(vec![format!("Not checked, as java cannot be run ({cause}): {}", options.join(" "))]),
    }
}
