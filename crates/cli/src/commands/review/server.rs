//! The server behind the page. It answers only its own page, in a browser on this computer.

use crate::round::Round;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use sonodict::io::{Span, Verdict};
use sonodict::report::Closeup;
use sonodict::survey::{Review, Ruling};
use sonodict::{Error, Reader, Result};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data: blob:; \
         media-src data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Site {
    review: Mutex<Review>,
    reader: Reader,
    round: Round,
    csv: PathBuf,
    port: u16,
    token: String,
}

type Shared = State<Arc<Site>>;
type Answer = Result<Json<Value>, (StatusCode, String)>;

impl Site {
    pub fn new(review: Review, reader: Reader, round: Round, csv: &Path, port: u16) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|cause| Error::data(format!("no random token can be made ({cause})"), "try again"))?;
        let token = format!("{:032x}", u128::from_le_bytes(bytes));
        Ok(Self { review: Mutex::new(review), reader, round, csv: csv.into(), port, token })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Serves until the process ends.
    pub fn serve(self, listener: std::net::TcpListener) -> std::io::Result<()> {
        let site = Arc::new(self);
        let file = |kind: &'static str, text: &'static str| {
            get(move || async move { ([(header::CONTENT_TYPE, kind)], text) })
        };
        let routes = Router::new()
            .route(
                "/",
                get(|site: Shared| async move {
                    Html(include_str!("page/index.html").replace("TOKEN", &site.token))
                }),
            )
            .route("/review.js", file("text/javascript; charset=utf-8", include_str!("page/review.js")))
            .route("/review.css", file("text/css; charset=utf-8", include_str!("page/review.css")))
            .route("/hits", get(|site: Shared| answer(site, Self::hits)))
            .route(
                "/closeup",
                get(|site: Shared, Query(asked)| answer(site, move |site| site.closeup(asked))),
            )
            .route("/verdicts", post(|site: Shared, Json(given)| answer(site, move |site| site.judge(given))))
            .layer(DefaultBodyLimit::max(16 << 20))
            .layer(from_fn_with_state(site.clone(), guard))
            .with_state(site);
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
    }

    fn review(&self) -> MutexGuard<'_, Review> {
        self.review.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hits(&self) -> Result<Option<Value>> {
        let mut review = self.review();
        review.refresh()?;
        let hits = review.hits().map(|(id, hit)| {
            json!({"id": id, "path": hit.name, "onset": hit.span.onset_seconds, "label": hit.label, "confidence": hit.confidence, "verdict": hit.verdict})
        });
        Ok(Some(json!({
            "file": self.csv.file_name().unwrap_or_default().to_string_lossy(),
            "hits": Vec::from_iter(hits),
            "examples": Vec::from_iter(self.round.examples.iter().map(|example| &example.label)),
            "next": self.round.next(&self.csv),
            "folder": self.round.folder.to_string_lossy(),
        })))
    }

    /// A request names a hit or an example by its number, and never a file or a time.
    fn closeup(&self, Asked { hit, example, width }: Asked) -> Result<Option<Value>> {
        let hit = hit
            .and_then(|id| self.review().hit(id).map(|hit| (hit.path.clone(), Some(hit.span), hit.band_hz)));
        let example = example
            .and_then(|at| self.round.examples.get(at))
            .map(|own| (own.path.clone(), own.span, own.band_hz));
        let Some((path, span, band_hz)) = hit.or(example) else { return Ok(None) };
        let input = sonodict::Input::from(path);
        let whole = || Span::new(0.0, input.measure(self.reader.reading()).map_or(0.0, |own| own.0));
        let Closeup { svg, wav, slowing, .. } =
            Closeup::new(&self.reader, &input, span.unwrap_or_else(whole), band_hz, width)?;
        Ok(Some(json!({"svg": svg, "wav": BASE64_STANDARD.encode(wav), "slowing": slowing})))
    }

    fn judge(&self, given: Vec<Given>) -> Result<Option<Value>> {
        let mut review = self.review();
        let ruling = |Given { id, before, after }: &Given| {
            let label = &review.hit(*id)?.label;
            let [before, after] = [before, after].map(|cell| Verdict::parse(cell.as_ref()?, label));
            Some(Ruling { hit: *id, before, after })
        };
        let Some(rulings) = given.iter().map(ruling).collect::<Option<Vec<_>>>() else { return Ok(None) };
        review
            .judge(&rulings)
            .map(|()| Some(json!(Vec::from_iter(rulings.iter().map(|ruling| &ruling.after)))))
    }
}

#[derive(Deserialize)]
struct Asked {
    hit: Option<usize>,
    example: Option<usize>,
    width: u16,
}

#[derive(Deserialize)]
struct Given {
    id: usize,
    before: Option<String>,
    after: Option<String>,
}

/// Runs `job`, which reads or writes files and gives `None` for an unknown number, beside the server's thread.
async fn answer(
    State(site): Shared,
    job: impl FnOnce(&Site) -> Result<Option<Value>> + Send + 'static,
) -> Answer {
    match tokio::task::spawn_blocking(move || job(&site)).await {
        Ok(Ok(Some(value))) => Ok(Json(value)),
        Ok(Ok(None)) => Err((StatusCode::NOT_FOUND, "there is no such hit".into())),
        Ok(Err(error)) => Err((StatusCode::CONFLICT, error.to_string())),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
    }
}

/// Another name in `Host` is a rebound DNS name, and another `Origin` is another site's script.
async fn guard(State(site): Shared, request: Request, next: Next) -> Response {
    let is_ours = |value: &HeaderValue, scheme: &str| {
        ["127.0.0.1", "localhost"].iter().any(|host| *value == format!("{scheme}{host}:{}", site.port))
    };
    let token =
        request.uri().query().unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("token="));
    let is_allowed = request.headers().get(header::HOST).is_some_and(|host| is_ours(host, ""))
        && request.headers().get(header::ORIGIN).is_none_or(|origin| is_ours(origin, "http://"))
        && token
            .is_some_and(|token| constant_time_eq::constant_time_eq(token.as_bytes(), site.token.as_bytes()));
    let mut response = match is_allowed {
        true => next.run(request).await,
        false => {
            (StatusCode::FORBIDDEN, "Open the whole address that `sonodict review` printed.").into_response()
        }
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
