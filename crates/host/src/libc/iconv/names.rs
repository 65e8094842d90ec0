//! The names of character sets.

use encoding_rs as web;

use super::charset::Charset::{self, *};
use super::charset::Order::{Big, Little};

/// The first three characters of every longer name that glibc knows.
const STEMS: &str = "102 104 106 437 500 850 851 852 855 856 857 858 860 861 862 863 864 865 866 869 874 885 904 ANS \
    ARA ARM ASC ASM BAL BIG BRF BS_ CN- CP- CP0 CP1 CP2 CP3 CP4 CP5 CP7 CP8 CP9 CPI CSA CSD CSE CSG CSH CSI CSK CSM \
    CSN CSP CSS CSU CSW CUB CWI CYR DEC DIN DS2 DS_ E13 EBC ECM ELO ES2 EUC GB1 GB2 GBK GB_ GEO GOS GRE HEB HP- HPG \
    HPR HPT IBM IEC INI ISI ISO JIS JOH JP- JUS KOI KSC L10 LAT MAC MIK MS- MS9 MSC MSM MSZ MS_ NAP NAT NC_ NF_ NO2 \
    NS_ OS2 OSF PT1 PT2 RK1 ROM RUS SE2 SEN SHI SJI SS6 STR ST_ T.6 TCV THA TIS TS- TSC TUR UCS UHC UJI UNI US- UTF \
    VIS WCH WIN WS2";

/// The parts of ISO 8859 that Latin-1 to Latin-10 are.
const LATIN_PARTS: [&str; 10] = ["1", "2", "3", "4", "9", "10", "13", "14", "15", "16"];

/// Whether glibc may know a name. It surely does not know the others.
pub(super) fn may_be_known(name: &str) -> bool {
    name.len() < 3 || STEMS.split_ascii_whitespace().any(|stem| name.starts_with(stem))
}

/// The set with this name in capitals, and whether its text starts with a byte-order mark.
pub(super) fn find(name: &str) -> Option<(Charset, bool)> {
    Some(match name {
        "UTF-16" | "UTF16" => (Utf16(Little), true),
        "UTF-32" | "UTF32" => (Utf32(Little), true),
        "UNICODE" | "CSUNICODE" => (Ucs2(Little), true),
        _ => (without_mark(name)?, false),
    })
}

fn without_mark(name: &str) -> Option<Charset> {
    Some(match name {
        "UTF-8" | "UTF8" => Utf8,
        "UTF-16LE" | "UTF16LE" => Utf16(Little),
        "UTF-16BE" | "UTF16BE" => Utf16(Big),
        "UTF-32LE" | "UTF32LE" => Utf32(Little),
        "UTF-32BE" | "UTF32BE" => Utf32(Big),
        "UCS-2" | "UCS2" | "UCS-2LE" | "UNICODELITTLE" => Ucs2(Little),
        "UCS-2BE" | "UNICODEBIG" => Ucs2(Big),
        "UCS-4" | "UCS4" | "UCS-4BE" | "CSUCS4" | "ISO-10646" => Ucs4(Big),
        "UCS-4LE" => Ucs4(Little),
        "WCHAR_T" => Wide,
        "ASCII" | "US-ASCII" | "US" | "ANSI_X3.4-1968" | "ANSI_X3.4" | "ISO646-US" => SingleByte(Vec::new()),
        "KOI8-R" | "KOI8R" => code_page(web::KOI8_R),
        "CP866" | "IBM866" => code_page(web::IBM866),
        _ => return iso_8859(name).or_else(|| windows(name)),
    })
}

fn after<'a>(name: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// The web's tables are glibc's from 0xa0 on. Below that, ISO 8859 has the C1 controls.
fn iso_8859(name: &str) -> Option<Charset> {
    let latin = || (1..).zip(LATIN_PARTS).find(|(n, _)| after(name, &["LATIN", "L"]) == Some(&n.to_string()));
    let part = after(name, &["ISO-8859-", "ISO8859-", "ISO8859"]).or_else(|| Some(latin()?.1));
    let table = match part.or(matches!(name, "ISO_8859-1" | "ISO_8859-1:1987").then_some("1"))? {
        "1" => web::WINDOWS_1252,
        "9" => web::WINDOWS_1254,
        "11" => web::WINDOWS_874,
        part @ ("2" | "3" | "4" | "5" | "6" | "7" | "8" | "10" | "13" | "14" | "15" | "16") => {
            web::Encoding::for_label(format!("iso-8859-{part}").as_bytes())?
        }
        _ => return None,
    };
    let character = |byte: u8| if byte < 0xa0 { Some(byte.into()) } else { character_of(table, byte) };
    Some(SingleByte((0x80..=0xff).map(character).collect()))
}

/// Code pages 1255 and 1258 are left out, since glibc joins their letters and accents.
fn windows(name: &str) -> Option<Charset> {
    let number = after(name, &["WINDOWS-", "CP"])?;
    let is_plain = ["874", "1250", "1251", "1252", "1253", "1254", "1256", "1257"].contains(&number);
    web::Encoding::for_label(format!("windows-{number}").as_bytes()).filter(|_| is_plain).map(code_page)
}

/// The web fills the gaps of a code page with controls, and glibc does not.
fn code_page(table: &'static web::Encoding) -> Charset {
    SingleByte((0x80..=0xff).map(|byte| character_of(table, byte).filter(|it| !it.is_control())).collect())
}

fn character_of(table: &'static web::Encoding, byte: u8) -> Option<char> {
    table.decode_without_bom_handling_and_without_replacement(&[byte])?.chars().next()
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "needs glibc's iconv"]
    fn no_name_of_glibc_counts_as_unknown() {
        let listing = std::process::Command::new("iconv").arg("-l").output().unwrap().stdout;
        let names = String::from_utf8(listing).unwrap();
        assert!(names.lines().count() > 1000);
        for name in names.lines() {
            assert!(super::may_be_known(name.trim_end_matches('/')), "{name}");
        }
    }
}
