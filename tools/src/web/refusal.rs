//! Why a request was not carried out, as `{"error": "…"}`.

use std::fmt::Display;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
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
