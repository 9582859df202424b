//! Scaling costs to whole numbers, so that narrow integer lanes can add them exactly.
//!
//! A scale depends on the costs alone. So a pair gets the same distance in every call.

/// The finest grid that is looked for.
const LARGEST_DENOMINATOR: f64 = 1e6;

/// `0.1 * 3` is on the grid of tenths, although it is not the double nearest to 0.3.
const GRID_TOLERANCE: f64 = 2.0 * f64::EPSILON;

/// Kernels add up costs times `factor`, and divide by it once at the end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    pub factor: f64,
    /// Whether scaled costs are whole numbers.
    pub whole: bool,
}

impl Scale {
    pub const REAL: Self = Self { factor: 1.0, whole: false };

    /// The least factor that makes every finite cost whole, or [`Self::REAL`] without one.
    pub fn exact(costs: impl Iterator<Item = f64>) -> Self {
        let mut factor = 1.0;
        for cost in costs.filter(|cost| cost.is_finite()) {
            match denominator(cost * factor, LARGEST_DENOMINATOR / factor) {
                Some(denominator) => factor *= denominator,
                None => return Self::REAL,
            }
        }
        Self { factor, whole: true }
    }

    /// A fixed point at which rounding moves no cost, and so no sum of costs, by more than 2⁻²⁵ of
    /// itself: half of what a 32-bit float's own rounding can.
    pub fn single_precision(costs: impl Iterator<Item = f64>) -> Self {
        let smallest = costs.filter(|&cost| cost > 0.0).fold(f64::INFINITY, f64::min);
        let factor = f64::from(1 << f32::MANTISSA_DIGITS) / smallest;
        if factor.is_normal() { Self { factor, whole: true } } else { Self::REAL }
    }

    pub fn apply(self, cost: f64) -> f64 {
        if self.whole { (cost * self.factor).round() } else { cost }
    }
}

/// The least whole `q` up to `limit` for which `value * q` is whole, by continued fractions.
fn denominator(value: f64, limit: f64) -> Option<f64> {
    let (mut previous, mut current, mut rest) = (0.0, 1.0, value);
    while current <= limit {
        let scaled = value * current;
        if (scaled - scaled.round()).abs() <= GRID_TOLERANCE * scaled {
            return Some(current);
        }
        rest = 1.0 / rest.fract();
        (previous, current) = (current, rest.floor() * current + previous);
    }
    None
}

/// The greatest common divisor of whole numbers, or 1 if all are zero.
pub fn common_divisor(values: impl Iterator<Item = f64>) -> f64 {
    let mut divisor = 0;
    for value in values {
        let mut other = value.abs() as u64;
        while other != 0 {
            (divisor, other) = (other, divisor % other);
        }
        if divisor == 1 {
            break;
        }
    }
    divisor.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn factor(costs: &[f64]) -> Option<f64> {
        let scale = Scale::exact(costs.iter().copied());
        scale.whole.then_some(scale.factor)
    }

    #[test]
    fn finds_the_coarsest_grid() {
        assert_eq!(factor(&[0.0, 3.0, f64::INFINITY]), Some(1.0));
        assert_eq!(factor(&[1.5, 0.04, 0.1 * 3.0]), Some(50.0));
        assert_eq!(factor(&[1.0 / 3.0, 2.0 / 7.0]), Some(21.0));
        assert_eq!(factor(&[1.9371, 1e9]), Some(10_000.0));
    }

    #[test]
    fn leaves_other_costs_real() {
        assert_eq!(factor(&[1.0, std::f64::consts::PI]), None);
        assert_eq!(factor(&[1e-9]), None);
        assert_eq!(factor(&[1.0 + 1e-12]), None);
    }
}
