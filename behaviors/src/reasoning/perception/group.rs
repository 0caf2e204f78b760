//! Contacts seen as groups, and groups of groups.

use sortie_terrain::{LatLon, Offset, Scale};

use crate::interface::{Contact, ContactId};

/// The widest gap inside a group, at each level from the outside in: about a company, then a platoon.
const GAPS_M: [f64; 2] = [1000.0, 250.0];
/// A group this many times longer than it is wide has a formation.
const ELONGATION: f64 = 2.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub members: Vec<ContactId>,
    pub centre: LatLon,
    /// From the centre to the farthest member.
    pub extent_m: f64,
    /// The members' mean.
    pub velocity: Offset,
    pub formation: Formation,
    /// The smaller groups that it falls into, if it does.
    pub parts: Vec<Group>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formation {
    Single,
    /// One behind another.
    Column,
    /// Abreast, or halted in a row.
    Line,
    /// The middle leads and the flanks trail.
    Wedge,
    Scattered,
}

impl Group {
    /// The outermost groups among `contacts`.
    pub fn cluster(contacts: &[Contact]) -> Vec<Group> {
        Self::cluster_by(contacts.to_vec(), &GAPS_M)
    }

    pub fn heading(&self) -> Option<Offset> {
        self.velocity.try_normalize(0.5)
    }

    /// Where the centre will be, given where each of the `contacts` that it was made from will be.
    pub fn expected_centre(&self, contacts: &[Contact], expected: impl Fn(&Contact) -> LatLon) -> LatLon {
        let members = contacts.iter().filter(|contact| self.members.contains(&contact.id));
        let sum: Offset = members.map(|member| self.centre.offset_to(expected(member))).sum();
        self.centre.moved(sum / self.members.len() as f64)
    }

    fn cluster_by(mut loose: Vec<Contact>, gaps_m: &[f64]) -> Vec<Group> {
        let Some((&gap_m, finer)) = gaps_m.split_first() else { return Vec::new() };
        let mut groups = Vec::new();
        while !loose.is_empty() {
            let mut members = vec![loose.remove(0)];
            let scale = Scale::at(members[0].at.place);
            let mut reached = 0;
            while let Some(from) = members.get(reached).map(|member| member.at.place) {
                members
                    .extend(loose.extract_if(.., |other| scale.offset(from, other.at.place).norm() <= gap_m));
                reached += 1;
            }
            let group = Self::of(&members, &scale);
            let parts = Self::cluster_by(members, finer);
            groups.push(Group { parts: if parts.len() > 1 { parts } else { Vec::new() }, ..group });
        }
        groups
    }

    fn of(members: &[Contact], scale: &Scale) -> Group {
        let (first, count) = (members[0].at.place, members.len() as f64);
        let mean = members.iter().map(|member| scale.offset(first, member.at.place)).sum::<Offset>() / count;
        let centre = scale.moved(first, mean);
        let spread: Vec<Offset> =
            members.iter().map(|member| scale.offset(centre, member.at.place)).collect();
        let velocity = members.iter().map(|member| member.velocity).sum::<Offset>() / count;
        Group {
            members: members.iter().map(|member| member.id).collect(),
            centre,
            extent_m: spread.iter().map(Offset::norm).fold(0.0, f64::max),
            velocity,
            formation: formation(&spread, velocity.try_normalize(0.5)),
            parts: Vec::new(),
        }
    }
}

fn formation(spread: &[Offset], heading: Option<Offset>) -> Formation {
    let farthest = spread.iter().max_by(|a, b| a.norm().total_cmp(&b.norm()));
    let Some(axis) = farthest.and_then(|offset| offset.try_normalize(1.0)) else { return Formation::Single };
    let ahead = heading.unwrap_or(Offset::new(-axis.y, axis.x));
    let sum =
        |part: &dyn Fn(f64, f64) -> f64| spread.iter().map(|o| part(o.dot(&ahead), o.perp(&ahead))).sum();
    let (depth, width): (f64, f64) = (sum(&|along, _| along * along), sum(&|_, across| across * across));
    let flanks_trail = -sum(&|along, across| along * across.abs()) / (depth * width).sqrt().max(1.0);
    if depth > width * ELONGATION * ELONGATION {
        Formation::Column
    } else if width > depth * ELONGATION * ELONGATION {
        Formation::Line
    } else if heading.is_some() && flanks_trail > 0.4 {
        Formation::Wedge
    } else {
        Formation::Scattered
    }
}

#[cfg(test)]
mod tests {
    use sortie_ops_orders::PlatformId;

    use super::*;
    use crate::interface::Stance;

    const ORIGIN: LatLon = LatLon { lat_deg: 50.0, lon_deg: 10.0 };

    fn driving_north(offsets: &[(f64, f64)]) -> Vec<Group> {
        let contact = |(id, &(east, north))| Contact {
            id: ContactId(id),
            platform: PlatformId(0),
            stance: Stance::Hostile,
            at: ORIGIN.moved(Offset::new(east, north)).at_msl(0.0),
            velocity: Offset::new(0.0, 5.0),
            destroyed: false,
        };
        Group::cluster(&(0..).zip(offsets).map(contact).collect::<Vec<_>>())
    }

    #[test]
    fn platoons_nest_in_a_company_apart_from_a_distant_scout() {
        let groups = driving_north(&[(0., 0.), (0., 100.), (600., 0.), (600., 100.), (5000., 0.)]);
        assert_eq!(groups.iter().map(|group| group.members.len()).collect::<Vec<_>>(), [4, 1]);
        let company = &groups[0];
        assert_eq!(company.parts.len(), 2);
        assert!((ORIGIN.offset_to(company.centre) - Offset::new(300.0, 50.0)).norm() < 1.0);
        assert!((company.extent_m - 304.0).abs() < 1.0);
        assert_eq!(company.heading(), Some(Offset::new(0.0, 1.0)));
    }

    #[test]
    fn formations_are_told_apart() {
        let formation = |offsets: &[_]| driving_north(offsets)[0].formation;
        assert_eq!(formation(&[(0., 0.)]), Formation::Single);
        assert_eq!(formation(&[(0., 0.), (5., 80.), (-5., 160.), (0., 240.)]), Formation::Column);
        assert_eq!(formation(&[(0., 0.), (80., 5.), (160., -5.), (240., 0.)]), Formation::Line);
        assert_eq!(
            formation(&[(0., 0.), (50., -50.), (-50., -50.), (100., -100.), (-100., -100.)]),
            Formation::Wedge
        );
        assert_eq!(formation(&[(0., 0.), (100., 0.), (0., 100.), (100., 100.)]), Formation::Scattered);
    }
}
