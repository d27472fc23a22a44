//! What is known of a recording besides its samples.

use crate::clock::Timeline;
use crate::error::{counted, listed, quoted};
use crate::table::Heading;

/// What a file says about one of its channels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// Its name, such as `MLII` or `HHZ`.
    pub name: Option<String>,
    /// Samples a second: finite and positive.
    pub rate: Option<f64>,
    /// The unit of its samples, such as `uV`.
    pub unit: Option<String>,
    /// Its seismic station, as `NET.STA.LOC`.
    pub station: Option<String>,
}

/// The channels and the clock of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// There is at least one.
    pub channels: Vec<Channel>,
    /// Its clock, if it has one.
    pub timeline: Option<Timeline>,
    /// How many times slower than life its file plays. The rates are those of life.
    pub expansion: f64,
}

impl Description {
    /// That of samples of which nothing else is known.
    pub fn plain(channels: usize, rate: Option<f64>) -> Self {
        let channels = vec![Channel { rate, ..Channel::default() }; channels];
        Self { channels, timeline: None, expansion: 1.0 }
    }

    /// The indices of the channels of each station. Any other recording is one such group.
    pub fn stations(&self) -> Vec<Vec<usize>> {
        let indices: Vec<usize> = (0..self.channels.len()).collect();
        let station = |&index: &usize| &self.channels[index].station;
        indices.chunk_by(|a, b| station(a) == station(b)).map(Vec::from).collect()
    }

    /// The index of the channel that a user means by its name, or by its number `among` some,
    /// counted from 1. A seismic channel also answers to any name with its component's letter.
    pub fn find_channel(&self, wanted: &str, among: &[usize]) -> Result<usize, String> {
        let wanted = wanted.trim();
        if let Some(&index) = wanted.parse().ok().and_then(|n: usize| among.get(n.wrapping_sub(1)))
        {
            return Ok(index);
        }
        let key = Heading::new(wanted).key;
        let component = key.chars().last().filter(|_| matches!(key.len(), 1 | 3));
        let has_component =
            |name: &str| component.is_some_and(|it| name.to_lowercase().ends_with(it));
        type Test<'a> = &'a dyn Fn(&str, bool) -> bool;
        let tests: [Test<'_>; 3] = [
            &|name, _| name == wanted,
            &|name, _| !key.is_empty() && Heading::new(name).key == key,
            &|name, is_seismic| is_seismic && has_component(name),
        ];
        for test in tests {
            let mut found = (0..among.len()).filter(|&place| {
                let Channel { name, station, .. } = &self.channels[among[place]];
                name.as_deref().is_some_and(|name| test(name, station.is_some()))
            });
            match (found.next(), found.next()) {
                (None, _) => {}
                (Some(place), None) => return Ok(among[place]),
                (Some(first), Some(second)) => {
                    return Err(format!(
                        "channels {} and {} are both named {}; give --channel a number",
                        first + 1,
                        second + 1,
                        quoted(wanted)
                    ));
                }
            }
        }
        let names: Vec<&String> = among.iter().flat_map(|&it| &self.channels[it].name).collect();
        let names = if names.is_empty() { String::new() } else { format!(" ({})", listed(names)) };
        Err(format!(
            "there is no channel {}; the recording has {}{names}, which --channel counts from 1",
            quoted(wanted),
            counted(among.len(), "channel")
        ))
    }
}
