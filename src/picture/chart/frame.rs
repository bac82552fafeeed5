//! Where plotters puts a chart's axes, and with that, each value.

use plotters::coord::CoordTranslate;
use plotters::coord::cartesian::Cartesian2d;
use plotters::prelude::{ChartBuilder, ChartContext, Color, IntoDrawingArea, IntoFont, RGBAColor};

use super::axis::Axis;
use super::backend::{self, Backend};
use crate::layout::{Point, Rect};
use crate::picture::{Align, Colour, Font, Surface, Svg, Text, Theme};

const MARGIN: u32 = 12;
/// There is room for half of the last label.
const RIGHT_MARGIN: u32 = 22;
const KEY_HEIGHT: u32 = 26;
const LEFT_LABELS: u32 = 63;
const BOTTOM_LABELS: u32 = 32;

pub type Context<'a> = ChartContext<'a, Backend<'a>, Cartesian2d<Axis, Axis>>;
pub type Drawn = Result<(), plotters::drawing::DrawingAreaErrorKind<std::convert::Infallible>>;

pub fn plotters_colour(Colour([red, green, blue, alpha]): Colour) -> RGBAColor {
    RGBAColor(red, green, blue, f64::from(alpha) / 255.0)
}

/// Two axes on a chart of one size.
pub struct Axes {
    size: (u32, u32),
    coordinates: Cartesian2d<Axis, Axis>,
}

fn context(surface: &mut dyn Surface, size: (u32, u32), x: Axis, y: Axis) -> Context<'_> {
    let root = Backend { surface, size }.into_drawing_area();
    let mut builder = ChartBuilder::on(&root);
    builder.margin(MARGIN).margin_right(RIGHT_MARGIN).margin_top(KEY_HEIGHT).margin_bottom(MARGIN / 2);
    builder.y_label_area_size(LEFT_LABELS).x_label_area_size(BOTTOM_LABELS);
    builder.build_cartesian_2d(x, y).expect("a surface doesn't fail")
}

impl Axes {
    pub fn new(x: Axis, y: Axis, width: f32, height: f32) -> Self {
        let size = (width.max(160.0) as u32, height.max(100.0) as u32);
        // Setting a chart up draws nothing, so any surface will do.
        let mut scratch = Svg::new(0.0, 0.0, Theme::LIGHT.surface);
        Self { size, coordinates: context(&mut scratch, size, x, y).as_coord_spec().clone() }
    }

    pub fn size(&self) -> (f32, f32) {
        (self.size.0 as f32, self.size.1 as f32)
    }

    pub fn x(&self) -> Axis {
        *self.coordinates.x_spec()
    }

    pub fn y(&self) -> Axis {
        *self.coordinates.y_spec()
    }

    pub fn pixel(&self, at: (f64, f64)) -> Point {
        backend::point(self.coordinates.translate(&at))
    }

    fn area(&self) -> Rect {
        Rect::around(&[f64::NEG_INFINITY, f64::INFINITY].map(|end| self.pixel((end, end))))
    }

    /// The values at a pixel. At an axis's ends and beyond, they are infinite.
    pub fn value(&self, pixel: Point) -> (f64, f64) {
        let area = self.area();
        let (x, y) = ((pixel.x - area.x) / area.width, (area.bottom() - pixel.y) / area.height);
        (self.x().value_at(x.into()), self.y().value_at(y.into()))
    }

    /// Draws the grid with the axes' titles, then what `plot` draws, and then the key.
    pub fn draw(
        &self,
        surface: &mut dyn Surface,
        theme: &Theme,
        (x_title, y_title): (&str, &str),
        key: &[(&str, Colour)],
        plot: &dyn Fn(&mut Context) -> Drawn,
    ) {
        let (area, font) = (self.area(), ("sans-serif", u32::from(Font::SMALL.size)).into_font());
        let labels = font.color(&plotters_colour(theme.muted));
        let mut context = context(surface, self.size, self.x(), self.y());
        let grid = context
            .configure_mesh()
            .x_labels((area.width / 52.0) as usize)
            .y_labels((area.height / 26.0) as usize)
            .max_light_lines(0)
            .set_all_tick_mark_size(3)
            .bold_line_style(plotters_colour(theme.border.faded(0.7)))
            .axis_style(plotters_colour(theme.border).stroke_width(1))
            .label_style(labels.clone())
            .axis_desc_style(labels)
            .x_desc(x_title)
            .y_desc(y_title)
            .draw();
        grid.and_then(|()| plot(&mut context)).expect("a surface doesn't fail");
        drop(context);
        let mut x = area.x;
        for &(label, colour) in key {
            surface.text(label, Text::new(x, area.y - 12.0, Font::SMALL, colour, Align::Start));
            x += surface.text_width(label, Font::SMALL) + 12.0;
        }
    }
}
