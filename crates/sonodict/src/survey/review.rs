//! Verdicts on the hits in a CSV that other programs may change meanwhile.

use sonodict_core::{Error, Result};
use sonodict_io::{HitRow, HitTable, Verdict};
use std::collections::HashMap;
use std::path::PathBuf;

/// A new verdict on one hit of a [`Review`].
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    /// The hit's number.
    pub hit: usize,
    /// The verdict that it was seen with.
    pub before: Option<Verdict>,
    /// The one that it should have.
    pub after: Option<Verdict>,
}

/// The hits of a CSV. Each keeps its number when a spreadsheet sorts, adds or removes rows.
///
/// ```
/// use sonodict::io::Verdict;
/// use sonodict::survey::{Review, Ruling};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("hits.csv");
/// std::fs::write(&path, "path,onset,offset,label,note\nnight.wav,1,2,owl,faint\n")?;
/// Review::open(&path, Vec::new())?.judge(&[Ruling { hit: 0, before: None, after: Some(Verdict::Right) }])?;
/// assert_eq!(std::fs::read_to_string(&path)?, "path,onset,offset,label,note,verdict\nnight.wav,1,2,owl,faint,right\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Review {
    path: PathBuf,
    folders: Vec<PathBuf>,
    /// Every hit that the file has had, by its number.
    known: Vec<HitRow>,
    /// The numbers of those that it has now, in its order.
    listed: Vec<usize>,
}

impl Review {
    /// Reads the file. Its recordings may also be in `folders`.
    pub fn open(path: impl Into<PathBuf>, folders: Vec<PathBuf>) -> Result<Self> {
        let mut review = Self { path: path.into(), folders, known: Vec::new(), listed: Vec::new() };
        review.read().map(|_| review)
    }

    /// Reads the file again.
    pub fn refresh(&mut self) -> Result<()> {
        self.read().map(drop)
    }

    /// The hits as they were last read, each with its number.
    pub fn hits(&self) -> impl Iterator<Item = (usize, &HitRow)> {
        self.listed.iter().map(|&number| (number, &self.known[number]))
    }

    /// The hit with this `number`.
    pub fn hit(&self, number: usize) -> Option<&HitRow> {
        self.known.get(number)
    }

    /// Writes all of `rulings` into the file as it is now, or none: it fails if a hit has gone, or has another verdict
    /// than it was seen with.
    pub fn judge(&mut self, rulings: &[Ruling]) -> Result<()> {
        let (table, mut verdicts) = (self.read()?, HashMap::new());
        let listed: HashMap<usize, &HitRow> = self.hits().collect();
        for Ruling { hit, before, after } in rulings {
            let row = listed.get(hit).filter(|row| row.verdict == *before || row.verdict == *after);
            let changed = || {
                Error::file(&self.path, "the hit was changed or removed in it meanwhile", "look at it again")
            };
            verdicts.insert(row.ok_or_else(changed)?.line, after.clone());
        }
        table.write_verdicts(&verdicts)?;
        rulings.iter().for_each(|ruling| self.known[ruling.hit].verdict.clone_from(&ruling.after));
        Ok(())
    }

    fn read(&mut self) -> Result<HitTable> {
        let table = HitTable::open(&self.path, &self.folders)?;
        let (mut unclaimed, second) =
            (HashMap::<_, Vec<usize>>::new(), |row: &HitRow| row.span.onset_seconds as i64);
        for (number, row) in self.known.iter().enumerate() {
            unclaimed.entry((row.name.clone(), second(row))).or_default().push(number);
        }
        self.listed.clear();
        for row in table.rows() {
            let mut claim = |shift: i64| {
                let numbers = unclaimed.get_mut(&(row.name.clone(), second(row).saturating_add(shift)))?;
                Some(numbers.remove(numbers.iter().position(|&number| self.known[number].is_same_hit(row))?))
            };
            let number = [0, -1, 1].into_iter().find_map(&mut claim).unwrap_or(self.known.len());
            match self.known.get_mut(number) {
                Some(known) => known.clone_from(row),
                None => self.known.push(row.clone()),
            }
            self.listed.push(number);
        }
        Ok(table)
    }
}
