//! A JDK's own classes, as test data.

use std::collections::BTreeMap;
use std::fs::{self, File};

use bytes::Bytes;
use classwalk::classpath::{Container, JImage, Jdk};

pub struct Library {
    /// For each class, its module or the index of its jar.
    places: BTreeMap<String, Place>,
    image: Option<JImage>,
    jars: Vec<Container>,
}

enum Place {
    Module(String),
    Jar(usize),
}

/// How many cases a seeded test tries. `CLASSWALK_TEST_SCALE` multiplies the usual number, for a deeper search.
pub fn scaled(usual: usize) -> usize {
    usual * std::env::var("CLASSWALK_TEST_SCALE").map_or(1, |scale| scale.parse().expect("a whole number"))
}

impl Library {
    pub fn of(jdk: &Jdk) -> Library {
        let folder = jdk.java_home().join("lib");
        let mut library = Library { places: BTreeMap::new(), image: None, jars: Vec::new() };
        if jdk.version > 8 {
            let image = JImage::open(&folder.join("modules")).unwrap();
            image.entries().for_each(|(module, path)| library.add(&path, Place::Module(module.to_owned())));
            library.image = Some(image);
            return library;
        }
        let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for jar in files.filter(|path| path.extension().is_some_and(|extension| extension == "jar")) {
            for path in zip::ZipArchive::new(File::open(&jar).unwrap()).unwrap().file_names() {
                library.add(&path.unwrap(), Place::Jar(library.jars.len()));
            }
            library.jars.push(Container::open(&jar).unwrap());
        }
        library
    }

    fn add(&mut self, path: &str, place: Place) {
        if let Some(name) = path.strip_suffix(".class").filter(|&name| name != "module-info") {
            self.places.insert(name.to_owned(), place);
        }
    }

    pub fn read(&self, name: &str) -> Option<Bytes> {
        let path = format!("{name}.class");
        match self.places.get(name)? {
            Place::Module(module) => self.image.as_ref()?.resource(module, &path).unwrap(),
            Place::Jar(index) => self.jars[*index].read(&path).unwrap(),
        }
    }

    /// The names of so many classes, or of all if there are no more.
    pub fn sample(&self, seed: u64, count: usize) -> Vec<&str> {
        let mut names: Vec<&str> = self.places.keys().map(String::as_str).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut names);
        names.truncate(count);
        names
    }
}
