//! `launch` against the real `java` of each JDK.

mod support;

mod launch {
    mod options;
    mod running;
    mod samples;
    mod sources;
}

use classwalk::classpath::Jdk;
use classwalk::launch::{Environment, Error, Launch, Program, Request, prepare_in};

fn try_launch(jdk: &Jdk, arguments: &[&str], environment: &Environment) -> Result<Launch, Error> {
    let program = Program::JavaArgs(support::strings(arguments));
    prepare_in(Request { java_home: Some(jdk.home.clone()), program, seed: 0 }, environment)
}
