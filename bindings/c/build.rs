//! Tells dependents where the header is, as `DEP_NEEDLE_INCLUDE`.

fn main() {
    let root = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo runs this");
    println!("cargo::metadata=include={root}/include");
    println!("cargo::rerun-if-changed=include");
}
