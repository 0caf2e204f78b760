//! The editor's routes. docs/api.md describes them.

use std::path::PathBuf;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use roxmltree::Document;
use serde::Deserialize;
use serde_json::{Value, json};
use sortie_federate::record::Folder;
use sortie_ops_orders::Reading;
use sortie_terrain::{Bounds, LatLon};
use tokio::sync::oneshot;

use super::file::File;
use super::verdict::verdict;
use crate::failure::Failure;
use crate::load::{FIXED_START, Stage, TerrainChoice};
use crate::plan;
use crate::web::relief::{self, Window};
use crate::web::{Refusal, aside, chart, page};

pub struct Editor {
    pub file: File,
    /// The scenario, while there is no file.
    pub blank: String,
    pub terrain: TerrainChoice,
    pub stage: Mutex<Stage>,
    /// It takes one only while no exercise runs.
    pub starts: SyncSender<Start>,
    pub last_run: Mutex<Option<PathBuf>>,
    pub saving: Mutex<()>,
}

pub struct Start {
    pub reading: Reading,
    pub answer: oneshot::Sender<Result<(), Refusal>>,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Editor {
    fn name(&self) -> String {
        self.file.path.to_string_lossy().into()
    }

    fn parse<'a>(&self, text: &'a str) -> Result<Document<'a>, Refusal> {
        let document = Document::parse(text).map_err(Refusal::bad)?;
        self.file.confine(&document).map(|()| document)
    }

    fn read(&self, text: &str) -> Result<Reading, Refusal> {
        self.parse(text)?;
        let reading = Reading::from_text(&self.name(), text)?;
        reading.check_runnable()?;
        Ok(reading)
    }
}

pub fn routes(editor: Arc<Editor>) -> Router {
    let page = Bytes::from(page::EDITOR.html("null"));
    Router::new()
        .route("/", get(|| async { Html(page) }))
        .route("/last-review", get(last_review))
        .route("/api/edit/file", get(open).put(save))
        .route("/api/edit/check", post(check))
        .route("/api/edit/plan", post(backbriefs))
        .route("/api/edit/run", post(run))
        .route("/api/edit/relief", get(ground))
        .route("/api/edit/sight", get(sight))
        .with_state(editor)
}

type Shared = State<Arc<Editor>>;
type Answer = Result<Json<Value>, Refusal>;

async fn open(State(editor): Shared) -> Answer {
    aside(move || {
        // The version first, so that a change between the two is noticed at the next save.
        let (version, text, stage) = (editor.file.version(), editor.file.text()?, locked(&editor.stage));
        Ok(Json(json!({
            "path": editor.name(), "version": version, "text": text.as_ref().unwrap_or(&editor.blank),
            "bounds": stage.bounds().map(chart::corners), "platforms": chart::platforms(&stage.setting.catalogue),
        })))
    })
    .await
}

#[derive(Deserialize)]
struct Base {
    /// Of the file that the draft was made from.
    version: String,
}

async fn save(State(editor): Shared, Query(base): Query<Base>, text: String) -> Answer {
    aside(move || {
        Document::parse(&text).map_err(Refusal::bad)?;
        let _turn = locked(&editor.saving);
        if editor.file.version() != base.version {
            return Err(Refusal::untimely("the file has changed on disk since it was opened"));
        }
        editor.file.save(&text)?;
        Ok(Json(json!({"version": editor.file.version()})))
    })
    .await
}

async fn check(State(editor): Shared, text: String) -> Answer {
    aside(move || {
        let mut verdict = verdict(&editor.name(), &editor.parse(&text)?, &mut locked(&editor.stage));
        verdict["version"] = editor.file.version().into();
        Ok(Json(verdict))
    })
    .await
}

async fn backbriefs(State(editor): Shared, text: String) -> Answer {
    aside(move || {
        let reading = editor.read(&text)?;
        let scenario = &reading.scenario;
        let setting = Stage::new(&reading, &editor.terrain, scenario.start.unwrap_or(FIXED_START))?.setting;
        let described =
            scenario.orders.iter().zip(plan::rehearse(scenario, &setting)).map(|(order, world)| {
                let mut words = Vec::new();
                plan::tell(&mut words, order, &world).map_err(Failure::other)?;
                let plans = world
                    .headquarters()
                    .standings()
                    .filter_map(|it| Some(chart::plan(it.order, it.backbrief?)));
                Ok(json!({"text": String::from_utf8_lossy(&words), "plans": plans.collect::<Value>()}))
            });
        described.collect::<Result<Value, Refusal>>().map(Json)
    })
    .await
}

async fn run(State(editor): Shared, text: String) -> Answer {
    /// Long enough for the last run's folder to be made whole.
    const TRIES: u32 = 40;
    let (answer, answered) = oneshot::channel();
    aside(move || {
        let mut start = Start { reading: editor.read(&text)?, answer };
        for _ in 0..TRIES {
            match editor.starts.try_send(start) {
                Err(std::sync::mpsc::TrySendError::Full(refused)) => start = refused,
                _ => return Ok(()),
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Err(Refusal::untimely("an exercise is running; end it in the console first"))
    })
    .await?;
    answered.await.map_err(Failure::other)?.map(|()| Json(json!({"done": "it is running"})))
}

async fn last_review(State(editor): Shared) -> Result<Html<String>, Refusal> {
    let folder = locked(&editor.last_run).clone();
    let read = move || std::fs::read_to_string(folder?.join(Folder::REVIEW)).ok();
    aside(|| read().map(Html).ok_or_else(|| Refusal::untimely("no run has ended yet"))).await
}

async fn ground(State(editor): Shared, Query(window): Query<Window>) -> Answer {
    /// A wider view shows only the tiles that are loaded already.
    const WIDEST_DEG: f64 = 3.0;
    aside(move || {
        let (bounds, mut stage) = (window.bounds()?, locked(&editor.stage));
        let size = bounds.north_east - bounds.south_west;
        if (0.0..WIDEST_DEG).contains(&size.x) && size.y < WIDEST_DEG {
            stage.load_within(bounds)?;
        }
        let terrain = stage.setting.terrain.clone();
        drop(stage);
        Ok(Json(relief::heights(&terrain, bounds)))
    })
    .await
}

#[derive(Deserialize)]
struct Eye {
    lat: f64,
    lon: f64,
    height_agl_m: f64,
    radius_m: f64,
}

/// How far above each place one can rise unseen by this eye. Where that is nothing, the eye sees the ground.
async fn sight(State(editor): Shared, Query(eye): Query<Eye>) -> Answer {
    const POSTS: f64 = 40_000.0;
    aside(move || {
        let Eye { lat, lon, height_agl_m, radius_m } = eye;
        let is_sound = lat.abs() <= 90.0 && lon.abs() <= 180.0 && (0.0..=20_000.0).contains(&height_agl_m);
        if !is_sound || !(100.0..=15_000.0).contains(&radius_m) {
            return Err(Refusal::bad("give a place, a height up to 20 km, and a radius from 100 m to 15 km"));
        }
        let (place, mut stage) = (LatLon::new(lat, lon), locked(&editor.stage));
        stage.load_around(&[place])?;
        let terrain = stage.setting.terrain.clone();
        drop(stage);
        let eye = terrain
            .above_ground(place, height_agl_m)
            .ok_or_else(|| Refusal::bad("that is off the terrain"))?;
        let cover = |at: LatLon| {
            let ground_m = terrain.height_msl_m(at).filter(|_| at.distance_m(place) <= radius_m)?;
            Some((terrain.mask_height_msl_m(at, &[eye])? - ground_m).round() as i16)
        };
        Ok(Json(relief::grid(Bounds::at(place).widened(radius_m), POSTS, cover)))
    })
    .await
}
