//! Figures and pages as a caller sees them, on awkward data and awkward text.

use roxmltree::Document;
use sigdet_report::{Axis, Chart, Heatmap, Page};

const AWKWARD: &str = "<script>a && \"b\" 'c'</script>\0\x1b\u{ffff}\n]]> Ωж鯨";
const SHOWN: &str = "<script>a && \"b\" 'c'</script>\u{fffd}\u{fffd}\u{fffd} ]]> Ωж鯨";

fn chart() -> Chart {
    Chart::new(Axis::linear("x"), Axis::linear("y"))
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

/// Checks that the SVG is well formed and that no line or polygon leaves the picture.
fn assert_contained(svg: &str) {
    let document = Document::parse(svg).unwrap();
    let numbers = |text: &str| -> Vec<u32> {
        text.trim().split([' ', ',']).map(|number| number.parse().unwrap()).collect()
    };
    let view = numbers(document.root_element().attribute("viewBox").unwrap());
    for points in document.descendants().filter_map(|node| node.attribute("points")) {
        let inside = |point: &[u32]| point[0] <= view[2] && point[1] <= view[3];
        assert!(numbers(points).chunks(2).all(inside), "{points}");
    }
}

fn count_pixels(png: Vec<u8>, colour: [u8; 3]) -> usize {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.chunks(3).filter(|&pixel| pixel == colour).count()
}

#[test]
fn text_stays_text_in_figures() {
    let chart = Chart::new(Axis::linear(AWKWARD), Axis::log("")).line(AWKWARD, vec![(1.0, 1.0)]);
    let svg = chart.clone().wide().to_svg().unwrap();
    assert_eq!(texts(&svg).iter().filter(|&text| text == SHOWN).count(), 2);
    chart.to_png().unwrap();
}

#[test]
fn text_stays_text_in_pages() {
    let page = Page::new(AWKWARD)
        .heading(AWKWARD)
        .paragraph(AWKWARD)
        .note(AWKWARD)
        .facts(vec![(AWKWARD.into(), AWKWARD.into())])
        .table([AWKWARD], [[AWKWARD]])
        .figure(AWKWARD, AWKWARD, chart());
    let html = page.to_html().unwrap();
    let escaped = SHOWN.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    assert_eq!(html.matches(&escaped.replace('"', "&quot;")).count(), 12);
    assert!(!html.contains("<script"));
}

#[test]
fn consecutive_figures_of_one_size_share_a_grid() {
    let figures = [chart(), chart(), chart().wide()];
    let page = figures.into_iter().fold(Page::new(""), |page, chart| page.figure("", "", chart));
    assert_eq!(page.to_html().unwrap().matches("class=\"grid").count(), 2);
}

#[test]
fn unnamed_series_and_missing_rules_have_no_legend_entry() {
    let bare = chart().line("", vec![(0.0, 0.0), (1.0, 1.0)]);
    let ruled = bare.clone().vertical("a", f64::NAN).horizontal("b", f64::INFINITY);
    assert_eq!(ruled.to_svg(), bare.to_svg());
    let labels = |chart: Chart| texts(&chart.to_svg().unwrap()).len();
    assert_eq!(labels(bare.clone().vertical("a", 0.5)), labels(bare) + 1);
}

#[test]
fn any_values_on_any_range_are_drawn_within_the_picture() {
    let (inf, max) = (f64::INFINITY, f64::MAX);
    let values =
        [f64::NAN, -inf, -max, -1.0, 0.0, 5e-324, 1e-21, 1.0, 1.0 + 1e-12, 1e300, max, inf];
    let pairs = values.iter().flat_map(|&a| values.map(|b| (a, b)));
    for (a, b) in pairs {
        for axis in [Axis::linear(""), Axis::log("")] {
            let points: Vec<_> =
                values.iter().flat_map(|&value| [(a, value), (value, b)]).collect();
            let chart = Chart::new(axis.clone().range(a, b), axis.clone())
                .line("empty", Vec::new())
                .dashed("", points.clone())
                .band("", points.iter().map(|&(x, y)| (x, a, y)).collect())
                .points("", points)
                .histogram("", &[])
                .histogram("", &[a, b])
                .vertical("", a)
                .horizontal("", b);
            assert_contained(&chart.to_svg().unwrap());
            if a == -max || a == b {
                chart.to_png().unwrap();
                let map = Heatmap::new(vec![a, b], 1, axis.clone().range(a, b), axis);
                assert_contained(&map.span(a, b).markers(vec![(a, b)]).to_svg().unwrap());
            }
        }
    }
}

#[test]
fn a_million_points_make_a_small_file() {
    let noise = |index: i32| (f64::from(index).sin() * 43_758.545_3).fract();
    let series = |point: &dyn Fn(i32) -> (f64, f64)| (0..1_000_000).map(point).collect::<Vec<_>>();
    let trace = series(&|index| (index.into(), noise(index)));
    let gappy = series(&|index| (index.into(), noise(index).sqrt()));
    let cloud = series(&|index| (noise(index), noise(index + 1_000_000)));
    let band = trace.iter().map(|&(x, y)| (x, y, y + 1.0)).collect();
    for chart in [
        chart().dashed("", trace).band("", band).wide(),
        chart().line("", gappy),
        chart().line("", cloud.clone()),
        chart().points("", cloud),
    ] {
        let bytes = chart.to_svg().unwrap().len();
        assert!(bytes < 200_000, "{bytes}");
    }
}

#[test]
fn a_png_shows_the_data_in_its_colours() {
    let line = chart().line("", vec![(0.0, 0.0), (1.0, 1.0)]);
    assert!(count_pixels(line.to_png().unwrap(), [0x3f, 0x90, 0xda]) > 1000);

    let map = Heatmap::new(vec![0.0, 0.0, 0.0, 1.0], 2, Axis::linear(""), Axis::linear("")).small();
    let area = |colour| count_pixels(map.to_png().unwrap(), colour) as f64;
    let (darkest, brightest) = ([0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]);
    assert!((area(darkest) / area(brightest) - 3.0).abs() < 0.05);
}
