//! A bounded cache of pages over a store.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;

use super::Store;

const PAGE_SIZE: usize = 16 << 10;
const PAGE_COUNT: usize = 128;

pub struct Pages {
    store: Store,
    size: u64,
    page_size: usize,
    /// Page numbers and contents, the most recently used first.
    cache: RefCell<VecDeque<(u64, Vec<u8>)>>,
    failure: RefCell<Option<io::Error>>,
}

impl Pages {
    pub fn new(store: Store) -> Self {
        Self::with_page_size(store, PAGE_SIZE)
    }

    pub fn with_page_size(store: Store, page_size: usize) -> Self {
        Self {
            size: store.size(),
            store,
            page_size,
            cache: RefCell::default(),
            failure: RefCell::default(),
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The size at the last [`Self::refresh`].
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Takes note of a store that shrank or grew, and says whether it did.
    pub fn refresh(&mut self) -> bool {
        let changed = std::mem::replace(&mut self.size, self.store.size()) != self.size;
        if changed {
            self.cache.get_mut().clear();
        }
        changed
    }

    /// The last read error, once.
    pub fn check(&self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// What `read` gave, or nothing, with its error kept for [`Self::check`].
    pub fn or_note<T: Default>(&self, read: io::Result<T>) -> T {
        read.map_err(|error| self.failure.replace(Some(error)))
            .unwrap_or_default()
    }

    /// The bytes of `range`, fewer if the store ends or fails first.
    pub fn read(&self, range: Range<u64>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut at = range.start;
        let end = range.end.min(self.size);
        let mut cache = self.cache.borrow_mut();
        while at < end {
            let number = at / self.page_size as u64;
            let skip = (at % self.page_size as u64) as usize;
            let cached = cache
                .iter()
                .position(|(cached, _)| *cached == number)
                .and_then(|index| cache.remove(index));
            cache.truncate(PAGE_COUNT - 1);
            cache.push_front(cached.unwrap_or_else(|| (number, self.load(number))));
            let Some(part) = cache[0].1.get(skip..).filter(|part| !part.is_empty()) else {
                break;
            };
            bytes.extend_from_slice(&part[..(end - at).min(part.len() as u64) as usize]);
            at += part.len() as u64;
        }
        bytes
    }

    fn load(&self, number: u64) -> Vec<u8> {
        self.or_note(
            self.store
                .read(number * self.page_size as u64, self.page_size),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_range_reads_as_a_slice_and_the_cache_stays_bounded() {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes: Vec<u8> = (0..2000).map(|_| random.u8(..)).collect();
        let pages = Pages::with_page_size(Store::new(bytes.clone()), 3);
        for _ in 0..500 {
            let start = random.usize(..2000);
            let end = start + random.usize(..40);
            assert_eq!(
                pages.read(start as u64..end as u64),
                bytes[start..end.min(2000)]
            );
        }
        assert_eq!(pages.cache.borrow().len(), PAGE_COUNT);
    }
}
