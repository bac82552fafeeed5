//! The chart's axes, as plotters coordinates.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::units;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Log,
    /// Logarithmic on both sides of zero, and linear near it, for values that can be negative.
    Signed,
    Steps,
    /// From zero, in powers of two.
    Bytes,
    LogBytes,
}

/// An axis whose ends are on its own scale: decades for times, plain numbers for steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    scale: Scale,
    low: f64,
    high: f64,
}

/// The room beyond the last value, in decades. Infinite values sit at its far end.
const PADDING: f64 = 0.15;

impl Scale {
    fn position(self, value: f64) -> f64 {
        match self {
            Self::Log | Self::LogBytes => value.max(0.0).log10(),
            Self::Signed => value.signum() * (1.0 + value.abs()).log10(),
            Self::Steps | Self::Bytes => value,
        }
    }

    fn value(self, position: f64) -> f64 {
        match self {
            Self::Log | Self::LogBytes => 10f64.powf(position),
            Self::Signed => position.signum() * (10f64.powf(position.abs()) - 1.0),
            Self::Steps | Self::Bytes => position,
        }
    }
}

/// The value with five significant digits, which is finer than a pixel and short enough for a link.
fn shortened(value: f64) -> f64 {
    fast_float2::parse(format!("{value:.4e}")).unwrap_or(value)
}

/// The least and the most of some finite times, in µs.
#[derive(Clone, Copy, Default)]
pub struct Spread(Option<(f64, f64)>);

impl Spread {
    pub fn with(self, time: f64) -> Self {
        match self.0 {
            _ if !time.is_finite() => self,
            Some((least, most)) => Self(Some((least.min(time), most.max(time)))),
            None => Self(Some((time, time))),
        }
    }

    fn ends(self) -> (f64, f64) {
        self.0.unwrap_or((1.0, 100.0))
    }
}

impl Axis {
    /// An axis for `own` times. It has the scale and the low end of an axis for `other`, so that the line on
    /// which the two are equal is straight and starts in the corner.
    pub fn for_times(own: Spread, other: Spread) -> Self {
        let least = own.ends().0.min(other.ends().0);
        let scale = if least > 0.0 { Scale::Log } else { Scale::Signed };
        let low = scale.position(least);
        Self { scale, low: low - PADDING, high: scale.position(own.ends().1).max(low + 0.6) + PADDING }
    }

    pub fn for_steps(steps: u32) -> Self {
        Self { scale: Scale::Steps, low: 0.0, high: f64::from(steps.max(1)) * 1.02 }
    }

    pub fn for_bytes(most: u64) -> Self {
        Self { scale: Scale::Bytes, low: 0.0, high: most.max(1) as f64 * 1.08 }
    }

    /// A logarithmic axis for positive sizes.
    pub fn for_sizes(sizes: Spread) -> Self {
        Self { scale: Scale::LogBytes, ..Self::for_times(sizes, sizes) }
    }

    /// The values at its two ends.
    pub fn ends(&self) -> (f64, f64) {
        (self.scale.value(self.low), self.scale.value(self.high))
    }

    /// The value at a share of the way along the axis. Values beyond its ends are drawn at them, so those are infinite.
    pub fn value_at(&self, share: f64) -> f64 {
        match share {
            ..=0.0 => f64::NEG_INFINITY,
            1.0.. => f64::INFINITY,
            _ => shortened(self.scale.value(self.low + share * (self.high - self.low))),
        }
    }

    /// Where a value lies, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        ((self.scale.position(value) - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// Round values on the axis, with `mantissas` in each decade.
    fn round_values(&self, mantissas: &[f64]) -> Vec<f64> {
        let decades = if self.scale == Scale::Log { -12..39 } else { 1..39 };
        let positive: Vec<_> =
            decades.flat_map(|decade| mantissas.iter().map(move |it| it * 10f64.powi(decade))).collect();
        let all = positive.iter().rev().map(|value| -value).chain([0.0]).chain(positive.iter().copied());
        all.filter(|&value| (self.low..=self.high).contains(&self.scale.position(value))).collect()
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        start + (self.share(*value) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let most = hint.max_num_points();
        if most == 0 {
            return Vec::new();
        }
        if self.scale == Scale::Steps {
            let mut spacings = (0..10).flat_map(|decade| [1.0, 2.0, 5.0].map(|it| it * 10f64.powi(decade)));
            let spacing = spacings.find(|spacing| self.high / spacing < most as f64).unwrap_or(self.high);
            return (0..=(self.high / spacing) as u32).map(|index| f64::from(index) * spacing).collect();
        }
        if matches!(self.scale, Scale::Bytes | Scale::LogBytes) {
            let ((low, high), powers) = (self.ends(), (0..64).map(|power| 2f64.powi(power)));
            if self.scale == Scale::LogBytes {
                let sizes: Vec<_> = powers.filter(|size| (low..=high).contains(size)).collect();
                return sizes.iter().copied().step_by(sizes.len().div_ceil(most).max(1)).collect();
            }
            let spacing = powers.clone().find(|spacing| high / spacing < most as f64).unwrap_or(high);
            return (0..=(high / spacing) as u32).map(|index| f64::from(index) * spacing).collect();
        }
        let mut finer = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].into_iter().map(|it| self.round_values(it));
        let values = finer.find(|values| values.len() <= most).unwrap_or_else(|| self.round_values(&[1.0]));
        let (stride, zero) =
            (values.len().div_ceil(most).max(1), values.iter().position(|&it| it == 0.0).unwrap_or(0));
        values.into_iter().skip(zero % stride).step_by(stride).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends().0..self.ends().1
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        match self.scale {
            Scale::Steps => units::count(*value as usize),
            Scale::Bytes | Scale::LogBytes => units::bytes(*value as u64),
            _ if *value == 0.0 => "0".to_owned(),
            _ => units::micros(*value),
        }
    }
}
