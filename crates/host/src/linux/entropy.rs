//! Random bytes, which follow the run's seed unless they are the host's.

use std::fs::File;
use std::io::Read;
use std::rc::Rc;

use llvet_semantics::Stop;
use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{RngCore, SeedableRng, impls};

use crate::call::{Call, Part, Table, on_linux, sig};

/// The kernel's source of random bytes.
pub(crate) struct Entropy(pub(crate) Box<dyn RngCore>);

impl Entropy {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Box::new(Xoshiro256StarStar::seed_from_u64(seed)))
    }

    /// Takes its bytes from the host's `/dev/urandom`.
    pub(crate) fn real(device: Rc<File>) -> Self {
        Self(Box::new(RandomDevice(device)))
    }

    pub(crate) fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.0.fill_bytes(&mut bytes);
        bytes
    }
}

struct RandomDevice(Rc<File>);

impl RngCore for RandomDevice {
    fn next_u32(&mut self) -> u32 {
        impls::next_u32_via_fill(self)
    }

    fn next_u64(&mut self) -> u64 {
        impls::next_u64_via_fill(self)
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.0.as_ref().read_exact(bytes).expect("the device never runs dry");
    }
}

impl Part for Entropy {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Default for Entropy {
    fn default() -> Self {
        Self::new(0)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("getrandom", sig!(fn(Ptr, Size, Int) -> Size), |c| {
        let length = fill_randomly(c, 0)?;
        c.give(length)
    }),
    on_linux("getentropy", sig!(fn(Ptr, Size) -> Int), |c| {
        fill_randomly(c, 0).map_err(Into::into).and_then(|_| c.give(0))
    }),
];

/// Fills the buffer that arguments `first` and the next describe, and gives its length.
pub(crate) fn fill_randomly(c: &mut Call<'_>, first: usize) -> Result<u64, Stop> {
    let (buffer, length) = (c.pointer(first)?, c.integer(first + 1)? as u64);
    // This checks the length before anything that long is made.
    c.zero(buffer, length)?;
    let bytes = c.state.get_mut::<Entropy>().bytes(length as usize);
    c.write_bytes(buffer, &bytes)?;
    Ok(length)
}
