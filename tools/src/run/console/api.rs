//! The routes. docs/api.md describes them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::commands::Command;
use super::{Line, picture};
use crate::failure::Failure;
use crate::web::relief::{self, Window};
use crate::web::{Refusal, aside, page};

/// However many ask, the loop is asked for the state no more often than this.
const FRESH: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Api {
    line: Line,
    latest: Arc<Mutex<Option<(Instant, Bytes)>>>,
    /// Held while a review is written.
    reviewing: Arc<Mutex<()>>,
}

/// The page is at `path`. Anywhere but the root, it has the editor to go back to.
pub fn routes(line: Line, path: &str) -> Router {
    let page = Bytes::from(page::CONSOLE.html(&json!({"has_editor": path != "/"}).to_string()));
    Router::new()
        .route(path, get(|| async { Html(page) }))
        .route("/review", get(review))
        .route("/api/scenario", get(scenario))
        .route("/api/state", get(state))
        .route("/api/entity", get(entity))
        .route("/api/events", get(events))
        .route("/api/relief", get(ground))
        .route("/api/orders", get(orders).post(send))
        .route("/api/command", post(command))
        .with_state(Api { line, latest: Arc::default(), reviewing: Arc::default() })
}

type Answer = Result<Json<Value>, Refusal>;

async fn scenario(State(api): State<Api>) -> Answer {
    api.line.ask(|exercise| Ok(Json(picture::scenario(exercise)))).await
}

async fn state(State(api): State<Api>) -> Result<impl IntoResponse, Refusal> {
    let mut latest = api.latest.lock().await;
    let bytes = match &*latest {
        Some((taken, bytes)) if taken.elapsed() < FRESH => bytes.clone(),
        _ => {
            let state = api.line.ask(|exercise| Ok(picture::State::of(exercise))).await?;
            let taken = Instant::now();
            latest.insert((taken, serde_json::to_vec(&state).map_err(Failure::other)?.into())).1.clone()
        }
    };
    Ok(([(CONTENT_TYPE, "application/json")], bytes))
}

async fn orders(State(api): State<Api>) -> Answer {
    api.line.ask(|exercise| Ok(Json(picture::orders(exercise)))).await
}

#[derive(Deserialize)]
struct Named {
    name: Option<String>,
}

async fn entity(State(api): State<Api>, Query(Named { name }): Query<Named>) -> Answer {
    api.line.ask(|exercise| picture::entity(exercise, &name.unwrap_or_default()).map(Json)).await
}

#[derive(Deserialize)]
struct After {
    #[serde(default)]
    after: u64,
}

async fn events(State(api): State<Api>, Query(After { after }): Query<After>) -> Answer {
    let (events, last) = (api.line.ask(move |exercise| {
        let events = exercise.operator.events.iter().filter(|(number, _)| *number > after);
        Ok((Vec::from_iter(events.map(|(_, event)| event.clone())), exercise.operator.last_event()))
    }))
    .await?;
    Ok(Json(json!({"events": events, "last": last})))
}

async fn ground(State(api): State<Api>, Query(window): Query<Window>) -> Answer {
    let terrain = api.line.ask(|exercise| Ok(exercise.stage.setting.terrain.clone())).await?;
    aside(move || Ok(Json(relief::heights(&terrain, window.bounds()?)))).await
}

async fn send(State(api): State<Api>, Query(Named { name }): Query<Named>, body: Bytes) -> Answer {
    let text = encoding_rs::UTF_8.decode(&body).0.into_owned();
    let answer = api.line.ask(move |it| it.take_message(name.as_deref().unwrap_or("message"), &text)).await;
    *api.latest.lock().await = None;
    answer.map(Json)
}

async fn command(State(api): State<Api>, command: Result<Json<Command>, JsonRejection>) -> Answer {
    let Json(command) = command?;
    let done = api.line.ask(|exercise| exercise.obey(command)).await?;
    *api.latest.lock().await = None;
    Ok(Json(json!({"done": done})))
}

async fn review(State(api): State<Api>) -> Result<Html<String>, Refusal> {
    let _turn = api.reviewing.lock().await;
    let (review, name, summary, setting) = (api.line.ask(|it| {
        Ok((
            it.review.clone(),
            it.reading.scenario.name.clone(),
            it.folder.summary.clone(),
            it.stage.setting.clone(),
        ))
    }))
    .await?;
    aside(move || Ok(Html(review.html(&name, &summary, &setting)))).await
}
