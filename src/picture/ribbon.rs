//! Draws a [`Ribbon`], with what is on screen and the current round marked on it.

use super::{Align, Font, Surface, Text, Theme};
use crate::layout::{Point, Rect};
use crate::view::ribbon::Ribbon;

/// The room at each end, and the bar's top and height.
pub const MARGIN: f32 = 12.0;
const BAR: (f32, f32) = (7.0, 18.0);

/// `in_view` and `current` are stretches of the ribbon.
pub fn draw(
    surface: &mut dyn Surface,
    theme: &Theme,
    ribbon: &Ribbon,
    width: f32,
    in_view: &[(f32, f32)],
    current: Option<(f32, f32)>,
) {
    let x = |place: f32| MARGIN + place * (width - 2.0 * MARGIN);
    let stretch = |start, end, least: f32| {
        Rect::centred(
            Point { x: x((start + end) / 2.0), y: BAR.0 + BAR.1 / 2.0 },
            (x(end) - x(start)).max(least),
            BAR.1,
        )
    };
    for &(_, start, end) in &ribbon.parts {
        let rect = stretch(start, end, 1.0);
        let rect = Rect { width: (rect.width - 2.0).max(1.0), ..rect };
        surface.rect(rect, 3.0, Some(theme.surface.mixed(theme.edge, 0.22)), None);
    }
    for &tick in &ribbon.ticks {
        surface.rect(
            Rect { x: x(tick).round(), y: BAR.0 + BAR.1 - 3.0, width: 1.0, height: 3.0 },
            0.0,
            Some(theme.edge),
            None,
        );
    }
    for &(start, end) in in_view {
        let rect = stretch(start, end, 4.0);
        surface.rect(rect, 0.0, Some(theme.surface.mixed(theme.accent, 0.3)), None);
        surface.rect(Rect { y: rect.bottom(), height: 2.0, ..rect }, 0.0, Some(theme.accent), None);
    }
    for (name, start, end) in &ribbon.parts {
        let rect = stretch(*start, *end, 0.0);
        if rect.width >= 44.0 {
            let (name, at) = (surface.shortened(name, Font::SMALL, rect.width - 8.0, 0), rect.center());
            surface.text(&name, Text::new(at.x, at.y - 1.0, Font::SMALL, theme.text, Align::Middle));
        }
    }
    if let Some((start, end)) = current {
        let tip = Point { x: x((start + end) / 2.0), y: BAR.0 + 3.0 };
        surface
            .polygon(&[tip, tip - Point { x: 5.0, y: 8.0 }, tip + Point { x: 5.0, y: -8.0 }], theme.active);
    }
}
