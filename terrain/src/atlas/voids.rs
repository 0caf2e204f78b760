//! Posts without a height. A void in the data is filled; where the data simply ends, nothing is made up.

/// A patch is where the data ends if it is more than this share of the tile,
const MOST_OF_AREA: f64 = 0.1;
/// or runs along the tile's rim for more than this share of a side.
const MOST_OF_SIDE: f64 = 0.125;
/// In a small raster, this many posts are a void all the same.
const ALWAYS_VOID: f64 = 8.0;
/// Passes that even out the creases left by filling from the rim.
const SMOOTHING_PASSES: usize = 8;

/// Gives heights to the NaNs that are voids, and counts them.
pub(super) fn fill(posts: &mut [f32], [columns, rows]: [usize; 2], is_whole: bool) -> usize {
    let around = |at: usize| {
        let (column, row) = (at % columns, at / columns);
        let beside = [(column > 0).then(|| at - 1), (column + 1 < columns).then_some(at + 1)];
        beside
            .into_iter()
            .chain([at.checked_sub(columns), (row + 1 < rows).then_some(at + columns)])
            .flatten()
    };
    let most_posts = (MOST_OF_AREA * posts.len() as f64).max(ALWAYS_VOID);
    let most_on_rim = (MOST_OF_SIDE * columns.min(rows) as f64).max(ALWAYS_VOID);
    let (mut met, mut filled) = (vec![false; posts.len()], 0);
    for start in (0..posts.len()).step_by(64) {
        let chunk = start..posts.len().min(start + 64);
        // A fold, because a loop that cannot stop early is vectorised.
        if !posts[chunk.clone()].iter().fold(false, |any, post| any | post.is_nan()) {
            continue;
        }
        for seed in chunk {
            if !posts[seed].is_nan() || met[seed] {
                continue;
            }
            let patch = spread(vec![seed], around, &mut met, true, posts);
            let on_rim = patch.iter().filter(|&&at| around(at).count() < 4).count();
            if patch.len() as f64 > most_posts || on_rim as f64 > most_on_rim || patch.len() == posts.len() {
                continue;
            }
            let shore =
                patch.iter().copied().filter(|&at| around(at).any(|next| !posts[next].is_nan())).collect();
            let inward = spread(shore, around, &mut met, false, posts);
            for &at in inward.iter().cycle().take(inward.len() * (1 + SMOOTHING_PASSES)) {
                let known = around(at).map(|next| posts[next]).filter(|post| !post.is_nan());
                let (sum, count) = known.fold((0.0, 0.0), |(sum, count), post| (sum + post, count + 1.0));
                posts[at] = sum / count;
            }
            if is_whole {
                patch.iter().for_each(|&at| posts[at] = posts[at].round());
            }
            filled += patch.len();
        }
    }
    filled
}

/// The NaNs that join onto `found`, nearest first. Each is given `mark`, and one that has it is passed by.
fn spread<I: Iterator<Item = usize>>(
    mut found: Vec<usize>,
    around: impl Fn(usize) -> I,
    marks: &mut [bool],
    mark: bool,
    posts: &[f32],
) -> Vec<usize> {
    found.iter().for_each(|&at| marks[at] = mark);
    let mut done = 0;
    while let Some(&at) = found.get(done) {
        for next in around(at).filter(|&next| posts[next].is_nan()) {
            if std::mem::replace(&mut marks[next], mark) != mark {
                found.push(next);
            }
        }
        done += 1;
    }
    found
}
