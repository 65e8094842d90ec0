//! What `std` asks of the system: input, files, time, threads, panics and feature detection.

use std::collections::HashMap;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, io, panic, process, thread};

struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("{}", self.0);
    }
}

thread_local!(static LOCAL: Loud = const { Loud("thread-local") });

fn main() -> io::Result<()> {
    let lengths: HashMap<_, _> = io::stdin().lines().map(Result::unwrap).map(|line| (line.len(), line)).collect();
    assert_eq!((lengths[&4].as_str(), env::args().count()), ("rest", 1));

    fs::create_dir_all("a/b")?;
    fs::write("a/b/one", "text")?;
    fs::copy("a/b/one", "a/two")?;
    assert_eq!((fs::read_to_string("a/two")?.as_str(), fs::read_dir("a")?.count()), ("text", 2));
    fs::remove_dir_all("a")?;
    assert_eq!(fs::metadata("a").unwrap_err().kind(), io::ErrorKind::NotFound);

    #[cfg(target_arch = "x86_64")]
    assert!(!is_x86_feature_detected!("avx2"));

    let caught = panic::catch_unwind(|| {
        let _guard = Loud("unwound");
        panic::panic_any(7u8)
    });
    assert_eq!(caught.unwrap_err().downcast_ref(), Some(&7u8));

    let (start, total, (sender, receiver)) = (Instant::now(), Mutex::new(0), mpsc::sync_channel(1));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..20).for_each(|number| sender.send(Box::new(number)).unwrap()));
        }
        scope.spawn(|| (0..20).for_each(|_| *total.lock().unwrap() += 1));
        receiver.iter().take(60).for_each(|number| *total.lock().unwrap() += *number);
    });
    assert!(receiver.recv_timeout(Duration::from_secs(60)).is_err() && start.elapsed().as_secs() >= 60);
    assert_eq!(total.into_inner().unwrap(), 590);
    thread::spawn(|| LOCAL.with(|_| ())).join().unwrap();
    println!("done");
    process::exit(3)
}
