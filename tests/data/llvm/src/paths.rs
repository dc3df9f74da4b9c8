enum Shape {
    Dot,
    Square(u32),
    Circle { radius: u32 },
}

fn explain(text: &str) -> String {
    format!("not a size: {text}")
}

fn size(text: &str) -> Result<u32, std::num::ParseIntError> {
    let number: u32 = text.parse()?;
    Ok(number + 1)
}

fn area(shape: &Shape) -> u32 {
    match shape {
        Shape::Dot => 0,
        Shape::Square(side) => side * side,
        Shape::Circle { radius } => {
            let square = radius * radius;
            square * 3
        }
    }
}

fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b {
        a
    } else {
        b
    }
}

fn main() {
    let mut sum = area(&Shape::Dot) + larger(3, 2);
    for text in ["1", "22"] {
        sum += size(text).unwrap_or(0);
        if text.is_empty() {
            println!("{}", explain(text));
        }
    }
    if let Some(extra) = std::env::args().nth(7) {
        sum += area(&Shape::Square(1)) + area(&Shape::Circle { radius: extra.len() as u32 });
    }
    println!("{sum} {}", larger(1.5, 0.5));
}
