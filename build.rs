//! Compiles `proto/` into prost's types and the text reader's field tables, and takes in the built page.
//!
//! `FUSIONSCOPE_VIEWER` is the page's script in `dist/`, whose name changes with its content. Without it, the feature
//! `viewer` has the page built here. Without either, the command line has no viewer.

use std::error::Error;
use std::fmt::Write;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use protox::prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

/// The files of `proto/` whose messages are never read as text.
const BINARY_ONLY: [&str; 2] = ["hlo.proto", "xplane.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    compile_protos(&out)?;
    println!("cargo::rerun-if-env-changed=FUSIONSCOPE_VIEWER");
    let parts = match env::var_os("FUSIONSCOPE_VIEWER").map(PathBuf::from) {
        Some(script) => {
            // The script's name says nothing about the module's content.
            println!("cargo::rerun-if-changed=src");
            pack_viewer(&script, &out)?
        }
        // With `web`, this is a build of the page itself, or a lint of all features.
        None if cfg!(all(feature = "viewer", not(feature = "web"))) => match build_site(&out) {
            Ok(script) => pack_viewer(&script, &out)?,
            Err(error) => {
                // Cargo shows this as one line. For a script that fails, it would show all of its output.
                println!("cargo::error={error}");
                return Ok(());
            }
        },
        None => "[&[]; 2]".to_owned(),
    };
    Ok(fs::write(out.join("viewer.rs"), parts)?)
}

/// All of the viewer's files, in the order of `export::page::Part`, given the page's script.
fn viewer_files(script: &Path) -> [PathBuf; 2] {
    let page = script.file_stem().unwrap_or_default().to_string_lossy();
    [script.to_owned(), script.with_file_name(format!("{page}_bg.wasm"))]
}

/// Compresses the viewer's files, and gives an expression for their bytes.
fn pack_viewer(script: &Path, out: &Path) -> Result<String, Box<dyn Error>> {
    let mut parts = String::new();
    for (index, file) in viewer_files(script).iter().enumerate() {
        let (mut packed, copy) = (Vec::new(), out.join(format!("viewer-{index}.gz")));
        flate2::read::GzEncoder::new(fs::File::open(file)?, flate2::Compression::best())
            .read_to_end(&mut packed)?;
        fs::write(&copy, packed)?;
        write!(parts, "include_bytes!({copy:?}),")?;
    }
    Ok(format!("[{parts}]"))
}

/// Has Trunk build the site, and gives the page's script. An error is one line.
fn build_site(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    const WASM: &str = "wasm32-unknown-unknown";
    for input in ["src", "static", "index.html", "Trunk.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let library =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM]).output()?;
    if !Path::new(String::from_utf8(library.stdout)?.trim()).is_dir() {
        return Err(
            format!("the viewer needs Rust's WebAssembly target: run `rustup target add {WASM}`").into()
        );
    }
    let site = out.join("site");
    let trunk = Command::new("trunk")
        .args([
            "build",
            "--release",
            "--locked",
            "--skip-version-check",
            "--color=never",
            "--filehash=false",
            "--dist",
        ])
        .arg(&site)
        // The Cargo that runs this script holds the lock on its own folder, and its flags are for another target.
        .env("CARGO_TARGET_DIR", out.join("target"))
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .output()
        .map_err(|error| match error.kind() {
            ErrorKind::NotFound => "the viewer needs Trunk: run `cargo install --locked trunk`".to_owned(),
            _ => format!("Trunk could not be started: {error}"),
        })?;
    if trunk.status.success() {
        return Ok(site.join("app.js"));
    }
    let (log, log_file) = ([trunk.stdout, trunk.stderr].concat(), out.join("trunk.log"));
    fs::write(&log_file, &log)?;
    Err(match missing_tool(&String::from_utf8_lossy(&log)) {
        Some(tool) => format!("the viewer needs {tool}"),
        None => format!("Trunk could not build the viewer: see {}", log_file.display()),
    }
    .into())
}

/// Trunk downloads two tools unless they are installed. Its log names the one that it couldn't get, or its address.
fn missing_tool(log: &str) -> Option<String> {
    if log.contains("application wasm-bindgen") || log.contains("wasm-bindgen/releases") {
        let lock = fs::read_to_string("Cargo.lock").ok()?;
        let version = lock.split_once("name = \"wasm-bindgen\"")?.1.split('"').nth(1)?;
        return Some(format!("wasm-bindgen: run `cargo install --locked wasm-bindgen-cli@{version}`"));
    }
    let lacks_optimiser = log.contains("application wasm-opt") || log.contains("binaryen/releases");
    lacks_optimiser.then(|| "wasm-opt: install Binaryen".to_owned())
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
