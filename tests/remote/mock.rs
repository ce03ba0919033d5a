//! A small HTTP server on loopback, and what the tests have it say.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use needle::{Needle, NeedleTool, Server};
use serde_json::{Value, json};

pub const KEY: &str = "sk-test/0123456789abcdef";
pub const TEXT: &str = "Zoë Okafor turned 34 in May.";
pub const RIGHT: &str = r#"{"name": "Zoë Okafor", "age": 34}"#;

/// A person.
#[derive(Debug, PartialEq, NeedleTool)]
pub struct Person {
    /// The full name.
    pub name: String,
    pub age: u8,
}

#[derive(Clone)]
pub struct Seen {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

impl Seen {
    pub fn last_message(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    /// Writes what `reply` gives for each request and its number, and waits for the client to go.
    /// If that is nothing, it hangs up.
    pub fn new(reply: impl Fn(usize, &Seen) -> String + Send + Sync + 'static) -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = Mock { url, seen: Arc::default() };
        let (seen, reply) = (Arc::clone(&mock.seen), Arc::new(reply));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (seen, reply) = (Arc::clone(&seen), Arc::clone(&reply));
                thread::spawn(move || {
                    let request = read(&stream);
                    let number = {
                        let mut seen = seen.lock().unwrap();
                        seen.push(request.clone());
                        seen.len() - 1
                    };
                    let reply = reply(number, &request);
                    if !reply.is_empty() && stream.write_all(reply.as_bytes()).is_ok() {
                        stream.read_to_end(&mut Vec::new()).ok();
                    }
                });
            }
        });
        mock
    }

    /// Gives these replies in turn, and then the last for ever.
    pub fn saying<const N: usize>(replies: [String; N]) -> Mock {
        Mock::new(move |number, _| replies[number.min(N - 1)].clone())
    }

    pub fn server(&self) -> Server {
        Server::new(&self.url).unwrap().api_key(KEY).unwrap().max_wait(Duration::from_millis(1))
    }

    pub fn needle(&self) -> Needle {
        Needle::remote(self.server())
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Seen {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let body = reader.take(length.unwrap().parse().unwrap());
    Seen { body: serde_json::from_reader(body).unwrap(), head }
}

/// Each of `headers` ends its line.
pub fn http(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
    )
}

pub fn choice(choice: Value) -> String {
    http(200, "", &json!({"choices": [choice]}).to_string())
}

pub fn content(text: &str) -> String {
    choice(json!({"message": {"content": text}, "finish_reason": "stop"}))
}

/// A token for each byte, which is certain unless it is `doubtful`: those have a chance of a half.
pub fn logprobs(text: &str, doubtful: u8) -> Value {
    let logprob = |byte| if byte == doubtful { 0.5_f64.ln() } else { 0.0 };
    let tokens =
        text.bytes().map(|it| json!({"token": "?", "bytes": [it], "logprob": logprob(it)}));
    json!({"content": Vec::from_iter(tokens)})
}

pub fn call_message(calls: &[(&str, &str)]) -> Value {
    let calls = calls.iter().map(|(name, it)| json!({"function": {"name": name, "arguments": it}}));
    json!({"content": null, "tool_calls": Vec::from_iter(calls)})
}

pub fn calls(calls: &[(&str, &str)]) -> String {
    choice(json!({"message": call_message(calls), "finish_reason": "tool_calls"}))
}
