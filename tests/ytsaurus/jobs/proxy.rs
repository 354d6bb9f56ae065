//! A [`Cypress`] behind the HTTP API of a proxy, and of strawberry, on a loopback port of its own.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};

use super::cypress::Cypress;
use super::yson;

/// It serves until the tests end.
pub fn serve(cypress: Arc<Mutex<Cypress>>) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let request = Request::read(&stream);
            let (status, error, body) = match request.answer(&mut cypress.lock().unwrap(), address) {
                Ok(body) => ("200 OK", String::new(), body),
                Err(message) => {
                    let error = json!({ "code": 1, "message": message });
                    let escaped = error.to_string().replace(|it: char| !it.is_ascii(), "?");
                    let is_for_proxy = request.path.starts_with("/api");
                    let body = if is_for_proxy { escaped.clone() } else { yson::write(&json!({ "error": error })) };
                    ("400 Bad Request", format!("X-YT-Error: {escaped}\r\n"), body)
                }
            };
            let length = body.len();
            let reply =
                format!("HTTP/1.1 {status}\r\n{error}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}");
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
    address
}

struct Request {
    path: String,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
}

impl Request {
    fn read(stream: &TcpStream) -> Request {
        let mut reader = BufReader::new(stream);
        let line = |reader: &mut BufReader<&TcpStream>| reader.lines().next().unwrap().unwrap();
        let path = line(&mut reader).split(' ').nth(1).unwrap().to_owned();
        let mut headers = BTreeMap::new();
        while let Some((name, value)) = line(&mut reader).split_once(": ") {
            headers.insert(name.to_lowercase(), value.to_owned());
        }
        let mut body = Vec::new();
        let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        reader.by_ref().take(length).read_to_end(&mut body).unwrap();
        Request { path, headers, body }
    }

    fn answer(&self, cypress: &mut Cypress, address: SocketAddr) -> Result<String, String> {
        let command = match self.path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["api"] => return Ok(json!(["v4"]).to_string()),
            ["api", "v4"] => return Ok(commands().to_string()),
            ["describe"] => return Ok(yson::write(&strawberry_commands(address))),
            ["api", "v4", command] => command,
            [_, command] => {
                return cypress
                    .run(&format!("ctl {command}"), &yson::read(&self.body)?, Json::Null)
                    .map(|it| yson::write(&it));
            }
            _ => return Err(format!("nothing is served at {}", self.path)),
        };
        let (parameters, input) = match self.headers.get("x-yt-parameters") {
            Some(header) => (yson::read(header)?, self.body.as_slice()),
            None => (yson::read(&self.body)?, &[][..]),
        };
        let input = match input {
            [] => Json::Null,
            _ if parameters["input_format"] == "json" => serde_json::from_slice(input).map_err(|it| it.to_string())?,
            _ => yson::read(input)?,
        };
        let mut answer = cypress.run(command, &parameters, input)?;
        if ["get", "list"].contains(&command) && parameters["return_only_value"] != true {
            answer = json!({ "value": answer });
        }
        Ok(if parameters["output_format"] == "json" { answer.to_string() } else { yson::write(&answer) })
    }
}

fn commands() -> Json {
    let reads = ["exists", "get", "list", "check_permission"];
    let writes = [
        "set",
        "remove",
        "link",
        "create",
        "add_member",
        "set_user_password",
        "mount_table",
        "add_maintenance",
        "remove_maintenance",
        "build_master_snapshots",
        "master_exit_read_only",
    ];
    let describe = |name: &&str| {
        let input = if *name == "set" { "structured" } else { "null" };
        let is_volatile = writes.contains(name);
        json!({ "name": name, "input_type": input, "output_type": "structured", "is_volatile": is_volatile, "is_heavy": false })
    };
    reads.iter().chain(&writes).map(describe).collect()
}

fn strawberry_commands(address: SocketAddr) -> Json {
    let positional = |name| json!({ "name": name, "required": true, "description": name });
    let alias = json!({ "name": "alias", "required": true, "env_variable": "ALIAS" });
    json!({ "clusters": [address.to_string()], "commands": [
        { "name": "list" },
        { "name": "create", "parameters": [positional("alias")] },
        { "name": "start", "parameters": [positional("alias")] },
        { "name": "set_option", "parameters": [alias, positional("key"), positional("value")] },
    ] })
}
