//! What a kernel needs of an adapter's float ops, beyond what WGSL promises.
//!
//! Some properties matter for nearly all operands, so a kernel that has the op is not run without them. The others matter
//! only for special values. On an adapter that lacks one of those, the shader watches for such values and sets a flag.

use super::{Flag, Translated, Translator, Word};
use crate::CannotTell;

/// A part of IEEE 754 that an adapter may not follow.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum FloatProperty {
    /// Sums and products round to nearest, with ties to even.
    Rounding,
    /// A product is rounded before it is added.
    NoContraction,
    Division,
    Sqrt,
    /// Conversions from integers of this word round to nearest, with ties to even.
    IntToFloat(Word),
    /// Sums, differences and roundings to an integer keep denormals.
    Denormals,
    DenormalProducts,
    /// Quotients and square roots keep denormals.
    DenormalQuotients,
    Nan,
    Infinity,
    NegativeZero,
}

impl FloatProperty {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rounding => "float sums and products",
            Self::NoContraction => "sums of products, without contraction,",
            Self::Division => "float division",
            Self::Sqrt => "square roots",
            Self::IntToFloat(Word::I32) => "conversions from i32",
            Self::IntToFloat(Word::I64) => "conversions from i64",
            Self::Denormals => "denormal floats",
            Self::DenormalProducts => "denormal products",
            Self::DenormalQuotients => "denormal quotients and roots",
            Self::Nan => "NaNs",
            Self::Infinity => "infinities",
            Self::NegativeZero => "negative zeros",
        }
    }
}

/// A property of the float type that is as wide as `word`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct FloatRequirement {
    pub property: FloatProperty,
    pub word: Word,
}

impl FloatRequirement {
    /// Every requirement that a kernel can have.
    pub fn all() -> impl Iterator<Item = Self> {
        use FloatProperty::*;
        let for_all_values = [Rounding, NoContraction, Division, Sqrt, IntToFloat(Word::I32), IntToFloat(Word::I64)];
        let for_special_values = [Denormals, DenormalProducts, DenormalQuotients, Nan, Infinity, NegativeZero];
        let properties = for_all_values.into_iter().chain(for_special_values);
        // An `f64` holds every `i32`.
        let all = properties.flat_map(|property| Word::ALL.map(|word| Self { property, word }));
        all.filter(|it| (it.property, it.word) != (IntToFloat(Word::I32), Word::I64))
    }

    pub fn title(self) -> String {
        format!("{} (f{})", self.property.name().trim_end_matches(','), self.word)
    }
}

impl Translator<'_> {
    /// Ends the translation unless the adapter has `property`.
    pub(super) fn require(&self, property: FloatProperty, word: Word) -> Translated {
        if (self.target.meets)(FloatRequirement { property, word })? {
            Ok(())
        } else {
            Err(CannotTell::Inexact(property.name()))
        }
    }

    /// Makes a run fail if the adapter lacks `property` and the WGSL `condition` holds here. In the condition, `_N(` stands
    /// for the suffix of a library function for `word`.
    pub(super) fn require_if(&mut self, property: FloatProperty, word: Word, condition: &str) -> Translated {
        let requirement = FloatRequirement { property, word };
        if !(self.target.meets)(requirement)? {
            let unmet = &mut self.state.unmet;
            let position = unmet.iter().position(|&known| known == requirement).unwrap_or_else(|| {
                unmet.push(requirement);
                unmet.len() - 1
            });
            self.flag_if(Flag::Needed(position), &condition.replace("_N(", &format!("_{word}(")));
        }
        Ok(())
    }
}
