//! Compiles `proto/` into prost's types and the text reader's field tables, and takes in the built page.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use protox::prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

/// The files of `proto/` whose messages are never read as text.
const BINARY_ONLY: [&str; 2] = ["hlo.proto", "xplane.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    compile_protos(&out)?;
    if env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32" {
        identify_build()?;
    }
    copy_viewer(&out)
}

/// `FUSIONSCOPE_VIEWER` is the page's script in `dist/`, whose name changes with its content. Without it, the
/// command line is built without a viewer.
fn copy_viewer(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=FUSIONSCOPE_VIEWER");
    let Ok(script) = env::var("FUSIONSCOPE_VIEWER") else {
        return Ok(fs::write(out.join("viewer.rs"), "[&[]; 4]")?);
    };
    // The worker's name says nothing about its content.
    println!("cargo::rerun-if-changed=src");
    let (page, worker) = (script.trim_end_matches(".js"), Path::new(&script).with_file_name("worker"));
    let mut parts = String::new();
    for (index, file) in [page, &worker.to_string_lossy()]
        .iter()
        .flat_map(|stem| [format!("{stem}.js"), format!("{stem}_bg.wasm")])
        .enumerate()
    {
        let (mut packed, copy) = (Vec::new(), out.join(format!("viewer-{index}.gz")));
        flate2::read::GzEncoder::new(fs::File::open(file)?, flate2::Compression::best())
            .read_to_end(&mut packed)?;
        fs::write(&copy, packed)?;
        write!(parts, "include_bytes!({copy:?}),")?;
    }
    Ok(fs::write(out.join("viewer.rs"), format!("[{parts}]"))?)
}

/// Sets `FUSIONSCOPE_BUILD` to a hash of all that page and worker are made from.
fn identify_build() -> Result<(), Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    for input in ["src", "proto", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
        for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.write(&fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=FUSIONSCOPE_BUILD={:016x}", hasher.finish());
    Ok(())
}

fn compile_protos(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut files =
        fs::read_dir("proto")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).open_files(files)?;
    prost_build::Config::new()
        .btree_map(["."])
        .include_file("messages.rs")
        .compile_fds(compiler.file_descriptor_set())?;

    let mut tables = String::new();
    for message in compiler.descriptor_pool().all_messages() {
        if BINARY_ONLY.contains(&message.parent_file().name()) {
            continue;
        }
        let fields: Vec<_> = message.fields().map(|field| field_row(&field)).collect::<Result<_, _>>()?;
        writeln!(tables, "pub static {}: Schema = Schema(&[{}]);", table_name(&message), fields.join(", "))?;
    }
    fs::write(out.join("tables.rs"), tables)?;
    Ok(())
}

/// `xla.gpu.FusionStep.Fusion` becomes `FusionStep_Fusion`.
fn table_name(message: &MessageDescriptor) -> String {
    message.full_name()[message.package_name().len() + 1..].replace('.', "_")
}

fn field_row(field: &FieldDescriptor) -> Result<String, String> {
    let kind = match field.kind() {
        Kind::Int32 | Kind::Int64 | Kind::Uint32 | Kind::Uint64 => "Integer".to_owned(),
        Kind::Bool => "Bool".to_owned(),
        Kind::Float => "Float".to_owned(),
        Kind::Double => "Double".to_owned(),
        Kind::String | Kind::Bytes => "String".to_owned(),
        Kind::Message(message) => format!("Message(&{})", table_name(&message)),
        Kind::Enum(values) => {
            let rows: Vec<_> =
                values.values().map(|value| format!("({:?}, {})", value.name(), value.number())).collect();
            format!("Enum(&[{}])", rows.join(", "))
        }
        other => return Err(format!("{}: the text reader has no {other:?}", field.full_name())),
    };
    Ok(format!("Field {{ name: {:?}, number: {}, kind: Type::{kind} }}", field.name(), field.number()))
}
