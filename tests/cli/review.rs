//! The review's server, without a browser. `python/tests/test_review.py` drives the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::json;

use super::*;

/// It is killed when dropped, as in a crash.
struct Server {
    child: Child,
    host: String,
    root: String,
}

impl Server {
    fn start(desk: &Desk, arguments: &str) -> Self {
        let mut command = desk.command(&format!("review {arguments} --no-browser"));
        let (mut child, mut address) =
            (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let (host, root) = address.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
        assert!(host.starts_with("127.0.0.1:"), "{address}");
        Self { child, host: host.into(), root: root.into() }
    }

    /// The status and the body.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        let common = format!(
            "Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        stream
            .write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n{common}\r\n\r\n{body}").as_bytes())
            .unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let start = answer.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), answer[start..].into())
    }

    fn ask(&self, method: &str, path: &str, body: &str) -> (u16, Vec<u8>) {
        self.send(&format!("{method} /{}{path}", self.root), &format!("Host: {}", self.host), body)
    }

    fn get(&self, path: &str) -> Value {
        serde_json::from_slice(&self.ask("GET", path, "").1).unwrap()
    }

    #[track_caller]
    fn edit(&self, edit: Value) -> Value {
        let (status, body) = self.ask("POST", "edit", &edit.to_string());
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        serde_json::from_slice(&body).unwrap()
    }

    fn wait(&self) {
        while self.get("progress")["is_running"] == true {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.text("simulate recording -o . --seconds 20");
    desk
}

#[test]
fn only_its_own_page_is_answered_and_only_about_its_recordings() {
    let desk = desk();
    let server @ Server { host, root, .. } = &Server::start(&desk, "train.wav");
    let (own, undo) = (format!("Host: {host}"), r#"{"edit": "undo"}"#);
    let status =
        |path: &str, headers: &str| server.send(&format!("POST /{path}edit"), headers, undo).0;
    assert_eq!(status(root, &format!("{own}\r\nOrigin: http://{host}")), 200);
    assert_eq!(status(&format!("{}/", "0".repeat(32)), &own), 403);
    assert_eq!(status("", &own), 403);
    assert_eq!(status(root, "Host: other.example"), 403);
    for origin in ["http://other.example", "http://127.0.0.1:1", "null"] {
        assert_eq!(status(root, &format!("{own}\r\nOrigin: {origin}")), 403, "{origin}");
    }

    let picture = "spectrogram?recording=0&start=-1&end=30&low=0&high=4000&rows=10&columns=20";
    assert_eq!(server.ask("GET", picture, "").1.len(), 200);
    assert_eq!(
        server.ask("GET", "sound?recording=0&start=1&end=2&speed=2", "").1.len(),
        58 + 4 * 8000
    );
    for (from, to) in [
        ("recording=0", "recording=1"),
        ("recording=0", "recording=test.wav"),
        ("=20", "=99999999"),
        ("=30", "=NaN"),
        ("=4000", "=0"),
    ] {
        assert_eq!(server.ask("GET", &picture.replace(from, to), "").0 / 100, 4, "{to}");
    }
    for path in ["test.wav", "../test.wav", "marks.csv"] {
        assert_eq!(server.ask("GET", path, "").0, 404, "{path}");
    }
}

#[test]
fn work_survives_a_crash_and_the_users_files_stay() {
    let desk = desk();
    let (given, arguments) =
        (desk.read("train.csv"), "train.wav test.wav --events train.csv -o work");
    let (server, count) = (Server::start(&desk, arguments), given.lines().count() - 1);
    desk.refuses(&format!("review {arguments}"), 1, &["another review"]);
    desk.refuses("review train.wav -o .", 1, &["other files"]);
    let first = server.get("items?recording=0&start=0&end=20")[0]["id"].clone();
    server.edit(json!({"edit": "remove", "id": first}));
    for start in [1, 3] {
        server.edit(json!({"edit": "mark", "recording": 1, "span": [start, 4], "label": "=<b>,"}));
    }
    server.edit(json!({"edit": "undo"}));
    drop(server);
    assert!(desk.read("work/marks.csv").contains("test.wav,1,4,\"'=<b>,\""));

    // Rows of a recording that is left out are kept.
    assert_eq!(Server::start(&desk, "train.wav -o work").get("status")["marks"], count - 1);
    let server = Server::start(&desk, arguments);
    assert_eq!(server.get("status")["marks"], count);
    assert_eq!(server.get("items?recording=1&start=0&end=20")[0]["label"], "=<b>,");
    assert_eq!(desk.read("train.csv"), given);
}

#[test]
fn verdicts_on_a_given_model_make_the_list_and_measure_it() {
    let desk = Desk::with_song();
    let (model, listed) =
        (desk.read("model.json"), desk.text("scan model.json test.wav").lines().count() - 1);
    let server = Server::start(&desk, "test.wav --model model.json");
    server.wait();
    let answer = |purpose: &str, is_event: bool| {
        let mut item = server.get(&format!("next?purpose={purpose}"));
        (item["edit"], item["purpose"], item["is_event"]) =
            ("verdict".into(), purpose.into(), is_event.into());
        server.edit(item)
    };
    let asked = server.get("next?purpose=teach");
    answer("teach", true);
    assert_ne!(server.get("next?purpose=teach"), asked);
    server.edit(json!({"edit": "undo"}));
    assert_eq!(server.get("next?purpose=teach"), asked);

    (0..4).for_each(|turn| _ = answer("measure", turn > 0));
    let sample = server.get("status")["model"]["sample"].clone();
    assert_eq!([number(&sample, "listed"), number(&sample, "precision")], [listed as f64, 0.75]);
    let rows = |name: &str| desk.read(&format!("sigdet-review/{name}.csv")).lines().count() - 1;
    assert_eq!(["verdicts", "sample", "events"].map(rows), [0, 4, listed - 1]);
    server.edit(json!({"edit": "threshold", "class": 0, "value": 1e9}));
    assert_eq!(rows("events"), 3);
    assert_eq!(desk.json("show sigdet-review/model.json")["threshold"], 1e9);
    assert_eq!(desk.read("model.json"), model);

    // The sample's three events are not examples.
    server.ask("POST", "train", "");
    server.wait();
    assert!(server.get("progress")["error"].as_str().unwrap().contains("at least 3"));
}
