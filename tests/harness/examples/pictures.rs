//! `./dev pictures`: remakes everything in `docs/images` from the built site.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

use std::path::PathBuf;
use std::process::Command;

use harness::{GRAPH, Page, in_repository};
use thirtyfour::Key;

/// The still pictures that a link alone leads to.
const STILLS: [(&str, &str); 4] = [
    ("model", "#example=transformer&step=2275&show=model"),
    ("kernels", "#example=scan&stage=final&panel=kernels&node=gemm_fusion_dot_general.4"),
    ("hints", "#example=scan&stage=final&panel=findings&node=loop_broadcast_fusion.1"),
    ("memory", "#example=transformer&panel=memory"),
];
const LOSSLESS: &[&str] = &["-lossless"];
/// Ten frames a second. Lossy frames leave ghosts of earlier ones on the flat canvas.
const ANIMATED: &[&str] = &["-kmax", "0", "-d", "100", "-lossless"];

fn main() {
    for (name, fragment) in STILLS {
        still(name, Page::at(fragment));
    }
    let page = Page::at("#example=scan");
    page.compare_with(&in_repository("docs/guide/cured.tar.zst"));
    still("compare", page);
    fusing();
}

fn still(name: &str, page: Page) {
    let mut film = Film { page, frames: Vec::new() };
    film.shoot(5);
    film.save(name, LOSSLESS);
}

/// A whole model fuses, and then one attention block of it.
fn fusing() {
    let page = Page::at("#example=transformer");
    page.prefer("no-preference", "light");
    page.stop_clock();
    let mut film = Film { page, frames: Vec::new() };
    film.hold(8);
    film.page.press(">>>>>");
    film.play(10);
    film.hold(8);

    film.page.press(Key::Home);
    // The layers are the second card. The first layer, and then its attention, are each the first of their level.
    for card in [2, 1, 1] {
        for _ in 0..card {
            film.page.press(Key::Down);
        }
        film.hold(2);
        film.page.press(Key::Enter);
        film.hold(6);
    }
    film.page.wait_for_key("part", "layer_N/layer_0/attention");
    film.page.press("<<");
    film.play(2);
    film.hold(15);
    film.save("fusing", ANIMATED);
}

/// Screenshots of a page. Once its clock is stopped, they don't depend on the speed of the machine.
struct Film {
    page: Page,
    frames: Vec<PathBuf>,
}

impl Film {
    /// Takes one frame after this many ticks of the page's clock. Two ticks a frame are the page's own speed.
    fn shoot(&mut self, ticks: usize) {
        self.page.film(GRAPH, ticks);
        let path = self.page.scratch(&format!("{}.png", self.frames.len()));
        self.page.run(self.page.driver.screenshot(&path));
        self.frames.push(path);
    }

    fn hold(&mut self, frames: usize) {
        for _ in 0..frames {
            self.shoot(2);
        }
    }

    /// Plays to the end.
    fn play(&mut self, ticks: usize) {
        self.page.press(" ");
        self.page.wait_for_text(".play", "Pause");
        while self.page.text(".play") == "Pause" {
            self.shoot(ticks);
        }
    }

    fn save(&self, name: &str, options: &[&str]) {
        let path = in_repository(&format!("docs/images/{name}.webp"));
        let status = Command::new("img2webp").args(options).args(&self.frames).arg("-o").arg(path).status();
        assert!(status.is_ok_and(|it| it.success()), "img2webp failed or is missing: use ./dev pictures");
    }
}
