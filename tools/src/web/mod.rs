//! What the review, the console and the editor share: the pages, the map's data, and the guarded server.

pub mod chart;
mod guard;
pub mod page;
mod refusal;
pub mod relief;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn_with_state, map_response};
use miette::miette;
use tokio::sync::watch;

use crate::failure::Failure;
use guard::Guard;
pub use guard::TOKEN_VARIABLE;
pub use refusal::Refusal;

/// A scenario's limit, with room for its quoting.
const LARGEST_BODY: usize = 20 << 20;
/// How long answers that are on their way are waited for, at the end.
const PARTING: Duration = Duration::from_millis(500);

/// An address that is ours, and not yet served.
pub struct Socket {
    listener: TcpListener,
    address: SocketAddr,
    guard: Guard,
}

impl Socket {
    pub fn bind(given: &str) -> Result<Self, Failure> {
        let refusal = |error: io::Error| {
            let help = "give one of this machine's addresses and a free port, as in 127.0.0.1:8080";
            Failure::BadInput(miette!(help = help, "cannot serve on {given}: {error}"))
        };
        let listener = TcpListener::bind(given).map_err(refusal)?;
        let address = listener.local_addr()?;
        Ok(Self { listener, address, guard: Guard::new(given, address.ip())? })
    }

    /// With the token, if one is needed.
    pub fn url(&self) -> String {
        self.url_of("/")
    }

    pub fn url_of(&self, path: &str) -> String {
        format!("http://{}{path}{}", self.address, self.guard.query())
    }

    /// On a thread of its own, so that no browser can hold up the caller.
    pub fn serve(self, routes: Router) -> Result<Server, Failure> {
        let routes = routes
            .layer(DefaultBodyLimit::max(LARGEST_BODY))
            .layer(map_response(refusal::in_json))
            .layer(from_fn_with_state(Arc::new(self.guard), guard::admit));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        self.listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) })?;
        let (stop, mut stopped) = watch::channel(());
        let mut closing = stopped.clone();
        let serving =
            axum::serve(listener, routes).with_graceful_shutdown(async move { _ = closing.changed().await });
        let thread = thread::spawn(move || {
            runtime.block_on(async {
                let serving = tokio::spawn(serving.into_future());
                _ = stopped.changed().await;
                _ = tokio::time::timeout(PARTING, serving).await;
            });
            runtime.shutdown_background();
        });
        Ok(Server { stop, thread: Some(thread) })
    }
}

/// It serves until it is dropped.
pub struct Server {
    stop: watch::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.send_replace(());
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Does long work off the server's thread.
pub async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(Failure::other)?
}
