//! Who may talk to the server: not other sites' pages, and off loopback only those who have the token.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::Refusal;
use crate::failure::Failure;

pub const TOKEN_VARIABLE: &str = "SORTIE_TOKEN";
const SHORTEST_TOKEN: usize = 16;

pub struct Guard {
    /// The host as the user wrote it.
    name: String,
    address: IpAddr,
    token: Option<String>,
}

impl Guard {
    pub fn new(given: &str, address: IpAddr) -> Result<Self, Failure> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        let token = match std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty()) {
            Some(token) if token.len() < SHORTEST_TOKEN || !token.chars().all(is_plain) => {
                return Err(Failure::bad_input(format!(
                    "{TOKEN_VARIABLE} must be {SHORTEST_TOKEN} or more letters, digits, - and _"
                )));
            }
            None if !address.is_loopback() => {
                let mut bytes = [0; 18];
                getrandom::fill(&mut bytes).map_err(Failure::other)?;
                Some(BASE64_URL_SAFE_NO_PAD.encode(bytes))
            }
            token => token,
        };
        Ok(Self { name: given.rsplit_once(':').map_or(given, |(host, _)| host).into(), address, token })
    }

    pub fn query(&self) -> String {
        self.token.as_ref().map(|token| format!("?token={token}")).unwrap_or_default()
    }

    /// Any other name may be a stranger's, pointed at this machine.
    fn answers_to(&self, host: &str) -> bool {
        let is_everywhere = self.address.is_unspecified();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => is_everywhere || address == self.address,
            Err(_) if host.eq_ignore_ascii_case("localhost") => is_everywhere || self.address.is_loopback(),
            Err(_) => host.eq_ignore_ascii_case(&self.name),
        }
    }

    fn check(&self, request: &Request) -> Result<(), Refusal> {
        let header = |name: &str| Some(request.headers().get(name)?.to_str().unwrap_or_default());
        let host = header("host").unwrap_or_default();
        if !host.parse::<Authority>().is_ok_and(|authority| self.answers_to(authority.host())) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "use the address that Sortie printed"));
        }
        let is_foreign = header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host))
            || (request.uri().path().starts_with("/api/")
                && header("sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site)));
        if is_foreign {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "other sites' pages are not served"));
        }
        let in_query = || request.uri().query()?.split('&').find_map(|pair| pair.strip_prefix("token="));
        let offered = header("authorization").and_then(|it| it.strip_prefix("Bearer ")).or_else(in_query);
        if self.token.as_ref().is_some_and(|token| !is_same(token, offered.unwrap_or_default())) {
            let cure = "this needs the token, which is in the address that Sortie printed";
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, cure));
        }
        Ok(())
    }
}

/// It takes as long wherever they differ.
fn is_same(one: &str, other: &str) -> bool {
    one.len() == other.len() && one.bytes().zip(other.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b)) == 0
}

pub async fn admit(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    guard.check(&request)?;
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}
