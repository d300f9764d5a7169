#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| mojiscope::testing::invariants::parsing(text));
