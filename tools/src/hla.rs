//! The command line's say in joining an HLA federation, and `sortie bridge`.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use miette::miette;
use sortie_federate::dis::Participant;
use sortie_federate::hla::protocol::{Fault, ModuleFile, PORT};
use sortie_federate::hla::{self, Bridge, BridgeError, Cause, Federation, Link};

use crate::dis::endpoint;
use crate::failure::Failure;
use crate::run::watch_for_interrupts;

/// Of all modules together. The whole RPR FOM is under 2 MB.
const MOST_FOM_BYTES: u64 = 32 << 20;

/// For `run` to flatten.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "HLA")]
pub struct HlaOptions {
    /// The RTI's address for the HLA 4 Federate Protocol, or the bridge's
    #[arg(long, value_name = "HOST:PORT", value_parser = address, requires = "federation")]
    pub hla: Option<SocketAddrV4>,
    /// The federation to join
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), requires = "hla")]
    federation: Option<String>,
    /// Our name in it [default: Sortie-SITE-APPLICATION]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new(), requires = "hla")]
    pub federate: Option<String>,
    /// A FOM module to bring, or a folder of them; repeats
    #[arg(long, value_name = "PATH", requires = "hla")]
    fom: Vec<PathBuf>,
    /// Create the federation if it does not exist
    #[arg(long, requires = "fom")]
    create: bool,
    /// Start the bridge at --hla for this HLA 1516-2010 RTI; repeats, for the jars that it needs
    #[arg(long, value_name = "JAR", requires = "hla")]
    rti_jar: Vec<PathBuf>,
    /// Settings for the RTI, such as its local settings designator
    #[arg(long, value_name = "TEXT", requires = "hla")]
    rti_settings: Option<String>,
}

impl HlaOptions {
    pub fn is_wanted(&self) -> bool {
        self.hla.is_some()
    }

    /// Joins, if that was asked for, and says as whom. The bridge must outlive the link.
    pub fn join(&self, us: &Participant) -> Result<Option<(Link, Option<Bridge>)>, Failure> {
        let Some((at, name)) = self.hla.zip(self.federation.clone()) else { return Ok(None) };
        let modules = read_modules(&self.fom)?;
        let bridge = (!self.rti_jar.is_empty()).then(|| Bridge::start(at, &self.rti_jar)).transpose()?;
        let usual_name = || format!("Sortie-{}-{}", us.address.site, us.address.application);
        let federation = Federation {
            rti: bridge.as_ref().map_or(at, Bridge::address),
            name,
            federate: self.federate.clone().unwrap_or_else(usual_name),
            modules,
            create: self.create,
            settings: self.rti_settings.clone().unwrap_or_default(),
        };
        let link = Link::join(federation, us.clone())?;
        tracing::info!("{link}");
        Ok(Some((link, bridge)))
    }
}

/// Without a port it is the protocol's usual one, and without a host it is this machine.
fn address(text: &str) -> Result<SocketAddrV4, String> {
    let mut address = endpoint(text, PORT)?;
    if address.ip().is_unspecified() && !text.contains('.') {
        address.set_ip(Ipv4Addr::LOCALHOST);
    }
    Ok(address)
}

fn read_modules(paths: &[PathBuf]) -> Result<Vec<ModuleFile>, Failure> {
    let (mut modules, mut room) = (Vec::new(), MOST_FOM_BYTES);
    for path in paths {
        let unreadable =
            |path: &Path, why| Failure::bad_input(format!("cannot use --fom {}: {why}", path.display()));
        for file in module_files(path).map_err(|why| unreadable(path, why))? {
            let mut content = Vec::new();
            let read =
                fs::File::open(&file).and_then(|opened| opened.take(room + 1).read_to_end(&mut content));
            let too_large =
                || io::Error::other(format!("the modules come to over {} MiB", MOST_FOM_BYTES >> 20));
            room = read
                .and_then(|bytes| room.checked_sub(bytes as u64).ok_or_else(too_large))
                .map_err(|why| unreadable(&file, why))?;
            modules.push(ModuleFile {
                name: file.file_name().unwrap_or_default().to_string_lossy().into(),
                content,
            });
        }
    }
    Ok(modules)
}

/// A folder often holds the standard's own MIM as well, which every RTI has and some refuse as a module.
fn module_files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.ends_with(".xml") && !name.starts_with('.') && !name.starts_with("hlastandardmim")
    });
    files.sort();
    if files.is_empty() { Err(io::Error::other("the folder has no .xml file")) } else { Ok(files) }
}

#[derive(Args)]
pub struct BridgeCommand {
    /// The RTI's jar; repeats, for the jars that it needs
    #[arg(long, value_name = "JAR", required_unless_present = "print")]
    rti_jar: Vec<PathBuf>,
    /// Where to listen, on loopback
    #[arg(long, value_name = "HOST:PORT", value_parser = address, default_value = "127.0.0.1:15164")]
    listen: SocketAddrV4,
    /// Print the bridge's Java source instead of running it
    #[arg(long)]
    print: bool,
}

impl BridgeCommand {
    pub fn run(&self) -> Result<(), Failure> {
        if self.print {
            return Ok(io::stdout().write_all(Bridge::SOURCE.as_bytes())?);
        }
        let interrupted = watch_for_interrupts()?;
        let mut bridge = Bridge::start(self.listen, &self.rti_jar)?;
        tracing::info!("the bridge is listening on {}", bridge.address());
        while !interrupted.load(Ordering::Relaxed) {
            if let Some(status) = bridge.exit_status() {
                return Err(Failure::other(format!(
                    "the bridge at {} ended, with {status}",
                    bridge.address()
                )));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }
}

impl From<hla::Error> for Failure {
    fn from(error: hla::Error) -> Self {
        let mendable = |cure: &str| Failure::BadInput(miette!(help = cure, "{error}"));
        match &error.cause {
            Cause::UnknownFederation(_) => {
                mendable("check --federation, or create it with --create and --fom")
            }
            Cause::NameInUse(_) => mendable("choose another with --federate"),
            Cause::NotInFom { module, .. } => mendable(&format!("add RPR-{module}_v2.0.xml with --fom")),
            Cause::BadFom(_) => {
                mendable("--fom takes the federation's modules, in the XML of HLA 1516-2010 or later")
            }
            Cause::Session(Fault::Unreachable(_) | Fault::Garbled) => Failure::Other(miette!(
                help = "check the address and that the RTI runs; an HLA 1516-2010 RTI needs --rti-jar",
                "{error}"
            )),
            _ => Failure::other(error),
        }
    }
}

impl From<BridgeError> for Failure {
    fn from(error: BridgeError) -> Self {
        match error {
            BridgeError::NotLoopback(_) => Failure::BadInput(miette!(
                help = format!("write 127.0.0.1:{PORT}; the RTI's own address goes in its settings"),
                "{error}"
            )),
            BridgeError::Java(_) => {
                Failure::Other(miette!(help = "put a JDK, 17 or later, on the PATH", "{error}"))
            }
            BridgeError::Jar { .. } | BridgeError::Failed { .. } => Failure::bad_input(error),
        }
    }
}
