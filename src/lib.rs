mod decode;
mod kernel;
mod model;
mod source;
mod unicode;
#[cfg(test)]
mod testing;
pub use decode::*;
