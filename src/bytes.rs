//! Sets of bytes, for the loops that every name and every line of output goes through.

/// Says in one look whether it has a byte, where a pattern takes a branch for each of its ranges.
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    pub const LOWER_OR_DIGIT: ByteSet = ByteSet::of(b"0123456789abcdefghijklmnopqrstuvwxyz");
    pub const ALPHANUMERIC: ByteSet = ByteSet::LOWER_OR_DIGIT.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");

    pub const fn of(bytes: &[u8]) -> ByteSet {
        ByteSet([false; 256]).and(bytes)
    }

    pub const fn and(mut self, mut bytes: &[u8]) -> ByteSet {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize] = true;
            bytes = rest;
        }
        self
    }

    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    pub fn has_all(&self, bytes: impl AsRef<[u8]>) -> bool {
        bytes.as_ref().iter().fold(true, |all, byte| all & self.has(*byte))
    }
}

/// Whether `is_wanted`, a test of a few ranges, holds for each byte. With no early exit, it looks at many at a time.
pub(crate) fn all(bytes: impl AsRef<[u8]>, is_wanted: impl Fn(u8) -> bool) -> bool {
    bytes.as_ref().iter().fold(true, |all, byte| all & is_wanted(*byte))
}
