//! The round in which each arm is next due, with a linked list of the arms for each round.

const NO_ARM: u32 = u32::MAX;

pub struct Calendar {
    /// The rounds taken so far.
    round: usize,
    /// The first arm of each round's list.
    first: Vec<u32>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    due: u32,
    next: u32,
}

impl Calendar {
    /// An arm that is due after these `rounds` is in no list. At first that is every arm.
    pub fn new(arms: usize, rounds: usize) -> Self {
        Self {
            round: 0,
            first: vec![NO_ARM; rounds],
            entries: vec![Entry { due: u32::MAX, next: NO_ARM }; arms],
        }
    }

    pub fn is_over(&self) -> bool {
        self.round == self.first.len()
    }

    /// Every arm must then be added again.
    pub fn restart(&mut self) {
        self.round = 0;
        self.first.fill(NO_ARM);
    }

    /// Takes out the arms that are due in the next round. Each must then be added again.
    pub fn take_round(&mut self) -> impl Iterator<Item = usize> {
        let mut arm = self.first[self.round] as usize;
        self.round += 1;
        std::iter::from_fn(move || {
            let next = self.entries.get(arm)?.next as usize;
            Some(std::mem::replace(&mut arm, next))
        })
    }

    /// With a `wait` of 0, the arm is due in the next round.
    #[inline]
    pub fn add(&mut self, arm: usize, wait: u32) {
        let entry = &mut self.entries[arm];
        entry.due = wait.saturating_add(self.round as u32);
        if let Some(first) = self.first.get_mut(entry.due as usize) {
            entry.next = std::mem::replace(first, arm as u32);
        }
    }

    pub fn remove(&mut self, arm: usize) {
        let Entry { due, next } = self.entries[arm];
        let Some(mut link) = self.first.get_mut(due as usize) else { return };
        while *link != arm as u32 {
            let before = *link as usize;
            link = &mut self.entries[before].next;
        }
        *link = next;
    }
}
