//! The scaled kernels against full tables in logarithms, on every instruction set.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::evolution::{DELETE, INSERT, MATCH, log_add};

const NEVER: f64 = f64::NEG_INFINITY;

/// The log odds by Forward and by Backward, the expected transitions, and the posterior.
fn naive(pair: &Pair) -> (f64, f64, Transitions, Vec<f64>) {
    let (height, width) = (pair.ancestor.len(), pair.descendant.len());
    let logs = pair.machine.transitions.map(|row| row.map(f64::ln));
    let moves = |i: usize, j: usize| {
        let matching = (i < height && j < width).then(|| {
            (MATCH, i + 1, j + 1, pair.odds_of(pair.ancestor[i])[pair.descendant[j] as usize].ln())
        });
        let (inserting, deleting) = (
            (j < width).then_some((INSERT, i, j + 1, 0.0)),
            (i < height).then_some((DELETE, i + 1, j, 0.0)),
        );
        [matching, inserting, deleting].into_iter().flatten()
    };
    let steps = || {
        (0..=height)
            .flat_map(|i| (0..=width).flat_map(move |j| (0..3).map(move |from| (i, j, from))))
    };
    let mut forward = vec![vec![[NEVER; 3]; width + 1]; height + 1];
    let mut backward = forward.clone();
    forward[0][0][MATCH] = 0.0;
    backward[height][width] = logs.map(|row| log_add(row[MATCH], row[DELETE]));
    for (i, j, from) in steps() {
        for (to, k, l, odds) in moves(i, j) {
            forward[k][l][to] =
                log_add(forward[k][l][to], forward[i][j][from] + logs[from][to] + odds);
        }
    }
    let total = (0..3)
        .map(|state| forward[height][width][state] + backward[height][width][state])
        .fold(NEVER, log_add);
    let mut counts = [[0.0; 3]; 3];
    for (i, j, from) in steps().rev() {
        for (to, k, l, odds) in moves(i, j) {
            let onward = logs[from][to] + odds + backward[k][l][to];
            backward[i][j][from] = log_add(backward[i][j][from], onward);
            counts[from][to] += (forward[i][j][from] + onward - total).exp();
        }
    }
    for (from, to) in (0..3).flat_map(|from| [(from, MATCH), (from, DELETE)]) {
        counts[from][to] += (forward[height][width][from] + logs[from][to] - total).exp();
    }
    let cells = (1..=height).flat_map(|i| (1..=width).map(move |j| (i, j)));
    let posterior =
        cells.map(|(i, j)| (forward[i][j][MATCH] + backward[i][j][MATCH] - total).exp());
    (total, backward[0][0][MATCH], counts, posterior.collect())
}

fn most_expected_matches(posterior: &[f64], width: usize) -> f64 {
    let mut best = vec![0.0f64; width + 1];
    for row in posterior.chunks(width.max(1)) {
        let above = best.clone();
        (0..width).for_each(|j| best[j + 1] = (above[j] + row[j]).max(above[j + 1]).max(best[j]));
    }
    best[width]
}

#[test]
fn kernels_equal_full_tables() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let shapes = [
        (0, 0),
        (0, 9),
        (9, 0),
        (1, 1),
        (7, 8),
        (40, 33),
        (3, 700),
        (700, 3),
        (60, 600),
        (130, 150),
    ];
    for (trial, &(height, width)) in shapes.iter().cycle().take(80).enumerate() {
        // From ordinary machines to ones whose probabilities span the whole range allowed.
        let decades = [1.0, 3.0, 9.0, 28.0][trial / shapes.len() % 4];
        let mut chance = || 10f64.powf(-decades * random.random::<f64>());
        let mut transitions = [[(); 3]; 3].map(|row| row.map(|()| chance()));
        transitions[INSERT][DELETE] *= f64::from(trial % 3 > 0);
        let transitions = transitions.map(|row| row.map(|p| p / row.iter().sum::<f64>()));
        let odds: Vec<f64> =
            (0..9).map(|cell| if cell % 4 == 0 { 50.0 } else { chance() }).collect();
        let ancestor: Vec<Symbol> = (0..height).map(|_| random.random_range(0..3)).collect();
        let mut descendant: Vec<Symbol> = (0..width).map(|_| random.random_range(0..3)).collect();
        if trial % 2 == 0 {
            descendant
                .iter_mut()
                .rev()
                .zip(ancestor.iter().rev())
                .for_each(|(to, from)| *to = *from);
        }
        let machine = Machine { transitions, odds: &odds, symbols: 3 };
        let (level, control) = (Level::new(), &Control::new(1));
        let pair = Pair { machine, ancestor: &ancestor, descendant: &descendant, level, control };
        let (total, backward, counts, posterior) = naive(&pair);
        for (name, level) in crate::simd::levels() {
            let close = |ours: f64, expected: f64, tolerance: f64| {
                let allowed = tolerance * (1.0 + expected.abs());
                assert!(
                    (ours - expected).abs() < allowed,
                    "{name}, trial {trial}: {ours} is not {expected}"
                );
            };
            let pair = Pair { level, ..pair };
            let (log_odds, gradient) = pair.gradient().unwrap();
            for ours in [pair.log_odds().unwrap(), log_odds, paths::sum(&pair).unwrap(), backward] {
                close(ours, total, 1e-12);
            }
            for cell in 0..9 {
                let (from, to) = (cell / 3, cell % 3);
                close(gradient[from][to] * transitions[from][to], counts[from][to], 1e-8);
            }
            let mut ours = vec![f64::NAN; height * width];
            pair.posterior(&mut ours).unwrap();
            ours.iter().zip(&posterior).for_each(|(&ours, &expected)| close(ours, expected, 1e-8));

            let (expected, columns) = pair.most_accurate_path().unwrap();
            close(expected, most_expected_matches(&posterior, width), 1e-8);
            close(
                walk(&columns, (height, width), |_, to, i, j| {
                    if to == MATCH { posterior[i * width + j] } else { 0.0 }
                }),
                expected,
                1e-8,
            );

            let (best, columns) = pair.likeliest_path().unwrap();
            let step = |from: usize, to: usize, i: usize, j: usize| {
                let odds = if to == MATCH {
                    pair.odds_of(ancestor[i])[descendant[j] as usize]
                } else {
                    1.0
                };
                (transitions[from][to] * odds).ln()
            };
            let last = transitions[columns.last().map_or(MATCH, |&state| state.into())];
            close(
                walk(&columns, (height, width), step) + (last[MATCH] + last[DELETE]).ln(),
                best,
                1e-12,
            );
        }
    }
}

/// Sums `score(from, to, row, column)` along a path, which must end in the corner.
fn walk(
    columns: &[u8],
    corner: (usize, usize),
    score: impl Fn(usize, usize, usize, usize) -> f64,
) -> f64 {
    let (mut from, mut row, mut column, mut sum) = (MATCH, 0, 0, 0.0);
    for to in columns.iter().map(|&state| usize::from(state)) {
        sum += score(from, to, row, column);
        (from, row, column) =
            (to, row + usize::from(to != INSERT), column + usize::from(to != DELETE));
    }
    assert_eq!((row, column), corner);
    sum
}
