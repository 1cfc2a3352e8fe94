//! The DMA transfers that have started and have not been waited for, and the cells that they make inaccessible.

use rustc_hash::FxHashMap;

use super::Handle;

/// A buffer and one of its cells.
pub(crate) type Place = (Handle, usize);

pub(crate) struct Transfer {
    pub tag: Place,
    pub elements: i64,
    pub sources: Vec<Place>,
    pub destinations: Vec<Place>,
}

#[derive(Default)]
pub(crate) struct Transfers {
    pending: Vec<Transfer>,
    /// Per cell, the number of transfers that read it; 0 for one that a transfer writes.
    in_flight: FxHashMap<Place, u32>,
}

impl Transfers {
    pub fn forbids(&self, buffer: Handle, cell: usize, is_write: bool) -> bool {
        !self.pending.is_empty() && self.in_flight.get(&(buffer, cell)).is_some_and(|&readers| is_write || readers == 0)
    }

    pub fn any_in_flight(&self, buffer: Handle) -> Option<usize> {
        let mut places = self.pending.iter().flat_map(|transfer| transfer.destinations.iter().chain(&transfer.sources));
        places.find(|place| place.0 == buffer).map(|place| place.1)
    }

    /// A cell that some pending transfer writes, if there is one.
    pub fn first_destination(&self) -> Option<Place> {
        self.pending.iter().find_map(|transfer| transfer.destinations.first().copied())
    }

    pub fn start(&mut self, transfer: Transfer) {
        transfer.sources.iter().for_each(|&place| *self.in_flight.entry(place).or_default() += 1);
        self.in_flight.extend(transfer.destinations.iter().map(|&place| (place, 0)));
        self.pending.push(transfer);
    }

    /// Ends the oldest transfer on `tag`, and returns its number of elements.
    pub fn finish(&mut self, tag: Place) -> Option<i64> {
        let transfer = self.pending.remove(self.pending.iter().position(|transfer| transfer.tag == tag)?);
        for place in transfer.sources.iter().chain(&transfer.destinations) {
            match self.in_flight.get_mut(place) {
                Some(readers @ 2..) => *readers -= 1,
                _ => _ = self.in_flight.remove(place),
            }
        }
        Some(transfer.elements)
    }
}
