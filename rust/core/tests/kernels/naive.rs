//! The definitions, cell by cell.

use indelta_core::corpus::Symbol;
use indelta_core::costs::Costs;

/// Three whole tables: the best cost, and the best that ends in a deletion or in an insertion.
pub fn edit(costs: &Costs, x: &[Symbol], y: &[Symbol]) -> f64 {
    let mut best = vec![vec![f64::INFINITY; y.len() + 1]; x.len() + 1];
    let (mut deleted, mut inserted) = (best.clone(), best.clone());
    for i in 0..=x.len() {
        for j in 0..=y.len() {
            let mut paired = if i + j == 0 { 0.0 } else { f64::INFINITY };
            if i > 0 {
                let gap = deleted[i - 1][j].min(best[i - 1][j] + costs.gap_open);
                deleted[i][j] = gap + costs.deletion.get(x[i - 1]);
            }
            if j > 0 {
                let gap = inserted[i][j - 1].min(best[i][j - 1] + costs.gap_open);
                inserted[i][j] = gap + costs.insertion.get(y[j - 1]);
            }
            if i > 0 && j > 0 {
                paired = best[i - 1][j - 1] + costs.substitution.get(x[i - 1], y[j - 1]);
            }
            best[i][j] = paired.min(deleted[i][j]).min(inserted[i][j]);
        }
    }
    best[x.len()][y.len()]
}

pub fn hamming(costs: &Costs, x: &[Symbol], y: &[Symbol]) -> f64 {
    x.iter().zip(y).fold(0.0, |total, (&a, &b)| total + costs.substitution.get(a, b))
}
