//! Draws one level of the model: a card for each part, and arrows for what flows between them.

mod arrange;

use std::rc::Rc;

use self::arrange::Spot;
use super::{Align, Font, Stroke, Surface, Text, Theme};
use crate::layout::{Point, Rect};
use crate::units::{count, plural};
use crate::view::model::{Arrow, LevelMarks, ModelLevel, PartCard};

const RADIUS: f32 = 8.0;
const PADDING: f32 = 10.0;
const NAME: Font = Font { size: 13, bold: true };
/// A level of up to this many cards shows every arrow that carries much. A larger one leaves out those that others imply.
const FEW_CARDS: usize = 7;

/// A level on a screen of one size.
pub struct ModelPicture {
    pub level: Rc<ModelLevel>,
    pub size: (f32, f32),
    spots: Vec<Spot>,
    /// For each arrow, its curve, and whether it is drawn when neither of its cards is picked.
    paths: Vec<(Vec<Point>, bool)>,
}

impl ModelPicture {
    pub fn new(level: Rc<ModelLevel>, size: (f32, f32)) -> Self {
        let (count, arrows) = (level.cards.len(), &level.arrows);
        let spots = arrange::arrange(count, arrows, size.0, size.1);
        // A level has at most 40 cards, so the cards that each leads to fit a word.
        let mut reach = vec![0_u64; count];
        for from in (0..count).rev() {
            reach[from] = arrows
                .iter()
                .filter(|it| it.from == from)
                .fold(0, |all, it| all | reach[it.to] | 1 << (it.to % 64));
        }
        let most = arrows.iter().map(|arrow| arrow.bytes).max().unwrap_or(0);
        let path = |arrow: &Arrow| {
            let is_implied =
                arrows.iter().any(|it| it.from == arrow.from && reach[it.to] & 1 << (arrow.to % 64) != 0);
            let (from, to) = (spots[arrow.from], spots[arrow.to]);
            let is_clear = from.band + 1 >= to.band && (count <= 2 * FEW_CARDS || to.row == from.row + 1);
            (
                arrange::path(from, to, size.0),
                is_clear && (!is_implied || count <= FEW_CARDS && arrow.bytes > most / 50),
            )
        };
        Self { paths: arrows.iter().map(path).collect(), spots, size, level }
    }

    pub fn place(&self, card: usize) -> Rect {
        self.spots[card].rect
    }

    pub fn hit(&self, point: Point) -> Option<usize> {
        self.spots.iter().position(|spot| spot.rect.contains(point))
    }

    pub fn draw(&self, surface: &mut dyn Surface, theme: &Theme, marks: &LevelMarks, hovered: Option<usize>) {
        let picked = hovered.or(marks.selected);
        let most = self.level.arrows.iter().map(|arrow| arrow.bytes).max().unwrap_or(0).max(1) as f32;
        let (mut labels, mut heads) = (Vec::new(), Vec::new());
        for (arrow, (path, is_shown)) in self.level.arrows.iter().zip(&self.paths) {
            let is_picked = picked == Some(arrow.from) || picked == Some(arrow.to);
            if !is_picked && !is_shown {
                continue;
            }
            let colour = if is_picked { theme.accent } else { theme.edge };
            let width = 1.0 + 2.5 * (arrow.bytes as f32 / most).sqrt();
            heads.push((draw_shaft(surface, path, Stroke::solid(colour, width)), colour));
            labels.push((is_picked, arrow, path));
        }
        for (index, (card, spot)) in self.level.cards.iter().zip(&self.spots).enumerate() {
            let ring = |colour| Some(Stroke::solid(colour, 2.0));
            if marks.lit == Some(index) {
                surface.rect(
                    spot.rect.inflate(4.0),
                    RADIUS + 4.0,
                    Some(theme.active.faded(0.25)),
                    ring(theme.active),
                );
            } else if marks.selected == Some(index) {
                surface.rect(spot.rect.inflate(3.5), RADIUS + 3.0, None, ring(theme.accent));
            }
            draw_card(surface, theme, card, spot.rect, marks.kernels[index], hovered == Some(index));
        }
        for (corners, colour) in heads {
            surface.polygon(&corners, colour);
        }
        let mut taken: Vec<_> = self.spots.iter().map(|spot| spot.rect).collect();
        for (is_picked, arrow, path) in
            crate::lists::ranked(labels, |it| it.1.bytes as f64 * if it.0 { 1e20 } else { 1.0 })
        {
            let width = surface.text_width(&arrow.label, Font::SMALL) + 6.0;
            // Beside a short arrow, or else on a long one.
            let beside = path[path.len() / 2] + Point { x: width / 2.0 + 5.0, y: 0.0 };
            let is_short = path[0].distance(path[path.len() - 1]) < 70.0;
            let places = is_short.then_some(beside).into_iter().chain([12, 9, 15, 6, 18].map(|at| path[at]));
            let screen = Rect { x: 0.0, y: 0.0, width: self.size.0, height: self.size.1 };
            let is_free =
                |rect: &Rect| screen.holds(*rect) && taken.iter().all(|other| !other.intersects(*rect));
            let on_screen = |at: Point| Point {
                x: at.x.min(screen.width - width / 2.0 - 1.0).max(width / 2.0 + 1.0),
                ..at
            };
            if let Some(rect) = places.map(|at| Rect::centred(on_screen(at), width, 13.0)).find(is_free)
                && !arrow.label.is_empty()
            {
                let (at, colour) = (rect.center(), if is_picked { theme.accent } else { theme.muted });
                surface.rect(rect, 3.0, Some(theme.canvas), None);
                surface.text(&arrow.label, Text::new(at.x, at.y, Font::SMALL, colour, Align::Middle));
                taken.push(rect);
            }
        }
    }
}

/// Gives the corners of the head, which goes on top of the cards.
fn draw_shaft(surface: &mut dyn Surface, path: &[Point], stroke: Stroke) -> [Point; 3] {
    let (tip, length) = (path[path.len() - 1], 5.0 + 1.2 * stroke.width);
    let shaft = path.iter().rposition(|point| point.distance(tip) >= length).unwrap_or(0);
    let base = tip.towards(path[shaft], length / path[shaft].distance(tip).max(1.0));
    let side = Point { x: (tip.y - base.y) * 0.55, y: (base.x - tip.x) * 0.55 };
    surface.polyline(&[&path[..=shaft], &[base]].concat(), stroke);
    [tip, base + side, base - side]
}

/// A card has as many of its lines as it has room for. The dearer a part, the stronger its colour.
fn draw_card(
    surface: &mut dyn Surface,
    theme: &Theme,
    card: &PartCard,
    rect: Rect,
    kernels: usize,
    is_hovered: bool,
) {
    let hue = card.hue.map(|hue| theme.hue(hue));
    let border = if is_hovered { theme.accent } else { hue.unwrap_or(theme.edge) };
    let stroke =
        Stroke { colour: border, width: if hue.is_some() { 1.6 } else { 1.0 }, dashed: card.is_inferred };
    for depth in if card.is_stack { &[6.0, 3.0][..] } else { &[] } {
        let behind = Rect { x: rect.x + depth, y: rect.y - depth, ..rect }.inflate(-0.5);
        surface.rect(
            behind,
            RADIUS,
            Some(theme.surface),
            Some(Stroke::solid(theme.edge.mixed(theme.canvas, 0.3), 1.0)),
        );
    }
    let fill = hue.map_or(theme.surface.mixed(theme.accent, 0.2 * card.share.0.sqrt()), |hue| {
        theme.surface.mixed(hue, 0.14)
    });
    surface.rect(rect.inflate(-0.5), RADIUS, Some(fill), Some(stroke));

    let padding = if rect.width < 150.0 { 6.0 } else { PADDING };
    let (left, right, has_bar) = (rect.x + padding, rect.right() - padding, rect.height >= 46.0);
    let has_summary = rect.height >= 66.0 && !card.summary.is_empty();
    let lines = if has_summary { 3.0 } else { (rect.height / 15.0).floor().clamp(1.0, 2.0) };
    let pitch = if rect.height >= 54.0 { 17.0 } else { 14.0 };
    let top = rect.center().y - if has_bar { 3.5 } else { 0.0 } - (lines - 1.0) * pitch / 2.0;
    let width = |surface: &dyn Surface, text: &str| surface.text_width(text, Font::SMALL);

    let font = if surface.text_width(&card.name, NAME) <= right - left { NAME } else { Font::TITLE };
    let tag_room = width(surface, &card.tag) + 6.0;
    let has_tag_on_top =
        !card.tag.is_empty() && surface.text_width(&card.name, font).min(90.0) + tag_room <= right - left;
    let name = surface.shortened(
        &card.name,
        font,
        right - left - if has_tag_on_top { tag_room } else { 0.0 },
        if card.name.ends_with(|it: char| it.is_ascii_digit()) { 4 } else { 0 },
    );
    surface.text(&name, Text::new(left, top, font, theme.text, Align::Start));
    if has_tag_on_top {
        surface.text(&card.tag, Text::new(right, top, Font::SMALL, theme.text, Align::End));
    }
    if has_summary {
        let summary = surface.shortened(&card.summary, Font::SMALL, right - left, 0);
        surface.text(&summary, Text::new(left, top + pitch, Font::SMALL, theme.muted, Align::Start));
    }
    if lines > 1.0 {
        let (y, share) = (top + (lines - 1.0) * pitch, card.share.1.as_str());
        let last = if card.tag.is_empty() || has_tag_on_top { share } else { &card.tag };
        let short = if last == share { share.split(' ').next().unwrap_or(share) } else { last };
        let choices =
            [(plural(kernels, "kernel"), last), (plural(kernels, "kernel"), short), (count(kernels), short)];
        if let Some((first, last)) =
            choices.iter().find(|it| width(surface, &it.0) + width(surface, it.1) + 6.0 <= right - left)
        {
            surface.text(first, Text::new(left, y, Font::SMALL, theme.text, Align::Start));
            surface.text(last, Text::new(right, y, Font::SMALL, theme.text, Align::End));
        }
    }
    if has_bar {
        theme.draw_bar(
            surface,
            &card.bar,
            Rect { x: left, y: rect.bottom() - 10.0, width: right - left, height: 3.0 },
            1.0,
        );
    }
}
