//! Pairs of operations whose first goes to the second's handler by a direct jump. In code that runs only a few times,
//! as most of a start-up does, the processor foresees few of the indirect ones.
//!
//! Invariant: an operation that has one of the second handlers never gets another, unless that does the same.

use std::convert::identity;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::arithmetic::{self, Branch, Right};
use super::dispatch::{Cpu, Handler, Then};
use super::handlers::{self, next};
use super::op::{MOST_MOVES, Op};
use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::Condition;

/// By the addresses of the two handlers. One handler may have two addresses, and then a pair is only missed.
type Pairs = FxHashMap<(usize, usize), Handler>;

static PAIRS: LazyLock<Pairs> = LazyLock::new(|| {
    let mut pairs = Pairs::default();
    macro_rules! before {
        ($($second:expr;)*) => { $(add(&mut pairs, #[inline(always)] || $second);)* };
    }
    before! {
        handlers::call(false);
        handlers::call(true);
        handlers::call_virtual(false);
        handlers::call_virtual(true);
        handlers::leave(Kind::Void);
        handlers::leave(Kind::Boolean);
        handlers::leave(Kind::Reference);
        handlers::get_field(Kind::Reference, next);

        handlers::put_field(Kind::Reference, next);

        handlers::array_length();
        arithmetic::branch(Kind::Int, Condition::Eq, Right::Constant, Branch::Forward);
        arithmetic::branch(Kind::Int, Condition::Ne, Right::Constant, Branch::Forward);
    }
    pairs
});

fn add(pairs: &mut Pairs, second: impl Fn() -> Handler + Copy) {
    let then = identity(
        #[inline(always)]
        move |cpu: Cpu| cpu.next_with(second()),
    );
    pairs.extend(firsts(next).zip(firsts(then)).map(|(alone, paired)| ((alone as usize, second() as usize), paired)));
}

fn firsts(then: impl Then) -> impl Iterator<Item = Handler> {
    // An int has the handlers of a reference.
    let fields = [Kind::Reference, Kind::Boolean].into_iter().flat_map(move |kind| {
        [handlers::get_field(kind, then), handlers::put_field(kind, then), handlers::get_static(kind, then)]
    });
    (1..=MOST_MOVES).map(move |count| handlers::moves(count, then)).chain([handlers::constant(then)]).chain(fields)
}

/// Pairs an operation that has just been linked with each of its neighbours, where there is such a pair.
pub fn join(ops: &mut [Op], index: usize) {
    for first in [index - 1, index] {
        if let [first, second, ..] = &mut ops[first..]
            && let Some(&paired) = PAIRS.get(&(first.handler as usize, second.handler as usize))
        {
            first.handler = paired;
        }
    }
}
