#![allow(dead_code)]
#[path = "../it/page/mod.rs"]
mod page;
mod support {
    #[path = "/tmp/wt/t/tests/it/support/legibility.rs"]
    pub mod legibility;
    pub use harness::{cases, entries, file_of, in_repository, json, shared};
    pub fn seeded(cases: u32) -> proptest::prelude::ProptestConfig {
        proptest::prelude::ProptestConfig {
            cases,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        }
    }
    pub mod scripted {
        /// A dump's text. Each step is `fuse PRODUCER CONSUMER FUSION`, `price PRODUCER FUSED UNFUSED USER…` or
        /// `refuse PRODUCER REASON…`.
        pub fn dump_text(module: &str, steps: &[&str]) -> String {
            let step = |step: &&str| match step.split(' ').collect::<Vec<_>>()[..] {
                ["fuse", producer, consumer, fusion] => {
                    format!(
                        "fusion {{ fusion_name: {fusion:?} producer_name: {producer:?} consumer_name: {consumer:?} }}"
                    )
                }
                ["price", producer, fused, unfused, ref users @ ..] => {
                    let users: String =
                        users.iter().map(|user| format!("consumer_names: {user:?} ")).collect();
                    format!(
                        "update_priority {{ producer_name: {producer:?} {users}us_fused: {fused} us_unfused: {unfused} }}"
                    )
                }
                ["refuse", producer, ref reason @ ..] => {
                    format!(
                        "producer_ineligible {{ producer_name: {producer:?} reason: {:?} }}",
                        reason.join(" ")
                    )
                }
                _ => panic!("bad step: {step}"),
            };
            let steps: String = steps.iter().map(|it| format!("fusion_steps {{ {} }}\n", step(it))).collect();
            format!(
                "{steps}gpu_device_info {{ memory_bandwidth: 1000000 }}\nhlo_module_before_fusion: {module:?}\n"
            )
        }
    }
    pub mod drops {
        use std::io::Read;
        pub type Named = (String, Vec<u8>);
        pub fn named(name: &str, bytes: impl Into<Vec<u8>>) -> Named {
            (name.into(), bytes.into())
        }
        pub fn example(name: &str, file: &str) -> String {
            let mut s = String::new();
            flate2::read::GzDecoder::new(
                std::fs::File::open(harness::in_repository(&format!("static/examples/{name}/{file}.gz")))
                    .unwrap(),
            )
            .read_to_string(&mut s)
            .unwrap();
            s
        }
        pub fn example_files(name: &str, prefix: &str) -> Vec<Named> {
            ["dump.txt", "before.hlo", "after.hlo"]
                .map(|f| named(&format!("{prefix}{f}"), example(name, f)))
                .into()
        }
        pub fn folder(path: &std::path::Path) -> Vec<Named> {
            harness::entries(path)
                .into_iter()
                .filter(|it| it.is_file())
                .map(|it| named(&it.to_string_lossy(), std::fs::read(&it).unwrap()))
                .collect()
        }
    }
}
