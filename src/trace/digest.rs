//! Hashes of inputs, which are the same on every run and platform.

use bytemuck::NoUninit;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A 64-bit hash that is built up value by value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub(crate) fn of<T: NoUninit>(values: &[T]) -> Self {
        Self::default().with(values)
    }

    pub(crate) fn with<T: NoUninit>(self, values: &[T]) -> Self {
        Self(xxh3_64_with_seed(bytemuck::cast_slice(values), self.0))
    }

    pub(crate) fn then(self, next: Self) -> Self {
        self.with(&[next.0])
    }
}

/// The hash of a set, whose order does not matter.
impl FromIterator<Digest> for Digest {
    fn from_iter<I: IntoIterator<Item = Digest>>(members: I) -> Self {
        Self(members.into_iter().fold(0, |sum, member| sum.wrapping_add(member.0)))
    }
}
