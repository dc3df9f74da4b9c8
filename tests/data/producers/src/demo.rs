fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b {
        a
    } else {
        b
    }
}

fn unused() -> u32 {
    7
}

fn main() {
    let mut sum = 0;
    for i in 0..4 {
        sum += larger(i, 2);
    }
    if larger(1.5, 0.5) < 0.0 {
        sum += unused();
    }
    println!("{sum}");
}
