//! The page and its worker, which share one WebAssembly module.

fn main() {
    #[cfg(target_arch = "wasm32")]
    fusionscope::ui::start();
}
