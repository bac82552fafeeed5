//! The view as a URL fragment. `docs/sharing.md` lists the keys, and links rely on them.

use serde::{Deserialize, Serialize};

use super::chart::{ChartBox, ChartMode};
use super::{Colouring, Extent, Move, Pane, Panel, Selection, Session, Tab, ViewState};
use crate::compilation::{Compilation, Focus, GroupBy, Stage};
use crate::lineage::Side;
use crate::program::NodeId;
use crate::replay::Time;
use crate::report::Order;
use crate::report::parts::focus_name;

const PANELS: [(&str, Panel); 3] =
    [("queue", Panel::Queue), ("source", Panel::Source), ("compare", Panel::Compare)];
const TABS: [(&str, Tab); 3] =
    [("kernels", Tab::Kernels), ("memory", Tab::Memory), ("findings", Tab::Findings)];
const COLOURINGS: [(&str, Colouring); 3] =
    [("scope", Colouring::Scope), ("line", Colouring::SourceLine), ("change", Colouring::Change)];
const EXTENTS: [(&str, Extent); 3] =
    [("model", Extent::Model), ("whole", Extent::Whole), ("near", Extent::Neighbourhood)];

/// The keys and values of a fragment, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link(Vec<(String, String)>);

impl Link {
    pub fn parse(fragment: &str) -> Self {
        Self(form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.of_side(Side::A, key)
    }

    /// The value of a key that each side of a comparison has.
    pub fn of_side(&self, side: Side, key: &str) -> Option<&str> {
        self.all(side, key).next()
    }

    /// The values of a key that can repeat.
    pub fn all<'a>(&'a self, side: Side, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let key = prefixed(side, key);
        self.0.iter().filter(move |(known, _)| *known == key).map(|(_, value)| value.as_str())
    }

    /// Adds a key, if it has a value.
    pub fn add(&mut self, side: Side, key: &str, value: Option<impl ToString>) {
        self.0.extend(value.map(|value| (prefixed(side, key), value.to_string())));
    }

    /// Whether a compilation has the stage, the step and the focus that the link names for one side.
    pub fn is_served_by(&self, side: Side, compilation: &Compilation) -> bool {
        let is_alone = compilation.end() == compilation.cursor_at(0) && compilation.replay().is_none();
        let lacks_second_half = is_alone && self.of_side(side, "step") == Some("1");
        let (tree, get) = (|| compilation.parts(), |key: &str| self.of_side(side, key));
        let has_part = |key| get(key).is_none_or(|part| tree().key(tree().find(part)) == part);
        let has_focus = ["line", "kernel"].iter().all(|key| get(key).is_none())
            || read_focus(compilation, &get).is_some();
        !lacks_second_half
            && has_part("part")
            && has_part("card")
            && has_focus
            && (self.of_side(side, "stage") != Some("final") || compilation.final_stage().is_some())
    }
}

fn prefixed(side: Side, key: &str) -> String {
    if side == Side::B { format!("b.{key}") } else { key.to_owned() }
}

fn name_of<T: PartialEq>(choices: &[(&'static str, T)], value: Option<T>) -> Option<&'static str> {
    choices.iter().find(|choice| Some(&choice.1) == value.as_ref()).map(|choice| choice.0)
}

fn named<T: Copy>(choices: &[(&str, T)], name: Option<&str>) -> Option<T> {
    choices.iter().find(|choice| Some(choice.0) == name).map(|choice| choice.1)
}

impl std::fmt::Display for Link {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "#{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish())
    }
}

impl ViewState {
    /// Adds the view's keys to a link. Defaults are left out, except the step.
    pub fn write(&self, session: &Session, link: &mut Link) {
        for &side in session.sides() {
            self.pane(side).write(session.side(side), side, link);
        }
        let mut add = |key, value: Option<&str>| link.add(Side::A, key, value);
        add("side", (self.active == Side::B).then_some("b"));
        add("panel", name_of(&TABS, Some(self.tab)));
        add("panel", name_of(&PANELS, Some(self.panel)));
        add("moment", self.moment.map(|moment| moment.to_string()).as_deref());
        add("chart", self.is_chart_measured.then_some("measured"));
        add("chart", self.chart.by_step.then_some("steps"));
        add("values", self.chart.as_logged.then_some("logged"));
        add("colour", name_of(&COLOURINGS, Some(self.colouring)));
        add("group", self.group.map(|group| group.to_string()).as_deref());
        add("list", self.filter.single_steps.then_some("steps"));
        add("filter", Some(self.filter.text.as_str()).filter(|text| !text.is_empty()));
        add("box", self.filter.boxed.map(write_box).as_deref());
        for (table, Order { column, is_descending }) in &self.orders {
            add("sort", Some(&format!("{table}.{column}.{}", if *is_descending { "down" } else { "up" })));
        }
    }

    /// This view on another form of the same compilations, whose parts and groups may have other numbers.
    pub fn carried(&self, from: &Session, to: &Session) -> Self {
        let mut link = Link::default();
        self.write(from, &mut link);
        Self::read(to, &link)
    }

    /// The view that a link describes. What the session doesn't have is passed over.
    pub fn read(session: &Session, link: &Link) -> Self {
        let is_comparing = session.second.is_some();
        // The page always writes both steps. A link that was typed changes only what it names in the opening view.
        let is_typed = is_comparing && link.get("b.step").is_none();
        let mut view = if is_typed { Self::opening(session) } else { Self::default() };
        for side in Side::BOTH {
            let compilation = session.side(side);
            let start = if is_typed { view.pane(side) } else { Pane::opening(compilation) };
            view.panes[side] = start.read(compilation, side, link);
        }
        if let Some(side) = link.get("side") {
            view.active = if is_comparing && side == "b" { Side::B } else { Side::A };
        }
        let panel = link.all(Side::A, "panel").find_map(|name| named(&PANELS, Some(name)));
        view.panel = panel.filter(|&it| is_comparing || it != Panel::Compare).unwrap_or(view.panel);
        view.tab = link.all(Side::A, "panel").find_map(|name| named(&TABS, Some(name))).unwrap_or_default();
        view.moment = link.get("moment").and_then(|moment| moment.parse().ok());
        view.is_chart_measured = link.all(Side::A, "chart").any(|name| name == "measured");
        view.chart = ChartMode {
            by_step: link.all(Side::A, "chart").any(|name| name == "steps"),
            as_logged: link.get("values") == Some("logged"),
        };
        let colouring =
            named(&COLOURINGS, link.get("colour")).filter(|&it| is_comparing || it != Colouring::Change);
        view.colouring = colouring.unwrap_or(view.colouring);
        view.group = link.get("group").and_then(|group| group.parse().ok());
        view.filter.single_steps = link.get("list") == Some("steps");
        view.filter.text = link.get("filter").unwrap_or_default().to_owned();
        view.filter.boxed = link.get("box").and_then(read_box);
        view.orders = link.all(Side::A, "sort").filter_map(read_order).collect();
        view
    }
}

fn write_box(ChartBox { mode, low, high }: ChartBox) -> String {
    let (chart, values) =
        (if mode.by_step { "_steps" } else { "" }, if mode.as_logged { "_logged" } else { "" });
    format!("{}_{}_{}_{}{chart}{values}", low.0, low.1, high.0, high.1)
}

fn read_box(text: &str) -> Option<ChartBox> {
    let mut numbers =
        text.split('_').map(|number| fast_float2::parse(number).ok().filter(|it: &f64| !it.is_nan()));
    let mut corner = || numbers.next()?.zip(numbers.next()?);
    let mode = ChartMode { by_step: text.contains("_steps"), as_logged: text.contains("_logged") };
    Some(ChartBox { mode, low: corner()?, high: corner()? })
}

fn read_order(text: &str) -> Option<(String, Order)> {
    let [table, column, direction] = text.split('.').collect::<Vec<_>>()[..] else { return None };
    Some((table.to_owned(), Order { column: column.parse().ok()?, is_descending: direction == "down" }))
}

impl Pane {
    fn write(&self, compilation: &Compilation, side: Side, link: &mut Link) {
        let program = self.stage(compilation).program();
        let name = |node: NodeId| program.name_of(node);
        let mut implied = Self { chosen_extent: None, ..Self::opening(compilation) };
        implied.go_to(compilation, self.cursor.min(compilation.end_of_pass()));
        implied.go_to(compilation, self.cursor);
        if let Some(node) = self.selected_node() {
            implied.reveal(compilation, node);
        }
        let is_implied =
            implied.computation == self.computation && (implied.inside.is_none() || self.inside.is_some());

        link.add(side, "step", Some(compilation.position(self.cursor.min(compilation.end_of_pass()))));
        link.add(side, "stage", (self.cursor > compilation.end_of_pass()).then_some("final"));
        if !is_implied {
            link.add(side, "computation", self.computation.map(|it| program.computation_name(it)));
        }
        link.add(side, "inside", self.inside.map(name));
        link.add(side, "node", self.selected_node().map(name));
        if let Some(Selection::Part(part)) = self.selection {
            link.add(side, "card", Some(compilation.parts().key(part)));
        }
        match self.focus {
            Some(Focus::Part(part)) => link.add(side, "part", Some(compilation.parts().key(part))),
            Some(line @ Focus::Line(_)) => link.add(side, "line", Some(focus_name(compilation, line))),
            Some(Focus::Kernel(stage, node)) => {
                let key = if stage == compilation.first().id() { "fusion" } else { "kernel" };
                link.add(side, key, Some(compilation.stage(stage).program().name_of(node)));
            }
            None => {}
        }
        if let Some(Selection::Edge(_, user)) = self.selection {
            link.add(side, "user", Some(name(user)));
        }
        if self.centre != implied.centre {
            link.add(side, "centre", Some(self.centre.map_or("", name)));
        }
        link.add(side, "show", name_of(&EXTENTS, self.chosen_extent));
        link.add(side, "housekeeping", self.housekeeping.then_some("on"));
    }

    /// This pane, changed as the link says.
    fn read(mut self, compilation: &Compilation, side: Side, link: &Link) -> Self {
        let get = |key: &str| link.of_side(side, key);
        let (opening_extent, focus) = (self.chosen_extent, read_focus(compilation, &get));
        self.chosen_extent = None;
        if let Some(step) = get("step").and_then(|step| step.parse::<u64>().ok()) {
            self.apply(compilation, Move::Seek(step.try_into().unwrap_or(Time::MAX)));
        }
        if get("stage") == Some("final") {
            self.apply(compilation, Move::Seek(Time::MAX));
            self.apply(compilation, Move::Finish);
        }
        let (stage, timeline) = (self.cursor.stage, self.stage(compilation).timeline());
        let program = &timeline.program;
        let stated = get("computation").and_then(|name| program.find_computation(name));
        if let Some(computation) = stated {
            self.apply(compilation, Move::ShowComputation(computation));
        }
        // Names can repeat across the computations of a module that was typed, so the shown one comes first.
        let shown =
            self.computation.map_or(&[][..], |computation| &program.computations[computation].instructions);
        let find = |key: &str| {
            let name = get(key)?;
            let here = shown
                .iter()
                .copied()
                .find(|&node| program.name_of(node) == name)
                .or_else(|| timeline.find(name));
            // A link may name a node as the first stage does.
            here.or_else(|| {
                compilation.follow(compilation.first().timeline().find(name)?, Default::default(), stage)
            })
        };
        if let Some(node) = find("node") {
            self.reveal(compilation, node);
            self.selection =
                Some(find("user").map_or(Selection::Node(node), |user| Selection::Edge(node, user)));
        }
        if stated.is_some() {
            (self.computation, self.inside) = (stated, None);
        }
        self.inside = find("inside").or(self.inside);
        self.leave_missing_fusion(timeline);
        if get("centre").is_some() {
            self.centre = find("centre");
        }
        if let Some(part) = get("card")
            .map(|key| compilation.parts().find(key))
            .filter(|&part| part != compilation.parts().root())
        {
            self.selection = Some(Selection::Part(part));
        }
        // The page always writes the step. A link that was typed without one shows what it names, or the opening view.
        let implied_extent = match focus {
            _ if get("step").is_some() => None,
            Some(_) => Some(Extent::Model),
            None if ["node", "inside", "centre", "computation"].iter().any(|key| get(key).is_some()) => None,
            None => opening_extent,
        };
        let is_possible =
            |&extent: &Extent| extent != Extent::Model || focus.is_some() || Self::has_model(compilation);
        self.chosen_extent = named(&EXTENTS, get("show")).filter(is_possible).or(implied_extent);
        (self.focus, self.housekeeping) = (focus, get("housekeeping") == Some("on"));
        if stated.is_none() && get("step").is_none() {
            self.stay_with_focus(compilation);
        }
        self
    }
}

fn read_focus<'a>(compilation: &Compilation, get: &dyn Fn(&str) -> Option<&'a str>) -> Option<Focus> {
    let part =
        || Some(compilation.parts().find(get("part")?)).filter(|&part| part != compilation.parts().root());
    let line = || {
        let label = get("line")?;
        compilation
            .first()
            .grouping(GroupBy::SourceLine)
            .groups()
            .iter()
            .position(|group| group.label == label)
    };
    let kernel = |stage: &Stage, key| Some(Focus::Kernel(stage.id(), stage.timeline().find(get(key)?)?));
    part()
        .map(Focus::Part)
        .or_else(|| line().map(Focus::Line))
        .or_else(|| kernel(compilation.stages().skip(1).last()?, "kernel"))
        .or_else(|| kernel(compilation.first(), "fusion"))
}
