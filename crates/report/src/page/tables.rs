//! Tables of scores, and the confusion matrix.

use super::layout::{MOST_CLASSES, Section};
use crate::text::shorten;
use maud::html;

/// A row of [`Section::scores`].
#[derive(Clone, Debug)]
pub struct ScoreRow<'a> {
    /// The first cell: a class, a fold or a condition.
    pub name: &'a str,
    /// The cells between the first and the last.
    pub cells: Vec<String>,
    /// The last cell, from 0 to 1, which is also drawn as a bar.
    pub score: f64,
}

impl Section {
    /// Adds a table with a heading for each column.
    pub fn scores<'a>(self, headings: &[&str], rows: impl IntoIterator<Item = ScoreRow<'a>>) -> Self {
        self.with(html! {
            table.list {
                tr { @for heading in headings { th { (heading) } } }
                @for ScoreRow { name, cells, score } in rows {
                    tr {
                        td { (name) }
                        @for cell in cells { td { (cell) } }
                        td {
                            span.bar { i style=(format!("width:{:.1}%", 100.0 * score)) {} }
                            (format!("{score:.3}"))
                        }
                    }
                }
            }
        })
    }

    /// The confusion matrix of up to 100 classes. `counts` has a row for each true label.
    pub fn confusion(classes: &[String], counts: &[Vec<usize>]) -> Self {
        if classes.len() > MOST_CLASSES {
            return Self::new(
                "Confusion",
                &format!("With over {MOST_CLASSES} classes it is too large to show."),
            );
        }
        let section = Self::new("Confusion", "Rows are true labels, and columns are predictions.").with(html! {
            table.confusion {
                thead { tr { th {} @for label in classes { th title=(label) { span { (shorten(label, 20)) } } } } }
                @for (truth, (label, row)) in classes.iter().zip(counts).enumerate() {
                    @let total: usize = row.iter().sum();
                    tr {
                        th title=(label) { (shorten(label, 20)) }
                        @for (predicted, &count) in row.iter().enumerate() {
                            @if count == 0 {
                                td {}
                            } @else {
                                td style=(shading(count as f64 / total as f64, predicted == truth)) { (count) }
                            }
                        }
                    }
                }
            }
        });
        if classes.len() > 16 { section.wide() } else { section }
    }
}

/// The CSS of a cell that holds `share` of its row.
fn shading(share: f64, is_right: bool) -> String {
    // The root keeps rare confusions visible beside a strong diagonal.
    let depth = share.sqrt();
    let hue = if is_right { "0 114 178" } else { "213 94 0" };
    let ink = if depth > 0.7 { ";color:#fff" } else { "" };
    format!("background:rgb({hue}/{depth:.2}){ink}")
}
