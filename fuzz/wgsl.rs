//! The target of `npm run fuzz:wgsl`.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Ok(source) = str::from_utf8(bytes) else { return Corpus::Reject };
    _ = kernelgraph::fuzzing::compile(source);
    Corpus::Keep
});
