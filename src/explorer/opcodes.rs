//! What an instruction does, in a line.

use crate::classfile::descriptor::Kind;
use crate::classfile::instruction::{Arithmetic, Condition, Instruction, InvokeKind, Operation};

/// Its effect, and what it takes from and leaves on the operand stack, with the top at the right.
pub fn explain(instruction: &Instruction) -> (String, String) {
    use Operation::*;
    const INITIALISES: &str = "initialising its class first if need be";
    let (effect, stack): (String, &str) = match instruction.operation {
        Nop => ("Do nothing".into(), "→"),
        Null => ("Push null".into(), "→ null"),
        Int(value) => (format!("Push the int {value}"), "→ value"),
        Long(value) => (format!("Push the long {value}"), "→ value"),
        Float(value) => (format!("Push the float {value:?}"), "→ value"),
        Double(value) => (format!("Push the double {value:?}"), "→ value"),
        Ldc(_) => ("Push a constant from the pool, resolving it the first time".into(), "→ value"),
        Ldc2(_) => ("Push a long or double constant from the pool".into(), "→ value"),
        Load(kind, slot) => (format!("Push the {} in local variable {slot}", noun(kind)), "→ value"),
        Store(kind, slot) => (format!("Pop {} into local variable {slot}", a(kind)), "value →"),
        ArrayLoad(kind) => (format!("Push an element of an array of {}s", element(kind)), "array, index → value"),
        ArrayStore(kind) => (format!("Set an element of an array of {}s", element(kind)), "array, index, value →"),
        Pop(1) => ("Drop the top value".into(), "value →"),
        Pop(_) => ("Drop the top two slots: two values, or one long or double".into(), "a, b →"),
        Dup { slots, under } => return duplicate(slots.into(), under.into()),
        Swap => ("Swap the top two values".into(), "a, b → b, a"),
        Binary(kind, arithmetic) => (binary(kind, arithmetic), "a, b → result"),
        Negate(kind) => (format!("Negate {}", a(kind)), "value → result"),
        Increment(slot, by) => (format!("Add {by} to the int in local variable {slot}"), "→"),
        Convert { from, to } => (format!("Convert {} to {}", a(from), a(to)), "value → result"),
        Compare { kind, unordered } => {
            let nan = if kind == Kind::Long { String::new() } else { format!(", and {unordered} if either is NaN") };
            (format!("Compare two {}s: -1 if a < b, 0 if equal, 1 if a > b{nan}", noun(kind)), "a, b → result")
        }
        If(kind, condition, to) => {
            let other = if kind == Kind::Int { "0" } else { "null" };
            (format!("Jump to {} if value {} {other}", to as i32, operator(condition)), "value →")
        }
        IfCompare(kind, condition, to) => {
            (format!("Jump to {} if a {} b, as {}s", to as i32, operator(condition), noun(kind)), "a, b →")
        }
        Goto(to) => (format!("Jump to {}", to as i32), "→"),
        Jsr(to) => (format!("Jump to the subroutine at {}, leaving the way back", to as i32), "→ address"),
        Ret(slot) => (format!("Return from a subroutine, to the address in local variable {slot}"), "→"),
        Switch(switch) if switch.low.is_some() => ("Jump by an int, which indexes a table of cases".into(), "key →"),
        Switch(_) => ("Jump by an int, which is looked for among the sorted cases".into(), "key →"),
        Return(Kind::Void) => ("Return from the method".into(), "→"),
        Return(kind) => (format!("Return {} from the method", a(kind)), "value →"),
        GetStatic(_) => (format!("Push a static field, {INITIALISES}"), "→ value"),
        PutStatic(_) => (format!("Set a static field, {INITIALISES}"), "value →"),
        GetField(_) => ("Push a field of an object".into(), "object → value"),
        PutField(_) => ("Set a field of an object".into(), "object, value →"),
        Invoke(kind, _) => {
            let effect = match kind {
                InvokeKind::Virtual => "Call the method that the object's class has for this one".into(),
                InvokeKind::Interface => "Call the method that the object's class has for this interface method".into(),
                InvokeKind::Special => {
                    "Call a constructor, a private method or a supertype's, past any override".into()
                }
                InvokeKind::Static => format!("Call a static method, {INITIALISES}"),
                InvokeKind::Dynamic => "Call what this site's bootstrap method chose when it was first reached".into(),
            };
            (
                effect,
                if kind.has_receiver() {
                    "object, arguments → result, if any"
                } else {
                    "arguments → result, if any"
                },
            )
        }
        New(_) => (format!("Allocate an object, {INITIALISES}. No constructor has run yet"), "→ object"),
        NewArray(kind) => (format!("Allocate an array of {}s", noun(kind)), "length → array"),
        NewReferenceArray(_) => {
            ("Allocate an array of this class, which is loaded but not initialised".into(), "length → array")
        }
        NewMultiArray(_, count) => (format!("Allocate {count} dimensions of an array of arrays"), "lengths → array"),
        ArrayLength => ("Push the length of an array".into(), "array → length"),
        Throw => ("Throw an exception".into(), "exception →"),
        CheckCast(_) => {
            ("Throw ClassCastException unless the object is null or of this type".into(), "object → object")
        }
        InstanceOf(_) => {
            ("Push 1 if the object is of this type, and 0 if it is not or is null".into(), "object → result")
        }
        MonitorEnter => ("Take the object's lock, waiting if another thread has it".into(), "object →"),
        MonitorExit => ("Release the object's lock once".into(), "object →"),
    };
    (effect, if stack == "→" { "unchanged" } else { stack }.to_owned())
}

fn duplicate(slots: usize, under: usize) -> (String, String) {
    let before = &["a", "b", "c", "d"][..slots + under];
    let after = [&before[under..], before].concat();
    let copied = if slots == 1 { "value" } else { "two slots (two values, or one long or double)" };
    let place = ["", ", and put the copy below the next slot", ", and put the copy below the next two slots"][under];
    (format!("Copy the top {copied}{place}"), format!("{} → {}", before.join(", "), after.join(", ")))
}

fn binary(kind: Kind, arithmetic: Arithmetic) -> String {
    use Arithmetic::*;
    let operator = ["+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"][arithmetic as usize];
    let note = match (arithmetic, kind) {
        (Div | Rem, Kind::Int | Kind::Long) => ". Throws ArithmeticException if b is 0",
        (Shl | Shr | Ushr, Kind::Int) => ". Only the low 5 bits of the int b count",
        (Shl | Shr | Ushr, _) => ". Only the low 6 bits of the int b count",
        _ => "",
    };
    format!("Push a {operator} b, as {}{note}", a(kind))
}

fn operator(condition: Condition) -> &'static str {
    ["==", "!=", "<", ">=", ">", "<="][condition as usize]
}

fn noun(kind: Kind) -> &'static str {
    if kind == Kind::Reference { "reference" } else { kind.keyword() }
}

fn element(kind: Kind) -> &'static str {
    if kind == Kind::Byte { "bytes or boolean" } else { noun(kind) }
}

fn a(kind: Kind) -> String {
    format!("{} {}", if kind == Kind::Int { "an" } else { "a" }, noun(kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(code: &[u8]) -> (String, String) {
        explain(&Instruction::decode(code, 0).unwrap())
    }

    /// As the forms for single slots in JVMS 6.5.
    #[test]
    fn copies_go_where_the_specification_puts_them() {
        let stacks = (89..=94).map(|opcode| explained(&[opcode]).1);
        let expected = "a → a, a | a, b → b, a, b | a, b, c → c, a, b, c | a, b → a, b, a, b | \
            a, b, c → b, c, a, b, c | a, b, c, d → c, d, a, b, c, d";
        assert_eq!(Vec::from_iter(stacks).join(" | "), expected);
    }

    #[test]
    fn operands_are_part_of_the_line() {
        assert_eq!(explained(&[162, 0, 9]).0, "Jump to 9 if a >= b, as ints");
        assert_eq!(explained(&[199, 0, 5]).0, "Jump to 5 if value != null");
        assert_eq!(
            explained(&[150]).0,
            "Compare two floats: -1 if a < b, 0 if equal, 1 if a > b, and 1 if either is NaN"
        );
    }
}
