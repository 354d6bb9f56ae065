//! A server on loopback that gives set answers, for those that a real Elasticsearch will not give on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};

/// The start of a request, such as `GET /_alias`, and the status and body to answer it with.
pub type Answer = (&'static str, u16, String);

pub fn ok(request: &'static str, body: impl ToString) -> Answer {
    (request, 200, body.to_string())
}

/// Runs `client` with the server's URL. Also returns each request as `METHOD PATH BODY`. The first answer that fits counts.
pub fn serve<T>(answers: &[Answer], client: impl FnOnce(&str) -> T) -> (T, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, is_done) = (listener.local_addr().unwrap(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let server = scope.spawn(|| {
            let streams = listener.incoming().take_while(|_| !is_done.load(Ordering::SeqCst));
            streams.map(|stream| answer(stream.unwrap(), answers)).collect()
        });
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| client(&format!("http://{address}"))));
        is_done.store(true, Ordering::SeqCst);
        TcpStream::connect(address).unwrap();
        (outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)), server.join().unwrap())
    })
}

fn answer(mut stream: TcpStream, answers: &[Answer]) -> String {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).map_or(0, |it| it.parse().unwrap());
    let mut request = head[0].trim_end_matches("HTTP/1.1").to_owned();
    reader.take(length).read_to_string(&mut request).unwrap();
    let found = answers.iter().find(|(start, ..)| request.starts_with(start));
    let (status, body) = found.map_or((404, "{}"), |(_, status, body)| (*status, body));
    write!(stream, "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len()).unwrap();
    request.trim_end().to_owned()
}
