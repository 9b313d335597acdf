#![no_std]

extern "C" {
    fn opaque(value: i32) -> i32;
}

pub enum Shape {
    Dot,
    Line(i32),
    Box { width: i32, height: i32 },
}

fn area(shape: &Shape) -> Option<i32> {
    match *shape {
        Shape::Dot => None,
        Shape::Line(length) => Some(unsafe { opaque(length) }),
        Shape::Box { width, height } => width.checked_mul(height),
    }
}

pub fn total(shapes: &[Shape], limit: i32) -> i32 {
    shapes.iter().filter_map(area).filter(|size| *size < limit).sum()
}
