//! Serves `/healthz`, `/readyz` and `/metrics`.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use http::header::{CONTENT_TYPE, HeaderValue};
use http::{Method, Request, Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::health::Health;

const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// A client that says nothing is not waited for.
const LONGEST_REQUEST: Duration = Duration::from_secs(10);

pub(super) async fn serve(listener: TcpListener, health: Arc<Health>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let health = health.clone();
        let service = service_fn(move |request| ready(Ok::<_, Infallible>(answer(&request, &health))));
        let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service);
        tokio::spawn(timeout(LONGEST_REQUEST, connection));
    }
}

fn answer<Body>(request: &Request<Body>, health: &Health) -> Response<String> {
    let line = |status, text: &str| (status, TEXT, format!("{text}\n"));
    let (status, format, body) = match request.uri().path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => line(StatusCode::METHOD_NOT_ALLOWED, "use GET"),
        "/healthz" => line(StatusCode::OK, "ok"),
        "/readyz" => match health.why_not_ready() {
            Some(why) => line(StatusCode::SERVICE_UNAVAILABLE, why),
            None => line(StatusCode::OK, "ok"),
        },
        "/metrics" => (StatusCode::OK, OPEN_METRICS, health.metrics()),
        _ => line(StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics"),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format));
    response
}
