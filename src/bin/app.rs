//! The page and its worker.

fn main() {
    #[cfg(target_arch = "wasm32")]
    fusionscope::ui::start();
}
