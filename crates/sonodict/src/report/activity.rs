//! The page of a survey's activity.

use crate::survey::activity::{Activity, Hour};
use sonodict_report::page::{Calendar, Page, ScoreRow, Section};
use sonodict_report::plot::Chart;
use std::collections::BTreeMap;

/// The most pairs of a site and a class that are drawn.
const MOST_CALENDARS: usize = 60;

/// Events and recorded seconds.
type Tally = (usize, f64);

/// A page with the events of each class and site, and their rate by hour of the day and by day.
pub fn activity_html(activity: &Activity, title: &str) -> String {
    let (classes, mut totals) = (activity.classes(), BTreeMap::<(&str, usize), Tally>::new());
    for (site, _, hour) in activity.hours() {
        (0..classes.len()).for_each(|class| add(totals.entry((site, class)).or_default(), hour, class));
    }
    let seconds = |timed: bool| {
        activity
            .hours()
            .filter(|own| own.1.is_some() == timed)
            .fold(0.0, |sum, own| sum + own.2.recorded_seconds)
    };
    let events: usize = totals.values().map(|total| total.0).sum();
    let mut summary =
        format!("{events} events in {:.2} hours of recordings.", (seconds(true) + seconds(false)) / 3600.0);
    if seconds(false) > 0.0 {
        summary += &format!(
            " {:.2} hours have no known time, and count only in the totals.",
            seconds(false) / 3600.0
        );
    }
    let rows = totals.iter().map(|(&(site, class), &total)| ScoreRow {
        name: site,
        cells: vec![
            classes[class].clone(),
            total.0.to_string(),
            format!("{:.2}", total.1 / 3600.0),
            format!("{:.1}", rate(total)),
        ],
        score: total.0 as f64 / events.max(1) as f64,
    });
    let headings = ["Site", "Class", "Events", "Hours", "Events an hour", "Share of events"];
    let table = Section::new("Totals", "By site and class.").wide().scores(&headings, rows);

    let mut busiest = Vec::from_iter(totals.iter().filter(|total| total.1.0 > 0));
    busiest.sort_by_key(|total| std::cmp::Reverse(total.1.0));
    let calendars = Vec::from_iter(
        busiest.iter().take(MOST_CALENDARS).map(|&(&(site, class), _)| calendar(activity, site, class)),
    );
    let note = "A column is a day with recordings, and a row an hour on the recorder's clock. Grey hours were not recorded.";
    let by_day = Section::new("Activity by day and hour", note).wide().calendars(&calendars);
    let timed = [by_hour(activity, busiest.iter().map(|total| total.0.1)), by_day]
        .into_iter()
        .filter(|_| seconds(true) > 0.0);
    Page::new(title, &summary).sections(timed).sections([table]).html()
}

fn add(tally: &mut Tally, hour: &Hour, class: usize) {
    *tally = (tally.0 + hour.events[class], tally.1 + hour.recorded_seconds);
}

fn rate((events, seconds): Tally) -> f64 {
    3600.0 * events as f64 / seconds.max(1e-3)
}

/// The tallies of a class at one site or at all, by day and hour.
fn days(activity: &Activity, site: Option<&str>, class: usize) -> BTreeMap<String, [Tally; 24]> {
    let mut days = BTreeMap::<_, [Tally; 24]>::new();
    for (_, start, hour) in activity.hours().filter(|own| site.is_none_or(|site| site == own.0)) {
        start
            .map(|start| start.day_and_hour())
            .into_iter()
            .for_each(|(day, at)| add(&mut days.entry(day).or_default()[at], hour, class));
    }
    days
}

fn calendar(activity: &Activity, site: &str, class: usize) -> Calendar {
    let rates =
        |(day, hours): (String, [Tally; 24])| (day, hours.map(|tally| (tally.1 > 0.0).then(|| rate(tally))));
    Calendar {
        title: format!("{} at {site}", activity.classes()[class]),
        days: days(activity, Some(site), class).into_iter().map(rates).collect(),
    }
}

fn by_hour(activity: &Activity, busiest: impl Iterator<Item = usize>) -> Section {
    let mut classes = Vec::new();
    busiest.for_each(|class| classes.extend(Some(class).filter(|class| !classes.contains(class))));
    let line = |chart: Chart, &class: &usize| {
        let days = days(activity, None, class);
        let tally = |at: usize| {
            days.values().fold((0, 0.0), |all: Tally, day| (all.0 + day[at].0, all.1 + day[at].1))
        };
        chart.line(
            &activity.classes()[class],
            (0..24).filter(|&at| tally(at).1 > 0.0).map(|at| (at as f64, rate(tally(at)))),
        )
    };
    let chart = |classes: &[usize]| {
        classes
            .iter()
            .fold(Chart::new("Events an hour", "hour of the day").size(364, 240).including(0.0), line)
    };
    Section::new("Activity by hour", "Over all sites and days, in the hours that were recorded.")
        .wide()
        .charts(&Vec::from_iter(classes.chunks(Chart::COLOURS).take(4).map(chart)))
}
