//! Writes bitcode record by record, for the files that no compiler would write.

/// What a block holds.
pub enum Item {
    Record(u64, Vec<u64>),
    Block(u64, Vec<Item>),
    /// A record with the code 1 and these bytes.
    Blob(Vec<u8>),
    /// The definition of an abbreviation that no record could use.
    TwoArrays,
}

pub fn record(code: u64, operands: &[u64]) -> Item {
    Item::Record(code, operands.to_vec())
}

const ID_WIDTH: u32 = 4;

#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    fn variable(&mut self, mut value: u64, width: u32) {
        while value >> (width - 1) != 0 {
            self.fixed(value | 1 << (width - 1), width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn item(&mut self, item: &Item, id_width: u32) {
        match item {
            Item::Record(code, operands) => {
                self.fixed(3, id_width);
                [*code, operands.len() as u64].iter().chain(operands).for_each(|&number| self.variable(number, 6));
            }
            Item::Block(id, items) => {
                let mut inner = Self::default();
                items.iter().for_each(|item| inner.item(item, ID_WIDTH));
                inner.fixed(0, ID_WIDTH);
                inner.align();
                self.fixed(1, id_width);
                self.variable(*id, 8);
                self.variable(ID_WIDTH.into(), 4);
                self.align();
                self.fixed(inner.0.len() as u64 / 32, 32);
                self.0.extend(inner.0);
            }
            Item::TwoArrays => {
                let (literal, array_of_char6) = ([(1, 1), (26, 8)], [(0, 1), (3, 3), (0, 1), (4, 3)]);
                let fields = [&[(2, id_width), (5, 5)][..], &literal, &array_of_char6, &array_of_char6].concat();
                fields.into_iter().for_each(|(value, width)| self.fixed(value, width));
            }
            Item::Blob(bytes) => {
                // An abbreviation of two items, the literal 1 and a blob, and then its use.
                [(2, id_width), (2, 5), (1, 1), (1, 8), (0, 1), (5, 3), (4, id_width)]
                    .into_iter()
                    .for_each(|(value, width)| self.fixed(value, width));
                self.variable(bytes.len() as u64, 6);
                self.align();
                bytes.iter().for_each(|&byte| self.fixed(byte.into(), 8));
                self.align();
            }
        }
    }
}

/// A file with one module, whose table of names is `abc`.
pub fn file(producer: &str, mut module: Vec<Item>) -> Vec<u8> {
    module.insert(0, record(1, &[2]));
    let name = Item::Record(1, producer.bytes().map(u64::from).collect());
    let mut bits = Bits::default();
    bits.fixed(0xdec0_4342, 32);
    for block in [Item::Block(13, vec![name]), Item::Block(8, module), Item::Block(23, vec![Item::Blob(b"abc".into())])]
    {
        bits.item(&block, 2);
    }
    bits.0.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, &bit| sum << 1 | u8::from(bit))).collect()
}
