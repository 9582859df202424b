//! Functions of time on one panel, held as their values at the nodes of Radau's quadrature.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

pub const NODES: usize = 16;

/// A function's values at the nodes. The last node is the end of the panel.
pub type Curve = [f64; NODES];
pub const ZERO: Curve = [0.0; NODES];

/// `a + weight·b`.
#[inline(always)]
pub fn add(mut a: Curve, weight: f64, b: &Curve) -> Curve {
    for (a, b) in a.iter_mut().zip(b) {
        *a += weight * b;
    }
    a
}

#[inline(always)]
pub fn dot(a: &Curve, b: &Curve) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A linear map between curves, by columns.
#[derive(Clone, Copy)]
pub struct Operator([Curve; NODES]);

impl Operator {
    pub fn scalar(value: f64) -> Self {
        Self(from_fn(|column| from_fn(|row| if row == column { value } else { 0.0 })))
    }

    #[inline(always)]
    pub fn apply(&self, curve: &Curve) -> Curve {
        let mut sum = ZERO;
        for (column, &weight) in self.0.iter().zip(curve) {
            sum = add(sum, weight, column);
        }
        sum
    }

    pub fn after(&self, other: &Self) -> Self {
        Self(other.0.map(|column| self.apply(&column)))
    }

    /// `self + weight·other`.
    pub fn add(&self, weight: f64, other: &Self) -> Self {
        Self(from_fn(|column| add(self.0[column], weight, &other.0[column])))
    }

    /// Gauss–Jordan elimination on the columns.
    pub fn inverse(mut self) -> Self {
        let mut inverse = Self::scalar(1.0);
        for row in 0..NODES {
            let size = |&column: &usize| self.0[column][row].abs().to_bits();
            let pivot = (row..NODES).max_by_key(size).unwrap_or(row);
            let scale = self.0[pivot][row].recip();
            self.0.swap(row, pivot);
            inverse.0.swap(row, pivot);
            let weights = self.0.map(|column| -column[row]);
            for matrix in [&mut self, &mut inverse] {
                let unit = add(ZERO, scale, &matrix.0[row]);
                for (column, weight) in matrix.0.iter_mut().zip(weights) {
                    *column = add(*column, weight, &unit);
                }
                matrix.0[row] = unit;
            }
        }
        inverse
    }
}

/// The rule on the panel from 0 to 1.
pub struct Rule {
    /// Row `k` gives a curve's coefficient of the Legendre polynomial of degree `k`.
    analysis: [Curve; NODES],
    /// Integrates from 0 to each node.
    pub integral: Operator,
}

pub static RULE: LazyLock<Rule> = LazyLock::new(Rule::new);

impl Rule {
    fn new() -> Self {
        let nodes: Curve = from_fn(node);
        let norm = |degree: usize| (2 * degree + 1) as f64;
        let basis = nodes.map(legendre);
        let weights = basis.map(|p| (0..NODES).map(|k| norm(k) * p[k] * p[k]).sum::<f64>().recip());
        let analysis = from_fn(|k| from_fn(|node| norm(k) * weights[node] * basis[node][k]));
        let mut rule = Self { analysis, integral: Operator::scalar(0.0) };
        let rows = nodes.map(|end| {
            let samples = nodes.iter().zip(weights);
            samples.fold(ZERO, |sum, (at, weight)| add(sum, end * weight, &rule.sampler(end * at)))
        });
        rule.integral = Operator(from_fn(|column| rows.map(|row| row[column])));
        rule
    }

    /// The weights that give a curve's value at the time `at`.
    pub fn sampler(&self, at: f64) -> Curve {
        if at >= 1.0 {
            return from_fn(|node| f64::from(node == NODES - 1));
        }
        self.analysis.iter().zip(legendre(at)).fold(ZERO, |sum, (row, p)| add(sum, p, row))
    }

    /// The size of the highest term, which exceeds that of the terms left out.
    #[inline(always)]
    pub fn error(&self, curve: &Curve) -> f64 {
        dot(&self.analysis[NODES - 1], curve).abs()
    }
}

/// The Legendre polynomials of the interval from 0 to 1, up to degree `NODES`.
fn legendre(at: f64) -> [f64; NODES + 1] {
    let mut p = [1.0; NODES + 1];
    p[1] = 2.0 * at - 1.0;
    for degree in 1..NODES {
        let k = degree as f64;
        p[degree + 1] = ((2.0 * k + 1.0) * p[1] * p[degree] - k * p[degree - 1]) / (k + 1.0);
    }
    p
}

/// The nodes are where the two highest polynomials cross; Newton's method finds them.
fn node(index: usize) -> f64 {
    if index == NODES - 1 {
        return 1.0;
    }
    let count = NODES as f64;
    let mut at = (1.0 - (PI * (index as f64 + 0.75) / count).cos()) / 2.0;
    for _ in 0..10 {
        let [.., lower, higher] = legendre(at);
        at -= (higher - lower) * at / (count * (higher + lower));
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integrates_and_interpolates_an_exponential() {
        let curve: Curve = from_fn(|index| node(index).exp());
        for (integral, value) in RULE.integral.apply(&curve).iter().zip(curve) {
            assert!((integral - (value - 1.0)).abs() < 1e-14);
        }
        assert!((dot(&RULE.sampler(0.3), &curve) - 0.3f64.exp()).abs() < 1e-14);
    }
}
