//! A TCP connection on loopback that a test can spoil.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, SocketAddrV4, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Sound,
    /// Each connection breaks off, even within a frame, once this many bytes have gone one way.
    Brittle(usize),
    /// Every connection is closed.
    Cut,
    /// Connections stay open, and nothing gets through.
    Mute,
    /// The connection is closed, and the next one names a session that the RTI never had.
    Forgetful,
}

pub struct Wire {
    pub address: SocketAddrV4,
    state: Arc<Mutex<State>>,
}

impl Wire {
    pub fn to(rti: SocketAddrV4) -> Self {
        let (listener, address) = listener();
        let state = Arc::new(Mutex::new(State::Sound));
        let wire = Self { address, state: Arc::clone(&state) };
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let far = TcpStream::connect(rti).unwrap();
                for (from, to) in [(&near, &far), (&far, &near)] {
                    let (from, to, state) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), Arc::clone(&state));
                    thread::spawn(move || carry(from, to, &state));
                }
            }
        });
        wire
    }

    pub fn set(&self, state: State) {
        *self.state.lock().unwrap() = state;
    }
}

pub fn listener() -> (TcpListener, SocketAddrV4) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let SocketAddr::V4(address) = listener.local_addr().unwrap() else { panic!() };
    (listener, address)
}

fn carry(mut from: TcpStream, mut to: TcpStream, state: &Mutex<State>) {
    let (mut buffer, mut carried) = ([0; 4096], 0);
    to.set_nodelay(true).unwrap();
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        let room = match *state.lock().unwrap() {
            State::Sound => length,
            State::Brittle(bytes) => length.min(bytes.saturating_sub(carried)),
            State::Forgetful if carried == 0 => {
                buffer[8..16].fill(0);
                length
            }
            State::Cut | State::Forgetful => 0,
            State::Mute => continue,
        };
        carried += length;
        if to.write_all(&buffer[..room]).is_err() || room < length {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
