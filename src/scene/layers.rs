/// A set of the layers 0 to 31.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Layers(pub u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// The set of the given layers. Numbers past 31 name no layer.
    pub fn of(layers: impl IntoIterator<Item = u8>) -> Self {
        Self(layers.into_iter().fold(0, |bits, layer| bits | 1u32.checked_shl(layer.into()).unwrap_or(0)))
    }

    /// Whether `layer` is in the set.
    #[inline]
    pub fn contains(self, layer: u8) -> bool {
        self.0.checked_shr(layer.into()).is_some_and(|bits| bits & 1 == 1)
    }

    /// The layers that are in both sets.
    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::ALL
    }
}
