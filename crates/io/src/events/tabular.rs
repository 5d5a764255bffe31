//! Events as rows of a table, as in manifests and the files of Raven, BirdNET, Kaleidoscope, warbleR, DAS and DCASE.

use super::headers::{BANDS, FIRST_CHANNELS, NO_EVENT, PATH_PARTS, TimeColumn};
use super::options::AnnotationOptions;
use super::sheet::{Mark, Role, Sheet, TAGS};
use super::table::{End, Labels, Table, is_blank};
use super::time::{self, Clock, is_time};
use crate::folder::{file_name, is_named_like_a_clip};
use crate::listing::columns::Layout;
use crate::listing::row::{Listing, whole_number};
use crate::table::faults::fault;
use crate::table::header::check_unique;
use crate::table::rows::{DELIMITERS, Row, rows};
use sonodict_core::{Error, Result, Span};
use std::collections::HashMap;

/// The place of each value among a row's cells.
struct Places<'a> {
    table: &'a Table,
    clock: Clock,
    path: Option<usize>,
    /// The columns that come before `path` in a recording's path.
    folders: Vec<usize>,
    labels: Labels,
    /// The column of tags, beside one of labels.
    tags: Option<usize>,
    /// The columns of the lowest and the highest frequency, and the Hz in their unit.
    band: Option<([usize; 2], f64)>,
    fold: Option<usize>,
    group: Option<usize>,
    /// The column of channels, and its number for the first.
    channel: Option<(usize, usize)>,
    /// Raven's onset within the file, and the file in which a selection ends.
    file_offset: Option<usize>,
    last_file: Option<usize>,
    /// DAS lists a class without events in a row with no onset.
    has_placeholders: bool,
}

pub(super) fn sheet(table: &Table, options: &AnnotationOptions) -> Result<Sheet> {
    let mut sheet = Sheet::default();
    let places = Places::of(table, options, &mut sheet.warnings)?;
    sheet.names_recordings = places.path.is_some() && !table.body.is_empty();
    // Raven has a row for each view and channel of a selection, and not all need have its label.
    let (selection, mut firsts) = (table.place("Selection"), HashMap::new());
    for row in &table.body {
        let marks = places.marks(row).unwrap_or_else(|fault| {
            sheet.faults.push(fault);
            Vec::new()
        });
        for mark in marks {
            let key = selection
                .map(|_| (row.cell(selection), mark.listing.name.clone(), row.cell(Some(table.onset.place))));
            let first = key.map(|key| *firsts.entry(key).or_insert(sheet.marks.len()));
            match first
                .and_then(|first| sheet.marks.get_mut(first))
                .filter(|first| is_one_selection(first, &mark))
            {
                Some(first) => {
                    first.channels.extend(mark.channels);
                    first.band_hz = first.band_hz.or(mark.band_hz);
                    first.listing.label = std::mem::take(&mut first.listing.label).max(mark.listing.label);
                }
                None => sheet.marks.push(mark),
            }
        }
    }
    Ok(sheet)
}

fn is_one_selection(one: &Mark, other: &Mark) -> bool {
    let labels = [&one.listing.label, &other.listing.label];
    one.span == other.span && (labels[0] == labels[1] || labels.iter().any(|label| label.is_empty()))
}

/// DCASE's lists have no header: a path, perhaps a scene, and then onset, offset and label.
pub(super) fn dcase_list(text: &str) -> Option<Sheet> {
    DELIMITERS.into_iter().find_map(|delimiter| {
        let rows = || rows(text, delimiter).filter(|row| !row.is_comment(2));
        let times = |row: &Row, onset: usize| [onset, onset + 1].map(|at| row.cell(Some(at)).to_owned());
        let onset = rows().take_while(|row| is_named_like_a_clip(&row.cells[0])).find_map(|row| {
            [1, 2].into_iter().find(|&at| times(&row, at).iter().all(|cell| is_time(cell)))
        })?;
        let cells: Vec<String> = rows().flat_map(|row| times(&row, onset)).collect();
        let (clock, mut sheet) = (Clock::of(cells.iter().map(String::as_str)), Sheet::default());
        for row in rows() {
            let [start, end] = times(&row, onset);
            sheet.push(Listing::from_row(&row, [Some(0), Some(onset + 2), None, None], usize::MAX).and_then(
                |listing| {
                    let span = (row.cells.len() > onset)
                        .then(|| clock.read_span(&start, &end, row.line))
                        .transpose()?;
                    Ok(Mark { listing, span, ..Mark::default() })
                },
            ));
        }
        Some(Sheet { names_recordings: true, ..sheet })
    })
}

impl<'a> Places<'a> {
    fn of(table: &'a Table, options: &AnnotationOptions, warnings: &mut Vec<String>) -> Result<Self> {
        for TimeColumn { place, per_second } in table.times() {
            check_unique(&table.header, place)?;
            if per_second.is_none() {
                let problem = format!(
                    "its column `{}` counts samples, at a rate that it does not state",
                    table.header[place]
                );
                return Err(Error::data(problem, "give the times in seconds, or ask for clips"));
            }
        }
        let names = &options.columns;
        let published = names.locate(&table.header).filter(|clips| clips.layout != Layout::Plain);
        let [published_path, _, _, published_group] = published.map_or([None; 4], |clips| clips.cells);
        let path = table.paths(options)?.or(published_path);
        let fold = table.column(&names.fold, &["fold"])?;
        let group = table.column(&names.group, &["group"])?.or(published_group);
        let tags = table.place(TAGS).filter(|_| names.label.is_none() && table.place("label").is_some());
        let taken =
            [path, fold, group, tags].into_iter().flatten().chain(table.times().map(|column| column.place));
        let labels = table.labels(&names.label, &Vec::from_iter(taken), warnings)?;

        let verdicts = table.place("verdict").filter(|&at| table.is_filled(at));
        if verdicts.is_some_and(|at| !matches!(&labels, Labels::In(columns) if columns.contains(&at))) {
            warnings
                .push("only `search` reads its column `verdict`, so remove the rows that are wrong".into());
        }
        if let End::Unstated = table.end {
            warnings.push("it has no column of offsets, so its events are points".into());
        }
        let is_raven_sequence =
            path.is_some() && [table.place("Begin Path"), table.place("Begin File")] != [None; 2];
        let file_offset = table.place("File Offset (s)").filter(|_| path.is_some());
        if is_raven_sequence
            && file_offset.is_none()
            && table.body.iter().any(|row| row.cell(path) != table.body[0].cell(path))
        {
            return Err(Error::data(
                "it covers several files, but has no column `File Offset (s)` to place a selection in its file",
                "add that measurement in Raven, and save the table again",
            ));
        }
        let [folders @ .., file] = PATH_PARTS.map(|name| table.place(name));
        let cells = table.times().flat_map(|column| table.values(column.place));
        Ok(Self {
            table,
            clock: Clock::of(cells),
            path,
            folders: folders.into_iter().flatten().filter(|_| file.is_some() && file == path).collect(),
            labels,
            tags,
            band: BANDS
                .iter()
                .find_map(|(low, high, hz)| Some(([table.place(low)?, table.place(high)?], *hz))),
            fold,
            group,
            channel: table.place("channel").and_then(|at| Some((at, first_channel(table, at, warnings)?))),
            file_offset,
            last_file: table.place("End Path").or(table.place("End File")),
            has_placeholders: path.is_none() && table.place("start_seconds").is_some(),
        })
    }

    /// The row's event for each of its labels, or one mark without an event; and then its tags.
    fn marks(&self, row: &Row) -> Result<Vec<Mark>> {
        let label = match &self.labels {
            Labels::In(columns) => columns.iter().copied().find(|&at| !row.cell(Some(at)).is_empty()),
            Labels::Ticked(_) => None,
        };
        let mut listing =
            Listing::from_row(row, [self.path, label, self.fold, self.group], self.table.header.len())?;
        for folder in
            self.folders.iter().rev().map(|&at| row.cell(Some(at))).filter(|folder| !folder.is_empty())
        {
            listing.name = format!("{}/{}", folder.trim_end_matches(['/', '\\']), listing.name);
        }
        let labels = match &self.labels {
            Labels::In(_) if listing.label.eq_ignore_ascii_case(NO_EVENT) => Vec::new(),
            Labels::In(_) => vec![(listing.label.clone(), Role::Event)],
            Labels::Ticked(classes) => {
                let role = |at: usize| match row.cell(Some(at)) {
                    "POS" => Some(Role::Event),
                    cell => (cell == "UNK").then_some(Role::Unknown),
                };
                classes.iter().filter_map(|&at| Some((self.table.header[at].clone(), role(at)?))).collect()
            }
        };
        let tags = Mark::tags(&listing, row.cell(self.tags))?;
        let is_untimed = self.table.times().all(|column| is_blank(row.cell(Some(column.place))));
        let is_placeholder = self.has_placeholders && is_blank(row.cell(Some(self.table.onset.place)));
        if labels.is_empty() || (is_untimed && is_blank(&listing.label)) || is_placeholder {
            return Ok([vec![Mark { listing, ..Mark::default() }], tags].concat());
        }
        let event = self.event(row, listing)?;
        let labelled = |(label, role)| {
            let listing = Listing { label, ..event.listing.clone() };
            listing.check_encoding().map(|()| Mark { listing, role, ..event.clone() })
        };
        labels.into_iter().map(labelled).chain(tags.into_iter().map(Ok)).collect()
    }

    fn event(&self, row: &Row, listing: Listing) -> Result<Mark> {
        let seconds = |column: TimeColumn, role| {
            let time = self.clock.read(row.cell(Some(column.place)), role, row.line);
            time.map(|time| time / column.per_second.unwrap_or(1.0))
        };
        let onset = seconds(self.table.onset, "onset")?;
        let offset = match self.table.end {
            End::At(column) => seconds(column, "offset")?,
            End::After(column) => onset + seconds(column, "duration")?,
            End::Unstated => onset,
        };
        let mut span = time::span(onset, offset, row.line)?;
        let band_hz = self.band.and_then(|(places, hz)| time::band(places.map(|at| row.cell(Some(at))), hz));
        let mut mark = Mark { band_hz, ..Mark::default() };
        if !row.cell(self.file_offset).is_empty() {
            let within = self.clock.read(row.cell(self.file_offset), "file offset", row.line)?;
            mark.file_start_seconds = Some(onset - within);
            if within != onset {
                span = Span::new(within, within + (offset - onset));
            }
        }
        let last = row.cell(self.last_file);
        if self.path.is_some() && !last.is_empty() && last != listing.name && last != file_name(&listing.name)
        {
            // `End File` has no folder, and that of the first file is the likeliest.
            let folder =
                listing.name.strip_suffix(file_name(&listing.name)).filter(|_| last == file_name(last));
            mark.last_file = Some((format!("{}{last}", folder.unwrap_or_default()), Default::default()));
        }
        if let Some((at, first)) = self.channel {
            // DAS writes -1 for all channels.
            let cell = Some(row.cell(Some(at))).filter(|cell| !is_blank(cell) && !cell.starts_with('-'));
            let number = cell.map(|cell| whole_number(cell.into()).parse::<usize>().ok()?.checked_sub(first));
            let not_a_channel = || {
                fault(
                    row.line,
                    format!("`{}` is no channel", row.cell(Some(at))),
                    &format!("number them from {first}"),
                )
            };
            mark.channels.extend(number.map(|number| number.ok_or_else(not_a_channel)).transpose()?);
        }
        Ok(Mark { listing, span: Some(span), ..mark })
    }
}

/// The number that the table gives the first channel, if that is known.
fn first_channel(table: &Table, column: usize, warnings: &mut Vec<String>) -> Option<usize> {
    let mut numbers = table.values(column).map(|cell| whole_number(cell.into()));
    let varies = numbers.clone().min() != numbers.clone().max();
    let by_program =
        FIRST_CHANNELS.iter().find(|(name, _)| table.place(name).is_some()).map(|&(_, first)| first);
    let first = numbers.any(|number| number == "0").then_some(0).or(by_program);
    if first.is_none() && varies {
        warnings.push("its channels are not numbered from 0, so every event counts on every channel".into());
    }
    first
}
