//! Large exercises made from seeds. Every company flies an attack of its own, on an enemy who shoots back.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_terrain::{Bounds, LatLon, Offset, Terrain, right_of};

use crate::Mission;
use crate::campaign::pick;

/// From one column of companies to the next, which leaves each home out of the last enemy's reach.
const COLUMN_M: f64 = 30_000.0;
/// There is ground this far beyond the outermost lanes.
const MARGIN_M: f64 = 12_000.0;
const POSTS_PER_DEG: f64 = 1200.0;

/// Columns of lanes. Each lane has eight pilots in the west, and eight ground vehicles in the east.
#[derive(Clone, Copy, clap::Args)]
pub struct Front {
    #[arg(long, default_value_t = 60)]
    pub companies: u32,
    /// Lanes 2 km apart instead of 10, so that each company meets its neighbours and their enemies
    #[arg(long)]
    pub crowded: bool,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

impl Front {
    fn lane_m(self) -> f64 {
        if self.crowded { 2000.0 } else { 10_000.0 }
    }

    /// The front is about square.
    fn lanes(self) -> u32 {
        ((f64::from(self.companies) * COLUMN_M / self.lane_m()).sqrt().ceil() as u32).min(self.companies)
    }

    fn lane(self, company: u32) -> LatLon {
        let chance = &mut Pcg32::seed_from_u64(self.seed);
        let origin = LatLon::new(chance.random_range(-40.0..35.0), chance.random_range(-170.0..150.0));
        let (column, lane) = (company / self.lanes(), company % self.lanes());
        origin
            .moved(Offset::y() * f64::from(lane) * self.lane_m())
            .moved(Offset::x() * f64::from(column) * COLUMN_M)
    }

    fn bounds(self) -> Bounds {
        let ends = (0..self.companies).map(|company| self.lane(company));
        let ends = ends.flat_map(|home| [home, home.moved(Offset::x() * COLUMN_M)]);
        Bounds::around(ends).unwrap().widened(MARGIN_M)
    }

    pub fn scenario(self, terrain: &str) -> String {
        let (mut friendly, mut opposing, mut orders) = (String::new(), String::new(), String::new());
        for n in 1..=self.companies {
            let chance = &mut Pcg32::new(self.seed, n.into());
            let slack = 0.3 * self.lane_m();
            let home = self.lane(n - 1).moved(Offset::new(chance.random_range(0.0..2000.0), 0.0));
            let way = Offset::new(chance.random_range(14e3..20e3), chance.random_range(-slack..slack));
            let (along, length_m) = (way.normalize(), way.norm());
            let at = |out_m: f64, aside_m: f64| home.moved(along * out_m + right_of(along) * aside_m);
            let (area, holding) = (at(length_m, 0.0), at(length_m - 6500.0, 300.0));
            let position = at(length_m - 4200.0, chance.random_range(-500.0..500.0));
            let (out, back) = (at(0.3 * length_m, 500.0), at(0.3 * length_m, -500.0));

            let aircraft = pick(&["AH-64D", "AH-64D", "AH-64A", "AH-1W"], chance);
            writeln!(
                friendly,
                r#"<unit name="A{n}" at="{home}"><platform type="{aircraft}" count="8"/></unit>"#
            )
            .unwrap();
            let marches = chance.random_bool(1.0 / 3.0);
            let start = if marches { at(length_m + 2500.0, 0.0) } else { area };
            let vehicles = r#"<platform type="T-72" count="5"/><platform type="BMP-2" count="2"/><platform type="ZSU-23-4"/>"#;
            writeln!(opposing, r#"<unit name="T{n}" at="{start}" radius="400 m">{vehicles}</unit>"#).unwrap();
            if marches {
                let tasks = format!(r#"<execution><move to="{area}" speed="10 kt"/></execution>"#);
                writeln!(orders, r#"<opord id="M{n}" from="RED" to="T{n}">{tasks}</opord>"#).unwrap();
            }
            let (speed, mode) = (chance.random_range(80..=120), pick(&["contour", "low-level"], chance));
            let (tasks, measures) = if chance.random_bool(0.4) {
                (r#"<attack-by-fire into="EA"/>"#.into(), String::new())
            } else {
                (
                    format!(
                        r#"<move route="RED" to="HA" speed="{speed} kt" mode="{mode}"/><attack-by-fire from="BP" into="EA"/><return route="BLUE"/>"#
                    ),
                    format!(
                        r#"<route name="RED">{home}; {out}; {holding}</route><route name="BLUE">{holding}; {back}; {home}</route>
    <holding-area name="HA" at="{holding}" radius="400 m"/><battle-position name="BP" at="{position}" radius="700 m"/>"#
                    ),
                )
            };
            let corners = [(-900.0, -900.0), (900.0, -700.0), (900.0, 700.0), (-900.0, 900.0)];
            let corners =
                corners.map(|(out_m, aside_m)| at(length_m + out_m, aside_m).to_string()).join("; ");
            let shape = if chance.random_bool(0.25) {
                format!(">{corners}</engagement-area>")
            } else {
                format!(r#" at="{area}" radius="1000 m"/>"#)
            };
            writeln!(
                orders,
                r#"<opord id="BN-{n}" from="BN" to="A{n}">
  <situation><enemy type="T-72" count="5" at="EA"/></situation>
  <execution>{tasks}</execution>
  <overlay>{measures}<engagement-area name="EA"{shape}</overlay>
</opord>"#
            )
            .unwrap();
        }
        format!(
            "<scenario name=\"Front {}\">\n<terrain src=\"{terrain}\"/>\n<force side=\"friendly\">\n{friendly}</force>\n\
             <force side=\"opposing\">\n{opposing}</force>\n{orders}</scenario>\n",
            self.seed
        )
    }

    /// With its terrain in memory.
    pub fn mission(self) -> Mission {
        let (Bounds { south_west, north_east }, mountains) = (self.bounds(), Mountains::new());
        let terrain = Terrain::from_fn(south_west, north_east, 3.0, |place| {
            let [east, north] = [place.lon_deg, place.lat_deg].map(|deg| (deg * POSTS_PER_DEG) as i64);
            mountains.height_m(east, north).into()
        });
        Mission::new(self.scenario("flat"), terrain).seed(self.seed)
    }

    /// Writes the scenario and its SRTM tiles into a folder, and gives the scenario's path.
    pub fn write(self, folder: &Path) -> io::Result<PathBuf> {
        fs::create_dir_all(folder.join("tiles"))?;
        let (Bounds { south_west, north_east }, mountains) = (self.bounds(), Mountains::new());
        let span = |from: f64, to: f64| from.floor() as i64..=to.floor() as i64;
        for lat in span(south_west.lat_deg, north_east.lat_deg) {
            for lon in span(south_west.lon_deg, north_east.lon_deg) {
                let side = POSTS_PER_DEG as i64;
                let posts = (0..=side).rev().flat_map(|north| (0..=side).map(move |east| (east, north)));
                let heights =
                    posts.map(|(east, north)| mountains.height_m(lon * side + east, lat * side + north));
                let (north, east) = (if lat < 0 { 'S' } else { 'N' }, if lon < 0 { 'W' } else { 'E' });
                let name = format!("tiles/{north}{:02}{east}{:03}.hgt", lat.abs(), lon.abs());
                fs::write(folder.join(name), heights.flat_map(i16::to_be_bytes).collect::<Vec<_>>())?;
            }
        }
        let path = folder.join("front.xml");
        fs::write(&path, self.scenario("tiles")).map(|()| path)
    }
}

/// The built-in mountains, mirrored again and again, so that real ground covers the earth without a seam.
struct Mountains(Vec<Vec<i16>>);

impl Mountains {
    fn new() -> Self {
        let terrain = Terrain::demo();
        let Bounds { south_west, north_east } = terrain.bounds().unwrap();
        let posts = |from: f64, to: f64| {
            (0..((to - from) * POSTS_PER_DEG) as u32).map(move |post| from + f64::from(post) / POSTS_PER_DEG)
        };
        let row = |lat| {
            let places = posts(south_west.lon_deg, north_east.lon_deg).map(|lon| LatLon::new(lat, lon));
            places.map(|place| terrain.height_msl_m(place).unwrap().round() as i16).collect()
        };
        Self(posts(south_west.lat_deg, north_east.lat_deg).map(row).collect())
    }

    /// By the posts from Greenwich and from the equator.
    fn height_m(&self, east: i64, north: i64) -> i16 {
        let mirrored = |post: i64, count: usize| {
            let last = count as i64 - 1;
            (post.rem_euclid(2 * last) - last).unsigned_abs() as usize
        };
        let row = &self.0[mirrored(north, self.0.len())];
        row[mirrored(east, row.len())]
    }
}
