//! Translates thread and block ids, barriers, shuffles and reductions across threads.
//!
//! Subgroups of 32 lanes are emulated through workgroup memory, except where [`super::subgroups`] can use the adapter's
//! own.

use loopcheck_ir::dialect::arith::{AtomicKind, IntBinary};
use loopcheck_ir::dialect::gpu::{Dimension, GpuId, SUBGROUP_SIZE, ShuffleMode};
use loopcheck_ir::{Attr, OpId, OpKind, ValueId};

use super::code::{Statement, SyncPoint};
use super::loops::LoopBounds;
use super::narrowing::Range;
use super::scalar::bool_to_i1;
use super::{MAX_GRID, Parameter, ScalarType, Translated, Translator, Value, Word, untranslatable};

const _: () = assert!(SUBGROUP_SIZE == 32, "the shaders assume subgroups of 32 lanes");

const LANE: &str = "(thread_index & 31)";
const FIRST_LANE: &str = "(thread_index & ~31)";

/// The lanes of a subgroup that one `gpu.subgroup_reduce` combines.
#[derive(Clone, Copy)]
struct Cluster {
    size: i64,
    stride: i64,
}

struct Reduction {
    op: OpId,
    /// `None` if the op's region combines the values.
    kind: Option<AtomicKind>,
    scalar_type: ScalarType,
    /// `None` for a reduction over the whole block.
    cluster: Option<Cluster>,
}

impl Translator<'_> {
    pub(super) fn gpu_id(&mut self, result: ValueId, id: GpuId, axis: usize) {
        let (name, size, threads) =
            (Dimension::ALL[axis].name(), i64::from(self.target.block[axis]), self.threads() as i64);
        let up_to = |text: String, high: i64| Value::Narrowed(text, Range { low: 0, high });
        let thread = up_to(format!("i32(thread_id.{name})"), size - 1);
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
    fn synchronize(&mut self, lanes: Option<String>, exchanged: Option<&Value>, orders_memory: bool) {
        let exchanged = exchanged.map(|value| (self.text(value), value.word()));
        let state = &mut self.state;
        state
            .exchanged_words
            .extend(exchanged.as_ref().map(|&(_, word)| word).filter(|word| !state.exchanged_words.contains(word)));
        state.needs_rounds |= state.is_divergent;
        state.sync_points += 1;
        state.code.push(Statement::Sync(SyncPoint { number: state.sync_points, lanes, exchanged, orders_memory }));
    }

    /// Returns a variable with the value that `thread` gave at the last synchronisation point.
    fn exchanged_by(&mut self, word: Word, thread: &str) -> Value {
        self.computed(word, &format!("slots_{word}[first_slot + {thread}]"))
    }

    pub(super) fn barrier(&mut self) -> Translated {
        self.synchronize(None, None, true);
        Ok(())
    }

    pub(super) fn shuffle(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operands, results) = (module.operands(op), module.results(op));
        let (offset, width) = (self.scalar(operands[1])?, self.scalar(operands[2])?);
        // A lane beyond the width takes no part in the shuffle, so it waits for no other lane.
        let lanes = self.temporary(Word::I32, &format!("select(0, {width}, {LANE} < {width})"));
        let mode = module.attr(op, "mode").and_then(ShuffleMode::from_attr).expect("a verified shuffle");
        let source = match mode {
            ShuffleMode::Xor => format!("{LANE} ^ {offset}"),
            ShuffleMode::Up => format!("{LANE} - {offset}"),
            ShuffleMode::Down => format!("{LANE} + {offset}"),
            ShuffleMode::Idx => offset,
        };
        let source = self.temporary(Word::I32, &source);
        self.define(results[1], &bool_to_i1(&format!("u32({source}) < u32({lanes})")))?;
        let thread = format!("{FIRST_LANE} + ({source} & 31)");
        // A lane and its source lie in one aligned group of this many lanes.
        let flipped = module.constant_int(operands[1]).filter(|&offset| mode == ShuffleMode::Xor && offset >= 0);
        let spans = [module.constant_int(operands[2]), flipped.map(|offset| offset + 1)];
        let is_native = self.fits_in_subgroup(spans.into_iter().flatten().fold(SUBGROUP_SIZE as i64, i64::min));
        if is_native {
            self.synchronize(Some(lanes.clone()), None, true);
        }
        let mut shuffled = Vec::new();
        for element in self.elements(operands[0])? {
            shuffled.push(if is_native {
                self.native_shuffle(&element, &thread)
            } else {
                self.synchronize(Some(lanes.clone()), Some(&element), true);
                // A lane with no valid source gets any value, but must not read beyond the slots.
                self.exchanged_by(element.word(), &format!("min({thread}, THREADS - 1)"))
            });
        }
        self.set_elements(results[0], shuffled)
    }

    pub(super) fn reduction(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let (operand, result) = (module.operands(op)[0], module.result(op));
        let cluster = if module.kind(op) == OpKind::GpuAllReduce {
            None
        } else {
            let number = |name, default| module.attr(op, name).and_then(Attr::as_int).unwrap_or(default);
            let (size, stride) = (number("cluster_size", SUBGROUP_SIZE as i64), number("cluster_stride", 1));
            if size.saturating_mul(stride) > SUBGROUP_SIZE as i64 {
                return untranslatable("a cluster that does not fit in a subgroup");
            }
            Some(Cluster { size, stride })
        };
        let keyword = module.attr(op, "op").and_then(Attr::as_keyword);
        let kind = keyword.and_then(|keyword| AtomicKind::of_keyword(keyword, module.type_of(result).element()));
        if kind.is_none() && module.type_of(result).as_vector().is_some() {
            return untranslatable("a reduction of vectors by a region");
        }
        let reduction = Reduction { op, kind, scalar_type: self.scalar_type(result)?, cluster };
        let totals = self.elements(operand)?.into_iter().map(|element| self.reduce_scalar(&reduction, element));
        let totals = totals.collect::<Translated<_>>()?;
        self.set_elements(result, totals)
    }

    /// Each thread combines all the values itself, in thread order as the reference interpreter does, so that floats
    /// round in the same way. Only integers are first combined in the adapter's subgroups, in any order.
    fn reduce_scalar(&mut self, reduction: &Reduction, mut value: Value) -> Translated<Value> {
        let (word, span) = (value.word(), reduction.cluster.map(|it| it.size * it.stride));
        let (first, end, lanes) = match reduction.cluster {
            None => ("0".to_owned(), "THREADS".to_owned(), None),
            Some(Cluster { size, stride }) => {
                let start = format!("(thread_index & ~{})", size * stride - 1);
                let (first, end) =
                    (format!("{start} + (thread_index & {})", stride - 1), format!("{start} + {}", size * stride));
                (first, format!("min(THREADS, {end})"), Some(format!("min(32, THREADS - {FIRST_LANE})")))
            }
        };
        let mut step = reduction.cluster.map_or(1, |cluster| cluster.stride).to_string();
        let takes_whole_subgroups = reduction.cluster.is_none_or(|cluster| cluster.size == SUBGROUP_SIZE as i64);
        if let Some(kind) = reduction.kind.filter(|_| takes_whole_subgroups)
            && let Some(partial) = self.native_reduction(kind, reduction.scalar_type, &value)
        {
            if span.is_some_and(|span| self.fits_in_subgroup(span)) {
                return Ok(partial);
            }
            (value, step) = (partial, "i32(subgroup_size)".into());
        } else if let Some(Cluster { size, stride }) = reduction.cluster
            && self.fits_in_subgroup(size * stride)
        {
            let total = self.native_shuffle(&value, &first);
            for member in 1..size {
                let thread = format!("{first} + {}", member * stride);
                let next = self.native_shuffle(&value, &thread);
                let add = |this: &mut Self| this.add_to_total(reduction, &total, next);
                self.branch(format!("{thread} < THREADS"), true, add, |_| Ok(()))?;
            }
            return Ok(total);
        }
        self.synchronize(lanes, Some(&value), false);
        let total = self.exchanged_by(word, &first);
        let counter = LoopBounds::from_i32(&format!("{first} + {step}"), &end, &step);
        self.emit_loop_nest(&[counter], true, &mut |this, ivs| {
            let next = this.exchanged_by(word, &ivs[0].low_i32());
            this.add_to_total(reduction, &total, next)
        })?;
        Ok(total)
    }

    fn add_to_total(&mut self, reduction: &Reduction, total: &Value, next: Value) -> Translated {
        let combined = match reduction.kind {
            Some(kind) => self.combine(kind, reduction.scalar_type, &total.text(), &next.text())?,
            None => self.apply(self.module.regions(reduction.op)[0], &[total.clone(), next])?.text(),
        };
        self.line(format!("{} = {combined};", total.text()));
        Ok(())
    }
}
