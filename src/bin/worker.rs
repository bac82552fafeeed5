//! The page's worker.

fn main() {
    #[cfg(target_arch = "wasm32")]
    fusionscope::ui::serve();
}
