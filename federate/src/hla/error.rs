//! Why a link did not open, or is lost.

use std::io;
use std::net::SocketAddrV4;

use super::protocol::{Exception, Fault};

#[derive(Debug, thiserror::Error)]
#[error("HLA at {address}: {cause}")]
pub struct Error {
    pub address: SocketAddrV4,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Session(#[from] Fault),
    #[error("there is no federation named {0:?}")]
    UnknownFederation(String),
    #[error("the federation already has a federate named {0:?}")]
    NameInUse(String),
    /// `module` is the RPR module that has it.
    #[error("the federation's FOM lacks {what}")]
    NotInFom { what: String, module: &'static str },
    #[error("the RTI cannot use the FOM modules: {0}")]
    BadFom(Exception),
    #[error("the RTI refused to {service}: {exception}")]
    Refused { service: &'static str, exception: Exception },
    #[error("lost the RTI: it says {0:?}")]
    Dismissed(String),
    #[error("the link's thread failed: {0}")]
    Thread(#[from] io::Error),
}

impl Cause {
    /// For `map_err`. The service is named by a verb.
    pub(super) fn refusal(service: &'static str) -> impl Fn(Exception) -> Self {
        move |exception| {
            let is_fom = ["FDD", "FOM"].iter().any(|end| exception.name.ends_with(end));
            if is_fom { Self::BadFom(exception) } else { Self::Refused { service, exception } }
        }
    }
}
