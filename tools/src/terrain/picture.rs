//! Shaded relief, with tints and marks over it and a legend beside it. North is up.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::{FONT_8X13, FONT_9X15_BOLD};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, PrimitiveStyleBuilder, Rectangle};
use embedded_graphics::text::{Baseline, Text};
use rayon::prelude::*;
use sortie_terrain::{Bounds, LatLon, Offset, Scale, Terrain};

use crate::failure::Failure;

pub type Colour = [u8; 3];

// These stay apart for the colour-blind.
pub const RED: Colour = [213, 60, 0];
pub const ORANGE: Colour = [240, 160, 0];
pub const BLUE: Colour = [0, 90, 190];
pub const PURPLE: Colour = [150, 40, 150];
pub const BLACK: Colour = [20, 20, 20];
pub const WHITE: Colour = [255, 255, 255];
const NO_DATA: Colour = [70, 70, 80];
const LOWEST: Colour = [168, 176, 160];
const HIGHEST: Colour = [255, 250, 238];

const MAP: i32 = 900;
const TITLE: i32 = 36;
const LEGEND: i32 = 340;
const LEGEND_LINE: i32 = 22;
/// How much of a tint shows over the relief.
const TINT: f64 = 0.55;

pub struct Picture {
    canvas: Canvas,
    centre: LatLon,
    scale: Scale,
    pixel_m: f64,
    /// How brightly each pixel of the map is lit.
    light: Vec<f64>,
    /// Where the legend's next line goes.
    next: Point,
}

impl Picture {
    /// A square that holds `area`.
    pub fn new(title: &str, terrain: &Terrain, area: Bounds) -> Self {
        let (centre, scale) = (area.centre(), Scale::at(area.centre()));
        let pixel_m = 2.0 * scale.offset(centre, area.north_east).abs().max().max(100.0) / f64::from(MAP);
        let canvas = Canvas(vec![WHITE; ((MAP + LEGEND) * (MAP + TITLE)) as usize]);
        let mut picture =
            Self { canvas, centre, scale, pixel_m, light: Vec::new(), next: Point::new(MAP + 16, TITLE) };
        let Ok(_) = Text::new(title, Point::new(8, 23), MonoTextStyle::new(&FONT_9X15_BOLD, rgb(BLACK)))
            .draw(&mut picture.canvas);
        picture.shade(terrain);
        picture
    }

    fn shade(&mut self, terrain: &Terrain) {
        let heights_m = self.each_pixel(|place| terrain.height_msl_m(place));
        let [low_m, high_m] = heights_m
            .iter()
            .flatten()
            .fold([f64::MAX, f64::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        for (at, height_m) in (0..).zip(&heights_m) {
            let beside = |by: i32, along: i32| {
                let inside = (0..MAP).contains(&(along + by.signum()));
                heights_m[(if inside { at + by } else { at }) as usize].or(*height_m).unwrap_or_default()
            };
            // Lit from the north-west, with slopes doubled.
            let east = (beside(1, at % MAP) - beside(-1, at % MAP)) / self.pixel_m;
            let south = (beside(MAP, at / MAP) - beside(-MAP, at / MAP)) / self.pixel_m;
            let facing = (0.5 * (east + south) + 0.7) / (1.0 + east * east + south * south).sqrt();
            self.light.push(0.5 + 0.55 * facing.clamp(0.0, 0.9));
            let ground =
                height_m.map(|height_m| mix(LOWEST, HIGHEST, (height_m - low_m) / (high_m - low_m).max(1.0)));
            *self.canvas.on_map(at) =
                ground.map_or(NO_DATA, |ground| mix([0; 3], ground, self.light[at as usize]));
        }
        self.next.y = TITLE + MAP - 7 * LEGEND_LINE;
        self.swatch(HIGHEST, &format!("ground at {high_m:.0} m"));
        self.swatch(LOWEST, &format!("ground at {low_m:.0} m"));
        self.swatch(NO_DATA, "no data");
        self.note(&format!("centre {:.4}", self.centre));
        self.note("north is up");
        self.scale_bar();
        self.next.y = TITLE;
    }

    fn scale_bar(&mut self) {
        let lengths_m = (0..7).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u32.pow(power)));
        let length_m =
            lengths_m.take_while(|&length_m| f64::from(length_m) < 180.0 * self.pixel_m).last().unwrap_or(1);
        let pixels = (f64::from(length_m) / self.pixel_m).round() as u32;
        self.canvas.fill(Rectangle::new(self.next + Point::new(0, 5), Size::new(pixels, 5)), BLACK);
        self.canvas.write(&distance(length_m.into()), self.next + Point::new(pixels as i32 + 8, 1), BLACK);
    }

    /// Tints each place with the class that `class` picks for it.
    pub fn tint(&mut self, classes: &[(Colour, &str)], class: impl Fn(LatLon) -> Option<usize> + Sync) {
        for (at, class) in (0..).zip(self.each_pixel(class)) {
            if let Some(class) = class {
                let pixel = self.canvas.on_map(at);
                *pixel = mix(*pixel, mix([0; 3], classes[class].0, self.light[at as usize]), TINT);
            }
        }
        for &(colour, meaning) in classes {
            self.swatch(mix(LOWEST, colour, TINT), meaning);
        }
    }

    /// Draws each list of places as a line.
    pub fn lines(&mut self, colour: Colour, width: u32, meaning: &str, lines: &[Vec<LatLon>]) {
        let style = PrimitiveStyle::with_stroke(rgb(colour), width);
        for leg in lines.iter().flat_map(|line| line.windows(2)) {
            let Ok(()) = Line::new(self.pixel(leg[0]), self.pixel(leg[1]))
                .into_styled(style)
                .draw(&mut self.canvas.map());
        }
        if !lines.is_empty() {
            let middle = self.next + Point::new(0, 7);
            let Ok(()) =
                Line::new(middle, middle + Point::new(19, 0)).into_styled(style).draw(&mut self.canvas);
            self.explain(meaning);
        }
    }

    /// Draws a disc at each place, with its rank in it if they are `numbered`.
    pub fn marks(&mut self, colour: Colour, meaning: &str, places: &[LatLon], numbered: bool) {
        let style = PrimitiveStyleBuilder::new()
            .fill_color(rgb(colour))
            .stroke_color(rgb(WHITE))
            .stroke_width(2)
            .build();
        let disc = |centre| Circle::with_center(centre, if numbered { 21 } else { 13 }).into_styled(style);
        // The best is drawn last, so that nothing covers it.
        for (index, &place) in places.iter().enumerate().rev() {
            let (centre, rank) = (self.pixel(place), (index + 1).to_string());
            let Ok(()) = disc(centre).draw(&mut self.canvas.map());
            if numbered {
                self.canvas.write(&rank, centre - Point::new(4 * rank.len() as i32 - 1, 6), WHITE);
            }
        }
        if !places.is_empty() {
            let Ok(()) = disc(self.next + Point::new(10, 7)).draw(&mut self.canvas);
            self.explain(meaning);
        }
    }

    /// A line of the legend with no symbol.
    pub fn note(&mut self, text: &str) {
        self.canvas.write(text, self.next, BLACK);
        self.next.y += LEGEND_LINE;
    }

    pub fn png(&self) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, (MAP + LEGEND) as u32, (MAP + TITLE) as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.canvas.0.as_flattened()))
            .map_err(Failure::other)?;
        Ok(bytes)
    }

    fn swatch(&mut self, colour: Colour, meaning: &str) {
        let frame = Rectangle::new(self.next, Size::new(20, 14));
        self.canvas.fill(frame, BLACK);
        self.canvas.fill(frame.offset(-1), colour);
        self.explain(meaning);
    }

    fn explain(&mut self, meaning: &str) {
        self.note(&format!("    {meaning}"));
    }

    fn each_pixel<T: Send>(&self, value: impl Fn(LatLon) -> T + Sync) -> Vec<T> {
        let away = |at: i32| {
            Offset::new(f64::from(at % MAP - MAP / 2), f64::from(MAP / 2 - at / MAP)) * self.pixel_m
        };
        (0..MAP * MAP).into_par_iter().map(|at| value(self.scale.moved(self.centre, away(at)))).collect()
    }

    fn pixel(&self, place: LatLon) -> Point {
        let away = self.scale.offset(self.centre, place) / self.pixel_m;
        // The drawing library's arithmetic overflows beyond this, far outside the map.
        let away = (away / (away.amax() / 8_000.0).max(1.0)).map(|pixels| pixels.round() as i32);
        Point::new(MAP / 2 + away.x, TITLE + MAP / 2 - away.y)
    }
}

pub fn circle(centre: LatLon, radius_m: f64) -> Vec<LatLon> {
    let around = (0..=72).map(|step| libm::sincos(f64::from(5 * step).to_radians()));
    around.map(|(east, north)| centre.moved(Offset::new(east, north) * radius_m)).collect()
}

pub fn distance(metres: f64) -> String {
    if metres < 1e3 {
        format!("{metres:.0} m")
    } else {
        format!("{} km", super::output::rounded(metres / 1e3, 1))
    }
}

fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    [0, 1, 2].map(|at| (f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share) as u8)
}

fn rgb([red, green, blue]: Colour) -> Rgb888 {
    Rgb888::new(red, green, blue)
}

struct Canvas(Vec<Colour>);

impl Canvas {
    fn on_map(&mut self, at: i32) -> &mut Colour {
        &mut self.0[((TITLE + at / MAP) * (MAP + LEGEND) + at % MAP) as usize]
    }

    fn map(&mut self) -> impl DrawTarget<Color = Rgb888, Error = Infallible> {
        self.clipped(&Rectangle::new(Point::new(0, TITLE), Size::new_equal(MAP as u32)))
    }

    fn fill(&mut self, area: Rectangle, colour: Colour) {
        let Ok(()) = self.fill_solid(&area, rgb(colour));
    }

    fn write(&mut self, text: &str, top_left: Point, colour: Colour) {
        let Ok(_) =
            Text::with_baseline(text, top_left, MonoTextStyle::new(&FONT_8X13, rgb(colour)), Baseline::Top)
                .draw(self);
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new((MAP + LEGEND) as u32, (MAP + TITLE) as u32)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let whole = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| whole.contains(pixel.0)) {
            self.0[(at.y * (MAP + LEGEND) + at.x) as usize] = [colour.r(), colour.g(), colour.b()];
        }
        Ok(())
    }
}
