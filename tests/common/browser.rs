//! Drives headless Chromium through its DevTools protocol, over two pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4. Its sandbox cannot start in a container.
const START: &str = "exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
                     --remote-debugging-pipe --user-data-dir=\"$0\" 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    /// The id of the one tab's session.
    tab: Option<Value>,
    commands: u64,
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    /// Returns once the page has loaded.
    pub fn open(page: &Path, runs_scripts: bool) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", START]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, tab: None, commands: 0, events: Vec::new(), _profile: profile };
        let permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        browser.call("Browser.grantPermissions", json!({ "permissions": permissions }));
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.tab = Some(attached["sessionId"].take());
        for domain in ["Page", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.setLifecycleEventsEnabled", json!({ "enabled": true }));
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": !runs_scripts }));
        let load = browser.call("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        let is_loaded = |it: &Value| it["params"]["name"] == "load" && it["params"]["loaderId"] == load["loaderId"];
        while !browser.events.iter().any(is_loaded) {
            let event = browser.receive();
            browser.events.push(event);
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        serde_json::from_slice(message.strip_suffix(&[0]).expect("chromium has ended")).unwrap()
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.commands += 1;
        let mut command = json!({ "id": self.commands, "method": method, "params": parameters });
        if let Some(tab) = &self.tab {
            command["sessionId"] = tab.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.commands {
                assert!(message["error"].is_null(), "{command}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// The value of a JavaScript expression, which may be a promise. `$` and `$$` select elements.
    pub fn eval(&mut self, expression: &str) -> Value {
        let parameters = json!({
            "expression": expression, "returnByValue": true, "awaitPromise": true, "includeCommandLineAPI": true,
        });
        let mut answer = self.call("Runtime.evaluate", parameters);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The exceptions and the messages in the console so far. A breach of the page's policy is among them.
    pub fn complaints(&self) -> Vec<&Value> {
        let is_complaint = |it: &&Value| it["method"] == "Log.entryAdded" || it["method"] == "Runtime.exceptionThrown";
        self.events.iter().filter(is_complaint).collect()
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe is closed, which `wait` does first.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
