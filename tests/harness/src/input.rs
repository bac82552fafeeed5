//! What a user does, as input events that the browser trusts.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use thirtyfour::common::command::{Actions, Command};
use thirtyfour::{By, TypingData};

use super::{Page, eventually};

/// A place in the viewport, in CSS pixels.
pub type Point = (i64, i64);

impl Page {
    /// Drops files and folders on the page, and doesn't wait.
    pub fn drop_files(&self, paths: &[impl AsRef<Path>]) {
        let files: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().canonicalize().unwrap()).collect();
        for kind in ["dragEnter", "dragOver", "drop"] {
            let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
            self.cdp("Input.dispatchDragEvent", json!({"type": kind, "x": 600, "y": 350, "data": data}));
        }
    }

    /// Gives a file to the page's file input, and doesn't wait.
    pub fn choose_file(&self, path: &Path) {
        let input = self.run(self.driver.find(By::Css("input[type=file]")));
        self.run(input.send_keys(path.to_str().unwrap()));
    }

    /// Clicks the first element that an XPath finds, as soon as it can be clicked.
    #[track_caller]
    pub fn click_path(&self, path: &str) {
        eventually(|| self.attempt(async { self.driver.find(By::XPath(path)).await?.click().await }));
    }

    /// Clicks the button or checkbox that has this label, or this title in bold.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.click_path(&format!("(//button | //label)[normalize-space() = {label:?} or b = {label:?}]"));
    }

    /// Picks the first option of a menu that holds some text.
    #[track_caller]
    pub fn pick(&self, menu: &str, option: &str) {
        self.click_path(&format!("//select[@aria-label = {menu:?}]/option[contains(., {option:?})]"));
    }

    /// Types into whatever has the focus.
    pub fn press(&self, keys: impl Into<TypingData>) {
        let stroke = |key| [json!({"type": "keyDown", "value": key}), json!({"type": "keyUp", "value": key})];
        let strokes: Vec<_> = keys.into().as_vec().into_iter().flat_map(stroke).collect();
        self.perform(json!([{"type": "key", "id": "keyboard", "actions": strokes}]));
    }

    pub fn hover(&self, at: Point) {
        self.perform(json!([pointer("mouse", "mouse", &[move_to(at)])]));
    }

    /// Clicks once, or twice for a double click.
    pub fn click_at(&self, at: Point, times: usize) {
        let clicks = (0..times).flat_map(|_| [button("pointerDown"), button("pointerUp")]);
        self.perform(json!([pointer(
            "mouse",
            "mouse",
            &Vec::from_iter([move_to(at)].into_iter().chain(clicks))
        )]));
    }

    pub fn drag(&self, from: Point, to: Point) {
        self.perform(json!([pointer("mouse", "mouse", &stroke(from, to))]));
    }

    /// Moves two fingers, from and to these distances left and right of a point.
    pub fn pinch(&self, (x, y): Point, from: i64, to: i64) {
        let finger = |id, side: i64| pointer(id, "touch", &stroke((x + side * from, y), (x + side * to, y)));
        self.perform(json!([finger("thumb", -1), finger("index", 1)]));
    }

    /// Turns the wheel. With Ctrl it is also what a trackpad's pinch sends.
    pub fn wheel(&self, (x, y): Point, down: i64, with_control: bool) {
        let modifiers = if with_control { 2 } else { 0 };
        let event = json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": down, "modifiers": modifiers});
        self.cdp("Input.dispatchMouseEvent", event);
    }

    fn perform(&self, sources: Value) {
        self.run(self.driver.cmd(Command::PerformActions(Actions::from(sources))));
    }
}

fn pointer(id: &str, kind: &str, actions: &[Value]) -> Value {
    json!({"type": "pointer", "id": id, "parameters": {"pointerType": kind}, "actions": actions})
}

fn move_to((x, y): Point) -> Value {
    json!({"type": "pointerMove", "x": x, "y": y, "duration": 0})
}

fn button(action: &str) -> Value {
    json!({"type": action, "button": 0})
}

fn stroke(from: Point, to: Point) -> [Value; 5] {
    let middle = ((from.0 + to.0) / 2, (from.1 + to.1) / 2);
    [move_to(from), button("pointerDown"), move_to(middle), move_to(to), button("pointerUp")]
}
