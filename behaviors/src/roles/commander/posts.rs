//! Each crew's post in a battle position: its firing points, and its ways in and out.

use sortie_ops_orders::{Class, FlightMode};
use sortie_terrain::{FiringPosition, FiringSite, LatLon};

use super::plot::Plot;
use crate::reasoning::teamwork::Rank;
use crate::roles::mission::{Activity, FiringPoint, Position, Post, height_agl_m};
use crate::roles::passage::{Passage, compass};

const SHIFT_M: f64 = 55.0;
const SHARED_WAY_M: f64 = 260.0;
const SHARED_WAY_IN_HASTE_M: f64 = 700.0;

impl Plot<'_> {
    /// By rank, from `primaries` in the order of march. The crews come from `holding`, or `from` another position.
    pub(super) fn posts(
        &self,
        primaries: &[FiringPosition],
        site: &FiringSite,
        holding: &str,
        from: Option<&Position>,
    ) -> Vec<Post> {
        let mut posts = Vec::new();
        for (&rank, primary) in self.march.iter().zip(primaries) {
            let spot =
                self.chart.place(holding).map_or(primary.place, |place| place.spots[usize::from(rank)]);
            let origin = from.map_or(spot, |from| self.reckon(rank, from));
            // Finding a way is most of the work, so a crew follows in the tracks of one whose post is near.
            let nearness_m = |post: &Post| post.points[0].place.distance_m(primary.place);
            let nearest = posts.iter().min_by_key(|post| nearness_m(post) as u64);
            let near_m = if self.estimate.is_repair() { SHARED_WAY_IN_HASTE_M } else { SHARED_WAY_M };
            let guide = nearest.filter(|post| nearness_m(post) < near_m);
            let way_in = self.covered_way(origin, primary.place, guide.map(|post| &post.way_in[..]));
            let way_out = match from {
                None => way_in.iter().rev().copied().collect(),
                Some(_) => {
                    self.covered_way(primary.place, spot, posts.first().map(|post: &Post| &post.way_out[..]))
                }
            };
            posts.push(Post { points: self.firing_points(primary, site), way_in, way_out });
        }
        let slot_of = |rank: usize| {
            self.march.iter().position(|&it| usize::from(it) == rank).unwrap_or(posts.len() - 1)
        };
        (0..self.estimate.roster.spots.len()).map(|rank| posts[slot_of(rank)].clone()).collect()
    }

    /// About where a crew is that was sent to a position. One that is still on its way is taken to be abreast of the commander.
    fn reckon(&self, rank: Rank, position: &Position) -> LatLon {
        let way = &position.posts[usize::from(rank)].way_in;
        let is_scout = self.estimate.previous.iter().any(|(old, _)| old.march[..old.scouts].contains(&rank));
        let along_m = match self.estimate.step().map(|step| step.activity) {
            Some(Activity::Scout(_)) if !is_scout || !self.estimate.step_is_over => 0.0,
            Some(Activity::Occupy(_)) if !is_scout => self.estimate.along_m,
            _ => f64::MAX,
        };
        let way = Passage::join(way, way[0]);
        way.place_at(along_m.clamp(0.0, way.length_m()), 0.0)
    }

    /// Where there are too few good posts, the others wait nearby.
    pub(super) fn add_reserves(&self, posts: &mut Vec<FiringPosition>, site: &FiringSite) {
        let best = posts[0];
        for place in best.place.places_within(site.separation_m * (3 + site.count) as f64, site.separation_m)
        {
            if posts.len() == site.count {
                return;
            }
            let clear = posts.iter().all(|post| post.place.distance_m(place) > 0.95 * site.separation_m);
            if let Some(up) =
                self.setting.terrain.above_ground(place, 60.0).filter(|_| clear && self.is_free(place))
            {
                posts.push(FiringPosition {
                    place,
                    unmask_height_msl_m: up.height_msl_m,
                    covered: false,
                    ..best
                });
            }
        }
        posts.resize(site.count, best);
    }

    /// The primary, and two more to shift to.
    fn firing_points(&self, primary: &FiringPosition, site: &FiringSite) -> Vec<FiringPoint> {
        let around = (0..8).map(|point| primary.place.moved(compass(point, 8) * SHIFT_M));
        let candidates = around.filter(|_| self.class() == Class::Helicopter).collect();
        let others = self.setting.terrain.firing_positions(&FiringSite {
            candidates,
            separation_m: 50.0,
            count: 2,
            ..site.clone()
        });
        let worthy =
            others.iter().enumerate().filter(|(at, other)| *at == 0 || other.covered >= primary.covered);
        let all = [primary].into_iter().chain(worthy.map(|(_, other)| other));
        all.map(|it| FiringPoint {
            place: it.place,
            unmask_height_msl_m: it.unmask_height_msl_m,
            covered: it.covered,
        })
        .collect()
    }

    fn covered_way(&self, from: LatLon, to: LatLon, guide: Option<&[LatLon]>) -> Vec<LatLon> {
        if let Some([_, turns @ .., _]) = guide {
            return [from].into_iter().chain(turns.iter().copied()).chain([to]).collect();
        }
        let request = self.hazards.request(from, to, height_agl_m(FlightMode::NapOfTheEarth) + 4.0);
        self.setting.terrain.covered_route(&request).map_or(vec![from, to], |route| route.points)
    }
}
