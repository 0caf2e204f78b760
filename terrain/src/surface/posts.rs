//! A sheet's heights in memory.

use std::ops::Deref;

/// Heights above sea level, row by row, in the sheet's unit.
pub(crate) enum Posts {
    Whole(Padded<i16>),
    Real(Padded<f32>),
}

impl Posts {
    /// In 16 bits, if that loses nothing.
    pub fn new(posts: &[f32], columns: usize) -> Self {
        // Adding this leaves a small whole number in the lowest bits. Unlike a cast, it is vectorised.
        const SHIFT: f32 = 12_582_912.0;
        let whole = |post: &f32| (post + SHIFT).to_bits() as i16;
        let is_whole =
            |row: &[f32]| row.iter().fold(true, |all, post| all & (f32::from(whole(post)) == *post));
        if posts.chunks(columns).all(is_whole) {
            Self::Whole(Padded::new(posts.iter().map(whole), columns + 1))
        } else {
            Self::Real(Padded::new(posts.iter().copied(), columns + 1))
        }
    }

    #[inline(always)]
    pub fn at<const N: usize>(&self, indexes: [usize; N]) -> [f64; N] {
        match self {
            Self::Whole(posts) => indexes.map(|at| f64::from(posts.all[posts.padding + at])),
            Self::Real(posts) => indexes.map(|at| f64::from(posts.all[posts.padding + at])),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Whole(posts) => bytemuck::cast_slice(posts),
            Self::Real(posts) => bytemuck::cast_slice(posts),
        }
    }
}

/// Posts with spare ones before and after, so that even those on the rim have neighbours to read.
pub(crate) struct Padded<P> {
    pub all: Vec<P>,
    pub padding: usize,
}

impl<P: Copy + Default> Padded<P> {
    fn new(posts: impl ExactSizeIterator<Item = P>, padding: usize) -> Self {
        let mut all = on_huge_pages(posts.len() + 2 * padding);
        all.resize(padding, P::default());
        all.extend(posts);
        all.resize(all.len() + padding, P::default());
        Self { all, padding }
    }
}

impl<P> Deref for Padded<P> {
    type Target = [P];

    #[inline]
    fn deref(&self) -> &[P] {
        &self.all[self.padding..self.all.len() - self.padding]
    }
}

/// An empty vector. Rays land all over a tile, and on small pages each would first wait for the page tables.
fn on_huge_pages<T>(capacity: usize) -> Vec<T> {
    #[allow(unused_mut)]
    let mut vector = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = vector.as_mut_ptr().cast::<u8>();
        let before = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let length = (capacity * size_of::<T>()).saturating_sub(before) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within the vector, and this advice changes no contents. It may be declined.
        #[allow(unsafe_code)]
        let _ = unsafe { libc::madvise(start.wrapping_add(before).cast(), length, libc::MADV_HUGEPAGE) };
    }
    vector
}
