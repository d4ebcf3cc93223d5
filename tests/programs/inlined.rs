// Iterators that are inlined many levels deep.
#[inline(never)]
fn checksum(count: usize) -> usize {
    (0..count).map(|n| n * 31).filter(|n| n % 7 != 0).fold(1, |sum, n| sum ^ n.rotate_left(3))
}

fn main() {
    std::process::exit(checksum(std::env::args().count()) as i32);
}
