//! `StrictMath`, until JDK 21 wrote it in Java.

use super::{Name, Native, strict_math};

pub fn find(name: Name) -> Option<Native> {
    macro_rules! among {
        ($($library:ident: $($function:ident)*;)*) => {
            match name.method {
                $($(stringify!($function) => |_, args| Ok($library::$function(args.get(0)).into()),)*)*
                "atan2" => |_, args| Ok(strict_math::atan2(args.get(0), args.get(1)).into()),
                "hypot" => |_, args| Ok(strict_math::hypot(args.get(0), args.get(1)).into()),
                "IEEEremainder" => |_, args| Ok(libm::remainder(args.get(0), args.get(1)).into()),
                "pow" => |_, args| Ok(power(libm::pow, args.get(0), args.get(1)).into()),
                _ => return None,
            }
        };
    }
    (name.class == "java/lang/StrictMath").then_some(())?;
    Some(among!(libm: acos asin atan exp expm1 tan; strict_math: cbrt cos cosh log log10 log1p sin sinh tanh;))
}

/// C's `pow` gives 1 in two cases where Java's gives NaN.
#[inline]
pub fn power(pow: impl Fn(f64, f64) -> f64, base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) { f64::NAN } else { pow(base, exponent) }
}
