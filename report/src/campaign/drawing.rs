//! Lays out an iteration space as SVG: one grid of points for each nest, and an arrow for each reversed dependence.

use askama::Template;
use loopcheck_api::campaign::{GridPosition, IterationGrid, IterationSpace};
use loopcheck_api::oracle::explain::Effect;

use crate::words::{counted, joined};

/// In pixels. `LETTER` is the width of a letter in the style sheet's font.
const RADIUS: f64 = 11.0;
const PITCH: f64 = 46.0;
const LETTER: f64 = 7.4;
const LINE: f64 = 22.0;

struct Label {
    x: f64,
    y: f64,
    /// The value of `text-anchor`.
    anchor: &'static str,
    text: String,
}

struct Dot {
    x: f64,
    y: f64,
    class: &'static str,
    /// What is written in it, so that colour is not the only mark.
    sign: String,
}

#[derive(Template, Default)]
#[template(path = "iterations.html")]
pub(super) struct Drawing {
    width: f64,
    height: f64,
    labels: Vec<Label>,
    dots: Vec<Dot>,
    /// The data of SVG paths.
    arrows: Vec<String>,
    caption: String,
}

/// Where the first point of a grid is, and how far apart its columns are.
#[derive(Clone, Copy)]
struct Origin {
    x: f64,
    y: f64,
    pitch: f64,
}

impl Origin {
    fn at(self, row: usize, column: usize) -> (f64, f64) {
        (self.x + self.pitch * column as f64, self.y + PITCH * row as f64)
    }
}

fn width_of(text: &str) -> f64 {
    (LETTER * text.chars().count() as f64).ceil()
}

/// Whether the straight line between two points would touch a third.
fn is_blocked((x0, y0): (f64, f64), (x1, y1): (f64, f64), dots: &[Dot]) -> bool {
    let (dx, dy) = (x1 - x0, y1 - y0);
    dots.iter().any(|Dot { x, y, .. }| {
        let along = ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy);
        0.0 < along && along < 1.0 && (x0 + along * dx - x).hypot(y0 + along * dy - y) < RADIUS + 2.0
    })
}

/// A line with a head, from the rim of one point to the rim of another. It bends if there are points in its way.
fn arrow((x0, y0): (f64, f64), (x1, y1): (f64, f64), dots: &[Dot]) -> String {
    let direction = (y1 - y0).atan2(x1 - x0);
    let step = |(x, y): (f64, f64), angle: f64, distance: f64| (x + distance * angle.cos(), y + distance * angle.sin());
    let bend = if is_blocked((x0, y0), (x1, y1), dots) { 3.0 * RADIUS } else { 0.0 };
    let control = step((x0.midpoint(x1), y0.midpoint(y1)), direction + std::f64::consts::FRAC_PI_2, bend);
    let [leaving, arriving] = [(x0, y0), (x1, y1)].map(|(x, y)| (control.1 - y).atan2(control.0 - x));
    let (start, end) = (step((x0, y0), leaving, RADIUS + 1.0), step((x1, y1), arriving, RADIUS + 2.0));
    let [left, right] = [-0.5, 0.5].map(|turn| step(end, arriving + turn, 7.0));
    let [start, control, end, left, right] = [start, control, end, left, right].map(|(x, y)| format!("{x:.0} {y:.0}"));
    format!("M{start}Q{control} {end}M{left}L{end}L{right}")
}

fn caption(space: &IterationSpace, effect: Effect) -> String {
    let (wrong, total) = (space.wrong, counted(space.total, "iteration"));
    let points = || space.nests.iter().flat_map(|grid| &grid.points);
    let mut text = match effect {
        Effect::LostIteration => {
            format!("These are the source's loops. The target loses {wrong} of their {total}, marked ×.")
        }
        Effect::AddedIteration => format!("These are the target's loops. It adds {wrong} of their {total}, marked +."),
        _ => "The source runs the start of each arrow before its end, and the target does not. The thick arrow is the \
              one explained above, and each red iteration is an end of such a pair."
            .into(),
    };
    if points().any(|point| point.order_in_target.is_some()) {
        text += " The numbers give the target's order.";
    }
    if points().count() < space.total {
        text += &format!(" Only {} of {total} are drawn.", points().count());
    }
    text
}

impl Drawing {
    fn label(&mut self, (x, y): (f64, f64), anchor: &'static str, text: String) {
        self.labels.push(Label { x, y, anchor, text });
    }

    /// Draws `grid` below all that has been drawn.
    fn add_grid(&mut self, grid: &IterationGrid, effect: Effect) -> Origin {
        let row_label = |values: &Vec<i64>| {
            joined(grid.counters.iter().zip(values).map(|(name, value)| format!("{name} = {value}")), ", ")
        };
        let rows: Vec<_> = grid.rows.iter().map(row_label).collect();
        let columns: Vec<_> = grid.columns.iter().map(i64::to_string).collect();
        let corner = grid.counters.last().map(|name| format!("{name} =")).unwrap_or_default();
        let margin = rows.iter().chain([&corner]).map(|text| width_of(text)).fold(0.0, f64::max);
        let pitch = columns.iter().map(|text| width_of(text) + RADIUS).fold(PITCH, f64::max);
        let (title_y, head_y) = (self.height + LINE / 2.0, self.height + 1.5 * LINE);
        let origin = Origin { x: margin + pitch / 2.0 + RADIUS, y: head_y + LINE + 6.0, pitch };
        let title = if grid.counters.is_empty() { grid.title.clone() } else { format!("around {}", grid.title) };
        let (right, bottom) = origin.at(rows.len(), columns.len());
        (self.width, self.height) = (self.width.max(right).max(width_of(&title)), bottom - RADIUS);
        self.label((0.0, title_y), "start", title);
        self.label((margin, head_y), "end", corner);
        for (column, text) in columns.into_iter().enumerate().filter(|_| !grid.counters.is_empty()) {
            self.label((origin.at(0, column).0, head_y), "middle", text);
        }
        for (row, text) in rows.into_iter().enumerate() {
            self.label((margin, origin.at(row, 0).1), "end", text);
        }
        for point in &grid.points {
            let order = point.order_in_target.map(|order| order.to_string()).unwrap_or_default();
            let (class, sign) = match effect {
                _ if !point.is_wrong => ("kept", order),
                Effect::LostIteration => ("lost", "×".into()),
                Effect::AddedIteration => ("added", "+".into()),
                _ => ("reversed", order),
            };
            let (x, y) = origin.at(point.row, point.column);
            self.dots.push(Dot { x, y, class, sign });
        }
        origin
    }

    pub fn new(space: &IterationSpace, effect: Effect) -> Self {
        let mut drawing = Self { caption: caption(space, effect), ..Self::default() };
        let origins: Vec<_> = space.nests.iter().map(|grid| drawing.add_grid(grid, effect)).collect();
        let at = |end: &GridPosition| Some(origins.get(end.nest)?.at(end.row, end.column));
        drawing.arrows =
            space.reversed.iter().filter_map(|[from, to]| Some(arrow(at(from)?, at(to)?, &drawing.dots))).collect();
        drawing
    }
}
