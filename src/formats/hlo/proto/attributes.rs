//! The attributes that belong to each opcode, in XLA's order and spelling.

use std::fmt::{Display, Write};

use super::text::{braced, dictionary_or_quoted, joined, name, quoted, word};
use super::{File, dimensions, shape};
use crate::formats::proto::messages::hlo::{DotDimensions, IndexDimensions, Instruction};
use crate::formats::{Result, wire};
use crate::lists::Arrange;

const OPERAND_LAYOUTS: u32 = 57;
const API_VERSIONS: &str = "UNSPECIFIED ORIGINAL STATUS_RETURNING STATUS_RETURNING_UNIFIED TYPED_FFI";
const DOT_ALGORITHMS: &str = "unset any_f8_any_f8_f32 any_f8_any_f8_f32_fast_accum f16_f16_f16 f16_f16_f32 \
    bf16_bf16_bf16 bf16_bf16_f32 bf16_bf16_f32_x3 bf16_bf16_f32_x6 tf32_tf32_f32 tf32_tf32_f32_x3 f32_f32_f32 \
    f64_f64_f64 bf16_bf16_f32_x9";
const GATHER_KEYS: [&str; 5] = [
    "offset_dims",
    "collapsed_slice_dims",
    "start_index_map",
    "operand_batching_dims",
    "start_indices_batching_dims",
];
const SCATTER_KEYS: [&str; 5] = [
    "update_window_dims",
    "inserted_window_dims",
    "scatter_dims_to_operand_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
];

/// An instruction's text, as far as it has been written.
pub struct Line(pub String);

impl Line {
    pub fn add(&mut self, key: &str, value: &dyn Display) {
        let _ = write!(self.0, ", {key}={value}");
    }

    fn list(&mut self, key: &str, numbers: &[i64]) {
        self.add(key, &braced(numbers));
    }

    fn list_if_any(&mut self, key: &str, numbers: &[i64]) {
        if !numbers.is_empty() {
            self.list(key, numbers);
        }
    }

    fn flag(&mut self, key: &str, is_set: bool) {
        if is_set {
            self.add(key, &true);
        }
    }

    /// Adds the attributes that come before the called computations. `bytes` is the instruction, still encoded.
    pub fn add_own(&mut self, file: File, bytes: &[u8], it: &Instruction) -> Result<()> {
        if it.channel_id != 0 {
            self.add("channel_id", &it.channel_id);
        }
        self.convolution(it);
        self.dot(it);
        match it.opcode.strip_suffix("-start").unwrap_or(&it.opcode) {
            "broadcast" | "concatenate" | "reduce" | "reverse" | "transpose" => {
                self.list("dimensions", &it.dimensions);
            }
            "get-tuple-element" => self.add("index", &it.tuple_index),
            "fusion" => self.add("kind", &name(&it.fusion_kind)),
            "iota" => self.add("iota_dimension", it.dimensions.first().unwrap_or(&0)),
            "slice" => self.add("slice", &dimensions::slice(&it.slice_dimensions)),
            "dynamic-slice" => self.list("dynamic_slice_sizes", &it.dynamic_slice_sizes),
            "pad" => {
                if let Some(padding) = it.padding_config.as_ref().filter(|it| !it.dimensions.is_empty()) {
                    self.add("padding", &dimensions::padding(&padding.dimensions));
                }
            }
            "compare" => {
                self.add("direction", &name(&it.comparison_direction));
                if it.comparison_type == "TOTALORDER" {
                    self.add("type", &it.comparison_type);
                }
            }
            "sort" => {
                self.list("dimensions", &it.dimensions);
                self.flag("is_stable", it.is_stable);
            }
            "topk" => {
                self.add("k", &it.k);
                self.add("largest", &it.largest);
            }
            "reduce-precision" => {
                self.add("exponent_bits", &it.exponent_bits);
                self.add("mantissa_bits", &it.mantissa_bits);
            }
            "rng-bit-generator" => {
                self.add("algorithm", &word("rng_default rng_three_fry rng_philox", it.rng_algorithm));
            }
            "fft" => {
                self.add("fft_type", &word("FFT IFFT RFFT IRFFT", it.fft_type));
                self.list("fft_length", &it.fft_length);
            }
            "gather" => {
                self.indexing(GATHER_KEYS, it.gather_dimension_numbers.as_ref());
                self.list("slice_sizes", &it.gather_slice_sizes);
            }
            "scatter" => self.indexing(SCATTER_KEYS, it.scatter_dimension_numbers.as_ref()),
            "all-gather"
            | "all-reduce"
            | "all-to-all"
            | "ragged-all-to-all"
            | "reduce-scatter"
            | "collective-broadcast" => self.collective(it),
            "collective-permute" => {
                let pairs = joined(&it.source_target_pairs, ",", |pair| braced(&[pair.first, pair.second]));
                self.add("source_target_pairs", &format_args!("{{{pairs}}}"));
            }
            "custom-call" => self.custom_call(file, bytes, it)?,
            "reshape" => {}
            _ => self.list_if_any("dimensions", &it.dimensions),
        }
        self.flag("indices_are_sorted", it.indices_are_sorted);
        self.flag("unique_indices", it.unique_indices);
        if !it.output_operand_aliasing.is_empty() {
            let aliases = joined(&it.output_operand_aliasing, ", ", dimensions::alias);
            self.add("output_to_operand_aliasing", &format_args!("{{{aliases}}}"));
        }
        if it.opcode == "custom-call" && it.custom_call_api_version != 1 {
            self.add(
                "api_version",
                &format_args!("API_VERSION_{}", word(API_VERSIONS, it.custom_call_api_version)),
            );
        }
        Ok(())
    }

    /// Also for the library calls that stand for convolutions, and for the other ops that have a window.
    fn convolution(&mut self, it: &Instruction) {
        if let Some(window) = it.window.as_ref().filter(|window| !window.dimensions.is_empty()) {
            self.add("window", &dimensions::window(window));
        }
        if let Some(numbers) = &it.convolution_dimension_numbers {
            self.add("dim_labels", &dimensions::convolution_labels(numbers));
        }
        for (key, count) in
            [("feature_group_count", it.feature_group_count), ("batch_group_count", it.batch_group_count)]
        {
            if count > 1 {
                self.add(key, &count);
            }
        }
    }

    /// The precision is also for convolutions and library calls.
    fn dot(&mut self, it: &Instruction) {
        let ragged = it.ragged_dot_dimension_numbers.as_ref();
        if let Some(DotDimensions { lhs_contracting, rhs_contracting, lhs_batch, rhs_batch }) =
            ragged.map_or(&it.dot_dimension_numbers, |ragged| &ragged.dot)
        {
            self.list_if_any("lhs_batch_dims", lhs_batch);
            self.list("lhs_contracting_dims", lhs_contracting);
            self.list_if_any("rhs_batch_dims", rhs_batch);
            self.list("rhs_contracting_dims", rhs_contracting);
        }
        if let Some(ragged) = ragged {
            self.list_if_any("lhs_ragged_dims", &ragged.lhs_ragged);
            self.list_if_any("rhs_group_dims", &ragged.rhs_group);
        }
        let Some(precision) = &it.precision_config else { return };
        if precision.operand_precision.iter().any(|&level| level != 0) {
            let levels = joined(&precision.operand_precision, ",", |&level| {
                word("default high highest", level).into()
            });
            self.add("operand_precision", &format_args!("{{{levels}}}"));
        }
        if precision.algorithm != 0 {
            self.add("algorithm", &format_args!("dot_{}", word(DOT_ALGORITHMS, precision.algorithm)));
        }
    }

    fn indexing(&mut self, keys: [&str; 5], numbers: Option<&IndexDimensions>) {
        let Some(numbers) = numbers else { return };
        self.list(keys[0], &numbers.window);
        self.list(keys[1], &numbers.collapsed);
        self.list(keys[2], &numbers.index_map);
        self.list_if_any(keys[3], &numbers.operand_batching);
        self.list_if_any(keys[4], &numbers.indices_batching);
        self.add("index_vector_dim", &numbers.index_vector);
    }

    fn collective(&mut self, it: &Instruction) {
        self.add("replica_groups", &dimensions::replica_groups(it));
        self.flag("constrain_layout", it.constrain_layout);
        let is_flag_first = it.opcode == "reduce-scatter";
        self.flag("use_global_device_ids", it.use_global_device_ids && is_flag_first);
        self.list_if_any("dimensions", &it.dimensions);
        self.flag("use_global_device_ids", it.use_global_device_ids && !is_flag_first);
    }

    fn custom_call(&mut self, file: File, bytes: &[u8], it: &Instruction) -> Result<()> {
        self.add("custom_call_target", &quoted(&it.custom_call_target));
        if it.constrain_layout {
            let shapes = wire::all(bytes, OPERAND_LAYOUTS).map(|bytes| shape::print(file, bytes, 0));
            let shapes = shapes.collect::<Result<Vec<_>>>()?.join(", ");
            self.add("operand_layout_constraints", &format_args!("{{{shapes}}}"));
        }
        self.flag("custom_call_has_side_effect", it.custom_call_has_side_effect);
        Ok(())
    }

    pub fn add_frontend_attributes(&mut self, it: &Instruction) {
        let mut entries =
            Vec::from_iter(it.frontend_attributes.iter().flat_map(|attributes| &attributes.map));
        if !entries.is_empty() {
            entries.arrange_by_key(|entry| &entry.key);
            let entries =
                joined(&entries, ",", |it| format!("{}={}", name(&it.key), dictionary_or_quoted(&it.value)));
            self.add("frontend_attributes", &format_args!("{{{entries}}}"));
        }
    }

    pub fn add_metadata(&mut self, it: &Instruction) {
        let Some(metadata) = &it.metadata else { return };
        let mut fields = Vec::new();
        if !metadata.op_name.is_empty() {
            fields.push(format!("op_name={}", quoted(&metadata.op_name)));
        }
        if !metadata.source_file.is_empty() {
            fields.push(format!(
                "source_file={} source_line={}",
                quoted(&metadata.source_file),
                metadata.source_line
            ));
        }
        if metadata.stack_frame_id != 0 {
            fields.push(format!("stack_frame_id={}", metadata.stack_frame_id));
        }
        if !fields.is_empty() {
            self.add("metadata", &format_args!("{{{}}}", fields.join(" ")));
        }
    }
}
