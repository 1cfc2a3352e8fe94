//! Translates thread and block ids, barriers, shuffles and reductions across threads.
//!
//! Subgroups of 32 lanes are emulated through workgroup memory, because the adapter's own may have another size.

use loopcheck_ir::dialect::arith::{AtomicKind, IntBinary};
use loopcheck_ir::dialect::gpu::{Dimension, GpuId, SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{Attr, OpId, OpKind, ValueId};

use super::code::{Statement, SyncPoint};
use super::loops::LoopBounds;
use super::narrowing::Range;
use super::scalar::bool_to_i1;
use super::{MAX_GRID, Parameter, Translated, Translator, Value, Word, untranslatable};

const _: () = assert!(SUBGROUP_SIZE == 32, "the shaders assume subgroups of 32 lanes");

const LANE: &str = "(thread_index & 31)";
const FIRST_LANE: &str = "(thread_index & ~31)";

impl Translator<'_> {
    pub(super) fn gpu_id(&mut self, result: ValueId, id: GpuId, axis: usize) {
        let (name, size, threads) = (Dimension::ALL[axis].name(), i64::from(self.block[axis]), self.threads() as i64);
        let up_to = |text: String, high: i64| Value::Narrowed(text, Range { low: 0, high });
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
            GpuId::SubgroupId => up_to("thread_index >> 5u".into(), threads / 32),
            GpuId::NumSubgroups => Value::index((threads - 1) / 32 + 1),
            GpuId::SubgroupSize => Value::index(32),
        };
        self.set_varying(result, matches!(id, GpuId::ThreadId | GpuId::GlobalId | GpuId::LaneId | GpuId::SubgroupId));
        self.define_value(result, &value);
    }

    pub(super) fn id_op(&mut self, op: OpId, id: GpuId) -> Translated {
        let dimension = self.module.attr(op, "dimension").and_then(Dimension::from_attr);
        self.gpu_id(self.module.result(op), id, dimension.map_or(0, |dimension| dimension as usize));
        Ok(())
    }

    /// Emits a synchronisation point, at which the thread waits for `lanes` lanes or else for the whole block.
    fn synchronize(&mut self, lanes: Option<String>, exchanged: Option<ValueId>) -> Translated {
        let exchanged = match exchanged {
            Some(value) => Some((self.scalar(value)?, self.scalar_type(value)?.word())),
            None => None,
        };
        let state = &mut self.state;
        state
            .exchanged_words
            .extend(exchanged.as_ref().map(|&(_, word)| word).filter(|word| !state.exchanged_words.contains(word)));
        state.needs_rounds |= state.is_divergent;
        state.sync_points += 1;
        state.code.push(Statement::Sync(SyncPoint { number: state.sync_points, lanes, exchanged }));
        Ok(())
    }

    pub(super) fn barrier(&mut self) -> Translated {
        self.synchronize(None, None)
    }

    pub(super) fn shuffle(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operands, results) = (module.operands(op), module.results(op));
        let (word, offset, width) =
            (self.scalar_type(operands[0])?.word(), self.scalar(operands[1])?, self.scalar(operands[2])?);
        // A lane beyond the width takes no part in the shuffle, so it waits for no other lane.
        let lanes = self.temporary(Word::I32, &format!("select(0, {width}, {LANE} < {width})"));
        self.synchronize(Some(lanes.clone()), Some(operands[0]))?;
        let source = match module.attr(op, "mode").and_then(ShuffleMode::from_attr).expect("a verified shuffle") {
            ShuffleMode::Xor => format!("{LANE} ^ {offset}"),
            ShuffleMode::Up => format!("{LANE} - {offset}"),
            ShuffleMode::Down => format!("{LANE} + {offset}"),
            ShuffleMode::Idx => offset,
        };
        let source = self.temporary(Word::I32, &source);
        self.define(results[1], &bool_to_i1(&format!("u32({source}) < u32({lanes})")))?;
        self.define(results[0], &format!("slots_{word}[{FIRST_LANE} + ({source} & 31)]"))
    }

    /// Translates a reduction across threads. Each thread combines all the values itself, in thread order as the
    /// reference interpreter does, so that floats round in the same way.
    pub(super) fn reduction(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operand, result) = (module.operands(op)[0], module.result(op));
        let (first, end, stride) = if module.kind(op) == OpKind::GpuAllReduce {
            self.synchronize(None, Some(operand))?;
            ("0".to_owned(), "THREADS".to_owned(), 1)
        } else {
            let number = |name, default| module.attr(op, name).and_then(Attr::as_int).unwrap_or(default);
            let (size, stride) = (number("cluster_size", SUBGROUP_SIZE as i64), number("cluster_stride", 1));
            let span = size.saturating_mul(stride);
            if span > SUBGROUP_SIZE as i64 {
                return untranslatable("a cluster that does not fit in a subgroup");
            }
            self.synchronize(Some(format!("min(32, THREADS - {FIRST_LANE})")), Some(operand))?;
            let start = format!("(thread_index & ~{})", span - 1);
            (format!("{start} + (thread_index & {})", stride - 1), format!("min(THREADS, {start} + {span})"), stride)
        };
        let (scalar_type, keyword) = (self.scalar_type(result)?, module.attr(op, "op").and_then(Attr::as_keyword));
        let (word, kind) =
            (scalar_type.word(), keyword.and_then(|keyword| AtomicKind::of_keyword(keyword, module.type_of(result))));
        self.define(result, &format!("slots_{word}[{first}]"))?;
        let total = self.scalar(result)?;
        let counter = LoopBounds::from_i32(&format!("{first} + {stride}"), &end, &stride.to_string());
        self.emit_loop_nest(&[counter], true, &mut |this, ivs| {
            let next = this.temporary(word, &format!("slots_{word}[{}]", ivs[0].low_i32()));
            let combined = match kind {
                Some(kind) => this.combine(kind, scalar_type, &total, &next)?,
                None => this.apply(module.regions(op)[0], word, &[&total, &next])?,
            };
            this.line(format!("{total} = {combined};"));
            Ok(())
        })
    }
}
