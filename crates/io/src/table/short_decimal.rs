//! A fast path for numbers such as `-0.123456`, of which most tables consist.
//!
//! A general parser branches on the sign and on each digit, which random data make it mispredict.
//! This one takes eight bytes at a time.

const POWERS_OF_TEN: [u32; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value and the length of up to 7 digits before a point and 8 after it, at the start of
/// `bytes`. The caller checks that the number ends there.
#[inline(always)]
pub(super) fn parse(bytes: &[u8]) -> Option<(f64, usize)> {
    let bytes: &[u8; 24] = bytes.first_chunk()?;
    let sign = usize::from(bytes[0] == b'-');
    let (whole, digits) = leading_digits(&bytes[sign..])?;
    if !(1..8).contains(&digits) {
        return None;
    }
    let mut length = sign + digits;
    let mut size = f64::from(whole);
    if bytes[length] == b'.' {
        let (fraction, decimals) = leading_digits(&bytes[length + 1..])?;
        let scale = f64::from(POWERS_OF_TEN[decimals]);
        // Fifteen digits are exact, so the one division rounds correctly.
        size = (size * scale + f64::from(fraction)) / scale;
        length += 1 + decimals;
    }
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), length))
}

/// The value and the count of the digits that begin the next eight bytes.
#[inline(always)]
fn leading_digits(bytes: &[u8]) -> Option<(u32, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(*bytes.first_chunk()?) ^ (EACH * u64::from(b'0'));
    // Adding 118 sets the top bit of a byte above 9.
    let others = (digits | digits.wrapping_add(EACH * 118)) & (EACH * 128);
    let count = others.trailing_zeros() / 8;
    let ones = digits.unbounded_shl(64 - 8 * count);
    // Neighbours merge into numbers of two digits, then four, then eight.
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, count as usize))
}
