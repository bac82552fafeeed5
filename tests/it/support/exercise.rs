//! Puts any bytes through a reader and everything downstream, where nothing may panic or hang.
//!
//! The fuzzer calls these targets, and `tests/fuzzed` does so again with the inputs that it keeps.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use fusionscope::analysis::progress::Curves;
use fusionscope::analysis::search::{search, suggestions};
use fusionscope::compilation::{Catalog, Compilation, Cursor, Focus};
use fusionscope::export::svg::Figure;
use fusionscope::export::{self, Consent, Data, page, shareable};
use fusionscope::formats::{Format, buffers, dump, hlo, norm, profile, thunks};
use fusionscope::input::{File, MemoryFile};
use fusionscope::lineage::Side;
use fusionscope::picture::Theme;
use fusionscope::program::{AllocationKind, Memory, NodeId, Program, Thunks};
use fusionscope::replay::Timeline;
use fusionscope::report::compare::ComparisonJson;
use fusionscope::report::explanation::Explanation;
use fusionscope::report::rows::RowLabel;
use fusionscope::report::steps::Caption;
use fusionscope::report::summary::Summary;
use fusionscope::report::{self, describe, overview, queue};
use fusionscope::view::{Action, Extent, Link, Move, Session, ViewState, Walk};

/// Gives the number of modules that opened.
pub type Target = fn(&[u8]) -> usize;

pub const TARGETS: [(&str, Target); 12] = [
    ("proto_text", proto_text),
    ("proto_binary", proto_binary),
    ("hlo", |bytes| open(bytes, |format| matches!(format, Format::Hlo | Format::Text))),
    ("mlir", |bytes| open(bytes, |format| format == Format::Mlir)),
    ("ttnn", |bytes| open(bytes, |format| format == Format::Ttnn)),
    ("thunks", thunk_files),
    ("buffers", buffer_files),
    ("profile", profile_file),
    ("hlo_proto", module_proto),
    ("replay", replay),
    ("files", files),
    ("link", link),
];

/// Protobuf text: dumps and norm descriptors, and those as JSON.
fn proto_text(bytes: &[u8]) -> usize {
    open(bytes, |format| matches!(format, Format::Dump(_) | Format::NormDescriptor(_)) && !is_binary(format))
}

/// Binary protobuf: dumps and norm descriptors.
fn proto_binary(bytes: &[u8]) -> usize {
    open(bytes, is_binary)
}

fn is_binary(format: Format) -> bool {
    matches!(format, Format::Dump(dump::Encoding::Binary) | Format::NormDescriptor(norm::Encoding::Binary))
}

/// A final module's text and then its thunk files, with `@@@` between them.
fn thunk_files(bytes: &[u8]) -> usize {
    let (program, parts) = module_with(bytes, thunks::starts, thunks::read);
    let thunks = Thunks::combine(&parts);
    let joined = thunks.join(&program);
    assert!(joined.len() <= thunks.launches.len());
    with_final_module(bytes);
    joined.len().min(1)
}

/// A final module's text and then its buffer files, with `@@@` between them.
fn buffer_files(bytes: &[u8]) -> usize {
    let (program, parts) = module_with(bytes, buffers::starts, buffers::read);
    let Some(mut memory) = Memory::combine(&parts) else { return 0 };
    check_memory(&memory);
    buffers::infer_live_ranges(&mut memory, &program);
    check_memory(&memory);
    with_final_module(bytes);
    1
}

/// Drops the files together, with the first as a final module.
fn with_final_module(bytes: &[u8]) {
    let bytes = [b"HloModule m, is_scheduled=true\n", bytes].concat();
    let parts = bstr::ByteSlice::split_str(&bytes[..], "@@@").zip(0..);
    open_drop(
        &Vec::from_iter(parts.map(|(part, number)| MemoryFile::new(format!("{number}"), part))),
        bytes.len(),
    );
}

type Reader<T> = fn(&mut dyn std::io::Read) -> fusionscope::formats::Result<T>;

fn module_with<T>(bytes: &[u8], starts: fn(&[u8]) -> bool, read: Reader<T>) -> (Program, Vec<T>) {
    let mut files = bstr::ByteSlice::split_str(bytes, "@@@");
    let program = hlo::parse(&String::from_utf8_lossy(files.next().unwrap_or_default())).unwrap_or_default();
    (program, files.filter(|file| starts(file)).filter_map(|mut file| read(&mut file).ok()).collect())
}

fn check_memory(memory: &Memory) {
    for memory in [memory, &memory.on_device()] {
        let kinds = AllocationKind::ALL.map(|kind| memory.bytes_of(kind));
        assert_eq!(kinds.into_iter().fold(0, u64::saturating_add), memory.allocated_bytes());
        if let Some(peak) = memory.peak() {
            let listed = memory.live_at(peak.moment).into_iter().map(|live| live.bytes);
            assert_eq!(listed.fold(0, u64::saturating_add), peak.bytes);
        }
    }
}

/// A profile, alone and then beside the text of a module that it holds.
fn profile_file(bytes: &[u8]) -> usize {
    if !profile::starts(bytes) {
        return 0;
    }
    let Ok(profile::ProfileFile { profile, modules }) = profile::read(&mut &*bytes) else { return 0 };
    assert!(profile.modules.iter().all(|times| (1..=profile.devices).contains(&times.devices)));
    let mut files = vec![MemoryFile::new("profile", bytes)];
    let opened = open_drop(&files, bytes.len());
    if let Some(text) = modules.first().and_then(|module| hlo::proto::print(&module.bytes).ok()) {
        files.push(MemoryFile::new("final", text));
        open_drop(&files, bytes.len());
    }
    opened
}

/// A module as protobuf, with its buffer assignment.
fn module_proto(bytes: &[u8]) -> usize {
    let Ok(module) = hlo::proto::parse(bytes) else { return 0 };
    assert!(hlo::proto::starts(bytes));
    if let Some(memory) = &module.memory {
        check_memory(memory);
    }
    open(bytes, |format| format == Format::HloProto)
}

/// A well-formed dump with any graph and any steps, which changed bytes would seldom give.
///
/// Three bytes make a node. After the first line end, four make a step.
fn replay(bytes: &[u8]) -> usize {
    const OPS: [&str; 10] = [
        "parameter(0)",
        "constant(1)",
        "abs(A)",
        "add(A, B)",
        "bitcast(A)",
        "scatter(A, B)",
        "tuple(A, B)",
        "get-tuple-element(A), index=0",
        "fusion(A, B), calls=inner",
        "while(A), condition=inner, body=inner",
    ];
    const TIMES: [&str; 6] = ["0", "1", "-2", "1e9", "inf", "nan"];
    let (nodes, steps) = first_line(bytes);
    let name = |byte: u8| format!("n{}", usize::from(byte) % (nodes.len() / 3 + 3));
    let mut dump = String::new();
    for &[kind, a, b, c] in steps.as_chunks().0 {
        let [fused, unfused] = [c, c / 8].map(|byte| TIMES[usize::from(byte) % TIMES.len()]);
        let (a, b, c) = (name(a), name(b), name(c));
        let (kind, fields) = match kind % 4 {
            0 => ("fusion", format!("fusion_name: '{b}' consumer_name: '{b}'")),
            1 => ("fusion", format!("fusion_name: '{c}' consumer_name: '{b}'")),
            2 => ("producer_ineligible", "reason: 'the consumer is not fusible'".to_owned()),
            _ => {
                ("update_priority", format!("consumer_names: '{b}' us_fused: {fused} us_unfused: {unfused}"))
            }
        };
        writeln!(dump, "fusion_steps {{ {kind} {{ producer_name: '{a}' {fields} }} }}").unwrap();
    }
    dump += "hlo_module_before_fusion: 'inner { n1 = f32[] parameter(0) r = f32[] abs(n1) } ";
    dump += "ENTRY e { n0 = f32[] iota() ";
    for (&[op, a, b], index) in nodes.as_chunks().0.iter().zip(2..) {
        let operand =
            |byte: u8| format!("n{}", Some(usize::from(byte) % index).filter(|&it| it != 1).unwrap_or(0));
        let op = OPS[usize::from(op) % OPS.len()].replace('A', &operand(a)).replace('B', &operand(b));
        write!(dump, "n{index} = f32[] {op} ").unwrap();
    }
    open((dump + "}'").as_bytes(), |_| true)
}

/// Several files, packed or not: archives, grouping, companions, and comparing one module with the next.
///
/// Each file starts with `@@@`, its name and a line end.
fn files(bytes: &[u8]) -> usize {
    let file = |(name, content)| MemoryFile::new(String::from_utf8_lossy(name), content);
    let files: Vec<_> = bstr::ByteSlice::split_str(bytes, "@@@").skip(1).map(first_line).map(file).collect();
    open_drop(&files, bytes.len())
}

fn open_drop(files: &[MemoryFile], seed: usize) -> usize {
    const MOST: usize = 6;
    let files: Vec<_> = files.iter().take(MOST).map(|file| file as &dyn File).collect();
    let catalog = Catalog::scan(&files, &|_| {});
    assert!(!catalog.modules.is_empty() || !catalog.problems.is_empty(), "a drop gave nothing at all");
    let open = |module| {
        let (_, mut compilation) = catalog.open(&files, Some(module), &|_| {}, &mut Vec::new())?;
        compilation.apply(catalog.join(&files, module, &compilation, &|_| {}, &mut Vec::new()));
        Some(shareable(&Session::new(compilation), Consent::default()).first)
    };
    let opened: Vec<_> = (0..catalog.modules.len().min(MOST)).filter_map(open).collect();
    for (index, compilation) in opened.iter().enumerate() {
        look_at(compilation, &opened[index.saturating_sub(1)], seed);
    }
    opened.len()
}

/// A URL fragment, followed in a comparison of two examples. After a line end, each byte is a key press.
fn link(bytes: &[u8]) -> usize {
    thread_local! {
        static SESSION: Session = {
            let read = |mut bytes: &[u8]| Rc::new(Compilation::read("example", &mut bytes).unwrap().remove(0));
            let first = read(include_bytes!("../../../static/examples/loop/dump.txt.gz"));
            let second = read(include_bytes!("../../../static/examples/loop/after.hlo.gz"));
            Session::comparing(first, second)
        };
    }
    let (session, (fragment, keys)) = (SESSION.with(Session::clone), first_line(bytes));
    let mut view = ViewState::read(&session, &Link::parse(&String::from_utf8_lossy(fragment)));
    for &key in keys {
        let side = if key < 128 { Side::A } else { Side::B };
        let walks = [Walk::Operand, Walk::User, Walk::Previous, Walk::Next].map(Move::Walk);
        let enter = view.pane(side).selected_node().map_or(Move::Leave, Move::Enter);
        let others = [Move::ByRounds(1), Move::ByRounds(-1), Move::BySteps(1), Move::Leave, enter];
        let moves = [&walks[..], &others].concat();
        view.apply(&session, Action::MoveSide(side, moves[usize::from(key) % moves.len()]));
    }
    view.write(&session, &mut Link::default());
    for &side in session.sides() {
        view.apply(&session, Action::Activate(side));
        Figure::graph(&session, &view).svg(&Theme::LIGHT);
    }
    Figure::chart(&session, &view).svg(&Theme::LIGHT);
    session.sides().len()
}

fn first_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bstr::ByteSlice::split_once_str(bytes, "\n").unwrap_or((bytes, &[]))
}

fn open(mut bytes: &[u8], is_wanted: fn(Format) -> bool) -> usize {
    let length = bytes.len();
    if !is_wanted(Format::of(bytes).unwrap_or(Format::Text)) {
        return 0;
    }
    let opened = Vec::from_iter(Compilation::read("fuzzed", &mut bytes).into_iter().flatten().map(Rc::new));
    for compilation in &opened {
        look_at(compilation, compilation, length);
    }
    opened.len()
}

/// Asks a sample of questions, which `seed` varies, and makes every picture and export.
pub fn look_at(compilation: &Rc<Compilation>, other: &Rc<Compilation>, seed: usize) {
    check_valid(compilation);
    let positions = compilation.position(compilation.end()) as usize + 1;
    let cursor = compilation.cursor_at((seed % positions) as u32);
    overview::sections(compilation);
    queue::sections(compilation, cursor);
    Caption::at(compilation, cursor);
    if let Some(replay) = compilation.replay() {
        Curves::of(replay, None);
        RowLabel::of_stop(replay, replay.stops[seed % replay.stops.len()], false);
        RowLabel::of_step(replay, cursor.step, true);
    }
    let session = Session::new(compilation.clone());
    let mut view = ViewState::opening(&session);
    view.apply(&session, Action::Move(Move::BySteps(compilation.position(cursor) as i32)));
    for stage in compilation.stages() {
        overview::computation_choices(stage, None);
        let Some(node) = seed.checked_rem(stage.program().instructions.len()).map(NodeId::from) else {
            continue;
        };
        let end = compilation.end_of(stage.id());
        ask_about(compilation, end, node);
        if stage.id() == cursor.stage {
            ask_about(compilation, cursor, node);
            let moves =
                [Move::Reveal(cursor, node), Move::SetExtent(Extent::Neighbourhood), Move::Enter(node)];
            view.apply(&session, Action::Move(moves[seed / 7 % moves.len()]));
        }
    }
    export_all(&session, &view);
    let part = compilation.parts().parts().nth(seed % compilation.parts().parts().len()).unwrap();
    report::parts::sections(compilation, Focus::Part(part));
    report::parts::worth_a_look(compilation);
    view.apply(&session, Action::Move(Move::Focus(Some(Focus::Part(part)))));
    Figure::graph(&session, &view).svg(&Theme::LIGHT);
    for data in [Data::Steps, Data::Updates, Data::Findings] {
        data.csv(compilation);
        data.json(compilation);
    }
    let compared = Session::comparing(compilation.clone(), other.clone());
    ComparisonJson::new(compared.comparison().unwrap(), compared.both());
    export_all(&compared, &ViewState::opening(&compared));
}

fn ask_about(compilation: &Compilation, cursor: Cursor, node: NodeId) {
    let timeline = compilation.stage(cursor.stage).timeline();
    for user in [None, timeline.users(node, 0).next()] {
        let explanation = Explanation { compilation, cursor, node, user };
        explanation.sections();
        explanation.inner_graph();
        explanation.json();
        explanation.tooltip(true);
        explanation.announcement();
    }
    let name = timeline.name(node, cursor.step);
    suggestions(compilation, name);
    for hit in search(compilation, name, 3).unwrap_or_default().hits {
        report::search::describe(compilation, &hit);
    }
}

fn export_all(session: &Session, view: &ViewState) {
    Figure::graph(session, view).svg(&Theme::LIGHT);
    Figure::chart(session, view).svg(&Theme::LIGHT);
    export::summary(session);
    let (saved, link) =
        page::decode(&page::encode(session, view, Consent::default())).expect("a saved page opens");
    ViewState::read(&saved, &link);
}

/// Holds each stage to what the rest of the product assumes, and asks all that `describe` can be asked.
pub fn check_valid(compilation: &Compilation) {
    for stage in compilation.stages() {
        check_timeline(stage.timeline());
    }
    Summary::of(compilation);
}

fn check_timeline(timeline: &Timeline) {
    let program = &timeline.program;
    assert_eq!(program.entry.is_some(), !program.computations.is_empty());
    for (id, computation) in program.computations.iter_enumerated() {
        let mut earlier = BTreeSet::new();
        for &node in &computation.instructions {
            assert_eq!(program.instructions[node].computation, id);
            for &operand in program.operands(node) {
                assert!(earlier.contains(&operand), "{} is not above its user", program.name_of(operand));
                describe::edge_label(timeline, operand, node);
                describe::edge_note(timeline, operand, node);
            }
            earlier.insert(node);
            assert!(!describe::instruction_text(timeline, node).is_empty());
            describe::headline(timeline, node);
            describe::node_sections(timeline, node);
            if let Some(mesh) = describe::mesh(timeline, node) {
                assert!(mesh.cells.len() <= (mesh.rows * mesh.columns).min(256) as usize);
                assert!(
                    mesh.arrows.iter().all(|&(source, target)| source.max(target) < mesh.cells.len() as u32)
                );
            }
        }
    }
    if !program.annotations.notes.is_empty() {
        let names: BTreeSet<_> = program.instructions.iter().map(|instruction| instruction.name).collect();
        assert_eq!([names.len(), program.annotations.notes.len()], [program.instructions.len(); 2]);
    }
    for (node, &holder) in timeline.final_holders().iter_enumerated() {
        assert!(holder == timeline.holder(node, timeline.end()) && timeline.exists(holder, timeline.end()));
    }
    describe::module_sections(timeline);
}
