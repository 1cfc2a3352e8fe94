//! The ops of the `vector` dialect that exist only for scalable vectors.

named_enum! {
    /// An op whose meaning depends on `vscale`.
    Scalable {
        Vscale "vector.vscale",
        Extract "vector.scalable.extract",
        Insert "vector.scalable.insert",
    }
}
