// Instantiates the standard collections for many types. Built without optimisation, it has tens of thousands of
// functions with the long names that large Rust programs have.
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Record<const KIND: usize, const VARIANT: usize> {
    key: u64,
    label: String,
}

fn exercise<const KIND: usize, const VARIANT: usize>(size: u64) -> usize {
    let mut records: Vec<Record<KIND, VARIANT>> =
        (0..size).map(|n| Record { key: n * 7919 % 1009, label: (n % 97).to_string() }).collect();
    records.sort();
    records.dedup();
    let mut by_label: HashMap<String, VecDeque<Record<KIND, VARIANT>>> = HashMap::new();
    let mut ranks = BTreeMap::new();
    for (rank, record) in records.iter().enumerate() {
        by_label.entry(record.label.clone()).or_default().push_back(record.clone());
        ranks.insert(record.clone(), rank);
    }
    for record in records.iter().filter(|record| record.key % 3 == 0) {
        ranks.remove(record);
    }
    let heap: BinaryHeap<_> = by_label.into_values().flatten().collect();
    format!("{:?}", heap.peek()).len() + ranks.len()
}

macro_rules! exercise_kinds {
    ($size:expr, $($kind:literal)*) => {
        0 $(+ exercise::<$kind, 0>($size) + exercise::<$kind, 1>($size / 9) + exercise::<$kind, 2>($size / 99))*
    };
}

fn main() {
    let scale: u64 = std::env::args().nth(1).map_or(1, |word| word.parse().unwrap());
    let total = exercise_kinds!(700 * scale, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23)
        + exercise_kinds!(scale, 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47);
    println!("{total}");
}
