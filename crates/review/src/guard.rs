//! Keeps out other users of the machine, and other pages in the browser.

use std::io;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

/// The page runs its own scripts alone, fetches from nowhere else, and gives its address to nobody.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
         media-src blob:; img-src data:; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The secret that begins every path.
#[derive(Clone, Copy)]
pub(crate) struct Token(u128);

impl Token {
    pub(crate) fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)?;
        Ok(Self(u128::from_le_bytes(bytes)))
    }

    pub(crate) fn path(self) -> String {
        format!("/{:032x}", self.0)
    }

    fn opens(self, path: &str) -> bool {
        let own = self.path();
        path.as_bytes().get(..own.len()).is_some_and(|start| start.ct_eq(own.as_bytes()).into())
    }
}

pub(crate) fn guarded(router: Router, token: Token) -> Router {
    router.layer(from_fn_with_state(token, guard))
}

async fn guard(State(token): State<Token>, request: Request, next: Next) -> Response {
    let mut response = if !is_from_own_page(request.headers()) {
        (StatusCode::FORBIDDEN, "only sigdet's own page, on this machine, may ask").into_response()
    } else if !token.opens(request.uri().path()) {
        (StatusCode::FORBIDDEN, "open the whole address that sigdet review printed").into_response()
    } else {
        next.run(request).await
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Another site may point its own name at the loopback address, or have the browser send a request
/// there. The port is not checked, since a tunnel may change it.
fn is_from_own_page(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        let mut origins = headers.get_all(header::ORIGIN).iter();
        ["127.0.0.1", "localhost"].contains(&host.host())
            && origins.all(|origin| *origin == format!("http://{host}"))
    })
}
