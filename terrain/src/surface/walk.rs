//! Reads a gauge wherever a track crosses an edge of a sheet's triangles.

use super::frame::Spot;
use super::gauge::Gauge;
use super::sheet::Sheet;
use super::track::Parabola;

pub(crate) fn walk(sheet: &Sheet, [x, y]: [Parabola; 2], gauge: &mut Gauge, enough: f64) {
    let read = |gauge: &mut Gauge, t: f64| gauge.read(t, sheet.height_m(Spot::new(x.at(t), y.at(t))));
    read(gauge, 0.0);
    let sections = ((x.slope.abs().max(y.slope.abs()) / 8.0) as u32) + 1;
    for section in 0..sections {
        let [from, to] = [section, section + 1].map(|at| f64::from(at) / f64::from(sections));
        read(gauge, to);
        let ([x0, x1], [y0, y1]) = ([x.at(from), x.at(to)], [y.at(from), y.at(to)]);
        for (start, end) in [(x0, x1), (y0, y1), (x0 - y0, x1 - y1)] {
            let pace = (to - from) / (end - start);
            for edge in start.min(end).floor() as i32 + 1..end.max(start).ceil() as i32 {
                read(gauge, from + (f64::from(edge) - start) * pace);
            }
        }
        if gauge.greatest > enough {
            return;
        }
    }
}
