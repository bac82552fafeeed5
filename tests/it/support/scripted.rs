//! Small modules and dumps, written out in a test.

use fusionscope::compilation::Compilation;
use fusionscope::program::NodeId;
use fusionscope::replay::{Replay, Timeline};

/// A module or a dump, given as text.
pub fn read(text: &str) -> Compilation {
    let compilation = Compilation::read("test", &mut text.as_bytes()).unwrap().remove(0);
    if let Some(replay) = compilation.replay() {
        assert_eq!(replay.contradictions, []);
    }
    compilation
}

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
            let users: String = users.iter().map(|user| format!("consumer_names: {user:?} ")).collect();
            format!(
                "update_priority {{ producer_name: {producer:?} {users}us_fused: {fused} us_unfused: {unfused} }}"
            )
        }
        ["refuse", producer, ref reason @ ..] => {
            format!("producer_ineligible {{ producer_name: {producer:?} reason: {:?} }}", reason.join(" "))
        }
        _ => panic!("bad step: {step}"),
    };
    let steps: String = steps.iter().map(|it| format!("fusion_steps {{ {} }}\n", step(it))).collect();
    format!("{steps}gpu_device_info {{ memory_bandwidth: 1000000 }}\nhlo_module_before_fusion: {module:?}\n")
}

pub fn dump(module: &str, steps: &[&str]) -> Compilation {
    read(&dump_text(module, steps))
}

pub fn replay(module: &str, steps: &[&str]) -> Replay {
    dump(module, steps).replay().unwrap().clone()
}

/// The dump, cut off after its steps.
pub fn dump_without_module(steps: &[&str]) -> Compilation {
    read(dump_text("", steps).split("hlo_module_before_fusion").next().unwrap())
}

pub fn node(timeline: &Timeline, name: &str) -> NodeId {
    timeline.find(name).unwrap_or_else(|| panic!("no node is called {name}"))
}

/// The node of the first stage that has or ever had this name.
pub fn first_node(compilation: &Compilation, name: &str) -> NodeId {
    node(compilation.first().timeline(), name)
}
