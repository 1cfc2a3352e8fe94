//! The form of a description, and the checks that it must pass when it is read.

use std::collections::BTreeMap;
use std::ops::Range;

use loopcheck_ir::{OpKind, Type, parse_type};
use serde::Deserialize;
use toml::{Spanned, Value};

/// The table `[ops]` or `[types]` of a TOML file.
pub type Table = BTreeMap<String, Spanned<Value>>;

/// What is wrong with a description, and the bytes of its file that hold it.
#[derive(Debug)]
pub struct Invalid {
    pub span: Range<usize>,
    pub message: String,
}

#[derive(Clone, PartialEq, Debug, Default)]
pub(crate) enum Meaning {
    /// This turns off a description that is built in, or that stands in an outer folder.
    #[default]
    Unknown,
    Op(OpKind),
    Identity,
    Region,
    Input,
    Buffer,
    Load,
    Store,
    Pure,
    Placeholder,
    Nothing,
    Function(String),
    Lowered(Vec<String>),
}

/// A number in here is that of an operand group, or of an operand if the op has no `operandSegmentSizes`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OpDescription {
    is: Option<String>,
    function: Option<String>,
    lower: Option<String>,
    #[serde(skip)]
    pub meaning: Meaning,
    /// The operands that count.
    pub operands: Option<Vec<usize>>,
    /// Where the dynamic sizes of the results start.
    pub sizes: Option<usize>,
    /// Where the dynamic sizes of the first operand start.
    pub operand_sizes: Option<usize>,
    /// The offsets, sizes and strides of a load or a store.
    pub slice: Vec<usize>,
    /// Where a buffer starts, in bytes.
    pub offset: Option<usize>,
    /// The attributes that tell one input or buffer from another.
    pub key: Vec<String>,
    /// The attributes that do not change what the op computes.
    pub ignore: Vec<String>,
    /// The attributes with which the description does not hold.
    pub unless: Vec<String>,
    /// The attribute that holds the alignment of a buffer.
    pub alignment: Option<String>,
    /// The attribute that promises ranges and divisors of the operands.
    pub ranges: Option<String>,
    /// The attribute that says, for each result, which operand it overwrites.
    pub tied: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum TypeDescription {
    Unknown,
    Wrapper,
    Buffer,
    /// An attribute that says how values are laid out, and not what they are.
    Layout,
    Is(Type),
}

const MEANINGS: [(&str, Meaning); 10] = [
    ("identity", Meaning::Identity),
    ("region", Meaning::Region),
    ("input", Meaning::Input),
    ("buffer", Meaning::Buffer),
    ("load", Meaning::Load),
    ("store", Meaning::Store),
    ("pure", Meaning::Pure),
    ("placeholder", Meaning::Placeholder),
    ("nothing", Meaning::Nothing),
    ("unknown", Meaning::Unknown),
];

fn meaning_of(word: &str) -> Result<Meaning, String> {
    let op = Some(OpKind::from_name(word)).filter(|kind| !matches!(kind, OpKind::Other(_))).map(Meaning::Op);
    MEANINGS.into_iter().find(|it| it.0 == word).map(|it| it.1).or(op).ok_or_else(|| {
        format!("`{word}` is no op that loopcheck runs, and none of {}", MEANINGS.map(|it| it.0).join(", "))
    })
}

impl OpDescription {
    fn read(value: &Value) -> Result<Self, String> {
        let it: Self = match value {
            Value::String(word) => Self { is: Some(word.clone()), ..Self::default() },
            value => value.clone().try_into().map_err(|error: toml::de::Error| error.message().to_owned())?,
        };
        let meaning = match (&it.is, &it.function, &it.lower) {
            (Some(word), None, None) => meaning_of(word)?,
            (None, Some(text), None) => Meaning::Function(text.clone()),
            (None, None, Some(flags)) => {
                Meaning::Lowered(shlex::split(flags).ok_or("a quote in `lower` is not closed")?)
            }
            _ => return Err("a description needs exactly one of `is`, `function` and `lower`".into()),
        };
        match meaning {
            Meaning::Load | Meaning::Store if !(1..=3).contains(&it.slice.len()) => {
                Err("`slice` must name the operands for the offsets, and may name those for sizes and strides".into())
            }
            meaning => Ok(Self { meaning, ..it }),
        }
    }

    /// A list gives several descriptions, of which an op gets the first that fits it.
    pub fn read_all(name: &str, value: &Value) -> Result<Vec<Self>, String> {
        if !name.contains('.') {
            return Err(format!("`{name}` lacks its dialect; a name with a dot needs quotes, as in \"{name}.op\""));
        } else if !matches!(OpKind::from_name(name), OpKind::Other(_)) {
            return Err(format!("loopcheck runs `{name}` itself, so it cannot be described"));
        }
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(Self::read).collect()
    }
}

impl TypeDescription {
    pub fn read(name: &str, value: &Value) -> Result<Self, String> {
        match (name.chars().next(), value.as_str()) {
            (Some('!' | '#'), Some("unknown")) => Ok(Self::Unknown),
            (Some('#'), Some("layout")) => Ok(Self::Layout),
            (Some('#'), _) => Err("an attribute can only be described as \"layout\" or \"unknown\"".into()),
            (Some('!'), Some("wrapper")) => Ok(Self::Wrapper),
            (Some('!'), Some("buffer")) => Ok(Self::Buffer),
            (Some('!'), word) => word.and_then(parse_type).map(Self::Is).ok_or_else(|| {
                "a type can be described as \"wrapper\", \"buffer\", \"unknown\", or a type such as \"i32\"".into()
            }),
            _ => Err(format!("`{name}` must start with `!` for a type, or with `#` for an attribute")),
        }
    }
}
