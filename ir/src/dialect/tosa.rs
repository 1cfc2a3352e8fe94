//! The reductions of the `tosa` dialect.

named_enum! {
    /// Reduces along the dimension in `axis`.
    TosaReduce {
        Sum "tosa.reduce_sum",
        Product "tosa.reduce_product",
        Min "tosa.reduce_min",
        Max "tosa.reduce_max",
        All "tosa.reduce_all",
        Any "tosa.reduce_any",
    }
}
