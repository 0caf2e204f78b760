//! Small plots, as SVG.

use super::statistics::Estimate;
use super::summary::Measure;

pub const MOST_SERIES: usize = 6;
const SIZE: [f64; 2] = [380.0, 210.0];
const LEFT: f64 = 46.0;
const RIGHT: f64 = 372.0;
const TOP: f64 = 18.0;
const BOTTOM: f64 = 186.0;
const MOST_BINS: f64 = 24.0;
/// About as many letters as fit along the bottom.
const LETTERS: usize = 48;

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The least of 1, 2 and 5 times a power of ten that is at least this.
fn round_step(least: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(least).floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// An axis with round ends.
#[derive(Clone, Copy)]
struct Scale {
    first: f64,
    step: f64,
    steps: usize,
}

impl Scale {
    fn around(low: f64, high: f64, least_step: f64) -> Self {
        let step = round_step(((high - low) / 5.0).max(least_step));
        let first = (low / step).floor();
        Self { first: first * step, step, steps: (((high / step - 1e-9).ceil() - first) as usize).max(1) }
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * ((value - self.first) / (self.step * self.steps as f64)).clamp(0.0, 1.0)
    }

    fn grid(&self, words: impl Fn(f64) -> String) -> String {
        let line = |step| {
            let value = self.first + self.step * step as f64;
            let (x, y, words) = (LEFT - 6.0, self.y(value), words(value));
            format!(
                r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/><text class="y" x="{x}" y="{y:.1}">{words}</text>"#
            )
        };
        (0..=self.steps).map(line).collect()
    }
}

/// The middle of one of so many equal parts of the width.
fn middle(part: f64, parts: usize) -> f64 {
    LEFT + (RIGHT - LEFT) * (part + 0.5) / parts as f64
}

/// As many of the labels as fit, evenly spaced. Each has its `x`.
fn along_the_bottom(labels: &[(f64, String)]) -> String {
    let shortened = |label: &str| match label.char_indices().nth(LETTERS / labels.len().min(3) - 1) {
        Some((at, _)) => format!("{}…", &label[..at]),
        None => label.into(),
    };
    let longest = labels.iter().map(|(_, label)| shortened(label).chars().count()).max().unwrap_or_default();
    let y = BOTTOM + 16.0;
    let text = |(x, label): &(f64, String)| {
        format!(r#"<text x="{x:.1}" y="{y}">{}</text>"#, escaped(&shortened(label)))
    };
    labels.iter().step_by(((longest + 1) * labels.len()).div_ceil(LETTERS + 3).max(1)).map(text).collect()
}

fn figure(title: &str, note: &str, drawing: &str) -> String {
    let (title, note, [width, height]) = (escaped(title), escaped(note), SIZE);
    format!(
        r#"<figure><figcaption><b>{title}</b><span>{note}</span></figcaption>
<svg viewBox="0 0 {width} {height}" role="img" aria-label="{title}">{drawing}</svg></figure>
"#
    )
}

/// One measure's estimates and intervals. Each series has one, or none, for each of `labels`.
pub fn intervals(title: &str, note: &str, labels: &[String], series: &[Vec<Option<&Measure>>]) -> String {
    let ends = |it: &Estimate| [it.low, it.high].map(|end| end.unwrap_or(it.estimate));
    let all = || series.iter().flatten().flatten();
    let Some(any) = all().next() else { return String::new() };
    // No measure can be negative, although its interval can reach there.
    let low = all().map(|it| ends(&it.estimate)[0]).fold(f64::INFINITY, f64::min).max(0.0);
    let high = all().map(|it| ends(&it.estimate)[1]).fold(low, f64::max);
    let scale = if any.is_share() {
        Scale::around(0.0, 1.0, 0.0)
    } else {
        Scale::around(low, high, 0.001 * high.max(1.0))
    };
    let mut drawing = scale.grid(|value| any.words(value));
    for (number, measures) in series.iter().enumerate() {
        let aside = 0.09 * (number as f64 - (series.len() - 1) as f64 / 2.0);
        let (mut line, mut marks) = (String::new(), String::new());
        for (at, measure) in measures.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
            let (x, y) = (middle(at as f64 + aside, labels.len()), scale.y(measure.estimate.estimate));
            let [low, high] = ends(&measure.estimate).map(|end| scale.y(end));
            let tip = escaped(&format!("{}: {}", labels[at], measure.with_interval()));
            line += &format!("{x:.1},{y:.1} ");
            marks += &format!(
                r#"<path d="M{x:.1} {low:.1}V{high:.1}"/><circle cx="{x:.1}" cy="{y:.1}" r="3.5"><title>{tip}</title></circle>"#
            );
        }
        drawing += &format!(r#"<g class="series s{number}"><polyline points="{line}"/>{marks}</g>"#);
    }
    let labels =
        labels.iter().enumerate().map(|(at, label)| (middle(at as f64, labels.len()), label.clone()));
    figure(title, note, &(drawing + &along_the_bottom(&Vec::from_iter(labels))))
}

/// How the runs of one case are spread. Each bin is centred on a round number.
pub struct Histogram {
    first: f64,
    width: f64,
    counts: Vec<u64>,
}

impl Histogram {
    pub fn between(min: f64, max: f64) -> Self {
        let are_counts = min.fract() == 0.0 && max.fract() == 0.0;
        let width = round_step(((max - min) / MOST_BINS).max(if are_counts { 1.0 } else { 0.001 }));
        let (first, last) = ((min / width).round(), (max / width).round());
        Self { first: first * width, width, counts: vec![0; (last - first) as usize + 1] }
    }

    pub fn add(&mut self, value: f64) {
        let bin = (((value - self.first) / self.width).round() as usize).min(self.counts.len() - 1);
        self.counts[bin] += 1;
    }

    /// With the mean and its interval above the bars.
    pub fn figure(&self, measure: &Measure) -> String {
        let (bins, most) = (self.counts.len(), self.counts.iter().copied().max().unwrap_or_default());
        let scale = Scale::around(0.0, most as f64, 1.0);
        let (mut drawing, mut labels) = (scale.grid(|runs| runs.to_string()), Vec::new());
        let width = (0.9 * (RIGHT - LEFT) / bins as f64).min(48.0);
        for (bin, &count) in self.counts.iter().enumerate() {
            let (centre, value) =
                (middle(bin as f64, bins), measure.words(self.first + self.width * bin as f64));
            let (x, y) = (centre - width / 2.0, scale.y(count as f64));
            drawing += &format!(
                r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{:.1}"><title>{value}: {count}</title></rect>"#,
                BOTTOM - y
            );
            labels.push((centre, value));
        }
        let Estimate { estimate, low, high, .. } = measure.estimate;
        let x = |value: f64| middle((value - self.first) / self.width, bins).clamp(LEFT, RIGHT);
        let ([low, high], mean, y) =
            ([low, high].map(|end| x(end.unwrap_or(estimate))), x(estimate), TOP - 9.0);
        drawing += &format!(
            r#"<g class="series s1"><path d="M{low:.1} {y}H{high:.1}"/><circle cx="{mean:.1}" cy="{y}" r="3.5"/></g>"#
        );
        figure(
            &measure.measure,
            &format!("mean {}", measure.with_interval()),
            &(drawing + &along_the_bottom(&labels)),
        )
    }
}
