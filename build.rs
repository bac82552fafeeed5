//! Compiles `proto/` into prost's types and the text reader's field tables, and takes in the built page.

use std::error::Error;
use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use protox::prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    compile_protos(&out)?;
    copy_viewer(&out)
}

/// `FUSIONSCOPE_VIEWER` is the page's script in `dist/`, whose name changes with its content. Without it, the
/// command line is built without a viewer.
fn copy_viewer(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=FUSIONSCOPE_VIEWER");
    let (mut glue, mut wasm) = (Vec::new(), Vec::new());
    if let Ok(script) = env::var("FUSIONSCOPE_VIEWER") {
        glue = fs::read(&script)?;
        let module = fs::File::open(format!("{}_bg.wasm", script.trim_end_matches(".js")))?;
        flate2::read::GzEncoder::new(module, flate2::Compression::best()).read_to_end(&mut wasm)?;
    }
    fs::write(out.join("viewer.js"), glue)?;
    Ok(fs::write(out.join("viewer.wasm.gz"), wasm)?)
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
