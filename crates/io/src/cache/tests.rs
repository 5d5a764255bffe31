use super::*;
use crate::fixtures::{Scratch, damaged, seeded};
use proptest::prelude::*;

fn key(scratch: &Scratch, content: &str) -> CacheKey {
    CacheKey::new(scratch.put(&format!("{content}.wav"), content), "settings").unwrap()
}

fn matrix() -> DMatrix<f32> {
    DMatrix::from_fn(10, 25, |row, column| (row * column) as f32)
}

fn bytes_in(cache: &Cache) -> u64 {
    cache.folder.read_dir().unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
}

#[test]
fn an_entry_is_found_by_content_settings_and_precision() {
    let scratch = Scratch::new();
    let cache = Cache::new(scratch.path("cache"), 1 << 20);
    cache.put(&key(&scratch, "one"), &matrix(), &[]);
    assert_eq!(cache.get::<f32>(&key(&scratch, "one")), Some((matrix(), vec![])));
    assert_eq!(cache.get::<f64>(&key(&scratch, "one")), None);
    assert_eq!(cache.get::<f32>(&CacheKey::new(scratch.path("one.wav"), "others").unwrap()), None);
    assert_eq!(cache.get::<f32>(&key(&scratch, "two")), None);
}

#[test]
fn nothing_is_kept_of_a_file_that_changed_while_it_was_read() {
    let scratch = Scratch::new();
    let cache = Cache::new(scratch.path("cache"), 1 << 20);
    for age in [0, 3600] {
        let path = scratch.put("clip.wav", "old");
        File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(age))
            .unwrap();
        let mut key = CacheKey::new(&path, "settings").unwrap();
        scratch.put("clip.wav", "new");
        if age == 0 {
            // A coarse clock gives both writes one time.
            key.stamp = Stamp::of(&path).unwrap();
        }
        cache.put(&key, &matrix(), &[]);
        assert_eq!(cache.get::<f32>(&key), None);
    }
}

#[test]
fn a_copy_is_warned_about_under_its_own_name() {
    let scratch = Scratch::new();
    let cache = Cache::new(scratch.path("cache"), 1 << 20);
    let (first, copy) = (scratch.put("first.wav", "same"), scratch.put("copy.wav", "same"));
    let warnings = |path: &Path| vec![format!("{}: it is cut", path.display()), "no name".to_owned()];
    cache.put(&CacheKey::new(&first, "").unwrap(), &matrix(), &warnings(&first));
    assert_eq!(cache.get::<f32>(&CacheKey::new(&copy, "").unwrap()).unwrap().1, warnings(&copy));
}

#[test]
fn the_cap_holds_and_the_entry_used_longest_ago_goes_first() {
    let scratch = Scratch::new();
    let cache = Cache::new(scratch.path("cache"), 3500);
    let keys = ["a", "b", "c", "d"].map(|content| key(&scratch, content));
    for (age, key) in [300, 200, 100].into_iter().zip(&keys) {
        cache.put(key, &matrix(), &[]);
        let entry = File::options().write(true).open(cache.path::<f32>(key)).unwrap();
        entry.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    assert!(cache.get::<f32>(&keys[0]).is_some());
    cache.put(&keys[3], &matrix(), &[]);
    assert_eq!(keys.each_ref().map(|key| cache.get::<f32>(key).is_some()), [true, false, true, true]);
    cache.put(&keys[1], &DMatrix::<f32>::zeros(100, 100), &[]);
    assert!(bytes_in(&cache) <= 3500);
}

#[test]
fn eviction_spares_files_that_are_not_entries() {
    let scratch = Scratch::new();
    let own = scratch.put("cache/results.matrix", [1; 5000]);
    let cache = Cache::new(scratch.path("cache"), 1100);
    ["a", "b"].iter().for_each(|content| cache.put(&key(&scratch, content), &matrix(), &[]));
    assert!(own.exists());
    assert_eq!(cache.folder.read_dir().unwrap().count(), 2);
}

#[test]
fn a_folder_that_cannot_be_made_gives_misses() {
    let scratch = Scratch::new();
    let cache = Cache::new(scratch.put("file", "in the way").join("cache"), 1 << 20);
    cache.put(&key(&scratch, "a"), &matrix(), &[]);
    assert_eq!(cache.get::<f32>(&key(&scratch, "a")), None);
}

#[test]
fn caches_that_share_a_folder_never_give_a_wrong_matrix() {
    let scratch = Scratch::new();
    let keys = ["a", "b", "c", "d"].map(|content| key(&scratch, content));
    let work = || {
        let cache = Cache::new(scratch.path("cache"), 2500);
        for (index, key) in keys.iter().enumerate().cycle().take(80) {
            let expected = matrix().add_scalar(index as f32);
            match cache.get::<f32>(key) {
                Some((found, _)) => assert_eq!(found, expected),
                None => cache.put(key, &expected, &[]),
            }
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(work))));
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_replaced() {
    let scratch = Scratch::new();
    let (cache, key) = (Cache::new(scratch.path("cache"), 1 << 20), key(&scratch, "a"));
    cache.put(&key, &matrix(), &[]);
    let intact = fs::read(cache.path::<f32>(&key)).unwrap();
    proptest!(seeded(200), |(bytes in damaged(intact.clone(), 200))| {
        fs::write(cache.path::<f32>(&key), &bytes).unwrap();
        prop_assert_eq!(cache.get::<f32>(&key).is_some(), bytes == intact);
    });
    cache.put(&key, &matrix(), &[]);
    assert!(cache.get::<f32>(&key).is_some());
}
