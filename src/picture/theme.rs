//! The colours of both themes. The page's style sheet gets its own from here too.

use std::fmt;

use super::Surface;
use crate::layout::Rect;
use crate::view::graph::Hue;

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour(pub [u8; 4]);

const fn rgb(value: u32) -> Colour {
    Colour((value << 8 | 0xff).to_be_bytes())
}

impl Colour {
    /// With its opacity scaled.
    pub fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity).round() as u8])
    }

    /// This colour with a share of another mixed in.
    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|i| {
            (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share).round() as u8
        }))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match u32::from_be_bytes(self.0) {
            value if value & 0xff == 0xff => write!(out, "#{:06x}", value >> 8),
            value => write!(out, "#{value:08x}"),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Theme {
    pub name: &'static str,
    /// Behind the graph.
    pub canvas: Colour,
    /// Panels and cards.
    pub surface: Colour,
    pub border: Colour,
    pub text: Colour,
    pub muted: Colour,
    pub edge: Colour,
    /// The selection, links and controls.
    pub accent: Colour,
    /// What takes part in the current round.
    pub active: Colour,
    /// Worth fusing, and not. Teal against orange holds for every common kind of colour blindness.
    pub gain: Colour,
    pub loss: Colour,
    pub neutral: Colour,
    /// Hues that stay apart for colour-blind readers, after Okabe and Ito's set.
    pub hues: [Colour; 7],
}

impl Theme {
    pub const LIGHT: Self = Self {
        name: "light",
        canvas: rgb(0xf6f7f9),
        surface: rgb(0xffffff),
        border: rgb(0xdfe3e9),
        text: rgb(0x1b2230),
        muted: rgb(0x566173),
        edge: rgb(0x96a0b0),
        accent: rgb(0x2f55d4),
        active: rgb(0xe39a00),
        gain: rgb(0x06746c),
        loss: rgb(0xb4490b),
        neutral: rgb(0x8b96a7),
        hues: [
            rgb(0x2f7fd8),
            rgb(0xdd5f1c),
            rgb(0x14a085),
            rgb(0xc9a300),
            rgb(0x7b52c9),
            rgb(0xd6609f),
            rgb(0x8a6a4a),
        ],
    };

    pub const DARK: Self = Self {
        name: "dark",
        canvas: rgb(0x0f1218),
        surface: rgb(0x171b23),
        border: rgb(0x2a303c),
        text: rgb(0xe4e8ef),
        muted: rgb(0x9fa9b9),
        edge: rgb(0x596476),
        accent: rgb(0x8ba6ff),
        active: rgb(0xffc247),
        gain: rgb(0x4fd1c0),
        loss: rgb(0xff9d63),
        neutral: rgb(0x748094),
        hues: [
            rgb(0x56a4f5),
            rgb(0xf5814a),
            rgb(0x2fc3a3),
            rgb(0xe0c341),
            rgb(0xa888f0),
            rgb(0xef86bd),
            rgb(0xbb9670),
        ],
    };

    pub fn hue(&self, hue: Hue) -> Colour {
        match hue {
            Hue::Neutral => self.neutral,
            Hue::Faint => self.neutral.mixed(self.canvas, 0.45),
            Hue::Numbered(number) => self.hues[number % self.hues.len()],
        }
    }

    /// Draws counts of ops as one bar that is split by their hues.
    pub fn draw_bar(&self, surface: &mut dyn Surface, counts: &[(Hue, u32)], bar: Rect, opacity: f32) {
        let (total, mut x) = (counts.iter().map(|(_, count)| count).sum::<u32>() as f32, bar.x);
        for &(hue, count) in counts {
            let width = (bar.width + 1.0) * count as f32 / total;
            surface.rect(
                Rect { x, width: (width - 1.0).max(1.0), ..bar },
                0.0,
                Some(self.hue(hue).faded(opacity)),
                None,
            );
            x += width;
        }
    }

    /// The colours as CSS custom properties.
    pub fn css(&self) -> String {
        let colours = [
            ("canvas", self.canvas),
            ("surface", self.surface),
            ("border", self.border),
            ("text", self.text),
            ("muted", self.muted),
            ("accent", self.accent),
            ("active", self.active),
            ("gain", self.gain),
            ("loss", self.loss),
        ];
        let properties = colours.map(|(name, colour)| format!("--{name}:{colour};")).concat();
        format!("color-scheme:{};--font:{};{properties}", self.name, super::Font::FAMILY)
    }
}
