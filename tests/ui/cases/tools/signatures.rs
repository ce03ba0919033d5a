struct Home;

#[needle::tool]
struct NotAFunction;

#[needle::tool(title = "x")]
fn option() {}

#[needle::tool]
fn generic<T>(_count: u8) {}

#[needle::tool]
fn opaque(_text: impl Into<String>, (_x, _y): (u8, u8)) {}

#[needle::tool]
unsafe fn dangerous() {}

#[needle::tool]
fn unmarked(_home: &mut Home) {}

#[needle::tool]
fn states(#[needle(state)] _first: &Home, #[needle(state)] _second: &Home) {}

#[needle::tool]
fn owned(#[needle(state)] _home: Home) {}

#[needle::tool]
fn rule(#[needle(rnage(min = 1))] _count: u8) {}

fn main() {}
