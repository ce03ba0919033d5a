//! Draws each engine's step times by quantile, with the tail stretched out.

use std::path::Path;

use anyhow::Result;
use needle_benches::times::Times;
use plotters::prelude::*;

const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(90, 90, 90)];

pub fn draw<'a>(path: &Path, engines: impl Iterator<Item = (&'a str, &'a Times)>) -> Result<()> {
    let area = SVGBackend::new(path, (720, 400)).into_drawing_area();
    area.fill(&WHITE)?;
    // Along the x axis, one step in `x` is slower.
    let mut chart = ChartBuilder::on(&area)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(60)
        .build_cartesian_2d((1.0..1e4).log_scale(), (0.1..1e4).log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 15))
        .x_desc("percentile of steps")
        .y_desc("µs")
        .x_labels(5)
        .y_labels(6)
        .x_label_formatter(&|x| format!("{}", (100.0 - 100.0 / x) as f32))
        .y_label_formatter(&|y| format!("{}", *y as f32))
        .draw()?;
    for ((name, times), colour) in engines.zip(COLOURS.into_iter().cycle()) {
        let xs = (1..=80).map(|step| 10_f64.powf(f64::from(step) / 20.0));
        let style = colour.stroke_width(2);
        chart
            .draw_series(LineSeries::new(xs.map(|x| (x, times.quantile(1.0 - 1.0 / x))), style))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 15)).draw()?;
    Ok(area.present()?)
}
