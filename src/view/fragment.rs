//! The view as a URL fragment. `docs/sharing.md` lists the keys, and links rely on them.

use serde::{Deserialize, Serialize};

use super::{Action, Colouring, Extent, Move, Pane, Panel, Selection, Session, Subject, ViewState};
use crate::analysis::compare::Side;
use crate::program::NodeId;

const PANELS: [(&str, Panel); 4] = [
    ("queue", Panel::Queue),
    ("findings", Panel::Findings),
    ("source", Panel::Source),
    ("compare", Panel::Compare),
];
const COLOURINGS: [(&str, Colouring); 3] =
    [("scope", Colouring::Scope), ("line", Colouring::SourceLine), ("change", Colouring::Change)];
const EXTENTS: [(&str, Extent); 2] = [("whole", Extent::Whole), ("near", Extent::Neighbourhood)];

/// The keys and values of a fragment, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link(Vec<(String, String)>);

impl Link {
    pub fn parse(fragment: &str) -> Self {
        Self(form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect())
    }

    /// A key for one side of a comparison.
    pub fn key(side: Side, name: &str) -> String {
        if side == Side::B { format!("b.{name}") } else { name.to_owned() }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    pub fn without(&self, keys: &[&str]) -> Self {
        Self(self.0.iter().filter(|(key, _)| !keys.contains(&key.as_str())).cloned().collect())
    }

    /// Adds a key, if it has a value.
    pub fn add(&mut self, key: &str, value: Option<impl Into<String>>) {
        self.0.extend(value.map(|value| (key.to_owned(), value.into())));
    }

    fn add_choice<T: PartialEq>(&mut self, key: &str, choices: &[(&str, T)], value: Option<T>) {
        self.add(key, choices.iter().find(|choice| Some(&choice.1) == value.as_ref()).map(|choice| choice.0));
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|choice| Some(choice.0) == self.get(key)).map(|choice| choice.1)
    }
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
            self.pane(side).write(session.subject(side), side, link);
        }
        link.add("side", (self.active == Side::B).then_some("b"));
        link.add_choice("panel", &PANELS, Some(self.panel));
        link.add("chart", self.chart.by_step.then_some("steps"));
        link.add("values", self.chart.as_logged.then_some("logged"));
        link.add_choice("colour", &COLOURINGS, Some(self.colouring));
        link.add("group", self.group.map(|group| group.to_string()));
    }

    /// The view that a link describes. What the session doesn't have is passed over.
    pub fn read(session: &Session, link: &Link) -> Self {
        let mut view = Self::opening(session);
        let is_comparing = session.second.is_some();
        // The page always writes both steps. A link that was typed changes only what it names in the opening view.
        let is_typed = is_comparing && link.get("b.step").is_none();
        if !is_typed {
            (view.panel, view.colouring) = Default::default();
        }
        for &side in session.sides() {
            let subject = session.subject(side);
            let start = if is_typed { view.pane(side) } else { Pane::opening(subject) };
            view.panes[side as usize] = start.read(subject, side, link);
        }
        if !is_typed || link.get("side").is_some() {
            view.active = if is_comparing && link.get("side") == Some("b") { Side::B } else { Side::A };
        }
        let panel = link.choice("panel", &PANELS).filter(|&it| is_comparing || it != Panel::Compare);
        view.panel = panel.unwrap_or(view.panel);
        view.chart.by_step = link.get("chart") == Some("steps");
        view.chart.as_logged = link.get("values") == Some("logged");
        let colouring =
            link.choice("colour", &COLOURINGS).filter(|&it| is_comparing || it != Colouring::Change);
        let group = link.get("group").and_then(|group| group.parse().ok());
        view.apply(session, Action::Colour(colouring.unwrap_or(view.colouring), group));
        view
    }
}

impl Pane {
    fn write(&self, subject: &Subject, side: Side, link: &mut Link) {
        let program = &subject.timeline().program;
        let key = |name: &str| Link::key(side, name);
        let name = |node: NodeId| program.name_of(node);
        let mut implied = Self::opening(subject);
        implied.apply(subject, Move::Seek(self.step));
        self.selection
            .into_iter()
            .for_each(|selection| implied.apply(subject, Move::Reveal(selection.node())));
        let is_implied =
            implied.computation == self.computation && (implied.inside.is_none() || self.inside.is_some());

        link.add(&key("step"), Some(self.step.to_string()));
        let computation = self.computation.filter(|_| !is_implied);
        link.add(&key("computation"), computation.map(|computation| program.computation_name(computation)));
        link.add(&key("inside"), self.inside.map(name));
        link.add(&key("node"), self.selection.map(|selection| name(selection.node())));
        if let Some(Selection::Edge(_, user)) = self.selection {
            link.add(&key("user"), Some(name(user)));
        }
        link.add_choice(&key("show"), &EXTENTS, self.chosen_extent);
        link.add(&key("housekeeping"), self.housekeeping.then_some("on"));
    }

    /// This pane, changed as the link says.
    fn read(self, subject: &Subject, side: Side, link: &Link) -> Self {
        let (timeline, mut pane) = (subject.timeline(), self);
        let program = &timeline.program;
        let get = |name: &str| link.get(&Link::key(side, name));
        if let Some(step) = get("step").and_then(|step| step.parse::<u64>().ok()) {
            pane.apply(subject, Move::Seek(step.try_into().unwrap_or(u32::MAX)));
        }
        let stated = get("computation").and_then(|name| program.find_computation(name));
        stated.into_iter().for_each(|computation| pane.apply(subject, Move::ShowComputation(computation)));

        // Names can repeat across the computations of a module that was typed, so the shown one comes first.
        let shown =
            pane.computation.map_or(&[][..], |computation| &program.computations[computation].instructions);
        let find = |key: &str| {
            let name = get(key)?;
            shown.iter().copied().find(|&node| program.name_of(node) == name).or_else(|| timeline.find(name))
        };
        if let Some(node) = find("node") {
            pane.apply(subject, Move::Reveal(node));
            pane.selection =
                Some(find("user").map_or(Selection::Node(node), |user| Selection::Edge(node, user)));
        }
        pane.computation = stated.or(pane.computation);
        pane.inside = find("inside").or(pane.inside.filter(|_| stated.is_none()));
        pane.chosen_extent = link.choice(&Link::key(side, "show"), &EXTENTS);
        pane.housekeeping = get("housekeeping") == Some("on");
        pane
    }
}
