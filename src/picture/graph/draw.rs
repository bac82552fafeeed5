//! Draws a frame's wires and cards.

use super::frame::{Detail, Frame, Hit, PILL_HEIGHT, PILL_WIDTH, Pill, Placed, Wire};
use super::path;
use crate::layout::{Point, Rect};
use crate::picture::{Align, Colour, Font, Stroke, Surface, Text, Theme};
use crate::view::graph::{Card, Display, EdgeKind, Key, OPEN, Tone};

const RADIUS: f32 = 7.0;
const PADDING: f32 = 9.0;
/// The end of a name that survives shortening: its number.
const NAME_END: usize = 5;
/// Further out, a note would cover the next card.
const LEAST_NOTE_ZOOM: f32 = 0.6;
/// Further out, the chips of two ranks would touch.
const LEAST_PILL_ZOOM: f32 = 0.75;
const DIMMED: f32 = 0.25;

/// What the user has picked or is pointing at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emphasis {
    pub selected: Option<Key>,
    pub hovered: Option<Key>,
    edges: [Option<(Key, Key)>; 2],
}

impl Emphasis {
    pub fn new(display: &Display, hover: Option<Hit>) -> Self {
        let (hovered, hovered_edge) = match hover {
            Some(Hit::Card(key) | Hit::Opener(key) | Hit::Pill(key)) => (Some(key), None),
            Some(Hit::Wire(from, to)) => (None, Some((from, to))),
            None => (None, None),
        };
        Self { selected: display.selected, hovered, edges: [display.selected_edge, hovered_edge] }
    }

    fn has(&self, key: Key) -> bool {
        [self.selected, self.hovered].into_iter().flatten().any(|it| key.shows(it))
    }
}

pub struct Painter<'a> {
    surface: &'a mut dyn Surface,
    theme: &'a Theme,
    emphasis: Emphasis,
    zoom: f32,
    visible: Rect,
    /// The fonts grow as the view zooms out, so that no text is smaller on screen than at life size.
    small: Font,
    title: Font,
}

impl<'a> Painter<'a> {
    pub fn new(
        surface: &'a mut dyn Surface,
        theme: &'a Theme,
        emphasis: Emphasis,
        zoom: f32,
        visible: Rect,
    ) -> Self {
        let small = Font { size: (f32::from(Font::SMALL.size) / zoom.min(1.0)).round() as u8, ..Font::SMALL };
        let title = Font { size: small.size.max(Font::TITLE.size), ..Font::TITLE };
        Self { surface, theme, emphasis, zoom, visible, small, title }
    }

    /// Draws a chip at the top of a screen of this width.
    pub fn remark(&mut self, text: &str, width: f32) {
        let (theme, at) = (self.theme, Point { x: (width / 2.0).round(), y: 13.0 });
        self.surface.transform(1.0, Point::default());
        let rect = Rect::centred(at, self.surface.text_width(text, Font::SMALL) + 18.0, 19.0);
        self.surface.rect(
            rect,
            9.5,
            Some(theme.surface.mixed(theme.active, 0.15)),
            Some(Stroke::solid(theme.active, 1.0)),
        );
        self.surface.text(text, Text::new(at.x, at.y, Font::SMALL, theme.text, Align::Middle));
    }

    /// `full_stubs` are edges that are otherwise shown as stubs.
    pub fn frame(&mut self, frame: &Frame, full_stubs: &[Vec<Point>]) {
        let emphasis = self.emphasis;
        let is_emphasised = |wire: &&Wire| {
            emphasis.has(wire.ends.0)
                || emphasis.has(wire.ends.1)
                || emphasis.edges.contains(&Some(wire.ends))
        };
        let visible = self.visible;
        let wires = frame
            .wires
            .iter()
            .filter(|wire| wire.opacity > 0.0 && Rect::around(&wire.points).inflate(8.0).intersects(visible));
        let (emphasised, others): (Vec<_>, Vec<_>) = wires.partition(is_emphasised);
        for wire in others {
            self.wire(wire, false, frame.detail);
        }
        self.dashed(full_stubs, self.theme.accent.faded(0.7));
        for wire in emphasised {
            self.wire(wire, true, frame.detail);
        }
        for card in &frame.cards {
            if card.opacity > 0.0 && card.rect.inflate(PILL_HEIGHT).intersects(visible) {
                self.card(card, frame.detail);
            }
        }
    }

    pub fn dashed(&mut self, paths: &[Vec<Point>], colour: Colour) {
        for points in paths {
            self.surface.curve(points, Stroke { colour, width: self.hairline(), dashed: true });
        }
    }

    /// One pixel on screen, unless zoomed in. Wider curves are several times slower to draw.
    fn hairline(&self) -> f32 {
        (1.0 / self.zoom).max(1.0)
    }

    fn wire(&mut self, wire: &Wire, is_emphasised: bool, detail: Detail) {
        let theme = self.theme;
        let resting = if wire.kind == EdgeKind::State { theme.hues[4] } else { theme.edge };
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
        let Some(&tip) = wire.points.last() else { return };
        if detail == Detail::Boxes {
            return;
        }
        let corner = |side: f32| Point { x: tip.x + 3.5 * side, y: tip.y - 6.5 };
        self.surface.polygon(&[tip, corner(-1.0), corner(1.0)], colour);
        if let Some(label) = wire.label
            && detail == Detail::Full
            && wire.is_curved
        {
            // Edges meet at both their ends, so the room for a label is halfway to the next rank.
            let at = path::along(&wire.points[..wire.points.len().min(2)], 0.5);
            let background = Rect::centred(at, self.surface.text_width(label, self.small) + 6.0, 13.0);
            self.surface.rect(background, 3.0, Some(theme.canvas.faded(wire.opacity)), None);
            self.surface.text(
                label,
                Text::new(at.x, at.y, self.small, theme.muted.faded(wire.opacity), Align::Middle),
            );
        }
    }

    fn card(&mut self, card: &Placed, detail: Detail) {
        let (theme, rect) = (self.theme, card.rect);
        let (hue, is_dimmed) = (theme.hue(card.tint.hue), card.tint.is_dimmed);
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
        if self.emphasis.has(card.key) {
            let strength =
                if self.emphasis.selected.is_some_and(|it| card.key.shows(it)) { 1.0 } else { 0.45 };
            let ring = Stroke::solid(theme.accent.faded(strength * card.opacity), 2.0 * line);
            self.surface.rect(rect.inflate(3.5 * line), RADIUS + 3.0, None, Some(ring));
        }
        if detail == Detail::Boxes {
            let fill = if card.tint.is_strong { hue } else { hue.mixed(theme.canvas, 0.5) };
            return self.surface.rect(rect, 0.0, Some(fill.faded(opacity)), None);
        }
        let (tint, border, width) =
            if card.tint.is_strong { (0.2, hue, 1.6) } else { (0.08, hue.mixed(theme.surface, 0.3), 1.0) };
        let stroke =
            Stroke { colour: border.faded(opacity), width: width * line, dashed: card.card.is_inferred };
        self.surface.rect(
            rect.inflate(-0.5),
            RADIUS,
            Some(theme.surface.mixed(hue, tint).faded(opacity)),
            Some(stroke),
        );
        if detail == Detail::Names {
            self.name_alone(card, opacity);
        } else {
            self.labels(rect, &card.card, opacity);
        }
        for pill in card.shown_pills() {
            self.pill(rect, pill, opacity, detail);
        }
        if let Some((tone, text)) = &card.card.note
            && card.note_opacity > 0.0
            && self.zoom >= LEAST_NOTE_ZOOM
        {
            self.note(rect, *tone, text, opacity * card.note_opacity);
        }
    }

    fn name_alone(&mut self, placed: &Placed, opacity: f32) {
        let name =
            self.surface.shortened(&placed.card.name, self.small, placed.rect.width - PADDING, NAME_END);
        let Point { x, y } = placed.rect.center();
        self.surface.text(&name, Text::new(x, y, self.small, self.theme.text.faded(opacity), Align::Middle));
    }

    fn labels(&mut self, rect: Rect, card: &Card, opacity: f32) {
        let tag = card.tag.as_str();
        let theme = self.theme;
        let (colour, muted) = (theme.text.faded(opacity), theme.muted.faded(opacity));
        let (left, right) = (rect.x + PADDING, rect.right() - PADDING);
        let middle = rect.center().y - if card.bar.is_empty() { 0.0 } else { 2.0 };
        let (top, bottom) = (middle - 7.5, middle + 8.0);

        let tag_width = if tag.is_empty() { 0.0 } else { self.surface.text_width(tag, self.small) + 6.0 };
        let name = self.surface.shortened(&card.name, self.title, right - left - tag_width, NAME_END);
        self.surface.text(&name, Text::new(left, top, self.title, colour, Align::Start));
        self.surface.text(
            tag,
            Text::new(
                right,
                top,
                self.small,
                if tag == OPEN { theme.accent.faded(opacity) } else { muted },
                Align::End,
            ),
        );

        // When both don't fit, the opcode gives way first, since the name often repeats it.
        let room = right - left - 6.0;
        let opcode_floor = self
            .surface
            .text_width(&card.opcode, self.small)
            .min(room * if card.opcode.contains(' ') { 1.0 } else { 0.3 });
        let shape = if room - opcode_floor < 30.0 {
            "".into()
        } else {
            self.surface.shortened(&card.shape, self.small, room - opcode_floor, 1)
        };
        let opcode_room = room - self.surface.text_width(&shape, self.small);
        let fits = self.surface.text_width(&card.opcode, self.small) <= opcode_room + 0.5;
        let opcode = self.surface.shortened(
            if fits { &card.opcode } else { card.short_opcode() },
            self.small,
            opcode_room + 0.5,
            0,
        );
        self.surface.text(&opcode, Text::new(left, bottom, self.small, colour.faded(0.85), Align::Start));
        self.surface.text(&shape, Text::new(right, bottom, self.small, muted, Align::End));

        theme.draw_bar(
            self.surface,
            &card.bar,
            Rect { x: left, y: rect.bottom() - 9.0, width: right - left, height: 3.0 },
            opacity,
        );
    }

    fn pill(&mut self, card: Rect, pill: &Pill, opacity: f32, detail: Detail) {
        const ARROW: f32 = 8.0;
        let theme = self.theme;
        if self.zoom < LEAST_PILL_ZOOM {
            // There is no room for a name, so a stump stands for the edge.
            let (x, edge, way) = if pill.is_below {
                (card.right() - 24.0, card.bottom(), 1.0)
            } else {
                (card.x + 24.0, card.y, -1.0)
            };
            let (end, colour) = (Point { x, y: edge + 12.0 * way }, theme.muted.faded(opacity));
            self.surface.polyline(&[Point { x, y: edge }, end], Stroke::solid(colour, self.hairline()));
            return self.surface.circle(
                end,
                2.2 * self.hairline(),
                Some(theme.surface.faded(opacity)),
                Some(Stroke::solid(colour, self.hairline())),
            );
        }
        let arrow = if pill.is_chip || pill.key.is_none() { 0.0 } else { ARROW };
        let text = self.surface.shortened(
            &pill.text,
            self.small,
            if detail == Detail::Full { PILL_WIDTH } else { card.width - 30.0 } - 9.0 - arrow,
            if pill.is_chip { 0 } else { NAME_END - 1 },
        );
        let mut rect = pill.rect(card, self.surface.text_width(&text, self.small) + 9.0 + arrow);
        // It grows with the font, away from its card.
        let growth = (f32::from(self.small.size) + 2.0 - rect.height).max(0.0);
        (rect.y, rect.height) = (rect.y - if pill.is_below { 0.0 } else { growth }, rect.height + growth);
        let is_emphasised = pill.key.is_some_and(|key| self.emphasis.has(key));
        let (colour, border) = if is_emphasised {
            (theme.accent, theme.accent)
        } else {
            (theme.muted, theme.edge.mixed(theme.surface, 0.35))
        };
        let radius = if pill.is_chip { 3.0 } else { rect.height / 2.0 };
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
            self.surface.polygon(&corners, colour.faded(opacity * 0.8));
        }
        self.surface
            .text(&text, Text::new(x + arrow - 0.5, y, self.small, colour.faded(opacity), Align::Start));
    }

    fn note(&mut self, card: Rect, tone: Tone, text: &str, opacity: f32) {
        let theme = self.theme;
        let colour = match tone {
            Tone::Gain => theme.gain,
            Tone::Loss => theme.loss,
            Tone::Refusal => theme.muted,
        };
        let text = self.surface.shortened(text, self.small, card.width, 0);
        let height = f32::from(self.small.size) + 5.0;
        let at = Point { x: card.center().x, y: card.bottom() + height / 2.0 - 5.0 };
        let rect = Rect::centred(at, self.surface.text_width(&text, self.small) + 14.0, height);
        let stroke = Stroke::solid(colour.mixed(theme.surface, 0.45).faded(opacity), 1.0);
        self.surface.rect(
            rect,
            height / 2.0,
            Some(theme.surface.mixed(colour, 0.07).faded(opacity)),
            Some(stroke),
        );
        self.surface.text(&text, Text::new(at.x, at.y, self.small, colour.faded(opacity), Align::Middle));
    }
}
