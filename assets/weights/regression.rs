//! Logistic regression, by Newton's method.

/// One decision, as a regression sees it.
pub struct Point<'a> {
    pub values: &'a [(&'static str, f32)],
    pub is_so: bool,
    pub weight: f64,
}

/// Keeps a weight finite where its feature alone parts the examples.
const RIDGE: f64 = 1.0;

fn values(point: &Point) -> impl Iterator<Item = f64> {
    point.values.iter().map(|&(_, value)| value.into())
}

pub fn chance(point: &Point, weights: &[f64]) -> f64 {
    let log_odds: f64 = values(point)
        .zip(weights)
        .map(|(value, weight)| value * weight)
        .sum();
    1.0 / (1.0 + (-log_odds).exp())
}

/// From weights that are `near` the answer, a few steps are enough.
pub fn fit(points: &[Point], near: Option<&[f64]>) -> Vec<f64> {
    let count = points[0].values.len();
    let mut weights = near.map_or(vec![0.0; count], Vec::from);
    for _ in 0..if near.is_some() { 3 } else { 20 } {
        // Each row is the Hessian's, and then the gradient's entry.
        let mut rows = vec![vec![0.0; count + 1]; count];
        for point in points {
            let chance = chance(point, &weights);
            let error = f64::from(u8::from(point.is_so)) - chance;
            if error.abs() < 1e-7 {
                continue;
            }
            let mut terms: Vec<f64> = values(point)
                .map(|value| value * chance * (1.0 - chance))
                .collect();
            terms.push(error);
            for (row, value) in rows.iter_mut().zip(values(point)) {
                for (entry, term) in row.iter_mut().zip(&terms) {
                    *entry += point.weight * value * term;
                }
            }
        }
        for (index, row) in rows.iter_mut().enumerate() {
            row[index] += RIDGE;
            row[count] -= RIDGE * weights[index];
        }
        for (weight, step) in weights.iter_mut().zip(solve(rows)) {
            *weight += step;
        }
    }
    weights
}

/// Gauss and Jordan's method. The matrix is positive definite, so no row needs to be swapped.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for index in 0..rows.len() {
        let pivot: Vec<f64> = rows[index]
            .iter()
            .map(|entry| entry / rows[index][index])
            .collect();
        for row in &mut rows {
            let factor = row[index];
            row.iter_mut()
                .zip(&pivot)
                .for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
        rows[index] = pivot;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

#[test]
fn it_finds_the_weights_that_made_the_points() {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..20_000)
        .map(|_| [("constant", 1.0), ("x", 4.0 * random.f32() - 2.0)])
        .collect();
    let points: Vec<Point> = values
        .iter()
        .map(|values| Point {
            values,
            is_so: random.f32() < 1.0 / (1.0 + (1.0 - 2.0 * values[1].1).exp()),
            weight: 1.0,
        })
        .collect();
    let weights = fit(&points, None);
    assert!(
        (weights[0] + 1.0).abs() < 0.1 && (weights[1] - 2.0).abs() < 0.1,
        "{weights:?}"
    );
}
