//! The layers, forward and backward.
//!
//! A stem slides along frequency as well as time, so that what it learns at one pitch serves at
//! another. Its outputs and a linear map of each channel's coarse spectrum and outline feed
//! residual, dilated convolutions in time.

mod convolution;
pub(crate) mod kernels;
mod sheet;

use sigdet_core::Random;

use crate::frames::{Columns, PLANES};
pub(crate) use convolution::Convolution;
pub(crate) use sheet::Sheet;

/// The features at each place of the stem, and at each frame after it.
const STEM_WIDTH: usize = 16;
const WIDTH: usize = 32;
/// The ranges of frequency that the stem tells apart in the end.
const REGISTERS: usize = 4;
/// The frames on each side that the stem sees. Its rows wrap around, which adds one to each layer.
const STEM_REACH: usize = 6;

pub(crate) struct Layers {
    columns: Columns,
    /// Looks at five bands and three frames, at every second band.
    edges: Convolution,
    /// Looks at three of those places, halved again, in frames that are two apart.
    shapes: Convolution,
    /// From the stem, and from the rest of the frame's row, to the first hidden features.
    from_stem: Convolution,
    from_row: Convolution,
    blocks: Vec<Convolution>,
    head: Convolution,
}

/// The values of every layer for a run of frames.
#[derive(Default)]
pub(crate) struct Activations {
    rows: Sheet,
    image: Sheet,
    edges: [Sheet; 2],
    shapes: [Sheet; 2],
    hidden: Sheet,
    /// What each block, and then the head, was given.
    rectified: Vec<Sheet>,
    /// The outputs, which a loss replaces by their gradient.
    pub(crate) outputs: Sheet,
    gradients: [Sheet; 3],
}

impl Layers {
    /// Layers with `depth` doublings of their reach in time, and at least this many outputs.
    pub(crate) fn new(columns: Columns, depth: usize, outputs: usize) -> Self {
        let mut weight_count = 0;
        let mut layer = |step: usize, run: usize, offsets: Vec<isize>, outputs: usize| {
            let layer = Convolution { step, run, offsets, outputs, first_weight: weight_count };
            weight_count = layer.biases().end;
            layer
        };
        let three = |apart: usize, from: isize| [-1, 0, 1].map(|side| from + side * apart as isize);
        let (image_row, places) = (columns.image().len(), columns.bands / 4);
        let edges = three(image_row, -2 * PLANES as isize).to_vec();
        let shapes =
            three(2 * places * STEM_WIDTH, 0).map(|frame| three(STEM_WIDTH, frame)).concat();
        let stem = REGISTERS * STEM_WIDTH;
        let dilations = (0..depth).map(|doubling| 1 << doubling).chain([1]);
        Self {
            columns,
            edges: layer(2 * PLANES, 5 * PLANES, edges, STEM_WIDTH),
            shapes: layer(STEM_WIDTH, STEM_WIDTH, shapes, STEM_WIDTH),
            from_stem: layer(stem, stem, vec![0], WIDTH),
            from_row: layer(
                columns.width(),
                columns.width() - image_row,
                vec![image_row as isize],
                WIDTH,
            ),
            blocks: dilations
                .map(|dilation: usize| {
                    layer(WIDTH, WIDTH, three(dilation * WIDTH, 0).to_vec(), WIDTH)
                })
                .collect(),
            head: layer(WIDTH, WIDTH, vec![0], outputs.next_multiple_of(16)),
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Convolution> {
        let stem = [&self.edges, &self.shapes, &self.from_stem, &self.from_row];
        stem.into_iter().chain(&self.blocks).chain([&self.head])
    }

    pub(crate) fn head(&self) -> &Convolution {
        &self.head
    }

    pub(crate) fn weight_count(&self) -> usize {
        self.head.biases().end
    }

    /// The frames on each side that a frame's outputs depend on.
    pub(crate) fn reach(&self) -> usize {
        STEM_REACH
            + self.blocks.iter().map(|block| block.offsets[2] as usize / WIDTH).sum::<usize>()
    }

    /// Weights to start from, small enough that the residual blocks do not blow up.
    pub(crate) fn random_weights(&self, random: &mut Random) -> Vec<f32> {
        let mut weights = vec![0.0; self.weight_count()];
        for layer in self.all() {
            let deviation = (0.5 / layer.inputs() as f64).sqrt();
            weights[layer.weights()].fill_with(|| (deviation * random.normal()) as f32);
        }
        weights
    }

    /// Sets the inputs to `count` frames, whose rows are written by `fill`.
    pub(crate) fn feed(
        &self,
        count: usize,
        values: &mut Activations,
        fill: impl FnOnce(&mut [f32]),
    ) {
        let (width, image) = (self.columns.width(), self.columns.image());
        values.rows.reset(count * width);
        fill(&mut values.rows);
        values.image.reset(count * image.len());
        for (to, row) in values.image.chunks_mut(image.len()).zip(values.rows.chunks(width)) {
            to.copy_from_slice(&row[image.clone()]);
        }
    }

    /// Computes the outputs from the inputs.
    pub(crate) fn forward(&self, weights: &[f32], values: &mut Activations) {
        let Activations { rows, image, edges, shapes, hidden, rectified, outputs, .. } = values;
        let count = rows.len() / self.columns.width();
        let stem_layer =
            |layer: &Convolution, input: &Sheet, [sums, pooled]: &mut [Sheet; 2], group| {
                sums.reset(input.len() / layer.step * STEM_WIDTH);
                layer.add(weights, input, sums);
                pooled.rectify(sums, STEM_WIDTH, group);
            };
        stem_layer(&self.edges, image, edges, 2);
        stem_layer(&self.shapes, &edges[1], shapes, self.columns.bands / 4 / REGISTERS);

        hidden.reset(count * WIDTH);
        self.from_stem.add(weights, &shapes[1], hidden);
        self.from_row.add(weights, rows, hidden);
        rectified.resize_with(self.blocks.len() + 1, Sheet::default);
        for (block, input) in self.blocks.iter().zip(&mut *rectified) {
            input.rectify(hidden, WIDTH, 1);
            block.add(weights, input, hidden);
        }
        let last = &mut rectified[self.blocks.len()];
        last.rectify(hidden, WIDTH, 1);
        outputs.reset(count * self.head.outputs);
        self.head.add(weights, last, outputs);
    }

    /// Adds to the gradient of the weights, once the outputs have been replaced by theirs.
    pub(crate) fn backward(&self, weights: &[f32], values: &mut Activations, gradient: &mut [f32]) {
        let Activations { rows, image, edges, shapes, hidden, rectified, outputs, gradients } =
            values;
        let [of_rectified, of_shapes, of_edges] = gradients;
        let mut back = |layer: &Convolution,
                        input: &Sheet,
                        of_output: &Sheet,
                        of_input: Option<&mut Sheet>| {
            layer.add_weight_gradient(input, of_output, gradient);
            if let Some(of_input) = of_input {
                layer.input_gradient(weights, of_output, of_input);
            }
        };
        let (of_hidden, last) = (hidden, &rectified[self.blocks.len()]);
        back(&self.head, last, outputs, Some(of_rectified));
        of_hidden.fill(0.0);
        of_hidden.add_where_active(of_rectified, last);
        for (block, input) in self.blocks.iter().zip(&*rectified).rev() {
            back(block, input, of_hidden, Some(of_rectified));
            of_hidden.add_where_active(of_rectified, input);
        }
        back(&self.from_row, rows, of_hidden, None);

        let ([shape_sums, shapes], [edge_sums, edges]) = (shapes, edges);
        back(&self.from_stem, shapes, of_hidden, Some(of_shapes));
        shape_sums.unrectify(shapes, of_shapes, STEM_WIDTH);
        back(&self.shapes, edges, shape_sums, Some(of_edges));
        edge_sums.unrectify(edges, of_edges, STEM_WIDTH);
        back(&self.edges, image, edge_sums, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLUMNS: Columns = Columns { bands: 32, channels: 2 };

    fn outputs(layers: &Layers, weights: &[f32], rows: &[f32]) -> Activations {
        let mut values = Activations::default();
        layers.feed(rows.len() / COLUMNS.width(), &mut values, |own| own.copy_from_slice(rows));
        layers.forward(weights, &mut values);
        values
    }

    fn normals(count: usize, random: &mut Random) -> Vec<f32> {
        (0..count).map(|_| random.normal() as f32).collect()
    }

    #[test]
    fn gradients_match_finite_differences() {
        const STEP: f32 = 2e-4;
        let layers = Layers::new(COLUMNS, 3, 5);
        let mut random = Random::new(0, 0);
        let weights = layers.random_weights(&mut random);
        let rows = normals(13 * COLUMNS.width(), &mut random);
        let mut values = outputs(&layers, &weights, &rows);
        // The loss is a fixed combination of the outputs, which is then their gradient.
        let factors = normals(values.outputs.len(), &mut random);
        values.outputs.copy_from_slice(&factors);
        let mut gradient = vec![0.0; weights.len()];
        layers.backward(&weights, &mut values, &mut gradient);

        let loss = |weight: usize, step: f32| {
            let mut moved = weights.clone();
            moved[weight] += step;
            let outputs = outputs(&layers, &moved, &rows).outputs;
            outputs.iter().zip(&factors).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>()
        };
        for range in layers.all().flat_map(|layer| [layer.weights(), layer.biases()]) {
            let (mut error, mut size) = (0.0, 0.0);
            for weight in (0..24).map(|_| range.start + random.below(range.len())) {
                let slope = (loss(weight, STEP) - loss(weight, -STEP)) / f64::from(2.0 * STEP);
                error += (slope - f64::from(gradient[weight])).abs();
                size += slope.abs();
            }
            // Single precision, and the odd kink within a step, leave this much.
            assert!(error < 0.02 * size, "{range:?}: {error} of {size}");
        }
    }

    #[test]
    fn a_frame_changes_no_output_beyond_the_reach() {
        let layers = Layers::new(COLUMNS, 3, 5);
        let mut random = Random::new(1, 0);
        let weights = layers.random_weights(&mut random);
        let mut rows = normals(60 * COLUMNS.width(), &mut random);
        let before = outputs(&layers, &weights, &rows).outputs;
        rows[30 * COLUMNS.width()..][..COLUMNS.width()].fill(9.0);
        let after = outputs(&layers, &weights, &rows).outputs;
        let frames = before.chunks(16).zip(after.chunks(16)).enumerate();
        let distances = frames.filter(|(_, (a, b))| a != b).map(|(frame, _)| frame.abs_diff(30));
        assert!((layers.reach() - 2..=layers.reach()).contains(&distances.max().unwrap()));
    }
}
