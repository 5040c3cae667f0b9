//! The part of protobuf's wire format that CIFF needs. A generated decoder would make a struct of every posting.

use trommel_engine::format::{read_varint, write_varint};

const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const BYTES: u64 = 2;
const FIXED_32: u64 = 5;

/// Why the bytes are not the message that they should be.
pub type Fault = String;

/// The value of one field of a message.
#[derive(Clone, Copy)]
pub enum Value<'m> {
    Number(u64),
    Bytes(&'m [u8]),
    Unused,
}

impl<'m> Value<'m> {
    /// The value of a signed 64-bit field that may not be negative.
    pub fn count(self, name: &str) -> Result<u64, Fault> {
        match self {
            Self::Number(number) if number as i64 >= 0 => Ok(number),
            Self::Number(number) => Err(format!("{name} is negative: {}", number as i64)),
            _ => Err(format!("{name} is not an integer")),
        }
    }

    /// The same for a signed 32-bit field.
    pub fn small_count(self, name: &str) -> Result<u32, Fault> {
        let count = self.count(name)?;
        i32::try_from(count).map(i32::cast_unsigned).map_err(|_| format!("{name} is too large: {count}"))
    }

    pub fn bytes(self, name: &str) -> Result<&'m [u8], Fault> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(format!("{name} is not a string or a message")) }
    }

    pub fn text(self, name: &str) -> Result<&'m str, Fault> {
        str::from_utf8(self.bytes(name)?).map_err(|_| format!("{name} is not UTF-8"))
    }
}

/// Takes a field off the front of `message`, and gives its number and value.
pub fn read_field<'m>(message: &mut &'m [u8]) -> Result<(u64, Value<'m>), Fault> {
    let mut read = || {
        let key = read_varint(message)?;
        let value = match key & 7 {
            VARINT => Value::Number(read_varint(message)?),
            FIXED_64 => message.split_off(..8).map(|_| Value::Unused)?,
            BYTES => {
                let length = read_varint(message)?;
                Value::Bytes(message.split_off(..length as usize)?)
            }
            FIXED_32 => message.split_off(..4).map(|_| Value::Unused)?,
            _ => return None,
        };
        Some((key >> 3, value))
    };
    read().ok_or_else(|| "it is not a protobuf message".to_owned())
}

/// The byte that starts a field of integers. `field` is under 16.
pub const fn number_key(field: u8) -> u8 {
    field << 3 | VARINT as u8
}

/// The byte that starts a string or an inner message.
pub const fn bytes_key(field: u8) -> u8 {
    field << 3 | BYTES as u8
}

/// Like the writers below, it leaves out a field that has its default value.
#[inline]
pub fn write_number(out: &mut Vec<u8>, field: u8, number: u64) {
    if number != 0 {
        out.push(number_key(field));
        write_varint(out, number);
    }
}

pub fn write_double(out: &mut Vec<u8>, field: u8, number: f64) {
    if number != 0.0 {
        out.push(field << 3 | FIXED_64 as u8);
        out.extend(number.to_le_bytes());
    }
}

pub fn write_text(out: &mut Vec<u8>, field: u8, text: &str) {
    if !text.is_empty() {
        out.push(bytes_key(field));
        write_varint(out, text.len() as u64);
        out.extend_from_slice(text.as_bytes());
    }
}
