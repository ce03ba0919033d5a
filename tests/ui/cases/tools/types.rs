struct Home;

#[needle::tool]
fn output() -> Home {
    Home
}

#[needle::tool]
fn stateful(#[needle(state)] _home: &mut Home) {}

fn main() {
    let _ = needle::Toolbox::new().function::<stateful>();
}
