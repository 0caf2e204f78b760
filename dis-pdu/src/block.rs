//! Parts of a PDU whose size is fixed. binrw moves each as one block, so its fields cost one check in all.

use std::io::{self, Read, Seek, SeekFrom, Write};

use binrw::BinResult;
use bytes::BytesMut;

/// A value of a fixed size in network byte order. Each method moves `bytes` past it, and must be given room.
pub(crate) trait Block: Sized {
    const SIZE: usize;
    fn get(bytes: &mut &[u8]) -> Self;
    fn put(&self, bytes: &mut &mut [u8]);
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Block for $number {
            const SIZE: usize = size_of::<Self>();

            #[inline(always)]
            fn get(bytes: &mut &[u8]) -> Self {
                let (own, rest) = bytes.split_first_chunk().expect("a block has room for its fields");
                *bytes = rest;
                Self::from_be_bytes(*own)
            }

            #[inline(always)]
            fn put(&self, bytes: &mut &mut [u8]) {
                let (own, rest) = std::mem::take(bytes).split_at_mut(Self::SIZE);
                own.copy_from_slice(&self.to_be_bytes());
                *bytes = rest;
            }
        }
    )*};
}
numbers!(u8 u16 u32 i32 f32 f64);

impl<T: Block + Copy + Default, const N: usize> Block for [T; N] {
    const SIZE: usize = T::SIZE * N;

    #[inline(always)]
    fn get(bytes: &mut &[u8]) -> Self {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = T::get(bytes);
        }
        items
    }

    #[inline(always)]
    fn put(&self, bytes: &mut &mut [u8]) {
        for item in self {
            item.put(bytes);
        }
    }
}

#[inline(always)]
pub(crate) fn read_block<const N: usize>(reader: &mut impl Read) -> BinResult<[u8; N]> {
    let mut block = [0; N];
    reader.read_exact(&mut block)?;
    Ok(block)
}

/// Declares a struct whose fields, in the order written, are its layout.
macro_rules! block {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* pub $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $vis struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl $crate::block::Block for $name {
            const SIZE: usize = 0 $(+ <$type as $crate::block::Block>::SIZE)*;

            #[inline(always)]
            fn get(bytes: &mut &[u8]) -> Self {
                Self { $($field: $crate::block::Block::get(bytes),)* }
            }

            #[inline(always)]
            fn put(&self, bytes: &mut &mut [u8]) {
                $($crate::block::Block::put(&self.$field, bytes);)*
            }
        }

        impl binrw::BinRead for $name {
            type Args<'a> = ();

            #[inline(always)]
            fn read_options<R: std::io::Read + std::io::Seek>(
                reader: &mut R,
                _: binrw::Endian,
                (): (),
            ) -> binrw::BinResult<Self> {
                let block: [u8; <$name as $crate::block::Block>::SIZE] = $crate::block::read_block(reader)?;
                Ok($crate::block::Block::get(&mut &block[..]))
            }
        }

        impl binrw::BinWrite for $name {
            type Args<'a> = ();

            #[inline(always)]
            fn write_options<W: std::io::Write + std::io::Seek>(
                &self,
                writer: &mut W,
                _: binrw::Endian,
                (): (),
            ) -> binrw::BinResult<()> {
                let mut block = [0; <$name as $crate::block::Block>::SIZE];
                $crate::block::Block::put(self, &mut &mut block[..]);
                Ok(writer.write_all(&block)?)
            }
        }
    )*};
}
pub(crate) use block;

/// A count for a field of the type `N`.
#[inline(always)]
pub(crate) fn count<N: TryFrom<usize>>(items: usize) -> BinResult<N> {
    N::try_from(items).map_err(|_| io::Error::from(io::ErrorKind::InvalidInput).into())
}

/// Lets binrw append to a buffer. No layout here seeks, so it can only say where it is.
pub(crate) struct Appender<'a>(pub &'a mut BytesMut);

impl Write for Appender<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Appender<'_> {
    #[inline(always)]
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match to {
            SeekFrom::Current(0) => Ok(self.0.len() as u64),
            _ => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}
