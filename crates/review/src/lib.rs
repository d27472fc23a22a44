//! Serves a [`Review`] as a page, to this machine alone.
//!
//! The page draws and asks. All that it shows is computed by `sigdet-workflow`.

mod guard;
mod routes;
mod work;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use sigdet_pipeline::Model;
use sigdet_workflow::review::Review;

use guard::Token;
use work::Work;

/// A port on the loopback address, and the secret that opens it.
pub struct Server {
    listener: TcpListener,
    token: Token,
}

impl Server {
    /// Port zero is any that is free.
    pub fn bind(port: u16) -> io::Result<Self> {
        Ok(Self { listener: TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, token: Token::new()? })
    }

    /// The page's address. Whoever has it, on this machine, can see the recordings.
    pub fn address(&self) -> io::Result<String> {
        Ok(format!("http://{}{}/", self.listener.local_addr()?, self.token.path()))
    }

    /// Serves until the process ends. A model is first used to scan.
    pub fn run(self, review: Review, model: Option<Model>) -> io::Result<()> {
        let work = Arc::new(Work::new(review));
        if let Some(model) = model {
            work.start(move |review, listener| review.scan(model, listener));
        }
        let router = guard::guarded(routes::router(work, &self.token.path()), self.token);
        self.listener.set_nonblocking(true)?;
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // Otherwise a small answer may wait for the one before to be acknowledged.
            let listener =
                axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
            axum::serve(listener, router).await
        };
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve)
    }
}
