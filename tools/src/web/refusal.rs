//! Why a request was not carried out, as `{"error": "…"}`.

use std::fmt::Display;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use sortie_ops_orders::{Mistake, Problems};

use crate::failure::Failure;

#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    pub why: String,
}

impl Refusal {
    pub fn new(status: StatusCode, why: impl Display) -> Self {
        Self { status, why: why.to_string() }
    }

    /// The request is at fault.
    pub fn bad(why: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }

    /// The request is sound, but does not suit how things stand.
    pub fn untimely(why: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, why)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(json!({"error": self.why}))).into_response()
    }
}

/// The server's own refusals, as of a query that lacks a field, come as plain text or with no body.
pub async fn in_json(response: Response) -> Response {
    const LONGEST_REASON: usize = 64 << 10;
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (head, body) = response.into_parts();
    let words = axum::body::to_bytes(body, LONGEST_REASON).await.unwrap_or_default();
    let why = if words.is_empty() { head.status.to_string() } else { String::from_utf8_lossy(&words).into() };
    let mut refusal = Refusal::new(head.status, why).into_response();
    refusal.headers_mut().extend(head.headers.get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    refusal
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        Self::bad(rejection.body_text())
    }
}

impl From<Mistake> for Refusal {
    fn from(Mistake { cause, cure }: Mistake) -> Self {
        Self::bad(format!("{cause}; {cure}"))
    }
}

impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Self {
        let lines = problems.iter().map(|problem| format!("{problem}; {}", problem.mistake.cure));
        Self::bad(lines.collect::<Vec<_>>().join("\n"))
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::BadInput(report) => report.downcast::<Problems>().map_or_else(Self::bad, Self::from),
            Failure::Other(report) => Self::new(StatusCode::INTERNAL_SERVER_ERROR, report),
            Failure::ClosedPipe => Self::new(StatusCode::INTERNAL_SERVER_ERROR, "a pipe is closed"),
        }
    }
}
