//! Posts without a height.

/// Gives each NaN the mean of its neighbours, from the rim of each void inward, and counts them.
pub(super) fn fill(posts: &mut [f32], columns: usize) -> usize {
    let mut voids: Vec<_> = (0..posts.len()).filter(|&at| posts[at].is_nan()).collect();
    let count = voids.len();
    loop {
        let mean = |at: usize| {
            let beside = [
                (!at.is_multiple_of(columns)).then(|| at - 1),
                (at % columns + 1 < columns).then_some(at + 1),
            ];
            let around = beside.into_iter().chain([at.checked_sub(columns), Some(at + columns)]).flatten();
            let known = around.filter_map(|at| posts.get(at)).filter(|post| !post.is_nan());
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), post| (sum + post, count + 1.0));
            (count > 0.0).then(|| (at, sum / count))
        };
        let rim: Vec<_> = voids.iter().filter_map(|&at| mean(at)).collect();
        if rim.is_empty() {
            return count;
        }
        rim.into_iter().for_each(|(at, height_m)| posts[at] = height_m);
        voids.retain(|&at| posts[at].is_nan());
    }
}
