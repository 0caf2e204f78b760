//! Which field of a PDU is which member of a class. One visit serves to list, to encode and to decode.

use sortie_dis_pdu::{self as pdu, Body, EntityId, EventId};

use super::classes::Form;
use super::datatypes::{Code, Field, Modulation, ObjectName, Octets, Parts, Spatial};
use super::{Class, Directory, Subject};
use crate::dis::{codes, framing};

/// Stands for a target that is named but unknown to us, so that its hit is not taken for a hit on anybody near.
const STRANGER: EntityId = EntityId { site: 0xFFFE, application: 0xFFFE, entity: 0xFFFE };

/// Is shown each member's name and value. It either reads the values, or fills in a blank PDU.
type Visitor<'a> = dyn FnMut(&'static str, &mut dyn Field) + 'a;

struct Members<'a, 'b> {
    directory: &'a Directory,
    visitor: &'a mut Visitor<'b>,
}

impl Class {
    pub(super) fn visit(&self, body: &mut Body, directory: &Directory, visitor: &mut Visitor<'_>) {
        let mut members = Members { directory, visitor };
        match body {
            Body::EntityState(state) => members.entity(state, self.form),
            Body::Transmitter(radio) => members.transmitter(radio),
            Body::Designator(laser) => members.designator(laser),
            Body::Fire(fire) => members.fire(fire),
            Body::Detonation(burst) => members.detonation(burst),
            Body::Signal(signal) => members.signal(signal),
            Body::StartResume(start) => {
                members.request(&mut start.from, &mut start.to, &mut start.request);
                members.plain("RealWorldTime", &mut start.real_time);
                members.plain("SimulationTime", &mut start.simulation_time);
            }
            Body::StopFreeze(stop) => {
                members.request(&mut stop.from, &mut stop.to, &mut stop.request);
                members.plain("RealWorldTime", &mut stop.real_time);
                members.plain("Reason", &mut stop.reason);
            }
            Body::Acknowledge(answer) => {
                members.request(&mut answer.from, &mut answer.to, &mut answer.request);
                members.plain("AcknowledgeFlag", &mut answer.answers);
                members.plain("ResponseFlag", &mut answer.response);
            }
            _ => {}
        }
    }
}

impl Members<'_, '_> {
    fn entity(&mut self, state: &mut pdu::EntityState, form: Form) {
        self.plain("EntityIdentifier", &mut state.id);
        self.plain("EntityType", &mut state.entity_type);
        self.plain("AlternateEntityType", &mut state.alternative_type);
        self.plain("ForceIdentifier", &mut state.force);
        self.plain("Marking", &mut state.marking);
        self.plain("ArticulatedParametersArray", &mut Parts(&mut state.parameters));
        let bits = &mut state.appearance;
        let spatial = self.shown("Spatial", Spatial::new(state.motion, *bits & codes::FROZEN != 0));
        state.motion = spatial.motion();
        *bits |= codes::FROZEN * u32::from(spatial.is_frozen != 0);
        self.plain("DamageState", &mut Code { bits, mask: codes::DAMAGE });
        if form == Form::Lifeform {
            return self.plain("StanceCode", &mut Code { bits, mask: codes::POSTURE });
        }
        for (name, bit) in [
            ("PowerPlantOn", codes::POWER_PLANT_ON),
            ("Immobilized", codes::IMMOBILE),
            ("FirePowerDisabled", codes::DISARMED),
            ("SmokePlumePresent", codes::SMOKING),
            ("EngineSmokeOn", codes::ENGINE_SMOKING),
            ("FlamesPresent", codes::FLAMING),
        ] {
            let is_set = self.shown(name, u8::from(*bits & bit != 0)) != 0;
            *bits |= bit * u32::from(is_set);
        }
    }

    fn transmitter(&mut self, radio: &mut pdu::Transmitter) {
        self.host(&mut radio.entity);
        self.plain("RelativePosition", &mut radio.antenna_offset_m);
        self.plain("RadioIndex", &mut radio.radio);
        self.plain("RadioSystemType", &mut radio.radio_type);
        self.plain("TransmitterOperationalStatus", &mut radio.state);
        self.plain("RadioInputSource", &mut radio.input_source);
        self.plain("WorldLocation", &mut radio.antenna_m);
        self.plain("Frequency", &mut radio.frequency_hz);
        self.plain("FrequencyBandwidth", &mut radio.bandwidth_hz);
        self.plain("TransmittedPower", &mut radio.power_dbm);
        let modulation = &mut radio.modulation;
        self.plain("RFModulationSystemType", &mut modulation.system);
        let Modulation(major, detail) =
            self.shown("RFModulationType", Modulation(modulation.major, Some(modulation.detail)));
        (modulation.major, modulation.detail) = (major, detail.unwrap_or(0));
    }

    fn designator(&mut self, laser: &mut pdu::Designator) {
        self.host(&mut laser.entity);
        self.target("DesignatedObjectIdentifier", &mut laser.target);
        self.plain("CodeName", &mut laser.system_name);
        self.plain("DesignatorCode", &mut laser.code);
        self.plain("DesignatorOutputPower", &mut laser.power_w);
        self.plain("DesignatorEmissionWavelength", &mut laser.wavelength_um);
        self.plain("DesignatorSpotLocation", &mut laser.spot_m);
        self.plain("RelativeSpotLocation", &mut laser.spot_offset_m);
        self.plain("DeadReckoningAlgorithm", &mut laser.algorithm);
        self.plain("SpotLinearAccelerationVector", &mut laser.acceleration_mps2);
    }

    fn fire(&mut self, fire: &mut pdu::Fire) {
        self.shot(
            [&mut fire.shooter, &mut fire.target, &mut fire.munition],
            &mut fire.event,
            &mut fire.descriptor,
        );
        self.plain("FiringLocation", &mut fire.location_m);
        self.plain("InitialVelocityVector", &mut fire.velocity_mps);
        self.plain("FireControlSolutionRange", &mut fire.range_m);
        self.plain("FireMissionIndex", &mut fire.fire_mission);
    }

    fn detonation(&mut self, burst: &mut pdu::Detonation) {
        let parties = [&mut burst.shooter, &mut burst.target, &mut burst.munition];
        self.shot(parties, &mut burst.event, &mut burst.descriptor);
        self.plain("DetonationLocation", &mut burst.location_m);
        self.plain("FinalVelocityVector", &mut burst.velocity_mps);
        self.plain("RelativeDetonationLocation", &mut burst.offset_m);
        self.plain("DetonationResultCode", &mut burst.result);
    }

    fn shot(
        &mut self,
        [shooter, target, munition]: [&mut EntityId; 3],
        event: &mut EventId,
        what: &mut pdu::Descriptor,
    ) {
        self.object("FiringObjectIdentifier", shooter, EntityId::NONE);
        self.target("TargetObjectIdentifier", target);
        self.object("MunitionObjectIdentifier", munition, EntityId::NONE);
        let (count, issuer) =
            self.shown("EventIdentifier", (event.event, self.name(Subject::entity(*shooter))));
        let EntityId { site, application, .. } =
            self.directory.subject(&issuer.0).map_or(*shooter, |it| it.entity);
        *event = EventId { site, application, event: count };
        self.plain("MunitionType", &mut what.munition_type);
        self.plain("WarheadType", &mut what.warhead);
        self.plain("FuseType", &mut what.fuse);
        self.plain("QuantityFired", &mut what.quantity);
        self.plain("RateOfFire", &mut what.rounds_per_minute);
    }

    /// In DIS the user protocol is the start of the data, and in RPR a parameter of its own.
    fn signal(&mut self, signal: &mut pdu::Signal) {
        let radio = self.shown("HostRadioIndex", self.name(Subject::radio(signal.entity, signal.radio)));
        if let Some(radio) = self.directory.subject(&radio.0) {
            (signal.entity, signal.radio) = (radio.entity, radio.radio_number().unwrap_or(0));
        }
        self.plain("DataRate", &mut signal.sample_rate);
        self.plain("TacticalDataLinkType", &mut signal.data_link);
        self.shown("TDLMessageCount", 0_u16);
        let (protocol, data) = signal.data.bytes().split_first_chunk().unwrap_or((&[0_u8; 4], &[]));
        let protocol = self.shown("UserProtocolID", *protocol);
        let Octets(data) = self.shown("SignalData", Octets(data.into()));
        let bits = self.shown("SignalDataLength", u16::try_from(8 * data.len()).unwrap_or(u16::MAX));
        let most_bytes = usize::from(u16::MAX / 8) - protocol.len();
        signal.data.set(&[&protocol, &data[..data.len().min(bits.div_ceil(8).into()).min(most_bytes)]]);
        signal.encoding = framing::APPLICATION_DATA;
    }

    fn request(&mut self, from: &mut EntityId, to: &mut EntityId, request: &mut u32) {
        self.plain("OriginatingEntity", from);
        self.plain("ReceivingEntity", to);
        self.plain("RequestIdentifier", request);
    }

    fn plain(&mut self, name: &'static str, value: &mut dyn Field) {
        (self.visitor)(name, value);
    }

    /// Gives the value as the visitor left it.
    fn shown<T: Field>(&mut self, name: &'static str, mut value: T) -> T {
        self.plain(name, &mut value);
        value
    }

    fn name(&self, subject: Subject) -> ObjectName {
        ObjectName(self.directory.name(subject).into())
    }

    /// An entity, by its object's name. A name that is not in the directory gives `unknown`.
    fn object(&mut self, member: &'static str, id: &mut EntityId, unknown: EntityId) {
        let before = self.name(Subject::entity(*id));
        let name = self.shown(member, before.clone());
        if name != before {
            let unknown = if name.0.is_empty() { EntityId::NONE } else { unknown };
            *id = self.directory.subject(&name.0).map_or(unknown, |subject| subject.entity);
        }
    }

    fn target(&mut self, member: &'static str, id: &mut EntityId) {
        self.object(member, id, STRANGER);
    }

    /// The entity that carries a system. Its name serves where its id is not given.
    fn host(&mut self, id: &mut EntityId) {
        let mut by_name = *id;
        self.object("HostObjectIdentifier", &mut by_name, EntityId::NONE);
        self.plain("EntityIdentifier", id);
        if *id == EntityId::NONE {
            *id = by_name;
        }
    }
}
