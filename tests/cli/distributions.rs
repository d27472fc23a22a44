//! `sigdet tfr`, as numbers and as pictures.

use std::f64::consts::TAU;

use super::*;

/// The red, green and blue of each pixel, in rows from the top.
fn pixels(desk: &Desk, name: &str) -> Vec<Vec<[u8; 3]>> {
    let file = std::io::Cursor::new(fs::read(desk.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    bytes.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect()
}

/// The rows of a picture's middle column that have the top colours of the scale. They are shares of
/// the height that has any of its colours, from the bottom.
fn brightest(desk: &Desk, name: &str) -> [f64; 2] {
    let picture = pixels(desk, name);
    let column = picture.iter().rev().map(|row| row[row.len() / 2]);
    let is_coloured =
        |&[red, green, blue]: &[u8; 3]| red.abs_diff(green).max(green.abs_diff(blue)) > 25;
    let column: Vec<_> = column.filter(is_coloured).collect();
    let is_yellow = |&[red, green, _]: &[u8; 3]| red > 180 && green > 200;
    let ends = [column.iter().position(is_yellow), column.iter().rposition(is_yellow)];
    ends.map(|row| row.unwrap() as f64 / column.len() as f64)
}

fn write_complex_tone(desk: &Desk, name: &str, length: usize, cycles: f64) {
    let turns = (0..length).map(|time| TAU * cycles * time as f64);
    let values: Vec<f64> = turns.flat_map(|angle| [angle.cos(), angle.sin()]).collect();
    let file = fs::File::create(desk.path(name)).unwrap();
    sigdet_io::write_complex_npy(file, &values, &[length]).unwrap();
}

#[test]
fn each_format_has_a_tone_in_its_bin() {
    let desk = Desk::new();
    let tone: Vec<f64> = (0..128).map(|time| (TAU * 0.125 * f64::from(time)).cos()).collect();
    sigdet_io::write_npy(fs::File::create(desk.path("batch.npy")).unwrap(), &tone, &[2, 64])
        .unwrap();
    desk.write("tone.csv", tone.iter().map(|value| format!("{value}\n")).collect::<String>());
    let summary = desk.json("tfr batch.npy --kind spwvd -o batch-out.npy");
    assert_eq!(summary["shape"], serde_json::json!([2, 64, 64]));

    let peak = |options: &str| {
        let summary = desk.json(&format!(
            "tfr tone.csv --kind pwvd --bins 32 --time-step 16 {options} -o out.csv"
        ));
        let table = desk.read("out.csv");
        let row: Vec<f64> =
            table.lines().nth(2).unwrap().split(',').map(|cell| cell.parse().unwrap()).collect();
        ((0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap(), summary)
    };
    assert_eq!(peak("").0, 8);
    let (bin, summary) =
        peak("--rate 64 --start 0.5 --end 1.5 --band 5 12 --window 0.25 --window-shape hann");
    assert_eq!((bin, &summary["shape"]), (3, &serde_json::json!([4, 8])));
    assert_eq!(summary["times"], serde_json::json!([0.5, 1.25]));
    assert_eq!(summary["frequencies"], serde_json::json!([5.0, 12.0]));
}

#[test]
fn a_negative_frequency_is_drawn_where_it_is_at_any_length() {
    let desk = Desk::new();
    let mut widths = Vec::new();
    for (length, kind) in
        [(8000, "spectrogram"), (8400, "spectrogram"), (500, "pwvd"), (9000, "spwvd")]
    {
        write_complex_tone(&desk, "tone.npy", length, -0.1);
        desk.text(&format!("tfr tone.npy --rate 1000 --kind {kind} --db-range 40 -o tone.png"));
        let [low, high] = brightest(&desk, "tone.png");
        assert!((low.midpoint(high) - 0.4).abs() < 0.01, "{kind} of {length}: {low} to {high}");
        widths.push(high - low);
    }
    assert!((widths[0] - widths[1]).abs() < 0.004, "{widths:?}");

    desk.text("tfr tone.npy --rate 1000 --band -150 50 -o band.png");
    let [low, high] = brightest(&desk, "band.png");
    assert!((low.midpoint(high) - 0.25).abs() < 0.01, "{low} to {high}");
    desk.refuses("tfr tone.npy --end 100 -o lost.npy", 1, &["negative frequencies", "--full-band"]);
    let summary = desk.json("tfr tone.npy --end 100 --full-band -o kept.npy");
    assert_eq!(summary["frequencies"][0], -0.5);
}

#[test]
fn marks_are_drawn_over_their_time_alone() {
    let desk = Desk::new();
    write_complex_tone(&desk, "tone.npy", 4000, -0.1);
    desk.write("marks.csv", "start,end,label\n0.5,1,call\n3,3.5,other\n");
    desk.text("tfr tone.npy --rate 1000 -o plain.png");
    desk.text("tfr tone.npy --rate 1000 --events marks.csv --label call -o marked.png");
    let (plain, marked) = (pixels(&desk, "plain.png").concat(), pixels(&desk, "marked.png"));
    let width = marked[0].len();
    let changed =
        marked.concat().into_iter().enumerate().filter(|&(place, own)| own != plain[place]);
    let columns: Vec<usize> = changed.map(|(place, _)| place % width).collect();
    assert!(columns.len() > 100 && columns.iter().all(|&column| column < width / 3));
}

#[test]
fn unusable_options_are_refused() {
    let desk = Desk::new();
    write_complex_tone(&desk, "tone.npy", 400, 0.1);
    for (options, cause) in [
        ("--bins 1000000 -o x.png", "16384 bins"),
        ("--start 400 -o x.png", "it lasts 400 samples"),
        ("--band 0.3 0.2 -o x.png", "--band must rise"),
        ("--window 1 -o x.png", "--window must be from 2"),
        ("--kind wvd --window 9 -o x.png", "no window"),
        ("--db-range 30 -o x.npy", "for a .png"),
    ] {
        desk.refuses(&format!("tfr tone.npy {options}"), 1, &[cause]);
    }
}
