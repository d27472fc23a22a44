//! What the page may ask for. It names a recording by its place, and never by a path.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use sigdet_core::Span;
use sigdet_workflow::Error;
use sigdet_workflow::review::{Edit, Purpose, Review, Window};

use crate::work::Work;

const SCRIPT: &str = "text/javascript; charset=utf-8";
/// The path, the type and the text of each of the page's files.
const FILES: [(&str, &str, &str); 9] = [
    ("", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("style.css", "text/css; charset=utf-8", include_str!("../page/style.css")),
    ("main.js", SCRIPT, include_str!("../page/main.js")),
    ("server.js", SCRIPT, include_str!("../page/server.js")),
    ("view.js", SCRIPT, include_str!("../page/view.js")),
    ("paint.js", SCRIPT, include_str!("../page/paint.js")),
    ("pointer.js", SCRIPT, include_str!("../page/pointer.js")),
    ("player.js", SCRIPT, include_str!("../page/player.js")),
    ("panel.js", SCRIPT, include_str!("../page/panel.js")),
];

type Shared = State<Arc<Work>>;

/// Every path begins with `root`.
pub(crate) fn router(work: Arc<Work>, root: &str) -> Router {
    let at = |path: &str| format!("{root}/{path}");
    let home = Redirect::temporary(&format!("{root}/"));
    let files = FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(&at(path), get(([(header::CONTENT_TYPE, kind)], text)))
    });
    files
        .route(root, get(home))
        .route(&at("outline"), get(|work| answer(work, |review| Ok(Json(review.outline())))))
        .route(&at("status"), get(|work| answer(work, |review| Ok(Json(review.status())))))
        .route(&at("progress"), get(async |work: Shared| Json(work.progress().clone())))
        .route(&at("items"), get(items))
        .route(&at("next"), get(next))
        .route(&at("spectrogram"), get(spectrogram))
        .route(&at("waveforms"), get(waveforms))
        .route(&at("sound"), get(sound))
        .route(&at("edit"), post(edit))
        .route(&at("train"), post(async |work: Shared| work.start(Review::train)))
        .route(&at("cancel"), post(async |work: Shared| work.cancel()))
        .with_state(work)
}

/// Works apart from the thread that serves, since it reads files.
async fn answer<T: IntoResponse + Send + 'static>(
    State(work): Shared,
    question: impl FnOnce(&Review) -> Result<T, Error> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(move || question(&work.review)).await {
        Ok(Ok(answer)) => answer.into_response(),
        Ok(Err(refusal)) => (StatusCode::UNPROCESSABLE_ENTITY, refusal.to_string()).into_response(),
        Err(failure) => (StatusCode::INTERNAL_SERVER_ERROR, failure.to_string()).into_response(),
    }
}

async fn items(work: Shared, Query(Window { recording, start, end }): Query<Window>) -> Response {
    answer(work, move |review| Ok(Json(review.items(recording, Span { start, end })))).await
}

#[derive(Deserialize)]
struct Queue {
    purpose: Purpose,
}

async fn next(work: Shared, Query(Queue { purpose }): Query<Queue>) -> Response {
    answer(work, move |review| Ok(Json(review.next(purpose)))).await
}

#[derive(Deserialize)]
struct Width {
    columns: usize,
}

#[derive(Deserialize)]
struct Height {
    rows: usize,
    low: f64,
    high: f64,
}

async fn spectrogram(
    work: Shared,
    Query(window): Query<Window>,
    Query(Width { columns }): Query<Width>,
    Query(Height { rows, low, high }): Query<Height>,
) -> Response {
    answer(work, move |review| review.spectrogram(window, [low, high], [columns, rows])).await
}

/// The browser is on this machine, or one like it, so the order of the bytes is its own.
async fn waveforms(
    work: Shared,
    Query(window): Query<Window>,
    Query(Width { columns }): Query<Width>,
) -> Response {
    let bytes = |values: Vec<f32>| bytemuck::cast_slice::<f32, u8>(&values).to_vec();
    answer(work, move |review| review.waveforms(window, columns).map(bytes)).await
}

#[derive(Deserialize)]
struct Pace {
    speed: f64,
}

async fn sound(
    work: Shared,
    Query(window): Query<Window>,
    Query(Pace { speed }): Query<Pace>,
) -> Response {
    let typed = |file: Vec<u8>| ([(header::CONTENT_TYPE, "audio/wav")], file);
    answer(work, move |review| review.sound(window, speed).map(typed)).await
}

async fn edit(work: Shared, Json(edit): Json<Edit>) -> Response {
    answer(work, move |review| review.edit(edit).map(Json)).await
}
