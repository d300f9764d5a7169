#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mojiscope::testing::invariants::explaining(bytes));
