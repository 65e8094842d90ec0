//! The hash of strings and the growth of hash tables. Together they decide the order of an unordered container.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::abi::{give_two, long};
use super::names::Members;
use crate::call::{Call, LibraryResult, on_linux64, sig};

/// The offset in a policy of the size at which its table must grow. The greatest load factor comes before it.
const THRESHOLD: u64 = 8;

/// The bucket counts that the library offers, as `rehash` shows them.
const BUCKET_COUNTS: &[u32] = &[
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 103, 109, 113, 127,
    137, 139, 149, 157, 167, 179, 193, 199, 211, 227, 241, 257, 277, 293, 313, 337, 359, 383, 409, 439, 467, 503, 541,
    577, 619, 661, 709, 761, 823, 887, 953, 1031, 1109, 1193, 1289, 1381, 1493, 1613, 1741, 1879, 2029, 2179, 2357,
    2549, 2753, 2971, 3209, 3469, 3739, 4027, 4349, 4703, 5087, 5503, 5953, 6427, 6949, 7517, 8123, 8783, 9497, 10273,
    11113, 12011, 12983, 14033, 15173, 16411, 17749, 19183, 20753, 22447, 24281, 26267, 28411, 30727, 33223, 35933,
    38873, 42043, 45481, 49201, 53201, 57557, 62233, 67307, 72817, 78779, 85229, 92203, 99733, 107897, 116731, 126271,
    136607, 147793, 159871, 172933, 187091, 202409, 218971, 236897, 256279, 277261, 299951, 324503, 351061, 379787,
    410857, 444487, 480881, 520241, 562841, 608903, 658753, 712697, 771049, 834181, 902483, 976369, 1056323, 1142821,
    1236397, 1337629, 1447153, 1565659, 1693859, 1832561, 1982627, 2144977, 2320627, 2510653, 2716249, 2938679,
    3179303, 3439651, 3721303, 4026031, 4355707, 4712381, 5098259, 5515729, 5967347, 6456007, 6984629, 7556579,
    8175383, 8844859, 9569143, 10352717, 11200489, 12117689, 13109983, 14183539, 15345007, 16601593, 17961079,
    19431899, 21023161, 22744717, 24607243, 26622317, 28802401, 31160981, 33712729, 36473443, 39460231, 42691603,
    46187573, 49969847, 54061849, 58488943, 63278561, 68460391, 74066549, 80131819, 86693767, 93793069, 101473717,
    109783337, 118773397, 128499677, 139022417, 150406843, 162723577, 176048909, 190465427, 206062531, 222936881,
    241193053, 260944219, 282312799, 305431229, 330442829, 357502601, 386778277, 418451333, 452718089, 489790921,
    529899637, 573292817, 620239453, 671030513, 725980837, 785430967, 849749479, 919334987, 994618837, 1076067617,
    1164186217, 1259520799, 1362662261, 1474249943, 1594975441, 1725587117, 1866894511, 2019773507, 2185171673,
    2364114217, 2557710269, 2767159799, 2993761039, 3238918481, 3504151727, 3791104843, 4101556399, 4294967291,
];

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "",
        &[on_linux64("_ZSt11_Hash_bytesPKvmm", sig!(fn(Ptr, Size, Size) -> Long), |c| {
            let (start, length, seed) = (c.pointer(0)?, c.size(1)?, c.size(2)?);
            let hash = murmur(if length == 0 { &[] } else { c.guest.inspect(start, length)? }, seed);
            c.give(hash)
        })],
    ),
    (
        "St8__detail20_Prime_rehash_policy",
        &[
            on_linux64("11_M_next_bktEm", sig!(fn(Ptr, Size) -> Long), |c| {
                let (policy, least) = (c.pointer(0)?, c.size(1)?);
                let count = if least == 0 { 1 } else { grow(c, policy, least)? };
                c.give(count)
            }),
            on_linux64("14_M_need_rehashEmmm", sig!(fn(Ptr, Size, Size, Size) -> Pair), need_rehash),
        ],
    ),
];

/// Austin Appleby's MurmurHash64A.
fn murmur(bytes: &[u8], seed: u64) -> u64 {
    const MULTIPLIER: u64 = 0xc6a4_a793_5bd1_e995;
    let mix = |value: u64| value ^ value >> 47;
    let mut hash = seed ^ (bytes.len() as u64).wrapping_mul(MULTIPLIER);
    for chunk in bytes.chunks(8) {
        let word = chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let word = if chunk.len() == 8 { mix(word.wrapping_mul(MULTIPLIER)).wrapping_mul(MULTIPLIER) } else { word };
        hash = (hash ^ word).wrapping_mul(MULTIPLIER);
    }
    mix(mix(hash).wrapping_mul(MULTIPLIER))
}

fn load_factor(c: &mut Call<'_>, policy: Pointer) -> Result<f64, Stop> {
    Ok(f32::from_bits(c.load_defined(policy, Kind::Float(32))?.bits.low_u64() as u32).into())
}

fn set_threshold(c: &mut Call<'_>, policy: Pointer, buckets: u64) -> Result<(), Stop> {
    let threshold = buckets as f64 * load_factor(c, policy)?;
    c.store_size(policy.offset(THRESHOLD), threshold as u64)
}

/// Chooses a bucket count of at least `least`. No run has the memory for one beyond the list.
fn grow(c: &mut Call<'_>, policy: Pointer, least: u64) -> Result<u64, Stop> {
    let listed = BUCKET_COUNTS.get(BUCKET_COUNTS.partition_point(|&count| u64::from(count) < least));
    let buckets = listed.map_or(least, |&count| count.into());
    set_threshold(c, policy, buckets).map(|()| buckets)
}

fn need_rehash(c: &mut Call<'_>) -> LibraryResult {
    /// An empty table first makes room for this many elements.
    const FIRST_SIZE: u64 = 11;
    let (policy, buckets, size) = (c.pointer(0)?, c.size(1)?, c.size(2)?.saturating_add(c.size(3)?));
    let threshold = c.load_size(policy.offset(THRESHOLD))?;
    if size > threshold {
        let needed = if threshold == 0 { size.max(FIRST_SIZE) } else { size } as f64 / load_factor(c, policy)?;
        if needed >= buckets as f64 {
            let least = (needed as u64).saturating_add(1).max(buckets.saturating_mul(2));
            return give_two(long(1), long(grow(c, policy, least)? as i64));
        }
        set_threshold(c, policy, buckets)?;
    }
    give_two(long(0), long(0))
}

/// What `std::hash` gives for a string.
pub(super) fn hash_text(text: &[u8]) -> u64 {
    const SEED: u64 = 0xc70f_6907;
    murmur(text, SEED)
}
