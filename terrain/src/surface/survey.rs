//! Takes a gauge along a track, over whatever sheets and sea lie under it.

use smallvec::SmallVec;

use super::sheet::Sheet;
use super::track::{Parabola, Track};
use super::{Ground, Outside, Terrain};
use crate::coordinates::LatLon;
use crate::kernel::gauge::Gauge;
use crate::kernel::walk;

/// Rounding can leave a gap this wide between two sheets that meet.
const SLIVER_M: f64 = 0.05;

impl Terrain {
    /// The gauge's greatest reading along the track, or any reading over `enough`. None if any of it is off the data.
    #[inline(always)]
    pub(crate) fn survey(&self, track: &Track, mut gauge: Gauge, enough: f64) -> Option<f64> {
        if let Some((sheet, path)) = self.mosaic.sheet_under(track) {
            if gauge.greatest <= enough {
                walk(self.level, sheet, &path, &mut gauge, enough);
            }
            return Some(gauge.greatest);
        }
        self.survey_in_parts(track, gauge, enough)
    }

    /// Whether there is data all the way.
    pub(crate) fn covers(&self, from: LatLon, to: LatLon) -> bool {
        let finished = Gauge { greatest: f64::INFINITY, ..Gauge::above(Parabola::default()) };
        self.survey(&Track::new(from, to), finished, 0.0).is_some()
    }

    #[inline(never)]
    pub(crate) fn survey_in_parts(&self, track: &Track, mut gauge: Gauge, enough: f64) -> Option<f64> {
        self.ground(track.from).and(self.ground(track.to))?;
        if !track.is_short() {
            for (half, start) in track.halves().iter().zip([0.0, 0.5]) {
                gauge.greatest = self.survey(half, gauge.part(start, start + 0.5), enough)?;
            }
            return Some(gauge.greatest);
        }
        for Span { from, to, sheet } in self.spans(track)? {
            let mut part = gauge.part(from, to);
            match sheet {
                _ if gauge.greatest > enough => break,
                Some(sheet) => {
                    let path = track.across(&sheet.frame).map(|along| along.part(from, to));
                    walk(self.level, sheet, &path, &mut part, enough);
                }
                None => part.read_sea(),
            }
            gauge.greatest = part.greatest;
        }
        Some(gauge.greatest)
    }

    fn spans(&self, track: &Track) -> Option<SmallVec<[Span<'_>; 4]>> {
        let bounds = track.bounds();
        let mut borders = SmallVec::<[f64; 8]>::from_slice(&[0.0, 1.0]);
        for sheet in self.mosaic.sheets_touching(bounds) {
            sheet.add_borders(track.across(&sheet.frame), &mut borders);
        }
        if let Outside::Sea { unloaded } = &self.outside {
            // Land that is yet to be loaded may cut a corner of what looks like open sea.
            for land in unloaded.iter().filter(|land| land.overlap_deg(bounds) >= 0.0) {
                borders.extend(track.passes(land.south_west).chain(track.passes(land.north_east)));
            }
        }
        borders.sort_by(f64::total_cmp);
        let length_m = track.from.distance_m(track.to);
        let mut spans = SmallVec::<[Span; 4]>::new();
        for pair in borders.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let sheet = match self.ground(track.at(0.5 * (from + to))) {
                Some(Ground::Land(sheet, _)) => Some(sheet),
                _ if (to - from) * length_m < SLIVER_M && borders.len() > 2 => continue,
                Some(Ground::Sea) => None,
                None => return None,
            };
            match spans.last_mut() {
                Some(last) if last.sheet.map(std::ptr::from_ref) == sheet.map(std::ptr::from_ref) => {
                    last.to = to
                }
                _ => spans.push(Span { from, to, sheet }),
            }
        }
        Some(spans).filter(|spans| !spans.is_empty())
    }
}

/// A part of a track that lies over one sheet, or over the sea.
struct Span<'a> {
    from: f64,
    to: f64,
    sheet: Option<&'a Sheet>,
}
