//! The server of `review`. `crates/cli/tests/browser.py` tests its page.

use super::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

pub struct Server {
    process: Child,
    host: String,
    token: String,
}

impl Server {
    pub fn start(desk: &Desk, words: &str) -> Self {
        let mut command = desk.command(BINARY);
        let mut process = command
            .args(words.split(' '))
            .arg("--no-open")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { process, host: host.into(), token: token.into() }
    }

    /// The status and the body. A request with a body is a POST.
    fn send(&self, target: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let (method, length) = (if body.is_empty() { "GET" } else { "POST" }, body.len());
        let rest = format!(
            "Content-Type: application/json\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        stream.write_all(format!("{method} {target} HTTP/1.1\r\n{headers}\r\n{rest}").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn ask(&self, target: &str, body: &str) -> (u16, String) {
        self.send(&format!("{target}&token={}", self.token), &format!("Host: {}", self.host), body)
    }

    pub fn listing(&self) -> Value {
        serde_json::from_str(&self.ask("/hits?", "").1).unwrap()
    }

    pub fn judge(&self, id: usize, before: Option<&str>, after: Option<&str>) -> u16 {
        self.ask("/verdicts?", &json!([{"id": id, "before": before, "after": after}]).to_string()).0
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

const HITS: &str = "path,onset,offset,label,confidence,note\nset/low/0.wav,0.2,0.6,<b>low,0.9,\"a, b\"\nlost.wav,0,1,low,0.4,\n";

#[test]
fn only_its_own_page_is_answered_and_only_with_listed_sound() {
    let desk = Desk::new();
    desk.put("hits.csv", HITS);
    let server = Server::start(&desk, "review hits.csv");
    let (host, token) = (format!("Host: {}", server.host), format!("token={}", server.token));
    assert!(
        server.host.starts_with("127.0.0.1:")
            && server.token != Server::start(&desk, "review hits.csv").token
    );
    for (path, body) in
        [("/", ""), ("/hits", ""), ("/review.js", ""), ("/verdicts", r#"[{"id":0,"after":"right"}]"#)]
    {
        for (query, headers) in [
            ("", host.clone()),
            (&token[..20], host.clone()),
            (&token, host.replace("127.0.0.1", "example.org")),
            (&token, format!("{host}\r\nOrigin: http://example.org")),
            (&token, format!("{host}\r\nOrigin: null")),
        ] {
            assert_eq!(
                server.send(&format!("{path}?{query}"), &headers, body).0,
                403,
                "{path}?{query} {headers}"
            );
        }
    }
    assert_eq!(fs::read_to_string(desk.path("hits.csv")).unwrap(), HITS);
    assert_mentions(&server.ask("/?", "").1, &[&format!("review.js?{token}")]);
    assert_mentions(&server.ask("/closeup?hit=0&width=600", "").1, &["<svg", "\"wav\":\"UklGR"]);
    assert_mentions(&server.ask("/closeup?hit=1&width=600", "").1, &["lost.wav"]);
    for target in [
        "/closeup?hit=2&width=600",
        "/closeup?path=set/high/0.wav&width=600",
        "/set/low/0.wav?",
        "/../hits.csv?",
    ] {
        assert_eq!(server.ask(target, "").0, 404, "{target}");
    }
}

#[test]
fn a_verdict_is_in_the_file_when_it_is_answered_and_replaces_none_that_it_has_not_seen() {
    let desk = Desk::new();
    desk.put("hits.csv", HITS);
    let (server, read) =
        (Server::start(&desk, "review hits.csv"), || fs::read_to_string(desk.path("hits.csv")).unwrap());
    assert_eq!(server.judge(0, None, Some("right")), 200);
    assert_mentions(&read(), &["note,verdict\n", "\"a, b\",right\n"]);
    desk.put("hits.csv", read().replace("0.4,,", "0.4,edited,wrong"));
    assert_eq!(
        [server.judge(1, None, Some("right")), server.judge(0, Some("right"), Some("=fox"))],
        [409, 200]
    );
    assert_eq!(server.listing()["hits"][0]["verdict"], "=fox");
    drop(server);
    assert_mentions(&read(), &["\"a, b\",'=fox\n", "edited,wrong\n"]);
    desk.put("none.csv", "path,onset,offset,label\nlost.wav,0,1,low\n");
    assert_mentions(&desk.run("review none.csv --no-open", 1).1, &["lost.wav", "--recordings"]);
}
