//! Reduces many points to the few that the pixels can show.

use crate::geometry::{Path, Point, Rect, between, distance, segments};

/// Keeps the first, least, greatest and last point of each visit to a column of pixels.
pub(crate) fn by_column(path: &[Point]) -> Path {
    let mut kept = Vec::new();
    for visit in path.chunk_by(|a, b| a[0].floor() == b[0].floor()) {
        let by_height = |&a: &usize, &b: &usize| visit[a][1].total_cmp(&visit[b][1]);
        let all = || 0..visit.len();
        let mut chosen = [Some(0), all().min_by(by_height), all().max_by(by_height), all().last()];
        chosen.sort_unstable();
        kept.extend(chosen.into_iter().flatten().map(|index| visit[index]));
    }
    // Neighbours in the same half pixel look the same.
    kept.dedup_by_key(|point| point.map(|coordinate| (2.0 * coordinate).round()));
    kept
}

/// Replaces too many paths, all within `area`, by level strokes that ink the same places when
/// drawn with a pen of this `width`. It serves for clouds of markers and lines that double back.
pub(crate) fn by_coverage(paths: Vec<Path>, area: Rect, width: f64) -> Vec<Path> {
    /// With `MOST_POINTS`, this bounds the size of an SVG file.
    const MOST_PATHS: usize = 1500;
    const MOST_POINTS: usize = 10_000;
    if paths.len() <= MOST_PATHS && paths.iter().map(Vec::len).sum::<usize>() <= MOST_POINTS {
        return paths;
    }
    let pitch = width / 2.0;
    let cell = |offset: f64| (offset / pitch + 0.5) as usize;
    let columns = cell(area.width()) + 2;
    let mut inked = vec![false; columns * (cell(area.height()) + 2)];
    for [from, to] in paths.iter().flat_map(|path| segments(path)) {
        let steps = cell(distance(from, to)) + 1;
        for step in 0..=steps {
            let [x, y] = between(from, to, step as f64 / steps as f64);
            inked[cell(y - area.top) * columns + cell(x - area.left)] = true;
        }
    }
    let centre = |index: usize| {
        [area.left + pitch * (index % columns) as f64, area.top + pitch * (index / columns) as f64]
    };
    // The spare column is never inked, so no run wraps to the next row.
    let cells: Vec<usize> = (0..inked.len()).filter(|&index| inked[index]).collect();
    let runs = cells.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| vec![centre(run[0]), centre(run[run.len() - 1])]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_survives_in_its_place() {
        let mut path: Path = (0..100_000).map(|index| [f64::from(index) / 1e3, 50.0]).collect();
        path[31_415][1] = 3.0;
        let kept = by_column(&path);
        assert!(kept.len() <= 400 && kept.contains(&path[31_415]));
        assert!(kept.is_sorted_by_key(|point| point[0]));
    }

    #[test]
    fn a_crowd_becomes_a_stroke_and_an_outlier_stays() {
        let area = Rect { left: 0.0, top: 0.0, right: 100.0, bottom: 100.0 };
        let crowd = (0..7000).map(|index| vec![[f64::from(index) / 100.0, 15.0]]);
        let strokes = by_coverage(crowd.chain([vec![[91.0, 69.0]]]).collect(), area, 10.0);
        assert_eq!(strokes, [[[0.0, 15.0], [70.0, 15.0]], [[90.0, 70.0]; 2]]);
    }
}
