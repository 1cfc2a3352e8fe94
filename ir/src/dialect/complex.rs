//! The `complex` dialect.

named_enum! {
    /// An op on complex numbers.
    Complex {
        Create "complex.create",
    }
}
