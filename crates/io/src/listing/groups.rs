//! Which files come from one recording, and so belong on one side of a split.

use super::pieces;
use super::row::Listing;
use crate::fingerprint;
use std::collections::HashMap;
use std::hash::Hash;

/// The source recording of each file.
pub(crate) struct Groups {
    /// For each file, the first file of its group.
    leaders: Vec<usize>,
    /// What was inferred.
    pub(crate) warnings: Vec<String>,
}

impl Groups {
    /// The groups that `files` state, or if they state none, those that their names and contents show. `members`
    /// pairs each file with each class that it holds.
    pub(crate) fn of(files: &[Listing], members: &[(usize, usize)]) -> Self {
        let mut groups = Self { leaders: (0..files.len()).collect(), warnings: Vec::new() };
        // A file that is listed twice is in one group with itself.
        let stated = files
            .iter()
            .map(|file| Some(if file.group.is_empty() { Err(&file.path) } else { Ok(&file.group) }));
        groups.leaders = groups.joined(&Vec::from_iter(stated));
        if files.iter().any(|file| !file.group.is_empty()) {
            return groups;
        }
        for rule in pieces::RULES {
            let reason = "are named as pieces or takes of one recording";
            if groups.infer(pieces::sources(files, rule), files, members, reason) {
                break;
            }
        }
        let contents = fingerprint::of_copies(&Vec::from_iter(files.iter().map(|file| file.path.as_path())));
        groups.infer(contents, files, members, "hold identical audio");
        groups
    }

    /// Each file's group, numbered from 0 in the order of the files.
    pub(crate) fn numbers(&self) -> Vec<usize> {
        let mut numbers = HashMap::new();
        let number = |leader| {
            let next = numbers.len();
            *numbers.entry(leader).or_insert(next)
        };
        self.leaders.iter().map(number).collect()
    }

    /// Joins files with equal keys, except in a class that would be left with one group and so could not be both
    /// trained and tested. Returns whether it joined any.
    fn infer<K: Eq + Hash>(
        &mut self,
        mut keys: Vec<Option<K>>,
        files: &[Listing],
        members: &[(usize, usize)],
        reason: &str,
    ) -> bool {
        let (before, after) =
            (has_two_groups(&self.leaders, members), has_two_groups(&self.joined(&keys), members));
        for &(file, _) in members.iter().filter(|(_, class)| before[class] && !after[class]) {
            keys[file] = None;
        }
        let leaders = self.joined(&keys);
        let mut moved = (0..files.len()).filter(|&file| self.leaders[file] == file && leaders[file] != file);
        let Some(file) = moved.next() else { return false };
        let groups = (0..files.len()).filter(|&file| leaders[file] == file).count();
        self.warnings.push(format!(
            "files such as `{}` and `{}` {reason}, so folds keep them together, and the {} files form {groups} groups; \
             to decide yourself, give a manifest with a column `group`",
            files[leaders[file]].name,
            files[file].name,
            files.len(),
        ));
        self.leaders = leaders;
        true
    }

    /// The leaders once all files with equal keys are joined.
    fn joined<K: Eq + Hash>(&self, keys: &[Option<K>]) -> Vec<usize> {
        fn root(parents: &mut [usize], mut file: usize) -> usize {
            while parents[file] != file {
                parents[file] = parents[parents[file]];
                file = parents[file];
            }
            file
        }
        let (mut parents, mut firsts) = (self.leaders.clone(), HashMap::new());
        for (file, key) in keys.iter().enumerate().filter(|(_, key)| key.is_some()) {
            let [one, other] =
                [*firsts.entry(key).or_insert(file), file].map(|file| root(&mut parents, file));
            parents[one.max(other)] = one.min(other);
        }
        (0..keys.len()).map(|file| root(&mut parents, file)).collect()
    }
}

/// For each class, whether its files are in more than one group.
fn has_two_groups(leaders: &[usize], members: &[(usize, usize)]) -> HashMap<usize, bool> {
    let (mut firsts, mut found) = (HashMap::new(), HashMap::new());
    for &(file, class) in members {
        *found.entry(class).or_default() |= *firsts.entry(class).or_insert(leaders[file]) != leaders[file];
    }
    found
}
