//! `fusionscope export`.

use std::path::PathBuf;

use fusionscope::export::svg::Figure;
use fusionscope::export::{self, Consent, Data, page};
use fusionscope::picture::Theme;
use fusionscope::view::{Action, Extent, Move, Session, ViewState};

use crate::viewer::{self, Purpose, Selection};
use crate::{Result, Status, files};

/// Writes a page, a picture, a table or a summary.
#[derive(clap::Args)]
pub struct Args {
    /// The file to write. Its extension decides the format: .html, .svg, .csv, .json or .md.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What goes in the file. The default is `graph` for .svg, and `steps` for .csv and .json.
    #[arg(long)]
    what: Option<What>,
    /// Put the lines of source files in a page.
    #[arg(long)]
    with_source: bool,
    /// Keep the names of directories, in any format.
    #[arg(long)]
    with_directories: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    Graph,
    Chart,
    Steps,
    Updates,
    Findings,
    Kernels,
}

enum Output {
    Page,
    Summary,
    Graph,
    Chart,
    Csv(Data),
    Json(Data),
}

impl Args {
    fn output(&self) -> Result<Output> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let data = match self.what {
            None | Some(What::Steps) => Some(Data::Steps),
            Some(What::Updates) => Some(Data::Updates),
            Some(What::Findings) => Some(Data::Findings),
            Some(What::Kernels) => Some(Data::Kernels),
            Some(What::Graph | What::Chart) => None,
        };
        Ok(match (extension.as_str(), self.what, data) {
            ("html", None, _) => Output::Page,
            ("md", None, _) => Output::Summary,
            ("svg", None | Some(What::Graph), _) => Output::Graph,
            ("svg", Some(What::Chart), _) => Output::Chart,
            ("csv", _, Some(data)) => Output::Csv(data),
            ("json", _, Some(data)) => Output::Json(data),
            ("html" | "md" | "svg" | "csv" | "json", ..) => {
                return Err(
                    "--what takes graph or chart for .svg, and steps, updates, findings or kernels for .csv \
                            and .json."
                        .into(),
                );
            }
            _ => {
                return Err(format!(
                    "{}: the name must end in .html, .svg, .csv, .json or .md.",
                    self.output.display()
                )
                .into());
            }
        })
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let output = args.output()?;
    let viewer = matches!(output, Output::Page).then(viewer::built_in).transpose()?;
    let opened = args.selection.open(match output {
        Output::Page => Purpose::Page,
        Output::Csv(data) | Output::Json(data) if matches!(data, Data::Steps | Data::Updates) => Purpose::Log,
        _ => Purpose::Result,
    })?;
    let file = args.output.display();
    if let Some(input) = opened.inputs.iter().find_map(|input| input.input_at(&args.output)) {
        return Err(format!("{file}: that would overwrite the input {input}. Choose another name.").into());
    }
    let consent = Consent { source_text: args.with_source, directories: args.with_directories };
    let text = match viewer {
        Some(viewer) => viewer.page(Some(&page::encode(&opened.session, &opened.view, consent))),
        None => render(&output, &export::shareable(&opened.session, consent), opened.view.clone()),
    };
    files::write_atomically(&args.output, text.as_bytes()).map_err(|error| format!("{file}: {error}"))?;
    Ok(opened.status())
}

/// Any output but a page.
fn render(output: &Output, session: &Session, mut view: ViewState) -> String {
    view.apply(session, Action::Move(Move::SetExtent(Extent::Whole)));
    match output {
        Output::Graph => Figure::graph(session, &view).svg(&Theme::LIGHT),
        Output::Chart => Figure::chart(session, &view).svg(&Theme::LIGHT),
        Output::Csv(data) => data.csv(&session.first),
        Output::Json(data) => data.json(&session.first),
        Output::Page | Output::Summary => export::summary(session),
    }
}
