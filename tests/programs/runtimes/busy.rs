//! Recurses for a fraction of a second.
use std::hint::black_box;

#[inline(never)]
fn fibonacci(n: u64) -> u64 {
    if n < 2 { n } else { black_box(fibonacci(n - 1)) + black_box(fibonacci(n - 2)) }
}

fn main() {
    black_box(fibonacci(black_box(38)));
}
