//! The birthday problem, for codes that are drawn evenly from a space.

/// The pairs among `links` codes that can be expected to be alike.
pub fn expected_collisions(links: u64, space: u128) -> f64 {
    links as f64 * links.saturating_sub(1) as f64 / 2.0 / space as f64
}

/// The chance that any two of them are.
pub fn of_any_collision(links: u64, space: u128) -> f64 {
    -(-expected_collisions(links, space)).exp_m1()
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_known_figures_for_five_characters() {
        for (links, chance) in [(1_000, 5.456e-4), (4_292, 0.01), (35_638, 0.5), (100_000, 0.995)] {
            let found = super::of_any_collision(links, 62u128.pow(5));
            assert!((found / chance - 1.0).abs() < 0.002, "{found} at {links}");
        }
        assert_eq!(super::of_any_collision(1, 62), 0.0);
    }
}
