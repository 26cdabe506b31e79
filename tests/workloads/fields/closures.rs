// Neither the insides of Vec nor the names in its methods belong in expressions.
pub struct Order {
    pub id: u64,
    pub price: u64,
}

#[inline(never)]
fn call(visit: &impl Fn(usize) -> u64, i: usize) -> u64 {
    visit(i)
}

fn main() {
    let orders = std::hint::black_box(vec![Order { id: 1, price: 2 }]);
    let visit = |i: usize| orders[i].price;
    println!("{}", call(std::hint::black_box(&visit), std::hint::black_box(0)));
}
