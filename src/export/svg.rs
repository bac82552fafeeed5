//! The graph and the chart as SVG.
