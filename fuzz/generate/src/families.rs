//! The list of all families and their profiles.

use crate::{Family, Profile, affine, arith, gpu, scf, structured};

static FAMILIES: &[&Family] = &[&affine::FAMILY, &scf::FAMILY, &gpu::FAMILY, &structured::FAMILY, &arith::FAMILY];

impl Profile {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FAMILIES.iter().flat_map(|family| family.profiles)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let name = match name {
            "mixed" | "cf" => "scf",
            "math" | "index" => "arith",
            "vector" => "vector-reductions",
            "tensor" | "bufferization" => "scf-tensors",
            "memref" => "scf-views",
            "linalg-memrefs" => "linalg",
            name => name,
        };
        Self::all().find(|profile| profile.name == name)
    }

    pub fn family(&self) -> &'static Family {
        let holds = |family: &&&Family| family.profiles.iter().any(|profile| std::ptr::eq(profile, self));
        FAMILIES.iter().find(holds).expect("every profile stands in a family's table")
    }
}
