/// Why a call was refused. The scene is then as it was before.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is out of range or makes no sense.
    #[error("`{field}` {cause}")]
    Invalid {
        /// The field's name as in a scene file, such as `radius` or `cone.angle`.
        field: &'static str,
        /// What is wrong, as the rest of a sentence that starts with the field.
        cause: String,
    },
    /// A handle names something that was removed, or that belongs to another scene.
    #[error("this {0} is not in the scene: it was removed, or its handle is from another scene")]
    Stale(&'static str),
    /// A frame needs more than the device allows.
    #[error("{what} is {size}, past the device's limit of {limit}")]
    TooLarge {
        /// What was measured.
        what: &'static str,
        /// What the frame needs.
        size: u64,
        /// What the device allows.
        limit: u64,
    },
    /// The device failed while a [`Headless`](crate::Headless) waited for it.
    #[error("the graphics device failed: {0}")]
    Device(String),
}

impl Error {
    pub(crate) fn invalid(field: &'static str, cause: impl Into<String>) -> Self {
        Self::Invalid { field, cause: cause.into() }
    }
}
