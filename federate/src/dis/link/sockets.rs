//! UDP, in and out. A thread of its own keeps the system's buffers empty however long a tick takes.

use std::net::{SocketAddr, SocketAddrV4, UdpSocket};
use std::os::fd::AsRawFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, io, thread};

use socket2::{Domain, Socket, Type};
use tokio::sync::oneshot;

use super::backlog::Backlog;
use super::plan::{LinkError, Listener, Network, Plan, Route};
use crate::dis::Datagram;

/// The system grants what its limits allow.
const BUFFER_BYTES: usize = 32 << 20;
/// Waking for each datagram costs more than reading it, so after some the next are left to gather.
const GATHERING: Duration = Duration::from_micros(300);
const LOSS_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Raw datagrams to and from a [`Network`]. Its `Display` says which cards, ports and TTL are in use.
pub struct Sockets {
    senders: Vec<(UdpSocket, SocketAddrV4)>,
    listening: Vec<SocketAddrV4>,
    description: Vec<String>,
    reception: Arc<Reception>,
    drained: Backlog,
    /// The thread ends when its channel closes.
    thread: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

struct Reception {
    opened: Instant,
    /// Where we send from. Broadcast and multicast come back to us from there.
    own: Vec<SocketAddrV4>,
    /// Nothing from the network is wanted.
    loopback_only: bool,
    backlog: Mutex<Backlog>,
}

impl Sockets {
    pub fn open(network: &Network) -> Result<Self, LinkError> {
        Self::from_plan(network.plan_here()?, network.ttl)
    }

    /// Listens where [`open`](Self::open) would, and sends nothing.
    pub fn open_to_listen(network: &Network) -> Result<Self, LinkError> {
        let mut plan = Plan { routes: Vec::new(), ..network.plan_here()? };
        plan.listeners.iter_mut().for_each(|listener| listener.is_also_destination = false);
        Self::from_plan(plan, None)
    }

    /// Leaves the destinations' ports to others. Sending waits for room, where a link would drop.
    pub fn open_to_send(network: &Network) -> Result<Self, LinkError> {
        let mut sockets =
            Self::from_plan(Plan { listeners: Vec::new(), ..network.plan_here()? }, network.ttl)?;
        sockets.stop_receiving();
        sockets.senders.iter().try_for_each(|(socket, _)| socket.set_nonblocking(false))?;
        Ok(sockets)
    }

    fn from_plan(plan: Plan, ttl: Option<u8>) -> Result<Self, LinkError> {
        let (mut senders, mut own, mut description) = (Vec::new(), Vec::new(), Vec::new());
        // Some simulators answer to the port that a datagram came from.
        let mut receivers = Vec::new();
        for route in &plan.routes {
            let (socket, ttl) = sender(route, ttl)?;
            description.push(format!("sending to {} on {} with TTL {ttl}", route.to, route.card.name));
            own.push(local_address(&socket)?);
            receivers.push(socket.try_clone()?);
            senders.push((socket, route.to));
        }
        let mut listening = Vec::new();
        for wanted in &plan.listeners {
            if wanted.is_also_destination {
                tracing::warn!(
                    "unicast to this machine's port {0} reaches only one program; to hear another one here, \
                     give --listen another port, or have both use 127.255.255.255:{0}",
                    wanted.on.port()
                );
            }
            let socket = match listener(wanted) {
                Err(why) if wanted.is_also_destination && why.kind() == io::ErrorKind::AddrInUse => continue,
                opened => opened.map_err(|why| LinkError::CannotListen { on: wanted.on, why })?,
            };
            let (on, card) = (local_address(&socket)?, wanted.card.iter().map(|card| format!(" on {card}")));
            let groups =
                wanted.groups.iter().map(|group| format!(", in {} on {}", group.to.ip(), group.card.name));
            description.push(format!("listening on {on}{}", card.chain(groups).collect::<String>()));
            listening.push(on);
            receivers.push(socket);
        }
        let loopback_only = plan.is_loopback_only;
        let reception =
            Arc::new(Reception { opened: Instant::now(), own, loopback_only, backlog: Mutex::default() });
        let thread = Some(reception.start(receivers)?);
        Ok(Self { senders, listening, description, reception, drained: Backlog::default(), thread })
    }

    pub fn listening_on(&self) -> &[SocketAddrV4] {
        &self.listening
    }

    /// The clock of [`Datagram::at`].
    pub fn now(&self) -> Duration {
        self.reception.opened.elapsed()
    }

    /// Sends to every destination, and tells `failed` of each that it could not.
    pub fn send(&self, datagram: &[u8], mut failed: impl FnMut(SocketAddrV4, io::Error)) {
        for (socket, to) in &self.senders {
            if let Err(why) = socket.send_to(datagram, to) {
                failed(*to, why);
            }
        }
    }

    /// What others have sent since the last call.
    pub fn drain(&mut self) -> &Backlog {
        self.drained.clear();
        std::mem::swap(&mut self.drained, &mut self.reception.backlog());
        &self.drained
    }

    /// Shows `look` what has arrived. If it finds something, all of that is left for the next drain.
    pub(super) fn sift<T>(&self, look: impl FnOnce(&Backlog) -> Option<T>) -> Option<T> {
        let mut backlog = self.reception.backlog();
        let found = look(&backlog);
        if found.is_none() {
            backlog.clear();
        }
        found
    }

    /// Waits for the ports to be free again.
    fn stop_receiving(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl Drop for Sockets {
    fn drop(&mut self) {
        self.stop_receiving();
    }
}

impl fmt::Display for Sockets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description.join("; "))
    }
}

impl Reception {
    fn backlog(&self) -> MutexGuard<'_, Backlog> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(
        self: &Arc<Self>,
        sockets: Vec<UdpSocket>,
    ) -> io::Result<(oneshot::Sender<()>, thread::JoinHandle<()>)> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_io()
            .enable_time()
            .on_thread_park(|| thread::sleep(GATHERING))
            .build()?;
        let names = sockets.iter().filter_map(system_name).collect();
        runtime.spawn(Arc::clone(self).count_losses(names));
        for socket in sockets {
            let _context = runtime.enter();
            runtime.spawn(Arc::clone(self).receive(tokio::net::UdpSocket::from_std(socket)?));
        }
        let (stop, stopped) = oneshot::channel();
        let thread =
            thread::Builder::new().name("dis".into()).spawn(move || drop(runtime.block_on(stopped)))?;
        Ok((stop, thread))
    }

    async fn receive(self: Arc<Self>, socket: tokio::net::UdpSocket) {
        let mut buffer = vec![0; 1 << 16];
        loop {
            // An error on a UDP socket is about one packet, and the next may be fine.
            if let Ok((length, SocketAddr::V4(from))) = socket.recv_from(&mut buffer).await
                && !self.own.contains(&from)
                && (from.ip().is_loopback() || !self.loopback_only)
            {
                self.backlog().push(Datagram { at: self.opened.elapsed(), from, bytes: &buffer[..length] });
            }
        }
    }

    /// Linux lists, beside each socket, the datagrams that found its buffer full.
    async fn count_losses(self: Arc<Self>, sockets: Vec<String>) {
        let mut counted = 0;
        while let Ok(table) = fs::read_to_string("/proc/thread-self/net/udp") {
            let drops = table.lines().filter_map(|row| {
                let mut columns = row.split_whitespace();
                let name = format!("socket:[{}]", columns.nth(9)?);
                columns.last()?.parse::<u64>().ok().filter(|_| sockets.contains(&name))
            });
            let lost = drops.sum::<u64>().max(counted);
            self.backlog().lost += lost - counted;
            counted = lost;
            tokio::time::sleep(LOSS_CHECK_INTERVAL).await;
        }
    }
}

fn system_name(socket: &UdpSocket) -> Option<String> {
    let link = fs::read_link(format!("/proc/self/fd/{}", socket.as_raw_fd())).ok()?;
    link.into_os_string().into_string().ok()
}

fn udp() -> io::Result<Socket> {
    let socket = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
    socket.set_nonblocking(true)?;
    socket.set_recv_buffer_size(BUFFER_BYTES)?;
    socket.set_send_buffer_size(BUFFER_BYTES)?;
    Ok(socket)
}

/// Also gives the TTL in force.
fn sender(route: &Route, ttl: Option<u8>) -> io::Result<(UdpSocket, u32)> {
    let socket = udp()?;
    socket.bind(&SocketAddrV4::new(route.card.ip, 0).into())?;
    socket.set_broadcast(true)?;
    let ttl = if route.to.ip().is_multicast() {
        socket.set_multicast_if_v4(&route.card.ip)?;
        socket.set_multicast_ttl_v4(ttl.unwrap_or(1).into())?;
        socket.multicast_ttl_v4()?
    } else {
        ttl.map_or(Ok(()), |ttl| socket.set_ttl_v4(ttl.into()))?;
        socket.ttl_v4()?
    };
    Ok((socket.into(), ttl))
}

fn listener(wanted: &Listener) -> io::Result<UdpSocket> {
    let socket = udp()?;
    // Without reuse, binding fails if the program that we send to is already there, and it keeps its packets.
    socket.set_reuse_address(!wanted.is_also_destination)?;
    #[cfg(target_os = "linux")]
    {
        // Otherwise the groups that other programs have joined would arrive too.
        socket.set_multicast_all_v4(false)?;
        // A socket that is tied to a card outranks one that is not, and would take a later program's packets.
        if let Some(card) = wanted.card.as_ref().filter(|_| !wanted.is_also_destination) {
            socket.bind_device(Some(card.as_bytes()))?;
        }
    }
    socket.bind(&wanted.on.into())?;
    socket.set_reuse_address(true)?;
    for group in &wanted.groups {
        socket.join_multicast_v4(group.to.ip(), &group.card.ip)?;
    }
    Ok(socket.into())
}

fn local_address(socket: &UdpSocket) -> io::Result<SocketAddrV4> {
    match socket.local_addr()? {
        SocketAddr::V4(address) => Ok(address),
        SocketAddr::V6(_) => Err(io::ErrorKind::Unsupported.into()),
    }
}
