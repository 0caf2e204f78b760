//! The classes that Sortie publishes and subscribes to.

use sortie_dis_pdu::{Body, EntityId, EntityType, StartResume, StopFreeze};

#[derive(Debug, PartialEq, Eq)]
pub struct Class {
    /// In full, from its root.
    pub name: &'static str,
    /// The RPR module that defines it.
    pub module: &'static str,
    pub is_published: bool,
    pub is_subscribed: bool,
    pub(super) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// With the DIS domain of its platforms, or 0 if it has no single one.
    Platform(u8),
    Lifeform,
    Munition,
    Transmitter,
    Designator,
    Fire,
    Detonation,
    Signal,
    StartResume,
    StopFreeze,
    Acknowledge,
}

const fn both(name: &'static str, module: &'static str, form: Form) -> Class {
    Class { name, module, is_published: true, is_subscribed: true, form }
}

const fn heard(name: &'static str, module: &'static str, form: Form) -> Class {
    Class { is_published: false, ..both(name, module, form) }
}

macro_rules! physical {
    ($name:literal) => {
        concat!("HLAobjectRoot.BaseEntity.PhysicalEntity.", $name)
    };
}

/// They are all leaves, since not every RTI discovers an object through a superclass.
pub static CLASSES: [Class; 18] = [
    // The first stands in for a type that has no class of its own.
    both(physical!("Platform.MultiDomainPlatform"), "Physical", Form::Platform(0)),
    both(physical!("Platform.GroundVehicle"), "Physical", Form::Platform(1)),
    both(physical!("Platform.Aircraft"), "Physical", Form::Platform(2)),
    both(physical!("Platform.SurfaceVessel"), "Physical", Form::Platform(3)),
    both(physical!("Platform.SubmersibleVessel"), "Physical", Form::Platform(4)),
    both(physical!("Platform.Spacecraft"), "Physical", Form::Platform(5)),
    heard(physical!("Platform.AmphibiousVehicle"), "Physical", Form::Platform(0)),
    both(physical!("Lifeform.Human"), "Physical", Form::Lifeform),
    heard(physical!("Lifeform.NonHuman"), "Physical", Form::Lifeform),
    both(physical!("Munition"), "Physical", Form::Munition),
    both("HLAobjectRoot.EmbeddedSystem.RadioTransmitter", "Communication", Form::Transmitter),
    both("HLAobjectRoot.EmbeddedSystem.Designator", "DER", Form::Designator),
    both("HLAinteractionRoot.WeaponFire", "Warfare", Form::Fire),
    both("HLAinteractionRoot.MunitionDetonation", "Warfare", Form::Detonation),
    both("HLAinteractionRoot.RadioSignal.ApplicationSpecificRadioSignal", "Communication", Form::Signal),
    heard("HLAinteractionRoot.StartResume", "SIMAN", Form::StartResume),
    heard("HLAinteractionRoot.StopFreeze", "SIMAN", Form::StopFreeze),
    Class { is_subscribed: false, ..both("HLAinteractionRoot.Acknowledge", "SIMAN", Form::Acknowledge) },
];

impl Class {
    /// The class that carries this PDU, as its place in [`CLASSES`].
    pub fn of(body: &Body) -> Option<usize> {
        let form = match body {
            Body::EntityState(state) => match state.entity_type.kind {
                EntityType::MUNITION => Form::Munition,
                EntityType::LIFE_FORM => Form::Lifeform,
                _ => Form::Platform(state.entity_type.domain),
            },
            Body::Transmitter(_) => Form::Transmitter,
            Body::Designator(_) => Form::Designator,
            Body::Fire(_) => Form::Fire,
            Body::Detonation(_) => Form::Detonation,
            Body::Signal(_) => Form::Signal,
            Body::StartResume(_) => Form::StartResume,
            Body::StopFreeze(_) => Form::StopFreeze,
            Body::Acknowledge(_) => Form::Acknowledge,
            _ => return None,
        };
        Some(CLASSES.iter().position(|class| class.form == form).unwrap_or(0))
    }

    pub fn is_object(&self) -> bool {
        self.name.starts_with("HLAobjectRoot")
    }

    /// Its PDU, before any value has arrived.
    pub(super) fn blank(&self) -> Body {
        let to = EntityId { site: EntityId::ALL, application: EntityId::ALL, entity: EntityId::ALL };
        match self.form {
            Form::Platform(_) | Form::Lifeform | Form::Munition => Body::EntityState(Default::default()),
            Form::Transmitter => Body::Transmitter(Default::default()),
            Form::Designator => Body::Designator(Default::default()),
            Form::Fire => Body::Fire(Default::default()),
            Form::Detonation => Body::Detonation(Default::default()),
            Form::Signal => Body::Signal(Default::default()),
            Form::StartResume => Body::StartResume(StartResume { to, ..Default::default() }),
            Form::StopFreeze => Body::StopFreeze(StopFreeze { to, ..Default::default() }),
            Form::Acknowledge => Body::Acknowledge(Default::default()),
        }
    }
}
