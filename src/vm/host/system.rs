//! What the machine and the process are: the date, the environment, the user.

use std::ffi::CStr;
use std::os::unix::ffi::OsStringExt;
use std::time::SystemTime;

use super::{Console, Host};

/// Its names are such as `de_DE.UTF-8`.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Locale {
    pub messages: String,
    pub formats: String,
    pub encoding: String,
}

impl Host {
    pub(crate) fn nanos_since_1970(&mut self) -> u64 {
        self.ask(|_| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64)
    }

    pub(crate) fn environment(&mut self) -> Vec<(Vec<u8>, Vec<u8>)> {
        self.ask(|_| std::env::vars_os().map(|(name, value)| (name.into_vec(), value.into_vec())).collect())
    }

    pub(crate) fn variable(&mut self, name: &str) -> Option<String> {
        self.ask(|_| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    pub(crate) fn working_directory(&mut self) -> Option<String> {
        self.ask(|_| Some(std::env::current_dir().ok()?.to_string_lossy().into_owned()))
    }

    /// The user's name and home folder.
    pub(crate) fn user(&mut self) -> Option<(String, String)> {
        self.ask(|_| {
            let user = nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??;
            Some((user.name, user.dir.to_string_lossy().into_owned()))
        })
    }

    /// The real and effective user ids, then the group's.
    pub(crate) fn identity(&mut self) -> [u32; 4] {
        use rustix::process::{getegid, geteuid, getgid, getuid};
        self.ask(|_| [getuid().as_raw(), geteuid().as_raw(), getgid().as_raw(), getegid().as_raw()])
    }

    /// The operating system's name and release.
    pub(crate) fn operating_system(&mut self) -> (String, String) {
        self.ask(|_| {
            let system = rustix::system::uname();
            (system.sysname().to_string_lossy().into_owned(), system.release().to_string_lossy().into_owned())
        })
    }

    pub(crate) fn machine_name(&mut self) -> String {
        self.ask(|_| rustix::system::uname().nodename().to_string_lossy().into_owned())
    }

    /// One of the small files by which Linux describes itself.
    pub(crate) fn read_text(&mut self, path: &str) -> Option<String> {
        self.ask(|_| Some(String::from_utf8_lossy_owned(std::fs::read(path).ok()?)))
    }

    /// The user's locale. One that is not installed counts as `C`.
    pub(crate) fn locale(&mut self) -> Locale {
        self.ask(|_| {
            // SAFETY: the name ends in a NUL, and the text is copied before its locale is freed.
            let encoding = unsafe {
                let locale = libc::newlocale(libc::LC_ALL_MASK, c"".as_ptr(), std::ptr::null_mut());
                (!locale.is_null()).then(|| {
                    let encoding =
                        CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale)).to_string_lossy().into_owned();
                    libc::freelocale(locale);
                    encoding
                })
            };
            let name = |category| {
                let mut names =
                    ["LC_ALL", category, "LANG"].into_iter().filter_map(|variable| std::env::var(variable).ok());
                names.find(|name| !name.is_empty()).filter(|_| encoding.is_some()).unwrap_or_else(|| "C".to_owned())
            };
            Locale {
                messages: name("LC_MESSAGES"),
                formats: name("LC_CTYPE"),
                encoding: encoding.unwrap_or_else(|| "ANSI_X3.4-1968".to_owned()),
            }
        })
    }

    /// The name of the machine's time zone.
    pub(crate) fn time_zone(&mut self) -> Option<String> {
        let zone = self.variable("TZ").or_else(|| self.ask(|_| iana_time_zone::get_timezone().ok()))?;
        Some(zone.trim_start_matches(':').trim_start_matches("posix/").to_owned())
    }

    /// The offset of local time now, as the C library makes it out from `TZ`.
    pub(crate) fn seconds_east_of_greenwich(&mut self) -> i64 {
        // SAFETY: both pointers are to live values, and zeroes are a valid `tm`. Nothing changes the environment.
        self.ask(|_| unsafe {
            let mut local: libc::tm = std::mem::zeroed();
            libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut local);
            local.tm_gmtoff
        })
    }

    pub(crate) fn process_id(&mut self) -> u32 {
        self.ask(|_| std::process::id())
    }

    pub(crate) fn processors(&mut self) -> u32 {
        self.ask(|_| std::thread::available_parallelism().map_or(1, |count| count.get() as u32))
    }

    /// Whether the program's descriptor 0, 1 or 2 is a terminal.
    pub(crate) fn is_terminal(&mut self, descriptor: usize) -> bool {
        use rustix::stdio::{stderr, stdin, stdout};
        self.console == Console::Inherited
            && self.ask(|_| rustix::termios::isatty([stdin(), stdout(), stderr()][descriptor]))
    }
}
