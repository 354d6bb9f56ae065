//! The short pieces that lines are made of, added to a text with copies of a fixed size. Any other copy is a call,
//! which takes longer than these pieces do, above all with musl.

#[inline]
pub(crate) fn pad(out: &mut Vec<u8>, indent: usize) {
    let end = out.len() + indent;
    out.extend_from_slice(&[b' '; 32]);
    if indent > 32 {
        out.resize(end, b' ');
    }
    out.truncate(end);
}

#[inline(always)]
pub(crate) fn append(out: &mut Vec<u8>, piece: impl AsRef<[u8]>) {
    let piece = piece.as_ref();
    match piece.len() {
        4..8 => append_ends::<4>(out, piece),
        8..16 => append_ends::<8>(out, piece),
        16..32 => append_ends::<16>(out, piece),
        32..64 => append_ends::<32>(out, piece),
        _ => out.extend_from_slice(piece),
    }
}

/// Its first and its last `WIDTH` bytes, which overlap.
#[inline(always)]
fn append_ends<const WIDTH: usize>(out: &mut Vec<u8>, piece: &[u8]) {
    let (start, tail) = (out.len(), piece.len() - WIDTH);
    out.extend_from_slice(&piece[..WIDTH]);
    out.truncate(start + tail);
    out.extend_from_slice(&piece[tail..][..WIDTH]);
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_piece_or_an_indent_of_any_length_arrives_whole() {
        for length in 0..100 {
            let (piece, mut out) = (Vec::from_iter(1..=length), vec![0]);
            super::append(&mut out, &piece);
            super::pad(&mut out, length.into());
            assert_eq!(out, [vec![0], piece, vec![b' '; length.into()]].concat());
        }
    }
}
