//! The probabilities that steer the rules.

use crate::Choices;

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $percent:literal,)*) => {
        /// The probability of each feature in percent. It applies at every place where the feature could appear.
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct Odds {
            $($(#[$doc])* pub $name: u8,)*
        }

        impl Odds {
            pub const GENERAL: Self = Self { $($name: $percent,)* };

            pub fn named(&mut self, name: &str) -> Option<&mut u8> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }

            /// Swarm testing: turns each uncommon feature off or doubles its probability. A program with a few frequent
            /// features triggers bugs that an even mix of all features seldom does.
            pub fn swarm(self, choices: &mut Choices) -> Self {
                let mut mix = |percent: u8| match percent {
                    0 | 50.. => percent,
                    _ if choices.chance(50) => percent * 2,
                    _ => 0,
                };
                Self { $($name: mix(self.$name),)* }
            }
        }
    };
}

features! {
    /// An element is a float, where the op takes either.
    float: 30,
    /// A float is `f16` or `bf16`.
    half: 0,
    /// A float has at most 8 bits, or is `tf32`.
    narrow_float: 0,
    /// An element has 64 bits.
    wide: 25,
    /// An integer has fewer than 32 bits.
    narrow: 8,
    index_element: 14,
    /// A value has another element type than most of its program.
    mixed_types: 3,
    /// An op that works on scalars gets vectors instead.
    vector_operand: 0,
    /// An op that works on scalars gets tensors instead.
    tensor_operand: 0,
    constant_operand: 25,
    /// A constant is the end of a range, a power of two or its neighbour, a fraction, an infinity or the like.
    awkward_constant: 12,
    /// An argument holds such values.
    awkward_input: 0,
    /// An op has `nsw`, `nuw`, `exact` or a rounding mode, or an access has a hint.
    flags: 5,
    fastmath: 0,
    /// A statement is of the same op as the one before it.
    repeated_op: 0,
    /// A value that has a user is also returned or stored.
    also_observed: 3,
    /// A result is neither used nor observed.
    unused_result: 2,
    /// A stored or yielded value passes through any elementwise op.
    any_op: 3,
    /// Constants are defined at the top of the function, not at their uses.
    hoisted_constants: 50,

    dynamic_shape: 10,
    unit_dimension: 18,
    empty_dimension: 0,
    rank_zero: 0,
    /// A new operand of a `tosa` op has rank 4, as convolutions and pools need.
    image: 0,
    /// The result type of a `tosa` op leaves out sizes that follow from the operands.
    loose_result: 0,
    /// An operand of an elementwise `tosa` op lacks its leading dimensions of size 1, as MLIR 19 allows.
    lower_rank: 0,
    /// An offset, a size or a position is an operand, where it could be a literal.
    dynamic_position: 25,
    /// A slice has a stride, or an argument has a strided layout.
    strided: 2,
    /// A vector op has a mask.
    masked: 15,
    /// A `linalg` op works on memrefs.
    linalg_on_memrefs: 15,
    /// A `linalg.generic` starts from the maps and the payload of a named op.
    named_form: 35,
    /// One thing is changed in such an op.
    near_miss: 50,
    /// A payload uses `linalg.index`.
    linalg_index: 15,
    /// An operand of `vector.multi_reduction` is a product.
    reduced_product: 20,
    /// A tensor is updated through a padded copy.
    padded: 10,

    /// A bound is an `index` argument, which some inputs set so that the loop is empty or reversed.
    symbolic_bound: 14,
    /// A bound is a value that an earlier op computed.
    computed_bound: 5,
    min_max_bound: 6,
    /// A bound uses an outer induction variable.
    triangular_bound: 8,
    /// The lower bound is not zero.
    shifted_bound: 25,
    /// Constant bounds give one trip or none, or are reversed.
    short_loop: 4,
    step: 14,
    /// The induction variable of an `scf` loop is an integer, which may run near the end of its type.
    integer_counter: 12,
    /// Such a loop compares unsigned.
    unsigned: 15,
    /// The induction variable is multiplied or added to before anything else uses it.
    scaled_variable: 0,
    /// The body of a loop computes a value from the loop's bounds.
    bound_in_body: 0,
    /// A nest has the same bounds as the previous one, or nearly the same.
    same_bounds: 50,
    iter_args: 12,
    /// An `iter_arg` is not a plain reduction: it is swapped with another, read in the body, or replaced.
    recurrence: 40,
    /// A loop carries a tensor.
    carried_tensor: 0,
    /// A loop carries a vector.
    carried_vector: 0,
    /// A parallel loop has reductions.
    reduction: 25,
    /// Loops may carry reductions even if the pass trusts its caller.
    trusted_reduction: 0,
    /// An inner loop has statements or a second loop next to it.
    imperfect: 12,
    /// An innermost loop has one more statement. This is drawn twice for each loop.
    longer_body: 50,
    /// One loop encloses the whole function.
    enclosing_loop: 3,

    /// An access is an `affine` op where it can be.
    affine_access: 97,
    /// Subscripts and bounds are computed by `affine` ops, not by `arith`.
    affine_arithmetic: 80,
    /// An operand is a load.
    load: 70,
    /// A load reads a buffer that the previous nest wrote.
    consumer: 60,
    /// A subscript is strided, reversed or skewed, or holds a symbol.
    complex_subscript: 10,
    /// Subscripts take the induction variables in another order than the loops do.
    transposed: 18,
    /// A subscript of a load has an offset of 1 or -1.
    neighbour: 30,
    /// A subscript has `mod`, `floordiv` or `ceildiv`.
    divided_subscript: 5,
    /// A subscript is multiplied or divided by a symbol.
    semi_affine: 1,
    /// An access has a dependence on a store of the same nest, with a distance of any sign in each dimension.
    any_distance: 12,
    /// Like `any_distance`, but the distance has one sign in all dimensions.
    forward_distance: 12,
    /// The subscripts of a store leave out an induction variable, so that several iterations write one element.
    shared_element: 10,
    /// A store has one more subscript, a constant.
    fixed_subscript: 4,
    /// A nest writes a buffer that the previous nest wrote.
    same_destination: 10,
    /// A new buffer is allocated in the function.
    temporary: 12,
    /// A new buffer is a global.
    global: 3,
    /// An allocation is freed at the end of its block.
    dealloc: 50,
    /// An access goes through a cast or a view of its buffer.
    alias: 2,
    /// Subscripts of an `affine` access are computed by `affine.apply`.
    applied: 4,

    /// An `scf.forall` is mapped to GPU blocks.
    mapped_blocks: 0,
    /// The work of a block is done by loops that are mapped to threads.
    mapped_threads: 0,
    /// A launch has blocks of 8 x 2 x 1 threads and no workgroup memory. Upstream's passes can give SPIR-V kernels only one
    /// workgroup size for a whole module.
    fixed_block: 0,
}
