// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: rustc
// EXPECT: exit 0
// STDOUT: [("THE", 3), ("DOG", 2), ("SAW", 2), ("AND", 1), ("CAT", 1), ("CATS", 1)] 2.449
// STDOUT: drop guard
// STDOUT: caught true
// STDOUT: sum 5051
// An ordinary Rust program: Vec, HashMap, formatting, a caught panic, a thread.
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{hint::black_box, panic, thread};

struct Noisy(&'static str);
impl Drop for Noisy {
    fn drop(&mut self) { println!("drop {}", self.0); }
}

fn main() {
    let text = black_box("the cat saw the dog and the dog saw cats");
    let mut counts: HashMap<String, usize> = HashMap::new();
    for w in text.split(' ') { *counts.entry(w.to_uppercase()).or_default() += 1; }
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    println!("{rows:?} {:.3}", (rows.len() as f64).sqrt());

    let caught = panic::catch_unwind(|| {
        let _guard = Noisy("guard");
        let v = vec![1, 2, 3];
        v[black_box(7)]
    });
    println!("caught {}", caught.is_err());

    let shared = Arc::new(Mutex::new(0u64));
    let worker = {
        let shared = Arc::clone(&shared);
        thread::spawn(move || { for i in 1..=100 { *shared.lock().unwrap() += i; } })
    };
    *shared.lock().unwrap() += 1;
    worker.join().unwrap();
    println!("sum {}", shared.lock().unwrap());
}
