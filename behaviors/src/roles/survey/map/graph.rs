//! The route graph: each node is joined to its nearest neighbour in every direction that the terrain and the
//! airspace allow.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::sync::OnceLock;

use petgraph::algo::{astar, dijkstra};
use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;
use serde::{Deserialize, Serialize};

use crate::roles::survey::{Point, least};

const SECTORS: usize = 12;
/// How many of the nearest nodes in a sector are tried.
const TRIES: u8 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RouteGraph {
    /// In whole metres, like the links' costs.
    points: Vec<[i32; 2]>,
    links: Vec<(u16, u16, u32)>,
    #[serde(skip)]
    derived: OnceLock<Derived>,
}

/// What each station works out for itself, when it first needs it.
#[derive(Clone, Debug)]
struct Derived {
    graph: UnGraph<(), u32, u16>,
    distances_m: Vec<OnceLock<Vec<f32>>>,
}

impl PartialEq for RouteGraph {
    fn eq(&self, other: &Self) -> bool {
        (&self.points, &self.links) == (&other.points, &other.links)
    }
}

impl RouteGraph {
    /// `cost_m` is for a straight line, and `None` where none can be flown.
    pub fn new(points: &[Point], cost_m: impl Fn(Point, Point) -> Option<f64>) -> Self {
        let mut costs = BTreeMap::new();
        for (one, &from) in (0_u16..).zip(points) {
            let others = (0_u16..).zip(points).filter(|&(other, _)| other != one);
            let mut others: Vec<_> =
                others.map(|(other, &to)| ((to - from).norm_squared() as u64, other)).collect();
            others.sort_unstable();
            let mut tries = [TRIES; SECTORS];
            for (_, other) in others {
                let to = points[usize::from(other)];
                let angle = libm::atan2(to.y - from.y, to.x - from.x) + PI;
                let tries_left = &mut tries[(angle / TAU * SECTORS as f64) as usize % SECTORS];
                if *tries_left > 0 {
                    let cost =
                        costs.entry((one.min(other), one.max(other))).or_insert_with(|| cost_m(from, to));
                    // A node at the same place leads nowhere.
                    *tries_left = match cost {
                        Some(_) if (to - from).norm() < 1.0 => *tries_left,
                        Some(_) => 0,
                        None => *tries_left - 1,
                    };
                }
                if tries == [0; SECTORS] {
                    break;
                }
            }
        }
        let links =
            costs.into_iter().filter_map(|((one, other), cost_m)| Some((one, other, cost_m?.round() as u32)));
        Self {
            points: points.iter().copied().map(in_metres).collect(),
            links: links.collect(),
            derived: OnceLock::new(),
        }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.points.len(), self.links.len())
    }

    pub fn point(&self, node: usize) -> Point {
        self.points[node].map(f64::from).into()
    }

    pub fn nodes(&self) -> impl Iterator<Item = (usize, Point)> {
        (0..self.points.len()).map(|node| (node, self.point(node)))
    }

    /// Of those from which `hub` can be reached.
    pub fn nearest(&self, point: Point, hub: usize) -> usize {
        let joined = self.nodes().filter(|&(node, _)| self.distance_m(hub, node).is_finite());
        least(joined, |(_, at)| (at - point).norm_squared()).map_or(hub, |(node, _)| node)
    }

    fn derived(&self) -> &Derived {
        self.derived.get_or_init(|| {
            let mut graph = UnGraph::with_capacity(self.points.len(), self.links.len());
            self.points.iter().for_each(|_| _ = graph.add_node(()));
            graph.extend_with_edges(&self.links);
            Derived { graph, distances_m: vec![OnceLock::new(); self.points.len()] }
        })
    }

    /// By the cheapest route, and infinite if there is none. The first question from a node answers all from it.
    #[inline]
    pub fn distance_m(&self, from: usize, to: usize) -> f64 {
        let Derived { graph, distances_m } = self.derived();
        let row = distances_m[from].get_or_init(|| {
            let costs = dijkstra(graph, NodeIndex::new(from), None, |link| u64::from(*link.weight()));
            graph
                .node_indices()
                .map(|node| costs.get(&node).map_or(f32::INFINITY, |&cost| cost as f32))
                .collect()
        });
        row[to].into()
    }

    /// The nodes of the cheapest route on the links that are open now.
    pub fn route(
        &self,
        from: usize,
        to: usize,
        is_open: impl Fn(Point, Point) -> bool,
    ) -> Option<Vec<usize>> {
        let point = |node: NodeIndex<u16>| self.point(node.index());
        let open = petgraph::visit::EdgeFiltered::from_fn(&self.derived().graph, |link| {
            is_open(point(link.source()), point(link.target()))
        });
        let left_m = |node: NodeIndex<u16>| self.distance_m(to, node.index());
        let found = astar(
            &open,
            NodeIndex::new(from),
            |node| node.index() == to,
            |link| f64::from(*link.weight()),
            left_m,
        );
        Some(found?.1.into_iter().map(NodeIndex::index).collect())
    }
}

pub fn in_metres(point: Point) -> [i32; 2] {
    [point.x, point.y].map(|metres| metres.round() as i32)
}
