//! From our traffic to datagrams, one PDU in each.

use std::time::Duration;

use sortie_dis_pdu::{self as pdu, BitString, Body, BytesMut, EntityId, EntityType, Pdu, Version};

use super::{Address, LONGEST_MESSAGE_BYTES, Request, codes, framing};
use crate::traffic::{Designator, Detonation, EntityUpdate, Fire, Shot, Signal, Traffic, Transmitter};

/// Every radio is a notional VHF-FM combat net radio, for voice and data.
const RADIO_TYPE: EntityType =
    EntityType { kind: 7, domain: 0, country: 0, category: 3, subcategory: 0, specific: 0, extra: 0 };
/// Angle modulation, by frequency, on a generic radio.
const FM: pdu::Modulation = pdu::Modulation { spread_spectrum: 0, major: 3, detail: 1, system: 1 };
const BANDWIDTH_HZ: f32 = 25_000.0;
const POWER_DBM: f32 = 40.0;
const BITS_PER_SECOND: u32 = 16_000;
const DIGITAL_DATA_DEVICE: u8 = 10;
/// Every designator is a notional Nd:YAG laser.
const LASER_POWER_W: f32 = 1.0;
const LASER_WAVELENGTH_UM: f32 = 1.064;

pub struct Encoder {
    exercise: u8,
    version: Version,
    // Both are kept between calls only for their allocations.
    datagram: BytesMut,
    signal_data: BitString<4>,
}

impl Encoder {
    pub fn new(exercise: u8, version: Version) -> Self {
        Self { exercise, version, datagram: BytesMut::new(), signal_data: BitString::default() }
    }

    /// Calls `send` with each datagram. `at` is exercise time.
    pub fn encode(&mut self, traffic: &Traffic, at: jiff::Timestamp, send: impl FnMut(&[u8])) {
        let body = match traffic {
            Traffic::Entity(update) => Body::EntityState(entity_state(update)),
            Traffic::Expired(_) => return,
            Traffic::Fire(shot) => Body::Fire(fire(shot)),
            Traffic::Detonation(burst) => Body::Detonation(detonation(burst)),
            Traffic::Designator(laser) => Body::Designator(designator(laser)),
            Traffic::Transmitter(radio) => Body::Transmitter(transmitter(radio)),
            Traffic::Signal(signal) => return self.encode_signal(signal, at, send),
        };
        self.send(body, at, send);
    }

    /// Tells whoever made `request` that we will comply, or that we cannot. Only an order's answer carries the reason.
    pub fn answer(
        &mut self,
        request: &Request,
        us: Address,
        outcome: Result<(), &str>,
        at: jiff::Timestamp,
        send: impl FnMut(&[u8]),
    ) {
        self.send(request.answer(us, outcome), at, send);
    }

    fn encode_signal(&mut self, signal: &Signal, at: jiff::Timestamp, mut send: impl FnMut(&[u8])) {
        if signal.message.len() > LONGEST_MESSAGE_BYTES {
            let (from, bytes) = (signal.entity, signal.message.len());
            return tracing::error!("{from} cannot send a message of {bytes} bytes: the limit is 64 KiB");
        }
        for (header, part) in framing::split(signal) {
            self.signal_data.set(&[&header, part]);
            let body = Body::Signal(pdu::Signal {
                entity: signal.entity,
                radio: signal.radio,
                encoding: framing::APPLICATION_DATA,
                data_link: 0,
                sample_rate: BITS_PER_SECOND,
                samples: 0,
                data: std::mem::take(&mut self.signal_data),
            });
            if let Body::Signal(sent) = self.send(body, at, &mut send) {
                self.signal_data = sent.data;
            }
        }
    }

    /// Gives the body back, for its allocations.
    pub(crate) fn send(&mut self, body: Body, at: jiff::Timestamp, mut send: impl FnMut(&[u8])) -> Body {
        let pdu = Pdu::new(self.version, self.exercise, stamp(at), body);
        self.datagram.clear();
        match pdu.encode(&mut self.datagram) {
            Ok(()) => send(&self.datagram),
            Err(error) => tracing::error!("{error}"),
        }
        pdu.body
    }
}

pub(crate) fn stamp(at: jiff::Timestamp) -> pdu::Timestamp {
    const HOUR_NS: i128 = 3_600_000_000_000;
    pdu::Timestamp::absolute(Duration::from_nanos(at.as_nanosecond().rem_euclid(HOUR_NS) as u64))
}

fn entity_state(update: &EntityUpdate) -> pdu::EntityState {
    let entity_type = codes::entity_type(update.dis_type);
    pdu::EntityState {
        id: update.id,
        force: update.force.0,
        entity_type,
        alternative_type: entity_type,
        motion: update.motion,
        appearance: codes::appearance_bits(update.appearance, entity_type),
        marking: pdu::Marking { character_set: pdu::Marking::ASCII, characters: update.marking },
        ..Default::default()
    }
}

fn fire(&Fire { shot, range_m }: &Fire) -> pdu::Fire {
    let [shooter, target, munition] = parties(&shot);
    pdu::Fire {
        shooter,
        target,
        munition,
        event: shot.event,
        fire_mission: 0,
        location_m: shot.at.0,
        descriptor: descriptor(&shot),
        velocity_mps: shot.velocity_mps,
        range_m,
    }
}

fn detonation(&Detonation { shot, impact }: &Detonation) -> pdu::Detonation {
    let [shooter, target, munition] = parties(&shot);
    pdu::Detonation {
        shooter,
        target,
        munition,
        event: shot.event,
        velocity_mps: shot.velocity_mps,
        location_m: shot.at.0,
        descriptor: descriptor(&shot),
        result: codes::detonation_result(impact),
        ..Default::default()
    }
}

fn parties(shot: &Shot) -> [EntityId; 3] {
    [shot.shooter, shot.target, shot.munition].map(|id| id.unwrap_or(EntityId::NONE))
}

fn descriptor(shot: &Shot) -> pdu::Descriptor {
    let munition_type = codes::entity_type(shot.munition_type);
    pdu::Descriptor { munition_type, warhead: shot.warhead, quantity: shot.rounds, ..Default::default() }
}

fn designator(laser: &Designator) -> pdu::Designator {
    pdu::Designator {
        entity: laser.by,
        target: laser.target.unwrap_or(EntityId::NONE),
        code: laser.code,
        power_w: if laser.on { LASER_POWER_W } else { 0.0 },
        wavelength_um: LASER_WAVELENGTH_UM,
        spot_m: laser.spot.0,
        algorithm: pdu::Algorithm::Static.into(),
        ..Default::default()
    }
}

fn transmitter(radio: &Transmitter) -> pdu::Transmitter {
    pdu::Transmitter {
        entity: radio.entity,
        radio: radio.radio,
        radio_type: RADIO_TYPE,
        state: codes::transmit_state(radio.state),
        input_source: DIGITAL_DATA_DEVICE,
        antenna_m: radio.antenna.0,
        frequency_hz: radio.frequency_hz,
        bandwidth_hz: BANDWIDTH_HZ,
        power_dbm: POWER_DBM,
        modulation: FM,
        ..Default::default()
    }
}
