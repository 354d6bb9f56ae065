//! Sets of bytes, for the loops that every name and every line of output goes through.

use wide::u8x16;

const BLOCK: usize = 16;

/// Tests a block of text at a time. Make it a `const`, so that its ranges become part of the code.
#[derive(Clone, Copy)]
pub(crate) struct ByteSet {
    /// The first and the last byte of each.
    ranges: [(u8, u8); 10],
    count: usize,
}

impl ByteSet {
    pub const LINE_END: ByteSet = ByteSet::of(b"\n");
    /// Of ASCII.
    pub const PRINTABLE: ByteSet = ByteSet::of(b" -~");

    /// As between the brackets of a regular expression, with no escapes: a `-` that is meant comes last.
    pub const fn of(mut class: &[u8]) -> ByteSet {
        let mut set = ByteSet { ranges: [(0, 0); 10], count: 0 };
        loop {
            (set.ranges[set.count], class) = match class {
                [first, b'-', last, rest @ ..] => ((*first, *last), rest),
                [only, rest @ ..] => ((*only, *only), rest),
                [] => return set,
            };
            set.count += 1;
        }
    }

    #[inline(always)]
    pub fn has_all(self, bytes: impl AsRef<[u8]>) -> bool {
        let bytes = bytes.as_ref();
        for block in bytes.as_chunks().0 {
            if self.in_block(*block) != ones(BLOCK) {
                return false;
            }
        }
        self.in_last_block(bytes) == ones(bytes.len().min(BLOCK))
    }

    /// Where the first of its bytes stands.
    #[inline(always)]
    pub fn find(self, bytes: impl AsRef<[u8]>) -> Option<usize> {
        self.find_where(bytes, |_| true)
    }

    /// Asks `is_wanted` about the position of each of its bytes in turn, until it says yes.
    #[inline(always)]
    pub fn find_where(self, bytes: impl AsRef<[u8]>, mut is_wanted: impl FnMut(usize) -> bool) -> Option<usize> {
        let (bytes, mut start) = (bytes.as_ref(), 0);
        while start < bytes.len() {
            let mut found = match bytes[start..].first_chunk() {
                Some(block) => self.in_block(*block),
                None => self.in_last_block(bytes) >> (start - bytes.len().saturating_sub(BLOCK)),
            };
            while found != 0 {
                let at = start + found.trailing_zeros() as usize;
                if is_wanted(at) {
                    return Some(at);
                }
                found &= found - 1;
            }
            start += BLOCK;
        }
        None
    }

    /// A bit for each byte, from the lowest up.
    #[inline(always)]
    fn in_block(self, block: [u8; BLOCK]) -> u32 {
        let (block, mut found) = (u8x16::new(block), u8x16::ZERO);
        for &(first, last) in &self.ranges[..self.count] {
            let above = block - u8x16::splat(first);
            found |= above.min(u8x16::splat(last - first)).simd_eq(above);
        }
        found.to_bitmask()
    }

    /// Likewise for the last 16 bytes, or for all if there are fewer. Those are read as a head and a tail that may overlap.
    #[inline(always)]
    fn in_last_block(self, bytes: &[u8]) -> u32 {
        let bytes = &bytes[bytes.len().saturating_sub(BLOCK)..];
        let (block, width) = match bytes.len() {
            0 => return 0,
            1 => ends::<1>(bytes),
            2..4 => ends::<2>(bytes),
            4..8 => ends::<4>(bytes),
            _ => ends::<8>(bytes),
        };
        let found = self.in_block(block);
        found & ones(width) | (found >> 8 & ones(width)) << (bytes.len() - width)
    }
}

/// A block whose halves start with the first and the last `WIDTH` of `bytes`, and `WIDTH`.
#[inline(always)]
fn ends<const WIDTH: usize>(bytes: &[u8]) -> ([u8; BLOCK], usize) {
    let mut block = [0; BLOCK];
    block[..WIDTH].copy_from_slice(&bytes[..WIDTH]);
    block[8..][..WIDTH].copy_from_slice(&bytes[bytes.len() - WIDTH..]);
    (block, WIDTH)
}

#[inline(always)]
fn ones(count: usize) -> u32 {
    (1 << count) - 1
}

#[cfg(test)]
mod tests {
    use super::ByteSet;

    #[test]
    fn a_class_has_its_ranges_and_no_other_byte() {
        let set = ByteSet::of(b"a-c_\xfe-\xff\0-");
        assert_eq!(Vec::from_iter((0..=255).filter(|byte| set.has_all([*byte]))), b"\0-_abc\xfe\xff");
    }

    #[test]
    fn any_two_bytes_are_found_once_and_in_order_in_text_of_any_length() {
        // Short text is padded with zeros, which must count for neither set.
        let (marks, others) = (ByteSet::of(b"!\0"), ByteSet::of(b"a"));
        for length in 0..50 {
            let plain = vec![b'a'; length];
            assert!(others.has_all(&plain) && marks.find(&plain).is_none(), "{length}");
            for (first, second) in (0..length).flat_map(|first| (first..length).map(move |second| (first, second))) {
                let (mut text, mut found) = (plain.clone(), Vec::new());
                (text[first], text[second]) = (b'!', b'!');
                marks.find_where(&text, |at| {
                    found.push(at);
                    false
                });
                assert_eq!(found, [first, second][usize::from(first == second)..], "{length}");
                assert_eq!((marks.find(&text), others.has_all(&text)), (Some(first), false), "{length}");
            }
        }
    }
}
