//! The reductions of the `tosa` dialect.

named_enum! {
    /// An op that reduces a tensor along the dimension in its `axis` attribute.
    TosaReduce {
        Sum "tosa.reduce_sum",
        Product "tosa.reduce_product",
        Min "tosa.reduce_min",
        Max "tosa.reduce_max",
        All "tosa.reduce_all",
        Any "tosa.reduce_any",
    }
}

named_enum! {
    /// Any other op on tensors or shapes.
    Tosa {
        Identity "tosa.identity",
    }
}
