//! `StrictMath` is specified as fdlibm 5.3, to the last bit. The `libm` crate descends from that library, but has
//! reordered the arithmetic of these functions. They follow fdlibm's published methods, and leave it the special cases.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LOG10_E};

/// Constants in two parts, the first of which has so few bits that small multiples of it are exact.
const LN_2: [f64; 2] = from_bits([0x3FE6_2E42_FEE0_0000, 0x3DEA_39EF_3579_3C76]);
const LOG10_2: [f64; 2] = from_bits([0x3FD3_4413_509F_6000, 0x3D59_FEF3_11F1_2B36]);
/// The same for π/2, then for its second part, and for that one's.
const HALF_PI: [[f64; 2]; 3] = [
    from_bits([0x3FF9_21FB_5440_0000, 0x3DD0_B461_1A62_6331]),
    from_bits([0x3DD0_B461_1A60_0000, 0x3BA3_198A_2E03_7073]),
    from_bits([0x3BA3_198A_2E00_0000, 0x397B_839A_2520_49C1]),
];

const LOG_SERIES: [f64; 7] = from_bits([
    0x3FE5_5555_5555_5593,
    0x3FD9_9999_9997_FA04,
    0x3FD2_4924_9422_9359,
    0x3FCC_71C5_1D8E_78AF,
    0x3FC7_4664_96CB_03DE,
    0x3FC3_9A09_D078_C69F,
    0x3FC2_F112_DF3E_5244,
]);
const SINE_SERIES: [f64; 6] = from_bits([
    0xBFC5_5555_5555_5549,
    0x3F81_1111_1110_F8A6,
    0xBF2A_01A0_19C1_61D5,
    0x3EC7_1DE3_57B1_FE7D,
    0xBE5A_E5E6_8A2B_9CEB,
    0x3DE5_D93A_5ACF_D57C,
]);
const COSINE_SERIES: [f64; 6] = from_bits([
    0x3FA5_5555_5555_554C,
    0xBF56_C16C_16C1_5177,
    0x3EFA_01A0_19CB_1590,
    0xBE92_7E4F_809C_52AD,
    0x3E21_EE9E_BDB4_B1C4,
    0xBDA8_FAE9_BE88_38D4,
]);

const fn from_bits<const N: usize>(bits: [u64; N]) -> [f64; N] {
    let (mut numbers, mut index) = ([0.0; N], 0);
    while index < N {
        numbers[index] = f64::from_bits(bits[index]);
        index += 1;
    }
    numbers
}

/// fdlibm draws its lines by the upper 32 bits of a magnitude.
fn upper(x: f64) -> i32 {
    (x.abs().to_bits() >> 32) as i32
}

fn from_upper(bits: i32) -> f64 {
    f64::from_bits((bits as u64) << 32)
}

fn polynomial<'a>(coefficients: impl DoubleEndedIterator<Item = &'a f64>, x: f64) -> f64 {
    coefficients.copied().rev().reduce(|sum, coefficient| coefficient + x * sum).unwrap_or_default()
}

/// A power of two and a factor from 1 to 2, which is halved if its upper fraction bits reach `limit`; and those bits.
fn split(x: f64, limit: i32) -> (f64, f64, i32) {
    let (half, exponent) = libm::frexp(x);
    let bits = upper(half) & 0xF_FFFF;
    if bits >= limit { (exponent.into(), half, bits) } else { ((exponent - 1).into(), 2.0 * half, bits) }
}

pub fn log(x: f64) -> f64 {
    if !(x > 0.0 && x.is_finite()) || x == 1.0 {
        return libm::log(x);
    }
    let (k, factor, bits) = split(x, 0x6_A09C);
    let (f, low) = (factor - 1.0, k * LN_2[1]);
    let (s, half_square) = (f / (2.0 + f), 0.5 * f * f);
    let (z, w) = (s * s, (s * s) * (s * s));
    let series = z * polynomial(LOG_SERIES.iter().step_by(2), w) + w * polynomial(LOG_SERIES[1..].iter().step_by(2), w);
    let excess = match bits {
        0 | 0xF_FFFE.. => f * f * (0.5 - (1.0 / 3.0) * f) - low,
        0x6_147A..=0x6_B851 => half_square - (s * (half_square + series) + low),
        _ => s * (f - series) - low,
    };
    k * LN_2[0] - (excess - f)
}

pub fn log10(x: f64) -> f64 {
    if !(x > 0.0 && x.is_finite()) {
        return libm::log10(x);
    }
    let (k, factor, _) = split(x, if x < 1.0 { 0 } else { i32::MAX });
    (k * LOG10_2[1] + LOG10_E * log(factor)) + k * LOG10_2[0]
}

pub fn log1p(x: f64) -> f64 {
    if upper(x) < 0x3C90_0000 || !(x > -1.0 && x.is_finite()) {
        return libm::log1p(x);
    } else if upper(x) < 0x3E20_0000 {
        return x - x * x * 0.5;
    }
    let (mut k, mut f, mut lost, mut is_tiny) = (0.0, x, 0.0, false);
    if upper(x) >= if x > 0.0 { 0x3FDA_827A } else { 0x3FD2_BEC4 } {
        let sum = if upper(x) < 0x4340_0000 { 1.0 + x } else { x };
        let (power, factor, bits) = split(sum, 0x6_A09E);
        lost = if upper(x) >= 0x4340_0000 {
            0.0
        } else if sum >= 2.0 {
            1.0 - (sum - x)
        } else {
            x - (sum - 1.0)
        } / sum;
        (k, f, is_tiny) = (power, factor - 1.0, matches!(bits, 0 | 0xF_FFFD..));
    }
    let (s, half_square) = (f / (2.0 + f), 0.5 * f * f);
    let low = if k == 0.0 { 0.0 } else { k * LN_2[1] + lost };
    let excess = match is_tiny {
        true => half_square * (1.0 - (2.0 / 3.0) * f) - low,
        false => half_square - (s * (half_square + (s * s) * polynomial(LOG_SERIES.iter(), s * s)) + low),
    };
    k * LN_2[0] - (excess - f)
}

pub fn sin(x: f64) -> f64 {
    sine_in_quadrant(x.abs(), if x < 0.0 { 2 } else { 0 }).unwrap_or_else(|| libm::sin(x))
}

pub fn cos(x: f64) -> f64 {
    sine_in_quadrant(x.abs(), 1).unwrap_or_else(|| libm::cos(x))
}

/// The sine of the angle plus so many right angles. `None` for a tiny angle, and for one above 2^19 right angles.
fn sine_in_quadrant(angle: f64, quadrant: i32) -> Option<f64> {
    let (mut turns, mut x, mut tail) = (0.0, angle, 0.0);
    match upper(angle) {
        0x3E40_0000..=0x3FE9_21FB => {}
        0x3FE9_21FC..=0x4139_21FB => {
            turns = (angle * FRAC_2_PI + 0.5).floor();
            let (mut rest, mut correction) = (angle - turns * HALF_PI[0][0], turns * HALF_PI[0][1]);
            let may_cancel = turns >= 32.0 || upper(angle) == upper(turns * FRAC_PI_2);
            for ([first, second], most_bits_lost) in HALF_PI[1..].iter().zip([16, 49]).filter(|_| may_cancel) {
                if (upper(angle) >> 20) - (upper(rest - correction) >> 20) > most_bits_lost {
                    let next = rest - turns * first;
                    (rest, correction) = (next, turns * second - ((rest - next) - turns * first));
                }
            }
            x = rest - correction;
            tail = (rest - x) - correction;
        }
        _ => return None,
    }
    let (quadrant, z) = (quadrant + turns as i32, x * x);
    let value = if quadrant % 2 == 1 {
        let part = match upper(x) {
            ..0x3FD3_3333 => 0.0,
            0x3FE9_0001.. => 0.28125,
            bits => from_upper(bits - 0x20_0000),
        };
        (1.0 - part) - ((0.5 * z - part) - (z * (z * polynomial(COSINE_SERIES.iter(), z)) - x * tail))
    } else if turns == 0.0 {
        x + (z * x) * polynomial(SINE_SERIES.iter(), z)
    } else {
        let (cube, series) = (z * x, polynomial(SINE_SERIES[1..].iter(), z));
        x - ((z * (0.5 * tail - cube * series) - tail) - cube * SINE_SERIES[0])
    };
    Some(if quadrant % 4 < 2 { value } else { -value })
}

pub fn cosh(x: f64) -> f64 {
    let (less_one, power) = (libm::expm1(x.abs()), libm::exp(x.abs()));
    match upper(x) {
        ..0x3FD6_2E43 => 1.0 + less_one * less_one / (2.0 * (1.0 + less_one)),
        0x3FD6_2E43..0x4086_2E42 => 0.5 * power + 0.5 / power,
        _ => 0.5 * libm::exp(0.5 * x.abs()) * libm::exp(0.5 * x.abs()),
    }
}

pub fn sinh(x: f64) -> f64 {
    let less_one = libm::expm1(x.abs());
    match upper(x) {
        0x3E30_0000..0x3FF0_0000 => (0.5 * (2.0 * less_one - less_one * less_one / (less_one + 1.0))).copysign(x),
        0x4036_0000.. => cosh(x).copysign(x),
        _ => libm::sinh(x),
    }
}

pub fn atan2(y: f64, x: f64) -> f64 {
    let is_steep = x < 0.0 && y.is_finite() && (upper(y) - upper(x)) >> 20 > 60;
    if is_steep { FRAC_PI_2.next_up().copysign(y) } else { libm::atan2(y, x) }
}

pub fn tanh(x: f64) -> f64 {
    match upper(x) {
        0x3C80_0000..0x3FF0_0000 => (-libm::expm1(-2.0 * x.abs()) / (libm::expm1(-2.0 * x.abs()) + 2.0)).copysign(x),
        0x3FF0_0000..0x4036_0000 => (1.0 - 2.0 / (libm::expm1(2.0 * x.abs()) + 2.0)).copysign(x),
        _ => libm::tanh(x),
    }
}

pub fn cbrt(x: f64) -> f64 {
    if !x.is_normal() {
        return libm::cbrt(x);
    }
    let guess = from_upper(upper(x) / 3 + 715_094_163);
    let s = 19.0 / 35.0 + guess * guess / x.abs() * guess;
    let better = guess * (5.0 / 14.0 + (45.0 / 28.0) / (s + 99.0 / 70.0 + (-864.0 / 1225.0) / s));
    let root = from_upper(upper(better) + 1);
    let quotient = x.abs() / (root * root);
    (root + root * ((quotient - root) / (2.0 * root + quotient))).copysign(x)
}

pub fn hypot(x: f64, y: f64) -> f64 {
    if [x, y].iter().any(|&side| !(0x20B0_0000..=0x5F30_0000).contains(&upper(side))) {
        return libm::hypot(x, y);
    }
    let (a, b) = if upper(y) > upper(x) { (y.abs(), x.abs()) } else { (x.abs(), y.abs()) };
    let [short_a, short_b] = [a, b].map(|side| from_upper(upper(side)));
    if a - b > b {
        (short_a * short_a + (b * b + (a - short_a) * (a + short_a))).sqrt()
    } else {
        let cross = 2.0 * short_a * (b - short_b) + 2.0 * (a - short_a) * b;
        (2.0 * short_a * short_b + ((a - b) * (a - b) + cross)).sqrt()
    }
}
