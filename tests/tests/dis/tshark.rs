//! Our reading of each field beside tshark's. It reads only the first PDU of a datagram.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use sortie_dis_pdu::{
    Body, Datums, Descriptor, EntityId, EntityType, EventId, Pdu, Timestamp, VariableDatum, Version, decode,
};
use sortie_federate::dis::{Capture, Rotation};

use crate::{datagrams, files};

/// Under each of tshark's names, what we make of its first occurrences.
#[derive(Default)]
struct Fields(BTreeMap<String, Vec<String>>);

/// `set!(fields, "name" => value, ..)`
macro_rules! set {
    ($fields:expr, $($name:expr => $value:expr),+) => {{
        $($fields.0.entry(format!("dis.{}", $name)).or_default().push($value.to_string());)+
    }};
}

impl Fields {
    fn ids(&mut self, ids: &[EntityId]) {
        for id in ids {
            set!(self, "entity_id_site" => id.site, "entity_id_application" => id.application, "entity_id_entity" => id.entity);
        }
    }

    fn event(&mut self, id: EventId) {
        set!(self, "site" => id.site, "application" => id.application, "event_number" => id.event);
    }

    fn xyz(&mut self, stem: &str, vector: [impl ToString; 3]) {
        ["x", "y", "z"]
            .iter()
            .zip(vector)
            .for_each(|(axis, value)| set!(self, format!("{stem}{axis}") => value));
    }

    fn attitude(&mut self, stem: &str, [psi, theta, phi]: [f32; 3]) {
        set!(self, format!("{stem}.psi") => psi, format!("{stem}.theta") => theta, format!("{stem}.phi") => phi);
    }

    /// The category's name depends on the domain.
    fn entity_type(&mut self, of: EntityType) {
        set!(self, "entityKind" => of.kind, "entityDomain" => of.domain, "country" => of.country,
            "subcategory" => of.subcategory, "specific" => of.specific, "extra" => of.extra);
    }

    fn descriptor(&mut self, of: Descriptor) {
        self.entity_type(of.munition_type);
        set!(self, "warhead" => of.warhead, "fuse" => of.fuse, "quality" => of.quantity, "rate" => of.rounds_per_minute);
    }

    fn datums(&mut self, Datums { fixed, variable }: &Datums) {
        set!(self, "num_fixed_data" => fixed.len(), "num_variable_data" => variable.len());
        fixed.iter().for_each(|datum| set!(self, "datum_id" => datum.id));
        for VariableDatum { id, value } in variable {
            set!(self, "datum_id" => id, "datum_length" => value.bits());
        }
    }

    fn of(Pdu { header, body, .. }: &Pdu) -> Self {
        let mut f = Self::default();
        set!(f, "proto_ver" => header.version as u8, "exer_id" => header.exercise, "pdu_type" => body.pdu_type(),
            "proto_fam" => header.family, "timestamp" => header.timestamp.seconds_past_hour());
        match body {
            Body::EntityState(p) => {
                f.ids(&[p.id]);
                f.entity_type(p.entity_type);
                f.entity_type(p.alternative_type);
                f.xyz("entity_location.", p.motion.location_m);
                f.xyz("entity_linear_velocity.", p.motion.velocity_mps);
                f.xyz("entity_linear_acceleration.", p.motion.acceleration_mps2);
                f.xyz("entity_angular_velocity.", p.motion.spin_radps);
                f.attitude("entity_orientation", p.motion.attitude_rad);
                // tshark files the algorithm under the character set's name.
                set!(f, "entity_marking_character_set" => u8::from(p.motion.algorithm),
                    "entity_marking_character_set" => p.marking.character_set, "force_id" => p.force,
                    "appearance" => p.appearance, "capabilities" => p.capabilities,
                    "num_articulation_params" => p.parameters.len());
                if p.marking.character_set == 1 {
                    set!(f, "entity_marking" => p.marking.text());
                }
                p.parameters.iter().for_each(|part| set!(f, "variable_parameter_type" => part.record_type));
            }
            Body::EntityStateUpdate(p) => {
                f.ids(&[p.id]);
                f.xyz("entity_location.", p.location_m);
                f.xyz("entity_linear_velocity.", p.velocity_mps);
                f.attitude("entity_orientation", p.attitude_rad);
            }
            Body::Fire(p) => {
                f.ids(&[p.shooter, p.target, p.munition]);
                f.event(p.event);
                f.xyz("fire.location.", p.location_m);
                f.xyz("linear_velocity.", p.velocity_mps);
                f.descriptor(p.descriptor);
                set!(f, "fire.mission_index" => p.fire_mission, "range" => p.range_m);
            }
            Body::Detonation(p) => {
                f.ids(&[p.shooter, p.target, p.munition]);
                f.event(p.event);
                f.xyz("detonation.location.", p.location_m);
                f.xyz("linear_velocity.", p.velocity_mps);
                f.xyz("entity_location.", p.offset_m);
                f.descriptor(p.descriptor);
                set!(f, "detonation.result" => p.result, "num_articulation_params" => p.parameters.len());
            }
            Body::Collision(p) => {
                f.ids(&[p.issuer, p.other]);
                f.event(p.event);
                f.xyz("collision.location.", p.offset_m);
                set!(f, "collision.type" => p.collision_type, "collision.mass" => p.mass_kg);
            }
            Body::CreateEntity(p) | Body::RemoveEntity(p) => f.request(p.from, p.to, p.request),
            Body::StartResume(p) => f.request(p.from, p.to, p.request),
            Body::StopFreeze(p) => {
                f.request(p.from, p.to, p.request);
                set!(f, "reason" => p.reason, "frozen_behavior" => p.frozen_behavior);
            }
            Body::Acknowledge(p) => {
                f.request(p.from, p.to, p.request);
                set!(f, "acknowledge_flag" => p.answers, "response_flag" => p.response);
            }
            Body::ActionRequest(p) => {
                f.request(p.from, p.to, p.request);
                set!(f, "action_id" => p.action);
            }
            Body::ActionResponse(p) => {
                f.request(p.from, p.to, p.request);
                set!(f, "request_status" => p.status);
            }
            Body::DataQuery(p) => f.request(p.from, p.to, p.request),
            Body::SetData(p) | Body::Data(p) => {
                f.request(p.from, p.to, p.request);
                f.datums(&p.datums);
            }
            Body::EventReport(p) => {
                f.ids(&[p.from, p.to]);
                set!(f, "event_type" => p.event_type);
            }
            Body::Comment(p) => {
                f.ids(&[p.from, p.to]);
                f.datums(&p.datums);
            }
            Body::Designator(p) => {
                f.ids(&[p.entity, p.target]);
                f.xyz("designator_spot_location.", p.spot_m);
                f.xyz("designator_spot_with_respect_to_designated_entity.", p.spot_offset_m);
                set!(f, "designator_code_name" => p.system_name, "designator_designator_code" => p.code,
                    "designator_power" => p.power_w, "designator_wavelength" => p.wavelength_um);
            }
            Body::ElectromagneticEmission(p) => {
                f.ids(&[p.entity]);
                f.event(p.event);
                for system in &p.systems {
                    f.xyz("electromagnetic.emission.location.", system.offset_m);
                    set!(f, "electromagnetic.emitter.name" => system.name, "electromagnetic.emission.function" => system.function);
                    for beam in &system.beams {
                        beam.targets.iter().for_each(|target| f.ids(&[target.entity]));
                        set!(f, "em.fund.frequency" => beam.frequency_hz, "em.fund.effective_radiated_power" => beam.power_dbm,
                            "em.fund.beam.azimuth_sweep" => beam.azimuth_sweep_rad, "em.fund.pulse_width" => beam.pulse_width_us,
                            "em.fund.beam.elevation_center" => beam.elevation_centre_rad,
                            "electromagnetic.emission.beam.function" => beam.function);
                    }
                }
            }
            Body::Transmitter(p) => {
                f.ids(&[p.entity]);
                f.xyz("antenna_location.", p.antenna_m);
                f.xyz("rel_antenna_location.", p.antenna_offset_m);
                set!(f, "radio.radio_id" => p.radio, "radio.transmit_state" => p.state, "radio.input_source" => p.input_source,
                    "radio.frequency" => p.frequency_hz, "transmit_freq_bandwidth" => p.bandwidth_hz,
                    "transmit_power" => p.power_dbm, "radio.mod_type.major" => p.modulation.major,
                    "radio.mod_type.system" => p.modulation.system, "radio.crypto_system" => p.crypto_system,
                    "radio.encryption_key" => p.crypto_key, "radio.antenna_pattern_length" => p.antenna_pattern.len());
            }
            Body::Signal(p) => {
                f.ids(&[p.entity]);
                set!(f, "radio.radio_id" => p.radio, "radio.encoding_scheme" => p.encoding, "radio.tdl_type" => p.data_link,
                    "radio.sample_rate" => p.sample_rate, "radio.data_length" => p.data.bits(),
                    "radio.num_of_samples" => p.samples);
            }
            Body::Receiver(p) => {
                f.ids(&[p.entity, p.transmitter_entity]);
                set!(f, "radio.radio_id" => p.radio, "radio.receive_state" => p.state, "receive_power" => p.power_dbm,
                    "radio.transmitter_radio_id" => p.transmitter_radio);
            }
            Body::Iff(p) => {
                f.ids(&[p.entity]);
                f.event(p.event);
                f.xyz("ua.location.", p.antenna_offset_m);
                set!(f, "iff.system_type" => p.system_type, "iff.system_name" => p.system_name,
                    "iff.system_mode" => p.system_mode, "iff.system_status" => p.system_status,
                    "iff.information_layers" => p.information_layers);
                (1..)
                    .zip(&p.parameters[..4])
                    .for_each(|(n, code)| set!(f, format!("iff.parameter_{n}") => code));
            }
            Body::AggregateState(p) => {
                f.ids(&p.entities);
                f.xyz("aggregate.center_of_mass_", p.location_m);
                f.xyz("aggregate.dimensions_", p.dimensions_m);
                f.attitude("aggregate", p.attitude_rad);
                set!(f, "aggregate_id__aggregate" => p.id.entity, "force_id" => p.force, "aggregate.state" => p.state,
                    "aggregate.formation" => p.formation, "aggregate.marking" => p.marking_text(),
                    "aggregate.number_of_aggregates" => p.aggregates.len());
            }
            // tshark reads only the header of these.
            Body::CollisionElastic(_) | Body::Attribute(_) | Body::Unknown { .. } => {}
        }
        f
    }

    fn request(&mut self, from: EntityId, to: EntityId, request: u32) {
        self.ids(&[from, to]);
        set!(self, "request_id" => request);
    }
}

/// tshark prints a 32-bit float to 6 digits, and anything else to 15 or in full.
fn agree(name: &str, ours: &str, theirs: &str) -> bool {
    let hex = theirs.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok()).map(f64::from);
    let (Ok(a), Some(b)) = (ours.parse::<f64>(), hex.or(theirs.parse().ok())) else { return ours == theirs };
    let to_six_digits = || format!("{:.5e}", f64::from(a as f32)).parse() == Ok(b);
    let slack = if name == "dis.timestamp" { 2e-6 } else { a.abs() * 1e-14 };
    (a - b).abs() <= slack || to_six_digits()
}

/// Gives the number of fields that were compared.
fn compare(datagrams: &[Vec<u8>]) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.pcap");
    let mut capture = Capture::create(&path, Rotation::default()).unwrap();
    let mut ours = Vec::new();
    for bytes in datagrams {
        if let Some(Ok(pdu)) = decode(bytes).next() {
            capture.write(jiff::Timestamp::UNIX_EPOCH, bytes).unwrap();
            ours.push(Fields::of(&pdu));
        }
    }
    capture.flush().unwrap();

    let names: BTreeSet<&str> = ours.iter().flat_map(|fields| fields.0.keys().map(String::as_str)).collect();
    let mut tshark = Command::new("tshark");
    tshark.args(["-n", "-T", "fields", "-E", "aggregator=|", "-r"]).arg(&path);
    let output =
        tshark.args(names.iter().flat_map(|name| ["-e", name])).output().expect("tshark is installed");
    let rows = String::from_utf8_lossy(&output.stdout);
    assert_eq!(rows.lines().count(), ours.len(), "{}", String::from_utf8_lossy(&output.stderr));

    let (mut compared, mut differences) = (0, Vec::new());
    for (row, Fields(fields)) in rows.lines().zip(&ours) {
        let theirs: BTreeMap<_, _> = names.iter().copied().zip(row.split('\t')).collect();
        for (name, values) in fields {
            let (all, pdu_type) = (theirs[name.as_str()], theirs["dis.pdu_type"]);
            let mut occurrences = all.split('|');
            compared += values.len();
            if !values.iter().all(|value| occurrences.next().is_some_and(|theirs| agree(name, value, theirs)))
            {
                differences.push(format!("type {pdu_type}, {name}: {values:?} against {all}"));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    compared
}

#[test]
fn tshark_reads_the_samples_as_we_do() {
    let (Some(samples), Some(captures)) = (files("pdus"), files("vrforces")) else { return };
    let all = samples.iter().chain(&captures).flat_map(|file| datagrams(file)).map(|(_, bytes)| bytes);
    let compared = compare(&all.collect::<Vec<_>>());
    assert!(compared > 10_000, "{compared}");
}

/// Every byte of a body differs from its neighbours, so a field that is out of place shows.
#[test]
fn tshark_reads_the_types_that_have_no_sample_as_we_do() {
    // The type, its bytes, and those of them that count records and so stay zero.
    let layouts =
        [(4, 60, 0..0), (11, 28, 0..0), (12, 28, 0..0), (14, 40, 0..0), (15, 32, 0..0), (16, 40, 32..40)]
            .into_iter()
            .chain([
                (17, 40, 32..40),
                (18, 40, 32..40),
                (21, 40, 32..40),
                (22, 32, 24..32),
                (24, 88, 0..0),
                (67, 72, 19..20),
            ]);
    let datagram = |(pdu_type, length, counts): (u8, u8, std::ops::Range<usize>)| {
        let mut pdu = Pdu::new(Version::V7, 1, Timestamp::default(), Body::Unknown { pdu_type });
        pdu.rest = (12..length).map(|byte| if counts.contains(&byte.into()) { 0 } else { byte }).collect();
        let bytes = crate::encoded([&pdu]).to_vec();
        assert!(decode(&bytes).all(|pdu| pdu.unwrap().rest.is_empty()), "type {pdu_type}");
        bytes
    };
    assert!(compare(&layouts.map(datagram).collect::<Vec<_>>()) > 150);
}
