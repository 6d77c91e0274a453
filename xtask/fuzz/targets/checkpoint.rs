//! Checkpoints: any bytes are read, and a row that is read is written back without loss.
#![no_main]

use textmerge::git::{Checkpoint, FileBlame};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Checkpoint::parse(bytes);
    for line in bytes.split(|&byte| byte == b'\n') {
        if let Ok(row) = serde_json::from_slice::<FileBlame>(line) {
            let written = serde_json::to_vec(&row).unwrap();
            assert_eq!(serde_json::from_slice::<FileBlame>(&written).unwrap(), row);
        }
    }
});
