//! A proxy on loopback in front of the throwaway API server, to see what is written and to make the
//! faults that a healthy server does not. `kubectl proxy` does the TLS for it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::json;
use tempfile::TempDir;

use super::{Background, Site, kubeconfig};

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    pub body: String,
}

impl Request {
    /// Whether it changes the cluster.
    pub fn is_real_write(&self) -> bool {
        self.method != "GET" && !self.path.contains("dryRun=") && !self.body.contains(r#""dryRun":["All"]"#)
    }

    pub fn is_of_lease(&self) -> bool {
        self.path.contains("/leases/offprint-") || (self.path.contains("/leases?") && self.method == "POST")
    }

    pub fn is_watch(&self) -> bool {
        self.path.contains("watch=true")
    }
}

pub enum Verdict {
    Pass,
    /// It is held until this returns.
    PassAfter(Box<dyn FnOnce() + Send>),
    /// The server never sees it, and the client gets these bytes and is hung up on.
    Raw(String),
    /// The server never sees it, and the client gets this status and message.
    Answer(u16, String),
    /// The server never sees it, and the client gets no answer.
    Hang,
    /// Likewise, after these bytes.
    Stall(String),
    /// The server carries it out, and then this is called. The client gets no answer.
    Swallow(Box<dyn FnOnce() + Send>),
}

type Judge = Box<dyn FnMut(&Request) -> Verdict + Send>;

struct State {
    judge: Judge,
    seen: Vec<Request>,
    watches: Vec<TcpStream>,
    heeds_lease: bool,
}

pub struct Proxy {
    state: Arc<Mutex<State>>,
    kubeconfig: PathBuf,
    _home: TempDir,
    _upstream: Background,
}

impl Proxy {
    pub fn start(site: &Site) -> Proxy {
        let mut kubectl = Command::new("kubectl");
        kubectl.arg("--kubeconfig").arg(kubeconfig()).args(["proxy", "--port=0"]).stdout(Stdio::piped());
        let mut upstream = Background(kubectl.spawn().unwrap());
        let mut line = String::new();
        BufReader::new(upstream.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let port: u16 = line.trim().rsplit(':').next().unwrap().parse().unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let home = TempDir::new().unwrap();
        let kubeconfig = home.path().join("kubeconfig");
        let config = json!({
            "current-context": "proxy",
            "clusters": [{"name": "proxy", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
            "users": [{"name": "proxy", "user": {}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "proxy", "namespace": site.namespace}}],
        });
        std::fs::write(&kubeconfig, config.to_string()).unwrap();

        let state = Arc::new(Mutex::new(State {
            judge: Box::new(|_| Verdict::Pass),
            seen: Vec::new(),
            watches: Vec::new(),
            heeds_lease: false,
        }));
        let shared = state.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || serve(client, port, &state));
            }
        });
        Proxy { state, kubeconfig, _home: home, _upstream: upstream }
    }

    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// Until this is called, the requests for a set's Lease pass unseen.
    pub fn heed_lease(&self) {
        self.state.lock().unwrap().heeds_lease = true;
    }

    pub fn intercept(&self, judge: impl FnMut(&Request) -> Verdict + Send + 'static) {
        self.state.lock().unwrap().judge = Box::new(judge);
    }

    /// Lets the dry runs of applies to such paths through, and refuses the applies.
    pub fn fail_writes_to(&self, path: &'static str) {
        self.intercept(move |request| {
            let is_it = request.is_real_write() && request.path.contains(path) && request.method == "PATCH";
            if is_it { Verdict::Answer(400, "not now".into()) } else { Verdict::Pass }
        });
    }

    /// Hangs up on every watch that is open.
    pub fn cut_watches(&self) {
        self.state.lock().unwrap().watches.drain(..).for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }

    /// Every request since this or `writes` was last called.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().seen)
    }

    /// Likewise, all but reads, as `METHOD PATH`. Dry runs count.
    pub fn writes(&self) -> Vec<String> {
        let writes = self.requests().into_iter().filter(|request| request.method != "GET");
        writes.map(|request| format!("{} {}", request.method, request.path)).collect()
    }
}

/// One request to a connection.
fn serve(mut client: TcpStream, port: u16, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(client.try_clone()?);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let Some([method, path, _]) =
        head.first().and_then(|line| <[&str; 3]>::try_from(Vec::from_iter(line.split(' '))).ok())
    else {
        return Ok(());
    };
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let request = Request { method: method.to_owned(), path: path.to_owned(), body };
    let is_unseen = request.is_of_lease() && !state.lock().unwrap().heeds_lease;
    let verdict = if is_unseen {
        Verdict::Pass
    } else {
        let mut state = state.lock().unwrap();
        state.seen.push(request.clone());
        let verdict = (state.judge)(&request);
        if request.is_watch() && matches!(verdict, Verdict::Pass) {
            state.watches.push(client.try_clone()?);
        }
        verdict
    };
    let forward = || {
        let mut server = TcpStream::connect(("127.0.0.1", port))?;
        server.write_all(format!("{}\r\nconnection: close\r\n\r\n{}", head.join("\r\n"), request.body).as_bytes())?;
        io::Result::Ok(server)
    };
    match verdict {
        Verdict::Pass => return io::copy(&mut forward()?, &mut client).map(drop),
        Verdict::PassAfter(wait) => {
            wait();
            return io::copy(&mut forward()?, &mut client).map(drop);
        }
        Verdict::Raw(text) => return client.write_all(text.as_bytes()),
        Verdict::Answer(code, message) => {
            let status = json!({"kind": "Status", "status": "Failure", "code": code, "message": message}).to_string();
            return write!(
                client,
                "HTTP/1.1 {code} No\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{status}",
                status.len()
            );
        }
        Verdict::Hang => {}
        Verdict::Stall(text) => client.write_all(text.as_bytes())?,
        Verdict::Swallow(then) => {
            io::copy(&mut forward()?, &mut io::sink())?;
            then();
        }
    }
    io::copy(&mut reader, &mut io::sink()).map(drop)
}
