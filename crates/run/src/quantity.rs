//! Counts and sizes as users write them: `20M`, `8GiB`.

/// A number with an optional K, M, G or T, which are powers of 1000.
pub fn parse_count(text: &str) -> Result<u64, String> {
    scaled(text, 1000).ok_or_else(|| "expected a whole number below 2^64, such as 500000, 20M or 1G".to_owned())
}

/// Bytes, with an optional K, M, G or T, which are powers of 1024 however they are spelt.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let lower = text.to_lowercase();
    let bare = lower.strip_suffix("ib").or(lower.strip_suffix('b')).unwrap_or(&lower);
    scaled(bare, 1024).ok_or_else(|| "expected a size below 2^64 bytes, such as 65536, 512M or 8GiB".to_owned())
}

fn scaled(text: &str, base: u64) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "k", "m", "g", "t"].iter().position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit))?;
    digits.trim_end().replace('_', "").parse::<u64>().ok()?.checked_mul(base.pow(power as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_decimal_and_sizes_binary() {
        assert_eq!(["7", "20M", "1_000k"].map(parse_count), [Ok(7), Ok(20_000_000), Ok(1_000_000)]);
        assert_eq!(["7B", "512M", "8GiB", "2 kb"].map(parse_size), [Ok(7), Ok(512 << 20), Ok(8 << 30), Ok(2048)]);
        for bad in ["", "M", "-1", "1.5G", "3X", "99999999999T", "1é"] {
            assert!(parse_count(bad).is_err() && parse_size(bad).is_err(), "{bad}");
        }
    }
}
