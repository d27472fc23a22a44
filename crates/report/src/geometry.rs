//! Paths in pixels, with y downward: clipping and dashing.

/// A place, as `[x, y]`.
pub(crate) type Point = [f64; 2];

/// Points joined by straight segments.
pub(crate) type Path = Vec<Point>;

/// A rectangle with level sides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rect {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) right: f64,
    pub(crate) bottom: f64,
}

impl Rect {
    pub(crate) fn width(self) -> f64 {
        self.right - self.left
    }

    pub(crate) fn height(self) -> f64 {
        self.bottom - self.top
    }

    /// The point at these fractions of the way rightward and upward.
    pub(crate) fn at(self, x: f64, y: f64) -> Point {
        [self.left + x * self.width(), self.bottom - y * self.height()]
    }

    /// The closed path around it.
    pub(crate) fn border(self) -> Path {
        let Self { left, top, right, bottom } = self;
        vec![[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
    }

    pub(crate) fn contains(self, point: Point) -> bool {
        self.sides().iter().all(|side| side.depth(point) >= 0.0)
    }

    /// The parts of the paths that lie inside.
    pub(crate) fn clip_paths(self, paths: Vec<Path>) -> Vec<Path> {
        let clip = |paths: Vec<Path>, side: Side| paths.iter().flat_map(|p| side.clip(p)).collect();
        self.sides().into_iter().fold(paths, clip)
    }

    /// The part of a polygon that lies inside (Sutherland and Hodgman's method).
    pub(crate) fn clip_polygon(self, corners: Path) -> Path {
        self.sides().into_iter().fold(corners, |mut corners, side| {
            corners.extend(corners.first().copied());
            side.clip(&corners).concat()
        })
    }

    fn sides(self) -> [Side; 4] {
        [(0, self.left, 1.0), (0, self.right, -1.0), (1, self.top, 1.0), (1, self.bottom, -1.0)]
            .map(|(coordinate, limit, inward)| Side { coordinate, limit, inward })
    }
}

/// The half plane within one side of a rectangle.
#[derive(Clone, Copy)]
struct Side {
    coordinate: usize,
    limit: f64,
    inward: f64,
}

impl Side {
    fn depth(self, point: Point) -> f64 {
        // The slack keeps a point that rounding has put just past the end of its axis.
        (point[self.coordinate] - self.limit) * self.inward + 1e-6
    }

    fn clip(self, path: &[Point]) -> Vec<Path> {
        let inside = |&point: &Point| self.depth(point) >= 0.0;
        let mut parts = Vec::new();
        let mut end = 0;
        for run in path.chunk_by(|a, b| inside(a) == inside(b)) {
            let before = path[..end].last();
            end += run.len();
            if inside(&run[0]) {
                let entry = before.map(|&outer| self.crossing(run[0], outer));
                let exit = path.get(end).map(|&outer| self.crossing(path[end - 1], outer));
                parts.push(entry.into_iter().chain(run.iter().copied()).chain(exit).collect());
            }
        }
        parts
    }

    /// Works from the nearer end, so that a very distant one costs no precision.
    fn crossing(self, a: Point, b: Point) -> Point {
        let (near, far) = if self.depth(a).abs() < self.depth(b).abs() { (a, b) } else { (b, a) };
        let from = near[self.coordinate];
        let to = far[self.coordinate];
        let mut point = between(near, far, (self.limit - from) / (to - from));
        point[self.coordinate] = self.limit;
        point
    }
}

/// The point a `fraction` of the way from `a` to `b`.
pub(crate) fn between(a: Point, b: Point, fraction: f64) -> Point {
    [0, 1].map(|coordinate| a[coordinate] + fraction * (b[coordinate] - a[coordinate]))
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Each straight piece of a path. A lone point is a piece of no length.
pub(crate) fn segments(path: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    let lone = if let &[point] = path { Some([point; 2]) } else { None };
    path.array_windows().copied().chain(lone)
}

/// Cuts a path into dashes, given the lengths of a dash and a gap.
pub(crate) fn dashes(path: &[Point], [dash, gap]: [f64; 2]) -> Vec<Path> {
    let mut pieces: Vec<Path> = path.first().map(|&start| vec![start]).into_iter().collect();
    let mut remaining = dash;
    for [mut from, to] in segments(path) {
        while distance(from, to) > remaining {
            from = between(from, to, remaining / distance(from, to));
            pieces.last_mut().into_iter().for_each(|piece| piece.push(from));
            pieces.push(vec![from]);
            remaining = if pieces.len().is_multiple_of(2) { gap } else { dash };
        }
        remaining -= distance(from, to);
        pieces.last_mut().into_iter().for_each(|piece| piece.push(to));
    }
    pieces.into_iter().step_by(2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOX: Rect = Rect { left: 0.0, top: 0.0, right: 8.0, bottom: 8.0 };

    #[test]
    fn a_path_keeps_its_slope_as_it_leaves_and_returns() {
        let parts = BOX.clip_paths(vec![vec![[0.0, 4.0], [4.0, 12.0], [8.0, 4.0]]]);
        assert_eq!(parts, [[[0.0, 4.0], [2.0, 8.0]], [[6.0, 8.0], [8.0, 4.0]]]);
        let parts = BOX.clip_paths(vec![vec![[-1e100, -1e100], [4.0, 2.0]]]);
        assert_eq!(parts, [[[2.0, 0.0], [4.0, 2.0]]]);
    }

    #[test]
    fn a_polygon_around_the_box_becomes_the_box() {
        let corners = BOX.clip_polygon(vec![[-50.0, -9.0], [50.0, -9.0], [0.0, 90.0]]);
        assert!(corners.iter().all(|&corner| BOX.contains(corner)));
        assert!(BOX.border().iter().all(|corner| corners.contains(corner)));
    }

    #[test]
    fn a_dash_continues_around_a_corner() {
        let pieces = dashes(&[[0.0, 0.0], [4.0, 0.0], [4.0, 2.0]], [2.0, 1.0]);
        let bent = vec![[3.0, 0.0], [4.0, 0.0], [4.0, 1.0]];
        assert_eq!(pieces, [vec![[0.0, 0.0], [2.0, 0.0]], bent]);
    }
}
