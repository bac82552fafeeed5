//! The page.

fn main() {
    #[cfg(target_arch = "wasm32")]
    fusionscope::ui::start();
}
