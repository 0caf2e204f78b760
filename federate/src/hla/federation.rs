//! Joining a federation, and leaving it.

use std::net::SocketAddrV4;

use super::Cause;
use super::protocol::{
    Call, Configuration, Connect, Create, Join, Module, ModuleFile, Modules, Resign, Session, Text,
};

const FEDERATE_TYPE: &str = "Sortie";
/// We use no logical time, but a new federation must name a type for it.
const TIME_TYPE: &str = "HLAfloat64Time";

#[derive(Clone, Debug)]
pub struct Federation {
    pub rti: SocketAddrV4,
    pub name: String,
    /// Our name in it.
    pub federate: String,
    /// FOM modules that we bring.
    pub modules: Vec<ModuleFile>,
    /// To create it if it does not exist, and to destroy it if we are the last to leave.
    pub create: bool,
    /// For the RTI, in its own language.
    pub settings: String,
}

impl Federation {
    /// One that exists already, with every class that we need.
    pub fn new(rti: SocketAddrV4, name: &str, federate: &str) -> Self {
        let (name, federate) = (name.into(), federate.into());
        Self { rti, name, federate, modules: Vec::new(), create: false, settings: String::new() }
    }

    pub(super) async fn join(&self, session: &mut Session) -> Result<(), Cause> {
        let connect = Connect { configuration: Configuration { settings: self.settings.clone() } };
        session.call(Call::Connect(connect)).await?.map_err(Cause::refusal("connect"))?;
        let all = self.modules.iter().map(|file| Module { file: Some(file.clone()), zipped: None }).collect();
        let mut modules = Some(Modules { all }).filter(|modules| !modules.all.is_empty());
        if self.create {
            let (federation, time_type) = (self.name.clone(), TIME_TYPE.into());
            let create = Create { federation, modules: modules.clone().unwrap_or_default(), time_type };
            match session.call(Call::Create(create)).await? {
                Ok(_) => modules = None,
                Err(exception) if exception.name == "FederationExecutionAlreadyExists" => {}
                Err(exception) => return Err(Cause::refusal("create the federation")(exception)),
            }
        }
        let (federate, federation) = (self.federate.clone(), self.name.clone());
        let join = Join { federate, federate_type: FEDERATE_TYPE.into(), federation, modules };
        let call = if join.modules.is_some() { Call::JoinWithModules(join) } else { Call::Join(join) };
        session.call(call).await?.map(drop).map_err(|exception| match exception.name.as_str() {
            "FederationExecutionDoesNotExist" => Cause::UnknownFederation(self.name.clone()),
            // The second is how Portico says it.
            "FederateNameAlreadyInUse" | "FederateAlreadyExecutionMember" => {
                Cause::NameInUse(self.federate.clone())
            }
            _ => Cause::refusal("let us join")(exception),
        })
    }

    /// It also undoes a join that got only part of the way, and then fails for not being a member.
    pub(super) async fn leave(&self, mut session: Session) -> Result<(), Cause> {
        let resigned = session.call(Call::Resign(Resign::CLEANLY)).await?;
        if self.create && resigned.is_ok() {
            // While others are joined the RTI refuses, as it should.
            session.send(&Call::Destroy(Text { text: self.name.clone() }));
        }
        session.send(&Call::Disconnect(()));
        session.close().await?;
        resigned.map(drop).map_err(Cause::refusal("let us resign"))
    }
}
