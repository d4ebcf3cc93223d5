// Functions that each add to data behind one of Rust's containers. Never run.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::Arc;

#[repr(C)]
pub struct Stats {
    rx: AtomicU64,
    tx: AtomicU64,
}

#[no_mangle]
pub fn in_arc(stats: &Arc<Stats>) {
    stats.tx.fetch_add(1, Relaxed);
}

#[no_mangle]
pub fn in_box(stats: &Box<Stats>) {
    stats.tx.fetch_add(1, Relaxed);
}

#[no_mangle]
pub fn in_vec(all: &Arc<Vec<Stats>>, index: usize) {
    all[index].tx.fetch_add(1, Relaxed);
}

#[no_mangle]
pub fn in_slice(counts: &[AtomicU64], index: usize) {
    counts[index].fetch_add(1, Relaxed);
}

fn main() {
    std::hint::black_box([
        in_arc as *const (),
        in_box as *const (),
        in_vec as *const (),
        in_slice as *const (),
    ]);
}
