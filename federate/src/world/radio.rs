//! Radio nets. A message takes time, waits its turn, can collide with another unit's, and is lost at the receiver.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use rand::Rng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Message, Outbox, Setting};
use sortie_dis_pdu::EntityId;
use sortie_ops_orders::Net;
use sortie_terrain::Geodetic;

use super::partition::Partition;
use super::{TICK_S, World};
use crate::record::What;
use crate::traffic::{RadioState, Signal, Traffic, Transmitter};

const BYTES_PER_S: f64 = 12_000.0;
const KEYING_S: f64 = 0.05;
/// Another unit's transmission is not noticed, and so not waited for, until it is this old.
const NOTICE_S: f64 = 0.12;
/// A unit waits up to this long before it keys, and again if it has had to wait or has been garbled.
const BACK_OFF_S: f64 = 0.5;
/// Units farther apart can share a frequency.
const EARSHOT_M: f64 = 60_000.0;
/// The share that terrain takes from a link. It weakens one, and never cuts it.
const MASKED_LOSS: f64 = 0.03;
const LOSS_PER_M: f64 = 0.3 / 60_000.0;
const MOST_QUEUED: usize = 300;
/// The headquarters is not an entity, but its radios need a number.
const HEADQUARTERS: u16 = 65_500;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Transmission {
    /// `None` for the headquarters.
    sender: Option<usize>,
    message: Message,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OnAir {
    transmission: Transmission,
    bytes: Vec<u8>,
    from: Geodetic,
    seconds: Range<f64>,
    garbled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct UnitNet {
    name: String,
    members: Range<usize>,
    /// Its radios are off until there is something to say.
    frequency_hz: Option<u64>,
    queue: VecDeque<Transmission>,
    on_air: Option<OnAir>,
    quiet_until_s: f64,
    chance: Pcg32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Radios {
    agreed: Vec<Net>,
    units: Vec<UnitNet>,
    by_name: BTreeMap<String, usize>,
    /// The units with something queued or on the air.
    busy: BTreeSet<usize>,
    /// The frequencies in use, each with a unit that is on the air.
    in_use: BTreeSet<(u64, usize)>,
    /// The umpire's share of messages that each receiver misses.
    pub loss: f64,
    pub partition: Partition,
}

impl Radios {
    pub fn new(agreed: Vec<Net>) -> Self {
        Self {
            agreed,
            units: Vec::new(),
            by_name: BTreeMap::new(),
            busy: BTreeSet::new(),
            in_use: BTreeSet::new(),
            loss: 0.0,
            partition: Partition::default(),
        }
    }

    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    pub fn add_unit(&mut self, name: &str, members: Range<usize>, chance: Pcg32) {
        self.by_name.insert(name.into(), self.units.len());
        let (name, queue) = (name.into(), VecDeque::new());
        self.units.push(UnitNet {
            name,
            members,
            frequency_hz: None,
            queue,
            on_air: None,
            quiet_until_s: 0.0,
            chance,
        });
    }

    /// A unit's place among the bodies, once it is in the exercise.
    pub fn members(&self, unit: &str) -> Option<Range<usize>> {
        Some(self.units[*self.by_name.get(unit)?].members.clone())
    }

    pub fn unit_name(&self, unit: usize) -> &str {
        &self.units[unit].name
    }

    /// A net that is not agreed gets one of the 25 kHz channels from 30 to 88 MHz, by its name.
    fn frequency_hz(&self, net: &str) -> u64 {
        let agreed = self.agreed.iter().find(|agreed| agreed.name == net).map(|agreed| agreed.frequency_hz);
        agreed.unwrap_or_else(|| 30_000_000 + 25_000 * u64::from(crc32fast::hash(net.as_bytes()) % 2320))
    }

    /// Another simulator's message garbles ours if the two overlap on one frequency.
    pub fn hear_stranger(&mut self, signal: &Signal, now_s: f64) {
        for &(_, unit) in self.in_use.range(on(signal.frequency_hz)) {
            if let Some(on_air) = &mut self.units[unit].on_air {
                on_air.garbled |= now_s - on_air.seconds.start < NOTICE_S;
            }
        }
    }
}

fn on(frequency_hz: u64) -> Range<(u64, usize)> {
    (frequency_hz, 0)..(frequency_hz, usize::MAX)
}

impl World {
    pub(super) fn key_radio(&mut self, sender: Option<usize>, message: Message) {
        let Some(&unit) = self.radios.by_name.get(&message.unit) else { return };
        let (now_s, net) = (self.now_s(), &mut self.radios.units[unit]);
        let is_silent = sender.map_or(self.radios.partition.is_silenced(unit), |at| self.bodies[at].muted);
        if net.queue.len() < MOST_QUEUED && !is_silent {
            net.queue.push_back(Transmission { sender, message });
            // Nobody keys at the very moment that they could, or two units in step would garble each other for ever.
            if self.radios.busy.insert(unit) {
                net.quiet_until_s = now_s + BACK_OFF_S * net.chance.random::<f64>();
            }
        }
    }

    pub(super) fn work_radios(&mut self, setting: &Setting) {
        let now_s = self.now_s();
        for unit in Vec::from_iter(self.radios.busy.iter().copied()) {
            if let Some(on_air) = self.radios.units[unit].on_air.take_if(|on_air| now_s >= on_air.seconds.end)
            {
                self.finish_transmission(unit, on_air, setting);
            }
            let net = &self.radios.units[unit];
            if net.on_air.is_none() && net.queue.is_empty() {
                self.radios.busy.remove(&unit);
            } else if net.on_air.is_none() && now_s >= net.quiet_until_s {
                self.begin_transmission(unit);
            }
        }
        let period = ((self.agreement.transmitter_heartbeat_s / TICK_S) as usize).max(1);
        for at in (self.tick as usize % period..self.bodies.len()).step_by(period) {
            self.beat_radio(at);
        }
    }

    fn begin_transmission(&mut self, unit: usize) {
        let now_s = self.now_s();
        let Some(transmission) = self.radios.units[unit].queue.pop_front() else { return };
        if transmission.sender.is_some_and(|at| !self.bodies[at].is_alive()) {
            return;
        }
        let Transmission { sender, message: Message { unit: name, net, .. } } = &transmission;
        let hosts = self.radios.units[unit].frequency_hz.filter(|_| self.is_visitor(unit, *sender));
        let frequency_hz = hosts.unwrap_or_else(|| self.radios.frequency_hz(net.as_ref().unwrap_or(name)));
        let from = self.antenna(unit, transmission.sender);
        let Radios { units, in_use, .. } = &mut self.radios;
        let in_earshot = |on_air: &OnAir| on_air.from.place.distance_m(from.place) < EARSHOT_M;
        let mut rivals = in_use.range(on(frequency_hz)).map(|&(_, other)| other);
        let rival = rivals.find(|&other| units[other].on_air.as_ref().is_some_and(in_earshot));
        let mut garbled = false;
        if let Some(theirs) = rival.and_then(|other| units[other].on_air.as_mut()) {
            garbled = now_s - theirs.seconds.start < NOTICE_S;
            theirs.garbled |= garbled;
            if !garbled {
                let free_s = theirs.seconds.end;
                units[unit].quiet_until_s = free_s + BACK_OFF_S * units[unit].chance.random::<f64>();
                return units[unit].queue.push_front(transmission);
            }
        }
        let (sender, bytes) = (transmission.sender, transmission.message.to_bytes());
        let seconds = now_s..now_s + KEYING_S + bytes.len() as f64 / BYTES_PER_S;
        units[unit].frequency_hz = Some(frequency_hz);
        in_use.insert((frequency_hz, unit));
        units[unit].on_air = Some(OnAir { transmission, bytes, from, seconds, garbled });
        self.publish_radio(unit, sender, RadioState::Transmitting);
    }

    fn finish_transmission(&mut self, unit: usize, on_air: OnAir, setting: &Setting) {
        let OnAir { transmission: Transmission { sender, message }, bytes, from, garbled, .. } = on_air;
        let (now_s, length, (entity, radio)) = (self.now_s(), bytes.len(), self.radio_id(unit, sender));
        let frequency_hz = self.radios.units[unit].frequency_hz.unwrap_or_default();
        self.radios.in_use.remove(&(frequency_hz, unit));
        if sender.is_some_and(|at| !self.bodies[at].is_alive()) {
            return self.publish_radio(unit, sender, RadioState::Off);
        }
        self.output.traffic.push(Traffic::Signal(Signal { entity, radio, frequency_hz, message: bytes }));
        let idle = if self.is_visitor(unit, sender) { RadioState::Off } else { RadioState::Listening };
        self.publish_radio(unit, sender, idle);

        let (net, mut missed) = (&mut self.radios.units[unit], 0);
        net.quiet_until_s = now_s + if garbled { BACK_OFF_S * net.chance.random::<f64>() } else { 0.0 };
        let mut gets_through = |path_loss: f64| {
            let is_heard =
                !garbled && net.chance.random::<f64>() < (1.0 - self.radios.loss) * (1.0 - path_loss);
            missed += usize::from(!is_heard);
            is_heard
        };
        for at in net.members.clone().filter(|&at| Some(at) != sender) {
            let listener = &self.bodies[at];
            let path_loss = || {
                let masked = setting.terrain.sees(from, listener.at.raised(3.0)) != Some(true);
                (if masked { MASKED_LOSS } else { 0.0 } + LOSS_PER_M * from.range_m(listener.at)).min(0.6)
            };
            let is_listening = listener.is_working()
                && !listener.muted
                && self.radios.partition.joins(unit, sender, Some(at));
            if is_listening && gets_through(sender.map_or(0.0, |_| path_loss())) {
                self.seats[at].crew.hear(&message, now_s, setting);
                self.rests[at].rouse();
            }
        }
        let mut outbox = Outbox::default();
        if sender.is_some() && self.radios.partition.joins(unit, sender, None) && gets_through(0.0) {
            self.headquarters.hear(&message, now_s, &mut outbox);
        }
        let subject = message.subject();
        self.record(sender, What::Radio { unit: message.unit, subject, bytes: length, missed, garbled });
        self.empty_headquarters_outbox(outbox);
    }

    /// The headquarters is heard as if from the unit's home.
    fn antenna(&self, unit: usize, sender: Option<usize>) -> Geodetic {
        let first = &self.bodies[self.radios.units[unit].members.start];
        sender.map_or(first.home.at_msl(first.ground_msl_m), |at| self.bodies[at].at).raised(3.0)
    }

    /// Whether a sender calls on another unit's net, for which it has a radio of its own.
    fn is_visitor(&self, unit: usize, sender: Option<usize>) -> bool {
        sender.is_some_and(|at| self.bodies[at].unit != unit)
    }

    fn radio_id(&self, unit: usize, sender: Option<usize>) -> (EntityId, u16) {
        let radio = if self.is_visitor(unit, sender) { unit as u16 + 2 } else { 1 };
        sender.map_or((self.address.entity(HEADQUARTERS), unit as u16 + 1), |at| (self.bodies[at].id, radio))
    }

    fn publish_radio(&mut self, unit: usize, sender: Option<usize>, state: RadioState) {
        if let Some(frequency_hz) = self.radios.units[unit].frequency_hz {
            let ((entity, radio), antenna) =
                (self.radio_id(unit, sender), self.geoid.to_ecef(self.antenna(unit, sender)));
            self.output.traffic.push(Traffic::Transmitter(Transmitter {
                entity,
                radio,
                antenna,
                frequency_hz,
                state,
            }));
        }
    }

    /// A member's heartbeat, and with the first member's, that of the headquarters on its net.
    fn beat_radio(&mut self, at: usize) {
        let (unit, body) = (self.bodies[at].unit, &self.bodies[at]);
        let net = &self.radios.units[unit];
        let on_air = net.on_air.as_ref().map(|on_air| on_air.transmission.sender);
        let stations = [
            (!body.is_hidden()).then_some((Some(at), body.is_alive() && !body.muted)),
            (at == net.members.start).then_some((None, !self.radios.partition.is_silenced(unit))),
        ];
        for (sender, is_on) in stations.into_iter().flatten() {
            let idle = if is_on { RadioState::Listening } else { RadioState::Off };
            self.publish_radio(
                unit,
                sender,
                if on_air == Some(sender) { RadioState::Transmitting } else { idle },
            );
        }
    }

    pub(super) fn switch_radios_off(&mut self) {
        for unit in 0..self.radios.units.len() {
            for sender in self.radios.units[unit].members.clone().map(Some).chain([None]) {
                self.publish_radio(unit, sender, RadioState::Off);
            }
        }
    }
}
