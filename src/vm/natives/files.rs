use super::{Name, Native};

#[derive(Default, Clone)]
pub struct State;

pub fn find(_name: Name) -> Option<Native> {
    None
}
