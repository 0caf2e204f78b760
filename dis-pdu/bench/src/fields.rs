//! Both libraries' reading of other people's traffic. dis-rs rewrites padding, so fields are compared, not bytes.

use std::fs;
use std::path::Path;

use dis_rs::model::{self as their, PduBody};
use pcap_file::pcap::PcapReader;
use sortie_dis_pdu::{Body, EntityId, EntityType, EventId, Pdu, VariableDatum, decode};

/// The captures are of raw IP.
const IP_AND_UDP_BYTES: usize = 28;

/// A value of dis-rs in our terms.
trait Ours<T> {
    fn ours(&self) -> T;
}

macro_rules! ours {
    ($($value:ident: $theirs:ty => $ours:ty = $convert:expr;)*) => {$(
        impl Ours<$ours> for $theirs {
            fn ours(&self) -> $ours {
                let $value = self;
                $convert
            }
        }
    )*};
}

ours! {
    v: their::VectorF32 => [f32; 3] = [v.first_vector_component, v.second_vector_component, v.third_vector_component];
    v: their::Location => [f64; 3] = [v.x_coordinate, v.y_coordinate, v.z_coordinate];
    v: their::Orientation => [f32; 3] = [v.psi, v.theta, v.phi];
    id: their::EntityId => EntityId = EntityId {
        site: id.simulation_address.site_id, application: id.simulation_address.application_id, entity: id.entity_id,
    };
    id: their::EventId => EventId = EventId {
        site: id.simulation_address.site_id, application: id.simulation_address.application_id, event: id.event_id,
    };
    t: their::EntityType => EntityType = EntityType {
        kind: t.kind.into(), domain: t.domain.into(), country: t.country.into(),
        category: t.category, subcategory: t.subcategory, specific: t.specific, extra: t.extra,
    };
    all: Vec<their::VariableDatum> => Vec<(u32, Vec<u8>)> =
        all.iter().map(|datum| (datum.datum_id.into(), datum.datum_value.clone())).collect();
}

fn datums(all: &[VariableDatum]) -> Vec<(u32, Vec<u8>)> {
    all.iter().map(|datum| (datum.id, datum.value.bytes().to_vec())).collect()
}

/// Each field that was compared, and how it differs if it does.
fn compare(ours: &Pdu, theirs: &their::Pdu) -> Vec<Option<String>> {
    let mut outcomes = Vec::new();
    macro_rules! same {
        ($($a:expr => $b:expr),+) => {{$(
            let (a, b) = (format!("{:?}", $a), format!("{:?}", $b));
            outcomes.push((a != b).then(|| format!("{} is {a}, against {b}", stringify!($a))));
        )+}};
    }
    let (a, b) = (ours.header, theirs.header);
    same!(a.version as u8 => u8::from(b.protocol_version), a.exercise => b.exercise_id,
        ours.body.pdu_type() => u8::from(b.pdu_type), a.timestamp.bits => b.timestamp.to_u32());
    match (&ours.body, &theirs.body) {
        (Body::EntityState(a), PduBody::EntityState(b)) => {
            let (motion, reckoning) = (a.motion, &b.dead_reckoning_parameters);
            same!(a.id => b.entity_id.ours(), a.force => u8::from(b.force_id), a.entity_type => b.entity_type.ours(),
                a.alternative_type => b.alternative_entity_type.ours(), motion.location_m => b.entity_location.ours(),
                motion.velocity_mps => b.entity_linear_velocity.ours(), motion.attitude_rad => b.entity_orientation.ours(),
                u8::from(motion.algorithm) => u8::from(reckoning.algorithm),
                motion.acceleration_mps2 => reckoning.linear_acceleration.ours(),
                motion.spin_radps => reckoning.angular_velocity.ours(), a.appearance => u32::from(&b.entity_appearance),
                a.marking.text() => b.entity_marking.marking_string, a.parameters.len() => b.variable_parameters.len());
        }
        (Body::Fire(a), PduBody::Fire(b)) => {
            same!(a.shooter => b.firing_entity_id.ours(), a.target => b.target_entity_id.ours(),
                a.munition => b.entity_id.ours(), a.event => b.event_id.ours(), a.fire_mission => b.fire_mission_index,
                a.location_m => b.location_in_world.ours(), a.velocity_mps => b.velocity.ours(), a.range_m => b.range);
        }
        (Body::Detonation(a), PduBody::Detonation(b)) => {
            same!(a.shooter => b.source_entity_id.ours(), a.target => b.target_entity_id.ours(),
                a.munition => b.exploding_entity_id.ours(), a.event => b.event_id.ours(), a.velocity_mps => b.velocity.ours(),
                a.location_m => b.location_in_world_coordinates.ours(), a.offset_m => b.location_in_entity_coordinates.ours(),
                a.result => u8::from(b.detonation_result), a.parameters.len() => b.variable_parameters.len());
        }
        (Body::Transmitter(a), PduBody::Transmitter(b)) => {
            same!(a.entity => b.radio_reference_id.ours(), a.radio => b.radio_number, a.radio_type => b.radio_type.ours(),
                a.state => u8::from(b.transmit_state), a.antenna_m => b.antenna_location.ours(),
                a.antenna_offset_m => b.relative_antenna_location.ours(), a.frequency_hz => b.frequency,
                a.bandwidth_hz => b.transmit_frequency_bandwidth, a.power_dbm => b.power,
                a.modulation_parameters => b.modulation_parameters.clone().unwrap_or_default(),
                a.parameters.len() => b.variable_transmitter_parameters.len());
        }
        (Body::Signal(a), PduBody::Signal(b)) => {
            same!(a.entity => b.radio_reference_id.ours(), a.radio => b.radio_number, a.data_link => u16::from(b.tdl_type),
                a.sample_rate => b.sample_rate, a.samples => b.samples, a.data.bytes() => b.data);
        }
        (Body::Receiver(a), PduBody::Receiver(b)) => {
            same!(a.entity => b.radio_reference_id.ours(), a.radio => b.radio_number, a.power_dbm => b.received_power,
                a.transmitter_entity => b.transmitter_radio_reference_id.ours(), a.transmitter_radio => b.transmitter_radio_number);
        }
        (Body::ElectromagneticEmission(a), PduBody::ElectromagneticEmission(b)) => {
            same!(a.entity => b.emitting_entity_id.ours(), a.event => b.event_id.ours(), a.systems.len() => b.emitter_systems.len());
            for (a, b) in a.systems.iter().zip(&b.emitter_systems) {
                same!(a.name => u16::from(b.name), a.offset_m => b.location.ours(), a.beams.len() => b.beams.len());
                for (a, b) in a.beams.iter().zip(&b.beams) {
                    same!(a.frequency_hz => b.parameter_data.frequency, a.power_dbm => b.parameter_data.effective_power,
                        a.azimuth_sweep_rad => b.beam_data.azimuth_sweep, a.targets.len() => b.track_jam_data.len());
                }
            }
        }
        (Body::Iff(a), PduBody::IFF(b)) => {
            let data = &b.fundamental_operational_data;
            same!(a.entity => b.emitting_entity_id.ours(), a.event => b.event_id.ours(),
                a.antenna_offset_m => b.relative_antenna_location.ours(), a.system_designator => b.system_designator,
                a.parameters => [data.parameter_1, data.parameter_2, data.parameter_3, data.parameter_4, data.parameter_5, data.parameter_6]);
        }
        (Body::AggregateState(a), PduBody::AggregateState(b)) => {
            same!(a.id => b.aggregate_id.ours(), a.marking_text() => b.aggregate_marking.marking_string,
                a.location_m => b.center_of_mass.ours(), a.dimensions_m => b.dimensions.ours(),
                a.entities => b.entities.iter().map(Ours::ours).collect::<Vec<_>>(),
                a.silent_entities.len() => b.silent_entity_systems.len(), datums(&a.datums) => b.variable_datums.ours());
        }
        (Body::SetData(a), PduBody::SetData(b)) => {
            same!(a.from => b.originating_id.ours(), a.to => b.receiving_id.ours(), a.request => b.request_id,
                datums(&a.datums.variable) => b.variable_datum_records.ours());
        }
        (Body::Data(a), PduBody::Data(b)) => {
            same!(a.from => b.originating_id.ours(), a.to => b.receiving_id.ours(), a.request => b.request_id,
                a.datums.fixed.len() => b.fixed_datum_records.len(), datums(&a.datums.variable) => b.variable_datum_records.ours());
        }
        (Body::Attribute(a), PduBody::Attribute(b)) => {
            same!(a.extended_pdu_type => u8::from(b.record_pdu_type), a.sets.len() => b.attribute_record_sets.len());
            for (a, b) in a.sets.iter().zip(&b.attribute_record_sets) {
                same!(a.entity => b.entity_id.ours(), a.records.len() => b.attribute_records.len());
                for (a, b) in a.records.iter().zip(&b.attribute_records) {
                    same!(a.record_type => u32::from(b.record_type), a.fields => b.specific_fields);
                }
            }
        }
        (Body::Unknown { .. }, _) => {}
        (body, _) => outcomes.push(Some(format!("{} was not compared", body.name()))),
    }
    outcomes
}

fn datagrams(file: &Path) -> Vec<Vec<u8>> {
    let bytes = fs::read(file).unwrap();
    let Ok(mut capture) = PcapReader::new(&bytes[..]) else { return vec![bytes.clone()] };
    let payload = || Some(capture.next_packet()?.unwrap().data()[IP_AND_UDP_BYTES..].to_vec());
    std::iter::from_fn(payload).collect()
}

pub fn agree_on_the_samples() -> bool {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/dis");
    if !data.exists() {
        println!("SKIPPED the comparison of fields: {} is missing", data.display());
        return true;
    }
    let (mut pdus, mut fields, mut differences) = (0, 0, 0);
    for entry in ["pdus", "vrforces"].iter().flat_map(|folder| fs::read_dir(data.join(folder)).unwrap()) {
        let file = entry.unwrap().path();
        let name = file.file_name().unwrap().display();
        for bytes in datagrams(&file) {
            let ours: Result<Vec<_>, _> = decode(&bytes).collect();
            match (ours, dis_rs::parse(&bytes)) {
                (Ok(ours), Ok(theirs)) if ours.len() == theirs.len() => {
                    pdus += ours.len();
                    for outcome in ours.iter().zip(&theirs).flat_map(|(ours, theirs)| compare(ours, theirs)) {
                        fields += 1;
                        differences += usize::from(outcome.is_some());
                        outcome.inspect(|difference| println!("{name}: {difference}"));
                    }
                }
                (ours, theirs) => {
                    let (ours, theirs) = (ours.map(|all| all.len()), theirs.map(|all| all.len()).ok());
                    println!("{name}: Sortie reads {ours:?}, and dis-rs {theirs:?}");
                    differences += usize::from(ours.unwrap_or(0) < theirs.unwrap_or(0));
                }
            }
        }
    }
    println!("{fields} fields of {pdus} PDUs were compared, and {differences} differ");
    differences == 0
}
