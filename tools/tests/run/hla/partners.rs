//! Other federates, scripted by a test.

use jiff::Timestamp;
use sortie_dis_pdu::{Algorithm, EntityId, Motion};
use sortie_federate::dis::{Address, Participant};
use sortie_federate::hla::protocol::{self, *};
use sortie_federate::hla::{self, Link};
use sortie_federate::traffic::{EntityUpdate, Traffic};
use sortie_ops_orders::{DisType, Force};
use tokio::runtime::{Builder, Runtime};

use super::{Federation, eventually};

pub const PLACE_M: [f64; 3] = [6_378_237.0, 0.0, 0.0];

/// It belongs to the partner with that site, and moves east at 10 m/s.
pub fn entity(site: u16, entity: u16, [kind, domain]: [u16; 2]) -> EntityUpdate {
    let velocity_mps = [0.0, 10.0, 0.0];
    EntityUpdate {
        id: EntityId { site, application: 1, entity },
        force: Force(2),
        dis_type: DisType([kind, domain, 222, 1, 0, 0, 0]),
        marking: *b"STRANGER\0\0\0",
        motion: Motion { algorithm: Algorithm::Fpw, location_m: PLACE_M, velocity_mps, ..Motion::default() },
        appearance: Default::default(),
    }
}

pub fn participant(site: u16) -> Participant {
    Participant { address: Address { site, application: 1 }, ..Participant::default() }
}

/// The library's link, on a clock that the test sets.
pub struct Partner {
    pub link: Link,
    pub second: i64,
    pub heard: Vec<Traffic>,
}

impl Partner {
    pub fn join(federation: &Federation, site: u16) -> Self {
        let mut partner = Self::join_before_its_first_tick(federation, site);
        partner.listen();
        partner
    }

    pub fn join_before_its_first_tick(federation: &Federation, site: u16) -> Self {
        let files = std::fs::read_dir(&federation.rpr).unwrap().map(|entry| entry.unwrap().path());
        let modules =
            files.map(|path| ModuleFile { name: "module.xml".into(), content: std::fs::read(path).unwrap() });
        let usual = hla::Federation::new(federation.rti, federation.name, &format!("partner {site}"));
        let joined = Link::join(
            hla::Federation { modules: modules.collect(), create: true, ..usual },
            participant(site),
        );
        Self { link: joined.unwrap(), second: 0, heard: Vec::new() }
    }

    pub fn say(&mut self, traffic: &[Traffic]) {
        self.link.publish(traffic, Timestamp::from_second(self.second).unwrap());
    }

    pub fn listen(&mut self) {
        self.heard
            .extend(self.link.drain(Timestamp::from_second(self.second).unwrap(), |_| ()).unwrap().traffic);
    }

    /// Waits for traffic that `pick` takes, and forgets it and all before it.
    pub fn hears<T>(&mut self, pick: impl Fn(&Traffic) -> Option<T>) -> T {
        eventually(|| {
            self.listen();
            let (at, found) = self.heard.iter().enumerate().find_map(|(at, it)| Some((at, pick(it)?)))?;
            self.heard.drain(..=at);
            Some(found)
        })
    }

    pub fn sees(&mut self, is_it: impl Fn(&EntityUpdate) -> bool) -> EntityUpdate {
        self.hears(
            |traffic| if let Traffic::Entity(it) = traffic { is_it(it).then(|| it.clone()) } else { None },
        )
    }
}

/// A federate that sends whatever bytes it is given, and knows nothing of our mapping.
pub struct Stranger {
    session: Session,
    runtime: Runtime,
}

impl Stranger {
    pub fn join(federation: &Federation) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut stranger =
            Self { session: runtime.block_on(Session::open(federation.rti)).unwrap(), runtime };
        stranger.call(Call::Connect(Connect::default()));
        stranger.call(Call::Join(Join {
            federate: "stranger".into(),
            federation: federation.name.into(),
            ..Join::default()
        }));
        stranger
    }

    pub fn call(&mut self, call: Call) -> Handle {
        self.runtime.block_on(self.session.call(call)).unwrap().unwrap().handle
    }

    pub fn callback<T>(&mut self, pick: impl Fn(Callback) -> Option<T>) -> T {
        eventually(|| {
            self.call(Call::ObjectClass(Text { text: "HLAobjectRoot".into() }));
            let mut events = std::iter::from_fn(|| self.session.poll_event());
            events.find_map(|event| if let Event::Callback(it) = event { pick(it) } else { None })
        })
    }

    pub fn class(&mut self, name: &str) -> Handle {
        let is_object = name.starts_with("BaseEntity") || name.starts_with("EmbeddedSystem");
        self.call(match is_object {
            true => Call::ObjectClass(Text { text: format!("HLAobjectRoot.{name}") }),
            false => Call::InteractionClass(Text { text: format!("HLAinteractionRoot.{name}") }),
        })
    }

    pub fn values(&mut self, class: &Handle, look_up: fn(Named) -> Call, values: &[(&str, &[u8])]) -> Values {
        let value = |&(name, bytes): &(&str, &[u8])| protocol::Value {
            handle: self.call(look_up(Named { class: class.clone(), name: name.into() })),
            bytes: bytes.into(),
        };
        Values { all: values.iter().map(value).collect() }
    }

    /// Registers an object unless one is given, and updates it. It sends no tag.
    pub fn update(&mut self, class: &str, object: Option<&Handle>, values: &[(&str, &[u8])]) -> Handle {
        let class = self.class(class);
        let values = self.values(&class, Call::Attribute, values);
        let handles = Handles { all: values.all.iter().map(|value| value.handle.clone()).collect() };
        self.call(Call::PublishObjects(Attributes { of: class.clone(), handles }));
        let object = object.cloned().unwrap_or_else(|| self.call(Call::Register(class.into())));
        self.call(Call::Update(Update { of: object.clone(), values, tag: Vec::new() }));
        object
    }

    pub fn interact(&mut self, class: &str, values: &[(&str, &[u8])]) {
        let class = self.class(class);
        let values = self.values(&class, Call::Parameter, values);
        self.call(Call::PublishInteractions(class.clone().into()));
        self.call(Call::Interact(Update { of: class, values, tag: Vec::new() }));
    }
}
