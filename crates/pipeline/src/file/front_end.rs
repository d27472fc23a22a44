use serde::{Deserialize, Serialize};
use sigdet_core::Field;
use sigdet_scan::{Adaptation, Band, Colour, Equalising, FrontEnd, GapRules};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedFrontEnd {
    pub(super) complex_input: bool,
    pub(super) channels: usize,
    pub(super) rate: Option<f64>,
    pub(super) centre: f64,
    pub(super) window: usize,
    pub(super) dropout: Option<f64>,
    pub(super) spikes: bool,
    pub(super) cautious: bool,
    pub(super) removes_baseline: bool,
    pub(super) cfar_span: Option<usize>,
    pub(super) equaliser: Option<SavedEqualiser>,
    pub(super) ceiling: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedEqualiser {
    follows: Follows,
    band: [f64; 2],
    windows: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    centred: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Follows {
    Nothing,
    Level,
    Colour,
    Toward([f64; Colour::BANDS]),
}

impl From<FrontEnd> for SavedFrontEnd {
    fn from(front_end: FrontEnd) -> Self {
        let equaliser = |Equalising { adaptation, band, windows, is_centred }| {
            let follows = match adaptation {
                Adaptation::None => Follows::Nothing,
                Adaptation::Level => Follows::Level,
                Adaptation::Colour => Follows::Colour,
                Adaptation::Toward(aim) => Follows::Toward(aim.0),
            };
            SavedEqualiser { follows, band, windows, centred: is_centred }
        };
        Self {
            complex_input: front_end.field == Field::Complex,
            channels: front_end.channels,
            rate: front_end.band.map(|band| band.rate),
            centre: front_end.band.map_or(0.0, |band| band.centre),
            window: front_end.window,
            dropout: front_end.gaps.dropout,
            spikes: front_end.gaps.spikes,
            cautious: front_end.gaps.is_cautious,
            removes_baseline: front_end.removes_baseline,
            cfar_span: front_end.cfar_span,
            equaliser: front_end.equalising.map(equaliser),
            ceiling: front_end.ceiling,
        }
    }
}

impl From<SavedFrontEnd> for FrontEnd {
    fn from(saved: SavedFrontEnd) -> Self {
        let equalising = |SavedEqualiser { follows, band, windows, centred }| {
            let adaptation = match follows {
                Follows::Nothing => Adaptation::None,
                Follows::Level => Adaptation::Level,
                Follows::Colour => Adaptation::Colour,
                Follows::Toward(aim) => Adaptation::Toward(Colour(aim)),
            };
            Equalising { adaptation, band, windows, is_centred: centred }
        };
        Self {
            field: if saved.complex_input { Field::Complex } else { Field::Real },
            channels: saved.channels,
            band: saved.rate.map(|rate| Band { rate, centre: saved.centre }),
            window: saved.window,
            gaps: GapRules {
                dropout: saved.dropout,
                spikes: saved.spikes,
                is_cautious: saved.cautious,
            },
            removes_baseline: saved.removes_baseline,
            cfar_span: saved.cfar_span,
            equalising: saved.equaliser.map(equalising),
            ceiling: saved.ceiling,
        }
    }
}
