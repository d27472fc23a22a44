use sigdet_vector::with_simd;

/// The columns of a short, wide table, each sorted. Values that are not finite are left out.
pub struct SortedColumns {
    /// Row after row, with infinities at the end of a column for what it lacks.
    values: Vec<f64>,
    counts: Vec<usize>,
}

impl SortedColumns {
    /// Sorts the first `width` columns of some rows.
    pub fn new<'a>(rows: impl Iterator<Item = &'a [f64]>, width: usize) -> Self {
        let (mut values, mut counts) =
            (Vec::with_capacity(rows.size_hint().0 * width), vec![0; width]);
        rows.for_each(|row| values.extend_from_slice(&row[..width]));
        with_simd!(|_simd| {
            for row in values.chunks_exact_mut(width) {
                for (value, count) in row.iter_mut().zip(&mut counts) {
                    *count += usize::from(value.is_finite());
                    *value = if value.is_finite() { *value } else { f64::INFINITY };
                }
            }
            merge_exchange(&mut values, width);
        });
        Self { values, counts }
    }

    /// For each column, what [`quantile`](crate::quantile) gives.
    pub fn quantiles(&self, share: f64) -> Vec<f64> {
        let of_column = |(column, &count): (usize, &usize)| match count.checked_sub(1) {
            Some(last) => {
                self.values
                    [((share * count as f64) as usize).min(last) * self.counts.len() + column]
            }
            None => f64::NAN,
        };
        self.counts.iter().enumerate().map(of_column).collect()
    }
}

/// Batcher's sorting network (Knuth, algorithm 5.2.2M). Its comparisons do not depend on the
/// values, so each serves a whole row at once.
#[inline(always)]
fn merge_exchange(values: &mut [f64], width: usize) {
    let count = values.len() / width;
    let half = count.next_power_of_two() / 2;
    let mut bit = half;
    while bit > 0 {
        let (mut reach, mut wanted, mut distance) = (half, 0, bit);
        while distance > 0 {
            for row in (0..count - distance).filter(|row| row & bit == wanted) {
                let (lower, upper) = values[row * width..].split_at_mut(distance * width);
                for (low, high) in lower[..width].iter_mut().zip(upper) {
                    let (a, b) = (*low, *high);
                    (*low, *high) = (if a < b { a } else { b }, if a < b { b } else { a });
                }
            }
            (distance, reach, wanted) = (reach - bit, reach / 2, bit);
        }
        bit /= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quantile;

    #[test]
    fn the_quantiles_are_those_of_each_column_alone() {
        for count in 0..70 {
            let value = |place: usize| {
                if place % 11 == 3 { f64::NAN } else { (place * place * 7919 % 101) as f64 }
            };
            let table: Vec<f64> = (0..count * 5).map(value).collect();
            let sorted = SortedColumns::new(table.chunks(5), 5);
            for (column, share) in (0..5).zip([0.0, 0.3, 0.5, 0.95, 1.0]) {
                let mut own: Vec<f64> = table
                    .chunks(5)
                    .map(|row| row[column])
                    .filter(|value| !value.is_nan())
                    .collect();
                assert_eq!(
                    sorted.quantiles(share)[column].to_bits(),
                    quantile(&mut own, share).to_bits()
                );
            }
        }
    }
}
