//! Pictures, tables and text.

use std::fs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::inputs::{example, fusionscope};
use harness::Page;

const FUSED: &str = "#example=attention&step=49";

/// What `fusionscope export` writes for the same files.
fn from_command_line(page: &Page, file: &str, args: &[&str]) -> std::path::PathBuf {
    let path = page.scratch(file);
    fusionscope("export", &example("attention"), |it| it.arg("-o").arg(&path).args(args));
    path
}

#[test]
fn tables_are_complete_and_equal_the_command_lines() {
    let page = Page::at(FUSED);
    page.click("Share");
    let tables = [("Steps", "steps", 49), ("Priority updates", "updates", 28)];
    for (label, key, rows) in tables {
        assert_eq!(csv::Reader::from_path(page.export(label, "CSV")).unwrap().records().count(), rows);
        assert_eq!(harness::json(&page.export(label, "JSON"))[key].as_array().unwrap().len(), rows);
    }
    for (label, what) in [("Steps", "steps"), ("Priority updates", "updates"), ("Findings", "findings")] {
        for format in ["CSV", "JSON"] {
            let paths = [
                page.export(label, format),
                from_command_line(&page, &format!("out.{format}"), &["--what", what]),
            ];
            let [from_page, expected] = paths.map(|path| fs::read_to_string(path).unwrap());
            assert!(from_page.contains("main.5"), "{from_page}");
            assert_eq!(from_page, expected);
        }
    }
}

#[test]
fn pictures_show_the_graph_and_the_chart() {
    let page = Page::at(FUSED);
    page.click("Share");
    for (label, what, text) in [("Graph", "graph", "fusion.7"), ("Chart", "chart", "unfused")] {
        for svg in [page.export(label, "SVG"), from_command_line(&page, "out.svg", &["--what", what])] {
            let texts = page.svg_texts(&svg);
            assert!(texts.iter().any(|it| it.contains(text)), "{} has only {texts:?}", svg.display());
        }
        let png = fs::read(page.export(label, "PNG")).unwrap();
        assert!(png.starts_with(b"\x89PNG"));
        let colours = format!(
            "await createImageBitmap(new Blob([Uint8Array.from(atob({:?}), it => it.charCodeAt())])).then(image => {{
                const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
                context.drawImage(image, 0, 0);
                return new Set(new Int32Array(context.getImageData(0, 0, image.width, image.height).data.buffer)).size;
            }})",
            BASE64_STANDARD.encode(png)
        );
        assert!(page.number(&colours) > 100.0, "the {what} is blank");
    }
}

#[test]
fn the_flags_a_link_and_a_summary_go_to_the_clipboard() {
    let page = Page::start();
    let copies = |button: &str, text: &str| assert_eq!(page.copy(button), text);
    copies(
        "Copy",
        "JAX_ENABLE_COMPILATION_CACHE=false \
        XLA_FLAGS=\"--xla_dump_to=xla_dump --xla_dump_hlo_pass_re=priority-fusion\"",
    );
    page.follow(FUSED);
    page.click("Share");
    copies("Copy a link to this view", &page.server.url(FUSED));
    let summary = fs::read_to_string(from_command_line(&page, "out.md", &[])).unwrap();
    assert!(summary.contains("Traffic between kernels"), "{summary}");
    copies("Copy a Markdown summary", &summary);
}
