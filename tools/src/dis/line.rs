//! A PDU as one line, for people or as JSON.

use std::io::{self, Write};
use std::net::SocketAddrV4;

use clap::Args;
use serde::Serialize;
use sortie_dis_pdu::{Body, DecodeError, EntityId, Pdu};
use sortie_federate::dis::Datagram;
use sortie_terrain::{Ecef, Geodetic, Geoid};

/// Written as `null`: scripts count on every Entity State having `lat` and `lon`.
const NOWHERE: f64 = f64::NAN;

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
    /// Add every field of each PDU
    #[arg(long, requires = "json")]
    fields: bool,
}

/// The PDUs printed so far.
#[derive(Default)]
pub struct Tally {
    pub sound: u64,
    pub malformed: u64,
}

#[derive(Serialize)]
struct Line<'a> {
    /// Seconds since 1970 in a file, and since the start when listening.
    time: f64,
    source: SocketAddrV4,
    #[serde(rename = "type")]
    pdu_type: Option<u8>,
    #[serde(flatten)]
    gist: Gist<'a>,
}

/// What most readers want to know. Whatever a PDU lacks is left out.
#[derive(Default, Serialize)]
struct Gist<'a> {
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exercise: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    marking: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entity_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lat: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lon: Option<f64>,
    /// Above sea level, by EGM96.
    #[serde(skip_serializing_if = "Option::is_none")]
    height_m: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<&'a Body>,
}

impl Format {
    pub fn print(self, datagram: Datagram<'_>, out: &mut impl Write, tally: &mut Tally) -> io::Result<()> {
        for pdu in sortie_dis_pdu::decode(datagram.bytes) {
            *(if pdu.is_ok() { &mut tally.sound } else { &mut tally.malformed }) += 1;
            let (pdu_type, gist) = match &pdu {
                Ok(pdu) => (
                    Some(pdu.body.pdu_type()),
                    Gist { fields: self.fields.then_some(&pdu.body), ..gist(pdu) },
                ),
                Err(error) => {
                    let gist = Gist { name: "Malformed", error: Some(error.to_string()), ..Gist::default() };
                    match *error {
                        DecodeError::Truncated { pdu_type, .. } | DecodeError::Malformed { pdu_type, .. } => {
                            (Some(pdu_type), gist)
                        }
                        DecodeError::NoHeader { .. } | DecodeError::Version(_) => (None, gist),
                    }
                }
            };
            let line = Line { time: datagram.at.as_secs_f64(), source: datagram.from, pdu_type, gist };
            if self.json {
                serde_json::to_writer(&mut *out, &line)?;
            } else {
                line.write_for_people(out)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Line<'_> {
    fn write_for_people(&self, out: &mut impl Write) -> io::Result<()> {
        let gist = &self.gist;
        write!(out, "{:.3} {}", self.time, self.source.ip())?;
        if let (Some(version), Some(exercise), Some(pdu_type)) = (gist.version, gist.exercise, self.pdu_type)
        {
            write!(out, " v{version} exercise {exercise} {}({pdu_type})", gist.name)?;
        }
        for (lead, part) in
            [("", &gist.entity), ("to ", &gist.target), ("", &gist.entity_type), ("", &gist.error)]
        {
            part.iter().try_for_each(|part| write!(out, " {lead}{part}"))?;
        }
        // Quoted and escaped, since a stranger wrote them.
        gist.marking.iter().chain(&gist.text).try_for_each(|words| write!(out, " {words:?}"))?;
        match (gist.lat, gist.lon, gist.height_m) {
            (Some(lat), Some(lon), Some(height_m)) => write!(out, " at {lat:.6},{lon:.6} {height_m:.1} m"),
            _ => Ok(()),
        }
    }
}

fn gist(pdu: &Pdu) -> Gist<'static> {
    let about = |entity: EntityId| Gist { entity: Some(entity.to_string()), ..Gist::default() };
    let between =
        |from, to: EntityId| Gist { target: (to != EntityId::NONE).then(|| to.to_string()), ..about(from) };
    let gist = match &pdu.body {
        Body::EntityState(pdu) => Gist {
            marking: Some(pdu.marking.text().into()),
            entity_type: Some(pdu.entity_type.to_string()),
            ..Gist { lat: Some(NOWHERE), lon: Some(NOWHERE), ..about(pdu.id) }.at(pdu.motion.location_m)
        },
        Body::EntityStateUpdate(pdu) => about(pdu.id).at(pdu.location_m),
        Body::AggregateState(pdu) => {
            Gist { marking: Some(pdu.marking_text().into()), ..about(pdu.id).at(pdu.location_m) }
        }
        Body::Fire(pdu) => between(pdu.shooter, pdu.target).at(pdu.location_m),
        Body::Detonation(pdu) => between(pdu.shooter, pdu.target).at(pdu.location_m),
        Body::Collision(pdu) => between(pdu.issuer, pdu.other),
        Body::CollisionElastic(pdu) => between(pdu.issuer, pdu.other),
        Body::CreateEntity(pdu) | Body::RemoveEntity(pdu) => between(pdu.from, pdu.to),
        Body::StartResume(pdu) => between(pdu.from, pdu.to),
        Body::StopFreeze(pdu) => between(pdu.from, pdu.to),
        Body::Acknowledge(pdu) => between(pdu.from, pdu.to),
        Body::ActionRequest(pdu) => between(pdu.from, pdu.to),
        Body::ActionResponse(pdu) => between(pdu.from, pdu.to),
        Body::DataQuery(pdu) => between(pdu.from, pdu.to),
        Body::SetData(pdu) | Body::Data(pdu) => between(pdu.from, pdu.to),
        Body::EventReport(pdu) => between(pdu.from, pdu.to),
        Body::Comment(pdu) => Gist { text: Some(pdu.text()), ..between(pdu.from, pdu.to) },
        Body::ElectromagneticEmission(pdu) => about(pdu.entity),
        Body::Designator(pdu) => between(pdu.entity, pdu.target).at(pdu.spot_m),
        Body::Transmitter(pdu) => about(pdu.entity).at(pdu.antenna_m),
        Body::Signal(pdu) => about(pdu.entity),
        Body::Receiver(pdu) => about(pdu.entity),
        Body::Iff(pdu) => about(pdu.entity),
        Body::Attribute(pdu) => pdu.sets.first().map(|set| about(set.entity)).unwrap_or_default(),
        Body::Unknown { .. } => Gist::default(),
    };
    Gist {
        name: pdu.body.name(),
        version: Some(pdu.header.version as u8),
        exercise: Some(pdu.header.exercise),
        ..gist
    }
}

impl Gist<'_> {
    /// The centre of the earth is how senders say "no place".
    fn at(self, location_m: [f64; 3]) -> Self {
        if location_m == [0.0; 3] || !location_m.iter().all(|axis| axis.is_finite()) {
            return self;
        }
        let Geodetic { place, height_msl_m } = Geoid::Egm96.to_geodetic(Ecef(location_m));
        Self { lat: Some(place.lat_deg), lon: Some(place.lon_deg), height_m: Some(height_msl_m), ..self }
    }
}
