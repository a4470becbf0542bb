//! A run-time image, with both of jlink's compressions.

#![no_main]

use std::sync::LazyLock;

use classwalk::classpath::JImage;
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(&*FILE, bytes).unwrap();
    let Ok(image) = JImage::open(FILE.path()) else { return };
    image.module_of("demo");
    for (module, path) in image.entries() {
        let _ = image.resource(module, &path);
    }
});
