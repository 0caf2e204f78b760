//! The unit of loading: a file, or a part of a large one.
//!
//! DTED and HGT tiles share their edge posts, but most GeoTIFF tiles only abut, which leaves a
//! cell's width between them. A tile closes that gap by borrowing its neighbours' first posts.

use std::sync::{Arc, OnceLock};

use super::projection::Projections;
use super::source::{Source, Window};
use super::{Error, voids};
use crate::coordinates::Bounds;
use crate::surface::sheet::Sheet;

#[derive(Clone)]
pub(super) struct Tile {
    pub source: usize,
    window: Window,
    /// The files that abut its own, and where their first posts lie.
    lenders: Vec<(usize, [isize; 2])>,
    pub bounds: Bounds,
    pub sheet: Option<Arc<Sheet>>,
    pub voids_filled: usize,
    /// Those two, as whichever of its clones was loaded first found them.
    shared: Arc<OnceLock<(Arc<Sheet>, usize)>>,
}

impl Tile {
    /// The tiles of `sources[index]`.
    pub fn cut(sources: &[Source], index: usize, projections: &mut Projections) -> Result<Vec<Self>, Error> {
        let source = &sources[index];
        let abuts = |offset: [isize; 2], axis: usize| offset[axis] == source.size[axis] as isize;
        let lenders: Vec<_> = (0..)
            .zip(sources)
            .filter_map(|(index, other)| Some((index, source.offset_of(other)?)))
            .filter(|&(_, offset)| abuts(offset, 0) || abuts(offset, 1))
            .collect();
        let borrows =
            |axis: usize| lenders.iter().any(|&(_, offset)| abuts(offset, axis) && !abuts(offset, 1 - axis));
        let whole =
            Window { first: [0, 0], size: [0, 1].map(|axis| source.size[axis] + usize::from(borrows(axis))) };
        let mut windows = Vec::new();
        source.cut(whole, projections, &mut windows).map_err(|fault| fault.in_file(&source.path))?;
        let tile = |(window, bounds)| Self {
            source: index,
            window,
            lenders: lenders.clone(),
            bounds,
            sheet: None,
            voids_filled: 0,
            shared: Arc::default(),
        };
        Ok(windows.into_iter().map(tile).collect())
    }

    pub fn load(&mut self, sources: &[Source]) -> Result<(), Error> {
        let loaded = self.shared.get().cloned().map_or_else(|| self.read_sheet(sources), Ok)?;
        let (sheet, voids_filled) = self.shared.get_or_init(|| loaded).clone();
        (self.sheet, self.voids_filled) = (Some(sheet), voids_filled);
        Ok(())
    }

    /// Also counts the voids that it filled.
    fn read_sheet(&self, sources: &[Source]) -> Result<(Arc<Sheet>, usize), Error> {
        let source = &sources[self.source];
        let frame = source.frame(self.window, self.bounds).map_err(|fault| fault.in_file(&source.path))?;
        let (own, mut posts) = self.read(source, [0, 0])?;
        let voids_filled = voids::fill(&mut posts, own.size, source.is_whole);
        if own.size != self.window.size {
            let mut wider = vec![f32::NAN; self.window.size[0] * self.window.size[1]];
            self.paste(own, &posts, &mut wider);
            for &(lender, offset) in &self.lenders {
                let (part, mut lent) = self.read(&sources[lender], offset)?;
                let in_own_unit = |post: f32| {
                    (sources[lender].unit.metres(post.into()) - source.unit.offset_m) / source.unit.scale_m
                };
                lent.iter_mut().for_each(|post| *post = in_own_unit(*post) as f32);
                self.paste(part, &lent, &mut wider);
            }
            // Voids among the borrowed posts are counted by their own tiles.
            voids::fill(&mut wider, self.window.size, source.is_whole);
            posts = wider;
        }
        Ok((Arc::new(Sheet::new(frame, self.window.size, posts, source.unit)), voids_filled))
    }

    /// The part of this tile that `source` has, when its first post is at `offset`; and those posts.
    fn read(&self, source: &Source, offset: [isize; 2]) -> Result<(Window, Vec<f32>), Error> {
        let (mut in_tile, mut in_source) = (self.window, self.window);
        for (axis, offset) in offset.into_iter().enumerate() {
            let start = self.window.first[axis] as isize - offset;
            let [first, end] = [start, start + self.window.size[axis] as isize]
                .map(|at| at.clamp(0, source.size[axis] as isize));
            (in_source.first[axis], in_tile.first[axis]) = (first as usize, (first - start).max(0) as usize);
            in_source.size[axis] = (end - first) as usize;
        }
        in_tile.size = in_source.size;
        if in_source.size.contains(&0) {
            return Ok((in_tile, Vec::new()));
        }
        Ok((in_tile, source.read(in_source).map_err(|fault| fault.in_file(&source.path))?))
    }

    fn paste(&self, part: Window, posts: &[f32], onto: &mut [f32]) {
        for (row, posts) in (part.first[1]..).zip(posts.chunks(part.size[0].max(1))) {
            onto[row * self.window.size[0] + part.first[0]..][..posts.len()].copy_from_slice(posts);
        }
    }
}
