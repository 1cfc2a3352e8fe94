//! Ids, and the ops at which work items meet. Subgroups are emulated: an adapter's own have another size.

use loopcheck_ir::dialect::arith::{AtomicKind, IntBinary};
use loopcheck_ir::dialect::gpu::{Dimension, GpuId, SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{Attr, OpId, OpKind, ValueId};

use super::code::{Meeting, Statement};
use super::loops::Counter;
use super::scalar::truth;
use super::small::Range;
use super::{MAX_GRID, Parameter, Translated, Translator, Value, Word, untranslatable};

const _: () = assert!(SUBGROUP_SIZE == 32, "the text of the shaders counts on it");

const LANE: &str = "(item & 31)";
const FIRST_LANE: &str = "(item & ~31)";

impl Translator<'_> {
    pub(super) fn gpu_id(&mut self, result: ValueId, id: GpuId, axis: usize) {
        let (name, size, threads) = (Dimension::ALL[axis].name(), i64::from(self.block[axis]), self.threads() as i64);
        let up_to = |text: String, high: i64| Value::Small(text, Range { low: 0, high });
        let thread = up_to(format!("i32(thread_id.{name})"), size);
        let block = up_to(format!("i32(block_id.{name})"), MAX_GRID.into());
        let value = match id {
            GpuId::ThreadId => thread,
            GpuId::BlockId => block,
            GpuId::BlockDim => Value::index(size),
            GpuId::GridDim => up_to(self.parameter(Parameter::Grid(axis)), MAX_GRID.into()),
            GpuId::GlobalId => {
                Value::binary(IntBinary::AddI, &Value::binary(IntBinary::MulI, &block, &Value::index(size)), &thread)
            }
            GpuId::LaneId => up_to(LANE.into(), 31),
            GpuId::SubgroupId => up_to("item >> 5u".into(), threads / 32),
            GpuId::NumSubgroups => Value::index((threads - 1) / 32 + 1),
            GpuId::SubgroupSize => Value::index(32),
        };
        self.set_varying(result, matches!(id, GpuId::ThreadId | GpuId::GlobalId | GpuId::LaneId | GpuId::SubgroupId));
        self.hold(result, &value);
    }

    pub(super) fn id_op(&mut self, op: OpId, id: GpuId) -> Translated {
        let dimension = self.module.attr(op, "dimension").and_then(Dimension::from_attr);
        self.gpu_id(self.module.result(op), id, dimension.map_or(0, |dimension| dimension as usize));
        Ok(())
    }

    fn meet(&mut self, lanes: Option<String>, offer: Option<ValueId>) -> Translated {
        let offer = match offer {
            Some(value) => Some((self.scalar(value)?, self.num(value)?.word())),
            None => None,
        };
        let state = &mut self.state;
        state.offered.extend(offer.as_ref().map(|&(_, word)| word).filter(|word| !state.offered.contains(word)));
        state.needs_rounds |= state.is_divergent;
        state.meetings += 1;
        state.code.push(Statement::Meet(Meeting { number: state.meetings, lanes, offer }));
        Ok(())
    }

    pub(super) fn barrier(&mut self) -> Translated {
        self.meet(None, None)
    }

    pub(super) fn shuffle(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operands, results) = (module.operands(op), module.results(op));
        let (word, offset, width) =
            (self.num(operands[0])?.word(), self.scalar(operands[1])?, self.scalar(operands[2])?);
        // A lane beyond the width takes no part, so it waits for nobody.
        let lanes = self.temporary(Word::Narrow, &format!("select(0, {width}, {LANE} < {width})"));
        self.meet(Some(lanes.clone()), Some(operands[0]))?;
        let source = match module.attr(op, "mode").and_then(ShuffleMode::from_attr).expect("a verified shuffle") {
            ShuffleMode::Xor => format!("{LANE} ^ {offset}"),
            ShuffleMode::Up => format!("{LANE} - {offset}"),
            ShuffleMode::Down => format!("{LANE} + {offset}"),
            ShuffleMode::Idx => offset,
        };
        let source = self.temporary(Word::Narrow, &source);
        self.define(results[1], &truth(&format!("u32({source}) < u32({lanes})")))?;
        self.define(results[0], &format!("slots_{word}[{FIRST_LANE} + ({source} & 31)]"))
    }

    /// Every item combines all offers for itself, from first to last as the reference does.
    pub(super) fn reduction(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operand, result) = (module.operands(op)[0], module.result(op));
        let (first, end, stride) = if module.kind(op) == OpKind::GpuAllReduce {
            self.meet(None, Some(operand))?;
            ("0".to_owned(), "THREADS".to_owned(), 1)
        } else {
            let number = |name, default| module.attr(op, name).and_then(Attr::as_int).unwrap_or(default);
            let (size, stride) = (number("cluster_size", SUBGROUP_SIZE as i64), number("cluster_stride", 1));
            let span = size.saturating_mul(stride);
            if span > SUBGROUP_SIZE as i64 {
                return untranslatable("a cluster that does not fit in a subgroup");
            }
            self.meet(Some(format!("min(32, THREADS - {FIRST_LANE})")), Some(operand))?;
            let start = format!("(item & ~{})", span - 1);
            (format!("{start} + (item & {})", stride - 1), format!("min(THREADS, {start} + {span})"), stride)
        };
        let (num, keyword) = (self.num(result)?, module.attr(op, "op").and_then(Attr::as_keyword));
        let (word, kind) =
            (num.word(), keyword.and_then(|keyword| AtomicKind::of_keyword(keyword, module.type_of(result))));
        self.define(result, &format!("slots_{word}[{first}]"))?;
        let total = self.scalar(result)?;
        let counter = Counter::narrow(&format!("{first} + {stride}"), &end, &stride.to_string());
        self.count(&[counter], true, &mut |this, ivs| {
            let next = this.temporary(word, &format!("slots_{word}[{}]", ivs[0].narrow()));
            let combined = match kind {
                Some(kind) => this.combine(kind, num, &total, &next)?,
                None => this.apply(module.regions(op)[0], word, &[&total, &next])?,
            };
            this.line(format!("{total} = {combined};"));
            Ok(())
        })
    }
}
