//! The GPU's description, as labelled values.

use crate::formats::proto::messages::stream_executor::GpuDeviceInfoProto;
use crate::formats::proto::messages::stream_executor::cuda_compute_capability::FeatureExtension;
use crate::formats::proto::messages::stream_executor::gpu_device_info_proto::ComputeCapability;
use crate::program::{Cores, Device};
use crate::units;

/// The fields that are stated. In proto3 a zero or an empty string is the same as none.
pub fn describe(gpu: GpuDeviceInfoProto) -> Device {
    let positive =
        |value: i64, show: &dyn Fn(u64) -> String| if value > 0 { show(value as u64) } else { String::new() };
    let number = |value: i64| positive(value, &|value| units::count(value as usize));
    let size = |value: i64| positive(value, &units::bytes);
    let rate = |value: i64| {
        positive(value, &|value| format!("{} GB/s", units::count((value as f64 / 1e9).round() as usize)))
    };
    let clock =
        |ghz: f32| if ghz > 0.0 { format!("{} GHz", units::rounded(ghz.into())) } else { String::new() };
    let extent = |x: i64, y: i64, z: i64| positive(x, &|_| [x, y, z].map(number).join(" × "));

    let architecture = gpu.compute_capability.as_ref().map(architecture).unwrap_or_default();
    let title = [&gpu.name, &architecture].into_iter().find(|title| !title.is_empty());
    let title = title.map_or("GPU", String::as_str).to_owned();
    let (matrix_rates, cores) = (matrix_rates(&gpu), cores(&gpu));
    let fields = [
        ("Name", gpu.name),
        ("Vendor", gpu.device_vendor),
        ("Model", gpu.model_str),
        ("Architecture", architecture),
        ("Cores", number(gpu.core_count.into())),
        ("FPUs per core", number(gpu.fpus_per_core)),
        ("Clock", clock(gpu.clock_rate_ghz)),
        ("Memory", size(gpu.device_memory_size)),
        ("Memory bandwidth", rate(gpu.memory_bandwidth)),
        ("Memory clock", clock(gpu.mem_clock_ghz)),
        ("ECC", if gpu.ecc_enabled { "on" } else { "" }.to_owned()),
        ("L2 cache", size(gpu.l2_cache_size)),
        ("Shared memory per core", size(gpu.shared_memory_per_core.into())),
        ("Shared memory per block", size(gpu.shared_memory_per_block.into())),
        ("Shared memory, opt-in", size(gpu.shared_memory_per_block_optin.into())),
        ("Shared memory, reserved", size(gpu.reserved_shared_memory_per_block)),
        ("PCIe bandwidth", rate(gpu.pcie_bandwidth)),
        ("Active links", number(gpu.device_interconnect_info.map_or(0, |links| links.active_links.into()))),
        ("Threads per warp", number(gpu.threads_per_warp.into())),
        ("Threads per block", number(gpu.threads_per_block_limit.into())),
        ("Threads per core", number(gpu.threads_per_core_limit.into())),
        ("Blocks per core", number(gpu.max_blocks_per_multiprocessor)),
        ("Registers per core", number(gpu.registers_per_core_limit)),
        ("Registers per block", number(gpu.registers_per_block_limit)),
        ("Largest grid", extent(gpu.block_dim_limit_x, gpu.block_dim_limit_y, gpu.block_dim_limit_z)),
        ("Largest block", extent(gpu.thread_dim_limit_x, gpu.thread_dim_limit_y, gpu.thread_dim_limit_z)),
        ("Platform", gpu.platform_version),
        ("Driver", gpu.driver_version),
        ("Kernel-mode driver", gpu.kernel_mode_driver_version),
        ("Runtime", gpu.runtime_version),
        ("Toolkit", gpu.compile_time_toolkit_version),
        ("DNN library", gpu.dnn_version),
        ("CUB", gpu.cub_version),
    ];
    let stated =
        fields.into_iter().filter(|(_, value)| !matches!(value.as_str(), "" | "0.0.0" | "<undefined>"));
    Device {
        title,
        memory_bandwidth: gpu.memory_bandwidth.max(0) as u64,
        pcie_bandwidth: gpu.pcie_bandwidth.max(0) as u64,
        threads_per_warp: gpu.threads_per_warp.max(0) as u32,
        matrix_rates,
        cores,
        memory_bytes: gpu.device_memory_size.max(0) as u64,
        fields: stated.map(|(label, value)| (label.to_owned(), value)).collect(),
    }
}

fn cores(gpu: &GpuDeviceInfoProto) -> Option<Cores> {
    let positive = |value: f64| (value > 0.0 && value.is_finite()).then_some(value);
    Some(Cores {
        count: positive(gpu.core_count.into())?,
        fpus_each: positive(gpu.fpus_per_core as f64)?,
        threads_each: positive(gpu.threads_per_core_limit.into())?,
        clock_ghz: positive(gpu.clock_rate_ghz.into())?,
        l2_cache_bytes: positive(gpu.l2_cache_size as f64)?,
        compute_capability: match &gpu.compute_capability {
            Some(ComputeCapability::CudaComputeCapability(cuda)) => {
                (cuda.major as u32).saturating_mul(10).saturating_add(cuda.minor as u32)
            }
            _ => 0,
        },
    })
}

fn architecture(capability: &ComputeCapability) -> String {
    match capability {
        ComputeCapability::CudaComputeCapability(cuda) => {
            let suffix = match cuda.feature_extension() {
                FeatureExtension::AcceleratedFeatures => "a",
                FeatureExtension::FamilyCompatibleFeatures => "f",
                FeatureExtension::Unspecified | FeatureExtension::None => "",
            };
            format!("CUDA sm_{}{}{suffix}", cuda.major, cuda.minor)
        }
        ComputeCapability::RocmComputeCapability(rocm) => format!("ROCm {}", rocm.gcn_arch_name),
        ComputeCapability::OneapiComputeCapability(oneapi) => {
            format!("oneAPI {} {}", oneapi.architecture, oneapi.variant).trim_end().to_owned()
        }
    }
}

fn matrix_rates(gpu: &GpuDeviceInfoProto) -> Vec<(String, f64)> {
    /// XLA's numbers for element types.
    const TYPES: [(i32, &str); 11] = [
        (2, "s8"),
        (6, "u8"),
        (10, "f16"),
        (11, "f32"),
        (12, "f64"),
        (16, "bf16"),
        (19, "f8e5m2"),
        (20, "f8e4m3fn"),
        (24, "f8e5m2fnuz"),
        (25, "f8e4m3fnuz"),
        (32, "f4e2m1fn"),
    ];
    let rate = |(number, name): (i32, &str)| {
        let rate = gpu.matrix_unit_description.as_ref()?.rate_infos.get(&number)?;
        let units = f64::from(gpu.core_count) * f64::from(rate.units_per_core);
        // Each of XLA's operations is a multiply-add.
        let flops = 2e9 * units * f64::from(rate.ops_per_clock) * f64::from(rate.clock_rate_ghz);
        (flops > 0.0).then(|| (name.to_owned(), flops))
    };
    TYPES.into_iter().filter_map(rate).collect()
}
