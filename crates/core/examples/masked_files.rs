//! Of the files named on standard input, lists those in which something would be masked by its shape.

use interlock_core::credentials::Finder;

fn main() {
    let (mut read, mut masked) = (0, 0);
    for path in std::io::stdin().lines().map_while(Result::ok) {
        let Ok(mut text) = std::fs::read_to_string(&path) else { continue };
        read += 1;
        let kinds = Finder::default().mask(&mut text);
        if !kinds.is_empty() {
            masked += 1;
            println!("{path}: {kinds:?}");
        }
    }
    println!("{masked} of {read} files");
}
