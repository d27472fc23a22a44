use std::ops::Range;

/// The cells that a range touches, on a grid that starts at zero, with a margin before and after.
pub fn whole_cells(range: &Range<u64>, cell: usize, margins: [usize; 2]) -> Range<u64> {
    let cell = cell as u64;
    let [before, after] = margins.map(|margin| margin as u64);
    (range.start / cell * cell).saturating_sub(before)..range.end.next_multiple_of(cell) + after
}
