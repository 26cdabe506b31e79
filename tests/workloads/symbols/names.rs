mod physics {
    #[inline(never)]
    pub fn step(x: usize) -> usize {
        x / 3
    }
}

fn main() {
    println!("{}", physics::step(std::env::args().count()));
}
