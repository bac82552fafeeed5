//! Draws a frame's wires and cards.

use super::face::{Face, Tone};
use super::frame::{Card, Detail, Frame, PILL_HEIGHT, PILL_WIDTH, Pill, Wire};
use super::path;
use super::tint::Look;
use crate::analysis::describe::EdgeKind;
use crate::layout::{Point, Rect};
use crate::picture::{Align, Colour, Font, Stroke, Surface, Text};
use crate::program::{Family, NodeId};
use crate::replay::Timeline;

const RADIUS: f32 = 7.0;
const PADDING: f32 = 9.0;
/// The end of a name that survives shortening: its number.
const NAME_END: usize = 5;
const DIMMED: f32 = 0.25;

/// What the user has picked or is pointing at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emphasis {
    pub selected: Option<NodeId>,
    pub hovered: Option<NodeId>,
    pub edges: [Option<(NodeId, NodeId)>; 2],
}

impl Emphasis {
    fn has(&self, node: NodeId) -> bool {
        [self.selected, self.hovered].contains(&Some(node))
    }
}

pub struct Painter<'a> {
    pub surface: &'a mut dyn Surface,
    pub timeline: &'a Timeline,
    pub look: &'a Look,
    pub emphasis: Emphasis,
    pub zoom: f32,
    pub visible: Rect,
}

impl Painter<'_> {
    /// `full_stubs` are edges that are otherwise shown as stubs.
    pub fn frame(&mut self, frame: &Frame, full_stubs: &[Vec<Point>]) {
        let is_emphasised = |wire: &&Wire| {
            let emphasis = &self.emphasis;
            emphasis.has(wire.nodes.0)
                || emphasis.has(wire.nodes.1)
                || emphasis.edges.contains(&Some(wire.nodes))
        };
        let visible = self.visible;
        let wires = frame
            .wires
            .iter()
            .filter(|wire| wire.opacity > 0.0 && Rect::around(&wire.points).inflate(8.0).intersects(visible));
        let (emphasised, others): (Vec<_>, Vec<_>) = wires.partition(is_emphasised);
        others.iter().for_each(|wire| self.wire(wire, false, frame.detail));
        for points in full_stubs {
            self.surface.curve(
                points,
                Stroke { colour: self.look.theme.accent.faded(0.7), width: self.hairline(), dashed: true },
            );
        }
        emphasised.iter().for_each(|wire| self.wire(wire, true, frame.detail));
        for card in frame
            .cards
            .iter()
            .filter(|card| card.opacity > 0.0 && card.rect.inflate(PILL_HEIGHT).intersects(visible))
        {
            self.card(card, frame.detail);
        }
    }

    /// One pixel on screen, unless zoomed in. Wider curves are several times slower to draw.
    fn hairline(&self) -> f32 {
        (1.0 / self.zoom).max(1.0)
    }

    fn wire(&mut self, wire: &Wire, is_emphasised: bool, detail: Detail) {
        let theme = self.look.theme;
        let resting = if wire.kind == EdgeKind::State { theme.family(Family::Library) } else { theme.edge };
        let colour = if is_emphasised { theme.accent } else { resting }
            .mixed(theme.active, wire.glow)
            .faded(wire.opacity);
        let width = self.hairline() * (1.0 + wire.glow.max(if is_emphasised { 0.7 } else { 0.0 }));
        let stroke = Stroke { colour, width, dashed: wire.kind == EdgeKind::Token };
        if wire.is_curved {
            self.surface.curve(&wire.points, stroke)
        } else {
            self.surface.polyline(&wire.points, stroke)
        }
        let Some(&tip) = wire.points.last().filter(|_| detail > Detail::Boxes) else { return };
        let wing = |side: f32| Point { x: tip.x + 3.5 * side, y: tip.y - 6.5 };
        self.surface.polygon(&[tip, wing(-1.0), wing(1.0)], colour);
        if let Some(label) = wire.label.filter(|_| detail == Detail::Full && wire.is_curved) {
            // Edges meet at their consumer, so the room for a label is near the producer.
            let at = path::along(&wire.points[..wire.points.len().min(2)], 0.35);
            let plate = Rect::centred(at, self.surface.text_width(label, Font::SMALL) + 6.0, 13.0);
            self.surface.rect(plate, 3.0, Some(theme.canvas.faded(wire.opacity)), None);
            self.surface.text(
                label,
                Text::new(at.x, at.y, Font::SMALL, theme.muted.faded(wire.opacity), Align::Middle),
            );
        }
    }

    fn card(&mut self, card: &Card, detail: Detail) {
        let (theme, rect) = (self.look.theme, card.rect);
        let (hue, is_dimmed) = self.look.tint(self.timeline, card.node, card.time);
        let opacity = card.opacity * if is_dimmed { DIMMED } else { 1.0 };
        let line = self.hairline();
        if card.glow > 0.0 {
            let glow = theme.active.faded(card.glow * card.opacity);
            self.surface.rect(
                rect.inflate(3.5 * line),
                RADIUS + 3.0,
                Some(glow.faded(0.2)),
                Some(Stroke::solid(glow, 1.5 * line)),
            );
        }
        if self.emphasis.has(card.node) {
            let strength = if self.emphasis.selected == Some(card.node) { 1.0 } else { 0.45 };
            let ring = Stroke::solid(theme.accent.faded(strength * card.opacity), 2.0 * line);
            self.surface.rect(rect.inflate(3.5 * line), RADIUS + 3.0, None, Some(ring));
        }
        if detail == Detail::Boxes {
            let fill = if card.is_fusion { hue } else { hue.mixed(theme.canvas, 0.5) };
            return self.surface.rect(rect, 0.0, Some(fill.faded(opacity)), None);
        }
        let (tint, border, width) =
            if card.is_fusion { (0.2, hue, 1.6) } else { (0.08, hue.mixed(theme.surface, 0.3), 1.0) };
        let stroke =
            Stroke { colour: border.faded(opacity), width: width * line, dashed: card.face.is_inferred };
        self.surface.rect(
            rect.inflate(-0.5),
            RADIUS,
            Some(theme.surface.mixed(hue, tint).faded(opacity)),
            Some(stroke),
        );
        if detail == Detail::Names {
            return self.name_alone(card, opacity);
        }
        self.labels(rect, &card.face, self.look.tag(card.node).unwrap_or(&card.face.tag), opacity);
        let note = card.face.note.as_ref().filter(|_| card.note_opacity > 0.0);
        for pill in card.pills.iter().filter(|pill| !pill.is_below || note.is_none()) {
            self.pill(rect, pill, opacity);
        }
        if let Some((tone, text)) = note {
            self.note(rect, *tone, text, opacity * card.note_opacity);
        }
    }

    /// The name in a size that is legible on screen, however far out the view is zoomed.
    fn name_alone(&mut self, card: &Card, opacity: f32) {
        let font = Font { size: (f32::from(Font::SMALL.size) / self.zoom).ceil() as u8, bold: false };
        let name = self.surface.shortened(&card.face.name, font, card.rect.width - PADDING, 0);
        let Point { x, y } = card.rect.center();
        self.surface.text(&name, Text::new(x, y, font, self.look.theme.text.faded(opacity), Align::Middle));
    }

    fn labels(&mut self, rect: Rect, face: &Face, tag: &str, opacity: f32) {
        let theme = self.look.theme;
        let (ink, muted) = (theme.text.faded(opacity), theme.muted.faded(opacity));
        let (left, right) = (rect.x + PADDING, rect.right() - PADDING);
        let middle = rect.center().y - if face.is_fusion() { 2.0 } else { 0.0 };
        let (top, bottom) = (middle - 7.5, middle + 8.0);

        let tag_width = if tag.is_empty() { 0.0 } else { self.surface.text_width(tag, Font::SMALL) + 6.0 };
        let name = self.surface.shortened(&face.name, Font::TITLE, right - left - tag_width, NAME_END);
        self.surface.text(&name, Text::new(left, top, Font::TITLE, ink, Align::Start));
        self.surface.text(tag, Text::new(right, top, Font::SMALL, muted, Align::End));

        // When both don't fit, the opcode gives way first, since the name often repeats it.
        let room = right - left - 6.0;
        let opcode_floor = self
            .surface
            .text_width(&face.opcode, Font::SMALL)
            .min(room * if face.opcode.contains(' ') { 1.0 } else { 0.3 });
        let shape = if room - opcode_floor < 30.0 {
            "".into()
        } else {
            self.surface.shortened(&face.shape, Font::SMALL, room - opcode_floor, 1)
        };
        let opcode_room = room - self.surface.text_width(&shape, Font::SMALL);
        let fits = self.surface.text_width(&face.opcode, Font::SMALL) <= opcode_room + 0.5;
        let opcode = self.surface.shortened(
            if fits { &face.opcode } else { face.short_opcode() },
            Font::SMALL,
            opcode_room + 0.5,
            0,
        );
        self.surface.text(&opcode, Text::new(left, bottom, Font::SMALL, ink.faded(0.85), Align::Start));
        self.surface.text(&shape, Text::new(right, bottom, Font::SMALL, muted, Align::End));

        // What a fusion holds, as a bar split by family.
        let total = face.members.iter().sum::<u32>() as f32;
        let mut x = left;
        for (family, &members) in
            Family::ALL.into_iter().zip(&face.members).filter(|(_, members)| **members > 0)
        {
            let width = (right - left + 1.0) * members as f32 / total;
            let part = Rect { x, y: rect.bottom() - 9.0, width: (width - 1.0).max(1.0), height: 3.0 };
            self.surface.rect(part, 0.0, Some(theme.family(family).faded(opacity)), None);
            x += width;
        }
    }

    fn pill(&mut self, card: Rect, pill: &Pill, opacity: f32) {
        const ARROW: f32 = 8.0;
        let theme = self.look.theme;
        let arrow = if pill.is_chip || pill.node.is_none() { 0.0 } else { ARROW };
        let text = self.surface.shortened(
            &pill.text,
            Font::SMALL,
            PILL_WIDTH - 9.0 - arrow,
            if pill.is_chip { 0 } else { NAME_END - 1 },
        );
        let rect = pill.rect(card, self.surface.text_width(&text, Font::SMALL) + 9.0 + arrow);
        let is_emphasised = pill.node.is_some_and(|node| self.emphasis.has(node));
        let (ink, border) = if is_emphasised {
            (theme.accent, theme.accent)
        } else {
            (theme.muted, theme.edge.mixed(theme.surface, 0.35))
        };
        let radius = if pill.is_chip { 3.0 } else { PILL_HEIGHT / 2.0 };
        self.surface.rect(
            rect,
            radius,
            Some(theme.surface.faded(opacity)),
            Some(Stroke::solid(border.faded(opacity), 1.0)),
        );
        let (x, y) = (rect.x + 5.0, rect.center().y);
        if arrow > 0.0 {
            // It points to where the other end is.
            let way = if pill.is_below { 2.5 } else { -2.5 };
            let corners =
                [Point { x, y: y - way }, Point { x: x + 6.0, y: y - way }, Point { x: x + 3.0, y: y + way }];
            self.surface.polygon(&corners, ink.faded(opacity * 0.8));
        }
        self.surface
            .text(&text, Text::new(x + arrow - 0.5, y, Font::SMALL, ink.faded(opacity), Align::Start));
    }

    fn note(&mut self, card: Rect, tone: Tone, text: &str, opacity: f32) {
        let theme = self.look.theme;
        let ink: Colour = match tone {
            Tone::Gain => theme.gain,
            Tone::Loss => theme.loss,
            Tone::Refusal => theme.muted,
        };
        let text = self.surface.shortened(text, Font::SMALL, card.width, 0);
        let at = Point { x: card.center().x, y: card.bottom() + PILL_HEIGHT / 2.0 - 5.0 };
        let rect = Rect::centred(at, self.surface.text_width(&text, Font::SMALL) + 14.0, PILL_HEIGHT);
        let stroke = Stroke::solid(ink.mixed(theme.surface, 0.45).faded(opacity), 1.0);
        self.surface.rect(
            rect,
            PILL_HEIGHT / 2.0,
            Some(theme.surface.mixed(ink, 0.07).faded(opacity)),
            Some(stroke),
        );
        self.surface.text(&text, Text::new(at.x, at.y, Font::SMALL, ink.faded(opacity), Align::Middle));
    }
}
